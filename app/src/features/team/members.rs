//! An admin's view of the team: members, their limits, and invitations.

use icondata_lu::{LuEllipsis, LuLink, LuTrash2, LuUser, LuUserPlus};
use ids::UserId;
use leptos::prelude::*;
use protocol::team::{Account, AccountPatch, Invite, InviteKind, NewInvite, Secret};

use super::shown_once::ShownOnce;
use crate::i18n::{t, tr};
use crate::state::use_app;
use crate::ui::{Confirm, Icon, IconButton, Loaded, Menu, MenuItem, toast};
use crate::{api, browser, format};

#[derive(Clone, Copy)]
struct Roster {
    accounts: Loaded<Vec<Account>>,
    invites: Loaded<Vec<Invite>>,
    /// The link that was made last.
    link: RwSignal<Option<String>>,
}

impl Roster {
    fn invite(self, new: NewInvite) {
        let show =
            move |code: Secret| _ = self.link.try_set(Some(format!("{}?invite={}", browser::base_url(), code.secret)));
        toast::spawn_request(async move { api::post("team/invites", &new).await.map(show) }, move || {
            self.invites.reload()
        });
    }

    fn patch(self, user_id: &UserId, patch: AccountPatch) {
        let path = format!("team/users/{user_id}");
        toast::spawn_request(async move { api::patch(&path, &patch).await }, move || self.accounts.reload());
    }
}

#[component]
pub fn MemberSettings() -> impl IntoView {
    let roster = Roster {
        accounts: Loaded::new(|| "team/users".to_owned()),
        invites: Loaded::new(|| "team/invites".to_owned()),
        link: RwSignal::default(),
    };
    let members = move || {
        roster.accounts.get().into_iter().flatten().map(|account| view! { <MemberRow roster account /> }).collect_view()
    };
    let invites = move || {
        roster.invites.get().into_iter().flatten().map(|invite| view! { <InviteRow roster invite /> }).collect_view()
    };
    let link_label = t(
        "Send this link. It works once, within 7 days, and is shown only now.",
        "把这个链接发给对方。它 7 天内有效，只能使用一次，也只显示这一次。",
    );
    view! {
        <div class="providers">
            <p class="hint">{t("You can set a monthly token limit for each member.", "可以为每位成员设置每月 token 上限。")}</p>
            {roster.accounts.status()}
            <ul class="plain-list card" aria-label=t("Members", "成员")>
                {members}
                {invites}
            </ul>
            <div class="row">
                <button type="button" class="button" on:click=move |_| roster.invite(NewInvite::default())>
                    <Icon icon=LuUserPlus />
                    {t("Invite a member", "邀请成员")}
                </button>
                <button
                    type="button"
                    class="button quiet"
                    on:click=move |_| roster.invite(NewInvite { admin: true, reset_user_id: None })
                >
                    {t("Invite an admin", "邀请管理员")}
                </button>
            </div>
            {move || roster.link.get().map(|secret| view! { <ShownOnce label=link_label secret /> })}
        </div>
    }
}

#[component]
fn MemberRow(roster: Roster, account: Account) -> impl IntoView {
    let Account { user, admin, disabled, monthly_tokens } = account;
    let is_self = use_app().user.read_untracked().as_ref() == Some(&user);
    let (id, name, resetting) = (StoredValue::new(user.id), StoredValue::new(user.name), RwSignal::new(false));
    let patch = move |patch| roster.patch(&id.read_value(), patch);
    let set_limit = move |event| {
        patch(AccountPatch {
            monthly_tokens: Some(event_target_value(&event).parse().unwrap_or(0)),
            ..AccountPatch::default()
        })
    };
    let menu = (!is_self).then(|| {
        view! {
            <Menu
                label=move || tf!("Manage {}", "管理 {}", name.get_value())
                button=|| view! { <Icon icon=LuEllipsis /> }
            >
                <MenuItem
                    label=if admin { t("Make a member", "设为成员") } else { t("Make an admin", "设为管理员") }
                    on_select=move || patch(AccountPatch { admin: Some(!admin), ..AccountPatch::default() })
                />
                <MenuItem label=t("Reset password", "重置密码") on_select=move || resetting.set(true) />
                <MenuItem
                    label=if disabled { t("Enable", "启用") } else { t("Disable", "停用") }
                    danger=!disabled
                    on_select=move || patch(AccountPatch { disabled: Some(!disabled), ..AccountPatch::default() })
                />
            </Menu>
        }
    });
    let confirm = move || {
        view! {
            <Confirm
                title=t("Reset this password?", "重置密码？")
                message=t(
                    "Their password, logins and API tokens end now. You get a link to send them.",
                    "对方的密码、登录和 API 令牌将立即失效。你会得到一个可以发给对方的链接。",
                )
                action=t("Reset password", "重置密码")
                on_confirm=move || roster.invite(NewInvite { admin: false, reset_user_id: Some(id.get_value()) })
                on_close=move || resetting.set(false)
            />
        }
    };
    let standing = move || match (disabled, admin) {
        (true, _) => tr("Disabled", "已停用"),
        (_, true) => tr("Admin", "管理员"),
        _ => tr("Member", "成员"),
    };
    view! {
        <li class="provider member">
            <Icon icon=LuUser />
            <span class="menu-item-text">{name.get_value()} <span class="hint">{standing}</span></span>
            <input
                type="number"
                class="input"
                min="0"
                step="1"
                aria-label=move || tf!("Monthly token limit of {}", "{} 的每月 token 上限", name.get_value())
                placeholder=t("No limit", "不限")
                value=monthly_tokens
                on:change=set_limit
            />
            <span class="member-menu">{menu}</span>
            {move || resetting.get().then(confirm)}
        </li>
    }
}

#[component]
fn InviteRow(roster: Roster, invite: Invite) -> impl IntoView {
    let Invite { id, kind, user, expires_at } = invite;
    let title = move || match (kind, &user) {
        (InviteKind::Reset, Some(user)) => tf!("Password reset for {}", "{} 的密码重置", user.name),
        (InviteKind::Member, _) => tf!("Invitation", "邀请"),
        _ => tf!("Invitation for an admin", "管理员邀请"),
    };
    let withdraw = move || {
        let path = format!("team/invites/{id}");
        roster.link.set(None);
        toast::spawn_request(async move { api::delete(&path).await }, move || roster.invites.reload());
    };
    view! {
        <li class="provider">
            <Icon icon=LuLink />
            <span class="menu-item-text">
                {title}
                <span class="hint">{move || tf!("Until {} ", "有效期至 {} ", format::date(expires_at))}</span>
            </span>
            <IconButton icon=LuTrash2 label=t("Withdraw", "撤回") on_click=withdraw />
        </li>
    }
}
