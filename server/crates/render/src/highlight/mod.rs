//! Syntax highlighting, one line at a time, as a dozen short classes.

mod parser;
mod state;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use syntect::parsing::SyntaxReference;

use self::parser::{GRAMMARS, SCOPES};
use self::state::State;
use crate::escape;

/// Grammars take more than linear time on long lines, so those stay plain.
const MAX_LINE_BYTES: usize = 1_000;
/// Code past this much, in one document or one side of a diff, stays plain.
const MAX_HIGHLIGHTED_BYTES: usize = 400_000;

/// Loads the grammars, which otherwise happens at the first code block.
pub fn warm_up() {
    LazyLock::force(&GRAMMARS);
    LazyLock::force(&SCOPES);
}

/// Where each run of a line ends, and its class. Text after the last run is plain.
#[derive(Clone, Default)]
pub struct Colors(Arc<[(usize, &'static str)]>);

impl Colors {
    pub fn write(&self, html: &mut String, line: &str, part: Range<usize>) {
        let mut at = part.start;
        for &(end, class) in self.0.iter() {
            let end = end.min(part.end);
            if end <= at {
                continue;
            }
            if class.is_empty() {
                escape(html, &line[at..end]);
            } else {
                html.extend(["<span class=\"", class, "\">"]);
                escape(html, &line[at..end]);
                html.push_str("</span>");
            }
            at = end;
        }
        escape(html, &line[at..part.end]);
    }
}

/// Colours consecutive lines. Cheap to clone.
#[derive(Clone, Default)]
pub struct Highlighter {
    state: Option<Arc<State>>,
    spent: usize,
}

impl Highlighter {
    /// Starts on new code in the language that a fence names.
    pub fn start(&mut self, language: &str) {
        let token = match language.to_ascii_lowercase().as_str() {
            "" | "text" | "txt" | "plain" | "plaintext" => None,
            "shell" | "console" | "shellscript" => Some("bash"),
            "jsonc" | "json5" => Some("json"),
            "jsx" => Some("tsx"),
            "golang" => Some("go"),
            "csharp" => Some("cs"),
            _ => Some(language),
        };
        self.start_with(token.and_then(|token| GRAMMARS.find_syntax_by_token(token)));
    }

    /// Starts on new code in the language of a file, known by its whole name or else by its extension.
    pub fn start_file(&mut self, path: &str) {
        let path = Path::new(path);
        let mut names = [path.file_name(), path.extension()].into_iter().flatten();
        self.start_with(names.find_map(|name| GRAMMARS.find_syntax_by_extension(name.to_str()?)));
    }

    fn start_with(&mut self, grammar: Option<&'static SyntaxReference>) {
        self.state = grammar.map(State::new);
    }

    pub fn line(&mut self, line: &str) -> Colors {
        if line.len() > MAX_LINE_BYTES || self.spent > MAX_HIGHLIGHTED_BYTES {
            return Colors::default();
        }
        let Some(state) = self.state.take() else { return Colors::default() };
        self.spent += line.len();
        // After a grammar fails, the rest of this code stays plain.
        let Some((next, colors)) = state.parse_line(line) else { return Colors::default() };
        self.state = Some(next);
        colors
    }
}
