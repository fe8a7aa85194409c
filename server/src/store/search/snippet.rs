//! The line that shows why a text was found.

use std::ops::Range;

use protocol::search::{Mark, Snippet};

use super::terms::{QueryTerm, occurrences};
use crate::text;

/// Little, so that the match is in sight on a phone.
const LEAD_BYTES: usize = 45;
const SNIPPET_CHARS: usize = 160;

/// Shows the first occurrence of the longest term, which is likely the rarest.
pub fn snippet(text: &str, query_terms: &[QueryTerm]) -> Snippet {
    let longest = query_terms.iter().rev().max_by_key(|query_terms| query_terms.term.len());
    let found = longest.and_then(|longest| occurrences(text).find(|found| longest.matches(&found.term)));
    let at = found.map_or(0, |found| found.span.start);
    let lead = text::get_suffix(&text[..at], LEAD_BYTES);
    let line = if lead.len() == at {
        text::excerpt(text, SNIPPET_CHARS)
    } else {
        let whole_words = lead.split_once(char::is_whitespace).map_or(lead, |(_, rest)| rest);
        format!("…{}", text::excerpt(&text[at - whole_words.len()..], SNIPPET_CHARS))
    };
    Snippet { marks: marks(&line, query_terms), text: line }
}

fn marks(line: &str, query_terms: &[QueryTerm]) -> Vec<Mark> {
    let matching =
        occurrences(line).filter(|found| query_terms.iter().any(|query_terms| query_terms.matches(&found.term)));
    let mut spans: Vec<Range<usize>> = matching.map(|found| found.span).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    let chars_before = |at: usize| line[..at].chars().count();
    spans.into_iter().map(|span| Mark { start: chars_before(span.start), end: chars_before(span.end) }).collect()
}
