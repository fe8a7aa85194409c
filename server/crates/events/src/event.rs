//! The events of the log.

use ids::{CallId, InputRequestId};

use crate::{
    Activity, CallResult, Checkpoint, Chip, Failure, FileChange, Prompt, Purpose, Reply, RequestMetrics,
    SessionApproval, SubagentCall, Todo, ToolSpec, UserInputRequest, UserInputResponse, apply,
};

/// An event with its position in the log. Every event belongs to a turn.
#[apply(stored)]
pub struct Entry {
    pub seq: i64,
    pub turn: u32,
    pub at: i64,
    pub event: Event,
}

/// [`EventKind`] is stored in `events.kind`, with the same spelling as the JSON tag.
#[apply(stored)]
#[derive(strum::EnumDiscriminants)]
#[strum_discriminants(name(EventKind), derive(strum::IntoStaticStr, strum::VariantArray))]
#[strum_discriminants(strum(serialize_all = "snake_case"))]
pub enum Event {
    TurnStarted(Prompt),
    /// A message that joined the running turn.
    Steered(Prompt),
    /// The start of every later request.
    Prefix(Prefix),
    /// Information for the model that no user wrote. It replaces the previous update of the same `kind`.
    #[serde(rename = "news")]
    #[strum_discriminants(strum(serialize = "news"))]
    ContextUpdate {
        #[serde(rename = "topic")]
        kind: ContextKind,
        text: String,
    },
    /// `metrics` is `None` for the partial output of a request that did not finish.
    Replied {
        reply: Reply,
        cut_off: bool,
        #[serde(rename = "cost")]
        metrics: Option<RequestMetrics>,
    },
    /// The turn waits for the user. `call_id` is `None` when the agent loop itself has paused.
    #[serde(rename = "asked")]
    #[strum_discriminants(strum(serialize = "asked"))]
    UserInputRequested {
        call_id: Option<CallId>,
        #[serde(rename = "ask")]
        request: UserInputRequest,
    },
    #[serde(rename = "answered")]
    #[strum_discriminants(strum(serialize = "answered"))]
    UserInputReceived {
        #[serde(rename = "ask_id")]
        request_id: InputRequestId,
        response: UserInputResponse,
    },
    /// A call that can write files is about to run. Other calls log only `CallFinished`.
    CallStarted {
        call_id: CallId,
    },
    /// A call starts a subagent, whose input requests and checkpoints follow under that call's id.
    #[serde(rename = "delegated")]
    #[strum_discriminants(strum(serialize = "delegated"))]
    SubagentStarted(SubagentCall),
    CallFinished {
        call_id: CallId,
        result: CallResult,
    },
    /// One follows each `CallStarted`, before or after that call's result.
    FilesChanged(Checkpoint),
    Suggested(Vec<Chip>),
    TodosSet(Vec<Todo>),
    Compacted(Compaction),
    TurnEnded {
        status: TurnStatus,
        failure: Option<Failure>,
    },
}

#[apply(stored)]
pub struct Prefix {
    pub system: String,
    pub tools: Vec<ToolSpec>,
}

#[apply(stored_enum)]
pub enum ContextKind {
    Date,
    Mode,
    Instructions,
    Skills,
    /// How the files differ from what the conversation shows.
    Files,
    Restore,
}

/// The model sees `summary` in place of the events before `kept_seq`, which is in turn `kept_turn`.
#[apply(stored)]
pub struct Compaction {
    pub summary: String,
    pub kept_turn: u32,
    pub kept_seq: i64,
    /// All session approvals so far, so that a runner need not read earlier events.
    #[serde(rename = "allowed")]
    pub approvals: Vec<SessionApproval>,
    #[serde(rename = "cost")]
    pub metrics: RequestMetrics,
}

/// How a turn ended.
#[apply(stored_enum)]
pub enum TurnStatus {
    Completed,
    Stopped,
    Interrupted,
    Failed,
}

impl Event {
    pub fn kind(&self) -> EventKind {
        self.into()
    }

    /// The session's activity after this event, if the event changes it.
    pub fn activity(&self) -> Option<Activity> {
        match self {
            Self::TurnStarted(_) | Self::UserInputReceived { .. } => Some(Activity::Running),
            Self::UserInputRequested { .. } => Some(Activity::Waiting),
            Self::TurnEnded { .. } => Some(Activity::Idle),
            _ => None,
        }
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        match self {
            Self::TurnStarted(prompt) | Self::Steered(prompt) => Some(prompt),
            _ => None,
        }
    }

    pub fn metrics(&self) -> Option<(Purpose, &RequestMetrics)> {
        match self {
            Self::Replied { metrics, .. } => Some((Purpose::Turn, metrics.as_ref()?)),
            Self::Compacted(compaction) => Some((Purpose::Compaction, &compaction.metrics)),
            _ => None,
        }
    }

    /// The hashes of the blobs that the model sees as part of this event.
    pub fn attachment_hashes(&self) -> Vec<&str> {
        fn get_image_hash(result: &CallResult) -> Option<&str> {
            result.image.as_ref().map(|image| image.hash.as_str())
        }
        match self {
            Self::TurnStarted(prompt) | Self::Steered(prompt) => {
                let attached = prompt.attachments.iter().map(|attachment| attachment.id.as_str());
                attached.chain(prompt.references.iter().filter_map(|(_, content)| get_image_hash(content))).collect()
            }
            Self::CallFinished { result, .. } => get_image_hash(result).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn file_changes(&self) -> &[FileChange] {
        match self {
            Self::FilesChanged(checkpoint) => &checkpoint.changes,
            _ => &[],
        }
    }

    pub fn checkpoint_hashes(&self) -> Vec<&str> {
        self.file_changes().iter().flat_map(FileChange::hashes).collect()
    }
}
