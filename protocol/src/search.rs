//! Full-text search over sessions.

use ids::SessionId;

use crate::apply;

pub const MAX_QUERY_CHARS: usize = 500;

#[apply(wire)]
#[derive(Default)]
pub struct SearchResults {
    /// Turns, newest first, and then titles.
    pub hits: Vec<Hit>,
    /// Some text is not in the index yet, as after an import. Asking again may find more.
    pub indexing: bool,
}

#[apply(wire)]
pub struct Hit {
    pub session_id: SessionId,
    /// None when it is the title that matches.
    pub turn: Option<u32>,
    pub title: String,
    pub archived: bool,
    pub snippet: Snippet,
}

/// One line of plain text.
#[apply(wire)]
#[derive(Default)]
pub struct Snippet {
    pub text: String,
    /// In order, and apart from each other.
    pub marks: Vec<Mark>,
}

/// A match, counted in Unicode code points. `end` is exclusive.
#[apply(wire)]
#[derive(Copy)]
pub struct Mark {
    pub start: usize,
    pub end: usize,
}
