//! Bends CommonMark to what models write, by putting markers into the source before it is parsed.
//!
//! The markers are Unicode noncharacters. [`restore`] undoes every one, so this pass need not know where code is.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{DefaultBrokenLinkCallback, OffsetIter, Options, Parser};

use super::math::MAX_MATH_BYTES;

/// Stands for nothing, and counts as a letter to the parser.
const FILLER: &str = "\u{FDD0}";
const DOLLAR: &str = "\u{FDD1}";
const LESS_THAN: &str = "\u{FDD2}";
const PARENS: [&str; 2] = ["$\u{FDD3}", "\u{FDD4}$"];
const BRACKETS: [&str; 2] = ["$\u{FDD5}", "\u{FDD6}$"];
const MARKERS: Range<char> = '\u{FDD0}'..'\u{FDD7}';

/// The source as the parser sees it.
pub struct Adapted {
    pub text: String,
    /// Offsets in `text` and in the source, just after each replacement.
    shifts: Vec<(usize, usize)>,
}

impl Adapted {
    pub fn new(source: &str) -> Self {
        let mut adapted = Self { text: String::with_capacity(source.len()), shifts: Vec::new() };
        let mut scanner = Scanner { source, edits: Vec::new() };
        let mut at = 0;
        while let Some(found) = source.as_bytes()[at..].iter().position(|byte| b"\\$<*~\r\xEF".contains(byte)) {
            at = scanner.step(at + found);
        }
        let mut copied = 0;
        for (range, replacement) in scanner.edits {
            adapted.text.extend([&source[copied..range.start], replacement]);
            adapted.shifts.push((adapted.text.len(), range.end));
            copied = range.end;
        }
        adapted.text.push_str(&source[copied..]);
        adapted
    }

    pub fn events(&self) -> OffsetIter<'_, DefaultBrokenLinkCallback> {
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
        Parser::new_ext(&self.text, options).into_offset_iter()
    }

    pub fn source_offset(&self, offset: usize) -> usize {
        let earlier = &self.shifts[..self.shifts.partition_point(|shift| shift.0 <= offset)];
        earlier.last().map_or(offset, |(adapted, source)| source + offset - adapted)
    }
}

/// Gives back the text that the author wrote.
pub fn restore(text: &str) -> Cow<'_, str> {
    if !text.as_bytes().contains(&0xEF) {
        return text.into();
    }
    let pairs = [
        (PARENS[0], "\\("),
        (PARENS[1], "\\)"),
        (BRACKETS[0], "\\["),
        (BRACKETS[1], "\\]"),
        (DOLLAR, "$"),
        (LESS_THAN, "<"),
    ];
    let text = pairs.iter().fold(text.to_owned(), |text, (marker, written)| text.replace(marker, written));
    text.replace(|c| MARKERS.contains(&c), "").into()
}

/// Whether what the parser took for inline math was written `\[..\]`.
pub fn is_display_math(latex: &str) -> bool {
    latex.starts_with(&BRACKETS[0][1..])
}

/// Scripts that put no spaces between words, with their punctuation.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{2E80}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{FE30}'..='\u{FE4F}'
        | '\u{FF00}'..='\u{FFEF}' | '\u{20000}'..='\u{3FFFF}')
}

struct Scanner<'a> {
    source: &'a str,
    /// In order, and never overlapping.
    edits: Vec<(Range<usize>, &'static str)>,
}

impl Scanner<'_> {
    /// Handles the construct at `at`, and returns where to go on.
    fn step(&mut self, at: usize) -> usize {
        let rest = &self.source[at..];
        match rest.as_bytes() {
            [b'\\', b'(', ..] => self.latex(at, "\\)", PARENS),
            [b'\\', b'[', ..] => self.latex(at, "\\]", BRACKETS),
            [b'\\', b'\\' | b'$' | b'<' | b'*' | b'~', ..] => at + 2,
            [b'$', b'$', ..] => self.display_math(at),
            [b'$', ..] => match inline_math_len(rest) {
                Some(len) => self.keep_math(at..at + len),
                None => self.replace(at..at + 1, DOLLAR),
            },
            [b'<', ..] if !is_autolink(rest) && !self.source[..at].ends_with("](") => {
                self.replace(at..at + 1, LESS_THAN)
            }
            [b'*' | b'~', ..] => self.emphasis(at),
            [b'\r', b'\n', ..] => self.replace(at..at + 1, ""),
            [b'\r', ..] => self.replace(at..at + 1, "\n"),
            _ if rest.starts_with(|c| MARKERS.contains(&c)) => self.replace(at..at + FILLER.len(), "\u{FFFD}"),
            _ => self.source.ceil_char_boundary(at + 1),
        }
    }

    fn replace(&mut self, range: Range<usize>, replacement: &'static str) -> usize {
        let end = range.end;
        self.edits.push((range, replacement));
        end
    }

    /// CommonMark wants a space outside a delimiter that has punctuation inside it, which CJK text never has.
    fn emphasis(&mut self, at: usize) -> usize {
        let delimiter = self.source.as_bytes()[at];
        let end = at + self.source[at..].bytes().take_while(|byte| *byte == delimiter).count();
        if let (Some(before), Some(after)) = (self.source[..at].chars().next_back(), self.source[end..].chars().next())
            && (is_cjk(before) || is_cjk(after))
            && !before.is_whitespace()
            && !after.is_whitespace()
        {
            match (before.is_alphanumeric(), after.is_alphanumeric()) {
                (false, true) => self.edits.push((at..at, FILLER)),
                (true, false) => self.edits.push((end..end, FILLER)),
                _ => {}
            }
        }
        end
    }

    fn latex(&mut self, at: usize, closer: &str, markers: [&'static str; 2]) -> usize {
        let start = at + 2;
        match self.math_end(start, &self.source[at..start], closer) {
            Ok(end) if markers == PARENS || !is_bracketed_prose(&self.source[start..end]) => {
                self.replace(at..start, markers[0]);
                self.keep_math(start..end);
                self.replace(end..end + 2, markers[1])
            }
            Err(end) if self.source[start..].starts_with('\n') && end == self.source.len() => {
                self.keep_math(start..end)
            }
            _ => start,
        }
    }

    fn display_math(&mut self, at: usize) -> usize {
        let start = at + 2;
        match self.math_end(start, "$$", "$$") {
            Ok(end) => self.keep_math(start..end) + 2,
            Err(end) if self.source[start..].starts_with('\n') && end == self.source.len() => {
                self.keep_math(start..end)
            }
            Err(_) => {
                self.replace(at..at + 1, DOLLAR);
                self.replace(at + 1..start, DOLLAR)
            }
        }
    }

    /// Where the closer is, or else where the search for it ended.
    fn math_end(&self, start: usize, opener: &str, closer: &str) -> Result<usize, usize> {
        let bytes = self.source.as_bytes();
        let limit = bytes.len().min(start + MAX_MATH_BYTES);
        let mut at = start;
        while at < limit {
            let rest = &bytes[at..];
            if rest.starts_with(closer.as_bytes()) {
                return Ok(at);
            }
            if [opener, "`", "\n\n", "\n\r\n"].iter().any(|stop| rest.starts_with(stop.as_bytes())) {
                return Err(at);
            }
            at += if rest.starts_with(b"\\\\") { 2 } else { 1 };
        }
        Err(limit)
    }

    /// Keeps a formula's lines, such as `=` or `- b`, from starting a heading or a list.
    fn keep_math(&mut self, range: Range<usize>) -> usize {
        let mut line_start = false;
        for (offset, c) in self.source[range.clone()].char_indices() {
            let at = range.start + offset;
            match c {
                '=' | '-' | '+' | '*' | '#' if line_start => self.edits.push((at..at, FILLER)),
                '\r' => self.edits.push((at..at + 1, "")),
                _ if MARKERS.contains(&c) => self.edits.push((at..at + FILLER.len(), "\u{FFFD}")),
                _ => {}
            }
            line_start = c == '\n' || line_start && matches!(c, ' ' | '\t' | '>');
        }
        range.end
    }
}

/// The length of the `$..$` that `text` starts with. Prices and shell variables have a word after the second `$`.
fn inline_math_len(text: &str) -> Option<usize> {
    let end = 1 + text[1..].find(['$', '\n', '`'])?;
    let (latex, after) = (&text[1..end], text[end..].strip_prefix('$')?);
    let word_follows = after.starts_with(|c: char| c.is_ascii_alphanumeric() || "{(_".contains(c));
    (latex.trim() == latex && !word_follows).then_some(end + 1)
}

/// `\[1\]` and `\[see below\]` are escaped brackets.
fn is_bracketed_prose(text: &str) -> bool {
    text.trim() == text && text.chars().all(|c| c.is_alphanumeric() || " ,.:!?".contains(c))
}

/// Whether `text` starts with `<scheme:..>` or `<name@host>`. Any other `<` is kept from the parser, so that
/// what looks like HTML is plain text and the Markdown around it still works.
fn is_autolink(text: &str) -> bool {
    let Some(end) = text[1..].find(|c: char| c.is_whitespace() || c == '<' || c == '>') else { return false };
    let inside = &text[1..=end];
    text[end + 1..].starts_with('>')
        && inside.starts_with(|c: char| c.is_ascii_alphanumeric())
        && inside.contains([':', '@'])
        && !inside.contains("::")
}
