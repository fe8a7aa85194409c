//! The sidebar: sessions by workspace.

mod archive;

mod groups;
mod import;
mod list;
mod pagination;
mod rows;

use icondata_lu::{LuArchive, LuCompass, LuFolderPlus, LuPanelLeft, LuSettings, LuSquarePen};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::address::HOME_HREF;
use crate::browser;
use crate::features::home::start_tour;
use crate::features::search::SearchButton;
use crate::features::workspaces::AddWorkspace;
use crate::i18n::t;
use crate::state::use_app;
use crate::ui::{Icon, IconButton, Logo, toast};
use archive::ArchiveDialog;
use groups::WorkspaceGroups;
use pagination::{LoadMore, fetch_page};

#[component]
pub fn Sidebar() -> impl IntoView {
    let app = use_app();
    let (adding, archive_open) = (RwSignal::new(false), RwSignal::new(false));
    let followed_link = move |event: web_sys::MouseEvent| {
        if browser::closest(&event, "a").is_some() {
            app.sidebar.close_drawer();
        }
    };
    let load_more = move |cursor: String| {
        spawn_local(async move {
            if let Some(page) = toast::report(fetch_page(false, Some(cursor)).await) {
                app.sessions.add_page(page.sessions);
                app.sessions.next_cursor.set(page.next_cursor);
            }
        });
    };
    view! {
        <nav class="sidebar" aria-label=t("Sessions", "会话") on:click=followed_link>
            <div class="sidebar-brand">
                <Logo />
                <span class="spacer">"Switchback"</span>
                <IconButton
                    icon=LuPanelLeft
                    class="hide-sidebar"
                    label=t("Hide sidebar", "隐藏侧边栏")
                    on_click=move || app.sidebar.set_visible(false)
                />
            </div>
            <a class="button new-session" href=HOME_HREF>
                <Icon icon=LuSquarePen />
                {t("New session", "新会话")}
            </a>
            <SearchButton />
            <div class="sidebar-list">
                <WorkspaceGroups />
                <LoadMore cursor=app.sessions.next_cursor on_load=load_more />
                <button type="button" class="side-row muted" on:click=move |_| adding.set(true)>
                    <Icon icon=LuFolderPlus />
                    {t("Add workspace", "添加工作区")}
                </button>
            </div>
            <div class="sidebar-footer">
                <button type="button" class="side-row" on:click=move |_| app.settings_open.set(true)>
                    <Icon icon=LuSettings />
                    {t("Settings", "设置")}
                </button>
                <IconButton icon=LuCompass label=t("Guided tour", "导览") on_click=move || start_tour(app) />
                <IconButton
                    icon=LuArchive
                    label=t("Archived sessions", "已归档的会话")
                    on_click=move || archive_open.set(true)
                />
            </div>
            {move || adding.get().then(|| view! { <AddWorkspace on_close=move || adding.set(false) /> })}
            {move || archive_open.get().then(|| view! { <ArchiveDialog on_close=move || archive_open.set(false) /> })}
        </nav>
    }
}
