//! Tables of phrases, each row a case-insensitive regular expression.

use std::sync::OnceLock;

use regex::Regex;

pub struct Rule {
    rows: &'static [&'static str],
    compiled: OnceLock<Regex>,
}

/// Declares one [`Rule`] per table, and a `warm_up` that compiles them all.
macro_rules! rules {
    ($($(#[$doc:meta])* $name:ident = [$($row:expr),+ $(,)?];)+) => {
        $($(#[$doc])* pub static $name: $crate::rule::Rule = $crate::rule::Rule::new(&[$($row),+]);)+

        pub fn warm_up() {
            $($name.regex();)+
        }
    };
}
pub(crate) use rules;

impl Rule {
    pub const fn new(rows: &'static [&'static str]) -> Self {
        Self { rows, compiled: OnceLock::new() }
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            // ASCII word boundaries keep the regex crate's fast engine usable on Chinese text.
            let rows = self.rows.join("|").replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9_]");
            Regex::new(&format!("(?i){rows}")).expect("the tests compile every table")
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    /// The text before and after the leftmost match. At the same place, the earlier row wins.
    pub fn around<'a>(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        self.regex().find(text).map(|found| (text[..found.start()].trim(), text[found.end()..].trim()))
    }

    /// The text before the leftmost match, or all of it.
    pub fn before<'a>(&self, text: &'a str) -> &'a str {
        self.around(text).map_or(text, |(before, _)| before)
    }

    /// The text after the leftmost match, or all of it.
    pub fn after<'a>(&self, text: &'a str) -> &'a str {
        self.around(text).map_or(text, |(_, after)| after)
    }

    pub fn remove(&self, text: &str) -> String {
        self.regex().replace_all(text, "").trim().to_owned()
    }

    pub fn split<'a>(&self, text: &'a str) -> Vec<&'a str> {
        self.regex().split(text).map(str::trim).collect()
    }
}

/// Whether `word` is in `table`, a list of lower-case words with white space between them.
pub fn among(table: &str, word: &str) -> bool {
    table.split_ascii_whitespace().any(|entry| entry.eq_ignore_ascii_case(word))
}
