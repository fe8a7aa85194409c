//! The results of tool calls.

use ids::{CallId, SessionId};

use crate::{RequestMetrics, Usage, apply};

#[apply(stored)]
#[derive(Default)]
#[serde(default)]
pub struct CallResult {
    /// The text that the model receives.
    pub text: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// `text` with its terminal escapes, if it had any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub colored: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<StoredImage>,
    #[serde(rename = "seen", skip_serializing_if = "Option::is_none")]
    pub observed_file: Option<ObservedFile>,
    #[serde(rename = "spent", skip_serializing_if = "Option::is_none")]
    pub subagent_usage: Option<SubagentUsage>,
}

impl CallResult {
    pub fn error(text: impl Into<String>) -> Self {
        Self { text: text.into(), failed: true, ..Self::default() }
    }
}

#[apply(stored)]
pub struct StoredImage {
    pub hash: String,
    pub media_type: String,
}

/// The version of a file that the model has read or written.
#[apply(stored)]
pub struct ObservedFile {
    pub path: String,
    #[serde(rename = "stamp")]
    pub content_hash: String,
}

#[apply(stored)]
pub struct SubagentCall {
    pub call_id: CallId,
    pub session_id: SessionId,
    pub prompt: String,
}

/// The sum over a subagent's requests.
#[apply(stored)]
#[derive(Copy, Default)]
pub struct SubagentUsage {
    pub requests: u32,
    pub usage: Option<Usage>,
    pub output_ms: u64,
}

impl From<&RequestMetrics> for SubagentUsage {
    fn from(metrics: &RequestMetrics) -> Self {
        Self { requests: 1, usage: metrics.usage, output_ms: metrics.output_ms }
    }
}

impl std::ops::AddAssign for SubagentUsage {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.output_ms += other.output_ms;
        if let Some(reported) = other.usage {
            let sum = self.usage.get_or_insert_default();
            sum.input += reported.input;
            sum.cached += reported.cached;
            sum.output += reported.output;
        }
    }
}

#[apply(stored)]
pub struct Todo {
    pub text: String,
    pub status: TodoStatus,
}

#[apply(stored_enum)]
pub enum TodoStatus {
    Pending,
    InProgress,
    Done,
}
