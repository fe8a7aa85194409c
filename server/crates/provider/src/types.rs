//! Requests and replies, the same for every service.

use std::sync::Arc;

use events::{Reply, ToolSpec};
use ids::CallId;
use protocol::model::{Effort, ModelInfo, Usage};
use protocol::turn::Retry;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub model: &'a ModelInfo,
    pub effort: Option<Effort>,
    /// Lowered to what the model and its context window allow.
    pub max_output: Option<u32>,
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    /// In any order or state: what a service would refuse is mended on the way out.
    pub messages: &'a [Message],
    /// Whether a retryable failure is retried. False for side requests, such as titles.
    pub retry: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User { text: String, images: Vec<Image> },
    Assistant(Reply),
    Tool { call_id: CallId, text: String, is_error: bool, images: Vec<Image> },
}

impl Message {
    /// The bytes of its text, and its images.
    pub fn extent(&self) -> (usize, &[Image]) {
        match self {
            Self::User { text, images } | Self::Tool { text, images, .. } => (text.len(), images),
            Self::Assistant(reply) => {
                let arguments: usize = reply.calls.iter().map(|call| call.arguments.len()).sum();
                (reply.text.len() + reply.reasoning.len() + arguments, &[])
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub media_type: String,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub reply: Reply,
    /// None when the service reported none.
    pub usage: Option<Usage>,
    /// The reply stopped at the output limit.
    pub cut_off: bool,
}

#[derive(Debug)]
pub enum Progress<'a> {
    Reasoning(&'a str),
    Text(&'a str),
    /// The request will be sent again: discard the output so far.
    Retry(Retry),
}
