//! The end of a reply as a flat run of blocks, with the Markdown syntax taken out.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::cues;
use crate::text::{Verbatim, is_han, is_stand_in};

/// How much of the end of a reply is read.
const TAIL_BYTES: usize = 8 * 1024;

#[derive(Default, Clone)]
pub struct Line {
    pub text: String,
    /// The length of the bold words that open the line, if any.
    pub lead: usize,
    /// Ticked or struck through.
    pub done: bool,
}

pub enum Block {
    Paragraph(Line),
    Heading(Line),
    /// The first line of each top-level item.
    List(Vec<Line>),
    /// Rows of cells, the header first.
    Table(Vec<Vec<String>>),
    /// Code or a quotation: shown by the reply, not said by it.
    Exhibit,
}

pub fn outline(reply: &str) -> (Vec<Block>, Verbatim) {
    let source = tail(reply).replace(is_stand_in, "");
    let mut reader = Reader::default();
    for (event, range) in parser(&source).into_offset_iter() {
        reader.read(event, &source[..range.start], &source[range.clone()], &source[range.end..]);
    }
    (reader.blocks, reader.verbatim)
}

fn parser(source: &str) -> Parser<'_> {
    Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH)
}

/// The last [`TAIL_BYTES`] or fewer, never starting inside a code block, a quotation or a list.
fn tail(reply: &str) -> &str {
    let cut = reply.ceil_char_boundary(reply.len().saturating_sub(TAIL_BYTES));
    if cut == 0 {
        return reply;
    }
    let across = parser(reply).into_offset_iter().find(|(_, range)| range.end > cut);
    match across {
        Some((Event::Start(Tag::Paragraph), _)) => &reply[cut..],
        Some((_, range)) if range.start >= cut => &reply[cut..],
        Some((_, range)) => &reply[range.end..],
        None => "",
    }
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    verbatim: Verbatim,
    /// The lines of the open paragraph, heading, item or cell.
    lines: Vec<Line>,
    line: Line,
    /// How many containers are open whose text is passed over.
    muted: usize,
    in_list: bool,
    /// For each open emphasis, the marks to keep because they belong to an identifier.
    marks: Vec<Option<String>>,
}

impl Reader {
    fn read(&mut self, event: Event, before: &str, source: &str, after: &str) {
        match event {
            Event::Start(_) if self.muted > 0 => self.muted += 1,
            Event::End(_) if self.muted > 0 => self.muted -= 1,
            _ if self.muted > 0 => {}
            Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::HtmlBlock | Tag::List(_)) if self.in_list => {
                self.muted = 1;
            }
            Event::Start(Tag::Table(_)) if self.in_list => self.muted = 1,
            Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::HtmlBlock) => {
                self.blocks.push(Block::Exhibit);
                self.muted = 1;
            }
            Event::Start(Tag::List(_)) => {
                self.blocks.push(Block::List(Vec::new()));
                self.in_list = true;
            }
            Event::Start(Tag::Table(_)) => self.blocks.push(Block::Table(Vec::new())),
            Event::Start(Tag::TableHead | Tag::TableRow) => {
                if let Some(Block::Table(rows)) = self.blocks.last_mut() {
                    rows.push(Vec::new());
                }
            }
            Event::Start(Tag::Strikethrough) => self.line.done |= self.line.text.is_empty(),
            Event::Start(tag @ (Tag::Emphasis | Tag::Strong)) => {
                let width = if tag == Tag::Strong { 2 } else { 1 };
                let marks = is_identifier(before, source, after).then(|| source[..width].to_owned());
                self.line.text.extend(marks.as_deref());
                if marks.is_none() && self.line.text.is_empty() {
                    self.line.lead = usize::MAX;
                }
                self.marks.push(marks);
            }
            Event::End(end) => self.close(end),
            Event::Text(text) | Event::InlineHtml(text) => self.line.text.push_str(&text),
            Event::Code(_) => self.line.text.push(self.verbatim.hide(&source.replace('\n', " "))),
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::TaskListMarker(ticked) => self.line.done = ticked,
            _ => {}
        }
    }

    fn close(&mut self, end: TagEnd) {
        match end {
            TagEnd::Emphasis | TagEnd::Strong => match self.marks.pop().flatten() {
                Some(marks) => self.line.text.push_str(&marks),
                None if self.line.lead == usize::MAX => self.line.lead = self.line.text.len(),
                None => {}
            },
            TagEnd::Paragraph | TagEnd::Heading(_) if self.in_list => self.end_line(),
            TagEnd::Paragraph => {
                let lines = self.take_lines();
                self.blocks.extend(lines.into_iter().map(Block::Paragraph));
            }
            TagEnd::Heading(_) => {
                let lines = self.take_lines();
                self.blocks.extend(lines.into_iter().map(Block::Heading));
            }
            TagEnd::Item => {
                let mut lines = self.take_lines().into_iter();
                if let Some(Block::List(items)) = self.blocks.last_mut() {
                    items.extend(lines.next());
                }
                // A question typed right under the last item is, to Markdown, more of that item.
                self.lines = lines.filter(|line| cues::ASIDE.matches(&line.text)).collect();
            }
            TagEnd::List(_) => {
                self.blocks.extend(self.lines.drain(..).map(Block::Paragraph));
                self.in_list = false;
            }
            TagEnd::TableCell => {
                let cell = self.take_lines().pop().unwrap_or_default().text;
                if let Some(Block::Table(rows)) = self.blocks.last_mut() {
                    rows.last_mut().expect("a cell is inside a row").push(cell);
                }
            }
            _ => {}
        }
    }

    fn take_lines(&mut self) -> Vec<Line> {
        self.end_line();
        std::mem::take(&mut self.lines)
    }

    fn end_line(&mut self) {
        let Line { text, lead, done } = std::mem::take(&mut self.line);
        // Markdown leaves `**重点。**后文` as it is.
        let unparsed = text.strip_prefix("**").and_then(|text| text.split_once("**")).filter(|_| text.contains(is_han));
        let (lead, rest) = unparsed.or(text.split_at_checked(lead)).unwrap_or(("", &text));
        let lead = self.plain(cues::DECORATION.after(lead));
        let rest = self.plain(rest);
        let done = done || cues::TICKED.matches(&text);
        let text = if lead.is_empty() { cues::DECORATION.after(&rest).to_owned() } else { lead.clone() + &rest };
        let line = Line { text, lead: lead.len(), done };
        match self.lines.last_mut() {
            _ if line.text.is_empty() => {}
            Some(last) if is_wrapped(last, &line) => last.text = format!("{} {}", last.text, line.text),
            _ => self.lines.push(line),
        }
    }

    /// `text` with quotations hidden, and one kind of apostrophe.
    fn plain(&mut self, text: &str) -> String {
        let hidden = cues::QUOTATION.regex().replace_all(text, |found: &regex::Captures| {
            let quotation = found[0].trim_start();
            format!("{}{}", &found[0][..found[0].len() - quotation.len()], self.verbatim.hide(quotation))
        });
        let plain = hidden.replace('’', "'");
        if plain.contains(is_han) { cues::UNPARSED_BOLD.regex().replace_all(&plain, "$1").into_owned() } else { plain }
    }
}

/// Whether `next` only carries on the sentence that `line` left open.
fn is_wrapped(line: &Line, next: &Line) -> bool {
    let starts_anew = next.lead > 0 || cues::MARKER.matches(&next.text) || cues::ASIDE.matches(&next.text);
    let is_closed = line.lead == line.text.len() || line.text.ends_with(['.', '?', '!', ':', '。', '？', '！', '：']);
    next.text.starts_with(char::is_lowercase) && !cues::MARKER.matches(&next.text) || !(starts_anew || is_closed)
}

/// Whether what Markdown took for emphasis is part of a name or a glob, as in `__init__.py` or `src/*/tests/*`.
fn is_identifier(before: &str, source: &str, after: &str) -> bool {
    let inner = source.trim_matches(['*', '_']);
    if source.starts_with('_') {
        let has_extension = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
        return !inner.contains(' ') && (source.starts_with("__") || has_extension || before.ends_with('/'));
    }
    let is_bold = source.starts_with("**");
    before.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '/' | '_'))
        || (!is_bold && (inner.starts_with(['.', '/', '_']) || inner.ends_with(['/', '_'])))
}
