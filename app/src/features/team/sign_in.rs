//! Signing in, and accepting an invitation.

use icondata_lu::{LuKeyRound, LuLink2Off, LuLogIn, LuUserPlus};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::team::{Invite, InviteKind, Join, MIN_PASSWORD_CHARS};

use crate::address::HOME_HREF;
use crate::api;
use crate::i18n::{t, translate_message};
use crate::ui::{Loaded, Problem, Screen};

fn parameter(name: &str) -> Option<String> {
    web_sys::Url::new(&window().location().href().ok()?).ok()?.search_params().get(name)
}

/// Returns the error with which a failed single sign-on redirected to this page.
fn read_redirect_error() -> Option<TextProp> {
    let text = parameter("problem")?;
    let reason = parameter("reason").and_then(|json| serde_json::from_str(&json).ok());
    Some(TextProp::from(move || translate_message(&text, reason.as_ref())))
}

#[component]
pub fn SignIn(oidc: bool) -> impl IntoView {
    let Some(code) = parameter("invite") else { return view! { <Form oidc invite=None /> }.into_any() };
    let path = format!("auth/invites/{}", api::encode(&code));
    let invite = Loaded::<Invite>::new(move || path.clone());
    let content = move || match invite.get() {
        Some(invite) => view! { <Form oidc invite=Some((code.clone(), invite)) /> }.into_any(),
        None if invite.is_missing() => DeadLink().into_any(),
        None => view! { <div class="screen">{invite.status()}</div> }.into_any(),
    };
    content.into_any()
}

#[component]
fn DeadLink() -> impl IntoView {
    let message = t(
        "It has been used, has expired, or was withdrawn. Ask an admin for a new one.",
        "它已被使用、已过期或已被撤回。请向管理员索取新的链接。",
    );
    view! {
        <Screen icon=LuLink2Off title=t("This link no longer works", "这个链接已失效") message>
            <a class="button primary" rel="external" href=HOME_HREF>
                {t("Sign in", "登录")}
            </a>
        </Screen>
    }
}

#[component]
fn Form(oidc: bool, invite: Option<(String, Invite)>) -> impl IntoView {
    let (code, invite) = invite.unzip();
    let kind = invite.as_ref().map(|invite| invite.kind);
    let (icon, title, message, action) = match kind {
        None => (
            LuLogIn,
            t("Sign in to Switchback", "登录 Switchback"),
            t("New here? Ask an admin for an invitation.", "还没有账号？请向管理员索取邀请。"),
            t("Sign in", "登录"),
        ),
        Some(InviteKind::Setup) => (
            LuKeyRound,
            t("Set up your team", "创建你的团队"),
            t(
                "This account becomes the first admin, and keeps all that is already here.",
                "这个账号将成为第一位管理员，并保留这里已有的全部内容。",
            ),
            t("Create account", "创建账号"),
        ),
        Some(InviteKind::Reset) => (
            LuKeyRound,
            t("Choose a new password", "设置新密码"),
            t("An admin has reset your password.", "管理员已重置你的密码。"),
            t("Save and sign in", "保存并登录"),
        ),
        Some(_) => (
            LuUserPlus,
            t("Join the team", "加入团队"),
            t("Your teammates will see this name.", "队友会看到这个用户名。"),
            t("Create account", "创建账号"),
        ),
    };
    let name = RwSignal::new(
        invite
            .and_then(|invite| invite.user)
            .filter(|_| kind == Some(InviteKind::Reset))
            .map(|user| user.name)
            .unwrap_or_default(),
    );
    let (password, sending) = (RwSignal::new(String::new()), RwSignal::new(false));
    let problem = RwSignal::new(read_redirect_error());
    let sign_on_href = api::url(&format!(
        "auth/oidc{}",
        code.as_ref().map(|code| format!("?invite={}", api::encode(code))).unwrap_or_default()
    ));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        sending.set(true);
        let (code, name, password) = (code.clone(), name.get_untracked(), password.get_untracked());
        spawn_local(async move {
            let sent = match code {
                Some(code) => api::command("auth/join", &Join { code, name, password }).await,
                None => api::command("auth/sign-in", &protocol::team::SignIn { name, password }).await,
            };
            let location = window().location();
            match sent {
                // The same page without its query, so that a link to a session leads there.
                Ok(()) => _ = location.pathname().and_then(|path| location.replace(&path)),
                Err(error) => {
                    problem.set(Some(error.into()));
                    sending.set(false);
                }
            }
        });
    };
    let password_label = move || match kind {
        Some(_) => {
            tf!("Password (at least {MIN_PASSWORD_CHARS} characters)", "密码（至少 {MIN_PASSWORD_CHARS} 个字符）")
        }
        None => tf!("Password", "密码"),
    };
    view! {
        <Screen icon title message>
            <form class="stack sign-in" on:submit=submit>
                <label class="field">
                    <span>{t("Name", "用户名")}</span>
                    <input
                        class="input"
                        required
                        autofocus
                        autocomplete="username"
                        autocapitalize="off"
                        readonly=kind == Some(InviteKind::Reset)
                        bind:value=name
                    />
                </label>
                <label class="field">
                    <span>{password_label}</span>
                    <input
                        type="password"
                        class="input"
                        required
                        autocomplete=if kind.is_some() { "new-password" } else { "current-password" }
                        bind:value=password
                    />
                </label>
                <Problem message=problem />
                <button class="button primary" disabled=sending>
                    {action}
                </button>
                {oidc.then(|| view! {
                    <a class="button" rel="external" href=sign_on_href>{t("Use single sign-on", "使用单点登录")}</a>
                })}
            </form>
        </Screen>
    }
}
