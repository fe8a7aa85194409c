//! A reply while it streams in, whatever the wire format.

use std::collections::HashSet;

use events::{ReasoningField, Replay, ReplayPart, Reply, ToolCall};
use protocol::messages;
use protocol::model::{FailureKind, Usage};

use crate::error::ProviderError;
use crate::history::is_safe_id;
use crate::{Completion, Message, Progress, Request};

/// Text, reasoning, arguments and signatures together. Several times the longest output of any model.
pub(crate) const MAX_REPLY_BYTES: usize = 8 << 20;
/// Calls, or blocks of any kind.
pub(crate) const MAX_PARTS: usize = 1024;

/// Reads one format's events.
pub(crate) trait Decoder: Send {
    /// True at the end marker.
    fn event(&mut self, data: &str, builder: &mut ReplyBuilder<'_>) -> Result<bool, ProviderError>;
    /// After the last event.
    fn close(&mut self, builder: &mut ReplyBuilder<'_>);
}

pub(crate) struct ReplyBuilder<'p> {
    pub reply: Reply,
    pub parts: Vec<ReplayPart>,
    pub field: Option<ReasoningField>,
    pub usage: Option<Usage>,
    /// The service has said that the reply is whole.
    pub finished: bool,
    pub cut_off: bool,
    /// Bytes kept beside the text and the reasoning.
    pub other_bytes: usize,
    progress: &'p mut (dyn FnMut(Progress<'_>) + Send),
}

impl<'p> ReplyBuilder<'p> {
    pub fn new(progress: &'p mut (dyn FnMut(Progress<'_>) + Send)) -> Self {
        let reply = Reply::default();
        Self {
            reply,
            parts: Vec::new(),
            field: None,
            usage: None,
            finished: false,
            cut_off: false,
            other_bytes: 0,
            progress,
        }
    }

    pub fn text(&mut self, delta: &str) {
        if !delta.is_empty() {
            self.reply.text.push_str(delta);
            (self.progress)(Progress::Text(delta));
        }
    }

    pub fn reasoning(&mut self, delta: &str) {
        if !delta.is_empty() {
            self.reply.reasoning.push_str(delta);
            (self.progress)(Progress::Reasoning(delta));
        }
    }

    /// Keeps a new stretch of reasoning from running into the one before.
    pub fn reasoning_break(&mut self) {
        if !self.reply.reasoning.is_empty() && !self.reply.reasoning.ends_with("\n\n") {
            self.reasoning("\n\n");
        }
    }

    pub fn check_size(&self) -> Result<(), ProviderError> {
        let bytes = self.reply.text.len() + self.reply.reasoning.len() + self.other_bytes;
        let parts = self.parts.len().max(self.reply.calls.len());
        if bytes > MAX_REPLY_BYTES || parts > MAX_PARTS { Err(ProviderError::too_large()) } else { Ok(()) }
    }

    pub fn finish(self, request: &Request<'_>, origin: String) -> Result<Completion, ProviderError> {
        let Self { mut reply, mut parts, field, usage, finished, cut_off, .. } = self;
        // LM Studio answers an overflow with an empty stream.
        let exceeds_window = |window| request.estimated_tokens() > u64::from(window);
        if finished && reply == Reply::default() && request.model.context_window.is_some_and(exceeds_window) {
            return Err(ProviderError::new(FailureKind::Overflow, messages::context_overflow()));
        }
        if !finished {
            return Err(ProviderError::network(messages::reply_incomplete()));
        }
        if reply.is_blank() && !cut_off {
            return Err(ProviderError::new(FailureKind::Overloaded, messages::reply_empty()));
        }
        // Empty arguments would read as `{}`, and a call that was never finished would run.
        if let Some(call) = reply.calls.last_mut().filter(|call| cut_off && call.arguments.trim().is_empty()) {
            call.arguments = "{".into();
        }
        make_ids_unique(&mut reply.calls, request.messages);
        if parts
            .iter()
            .all(|part| matches!(part, ReplayPart::Text { extra, .. } | ReplayPart::Call(extra) if extra.is_empty()))
        {
            parts.clear();
        }
        reply.replay = (field.is_some() || !parts.is_empty()).then_some(Replay { origin, field, parts });
        // No real count is larger, and sums of these cannot overflow.
        let is_in_range = |usage: &Usage| usage.input.max(usage.cached).max(usage.output) <= u32::MAX.into();
        Ok(Completion { reply, usage: usage.filter(is_in_range), cut_off })
    }
}

fn make_ids_unique(calls: &mut [ToolCall], history: &[Message]) {
    if calls.is_empty() {
        return;
    }
    let earlier = history.iter().flat_map(|message| match message {
        Message::Assistant(reply) => reply.calls.as_slice(),
        _ => &[],
    });
    let mut taken: HashSet<&str> = earlier.map(|call| call.id.as_str()).collect();
    for call in calls {
        if !is_safe_id(&call.id) || taken.contains(call.id.as_str()) {
            call.id = format!("call_{:016x}", fastrand::u64(..)).into();
        }
        taken.insert(&call.id);
    }
}
