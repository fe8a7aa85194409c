//! The lines at the top of the composer: what went wrong, and what can be taken back.

use icondata_lu::{LuCircleAlert, LuImageOff, LuReplace, LuWandSparkles, LuX};
use leptos::prelude::*;

use super::state::ComposerState;
use crate::i18n::{t, tr};
use crate::state::DraftContent;
use crate::ui::{Icon, IconButton};

const PREVIEW_BYTES: usize = 200;

type Action = fn(ComposerState);

struct Note {
    icon: icondata_core::Icon,
    is_problem: bool,
    message: String,
    action: Option<(&'static str, Action)>,
    dismiss: Option<Action>,
}

#[component]
pub fn Notes(composer: ComposerState) -> impl IntoView {
    let ComposerState { editor, uploads, optimizer, .. } = composer;
    // A memo, so that typing does not have a screen reader announce it again.
    let model_without_images = Memo::new(move |_| uploads.model_without_images());
    let notes = move || {
        let problem = editor.problem.get().map(|message| Note {
            icon: LuCircleAlert,
            is_problem: true,
            message: message.get().into_owned(),
            action: None,
            dismiss: Some(|composer| composer.editor.problem.set(None)),
        });
        let unreadable_images = model_without_images.get().map(|model| Note {
            icon: LuImageOff,
            is_problem: true,
            message: tf!(
                "{model} cannot read images. Remove them, or use another model.",
                "{model} 无法读取图片。请移除图片，或换一个模型。"
            ),
            action: Some((tr("Change model", "更换模型"), |composer| composer.editor.open_model_picker())),
            dismiss: None,
        });
        let replaced = editor.replaced.content().get().text;
        let preview = &replaced[..replaced.floor_char_boundary(PREVIEW_BYTES)];
        let replaced = (!preview.is_empty()).then(|| Note {
            icon: LuReplace,
            is_problem: false,
            message: tf!("Replaced “{preview}”", "已替换“{preview}”"),
            action: Some((tr("Get draft back", "找回草稿"), |composer| composer.editor.restore_replaced())),
            dismiss: Some(|composer| composer.editor.replaced.set(DraftContent::default())),
        });
        let optimized = optimizer.can_undo().then(|| Note {
            icon: LuWandSparkles,
            is_problem: false,
            message: tr("Optimized. Check it first.", "已优化，发送前请先过目。").into(),
            action: Some((tr("Undo", "撤销"), |composer| composer.optimizer.undo())),
            dismiss: Some(|composer| composer.optimizer.forget()),
        });
        [problem, unreadable_images, replaced, optimized]
            .into_iter()
            .flatten()
            .map(|note| render_note(composer, note))
            .collect_view()
    };
    view! { <div class="composer-notes" aria-live="polite">{notes}</div> }
}

fn render_note(composer: ComposerState, Note { icon, is_problem, message, action, dismiss }: Note) -> impl IntoView {
    let action = action.map(|(label, action)| {
        view! { <button type="button" class="button quiet small" on:click=move |_| action(composer)>{label}</button> }
    });
    let dismiss = dismiss.map(|dismiss| {
        let click = move || {
            dismiss(composer);
            composer.editor.refocus();
        };
        view! { <IconButton icon=LuX class="small" label=t("Dismiss", "关闭提示") on_click=click /> }
    });
    view! {
        <div class="composer-note" class:problem=is_problem role=is_problem.then_some("alert")>
            <Icon icon />
            <span class="truncate">{message}</span>
            {action}
            {dismiss}
        </div>
    }
}
