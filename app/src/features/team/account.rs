//! The user's own account: password, logins and API tokens.

use icondata_lu::{LuKeyRound, LuMonitorSmartphone, LuTrash2};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::team::{Credential, CredentialKind, NewToken, PasswordChange, Secret, SignInOptions};

use super::shown_once::ShownOnce;
use crate::i18n::{t, tr};
use crate::state::use_app;
use crate::ui::{Dialog, Icon, IconButton, Loaded, Problem, Setting, toast};
use crate::{api, browser, format};

#[component]
pub fn AccountSettings() -> impl IntoView {
    let app = use_app();
    let (changing, options) = (RwSignal::new(false), Loaded::<SignInOptions>::new(|| "auth".to_owned()));
    let sign_out = |_| {
        toast::spawn_request(api::command("auth/sign-out", &api::Empty {}), || {
            // Drafts and half-filled answers must not greet the next person at this browser.
            browser::forget_all(&["draft.", "survey."]);
            _ = window().location().replace(&browser::base_url());
        });
    };
    let link = move || {
        options.get().is_some_and(|options| options.oidc).then(|| {
            view! {
                <a class="button small" rel="external" href=api::url("auth/oidc?link=true")>
                    {t("Link single sign-on", "关联单点登录")}
                </a>
            }
        })
    };
    let role = move || if app.is_admin.get() { tr("Admin", "管理员") } else { tr("Member", "成员") };
    view! {
        <Setting label=move || app.user.get().map(|user| user.name).unwrap_or_default() hint=role>
            <div class="row wrapping">
                {link}
                <button type="button" class="button small" on:click=move |_| changing.set(true)>
                    {t("Change password", "修改密码")}
                </button>
                <button type="button" class="button small" on:click=sign_out>
                    {t("Sign out", "退出登录")}
                </button>
            </div>
        </Setting>
        <Credentials />
        {move || changing.get().then(|| view! { <PasswordDialog on_close=move || changing.set(false) /> })}
    }
}

#[component]
fn Credentials() -> impl IntoView {
    let credentials = Loaded::<Vec<Credential>>::new(|| "account/credentials".to_owned());
    let (label, made) = (RwSignal::new(String::new()), RwSignal::new(None));
    let create = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let new = NewToken { label: label.get_untracked() };
        label.set(String::new());
        let create = async move {
            api::post("account/credentials", &new).await.map(|token: Secret| _ = made.try_set(Some(token.secret)))
        };
        toast::spawn_request(create, move || credentials.reload());
    };
    let row = move |Credential { id, kind, label, created_at, current }| {
        let (icon, name) = if kind == CredentialKind::Token {
            (LuKeyRound, label)
        } else {
            (LuMonitorSmartphone, browser_name(&label))
        };
        let revoke = move || {
            let path = format!("account/credentials/{id}");
            toast::spawn_request(async move { api::delete(&path).await }, move || credentials.reload());
        };
        let action = match current {
            true => view! { <span class="badge">{t("This browser", "当前浏览器")}</span> }.into_any(),
            false => view! { <IconButton icon=LuTrash2 label=tf!("Revoke {name}", "撤销 {name}") on_click=revoke /> }
                .into_any(),
        };
        view! {
            <li class="provider">
                <Icon icon />
                <span class="menu-item-text">
                    {name} <span class="hint">{move || tf!("Since {}", "创建于 {}", format::date(created_at))}</span>
                </span>
                {action}
            </li>
        }
    };
    let list = move |all: Vec<Credential>| {
        view! { <ul class="plain-list card">{all.into_iter().map(row).collect_view()}</ul> }.into_any()
    };
    view! {
        <div class="providers">
            <h4>{t("Logins and API tokens", "登录与 API 令牌")}</h4>
            {credentials.view(list)}
            <form class="row" on:submit=create>
                <input
                    class="input"
                    required
                    aria-label=t("Name of the new API token", "新 API 令牌的名称")
                    placeholder=t("Token name", "令牌名称")
                    bind:value=label
                />
                <button class="button">{t("Create API token", "创建 API 令牌")}</button>
            </form>
            {move || made.get().map(|secret| view! {
                <ShownOnce label=t("Your new token. It is shown only now.", "你的新令牌，只显示这一次。") secret />
            })}
        </div>
    }
}

/// "Firefox · Linux", from a `User-Agent`, in which browsers also name those that they imitate.
fn browser_name(user_agent: &str) -> String {
    let first = |names: &[&'static str]| names.iter().copied().find(|name| user_agent.contains(name));
    let parts = [
        first(&["Firefox", "Edg", "Chrome", "Safari"]),
        first(&["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"]),
    ];
    let name = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ").replace("Edg", "Edge");
    if name.is_empty() { tr("Login", "登录").to_owned() } else { name }
}

#[component]
fn PasswordDialog(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let (current, new, problem) = (RwSignal::new(String::new()), RwSignal::new(String::new()), RwSignal::new(None));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let change = PasswordChange { current: current.get_untracked(), new: new.get_untracked() };
        spawn_local(async move {
            match api::command("account/password", &change).await {
                Ok(()) => {
                    toast::show(t("Password changed. Your other logins have ended.", "密码已修改，其他登录已失效。"));
                    on_close.try_run(());
                }
                Err(error) => _ = problem.try_set(Some(error.into())),
            }
        });
    };
    view! {
        <Dialog title=t("Change password", "修改密码") class="narrow" on_close>
            <form on:submit=submit>
                <div class="dialog-body stack">
                    <label class="field">
                        <span>{t("Current password", "当前密码")}</span>
                        <input
                            type="password"
                            class="input"
                            required
                            autofocus
                            autocomplete="current-password"
                            bind:value=current
                        />
                    </label>
                    <label class="field">
                        <span>{t("New password", "新密码")}</span>
                        <input type="password" class="input" required autocomplete="new-password" bind:value=new />
                    </label>
                    <Problem message=problem />
                </div>
                <div class="dialog-footer">
                    <button class="button primary">{t("Save", "保存")}</button>
                </div>
            </form>
        </Dialog>
    }
}
