//! What is around every page.

mod attention;

mod screens;

use icondata_lu::LuWifiOff;
use leptos::prelude::*;
use web_sys::HtmlElement;

use self::screens::{Locked, Starting};
use crate::browser;
use crate::features::notifications;
use crate::features::pane::Pane;
use crate::features::search::SearchDialogs;
use crate::features::settings::SettingsDialog;
use crate::features::sidebar::Sidebar;
use crate::i18n::t;
use crate::state::{Connection, Phase, use_app};
use crate::ui::toast::Toasts;
use crate::ui::{Icon, listen_for_code_copy};

#[component]
pub fn Layout(children: ChildrenFn) -> impl IntoView {
    let app = use_app();
    sync_viewport_size();
    listen_for_code_copy();
    attention::sync_document_title(app);
    notifications::notify_while_hidden(app);
    let page = move || match app.phase.get() {
        Phase::Loading => view! { <Starting /> }.into_any(),
        Phase::Locked => view! { <Locked /> }.into_any(),
        Phase::Ready => view! { <Workbench children=children.clone() /> }.into_any(),
    };
    (page, view! { <Toasts /> })
}

#[component]
fn Workbench(children: ChildrenFn) -> impl IntoView {
    let app = use_app();
    Effect::watch(move || app.main_pane.session_id.track(), move |_, _, _| app.sidebar.close_drawer(), false);
    let escape = move |event: web_sys::KeyboardEvent| {
        let in_layer = browser::closest(&event, "dialog, [popover]").is_some();
        if event.key() == "Escape" && app.sidebar.drawer_open.get_untracked() && !in_layer {
            app.sidebar.set_visible(false);
        }
    };
    let offline = move || app.socket.connection.get() == Connection::Offline;
    view! {
        <div
            class="app"
            class:drawer-open=app.sidebar.drawer_open
            class:sidebar-hidden=app.sidebar.column_hidden
            class:offline=offline
            on:keydown=escape
        >
            <Sidebar />
            <div class="drawer-mask" on:click=move |_| app.sidebar.set_visible(false)></div>
            <main class="page" inert=app.sidebar.drawer_open>
                <Pane pane=app.main_pane>{children()}</Pane>
                {move || offline().then(|| view! { <OfflineBanner /> })}
            </main>
        </div>
        <SearchDialogs />
        {move || app.settings_open.get().then(|| view! { <SettingsDialog /> })}
    }
}

#[component]
fn OfflineBanner() -> impl IntoView {
    let app = use_app();
    view! {
        <div class="offline-banner" role="alert">
            <Icon icon=LuWifiOff />
            <span>{t("Connection lost. Reconnecting…", "连接已断开，正在重连…")}</span>
            <button type="button" class="button small" on:click=move |_| app.socket.connect()>
                {t("Try now", "立即重连")}
            </button>
        </div>
    }
}

/// Keeps the page within what a phone's keyboard leaves, which no CSS unit does on iOS.
fn sync_viewport_size() {
    let (Some(viewport), Some(body)) = (window().visual_viewport(), document().body()) else { return };
    let fit = {
        let viewport = viewport.clone();
        move |_| {
            let style = HtmlElement::style(&body);
            // Zooming in shrinks the viewport too, and must not squeeze the page.
            if viewport.scale() > 1.01 {
                return style.set_css_text("");
            }
            _ = style.set_property("--viewport-height", &format!("{}px", viewport.height().ceil() as i32));
            _ = style.set_property("--viewport-top", &format!("{}px", viewport.offset_top() as i32));
        }
    };
    browser::listen(&viewport, "resize", fit.clone());
    browser::listen(&viewport, "scroll", fit);
}
