//! Two versions side by side, from the turn where they part.

use ids::SessionId;
use leptos::prelude::*;
use protocol::turn::{Item, Turn, TurnPage};

use crate::features::changes::{FileRow, Rows};
use crate::i18n::{count, t};
use crate::state::{SessionState, use_pane};
use crate::ui::{Dialog, LiveHtml, Loaded, Prompt};

const TURNS_PER_PAGE: u32 = 10;
const FILES_PER_TURN: usize = 6;

#[component]
pub fn CompareDialog(session: SessionState, other: SessionId, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let tree = use_pane().fork_tree.get_untracked();
    let pair = [tree.find(&session.id())?, tree.find(&other)?];
    let shared = tree.shared_turns(pair[0], pair[1]);
    let longest = pair.iter().map(|&member| tree.members[member].turns).max().unwrap_or(0);
    let last_shown = RwSignal::new(shared + TURNS_PER_PAGE);
    let side = move |member: usize| {
        let (id, title, turns) =
            (tree.members[member].id.clone(), tree.members[member].title.clone(), tree.members[member].turns);
        let pages = move || (shared..last_shown.get().min(turns)).step_by(TURNS_PER_PAGE as usize);
        view! {
            <section class="compare-side" aria-label=title.clone()>
                <h3 class="truncate">{title.clone()}</h3>
                {(turns == shared).then(|| view! { <p class="hint">{t("This version ends here.", "这个版本到此为止。")}</p> })}
                <For
                    each=pages
                    key=|after| *after
                    children=move |after| view! { <Page id=id.clone() after last=turns.min(after + TURNS_PER_PAGE) /> }
                />
            </section>
        }
    };
    let common = move || {
        count(
            shared as usize,
            "earlier turn is the same in both",
            "earlier turns are the same in both",
            "轮相同的对话已省略",
        )
    };
    Some(view! {
        <Dialog title=t("Compare versions", "对比版本") class="compare-dialog" on_close>
            <div class="dialog-body stack" tabindex="0">
                {(shared > 0).then(|| view! { <p class="hint">{common}</p> })}
                <div class="compare-sides">{pair.map(side)}</div>
                <button
                    type="button"
                    class="button"
                    hidden={move || last_shown.get() >= longest}
                    on:click=move |_| *last_shown.write() += TURNS_PER_PAGE
                >
                    {t("Show later turns", "显示后面的轮次")}
                </button>
            </div>
        </Dialog>
    })
}

#[component]
fn Page(id: SessionId, after: u32, last: u32) -> impl IntoView {
    let path = format!("sessions/{id}/turns?before={}&limit={}", last + 1, last - after);
    Loaded::new(move || path.clone())
        .view(move |page: TurnPage| page.turns.into_iter().map(|turn| summary(&id, turn)).collect_view().into_any())
}

/// The prompt, the reply and the changed files.
fn summary(session_id: &SessionId, turn: Turn) -> impl IntoView + use<> {
    let diff_path = format!("sessions/{session_id}/changes/diff?turn={}&", turn.number);
    let texts = turn
        .items
        .iter()
        .filter_map(|item| if let Item::Text(patches) = item { Some(LiveHtml::new(patches).view()) } else { None });
    let texts = texts.collect_view();
    let (number, files) = (turn.number, turn.files.files);
    let files = (!files.is_empty()).then(|| {
        view! {
            <div class="changes card">
                <Rows
                    files
                    shown=FILES_PER_TURN
                    row=move |file| view! { <FileRow file diff_path=diff_path.clone() /> }.into_any()
                />
            </div>
        }
    });
    view! {
        <div class="compare-turn">
            <p class="hint">{move || tf!("Turn {number}", "第 {number} 轮")} " · " {turn.stats.model}</p>
            <Prompt text=turn.prompt attachments=turn.attachments />
            {texts}
            {files}
        </div>
    }
}
