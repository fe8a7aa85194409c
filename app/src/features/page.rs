//! The header of a pane's page, and the page for a missing session.

use icondata_lu::{LuPanelLeft, LuSearchX};
use leptos::prelude::*;

use crate::address::HOME_HREF;
use crate::features::activity_indicator::ActivityIndicator;
use crate::i18n::t;
use crate::state::{use_app, use_pane};
use crate::ui::{IconButton, Screen};

/// The bar at the top of a page. In the main pane it starts with the button that shows the sidebar.
#[component]
pub fn PageHeader(#[prop(optional)] children: Option<Children>) -> impl IntoView {
    let is_main_pane = use_pane().id == use_app().main_pane.id;
    view! {
        <header class="page-header">
            {is_main_pane.then(|| view! { <SidebarButton /> })}
            {children.map(|children| children())}
        </header>
    }
}

/// With the most urgent indicator among the sessions that no pane shows.
#[component]
fn SidebarButton() -> impl IntoView {
    let app = use_app();
    let indicator = Memo::new(move |_| {
        let (sessions, unseen_ids) = (app.sessions.loaded.read(), app.unseen_session_ids.read());
        let visible_ids = app.panes.visible_session_ids();
        sessions
            .iter()
            .filter(|session| !session.archived && !visible_ids.contains(&session.id))
            .filter_map(|session| ActivityIndicator::from_session(session, &unseen_ids))
            .filter(|indicator| *indicator != ActivityIndicator::Running)
            .max()
    });
    view! {
        <IconButton
            icon=LuPanelLeft
            class="show-sidebar"
            label=t("Show sidebar", "显示侧边栏")
            on_click=move || app.sidebar.set_visible(true)
        />
        {move || indicator.get().map(ActivityIndicator::view)}
    }
}

#[component]
pub fn NotFound() -> impl IntoView {
    view! {
        <PageHeader />
        <Screen
            icon=LuSearchX
            title=t("Session not found", "找不到会话")
            message=t(
                "It may have been deleted, or the address may be mistyped.",
                "它可能已被删除，或者地址有误。",
            )
        >
            <a class="button primary" href=HOME_HREF>
                {t("Start a session", "开始一个会话")}
            </a>
        </Screen>
    }
}
