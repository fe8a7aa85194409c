//! What each kind of approval says and shows.

use icondata_lu::{LuBlocks, LuClipboardList, LuFileLock, LuGitFork, LuRepeat, LuSquareTerminal, LuTriangleAlert};
use leptos::prelude::*;
use protocol::approval::Subject;

use crate::features::chips::risk_reason;
use crate::features::versions::FileSwitchDetails;
use crate::i18n::{t, tr};
use crate::ui::{Icon, Markup, verbatim};

pub struct Wording {
    pub icon: icondata_core::Icon,
    pub title: &'static str,
    pub allow: &'static str,
    pub deny: &'static str,
    pub allowed: &'static str,
    pub denied: &'static str,
    pub note: &'static str,
}

pub fn wording(subject: &Subject) -> Wording {
    let call = |icon, title| Wording {
        icon,
        title,
        allow: tr("Allow once", "允许一次"),
        deny: tr("Deny", "拒绝"),
        allowed: tr("Allowed", "已允许"),
        denied: tr("Denied", "已拒绝"),
        note: tr("If you deny, say why (optional)", "如果拒绝，可以说明原因（可选）"),
    };
    match subject {
        Subject::Command { unsandboxed: true, .. } => {
            call(LuSquareTerminal, tr("Run this command outside the sandbox?", "要在沙箱之外运行这条命令吗？"))
        }
        Subject::Command { .. } => call(LuSquareTerminal, tr("Run this command?", "要运行这条命令吗？")),
        Subject::ProtectedWrite { .. } => {
            call(LuFileLock, tr("Change a file that other programs run?", "要修改会被其他程序执行的文件吗？"))
        }
        Subject::McpTool { .. } => call(LuBlocks, tr("Use this MCP tool?", "要使用这个 MCP 工具吗？")),
        Subject::Plan { .. } => Wording {
            icon: LuClipboardList,
            title: tr("Carry out this plan?", "要执行这个计划吗？"),
            allow: tr("Approve plan", "批准计划"),
            deny: tr("Keep planning", "继续规划"),
            allowed: tr("Plan approved", "计划已批准"),
            denied: tr("Plan sent back", "计划已退回"),
            note: tr("What to change or keep in mind (optional)", "需要修改或注意的地方（可选）"),
        },
        Subject::VersionFiles(_) => Wording {
            icon: LuGitFork,
            title: tr("Restore this version's files first?", "要先恢复这个版本的文件吗？"),
            allow: tr("Restore its files", "恢复它的文件"),
            deny: tr("Use the current files", "使用当前文件"),
            allowed: tr("Chose this version's files", "已选择这个版本的文件"),
            denied: tr("Kept the current files", "已保留当前文件"),
            note: tr("A hint for the agent (optional)", "给智能体的提示（可选）"),
        },
        Subject::Repeating { .. } | Subject::StepLimit { .. } => Wording {
            icon: LuRepeat,
            title: tr("Let the agent go on?", "让智能体继续吗？"),
            allow: tr("Go on", "继续"),
            deny: tr("End the turn", "结束这一轮"),
            allowed: tr("Went on after a pause", "暂停后已继续"),
            denied: tr("Ended after a pause", "暂停后已结束"),
            note: tr("A hint for the agent (optional)", "给智能体的提示（可选）"),
        },
    }
}

pub fn details(subject: Subject) -> AnyView {
    match subject {
        Subject::Command { command, unsandboxed, justification, risk, risk_evidence } => {
            let warning = risk.map(|risk| {
                view! {
                    <p class="approval-risk">
                        <Icon icon=LuTriangleAlert />
                        <span>{move || risk_reason(risk)} " " <code>{risk_evidence}</code></span>
                    </p>
                }
            });
            let reach = t("It can reach the network and every file that the server can.", "它可以访问网络，以及服务器能访问的所有文件。");
            view! {
                {verbatim(&command)}
                {warning}
                {justification.filter(|reason| !reason.is_empty()).map(|reason| view! {
                    <p class="approval-note">{reason}</p>
                })}
                {unsandboxed.then(|| view! { <p class="hint">{reach}</p> })}
            }
            .into_any()
        }
        Subject::ProtectedWrite { path, content } => view! {
            <p class="mono">{path}</p>
            {verbatim(&content)}
            <p class="hint">
                {t(
                    "Git, your shell or another program will later act on it outside any sandbox.",
                    "git、shell 或其他程序之后会在沙箱之外使用这个文件。",
                )}
            </p>
        }
        .into_any(),
        Subject::McpTool { server, tool, arguments } => view! {
            {verbatim(&format!("{tool} {arguments}"))}
            <p class="hint">
                {move || tf!("The server “{server}” runs it outside the sandbox.", "服务器“{server}”会在沙箱之外运行它。")}
            </p>
        }
        .into_any(),
        Subject::VersionFiles(switch) => view! { <FileSwitchDetails switch /> }.into_any(),
        Subject::Plan { html, .. } => view! { <Markup html /> }.into_any(),
        Subject::Repeating { tool, times } => {
            view! {
                <p>
                    {move || tf!(
                        "The same {tool} call has failed {times} times in a row.",
                        "同一个 {tool} 调用已连续失败 {times} 次。",
                    )}
                </p>
            }.into_any()
        }
        Subject::StepLimit { steps } => {
            view! {
                <p>{move || tf!("This turn has made {steps} requests to the model.", "这一轮已向模型发出 {steps} 次请求。")}</p>
            }.into_any()
        }
    }
}
