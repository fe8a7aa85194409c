//! The turns of a session.

mod ending;

mod scroll;
mod steps;
mod summary;
mod todos;
mod turn;

use icondata_lu::LuArrowDown;
use leptos::prelude::*;
use protocol::turn::TurnStatus;

use crate::i18n::{t, tr};
use crate::state::{ItemKind, ItemState, SessionState};
use crate::ui::{Icon, Spinner};

use scroll::{Older, Scroll};
pub use turn::TurnView;

#[component]
pub fn Transcript(session: SessionState) -> impl IntoView {
    let scroll = Scroll::new(session);
    let jump_label = t("Jump to latest", "跳到最新");
    // The button would cover the survey's own.
    let shows_survey = Memo::new(move |_| {
        let is_open =
            |item: &ItemState| matches!(item.kind, ItemKind::Survey { outcome, .. } if outcome.read().is_none());
        session.last_turn().is_some_and(|turn| turn.items.read().iter().any(is_open))
    });
    let older = move || {
        session.has_older().then(|| match scroll.older.get() {
            Older::Loading => view! { <Spinner /> }.into_any(),
            state => view! {
                {(state == Older::Failed)
                    .then_some(t("Earlier turns could not be loaded.", "无法加载更早的轮次。"))}
                <button type="button" class="button small" on:click=move |_| scroll.load_older()>
                    {t("Show earlier turns", "显示更早的轮次")}
                </button>
            }
            .into_any(),
        })
    };
    let empty = move || {
        let message = t("Nothing here yet. Write the first prompt below.", "这里还没有内容。请在下方写下第一条消息。");
        session.turns.read().is_empty().then(|| view! { <p class="empty">{message}</p> })
    };
    view! {
        <div class="transcript-frame">
            <div
                node_ref=scroll.viewport
                class="transcript"
                role="region"
                tabindex="0"
                aria-label=t("Transcript", "对话记录")
                on:scroll=move |_| scroll.scrolled()
                on:click=move |event| scroll.clicked(&event)
            >
                <div node_ref=scroll.content class="column">
                    <div class="older-turns">{older}</div>
                    {empty}
                    <For
                        each=move || session.turns.get()
                        key=|turn| turn.number
                        children=move |turn| view! { <TurnView session turn reading=scroll.reading /> }
                    />
                </div>
            </div>
            <button
                type="button"
                class="icon-button jump-to-latest"
                aria-label=jump_label
                title=jump_label
                hidden=move || scroll.following.get() || shows_survey.get()
                on:click=move |_| scroll.jump_to_latest()
            >
                <Icon icon=LuArrowDown />
            </button>
            <p class="visually-hidden" aria-live="polite">
                {move || announcement(session)}
            </p>
        </div>
    }
}

/// A screen reader hears how a turn stands, not every word as it streams.
fn announcement(session: SessionState) -> Option<&'static str> {
    Some(match session.last_turn()?.status.get() {
        TurnStatus::Running => tr("The agent is at work.", "智能体正在工作。"),
        TurnStatus::Waiting => tr("The agent has a question.", "智能体有问题要问你。"),
        _ => tr("The turn is over.", "这一轮结束了。"),
    })
}
