//! Output that streams while a step runs, before it becomes an event.

use std::collections::BTreeMap;

use ids::CallId;

use crate::{Retry, apply};

/// Stored in `partials.deltas`.
#[apply(stored)]
pub enum Delta {
    Reasoning(String),
    Text(String),
    /// The request failed and starts again.
    Retry(Retry),
    /// The end of a running command's output.
    CallOutput {
        call_id: CallId,
        text: String,
    },
    /// The same in format 1, in which only one call could run.
    #[serde(rename = "output")]
    UnattributedOutput(String),
}

impl Delta {
    pub fn byte_count(&self) -> usize {
        match self {
            Self::Reasoning(text)
            | Self::Text(text)
            | Self::CallOutput { text, .. }
            | Self::UnattributedOutput(text) => text.len(),
            Self::Retry(_) => 0,
        }
    }

    pub fn replaces_earlier_output(&self) -> bool {
        !matches!(self, Self::Reasoning(_) | Self::Text(_))
    }
}

/// The fold of the deltas since event `after_seq`.
#[derive(Debug, Default, Clone)]
pub struct Partial {
    pub after_seq: i64,
    pub reasoning: String,
    pub text: String,
    call_outputs: BTreeMap<CallId, String>,
    unattributed_output: String,
    retry: Option<Retry>,
    /// The number of deltas that have replaced earlier output.
    replacement_count: u64,
}

/// How much of a [`Partial`] one reader has received.
#[derive(Default, Clone, Copy)]
pub struct Cursor {
    after_seq: i64,
    replacement_count: u64,
    reasoning_offset: usize,
    text_offset: usize,
}

impl Cursor {
    /// Whether it has read from the output that follows event `seq`.
    pub fn is_after(&self, seq: i64) -> bool {
        self.after_seq == seq
    }
}

impl Partial {
    pub fn after(seq: i64) -> Self {
        Self { after_seq: seq, ..Self::default() }
    }

    pub fn apply(&mut self, delta: Delta) {
        if delta.replaces_earlier_output() {
            self.replacement_count += 1;
            (self.reasoning, self.text, self.retry) = Default::default();
        }
        match delta {
            Delta::Reasoning(text) => self.reasoning.push_str(&text),
            Delta::Text(text) => self.text.push_str(&text),
            Delta::Retry(retry) => self.retry = Some(retry),
            Delta::CallOutput { call_id, text } => drop(self.call_outputs.insert(call_id, text)),
            Delta::UnattributedOutput(text) => self.unattributed_output = text,
        }
    }

    pub fn get_call_output(&self, call_id: &CallId) -> &str {
        self.call_outputs.get(call_id).unwrap_or(&self.unattributed_output)
    }

    /// Advances `cursor` to the end, and returns the fewest deltas that bring its reader there.
    pub fn read_since(&self, cursor: &mut Cursor) -> Vec<Delta> {
        let Self { after_seq, replacement_count, .. } = *self;
        let mut deltas = Vec::new();
        if (cursor.after_seq, cursor.replacement_count) != (after_seq, replacement_count) {
            *cursor = Cursor { after_seq, replacement_count, ..Cursor::default() };
            deltas.extend(self.retry.clone().map(Delta::Retry));
            deltas.extend(
                self.call_outputs.clone().into_iter().map(|(call_id, text)| Delta::CallOutput { call_id, text }),
            );
        }
        deltas.extend(read_from(&self.reasoning, &mut cursor.reasoning_offset).map(Delta::Reasoning));
        deltas.extend(read_from(&self.text, &mut cursor.text_offset).map(Delta::Text));
        deltas
    }
}

fn read_from(text: &str, offset: &mut usize) -> Option<String> {
    let rest = &text[std::mem::replace(offset, text.len())..];
    (!rest.is_empty()).then(|| rest.to_owned())
}
