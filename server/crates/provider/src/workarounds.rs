//! Request adaptations for known provider rejections. Those that succeed are cached until the server stops.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::replace;
use std::sync::LazyLock;

use events::Replay;
use parking_lot::Mutex;
use protocol::model::FailureKind;

use crate::error::ProviderError;
use crate::{Endpoint, Message, Request};

const MAX_CACHE_ENTRIES: usize = 1024;
const MAX_UNBOUND: usize = 256;

static CACHE: LazyLock<Mutex<HashMap<String, Workarounds>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Default)]
pub(crate) struct Workarounds {
    /// Which of the format's ways to ask for an effort is in use.
    pub effort_form: usize,
    /// What stands in for missing reasoning, where every assistant message needs some.
    pub passback: Option<&'static str>,
    pub max_completion_tokens: bool,
    pub no_reasoning_with_tools: bool,
    pub no_reasoning_field: bool,
    pub no_stream_options: bool,
    pub no_automatic_cache: bool,
    pub no_summary: bool,
    pub merge_users: bool,
    /// Fingerprints of replies whose signatures were refused, along with all before them.
    unbound: Vec<u64>,
    /// A single image may be the cause, so this lasts for one request.
    pub no_images: bool,
    /// For one request: older Anthropic models cannot start thinking in the middle of a turn.
    pub no_thinking: bool,
}

fn key(endpoint: &Endpoint, request: &Request<'_>) -> String {
    format!("{:?} {} {} {:?}", endpoint.preset, endpoint.base_url, request.model.id, request.effort)
}

fn replay(message: &Message) -> Option<&Replay> {
    match message {
        Message::Assistant(reply) => reply.replay.as_ref().filter(|replay| !replay.parts.is_empty()),
        _ => None,
    }
}

fn fingerprint(replay: &Replay) -> u64 {
    let mut hasher = DefaultHasher::new();
    replay.hash(&mut hasher);
    hasher.finish()
}

/// True if the flag was off.
fn enable_flag(flag: &mut bool) -> bool {
    !replace(flag, true)
}

impl Workarounds {
    pub fn load_cached(endpoint: &Endpoint, request: &Request<'_>) -> Self {
        CACHE.lock().get(&key(endpoint, request)).cloned().unwrap_or_default()
    }

    pub fn save_to_cache(self, endpoint: &Endpoint, request: &Request<'_>) {
        let mut cache = CACHE.lock();
        if cache.len() >= MAX_CACHE_ENTRIES {
            cache.clear();
        }
        cache.insert(key(endpoint, request), Self { no_images: false, no_thinking: false, ..self });
    }

    /// The index of the first message whose signatures still hold.
    pub fn signed_from(&self, messages: &[Message]) -> usize {
        if self.unbound.is_empty() {
            return 0;
        }
        let refused = |message| replay(message).is_some_and(|replay| self.unbound.contains(&fingerprint(replay)));
        messages.iter().rposition(refused).map_or(0, |index| index + 1)
    }

    /// Changes one thing in answer to a refusal. False when there is nothing left to try.
    pub fn adapt(&mut self, error: &ProviderError, messages: &[Message], effort_forms: usize) -> bool {
        if error.kind != FailureKind::Refused {
            false
        } else if error.contains_any(&["must be passed back"]) {
            let next = Some(if self.passback.is_none() { "" } else { " " });
            replace(&mut self.passback, next) != next
        } else if error.contains_any(&[
            "signature",
            "different conversation",
            "encrypted",
            "'rs_",
            "cannot be modified",
        ]) {
            self.unbind(messages)
        } else if error.contains_any(&["start with a thinking block", "expected `thinking`"]) {
            enable_flag(&mut self.no_thinking)
        } else if error.contains_any(&["max_completion_tokens"]) {
            enable_flag(&mut self.max_completion_tokens)
        } else if error.contains_any(&["function tools with reasoning"]) {
            enable_flag(&mut self.no_reasoning_with_tools)
        } else if error.contains_any(&["stream_options"]) {
            enable_flag(&mut self.no_stream_options)
        } else if error.contains_any(&["cache_control"]) {
            enable_flag(&mut self.no_automatic_cache)
        } else if error.contains_any(&["reasoning.summary", "reasoning summaries"]) && !self.no_summary {
            enable_flag(&mut self.no_summary)
        } else if error.contains_any(&["must alternate"]) {
            enable_flag(&mut self.merge_users)
        } else if error.contains_any(&["image", "multimodal"]) && !self.no_images && messages.iter().any(has_images) {
            enable_flag(&mut self.no_images)
        } else if error.contains_any(&["reasoning_content", "assistant.reasoning", "property 'reasoning'"]) {
            enable_flag(&mut self.no_reasoning_field)
        } else if error.contains_any(&["reasoning", "thinking", "effort", "output_config", "chat_template_kwargs"]) {
            self.effort_form += 1;
            self.effort_form < effort_forms
        } else {
            false
        }
    }

    fn unbind(&mut self, messages: &[Message]) -> bool {
        let Some(last) = messages[self.signed_from(messages)..].iter().rev().find_map(replay) else { return false };
        if self.unbound.len() >= MAX_UNBOUND {
            self.unbound.remove(0);
        }
        self.unbound.push(fingerprint(last));
        true
    }
}

fn has_images(message: &Message) -> bool {
    !message.extent().1.is_empty()
}
