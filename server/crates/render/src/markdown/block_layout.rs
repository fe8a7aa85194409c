//! A document laid out as markup, with its code still raw and its structure marked. Cheap enough to redo.

use std::ops::Range;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Tag, TagEnd};

use super::MAX_NESTING;
use super::dialect::{Adapted, is_cjk, restore};
use super::inline_renderer::{InlineRenderer, is_inline};
use crate::escape;

const MAX_LANGUAGE_BYTES: usize = 40;
/// The least markup between two seams of a paragraph.
const SEAM_SPACING: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Block {
    Paragraph,
    Heading(usize),
    Quote,
    List { ordered: bool },
    Item,
    Code,
    Table,
    Head,
    Body,
    Row,
}

impl Block {
    pub fn closing(self) -> &'static str {
        match self {
            Self::Paragraph => "</p>",
            Self::Heading(level) => ["</h1>", "</h2>", "</h3>", "</h4>", "</h5>", "</h6>"][level - 1],
            Self::Quote => "</blockquote>",
            Self::List { ordered: true } => "</ol>",
            Self::List { ordered: false } => "</ul>",
            Self::Item => "</li>",
            Self::Code => "</code></pre></div>",
            Self::Table => "</table></div>",
            Self::Head => "</tr></thead>",
            Self::Body => "</tbody>",
            Self::Row => "</tr>",
        }
    }

    /// How many wrappers lie around the element that holds the content.
    pub fn depth(self) -> u8 {
        match self {
            Self::Code => 2,
            Self::Table | Self::Head => 1,
            _ => 0,
        }
    }
}

pub enum Kind {
    Open {
        block: Block,
        language: String,
    },
    Close,
    Rule,
    /// A position inside code or a paragraph where both the markup and the source can be cut.
    /// It is `stable` if later text cannot change what comes before it.
    Seam {
        stable: bool,
    },
}

pub struct Mark {
    pub kind: Kind,
    /// Its tags in [`BlockLayout::text`].
    pub span: Range<usize>,
    /// Where it starts in the source.
    pub source: usize,
}

#[derive(Default)]
pub struct BlockLayout {
    /// Final markup, except that the content of a [`Block::Code`] is not escaped.
    pub text: String,
    pub marks: Vec<Mark>,
}

impl BlockLayout {
    pub fn of(source: &str) -> Self {
        let adapted = Adapted::new(source);
        let mut builder = Builder {
            adapted: &adapted,
            layout: Self::default(),
            open: Vec::new(),
            flattened: 0,
            inline_renderer: InlineRenderer::default(),
            columns: Vec::new(),
            column: 0,
        };
        for (event, range) in adapted.events() {
            builder.event(event, range);
        }
        builder.layout
    }

    /// The index of the first mark that is not wholly before `offset`.
    pub fn mark_at(&self, offset: usize) -> usize {
        self.marks.partition_point(|mark| mark.span.start < offset)
    }

    /// The blocks that are open at `offset`, outermost first, each with its start in the source.
    pub fn open_at(&self, offset: usize) -> Vec<(Block, usize)> {
        let mut open = Vec::new();
        for mark in self.marks.iter().take_while(|mark| mark.span.start < offset) {
            match mark.kind {
                Kind::Rule | Kind::Seam { .. } => {}
                Kind::Open { block, .. } => open.push((block, mark.source)),
                Kind::Close => drop(open.pop()),
            }
        }
        open
    }
}

struct Builder<'a> {
    adapted: &'a Adapted,
    layout: BlockLayout,
    open: Vec<Block>,
    /// How many open containers lie too deep to get tags.
    flattened: usize,
    inline_renderer: InlineRenderer,
    columns: Vec<Alignment>,
    column: usize,
}

impl Builder<'_> {
    fn event(&mut self, event: Event, range: Range<usize>) {
        if is_inline(&event) {
            return self.content(event, range);
        }
        self.inline_renderer.finish(&mut self.layout.text);
        if self.open.last() == Some(&Block::Paragraph) {
            self.close();
        }
        match event {
            Event::Start(tag) => self.start(tag, range.start),
            Event::End(tag) => self.end(tag, range.end),
            _ => self.mark(Kind::Rule, "<hr>", range.start),
        }
    }

    fn content(&mut self, event: Event, range: Range<usize>) {
        // Paragraphs open here and not at the parser's event, so tight and loose lists come out alike.
        if !matches!(
            self.open.last(),
            Some(Block::Paragraph | Block::Heading(_) | Block::Code | Block::Head | Block::Row)
        ) {
            self.open(Block::Paragraph, "<p>", range.start);
        }
        match (event, self.open.last()) {
            (Event::Text(text), Some(Block::Code)) => self.code(&text, range),
            (Event::Text(text), Some(Block::Paragraph))
                if self.inline_renderer.is_outside_elements() && *text == self.adapted.text[range.clone()] =>
            {
                self.prose(range);
            }
            (event, _) => self.inline_renderer.event(&mut self.layout.text, event),
        }
    }

    fn code(&mut self, text: &str, range: Range<usize>) {
        let (lines, rest) = text.split_at(text.rfind('\n').map_or(0, |at| at + 1));
        self.layout.text.push_str(&restore(lines));
        if !lines.is_empty() {
            self.mark(Kind::Seam { stable: true }, "", range.end.saturating_sub(rest.len()));
        }
        self.layout.text.push_str(&restore(rest));
    }

    /// Writes text with a seam now and then, before a word.
    fn prose(&mut self, range: Range<usize>) {
        let text = &self.adapted.text;
        let mut written = range.start;
        loop {
            let since_mark = self.layout.text.len() - self.layout.marks.last().map_or(0, |mark| mark.span.end);
            let from = text.ceil_char_boundary(written + SEAM_SPACING.saturating_sub(since_mark).max(1)).min(range.end);
            let starts_word = |&(at, c): &(usize, char)| {
                c.is_alphanumeric() && text[..from + at].ends_with(|before| before == ' ' || is_cjk(before))
            };
            let Some((at, _)) = text[from..range.end].char_indices().find(starts_word) else { break };
            self.inline_renderer.text(&text[written..from + at]);
            written = from + at;
            // A colour tag may hold spaces, and its closer moves the markup after it.
            if self.inline_renderer.flush_unless_colored(&mut self.layout.text) {
                self.mark(Kind::Seam { stable: !self.inline_renderer.has_unmatched() }, "", written);
            }
        }
        self.inline_renderer.text(&text[written..range.end]);
    }

    fn start(&mut self, tag: Tag, at: usize) {
        match tag {
            Tag::BlockQuote(_) | Tag::List(_) | Tag::Item if self.is_too_deep(&tag) => self.flattened += 1,
            Tag::BlockQuote(_) => self.open(Block::Quote, "<blockquote>", at),
            Tag::List(None) => self.open(Block::List { ordered: false }, "<ul>", at),
            Tag::List(Some(1)) => self.open(Block::List { ordered: true }, "<ol>", at),
            Tag::List(Some(first)) => self.open(Block::List { ordered: true }, &format!("<ol start=\"{first}\">"), at),
            Tag::Item => self.open(Block::Item, "<li>", at),
            Tag::Heading { level, .. } => self.open(Block::Heading(level as usize), &format!("<{level}>"), at),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => self.open_code(&restore(&info), at),
            Tag::CodeBlock(CodeBlockKind::Indented) => self.open_code("", at),
            Tag::Table(columns) => {
                self.columns = columns;
                self.open(Block::Table, "<div class=\"table-box\" tabindex=\"0\"><table>", at);
            }
            Tag::TableHead => self.open(Block::Head, "<thead><tr>", at),
            Tag::TableRow => self.open(Block::Row, "<tr>", at),
            Tag::TableCell => {
                let class = match self.columns.get(self.column) {
                    Some(Alignment::Center) => " class=\"align-center\"",
                    Some(Alignment::Right) => " class=\"align-right\"",
                    _ => "",
                };
                self.layout.text.extend(["<", self.cell(), class, ">"]);
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, at: usize) {
        match tag {
            TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item if self.flattened > 0 => self.flattened -= 1,
            TagEnd::Paragraph | TagEnd::HtmlBlock => {}
            TagEnd::TableCell => {
                self.layout.text.extend(["</", self.cell(), ">"]);
                self.column += 1;
            }
            TagEnd::TableHead => {
                self.close();
                self.open(Block::Body, "<tbody>", at);
            }
            TagEnd::Table => {
                self.close();
                self.close();
            }
            _ => self.close(),
        }
    }

    /// A list that has tags keeps them for its items.
    fn is_too_deep(&self, tag: &Tag) -> bool {
        self.flattened > 0 || self.open.len() >= MAX_NESTING && *tag != Tag::Item
    }

    fn cell(&self) -> &'static str {
        if self.open.last() == Some(&Block::Head) { "th" } else { "td" }
    }

    fn open_code(&mut self, info: &str, at: usize) {
        let language = info.split([' ', '\t', ',', ':', '{']).next().unwrap_or_default();
        let language = &language[..language.floor_char_boundary(MAX_LANGUAGE_BYTES)];
        let mut tags = String::from("<div class=\"code-block\"><div class=\"code-head\">");
        escape(&mut tags, language);
        tags.push_str("</div><pre tabindex=\"0\"><code>");
        self.mark(Kind::Open { block: Block::Code, language: language.to_owned() }, &tags, at);
        self.open.push(Block::Code);
    }

    fn open(&mut self, block: Block, tags: &str, at: usize) {
        self.mark(Kind::Open { block, language: String::new() }, tags, at);
        self.column = 0;
        self.open.push(block);
    }

    fn close(&mut self) {
        if let Some(block) = self.open.pop() {
            self.mark(Kind::Close, block.closing(), 0);
        }
    }

    fn mark(&mut self, kind: Kind, tags: &str, at: usize) {
        let start = self.layout.text.len();
        self.layout.text.push_str(tags);
        let source = self.adapted.source_offset(at);
        self.layout.marks.push(Mark { kind, span: start..self.layout.text.len(), source });
    }
}
