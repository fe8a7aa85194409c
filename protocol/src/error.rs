//! The one shape of every API error.

use crate::apply;
use crate::messages::{Message, Reason};

#[apply(wire)]
pub struct ErrorBody {
    pub error: Problem,
}

#[apply(wire)]
pub struct Problem {
    /// Stable and in snake case, such as `not_found` or `file_conflict`.
    pub code: String,
    pub message: String,
    /// Identifies `message` for translation. Absent if the text is another program's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

impl Problem {
    pub fn new(code: &str, message: Message) -> Self {
        Self { code: code.to_owned(), message: message.text, reason: message.reason }
    }
}
