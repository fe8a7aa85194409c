//! Where a session's time went, and what each step sent and got back.

use ids::SessionId;

use crate::apply;
use crate::model::Usage;

/// Oldest first.
#[apply(wire)]
pub struct Timeline {
    pub turns: Vec<TimedTurn>,
}

#[apply(wire)]
pub struct TimedTurn {
    pub number: u32,
    /// The start of its prompt.
    pub prompt: String,
    pub started_at: i64,
    pub duration_ms: u64,
    /// By their start. Calls that ran together overlap.
    pub steps: Vec<TimedStep>,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum StepKind {
    Model,
    Compaction,
    Tool,
    Subagent,
    /// For the user.
    Waiting,
}

#[apply(wire)]
pub struct TimedStep {
    /// The number of the event that records it, by which its detail is asked for.
    pub seq: i64,
    pub kind: StepKind,
    /// The model or the tool; for a wait, `approval` or `survey`.
    pub name: String,
    /// What a tool acted on.
    pub target: String,
    /// From the start of the turn.
    pub offset_ms: u64,
    pub duration_ms: u64,
    /// The part of a request before its first output.
    pub wait_ms: u64,
    pub usage: Option<Usage>,
    pub failed: bool,
    /// The id of a subagent's session, which has a timeline of its own.
    pub subagent: Option<SessionId>,
}

#[apply(wire)]
#[derive(Default)]
pub struct StepDetail {
    pub request: Vec<StepPart>,
    pub result: Vec<StepPart>,
}

#[apply(wire)]
pub struct StepPart {
    pub role: PartRole,
    /// The tool of a definition, a call or a result; the media type of an image.
    pub name: String,
    /// Whole, and exactly as it was. An image has none.
    pub text: String,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum PartRole {
    System,
    Definition,
    User,
    Image,
    Reasoning,
    Assistant,
    Call,
    Result,
    Error,
    Question,
    Answer,
}
