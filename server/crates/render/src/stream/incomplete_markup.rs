//! Keeps markup that has only half arrived from flickering. None of this touches what is finally shown.

use super::window::{line_start, table_head_start};
use crate::markdown::block_layout::{Block, BlockLayout, Kind};

/// A longer unfinished line is shown whatever it holds.
const MAX_WITHHELD_BYTES: usize = 2_000;

/// Leaves out an unfinished last line that may yet become any kind of block, or is a table row or a link definition.
pub fn without_undecided_line(source: &str) -> &str {
    let (lines, last) = source.split_at(line_start(source, source.len()));
    let is_row = last.trim_start_matches([' ', '\t', '>']).starts_with('|');
    let is_definition = last.starts_with('[') && last.contains("]:");
    let mut bytes = last.bytes().peekable();
    let mut only_markers = true;
    while only_markers && let Some(byte) = bytes.next() {
        only_markers = match byte {
            b'0'..=b'9' => bytes.peek().is_none_or(|next| next.is_ascii_digit() || b".)".contains(next)),
            _ => b" \t\r>-+*_=#`~|:.)".contains(&byte),
        };
    }
    if (is_row || is_definition || only_markers) && last.len() <= MAX_WITHHELD_BYTES { lines } else { source }
}

/// The source with its last line completed as it probably will be, if that differs.
pub fn complete_markup(source: &str, layout: &BlockLayout) -> Option<String> {
    let last_block = layout.marks.iter().rev().find_map(|mark| match mark.kind {
        Kind::Open { block, .. } => Some(block),
        _ => None,
    });
    if let Some(start) = table_head_start(source).filter(|_| last_block == Some(Block::Paragraph)) {
        return Some(source[..start].to_owned());
    }
    if last_block == Some(Block::Code) {
        return None;
    }
    let start = line_start(source, source.len());
    let (kept, closers) = complete(&source[start..]);
    (kept.len() < source.len() - start || !closers.is_empty()).then(|| [&source[..start], kept, &closers].concat())
}

/// The part of a line to show, and what closes the markup that is open in it.
fn complete(line: &str) -> (&str, String) {
    let mut open: Vec<(&str, usize)> = Vec::new();
    let mut end = line.len();
    let mut at = 0;
    while let Some(found) = line[at..].find(['\\', '`', '*', '~', '{', ']']) {
        let start = at + found;
        let rest = &line[start..];
        // Backslashes are taken two at a time, so counting their whole run at each would take quadratic time.
        let longest = if rest.starts_with('\\') { 1 } else { rest.len() };
        let run = &rest[..rest.bytes().take(longest).take_while(|byte| *byte == rest.as_bytes()[0]).count()];
        let innermost = open.last().map_or("", |open| open.0);
        at = start + run.len();
        match run.as_bytes()[0] {
            _ if run == innermost => drop(open.pop()),
            _ if innermost.starts_with('`') => {}
            b'\\' => at = line.ceil_char_boundary(start + 2),
            b'`' => open.push((run, start)),
            b'*' | b'~' if at == line.len() => end = start,
            b'*' | b'~' if run != "~" && !line[at..].starts_with(' ') => open.push((run, start)),
            b'{' if rest.starts_with("{/color}") => drop(open.pop_if(|open| open.0 == "{/color}")),
            b'{' if is_half_color_tag(rest) => (end, at) = (start, line.len()),
            b'{' if rest.starts_with("{color:") => open.push(("{/color}", start)),
            b']' if rest.starts_with("](") && !rest.contains(')') => {
                open.push(("]()", 0));
                (end, at) = (start, line.len());
            }
            _ => {}
        }
    }
    if let Some((_, start)) = open.pop_if(|(closer, start)| closer.starts_with('`') && *start + closer.len() == end) {
        end = start;
    }
    let kept = if open.is_empty() { &line[..end] } else { line[..end].trim_end() };
    (kept, open.iter().rev().map(|open| open.0).collect())
}

fn is_half_color_tag(text: &str) -> bool {
    let unfinished = text.len() < 48 && text.starts_with("{color:") && !text.contains('}');
    unfinished || "{color:".starts_with(text) || "{/color}".starts_with(text)
}
