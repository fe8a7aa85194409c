//! After a failed match, finds the lines that the model most likely meant.

use std::collections::HashMap;

use crate::content::format_numbered_line;

const MAX_LINES_SHOWN: usize = 30;
/// These three bound the work on large files.
const MAX_LINES_COMPARED: usize = 50;
const MAX_FUZZY_LINES: usize = 20_000;
const MAX_FUZZY_CHARS: usize = 200;
const MIN_SIMILARITY: f64 = 0.4;

pub fn format_hint(text: &str, old: &str, new: &str) -> String {
    let lines: Vec<_> = text.lines().collect();
    let expected: Vec<_> = old.trim().lines().take(MAX_LINES_COMPARED).map(strip_whitespace).collect();
    let stripped: Vec<_> = lines.iter().copied().map(strip_whitespace).collect();
    let Some(start) = find_by_shared_lines(&stripped, &expected).or_else(|| find_by_similarity(&stripped, &expected))
    else {
        return "Nothing in it is similar. Read the file again.".into();
    };
    let advice = if stripped[start..].starts_with(&expected) {
        "These lines differ from it only in whitespace"
    } else if !new.trim().is_empty() && text.contains(new) {
        "new_text is there already, so the edit may have been made. The nearest lines are"
    } else {
        "The nearest lines are"
    };
    let shown = lines.iter().enumerate().skip(start).take(expected.len().min(MAX_LINES_SHOWN));
    let shown: String = shown.map(|(index, line)| format_numbered_line(index + 1, line)).collect();
    format!("{advice} (copy them exactly, without the numbers):\n{shown}")
}

fn strip_whitespace(line: &str) -> String {
    line.split_whitespace().collect()
}

/// Each common line votes, weighted by its length, for the index at which `expected` starts.
fn find_by_shared_lines(lines: &[String], expected: &[String]) -> Option<usize> {
    let mut votes = HashMap::<usize, usize>::new();
    for (index, line) in lines.iter().enumerate() {
        // A short line, such as a single brace, does not identify a position.
        for (offset, _) in expected.iter().enumerate().filter(|(_, expected)| *expected == line && line.len() > 3) {
            *votes.entry(index.saturating_sub(offset)).or_default() += line.len();
        }
    }
    votes.into_iter().max_by_key(|&(start, weight)| (weight, usize::MAX - start)).map(|(start, _)| start)
}

fn find_by_similarity(lines: &[String], expected: &[String]) -> Option<usize> {
    let (offset, longest) = expected.iter().enumerate().max_by_key(|(_, line)| line.len())?;
    let start_of = |line: &str| line.chars().take(MAX_FUZZY_CHARS).collect::<String>();
    let target = start_of(longest);
    let similarity =
        |line: &String| if line.contains(longest) { 1.0 } else { strsim::sorensen_dice(&start_of(line), &target) };
    let scored = lines.iter().take(MAX_FUZZY_LINES).map(similarity).enumerate();
    let (index, _) = scored.filter(|(_, score)| *score >= MIN_SIMILARITY).min_by(|a, b| b.1.total_cmp(&a.1))?;
    Some(index.saturating_sub(offset))
}
