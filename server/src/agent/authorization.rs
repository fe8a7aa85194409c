//! The one place that decides whether a call runs, how it is confined, and whether the user is asked first.

use events::{ApprovalTarget, SessionApproval};
use protocol::session::Permission;
use protocol::team::Trust;
use protocol::workspace::Sandbox;
use sandbox::Confinement;

use super::interfaces::TurnConfig;
use crate::convert::{IntoApi, IntoStored};
use crate::text;
use crate::tools::ToolRequirement;

/// How much of a protected file's new content the user is shown.
const MAX_PREVIEW_BYTES: usize = 64 << 10;

pub(super) struct Authorization {
    pub confinement: Confinement,
    /// What the user has to allow first, and the kind that they may allow for the session.
    pub approval: Option<(ApprovalTarget, Option<String>)>,
}

/// The error is the refusal that the model receives.
pub(super) async fn authorize_tool_call(
    requirement: &ToolRequirement,
    config: &TurnConfig,
    approvals: &[SessionApproval],
) -> Result<Authorization, String> {
    let (options, trust) = (&config.options, config.trust);
    let is_read_only = options.plan_mode || options.permission == Permission::ReadOnly;
    let has_full_access = options.permission == Permission::Full && trust == Trust::Admins;
    let read_only_refusal = || match options.plan_mode {
        true => "Plan mode allows no changes. Call present_plan when your plan is ready.".to_owned(),
        false => "This session is read-only. Tell the user what you would change.".to_owned(),
    };
    let require_approval = |target: ApprovalTarget, kind: Option<String>| match trust {
        Trust::Members if needs_admin(&target) => Err(
            "Only an admin can allow anything outside the sandbox, and none takes part in this session. Tell the user."
                .to_owned(),
        ),
        _ if has_full_access || is_approved_for_session(&target, kind.as_deref(), approvals, trust) => Ok(None),
        // Where members take part, an admin decides each time.
        Trust::Mixed if needs_admin(&target) => Ok(Some((target, None))),
        _ => Ok(Some((target, kind))),
    };
    let unconfined = |approval| Ok(Authorization { confinement: Confinement::None, approval });

    match requirement {
        ToolRequirement::ReadOnly
        | ToolRequirement::Sequential
        | ToolRequirement::Subagent(_)
        | ToolRequirement::UserInput(_) => unconfined(None),
        ToolRequirement::Write { .. } | ToolRequirement::McpTool { only_reads: false, .. } if is_read_only => {
            Err(read_only_refusal())
        }
        ToolRequirement::Write { protected: false, .. } => unconfined(None),
        ToolRequirement::Write { path, content, .. } => {
            let content = text::truncate_middle(content, MAX_PREVIEW_BYTES);
            unconfined(require_approval(
                ApprovalTarget::ProtectedWrite { path: path.clone(), content },
                Some(path.clone()),
            )?)
        }
        ToolRequirement::McpTool { server, tool, arguments, .. } => {
            let target =
                ApprovalTarget::McpTool { server: server.clone(), tool: tool.clone(), arguments: arguments.clone() };
            unconfined(require_approval(target, Some(format!("{tool} ({server})")))?)
        }
        ToolRequirement::Command { .. } if has_full_access && !is_read_only => unconfined(None),
        ToolRequirement::Command { command, leave_sandbox } => {
            let unsandboxed = leave_sandbox.is_some() || sandbox::get_backend().await == Sandbox::None;
            if is_read_only && (leave_sandbox.is_some() || (unsandboxed && has_full_access)) {
                return Err(read_only_refusal());
            }
            let confinement = match (unsandboxed, is_read_only) {
                (true, _) => Confinement::None,
                (_, true) => Confinement::ReadOnly,
                _ => Confinement::Workspace,
            };
            let finding = risk::of_command(command);
            if !unsandboxed && finding.is_none() {
                return Ok(Authorization { confinement, approval: None });
            }
            let (risk, risk_evidence) = finding.map(|finding| (finding.risk.into_stored(), finding.evidence)).unzip();
            let justification = leave_sandbox.clone();
            let target =
                ApprovalTarget::Command { command: command.clone(), unsandboxed, justification, risk, risk_evidence };
            // Without a sandbox to enforce read-only mode, the user must review every command.
            let kind = risk::command_kind(command).filter(|_| !(is_read_only && unsandboxed));
            Ok(Authorization { confinement, approval: require_approval(target, kind)? })
        }
    }
}

pub(super) fn is_approved_for_session(
    target: &ApprovalTarget,
    kind: Option<&str>,
    approvals: &[SessionApproval],
    trust: Trust,
) -> bool {
    let unsandboxed = matches!(target, ApprovalTarget::Command { unsandboxed: true, .. });
    (trust == Trust::Admins || !needs_admin(target))
        && approvals.iter().any(|approval| Some(approval.kind.as_str()) == kind && approval.unsandboxed == unsandboxed)
}

fn needs_admin(target: &ApprovalTarget) -> bool {
    target.clone().into_api().needs_admin()
}
