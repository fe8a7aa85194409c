//! A turn as the page shows it, and the changes by which it grows.

use ids::{CallId, SessionId};

use crate::apply;
use crate::approval::{Approval, Verdict};
use crate::chip::Chip;
use crate::files::{ChangedFiles, FileDiff};
use crate::html::{Html, HtmlPatch};
use crate::model::{Failure, Usage};
use crate::prompt::Attachment;
use crate::session::SessionOptions;
use crate::settings::User;
use crate::survey::{Survey, SurveyOutcome};

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum TurnStatus {
    Running,
    Waiting,
    Completed,
    Stopped,
    Interrupted,
    Failed,
}

impl TurnStatus {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Running | Self::Waiting)
    }
}

#[apply(wire)]
pub struct Turn {
    pub number: u32,
    pub status: TurnStatus,
    pub prompt: String,
    pub attachments: Vec<Attachment>,
    pub author: User,
    /// The session's options when it started, if they were recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub options: Option<SessionOptions>,
    /// Everything that the model wrote to the user, as Markdown.
    pub reply: String,
    pub chips: Vec<Chip>,
    /// The survey being waited for. It is also among `items`.
    pub survey: Option<Survey>,
    pub items: Vec<Item>,
    pub todos: Vec<Todo>,
    pub files: ChangedFiles,
    pub stats: TurnStats,
    pub retry: Option<Retry>,
    pub failure: Option<Failure>,
    pub started_at: i64,
    pub ended_at: Option<i64>,
}

/// Oldest first.
#[apply(wire)]
pub struct TurnPage {
    pub turns: Vec<Turn>,
}

/// One thing that happened in a turn.
#[apply(wire)]
pub enum Item {
    Thinking(String),
    Text(Vec<HtmlPatch>),
    Call(Call),
    Survey {
        survey: Survey,
        outcome: Option<SurveyOutcome>,
    },
    /// With no verdict in an ended turn, it was never answered.
    Approval {
        approval: Approval,
        verdict: Option<Verdict>,
    },
    Steer {
        text: String,
        attachments: Vec<Attachment>,
        author: User,
    },
    /// From here on the model sees this summary in place of what came before.
    Compaction(Html),
    /// The reply above stopped at the model's output limit.
    CutOff,
}

#[apply(wire)]
pub struct Call {
    pub id: CallId,
    pub tool: String,
    /// What it acts on: a path, a pattern or a command.
    pub target: String,
    pub status: CallStatus,
    /// The end of a running command's output.
    pub live_output: Html,
    /// The session of the subagent that it started, which can be watched like any other.
    pub subagent: Option<SessionId>,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum CallStatus {
    Pending,
    Running,
    Done,
    Failed,
    /// The turn ended before it had a result.
    Abandoned,
}

/// What a step opens to. Loaded on demand, since it can be large.
#[apply(wire)]
pub struct CallDetail {
    pub arguments: String,
    pub output: Html,
    pub diffs: Vec<FileDiff>,
}

#[apply(wire)]
pub struct Todo {
    pub text: String,
    pub status: TodoStatus,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum TodoStatus {
    Pending,
    InProgress,
    Done,
}

#[apply(wire)]
#[derive(Default)]
pub struct TurnStats {
    /// The model of its latest request.
    pub model: String,
    pub requests: u32,
    /// None when the provider reported none.
    pub usage: Option<Usage>,
    /// Time spent receiving output, for tokens per second.
    pub output_ms: u64,
    /// How full the context was after its latest request.
    pub context_tokens: u64,
    pub context_window: Option<u32>,
    /// The model's server seems to have dropped part of the prompt because its context is too small.
    pub prompt_cut: bool,
}

/// A failed request that will be tried again.
#[apply(wire)]
pub struct Retry {
    pub attempt: u32,
    pub max_attempts: u32,
    pub delay_ms: u64,
    pub failure: Failure,
}

/// A change to the newest turn of a session.
#[apply(wire)]
pub enum Change {
    /// A new turn, which later changes apply to.
    Started(Box<Turn>),
    /// Replaces the item at `index`, or adds it when `index` is one past the end.
    Item {
        index: usize,
        item: Item,
    },
    /// Drops the items from this index on: a retry replaces the failed attempt's output.
    Truncate(usize),
    /// Extends an [`Item::Thinking`].
    Thinking {
        index: usize,
        text: String,
    },
    /// Extends an [`Item::Text`]. `markdown` is the source that was added.
    Text {
        index: usize,
        markdown: String,
        html: Vec<HtmlPatch>,
    },
    /// Running or waiting.
    Status(TurnStatus),
    Retry(Option<Retry>),
    Chips(Vec<Chip>),
    Todos(Vec<Todo>),
    Files(ChangedFiles),
    Stats(TurnStats),
    Ended {
        status: TurnStatus,
        failure: Option<Failure>,
        reply: String,
        ended_at: i64,
    },
}
