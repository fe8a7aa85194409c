//! Sharing a session, and what a teammate sees of one.

use icondata_lu::{LuEye, LuUsers};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::restore::{Forked, NewFork};
use protocol::session::Permission;
use protocol::team::{Account, NewShare, Role};
use protocol::workspace::Workspace;

use crate::api;
use crate::i18n::t;
use crate::state::{SessionState, use_app, use_pane};
use crate::ui::{Dialog, Icon, Loaded, MenuItem, Notice, Segmented, Setting, toast};

const ROLES: [Option<Role>; 3] = [None, Some(Role::Viewer), Some(Role::Participant)];

#[component]
pub fn ShareButton(session: SessionState) -> impl IntoView {
    let app = use_app();
    let (open, label) = (RwSignal::new(false), t("Share", "共享"));
    (app.is_team.get_untracked() && untrack(|| session.role()) == Role::Owner).then(|| {
        view! {
            <button
                type="button"
                class="icon-button"
                aria-label=label
                title=label
                class:is-shared=move || session.info.read().sharing.is_some()
                on:click=move |_| open.set(true)
            >
                <Icon icon=LuUsers />
            </button>
            {move || open.get().then(|| view! { <ShareDialog session on_close=move || open.set(false) /> })}
        }
    })
}

#[component]
fn ShareDialog(session: SessionState, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let app = use_app();
    let row = move |Account { user, .. }| {
        let (id, name) = (StoredValue::new(user.id), user.name);
        let role = move || session.info.read().sharing.as_ref().and_then(|sharing| sharing.role_of(&id.read_value()));
        let choose = move |index: usize| {
            let share = NewShare { user_id: id.get_value(), role: ROLES[index] };
            spawn_local(async move { _ = toast::report(api::command(&session.path("shares"), &share).await) });
        };
        let options =
            [t("No access", "不共享"), t("Watch", "可查看"), t("Take part", "可参与")].map(TextProp::from).to_vec();
        view! {
            <Setting label=name.clone()>
                <Segmented
                    label=name
                    options
                    selected=Signal::derive(move || ROLES.iter().position(|other| *other == role()).unwrap_or(0))
                    on_select=choose
                />
            </Setting>
        }
    };
    let nobody = t(
        "Nobody else has joined yet. An admin invites people in Settings, under Team.",
        "还没有其他人加入。管理员可以在设置的“团队”中发出邀请。",
    );
    let teammates = move |mut accounts: Vec<Account>| {
        accounts.retain(|account| !account.disabled && app.user.read().as_ref() != Some(&account.user));
        match accounts.is_empty() {
            true => view! { <p class="empty">{nobody}</p> }.into_any(),
            false => accounts.into_iter().map(row).collect_view().into_any(),
        }
    };
    let full_access = move || {
        (session.info.read().options.permission == Permission::Full).then_some(t(
            " While someone who is not an admin takes part, commands stay in the sandbox.",
            "只要有非管理员参与，命令就只在沙箱内运行。",
        ))
    };
    view! {
        <Dialog title=t("Share this session", "共享此会话") on_close>
            <div class="dialog-body">
                <p class="hint">
                    {t(
                        "Those who take part can prompt, answer and approve. \
                         They work with this workspace's files and your model.",
                        "参与者可以发送消息、回答问卷和处理审批，使用的是这个工作区的文件和你的模型。",
                    )}
                    {full_access}
                </p>
                {Loaded::new(|| "team/users".to_owned()).view(teammates)}
            </div>
        </Dialog>
    }
}

/// Stands in for the composer.
#[component]
pub fn ViewerBar(session: SessionState) -> impl IntoView {
    let forking = RwSignal::new(None);
    let owner =
        move || session.info.read().sharing.as_ref().map(|sharing| sharing.owner.name.clone()).unwrap_or_default();
    let fork_at_end =
        move |_| forking.set(Some(session.last_turn().map_or(1, |turn| turn.number + u32::from(turn.has_ended()))));
    view! {
        <Notice icon=LuEye message=move || tf!("You are watching {}’s session.", "你正在查看 {} 的会话。", owner())>
            <button type="button" class="button small" on:click=fork_at_end>
                {t("Branch into my workspace", "分支到我的工作区")}
            </button>
        </Notice>
        {move || forking.get().map(|before_turn| view! {
            <ForkDialog session before_turn on_close=move || forking.set(None) />
        })}
    }
}

#[component]
pub fn ForkDialog(session: SessionState, before_turn: u32, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let (app, pane) = (use_app(), use_pane());
    let item = move |Workspace { id, name, .. }| {
        let fork = move || {
            let new = NewFork { before_turn, workspace_id: Some(id.clone()), ..NewFork::default() };
            on_close.run(());
            spawn_local(async move {
                if let Some(Forked { id, .. }) = toast::report(api::post(&session.path("forks"), &new).await) {
                    pane.open_session(&id);
                }
            });
        };
        view! { <MenuItem label=name on_select=fork /> }
    };
    let workspaces = app.workspaces.get_untracked();
    let message = match workspaces.is_empty() {
        true => t("Add a workspace in the sidebar first.", "请先在侧边栏添加一个工作区。"),
        false => t("The conversation comes along. The files stay where they are.", "对话会带过去，文件留在原处。"),
    };
    view! {
        <Dialog title=t("Branch into my workspace", "分支到我的工作区") class="narrow" on_close>
            <div class="dialog-body stack">
                <p class="hint">{message}</p>
                <div role="menu" aria-label=t("Workspaces", "工作区") hidden=workspaces.is_empty()>
                    {workspaces.clone().into_iter().map(item).collect_view()}
                </div>
            </div>
        </Dialog>
    }
}
