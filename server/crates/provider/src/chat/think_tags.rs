//! Parts reasoning from text for servers that leave `<think>` tags in the content.

use std::mem::take;

use events::Reply;

use crate::reply_builder::ReplyBuilder;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(super) struct ThinkTags {
    state: State,
    /// What may yet turn out to be a tag.
    held: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Start,
    Thinking,
    /// The blank space after the closing tag.
    Gap,
    Text,
}

impl ThinkTags {
    pub fn push(&mut self, delta: &str, builder: &mut ReplyBuilder<'_>) {
        match self.state {
            State::Text => builder.text(delta),
            State::Gap if delta.trim_start().is_empty() => {}
            State::Gap => {
                self.state = State::Text;
                builder.text(delta.trim_start());
            }
            State::Start => {
                let held = take(&mut self.held) + delta;
                let start = held.trim_start();
                if let Some(rest) = start.strip_prefix(OPEN) {
                    self.state = State::Thinking;
                    self.push(rest, builder);
                } else if OPEN.starts_with(start) && held.len() < 64 {
                    self.held = held;
                } else {
                    self.state = State::Text;
                    builder.text(&held);
                }
            }
            State::Thinking => {
                let held = take(&mut self.held) + delta;
                let held = if builder.reply.reasoning.is_empty() { held.trim_start() } else { &held };
                if let Some((thought, rest)) = held.split_once(CLOSE) {
                    builder.reasoning(thought);
                    self.state = State::Gap;
                    self.push(rest, builder);
                } else {
                    let sure = held.rfind('<').filter(|at| CLOSE.starts_with(&held[*at..])).unwrap_or(held.len());
                    builder.reasoning(&held[..sure]);
                    self.held = held[sure..].into();
                }
            }
        }
    }

    /// `may_lack_opening`: the server's template may have put the opening tag in the prompt.
    pub fn close(&mut self, builder: &mut ReplyBuilder<'_>, may_lack_opening: bool) {
        let held = take(&mut self.held);
        if self.state == State::Thinking {
            builder.reasoning(&held)
        } else {
            builder.text(&held)
        }
        if may_lack_opening && builder.reply.reasoning.is_empty() {
            split_late(&mut builder.reply);
        }
    }
}

/// A closing tag counts only at the end of a line, outside code, and with no opening tag before it.
fn split_late(reply: &mut Reply) {
    if let Some((thought, rest)) = reply.text.split_once(CLOSE)
        && (rest.is_empty() || rest.starts_with(['\n', '\r']) || thought.ends_with('\n'))
        && !thought.contains(OPEN)
        && thought.matches('`').count() % 2 == 0
    {
        (reply.reasoning, reply.text) = (thought.trim().into(), rest.trim_start().into());
    }
}
