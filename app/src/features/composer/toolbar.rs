//! The controls under the text: one row inside the card, and a quieter one below it.

use icondata_lu::{
    LuArrowUp, LuAtSign, LuChevronDown, LuCornerDownRight, LuHistory, LuPaperclip, LuPlus, LuSquare, LuSquareSlash,
    LuUndo2, LuWandSparkles,
};
use leptos::prelude::*;
use protocol::session::SessionPatch;
use web_sys::MouseEvent;

use super::editor::Editor;
use super::meter::ContextMeter;
use super::modes::{OwnersModes, PermissionPill, PlanToggle};
use super::settings::{optimize_model, predict_model};
use super::state::ComposerState;
use crate::features::models::ModelPicker;
use crate::features::versions::undo_latest_restore;
use crate::i18n::{t, tr};
use crate::ui::{Icon, IconButton, Menu, MenuItem, Popover, Spinner};

/// The box keeps its focus and its selection, and a phone its keyboard.
fn keep_focus(event: MouseEvent) {
    event.prevent_default();
}

#[component]
pub fn Toolbar(composer: ComposerState) -> impl IntoView {
    let ComposerState { editor, busy, .. } = composer;
    let target = editor.target;
    let can_send = Memo::new(move |_| composer.can_send());
    let offers_optimize = Memo::new(move |_| editor.app.settings.read().optimize);
    let send_label = t("Send", "发送");
    let steer = move || {
        view! {
            <button
                type="button"
                class="button small composer-steer"
                title=t("Join the running turn before its next step (Ctrl+Enter)", "在下一步之前加入当前轮次（Ctrl+Enter）")
                on:mousedown=keep_focus
                on:click=move |_| composer.submit(true)
            >
                <Icon icon=LuCornerDownRight />
                {t("Steer", "引导")}
            </button>
        }
    };
    let stop = move || {
        let session = target.session.filter(|_| busy.get())?;
        let click = move || {
            session.stop();
            editor.refocus();
        };
        Some(view! { <IconButton icon=LuSquare class="composer-stop" label=t("Stop", "停止") on_click=click /> })
    };
    let model = match editor.is_owner {
        true => view! {
            <ModelPicker
                label=t("Model", "模型")
                value=Signal::derive(move || target.model())
                on_change=move |model| target.change(SessionPatch { model, ..Default::default() })
            />
        }
        .into_any(),
        false => view! {
            <span class="pill">
                <span class="truncate">{move || target.options().model.map(|choice| choice.model)}</span>
            </span>
        }
        .into_any(),
    };
    view! {
        <div class="composer-toolbar">
            <AddMenu composer />
            {model}
            <span class="spacer" on:click=move |_| editor.focus()></span>
            {move || offers_optimize.get().then(|| view! { <OptimizeButton composer /> })}
            {move || (busy.get() && can_send.get()).then(steer)}
            {stop}
            <button
                type="button"
                class="icon-button composer-send"
                aria-label=send_label
                title=send_label
                disabled=move || !can_send.get()
                on:mousedown=keep_focus
                on:click=move |_| composer.submit(false)
            >
                <Icon icon=LuArrowUp />
            </button>
        </div>
    }
}

/// Everything that a key opens, for touch and for those who do not know the keys yet.
#[component]
fn AddMenu(composer: ComposerState) -> impl IntoView {
    let ComposerState { editor, uploads, history, .. } = composer;
    let items = move || {
        let settings = editor.app.settings.get_untracked();
        let item = |icon, label: &'static str, on_select: Callback<()>| view! { <MenuItem icon label on_select /> };
        [
            Some(item(
                LuPaperclip,
                tr("Attach images or text files", "添加图片或文本文件"),
                (move || uploads.pick()).into(),
            )),
            settings
                .references
                .then(|| item(LuAtSign, tr("Reference a file", "引用文件"), (move || start_reference(editor)).into())),
            settings
                .commands
                .then(|| item(LuSquareSlash, tr("Commands", "命令"), (move || editor.replace_range(0..0, "/")).into())),
            settings.history.then(|| {
                item(LuHistory, tr("Prompt history", "历史消息"), (move || history.searching.set(true)).into())
            }),
            editor.target.session.filter(|_| editor.is_owner).map(|session| {
                item(
                    LuUndo2,
                    tr("Undo the latest restore", "撤销最近一次恢复"),
                    (move || undo_latest_restore(editor.pane, session)).into(),
                )
            }),
        ]
    };
    view! { <Menu label=t("Attach and more", "附件及更多") button=|| view! { <Icon icon=LuPlus /> }>{items()}</Menu> }
}

fn start_reference(editor: Editor) {
    let caret = editor.selection().end;
    let touches_word = editor.value()[..caret].ends_with(|c: char| !c.is_whitespace());
    editor.replace_range(caret..caret, if touches_word { " @" } else { "@" });
}

#[component]
fn OptimizeButton(composer: ComposerState) -> impl IntoView {
    let ComposerState { editor, optimizer, .. } = composer;
    let running = Memo::new(move |_| optimizer.is_running());
    let label = move || if running.get() { tr("Cancel optimizing", "取消优化") } else { tr("Optimize", "优化") };
    view! {
        <div class="composer-optimize">
            <button
                type="button"
                class="pill"
                aria-label=label
                title=t("Rewrite the draft, or the selected part, to be clearer", "把草稿或选中的部分改写得更清晰")
                disabled=move || editor.text.read().trim().is_empty()
                on:mousedown=keep_focus
                on:click=move |_| if running.get() { optimizer.cancel() } else { optimizer.start() }
            >
                {move || match running.get() {
                    true => Spinner().into_any(),
                    false => view! { <Icon icon=LuWandSparkles /> }.into_any(),
                }}
                <span class="wide-only">{label}</span>
            </button>
            <Popover
                label=t("Helper models", "辅助模型")
                class="pill wide-only"
                panel="helper-models"
                button=|| view! { <Icon icon=LuChevronDown /> }
            >
                {optimize_model()}
                {predict_model()}
            </Popover>
        </div>
    }
}

#[component]
pub fn StatusRow(composer: ComposerState) -> impl IntoView {
    let ComposerState { editor, busy, .. } = composer;
    let target = editor.target;
    let hint = move || match () {
        () if editor.recalled.read().is_some() => {
            tr("Earlier prompt · Esc returns to your draft", "历史消息 · 按 Esc 返回草稿")
        }
        () if busy.get() && composer.can_send() => {
            tr("Enter queues · Ctrl+Enter steers", "Enter 排队 · Ctrl+Enter 引导")
        }
        () => "",
    };
    view! {
        <div class="composer-status">
            {match editor.is_owner {
                true => view! { <PermissionPill target /> <PlanToggle target /> }.into_any(),
                false => view! { <OwnersModes target /> }.into_any(),
            }}
            <span class="spacer"></span>
            <span class="composer-hint truncate wide-only">{hint}</span>
            <ContextMeter target />
        </div>
    }
}
