//! Requests for user input, which are surveys and approvals, and the responses to them.

use ids::InputRequestId;

use crate::{Failure, Risk, apply};

#[apply(stored)]
pub enum UserInputRequest {
    Survey(Survey),
    Approval(Approval),
}

impl UserInputRequest {
    pub fn id(&self) -> &InputRequestId {
        match self {
            Self::Survey(survey) => &survey.id,
            Self::Approval(approval) => &approval.id,
        }
    }
}

#[apply(stored)]
pub enum UserInputResponse {
    Survey(SurveyOutcome),
    Approval(ApprovalResponse),
}

#[apply(stored)]
pub struct Approval {
    pub id: InputRequestId,
    #[serde(rename = "subject")]
    pub target: ApprovalTarget,
    /// What [`Decision::AllowKind`] would allow for the rest of the session.
    pub kind: Option<String>,
}

#[apply(stored)]
pub enum ApprovalTarget {
    Command {
        command: String,
        unsandboxed: bool,
        justification: Option<String>,
        risk: Option<Risk>,
        risk_evidence: Option<String>,
    },
    ProtectedWrite {
        path: String,
        content: String,
    },
    McpTool {
        server: String,
        tool: String,
        arguments: String,
    },
    Plan {
        markdown: String,
    },
    Repeating {
        tool: String,
        times: u32,
    },
    StepLimit {
        steps: u32,
    },
    VersionFiles(FileSwitch),
}

/// A restore of a version's files that needs the user's approval before the version's turn.
#[apply(stored)]
#[derive(Default)]
pub struct FileSwitch {
    /// The files that it would change.
    pub paths: Vec<String>,
    /// Those of `paths` that someone else has changed.
    pub conflicts: Vec<String>,
    /// Another turn is running in the checkout.
    pub busy: bool,
    /// It involves turns of which it is not known whether their changes are on disk.
    pub untracked: bool,
    /// The running jobs that it would stop.
    pub job_count: u32,
    /// Why the last attempt failed.
    pub failure: Option<Failure>,
}

#[apply(stored)]
pub struct ApprovalResponse {
    pub approval_id: InputRequestId,
    pub decision: Decision,
    #[serde(default)]
    pub note: Option<String>,
}

#[apply(stored_enum)]
pub enum Decision {
    Allow,
    AllowKind,
    Deny,
}

/// The effect of [`Decision::AllowKind`].
#[apply(stored)]
pub struct SessionApproval {
    pub kind: String,
    pub unsandboxed: bool,
}

#[apply(stored)]
pub struct Survey {
    pub id: InputRequestId,
    pub mode: SurveyMode,
    pub questions: Vec<Question>,
    pub expires_at: i64,
}

#[apply(stored_enum)]
pub enum SurveyMode {
    Compact,
    Inline,
    Overlay,
    Grid,
}

#[apply(stored)]
pub struct Question {
    pub id: String,
    pub kind: QuestionKind,
    pub question: String,
    pub header: Option<String>,
    pub options: Vec<Choice>,
}

#[apply(stored_enum)]
pub enum QuestionKind {
    Single,
    Multi,
    Boolean,
    Compare,
    Open,
}

#[apply(stored)]
pub struct Choice {
    pub label: String,
    pub title: String,
    pub description: Option<String>,
    pub recommended: bool,
}

#[apply(stored)]
pub enum SurveyOutcome {
    /// One answer per question, in question order.
    Answered(Vec<Answer>),
    Cancelled,
    TimedOut,
    /// The turn ended first.
    Released,
}

#[apply(stored)]
#[derive(Default)]
pub struct Answer {
    pub id: String,
    #[serde(default)]
    pub selected: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub custom: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
}
