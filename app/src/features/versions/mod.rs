//! Going back: the buttons under a turn, its versions, the family's tree, and restoring files.

mod actions;
mod compare;
mod conflicts;
mod execute;
mod file_status;
mod fork_tree;
mod history;
mod preview_state;
mod restore_dialog;
mod restore_files;
mod tree;
mod undo;

use icondata_lu::LuGitFork;
use leptos::prelude::*;

pub use self::actions::{PromptActions, TurnActions};
pub use self::file_status::{FileStatusNotice, FileSwitchDetails};
use self::fork_tree::{Origin, find_origin, sync_fork_tree};
pub use self::history::HistoryDialog;
use self::restore_dialog::RestoreDialog;
use self::tree::TreeDialog;
pub use self::undo::{RestoreNotice, undo_latest_restore};
use crate::address::session_href;
use crate::i18n::count;
use crate::state::{SessionState, use_pane};
use crate::ui::Icon;

/// In the session's header, a flex row, after the title. It also hosts this feature's dialogs.
#[component]
pub fn Lineage(session: SessionState) -> impl IntoView {
    sync_fork_tree(session);
    let (pane, tree_open) = (use_pane(), RwSignal::new(false));
    on_cleanup(move || pane.close_restore_dialog());
    let origin = Memo::new(move |_| find_origin(pane, session));
    let version_count =
        Memo::new(move |_| pane.fork_tree.read().members.iter().filter(|member| !member.deleted).count());
    let versions = move || count(version_count.get(), "version", "versions", "个版本");
    view! {
        {move || origin.get().map(origin_link)}
        <button
            type="button"
            class="pill lineage-tree"
            hidden=move || version_count.get() < 2
            aria-label=versions
            on:click=move |_| tree_open.set(true)
        >
            <Icon icon=LuGitFork />
            <span class="wide-only">{versions}</span>
            <span class="phone-only">{version_count}</span>
        </button>
        {move || tree_open.get().then(|| view! { <TreeDialog session on_close=move || tree_open.set(false) /> })}
        {move || pane.proposed_action.get().map(|action| untrack(|| view! { <RestoreDialog session action /> }))}
    }
}

fn origin_link(Origin { id, title, deleted, first_own_turn: turn }: Origin) -> AnyView {
    if deleted {
        let label = tf!("from a deleted session, at turn {turn}", "来自已删除的会话，第 {turn} 轮起");
        return view! { <span class="lineage hint truncate">{label}</span> }.into_any();
    }
    let label = tf!("from “{title}”, at turn {turn}", "来自“{title}”，第 {turn} 轮起");
    view! { <a class="lineage hint truncate" href=session_href(&id)>{label}</a> }.into_any()
}
