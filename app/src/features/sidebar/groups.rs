//! A group of sessions for each workspace, and one for those that others share.

use icondata_lu::{LuChevronRight, LuEllipsis, LuFolderMinus, LuPlus, LuUpload};
use leptos::prelude::*;
use protocol::team::Role;
use protocol::workspace::Workspace;

use super::import::import_into;
use super::list::{Listing, SessionList};
use crate::browser;
use crate::features::workspaces;
use crate::i18n::t;
use crate::state::use_app;
use crate::ui::{Icon, IconButton, Menu, MenuItem};

#[component]
pub fn WorkspaceGroups() -> impl IntoView {
    let app = use_app();
    let shared = Listing::new(app, move |session| app.get_role(session) != Role::Owner);
    view! {
        <For
            each=move || app.workspaces.get()
            key=|workspace| workspace.id.clone()
            children=move |workspace| view! { <WorkspaceGroup workspace /> }
        />
        <section class="workspace-group" hidden=move || shared.is_empty()>
            <h2 class="side-heading">{t("Shared with me", "与我共享")}</h2>
            <SessionList listing=shared />
        </section>
    }
}

#[component]
fn WorkspaceGroup(workspace: Workspace) -> impl IntoView {
    let app = use_app();
    let Workspace { id, name, path } = workspace;
    let folded_key = format!("folded.{id}");
    let folded = RwSignal::new(browser::load(&folded_key).unwrap_or(false));
    let toggle = move |_| {
        folded.update(|folded| *folded = !*folded);
        browser::save(&folded_key, &folded.get_untracked());
    };
    let listed_id = id.clone();
    let listing = Listing::new(app, move |session| session.workspace_id == listed_id);
    let (id, name) = (StoredValue::new(id), StoredValue::new(name));
    let start = move || {
        app.choose_workspace(id.get_value());
        app.main_pane.open_home();
        app.sidebar.close_drawer();
    };
    let is_empty = move || listing.is_empty() && app.sessions.next_cursor.read().is_none();
    view! {
        <section class="workspace-group">
            <div class="side-item workspace-row">
                <button
                    type="button"
                    class="side-row"
                    title=path
                    aria-expanded=move || (!folded.get()).to_string()
                    on:click=toggle
                >
                    <span class="truncate">{name.get_value()}</span>
                    <Icon icon=LuChevronRight />
                </button>
                <Menu
                    class="icon-button small row-action"
                    label=move || tf!("Options for workspace {}", "工作区 {} 的选项", name.get_value())
                    button=|| view! { <Icon icon=LuEllipsis /> }
                >
                    <MenuItem
                        icon=LuUpload
                        label=t("Import a session", "导入会话")
                        hint=t("From “Export for import”", "来自“导出以便导入”")
                        on_select=move || import_into(app, id.get_value())
                    />
                    <MenuItem
                        icon=LuFolderMinus
                        label=t("Remove workspace", "移除工作区")
                        hint=t("Its files stay as they are", "其中的文件保持不变")
                        on_select=move || workspaces::remove(app, id.get_value())
                    />
                </Menu>
                <IconButton
                    icon=LuPlus
                    class="small"
                    label=move || tf!("Start a session in {}", "在 {} 中开始会话", name.get_value())
                    on_click=start
                />
            </div>
            <div hidden=folded>
                <SessionList listing />
                <Show when=is_empty>
                    <p class="side-empty">{t("No sessions yet", "还没有会话")}</p>
                </Show>
            </div>
        </section>
    }
}
