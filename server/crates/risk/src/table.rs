//! Reads the files in `rules/`: `[heading]` lines, each followed by its rows, and `#` comments.

use protocol::chip::Risk;

/// Every row with its heading.
pub fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut heading = "";
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(move |line| {
        match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            Some(name) => heading = name,
            None => return Some((heading, line)),
        }
        None
    })
}

/// The rows of a table whose headings are risk categories.
pub fn rules(table: &'static str) -> impl Iterator<Item = (Risk, &'static str)> {
    rows(table).map(|(heading, row)| {
        let risk = serde_json::from_value(heading.into()).expect("a rule table's headings are risk categories");
        (risk, row)
    })
}

/// Whether `word` fits one of the `|`-separated patterns, in each of which `*` may stand first, last or both.
pub fn fits(patterns: &str, word: &str) -> bool {
    patterns.split('|').any(|pattern| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(rest), Some(_)) => word.contains(rest.trim_end_matches('*')),
        (Some(end), None) => word.ends_with(end),
        (None, Some(start)) => word.starts_with(start),
        (None, None) => word == pattern,
    })
}
