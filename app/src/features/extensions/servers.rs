//! The list of MCP servers, with each one's status, tools and error.

use icondata_lu::{LuFileLock, LuPlus, LuRotateCw, LuTrash2};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::extensions::{McpConsent, McpFile, McpOverview, McpServer, McpStatus, McpSwitch, McpTool, Origin};

use super::dialogs::{ConsentDialog, PasteDialog};
use super::scope::{build_workspace_path, origin_badge};
use crate::i18n::{count, t, tr, translate_message};
use crate::state::use_app;
use crate::ui::{Confirm, Fold, Icon, IconButton, Loaded, Notice, toast};
use crate::{api, browser};

/// How often the list is read again while a server is starting.
const POLL_MS: i32 = 400;

type Overview = Loaded<McpOverview>;

#[component]
pub fn McpSettings() -> impl IntoView {
    let app = use_app();
    let overview = Overview::new(move || build_workspace_path(app, "mcp"));
    let servers = Memo::new(move |_| overview.get().map(|it| it.servers).unwrap_or_default());
    let file = Memo::new(move |_| overview.get().and_then(|it| it.workspace_file));
    let can_manage = app.is_admin.get_untracked();
    spawn_local(async move {
        while let Some(is_starting) =
            servers.try_with_untracked(|all| all.iter().any(|it| it.status == McpStatus::Starting))
        {
            if is_starting {
                overview.reload();
            }
            browser::sleep(POLL_MS).await;
        }
    });
    let row = move |first: McpServer| {
        let server = Memo::new(move |_| {
            servers
                .read()
                .iter()
                .find(|it| (&it.name, it.origin) == (&first.name, first.origin))
                .unwrap_or(&first)
                .clone()
        });
        view! { <ServerRow server overview can_manage /> }
    };
    let adding = RwSignal::new(false);
    let close = move || {
        adding.set(false);
        overview.reload();
    };
    let hint = match can_manage {
        true => t(
            "Their tools run outside the sandbox, so the agent asks before it uses one.",
            "它们的工具在沙箱之外运行，因此智能体使用前会先询问。",
        ),
        false => t("Only an admin can add servers or allow their tools.", "只有管理员可以添加服务器或允许使用其工具。"),
    };
    view! {
        <div class="extensions">
            <p class="hint">{hint}</p>
            {overview.status()}
            {move || file.get().map(|file| view! { <WorkspaceFile file overview can_manage /> })}
            <ul class="plain-list card" aria-label=t("MCP servers", "MCP 服务器")>
                <For each=move || servers.get() key=|it| (it.name.clone(), it.origin as u8) children=row />
            </ul>
            <Show when=move || can_manage>
                <button type="button" class="button" on:click=move |_| adding.set(true)>
                    <Icon icon=LuPlus />
                    {t("Add servers", "添加服务器")}
                </button>
            </Show>
        </div>
        {move || adding.get().then(|| view! { <PasteDialog on_close=close /> })}
    }
}

fn change(overview: Overview, request: impl Future<Output = api::Result<()>> + 'static) {
    toast::spawn_request(request, move || overview.reload());
}

#[component]
fn WorkspaceFile(file: McpFile, overview: Overview, can_manage: bool) -> impl IntoView {
    let (app, reviewing) = (use_app(), RwSignal::new(false));
    let McpFile { content, digest, consented, problem, reason } = file;
    let consent = move |digest| {
        let path = build_workspace_path(app, "mcp/consent");
        change(overview, async move { api::put(&path, &McpConsent { digest }).await });
    };
    let can_act = can_manage && problem.is_none();
    let message = move || match problem.as_deref().map(|text| translate_message(text, reason.as_ref())) {
        Some(problem) => {
            tf!("This workspace's .mcp.json cannot be used. {problem}", "无法使用此工作区的 .mcp.json。{problem}")
        }
        None if consented => tr(
            "This workspace's .mcp.json is allowed until it changes.",
            "已允许此工作区的 .mcp.json，内容变更后需重新确认。",
        )
        .into(),
        None => tr(
            "This workspace has a .mcp.json. Its servers start only once it is allowed.",
            "此工作区有 .mcp.json，获得允许后其中的服务器才会启动。",
        )
        .into(),
    };
    let label = if consented { t("Withdraw", "撤回") } else { t("Review", "查看") };
    let act = move |_| if consented { consent(None) } else { reviewing.set(true) };
    let dialog = move || {
        let digest = digest.clone();
        let allow = move || consent(Some(digest.clone()));
        view! { <ConsentDialog content=content.clone() on_allow=allow on_close=move || reviewing.set(false) /> }
    };
    view! {
        <Notice icon=LuFileLock tone=if consented { "" } else { "attention" } message>
            {can_act.then(|| view! { <button type="button" class="button small" on:click=act>{label}</button> })}
        </Notice>
        {move || reviewing.get().then(&dialog)}
    }
}

#[component]
fn ServerRow(server: Memo<McpServer>, overview: Overview, can_manage: bool) -> impl IntoView {
    let McpServer { name, origin, .. } = server.get_untracked();
    let path = StoredValue::new(format!("mcp/servers/{}", api::encode(&name)));
    let (name, removing) = (StoredValue::new(name), RwSignal::new(false));
    let status = move || match server.read().status {
        McpStatus::Off => view! { <span class="badge">{tr("Off", "已关闭")}</span> },
        McpStatus::NeedsWorkspace => view! { <span class="badge">{tr("Needs a workspace", "需要工作区")}</span> },
        McpStatus::Starting => view! { <span class="badge">{tr("Starting…", "正在启动…")}</span> },
        McpStatus::Ready => view! { <span class="badge accent">{tr("Connected", "已连接")}</span> },
        McpStatus::Failed(_) => view! { <span class="badge danger">{tr("Failed", "失败")}</span> },
    };
    let problem = move || match server.get() {
        McpServer { status: McpStatus::Failed(text), reason, .. } if !text.is_empty() => {
            Some(view! { <pre class="extension-problem">{translate_message(&text, reason.as_ref())}</pre> })
        }
        _ => None,
    };
    let restart = move || {
        let path = path.get_value() + "/restart";
        change(overview, async move { api::command(&path, &()).await });
    };
    let switch = move |event| {
        let (path, enabled) = (path.get_value(), event_target_checked(&event));
        change(overview, async move { api::patch(&path, &McpSwitch { enabled }).await });
    };
    let remove = move || {
        let path = path.get_value();
        change(overview, async move { api::delete(&path).await });
    };
    let own_controls = move || {
        view! {
            <IconButton
                icon=LuTrash2
                label=move || tf!("Remove {}", "移除 {}", name.get_value())
                on_click=move || removing.set(true)
            />
            <input
                type="checkbox"
                role="switch"
                class="switch"
                aria-label=move || tf!("Use {}", "使用 {}", name.get_value())
                prop:checked=move || server.read().status != McpStatus::Off
                on:change=switch
            />
        }
    };
    let confirm = move || {
        view! {
            <Confirm
                title=move || tf!("Remove {}?", "移除 {}？", name.get_value())
                message=t("Its settings and keys are deleted.", "其配置和密钥将被删除。")
                action=t("Remove", "移除")
                on_confirm=remove
                on_close=move || removing.set(false)
            />
        }
    };
    let tools = Memo::new(move |_| server.read().tools.clone());
    let line = move || view! { <span>{move || count(tools.read().len(), "tool", "tools", "个工具")}</span> };
    view! {
        <li class="extension">
            <div class="row">
                <span class="menu-item-text">
                    <span class="row">
                        <span class="truncate">{name.get_value()}</span>
                        {status}
                        {origin_badge(origin)}
                    </span>
                    <span class="hint mono truncate">{move || server.read().target.clone()}</span>
                </span>
                {can_manage.then(|| view! {
                    <IconButton
                        icon=LuRotateCw
                        label=move || tf!("Restart {}", "重启 {}", name.get_value())
                        on_click=restart
                    />
                })}
                {(can_manage && origin == Origin::User).then(own_controls)}
            </div>
            {problem}
            <Show when=move || !tools.read().is_empty()>
                <Fold line>
                    <dl class="extension-tools">{move || tools.get().into_iter().map(tool_entry).collect_view()}</dl>
                </Fold>
            </Show>
            {move || removing.get().then(confirm)}
        </li>
    }
}

fn tool_entry(McpTool { name, description, read_only, offered }: McpTool) -> impl IntoView {
    view! {
        <dt class="row">
            <span class="mono truncate">{name}</span>
            {read_only.then(|| view! { <span class="badge">{t("Read-only", "只读")}</span> })}
            {(!offered).then(|| view! {
                <span class="badge danger">{t("Not offered: too many tools", "工具过多，未提供")}</span>
            })}
        </dt>
        <dd class="hint">{description}</dd>
    }
}
