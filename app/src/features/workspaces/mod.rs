//! Adding, choosing and removing workspaces.

mod add_dialog;
mod create;
mod directory_picker;

use icondata_lu::{LuChevronDown, LuFolder, LuFolderPlus};
use ids::WorkspaceId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::workspace::Workspace;

use crate::api;
use crate::i18n::t;
use crate::state::{AppState, use_app};
use crate::ui::{Icon, Menu, MenuItem, toast};
pub use add_dialog::AddWorkspace;

/// Picks where the new-session screen starts a session.
#[component]
pub fn WorkspaceChoice() -> impl IntoView {
    let app = use_app();
    let adding = RwSignal::new(false);
    let name = move || app.new_session_workspace().map(|workspace| workspace.name).unwrap_or_default();
    let item = move |Workspace { id, name, path }| {
        let checked = app.new_session_workspace().is_some_and(|chosen| chosen.id == id);
        view! { <MenuItem label=name hint=path checked on_select=move || app.choose_workspace(id.clone()) /> }
    };
    view! {
        <Menu
            class="pill workspace-choice"
            label=move || tf!("Workspace: {}", "工作区：{}", name())
            button=move || {
                view! {
                    <Icon icon=LuFolder />
                    <span class="truncate">{name}</span>
                    <Icon icon=LuChevronDown />
                }
            }
        >
            {app.workspaces.get().into_iter().map(item).collect_view()}
            <hr />
            <MenuItem
                icon=LuFolderPlus
                label=t("Add workspace", "添加工作区")
                on_select=move || adding.set(true)
            />
        </Menu>
        {move || adding.get().then(|| view! { <AddWorkspace on_close=move || adding.set(false) /> })}
    }
}

pub fn remove(app: AppState, id: WorkspaceId) {
    spawn_local(async move {
        if toast::report(api::delete(&format!("workspaces/{id}")).await).is_some() {
            app.refresh().await;
        }
    });
}
