//! What the agent may do: the permission pill and the plan-mode toggle.

use icondata_lu::{LuChevronDown, LuEye, LuListChecks, LuShield, LuShieldOff};
use leptos::prelude::*;
use protocol::session::{Permission, SessionPatch};
use protocol::workspace::Sandbox;

use crate::i18n::{t, tr};
use crate::state::{Target, use_app};
use crate::ui::{Icon, Menu, MenuItem};

fn name(permission: Permission) -> &'static str {
    match permission {
        Permission::ReadOnly => tr("Read-only", "只读"),
        Permission::Workspace => tr("Workspace access", "工作区访问"),
        Permission::Full => tr("Full access", "完全访问"),
    }
}

fn icon(permission: Permission) -> icondata_core::Icon {
    match permission {
        Permission::ReadOnly => LuEye,
        Permission::Workspace => LuShield,
        Permission::Full => LuShieldOff,
    }
}

fn explanation(permission: Permission, has_sandbox: bool) -> &'static str {
    match permission {
        Permission::ReadOnly => {
            tr("Reads and searches. Changes nothing by itself.", "只读取和搜索，不会自行改动任何内容。")
        }
        Permission::Workspace if has_sandbox => tr(
            "Edits this folder and runs commands in a sandbox with no network. Asks before anything else.",
            "可编辑此文件夹，并在无网络的沙箱中运行命令；超出范围时会先询问。",
        ),
        Permission::Workspace => tr(
            "Edits this folder. This server has no sandbox, so every command asks first.",
            "可编辑此文件夹。此服务器没有沙箱，因此每条命令都会先询问。",
        ),
        Permission::Full => {
            tr("Runs any command, with no sandbox, and never asks.", "可运行任何命令，不使用沙箱，也从不询问。")
        }
    }
}

#[component]
pub fn PermissionPill(target: Target) -> impl IntoView {
    let app = use_app();
    let current = Memo::new(move |_| target.options().permission);
    let button = move || {
        view! {
            {move || view! { <Icon icon=icon(current.get()) /> }}
            <span class="truncate" class:unguarded=move || current.get() == Permission::Full>
                {move || name(current.get())}
            </span>
            <Icon icon=LuChevronDown />
        }
    };
    let item = move |permission| {
        view! {
            <MenuItem
                icon=icon(permission)
                label=move || name(permission)
                hint=move || explanation(permission, app.sandbox.get() != Some(Sandbox::None))
                checked={permission == current.get_untracked()}
                on_select=move || target.change(SessionPatch { permission: Some(permission), ..Default::default() })
            />
        }
    };
    view! {
        <Menu label=move || tf!("Permission: {}", "权限：{}", name(current.get())) button class="pill">
            {[Permission::ReadOnly, Permission::Workspace].map(item)}
            {app.is_admin.get_untracked().then(|| item(Permission::Full))}
        </Menu>
    }
}

#[component]
pub fn PlanToggle(target: Target) -> impl IntoView {
    let on = move || target.options().plan_mode;
    view! {
        <button
            type="button"
            class="pill plan-toggle"
            aria-pressed=move || on().to_string()
            title=t("The agent changes nothing, and ends with a plan for you to approve.", "智能体不做任何改动，最后给出计划供你批准。")
            on:click=move |_| target.change(SessionPatch { plan_mode: Some(!on()), ..Default::default() })
        >
            <Icon icon=LuListChecks />
            {t("Plan mode", "规划模式")}
        </button>
    }
}

/// For a teammate who takes part, and cannot change them.
#[component]
pub fn OwnersModes(target: Target) -> impl IntoView {
    let permission = Memo::new(move |_| target.options().permission);
    view! {
        <span class="pill">
            {move || view! { <Icon icon=icon(permission.get()) /> }}
            <span class="truncate">{move || name(permission.get())}</span>
        </span>
        <span class="pill" hidden=move || !target.options().plan_mode>
            <Icon icon=LuListChecks />
            {t("Plan mode", "规划模式")}
        </span>
    }
}
