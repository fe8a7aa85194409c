//! Rough token arithmetic, for use before a service has counted.

use protocol::model::{Preset, Usage};

use crate::{Endpoint, Message, Request};

/// These run higher than the agent's estimate of its context: guessing too low here gets a request refused, while
/// guessing too high there compacts early.
const BYTES_PER_TOKEN: usize = 3;
const TOKENS_PER_IMAGE: usize = 1600;

impl Request<'_> {
    pub(crate) fn estimated_tokens(&self) -> u64 {
        let size = |message: &Message| {
            let (text_bytes, images) = message.extent();
            text_bytes + images.len() * TOKENS_PER_IMAGE * BYTES_PER_TOKEN
        };
        ((self.system.len() + self.messages.iter().map(size).sum::<usize>()) / BYTES_PER_TOKEN) as u64
    }

    /// Some services count the output cap against the context window, so it shrinks as the history grows.
    pub(crate) fn fit_output(&self, requested: u32) -> u32 {
        let room = self.model.context_window.map_or(u32::MAX, |window| {
            let used = u32::try_from(self.estimated_tokens()).unwrap_or(u32::MAX);
            // The estimate may be far too high. If it is not, an overflow error serves better than a stunted reply.
            window.saturating_sub(used).max(window / 10)
        });
        requested.min(self.model.max_output.unwrap_or(u32::MAX)).min(room).max(1)
    }
}

impl Endpoint {
    /// Whether Ollama seems to have dropped part of the prompt, which it does without an error. Worth a warning.
    pub fn prompt_was_cut(&self, request: &Request<'_>, usage: Usage) -> bool {
        const SMALLEST_WINDOW: u64 = 2000;
        self.preset == Preset::Ollama && usage.input >= SMALLEST_WINDOW && usage.input < request.estimated_tokens() / 3
    }
}
