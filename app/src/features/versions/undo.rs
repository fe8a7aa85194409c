//! Taking a restore back.

use icondata_lu::{LuGitFork, LuHistory};
use ids::SessionId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::restore::{Goal, LatestRestore};

use super::fork_tree::find_origin;
use crate::api;
use crate::i18n::{count, t};
use crate::signals::depend_on;
use crate::state::{PaneState, SessionState, VersionAction, use_pane};
use crate::ui::{Loaded, Notice, toast};

/// Going back without the files leaves no record of a restore. It is undone by returning to the origin.
pub fn undo_latest_restore(pane: PaneState, session: SessionState) {
    let origin = untrack(|| find_origin_if_unused(pane, session));
    spawn_local(async move {
        match (toast::report(api::get::<Option<LatestRestore>>(&session.path("restores/latest")).await), origin) {
            (Some(Some(latest)), _) => pane.propose_action(VersionAction::Undo(latest.id)),
            (Some(None), Some(origin)) => pane.open_session(&origin),
            (Some(None), None) => {
                toast::show(t("This session has no restore to undo.", "这个会话没有可以撤销的恢复。"))
            }
            (None, _) => {}
        }
    });
}

/// The version that this one was made from, until this one gets a prompt of its own. Reactive.
fn find_origin_if_unused(pane: PaneState, session: SessionState) -> Option<SessionId> {
    let origin = find_origin(pane, session)?;
    let has_own_turn = session.last_turn().is_some_and(|turn| turn.number >= origin.first_own_turn);
    (!origin.deleted && !has_own_turn && session.queue.read().is_empty()).then_some(origin.id)
}

/// Above the composer, from going back until the session's next turn.
#[component]
pub fn RestoreNotice(session: SessionState) -> impl IntoView {
    let pane = use_pane();
    // A turn can restore its version's files.
    let last_used = Memo::new(move |_| session.info.read().updated_at);
    let latest = Loaded::<Option<LatestRestore>>::new(move || {
        pane.restored.track();
        depend_on(last_used);
        session.path("restores/latest")
    });
    let is_current = move |latest: &LatestRestore| {
        latest.session_id == session.id()
            && !matches!(latest.goal, Goal::Undo(_))
            && session.last_turn().is_none_or(|turn| turn.started_at < latest.created_at)
    };
    move || match latest.get()?.filter(is_current) {
        Some(restore) => Some(view! { <FilesRestored restore /> }.into_any()),
        None => find_origin_if_unused(pane, session).map(|origin| view! { <NewVersion session origin /> }.into_any()),
    }
}

#[component]
fn FilesRestored(restore: LatestRestore) -> impl IntoView {
    let LatestRestore { id, goal, files, .. } = restore;
    let pane = use_pane();
    let message = move || {
        let files = count(files as usize, "file", "files", "个文件");
        match goal {
            Goal::BeforeTurn(turn) => {
                tf!("Restored {files} to before turn {turn}.", "已将 {files}恢复到第 {turn} 轮之前。")
            }
            _ => tf!("Brought {files} to this version's state.", "已将 {files}切换到这个版本的状态。"),
        }
    };
    let undo = move |_| pane.propose_action(VersionAction::Undo(id.clone()));
    view! {
        <Notice icon=LuHistory message>
            <button type="button" class="button small" on:click=undo>
                {t("Undo restore", "撤销恢复")}
            </button>
        </Notice>
    }
}

#[component]
fn NewVersion(session: SessionState, origin: SessionId) -> impl IntoView {
    let (pane, turn) = (use_pane(), session.info.read_untracked().inherited_turns + 1);
    view! {
        <Notice icon=LuGitFork message=move || tf!("A new version, from turn {turn}.", "新版本，从第 {turn} 轮起。")>
            <button type="button" class="button small" on:click=move |_| pane.open_session(&origin)>
                {t("Back to the original", "返回原版本")}
            </button>
        </Notice>
    }
}
