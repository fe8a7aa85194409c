//! Decides how much of a window is stable, and how to cut that out of it.

use crate::markdown::block_layout::{Block, BlockLayout, Kind, Mark};

/// A shorter paragraph stays whole, because the next line may still make it a heading or a table.
const WHOLE_PARAGRAPH_BYTES: usize = 200;
/// A `*` or `[` with no partner this far after it is taken for text.
const MAX_UNMATCHED_DISTANCE_BYTES: usize = 1_500;

/// The offset in the layout before which more text should change nothing.
pub fn find_stable_end(layout: &BlockLayout, source: &str) -> usize {
    let Some(last) = layout.marks.iter().rposition(|mark| matches!(mark.kind, Kind::Open { .. } | Kind::Rule)) else {
        return 0;
    };
    let mark = &layout.marks[last];
    let mut seams = layout.marks[last + 1..].iter().rev().filter(|mark| matches!(mark.kind, Kind::Seam { .. }));
    let seam_start = |seam: &Mark| seam.span.start;
    match mark.kind {
        Kind::Open { block: Block::Quote | Block::Item | Block::Body, .. } => mark.span.end,
        Kind::Open { block: Block::Code, .. } if from(source, mark.source).contains('\n') => {
            seams.next().map_or(mark.span.end, seam_start)
        }
        Kind::Open { block: Block::Paragraph, .. } if from(source, mark.source).len() > WHOLE_PARAGRAPH_BYTES => {
            let end = table_head_start(source).unwrap_or(source.len());
            let holds = |seam: &&Mark| {
                let is_stable = matches!(seam.kind, Kind::Seam { stable: true }) && !has_open_latex(source, mark, seam);
                seam.source < end && (is_stable || seam.source + MAX_UNMATCHED_DISTANCE_BYTES < end)
            };
            seams.find(holds).map_or(mark.span.start, seam_start)
        }
        _ => mark.span.start,
    }
}

/// The parser drops the backslash of a `\(` whose closer has not come, so the layout cannot tell.
fn has_open_latex(source: &str, paragraph: &Mark, seam: &Mark) -> bool {
    let text = source.get(paragraph.source..seam.source).unwrap_or_default();
    text.rfind("\\(") > text.rfind("\\)")
}

/// Where the last line starts, if the next one may make it the head of a table.
pub fn table_head_start(source: &str) -> Option<usize> {
    let start = line_start(source, source.strip_suffix('\n')?.len());
    source[start..].trim_start_matches([' ', '\t', '>']).starts_with('|').then_some(start)
}

/// A window that starts at the last position before `offset` where the source can be cut.
pub fn shortened(window: &str, layout: &BlockLayout, offset: usize) -> Option<String> {
    let can_cut = |mark: &&Mark| match mark.kind {
        Kind::Open { block, .. } => block != Block::Body,
        Kind::Rule | Kind::Seam { .. } => true,
        Kind::Close => false,
    };
    let mark = layout.marks.iter().filter(can_cut).take_while(|mark| mark.span.start <= offset).last()?;
    let cut = match mark.kind {
        Kind::Seam { .. } => mark.source,
        _ => line_start(window, content_start(window, mark.source)),
    };
    let mut shorter = String::new();
    for (block, start) in layout.open_at(mark.span.start) {
        let start = content_start(window, start);
        let line = line_start(window, start);
        if line < cut {
            reopen(&mut shorter, block, window.get(line..start)?, window.get(start..)?);
        }
    }
    shorter.push_str(window.get(cut..)?);
    Some(shorter)
}

/// Writes the least source that opens a block as it was opened: `before` it on its line, then its own `text`.
/// A container gets an empty heading as content, since that has no effect on the next line.
fn reopen(source: &mut String, block: Block, before: &str, text: &str) {
    let lines = |count| text.split_inclusive('\n').take(count);
    match block {
        Block::Quote => source.extend([before, "> #\n"]),
        Block::Item => {
            let marker = text.find(char::is_whitespace).unwrap_or(text.len());
            let content = text[marker..].trim_start_matches([' ', '\t']);
            let gap = &text[marker..text.len() - content.len()];
            let gap = if gap.len() > 4 || content.starts_with(['\r', '\n']) { " " } else { gap };
            source.extend([before, &text[..marker], gap, "#\n"]);
        }
        Block::Code => source.extend([before].into_iter().chain(lines(1))),
        Block::Table => source.extend([before].into_iter().chain(lines(2))),
        Block::Paragraph => source.extend([before, "x "]),
        Block::List { .. } | Block::Heading(_) | Block::Head | Block::Body | Block::Row => {}
    }
}

fn from(source: &str, offset: usize) -> &str {
    &source[source.floor_char_boundary(offset)..]
}

/// The parser counts the indentation before some blocks as part of them.
fn content_start(source: &str, offset: usize) -> usize {
    source.len() - from(source, offset).trim_start_matches([' ', '\t', '\r', '\n']).len()
}

pub fn line_start(source: &str, offset: usize) -> usize {
    source[..offset].rfind('\n').map_or(0, |at| at + 1)
}
