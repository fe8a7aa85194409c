//! Rendering the output of the step in progress, and finalizing it when its event arrives.

use events::{Delta, Reply};
use protocol::html::HtmlPatch;
use protocol::turn::{Change, Item};

use super::TurnView;
use crate::convert::IntoApi;

/// The items that deltas have added since the last event.
pub(super) struct Streamed {
    first_index: usize,
    reply_length: usize,
    thinking_index: Option<usize>,
    text: Option<StreamedText>,
}

struct StreamedText {
    index: usize,
    /// Where its source starts in the turn's `reply`.
    offset: usize,
    renderer: render::Stream,
}

impl TurnView {
    pub fn stream(&mut self, delta: Delta) {
        match delta {
            Delta::Reasoning(text) => self.stream_thinking(text),
            Delta::Text(markdown) => self.stream_text(markdown),
            Delta::Retry(retry) => {
                self.discard_streamed();
                self.change(Change::Retry(Some(retry.into_api())));
            }
            Delta::CallOutput { call_id, text } => {
                self.update_call(&call_id, |call| call.live_output = render::ansi(&text))
            }
            // Its runner is gone, so the turn is about to end.
            Delta::UnattributedOutput(_) => {}
        }
    }

    /// See [`render::Stream::open_block_bytes`].
    pub fn open_block_bytes(&self) -> usize {
        let text = self.streamed.as_ref().and_then(|streamed| streamed.text.as_ref());
        text.map_or(0, |text| text.renderer.open_block_bytes())
    }

    /// Renders whatever of `reply` has not streamed yet.
    pub(super) fn finalize_stream(&mut self, reply: &Reply) {
        let (thinking, text) = self.get_streamed_output();
        let rest = reply.reasoning.strip_prefix(thinking).zip(reply.text.strip_prefix(text));
        let (thinking, text) = rest.unwrap_or_else(|| {
            self.discard_streamed();
            (&reply.reasoning, &reply.text)
        });
        if !thinking.is_empty() {
            self.stream_thinking(thinking.to_owned());
        }
        match self.streamed.take().and_then(|streamed| streamed.text) {
            Some(StreamedText { index, mut renderer, .. }) => {
                let mut html = renderer.push(text);
                html.extend(renderer.finish());
                self.change(Change::Text { index, markdown: text.to_owned(), html });
            }
            None if text.trim().is_empty() => {}
            None => {
                let index = self.begin_text();
                let html = vec![HtmlPatch::Commit(render::markdown(text))];
                self.change(Change::Text { index, markdown: text.to_owned(), html });
            }
        }
    }

    pub(super) fn discard_streamed(&mut self) {
        if let Some(streamed) = self.streamed.take() {
            self.turn.reply.truncate(streamed.reply_length);
            self.change(Change::Truncate(streamed.first_index));
        }
    }

    fn stream_thinking(&mut self, text: String) {
        let mut streamed = self.take_streamed();
        let index = *streamed.thinking_index.get_or_insert_with(|| self.push(Item::Thinking(String::new())));
        self.change(Change::Thinking { index, text });
        self.streamed = Some(streamed);
    }

    fn stream_text(&mut self, markdown: String) {
        let mut streamed = self.take_streamed();
        let text = streamed.text.get_or_insert_with(|| {
            let index = self.begin_text();
            StreamedText { index, offset: self.turn.reply.len(), renderer: render::Stream::default() }
        });
        let html = text.renderer.push(&markdown);
        self.change(Change::Text { index: text.index, markdown, html });
        self.streamed = Some(streamed);
    }

    fn take_streamed(&mut self) -> Streamed {
        self.clear_retry();
        let (first_index, reply_length) = (self.turn.items.len(), self.turn.reply.len());
        self.streamed.take().unwrap_or(Streamed { first_index, reply_length, thinking_index: None, text: None })
    }

    fn begin_text(&mut self) -> usize {
        if !self.turn.reply.is_empty() {
            self.turn.reply.push_str("\n\n");
        }
        self.push(Item::Text(Vec::new()))
    }

    fn get_streamed_output(&self) -> (&str, &str) {
        let Some(streamed) = &self.streamed else { return ("", "") };
        let thinking = match streamed.thinking_index.map(|index| &self.turn.items[index]) {
            Some(Item::Thinking(thinking)) => thinking,
            _ => "",
        };
        (thinking, streamed.text.as_ref().map_or("", |text| &self.turn.reply[text.offset..]))
    }
}
