//! Parser states that can move between threads.
//!
//! A [`Parser`] cannot leave its thread, so a [`State`] stores the lines that lead to it instead. Each thread keeps the
//! parsers of the states that it has used, and rebuilds a missing one by parsing those lines again. Equal parsers share
//! one state, so the lines to replay are usually only those that opened the enclosing blocks.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use syntect::parsing::{Scope, SyntaxReference};

use super::Colors;
use super::parser::Parser;
use crate::cache::{self, Cache};

/// Holds the lines of the longest highlighted document.
const LINE_CACHE_BYTES: u64 = 8 << 20;
/// A rough size for the state that a cached line keeps alive.
const STATE_BYTES: usize = 400;
const MAX_PARSERS_PER_THREAD: usize = 1024;
/// A state with more lines to replay is not shared between texts. This happens inside a heredoc, for example, where no
/// two parsers compare equal.
const MAX_SHARED_DEPTH: usize = 64;

/// The result of each line, by the state before it. An agent shows the same code in a reply, a diff and a redraw.
static LINES: LazyLock<Cache<(Arc<State>, Colors)>> =
    LazyLock::new(|| cache::capped(LINE_CACHE_BYTES, |(_, colors)| STATE_BYTES + size_of_val(&*colors.0)));

thread_local! {
    static PARSERS: RefCell<ParserTable> = RefCell::default();
}

pub struct State {
    /// A hash of `grammar` and of the lines in the `origin` chain.
    id: blake3::Hash,
    grammar: &'static SyntaxReference,
    /// The previous state and the line parsed in it. `None` at the start of a text.
    origin: Option<(Arc<State>, Box<str>)>,
    /// The length of the `origin` chain.
    depth: usize,
}

impl State {
    pub fn new(grammar: &'static SyntaxReference) -> Arc<Self> {
        let id = blake3::hash(&std::ptr::from_ref(grammar).addr().to_ne_bytes());
        Arc::new(Self { id, grammar, origin: None, depth: 0 })
    }

    /// Returns the state after `line` and the line's colours, or `None` if the grammar fails.
    pub fn parse_line(self: &Arc<Self>, line: &str) -> Option<(Arc<Self>, Colors)> {
        let id = blake3::keyed_hash(self.id.as_bytes(), line.as_bytes());
        if let Some(cached) = LINES.get(&id) {
            return Some(cached);
        }
        let (next, colors) = PARSERS.with_borrow_mut(|table| {
            let mut parser = table.load_parser(self)?;
            let colors = parser.parse_line(line)?;
            let next = table.find_state(&parser).unwrap_or_else(|| {
                let origin = Some((self.clone(), line.into()));
                let next = Arc::new(Self { id, grammar: self.grammar, origin, depth: self.depth + 1 });
                table.insert(&next, parser);
                next
            });
            Some((next, colors))
        })?;
        if next.depth <= MAX_SHARED_DEPTH {
            LINES.insert(id, (next.clone(), colors.clone()));
        }
        Some((next, colors))
    }
}

impl Drop for State {
    /// Iterative, because recursion over a long `origin` chain would overflow the stack.
    fn drop(&mut self) {
        let mut origin = self.origin.take();
        while let Some((previous, _)) = origin {
            origin = Arc::into_inner(previous).and_then(|mut previous| previous.origin.take());
        }
    }
}

#[derive(Default)]
struct ParserTable {
    /// By state id.
    parsers: HashMap<blake3::Hash, Parser>,
    /// The shared states among them. A parser cannot be hashed, so they are grouped by its scopes.
    states: HashMap<Vec<Scope>, Vec<Arc<State>>>,
}

impl ParserTable {
    /// Returns a copy of the parser of `state`, replaying lines from the nearest state whose parser is in the table.
    fn load_parser(&mut self, mut state: &Arc<State>) -> Option<Parser> {
        let mut missing = Vec::new();
        while !self.parsers.contains_key(&state.id)
            && let Some((previous, line)) = &state.origin
        {
            missing.push((state, line));
            state = previous;
        }
        let mut parser = self.parsers.get(&state.id).cloned().unwrap_or_else(|| Parser::new(state.grammar));
        for (state, line) in missing.into_iter().rev() {
            parser.parse_line(line)?;
            self.insert(state, parser.clone());
        }
        Some(parser)
    }

    fn find_state(&self, parser: &Parser) -> Option<Arc<State>> {
        self.states.get(parser.scopes())?.iter().find(|state| self.parsers[&state.id] == *parser).cloned()
    }

    fn insert(&mut self, state: &Arc<State>, parser: Parser) {
        if self.parsers.len() == MAX_PARSERS_PER_THREAD {
            *self = Self::default();
        }
        if state.depth <= MAX_SHARED_DEPTH {
            self.states.entry(parser.scopes().into()).or_default().push(state.clone());
        }
        self.parsers.insert(state.id, parser);
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::super::parser::GRAMMARS;
    use super::*;

    /// Parses each chunk of `chunk_lines` lines on a new thread, and compares the colours with one parser's.
    fn assert_matches_one_parser(language: &str, code: &str, chunk_lines: usize) -> Arc<State> {
        let grammar = GRAMMARS.find_syntax_by_token(language).unwrap();
        let (mut state, mut reference) = (State::new(grammar), Parser::new(grammar));
        for chunk in Vec::from_iter(code.split_inclusive('\n')).chunks(chunk_lines) {
            let expected = Vec::from_iter(chunk.iter().map(|line| reference.parse_line(line).unwrap()));
            let compare_chunk = || {
                for (line, expected) in chunk.iter().zip(expected) {
                    let (next, colors) = state.parse_line(line).unwrap();
                    assert_eq!(colors.0, expected.0, "{line}");
                    state = next;
                }
            };
            thread::scope(|scope| scope.spawn(compare_chunk).join().unwrap());
        }
        state
    }

    #[test]
    fn a_state_continues_on_another_thread() {
        let state = assert_matches_one_parser("rust", include_str!("mod.rs"), 1);
        assert!(state.depth < 10, "{} lines to replay at the top level", state.depth);
    }

    #[test]
    fn a_heredoc_longer_than_the_parser_table_keeps_its_colours() {
        let body = String::from_iter((0..2 * MAX_PARSERS_PER_THREAD).map(|index| format!("if $line{index}\n")));
        assert_matches_one_parser("bash", &format!("cat <<END\n{body}END\nif true; then echo 'x'; fi\n"), 1500);
    }

    #[test]
    fn dropping_a_long_chain_does_not_overflow_the_stack() {
        let mut state = State::new(GRAMMARS.find_syntax_plain_text());
        for depth in 1..200_000 {
            state = Arc::new(State { id: state.id, grammar: state.grammar, origin: Some((state, "".into())), depth });
        }
    }
}
