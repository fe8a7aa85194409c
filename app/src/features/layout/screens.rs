//! What shows in place of the workbench: starting, and locked.

use icondata_lu::{LuCircleAlert, LuLock, LuWifiOff};
use leptos::prelude::*;
use protocol::team::SignInOptions;

use crate::api;
use crate::features::team::SignIn;
use crate::i18n::t;
use crate::state::{Connection, use_app};
use crate::ui::{Loaded, Loading, Notice, Screen};

#[component]
pub fn Starting() -> impl IntoView {
    let app = use_app();
    let content = move || match app.socket.connection.get() {
        Connection::Offline => view! {
            <Screen
                icon=LuWifiOff
                title=t("The server cannot be reached", "无法连接到服务器")
                message=t(
                    "Check that Switchback is still running. This page keeps trying.",
                    "请确认 Switchback 仍在运行。本页面会持续重试。",
                )
            >
                <button type="button" class="button" on:click=move |_| app.socket.connect()>
                    {t("Try now", "立即重连")}
                </button>
            </Screen>
        }
        .into_any(),
        _ => view! { <Loading /> }.into_any(),
    };
    view! { <main class="app">{content}</main> }
}

#[component]
pub fn Locked() -> impl IntoView {
    let way_in = |SignInOptions { team, oidc }| {
        if team { view! { <SignIn oidc /> }.into_any() } else { view! { <TokenForm /> }.into_any() }
    };
    view! { <main class="app">{Loaded::new(|| "auth".to_owned()).view(way_in)}</main> }
}

#[component]
fn TokenForm() -> impl IntoView {
    let typed = RwSignal::new(String::new());
    let unlock = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        // People paste the whole printed address as often as the token.
        let typed = typed.get_untracked();
        let token =
            typed.trim().split_once("?token=").map_or_else(|| api::encode(typed.trim()), |(_, token)| token.into());
        _ = window().location().set_search(&format!("token={token}"));
    };
    let refused = window().location().search().is_ok_and(|query| query.contains("token="));
    let refusal = t("That token was not accepted.", "该令牌无效。");
    view! {
        <Screen
            icon=LuLock
            title=t("Switchback is locked", "Switchback 已锁定")
            message=t(
                "The server printed an address with a token in the terminal when it started. \
                 Open that address, or paste the token here.",
                "服务器启动时在终端打印了带令牌的地址。请打开该地址，或把令牌粘贴到这里。",
            )
        >
            <form class="row" on:submit=unlock>
                <input
                    type="password"
                    class="input"
                    required
                    autofocus
                    autocomplete="off"
                    aria-label=t("Token", "令牌")
                    placeholder=t("Token", "令牌")
                    on:input=move |event| typed.set(event_target_value(&event))
                />
                <button class="button primary">{t("Unlock", "解锁")}</button>
            </form>
            {refused.then(|| view! { <Notice icon=LuCircleAlert tone="danger" message=refusal /> })}
        </Screen>
    }
}
