//! Runs syntect's parser over a line, and maps its scopes to CSS classes.

use std::sync::LazyLock;

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::Colors;

/// The first matching prefix of the innermost scope that has one decides. An empty class resets to plain text.
const CLASSES: &[(&str, &str)] = &[
    ("comment", "hc"),
    ("meta.mapping.key", "ha"),
    ("string", "hs"),
    ("constant.character.escape", "he"),
    ("constant", "hn"),
    ("support.constant", "hn"),
    ("keyword.operator.word", "hk"),
    ("keyword.operator", ""),
    ("keyword", "hk"),
    ("storage", "hk"),
    ("variable.language", "hk"),
    ("entity.name.function", "hf"),
    ("variable.function", "hf"),
    ("support.function", "hf"),
    ("support.macro", "hf"),
    ("entity.name.tag", "hg"),
    ("entity.other.attribute-name", "ha"),
    ("support.type.property-name", "ha"),
    ("variable.annotation", "ha"),
    ("entity", "ht"),
    ("support.type", "ht"),
    ("support.class", "ht"),
    ("meta.interpolation", ""),
    ("meta.template.expression", ""),
    ("markup.inserted", "hi"),
    ("markup.deleted", "hd"),
    ("markup.heading", "hh"),
    ("meta.diff.range", "hh"),
    ("markup.raw", "hs"),
];

pub static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
pub static SCOPES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    CLASSES.iter().map(|(scope, class)| (Scope::new(scope).expect("the scopes above are valid"), *class)).collect()
});

/// Neither `Send` nor `Sync`, because `ParseState` contains Oniguruma's raw pointers.
#[derive(Clone, PartialEq)]
pub struct Parser {
    state: ParseState,
    scopes: ScopeStack,
}

impl Parser {
    pub fn new(grammar: &SyntaxReference) -> Self {
        Self { state: ParseState::new(grammar), scopes: ScopeStack::new() }
    }

    pub fn scopes(&self) -> &[Scope] {
        self.scopes.as_slice()
    }

    /// Returns `None` if the grammar fails on `line`.
    pub fn parse_line(&mut self, line: &str) -> Option<Colors> {
        let mut runs: Vec<(usize, &str)> = Vec::new();
        let mut extend_runs = |end: usize, parser: &Self| {
            let start = runs.last().map_or(0, |run| run.0);
            if end <= start {
                return;
            }
            let class = parser.get_class();
            match runs.last_mut() {
                Some(last) if last.1 == class => last.0 = end,
                _ => runs.push((end, class)),
            }
        };
        for (offset, change) in self.state.parse_line(line, &GRAMMARS).ok()? {
            extend_runs(offset, self);
            self.scopes.apply(&change).ok()?;
        }
        extend_runs(line.len(), self);
        Some(Colors(runs.into()))
    }

    fn get_class(&self) -> &'static str {
        let find_class = |scope: &Scope| SCOPES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
        self.scopes().iter().rev().find_map(find_class).map_or("", |(_, class)| class)
    }
}
