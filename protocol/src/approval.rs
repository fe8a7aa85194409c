//! The yes-or-no questions that pause a turn.

use ids::InputRequestId;

use crate::apply;
use crate::chip::Risk;
use crate::html::Html;
use crate::model::Failure;

#[apply(wire)]
pub struct Approval {
    pub id: InputRequestId,
    pub subject: Subject,
    /// What [`Decision::AllowKind`] would allow for the rest of the session, such as `cargo fetch`.
    pub kind: Option<String>,
}

#[apply(wire)]
pub enum Subject {
    Command {
        command: String,
        /// It would run unconfined: the model asked for that, or no sandbox works here.
        unsandboxed: bool,
        /// The model's reason for leaving the sandbox.
        justification: Option<String>,
        risk: Option<Risk>,
        risk_evidence: Option<String>,
    },
    /// A write to a file that other programs run, such as a git hook.
    ProtectedWrite { path: String, content: String },
    /// A tool of an MCP server, which runs outside the sandbox. `arguments` is JSON.
    McpTool { server: String, tool: String, arguments: String },
    /// Allowing it ends plan mode.
    Plan {
        markdown: String,
        #[serde(default, skip_serializing_if = "Html::is_empty")]
        html: Html,
    },
    /// The same call failed this many times in a row.
    Repeating { tool: String, times: u32 },
    /// The turn has made this many requests.
    StepLimit { steps: u32 },
    /// The files on disk are another version's. Allowing it restores this version's, and denying it runs the turn on
    /// the files as they are.
    VersionFiles(FileSwitch),
}

/// Why a version's files were not restored unasked.
#[apply(wire)]
pub struct FileSwitch {
    /// The files that the restore would change.
    pub paths: Vec<String>,
    /// Those of `paths` that someone else has changed. The restore would overwrite them, and its undo return them.
    pub conflicts: Vec<String>,
    /// Another turn is running in the workspace. The restore would wait for its end.
    pub busy: bool,
    /// Some of the turns were imported, or ran before their files were tracked.
    pub untracked: bool,
    /// The workspace's running jobs, which the restore would stop.
    pub job_count: u32,
    /// Why the last attempt failed.
    pub failure: Option<Failure>,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Decision {
    Allow,
    AllowKind,
    Deny,
}

#[apply(wire)]
pub struct Verdict {
    pub approval_id: InputRequestId,
    pub decision: Decision,
    /// For the model.
    #[serde(default)]
    pub note: Option<String>,
}
