//! Turning text into the terms of the index, so that both databases only compare terms and find the same.
//!
//! A word is a run of letters and digits, or one Chinese or Japanese character. Neighbours that no space parts also
//! form a pair, which is how `src/main.rs` and `数据库` are told from their parts in another order.
//! A term holds only letters, digits, `_` and `§`, none of which means anything in either query language.

use std::collections::HashSet;
use std::ops::Range;

/// Longer words are told apart by their start alone.
const MAX_WORD_CHARS: usize = 40;
/// A `tsvector` holds 1 MB, its bookkeeping included.
const MAX_DOCUMENT_BYTES: usize = 900 << 10;
const BYTES_PER_ENTRY: usize = 4;
/// A prefix this short would unite the lists of thousands of words, so it is a term of its own.
const SHORT_PREFIX_CHARS: usize = 3;
/// Further terms of a query are ignored.
const MAX_QUERY_TERMS: usize = 32;

#[derive(Clone, Copy)]
pub enum Field {
    Turn,
    Title,
}

impl Field {
    /// Starts each of its terms.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Turn => "",
            Self::Title => "§",
        }
    }
}

/// A term, and the bytes of the text that it stands for.
pub struct Occurrence {
    pub term: String,
    pub span: Range<usize>,
}

/// A term that a hit must have.
#[derive(Debug, PartialEq)]
pub struct QueryTerm {
    pub term: String,
    pub is_prefix: bool,
}

impl QueryTerm {
    pub fn matches(&self, term: &str) -> bool {
        if self.is_prefix { term.starts_with(&self.term) } else { term == self.term }
    }

    /// What to ask the index for, and whether as a prefix.
    pub fn lookup(&self) -> (String, bool) {
        match self.is_prefix && self.term.chars().count() <= SHORT_PREFIX_CHARS {
            true => (format!("{}_", self.term), false),
            false => (self.term.clone(), self.is_prefix),
        }
    }
}

/// Each term once, with spaces between.
pub fn of_document(field: Field, text: &str) -> String {
    let (mut seen, mut terms) = (HashSet::new(), String::new());
    for Occurrence { term, .. } in occurrences(text) {
        if seen.contains(&term) {
            continue;
        }
        let is_spelled = term.starts_with(|c: char| c != '_' && !stands_alone(c));
        let starts = term.char_indices().take(if is_spelled { SHORT_PREFIX_CHARS } else { 0 });
        let prefixes: Vec<_> = starts.map(|(at, c)| format!("{}_", &term[..at + c.len_utf8()])).collect();
        for term in prefixes.into_iter().chain([term]) {
            if terms.len() + seen.len() * BYTES_PER_ENTRY < MAX_DOCUMENT_BYTES && !seen.contains(&term) {
                terms.extend([field.sign(), &term, " "]);
                seen.insert(term);
            }
        }
    }
    terms
}

/// The last word may be unfinished, unless something follows it.
pub fn of_query(query: &str) -> Vec<QueryTerm> {
    let words: Vec<_> = words(query).collect();
    let pair_at = |index: usize| pair(query, words.get(index)?, words.get(index + 1)?);
    let mut query_terms = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let ends_pair = index > 0 && pair_at(index - 1).is_some();
        if let Some(Occurrence { term, span }) = pair_at(index).or_else(|| (!ends_pair).then(|| single(query, word))) {
            query_terms.push(QueryTerm { term, is_prefix: span.end == query.len() && !query.ends_with(stands_alone) });
        }
    }
    query_terms.truncate(MAX_QUERY_TERMS);
    query_terms
}

pub fn occurrences(text: &str) -> impl Iterator<Item = Occurrence> {
    let mut previous = None;
    words(text).flat_map(move |word| {
        let pair = previous.replace(word.clone()).and_then(|previous| pair(text, &previous, &word));
        let humps = humps(text, &word).into_iter().map(|hump| single(text, &hump));
        pair.into_iter().chain([single(text, &word)]).chain(humps)
    })
}

/// Scripts that are written without spaces: Han and kana.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|(_, c)| c.is_alphanumeric())?;
        let goes_on = |&(_, c): &(usize, char)| c.is_alphanumeric() && !stands_alone(c) && !stands_alone(first);
        while chars.next_if(goes_on).is_some() {}
        Some(start..chars.peek().map_or(text.len(), |&(end, _)| end))
    })
}

/// The parts of `parseHTTPHeader`, or none where a word has only one.
fn humps(text: &str, word: &Range<usize>) -> Vec<Range<usize>> {
    let bytes = &text.as_bytes()[..word.end];
    let begins_hump = |&at: &usize| {
        let ends_capitals = bytes[at - 1].is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_capitals)
    };
    let mut start = word.start;
    let ends = (word.start + 1..word.end).filter(begins_hump).chain([word.end]);
    ends.map(|end| std::mem::replace(&mut start, end)..end).filter(|hump| hump != word).collect()
}

fn single(text: &str, word: &Range<usize>) -> Occurrence {
    // Lowering `İ` also yields a combining dot.
    let lowered = text[word.clone()].chars().take(MAX_WORD_CHARS).filter_map(|c| c.to_lowercase().next());
    Occurrence { term: lowered.collect(), span: word.clone() }
}

fn pair(text: &str, first: &Range<usize>, second: &Range<usize>) -> Option<Occurrence> {
    let gap = &text[first.end..second.start];
    let joined = match [first, second].map(|word| text[word.start..].starts_with(stands_alone)) {
        [true, true] => gap.is_empty(),
        [false, false] => gap.bytes().all(|byte| byte.is_ascii_punctuation()),
        _ => false,
    };
    let term = || format!("_{}_{}", single(text, first).term, single(text, second).term);
    joined.then(|| Occurrence { term: term(), span: first.start..second.end })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_humps_and_pairs_become_terms() {
        let terms = |text| occurrences(text).map(|found| found.term).collect::<Vec<_>>().join(" ");
        assert_eq!(terms("parseHTTPHeader(Été)"), "parsehttpheader parse http header _parsehttpheader_été été");
        assert_eq!(terms("修复bug，好。吗"), "修 _修_复 复 bug 好 吗");
        assert_eq!(of_document(Field::Title, "Go go 好"), "§g_ §go_ §go §好 ");
    }

    #[test]
    fn every_start_of_a_text_finds_it() {
        let alphabet: Vec<char> = "aBcİßΣ9 _./'\"*:&\\数据库カ・，§\u{301}🙂".chars().collect();
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..300 {
            let text: String = (0..12).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let document = of_document(Field::Turn, &text);
            assert!(document.chars().all(|c| c.is_alphanumeric() || c == '_' || c == ' '), "{document:?}");
            for query_terms in text.char_indices().flat_map(|(end, _)| of_query(&text[..end])) {
                let (term, is_prefix) = query_terms.lookup();
                let asked = QueryTerm { term, is_prefix };
                assert!(document.split(' ').any(|term| asked.matches(term)), "{asked:?} in {text:?}");
            }
        }
    }
}
