//! Which workspace's extensions are listed, and which of them belong to it.

use leptos::prelude::*;
use protocol::extensions::Origin;

use crate::i18n::t;
use crate::state::AppState;

/// The API path `rest` under the active session's workspace if the user owns that, or else under the workspace for new
/// sessions, if there is one.
pub fn build_workspace_path(app: AppState, rest: &str) -> String {
    let active_id = untrack(|| app.active_session()).map(|session| session.workspace_id);
    let own_id = active_id.filter(|id| app.workspaces.read_untracked().iter().any(|workspace| workspace.id == *id));
    let id = own_id.or_else(|| Some(untrack(|| app.new_session_workspace())?.id));
    id.map_or(rest.into(), |id| format!("workspaces/{id}/{rest}"))
}

pub fn origin_badge(origin: Origin) -> impl IntoView {
    (origin == Origin::Workspace).then(|| view! { <span class="badge">{t("Workspace", "工作区")}</span> })
}
