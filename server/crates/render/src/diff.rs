//! The change to one file, as numbered and highlighted hunks with the changed words marked.

use std::ops::Range;
use std::time::{Duration, Instant};

use protocol::html::Html;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use crate::highlight::Highlighter;

/// A larger file gets a note in place of a diff.
const MAX_FILE_BYTES: usize = 4 << 20;
/// The diff ends with a note once its markup is this large.
const MAX_HTML_BYTES: usize = 1 << 20;
const MAX_SHOWN_LINE_BYTES: usize = 10_000;
/// After this long the diff is still right, but may not be the shortest.
const TIMEOUT: Duration = Duration::from_millis(500);
const CONTEXT_LINES: usize = 3;
/// A hunk further than this from the last one is highlighted without regard to the lines above it.
const MAX_CATCH_UP_LINES: usize = 300;
const MAX_WORD_DIFF_BYTES: usize = 20_000;

/// Renders the change to one file.
pub fn diff(path: &str, before: &str, after: &str) -> Html {
    let mut html = String::from("<div class=\"diff\" tabindex=\"0\"><div class=\"diff-lines\">");
    let note = if before.len().max(after.len()) > MAX_FILE_BYTES {
        Some("too-large")
    } else {
        write_hunks(&mut html, Side::new(path, before), Side::new(path, after)).is_none().then_some("truncated")
    };
    html.push_str("</div>");
    if let Some(note) = note {
        html.extend(["<div class=\"diff-limit\" data-note=\"", note, "\"></div>"]);
    }
    Html(html + "</div>")
}

/// Gives `None` if it ran out of room.
fn write_hunks(html: &mut String, mut old: Side, mut new: Side) -> Option<()> {
    let deadline = Instant::now() + TIMEOUT;
    for hunk in group_diff_ops(compare(&old.lines, &new.lines, deadline), CONTEXT_LINES) {
        if !html.ends_with("lines\">") {
            html.push_str("<div class=\"diff-gap\"></div>");
        }
        for op in hunk {
            let (tag, removed, added) = op.as_tag_tuple();
            if tag == DiffTag::Equal {
                for (was, is) in removed.zip(added) {
                    let numbers = format!("\" data-old=\"{}\" data-new=\"{}", was + 1, is + 1);
                    new.write_row(html, is, ("span", &numbers), &[], false)?;
                }
                continue;
            }
            let (was, is) = (&old.lines[removed.clone()], &new.lines[added.clone()]);
            let has_crlf = |lines: &[&str]| lines.iter().map(|line| line.ends_with("\r\n")).collect::<Vec<_>>();
            let show_crlf =
                tag == DiffTag::Replace && [has_crlf(was), has_crlf(is)].concat().windows(2).any(|it| it[0] != it[1]);
            let [old_words, new_words] = changed_words(was, is, deadline);
            for (line, words) in removed.zip(old_words) {
                old.write_row(html, line, ("del", &format!(" removed\" data-old=\"{}", line + 1)), &words, show_crlf)?;
            }
            for (line, words) in added.zip(new_words) {
                new.write_row(html, line, ("ins", &format!(" added\" data-new=\"{}", line + 1)), &words, show_crlf)?;
            }
        }
    }
    Some(())
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn compare(old: &[&str], new: &[&str], deadline: Instant) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
}

/// The old or the new file.
struct Side<'a> {
    path: &'a str,
    lines: Vec<&'a str>,
    highlighter: Highlighter,
    /// The first line that the highlighter has not seen.
    next: usize,
}

impl<'a> Side<'a> {
    fn new(path: &'a str, text: &'a str) -> Self {
        let mut highlighter = Highlighter::default();
        highlighter.start_file(path);
        Self { path, lines: lines(text), highlighter, next: 0 }
    }

    /// `row` is the element around the text, and the rest of the row's opening tag after its class.
    fn write_row(
        &mut self,
        html: &mut String,
        index: usize,
        (element, attributes): (&str, &str),
        words: &[Range<usize>],
        show_crlf: bool,
    ) -> Option<()> {
        if html.len() > MAX_HTML_BYTES {
            return None;
        }
        if index - self.next > MAX_CATCH_UP_LINES {
            self.highlighter.start_file(self.path);
            self.next = index;
        }
        for line in &self.lines[self.next..index] {
            self.highlighter.line(line);
        }
        self.next = index + 1;
        let line = self.lines[index];
        let colors = self.highlighter.line(line);
        let length = line.lines().next().map_or(0, str::len);
        let end = line.floor_char_boundary(length.min(MAX_SHOWN_LINE_BYTES));

        html.extend(["<div class=\"diff-line", attributes, "\"><", element, ">"]);
        let mut at = 0;
        for word in words.iter().filter(|word| word.start < end) {
            colors.write(html, line, at..word.start);
            at = word.end.min(end);
            html.push_str("<mark>");
            colors.write(html, line, word.start..at);
            html.push_str("</mark>");
        }
        colors.write(html, line, at..end);
        let ending = match &line[length..] {
            _ if end < length => Some("cut"),
            "" if element != "span" => Some("none"),
            "\r\n" if show_crlf => Some("crlf"),
            _ => None,
        };
        if let Some(ending) = ending {
            html.extend(["<span class=\"diff-end\" data-end=\"", ending, "\"></span>"]);
        }
        html.extend(["</", element, "></div>"]);
        Some(())
    }
}

/// The changed parts of each old and each new line. There are none if the two have little in common.
fn changed_words(old: &[&str], new: &[&str], deadline: Instant) -> [Vec<Vec<Range<usize>>>; 2] {
    let mut changed = [vec![Vec::<Range<usize>>::new(); old.len()], vec![Vec::new(); new.len()]];
    if old.iter().chain(new).map(|line| line.len()).sum::<usize>() > MAX_WORD_DIFF_BYTES {
        return changed;
    }
    let (old_words, old_positions) = words(old);
    let (new_words, new_positions) = words(new);
    let (same, different): (Vec<_>, Vec<_>) =
        compare(&old_words, &new_words, deadline).into_iter().partition(|op| op.tag() == DiffTag::Equal);
    let ink = |words: &[&str]| words.iter().map(|word| word.trim().len()).sum::<usize>();
    let shared: usize = same.iter().map(|op| ink(&old_words[op.old_range()])).sum();
    if shared * 5 < ink(&old_words) + ink(&new_words) {
        return changed;
    }
    for op in different {
        for (side, positions) in
            changed.iter_mut().zip([&old_positions[op.old_range()], &new_positions[op.new_range()]])
        {
            for (line, word) in positions {
                match side[*line].last_mut() {
                    Some(last) if last.end == word.start => last.end = word.end,
                    _ => side[*line].push(word.clone()),
                }
            }
        }
    }
    changed
}

/// Identifiers and single other characters, and for each its line and its byte range in that line.
fn words<'a>(lines: &[&'a str]) -> (Vec<&'a str>, Vec<(usize, Range<usize>)>) {
    let mut found = (Vec::new(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        let mut start = 0;
        while start < line.len() {
            let identifier = line[start..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
            let end = line.ceil_char_boundary(start + identifier.count().max(1));
            found.0.push(&line[start..end]);
            found.1.push((index, start..end));
            start = end;
        }
    }
    found
}
