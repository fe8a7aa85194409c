//! One chip: its button, the sentence that it stands for, and the button that fills the composer.

use icondata_lu::{LuArrowRight, LuCheck, LuPencilLine, LuSquarePen, LuTriangleAlert};
use leptos::prelude::*;
use protocol::chip::{Chip, Risk};
use web_sys::MouseEvent;

use super::pick::{Picker, shortcut};
use crate::browser;
use crate::i18n::{t, tr};
use crate::state::TurnState;
use crate::ui::Icon;

pub fn risk_reason(risk: Risk) -> &'static str {
    match risk {
        Risk::Files => tr("Deletes or overwrites files", "会删除或覆盖文件"),
        Risk::Git => tr("Can lose Git history or work", "可能丢失 Git 历史或改动"),
        Risk::Database => tr("Can destroy database data", "可能销毁数据库数据"),
        Risk::RemoteCode => tr("Runs code from the network", "会运行来自网络的代码"),
        Risk::System => tr("Changes the system", "会改动系统"),
        Risk::Secrets => tr("Can expose secrets", "可能泄露密钥"),
        Risk::Infrastructure => tr("Affects live infrastructure", "会影响线上基础设施"),
    }
}

#[component]
pub fn Row(picker: Picker, index: usize, next_turn: Memo<Option<TurnState>>) -> impl IntoView {
    let chip = picker.chip(index);
    let adopted = move || next_turn.get().is_some_and(|next| picker.chip(index).adopted_by(&next.prompt.read_value()));
    let icon = match chip {
        Chip { risk: Some(_), .. } => LuTriangleAlert,
        Chip { new_session: true, .. } => LuSquarePen,
        _ => LuArrowRight,
    };
    let keys = move || shortcut(index).filter(|_| next_turn.read().is_none());
    let reason = chip.risk.map(|risk| {
        let evidence = chip.risk_evidence.clone().map(|words| view! { " " <code>{words}</code> });
        view! { <span class="chip-reason">{move || risk_reason(risk)} {evidence}</span> }
    });
    // The second click of a double click may land on another chip, since the first one moves the page.
    let click = move |event: MouseEvent| {
        if event.detail() < 2 {
            picker.pick(index);
        }
    };
    let id = browser::unique_id();
    let fill_label = t("Fill the composer", "填入输入框");
    let is_terse = chip.prompt.trim_end_matches(['.', '。']) == chip.label;
    let unclamped = RwSignal::new(false);
    view! {
        <div class="chip" class:risky=chip.risk.is_some() class:adopted=adopted class:terse=is_terse>
            <button type="button" class="chip-button" aria-describedby=id.clone() aria-keyshortcuts=keys on:click=click>
                {move || view! { <Icon icon=if adopted() { LuCheck } else { icon } /> }}
                <span class="chip-text">
                    <span class="chip-label">{chip.label.clone()}</span>
                    {badges(&chip)}
                    {move || adopted().then(|| badge("badge accent", "Adopted", "已采纳"))}
                    {reason}
                </span>
            </button>
            <button
                type="button"
                class="icon-button chip-fill"
                aria-label=fill_label
                title=fill_label
                aria-describedby=id.clone()
                on:click=move |_| picker.fill_composer(index)
            >
                <Icon icon=LuPencilLine />
            </button>
            <div class="chip-detail" class:unclamped=unclamped tabindex="-1" on:click=move |_| unclamped.set(true)>
                <p id=id.clone()>{chip.prompt.clone()}</p>
                <kbd aria-hidden="true">{move || keys().map(|keys| keys.replace("Control", "Ctrl"))}</kbd>
            </div>
        </div>
    }
}

fn badges(chip: &Chip) -> impl IntoView + use<> {
    [
        chip.recommended.then(|| badge("badge accent recommended", "Recommended", "推荐")),
        chip.new_session.then(|| badge("badge", "New session", "新会话")),
        chip.risk.map(|_| badge("badge danger", "Danger", "危险")),
    ]
}

fn badge(class: &'static str, english: &'static str, chinese: &'static str) -> impl IntoView {
    view! { <span class=class>{t(english, chinese)}</span> }
}
