//! Inline content: emphasis, code, links, math and coloured runs.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::dialect::{self, Adapted, restore};
use super::{MAX_NESTING, link, math};
use crate::escape;

const COLOR_OPENER: &str = "{color:";
const COLOR_CLOSER: &str = "{/color}";
const MAX_COLOR_BYTES: usize = 40;

/// Writes the inline events of one block.
#[derive(Default)]
pub struct InlineRenderer {
    /// For a label: nothing interactive, and no line breaks.
    label: bool,
    /// Text not written yet. The parser splits it at offsets that may lie inside an address or a colour tag.
    text: String,
    elements: Vec<Element>,
    colors: Vec<ColorOpener>,
    unmatched: bool,
}

struct Element {
    closing: &'static str,
    content_start: usize,
    /// A link's target, shown if the link has no text.
    target: Option<String>,
}

/// A colour tag that is written as text, and becomes a span if its closer comes in the same element.
struct ColorOpener {
    written: Range<usize>,
    color: String,
    depth: usize,
}

impl InlineRenderer {
    pub fn text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn is_outside_elements(&self) -> bool {
        self.elements.is_empty()
    }

    /// Whether the text so far holds a character that later text could turn into markup.
    pub fn has_unmatched(&self) -> bool {
        self.unmatched
    }

    /// Writes the pending text, and says whether it ends outside every coloured run and colour tag.
    pub fn flush_unless_colored(&mut self, html: &mut String) -> bool {
        let recent = &self.text[self.text.ceil_char_boundary(self.text.len().saturating_sub(2 * MAX_COLOR_BYTES))..];
        if recent.rsplit_once(COLOR_OPENER).is_some_and(|(_, rest)| !rest.contains('}')) {
            return false;
        }
        self.flush(html);
        self.colors.is_empty()
    }

    pub fn event(&mut self, html: &mut String, event: Event) {
        if let Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) = &event {
            return self.text(text);
        }
        self.flush(html);
        match event {
            Event::Start(tag) => self.open(html, tag),
            Event::End(_) => self.close(html),
            Event::Code(code) => {
                html.push_str("<code>");
                escape(html, &restore(&code));
                html.push_str("</code>");
            }
            Event::InlineMath(latex) => {
                math::write(html, &restore(&latex), dialect::is_display_math(&latex) && !self.label);
            }
            Event::DisplayMath(latex) => math::write(html, &restore(&latex), !self.label),
            Event::SoftBreak | Event::HardBreak => html.push_str(if self.label { " " } else { "<br>" }),
            Event::TaskListMarker(done) => {
                let (class, symbol) = if done { ("task done", "☑") } else { ("task", "☐") };
                html.extend(["<span class=\"", class, "\" role=\"img\" aria-label=\"", symbol, "\"></span>"]);
            }
            _ => {}
        }
    }

    /// Ends the block.
    pub fn finish(&mut self, html: &mut String) {
        self.flush(html);
        self.colors.clear();
        self.unmatched = false;
    }

    fn flush(&mut self, html: &mut String) {
        let mut pending = std::mem::take(&mut self.text);
        let text = restore(&pending);
        let mut written = 0;
        for (at, _) in text.match_indices('{') {
            if let Some(color) = color_opener(&text[at..]).filter(|_| self.colors.len() < MAX_NESTING) {
                self.plain(html, &text[written..at]);
                written = at + COLOR_OPENER.len() + color.len() + 1;
                let start = html.len();
                html.push_str(&text[at..written]);
                let (color, depth) = (color.trim().to_ascii_lowercase(), self.elements.len());
                self.colors.push(ColorOpener { written: start..html.len(), color, depth });
            } else if text[at..].starts_with(COLOR_CLOSER)
                && let Some(opener) = self.colors.pop_if(|opener| opener.depth == self.elements.len())
            {
                self.plain(html, &text[written..at]);
                written = at + COLOR_CLOSER.len();
                html.replace_range(opener.written, &format!("<span data-color=\"{}\">", opener.color));
                html.push_str("</span>");
            }
        }
        self.plain(html, &text[written..]);
        pending.clear();
        self.text = pending;
    }

    fn plain(&mut self, html: &mut String, mut text: &str) {
        self.unmatched = self.unmatched || may_open_markup(text);
        while let Some(address) = link::find_address(text).filter(|_| self.may_link()) {
            escape(html, &text[..address.start]);
            let closing = link::open(html, &text[address.clone()], "", false);
            escape(html, &text[address.clone()]);
            html.push_str(closing);
            text = &text[address.end..];
        }
        escape(html, text);
    }

    fn may_link(&self) -> bool {
        !self.label && self.elements.iter().take(MAX_NESTING).all(|element| element.target.is_none())
    }

    fn open(&mut self, html: &mut String, tag: Tag) {
        let mut target = None;
        let mut simple = |opening, closing| {
            html.push_str(opening);
            closing
        };
        let closing = match &tag {
            _ if self.elements.len() >= MAX_NESTING => "",
            Tag::Emphasis => simple("<em>", "</em>"),
            Tag::Strong => simple("<strong>", "</strong>"),
            Tag::Strikethrough => simple("<del>", "</del>"),
            Tag::Link { link_type, dest_url, title, .. } | Tag::Image { link_type, dest_url, title, .. } => {
                let protocol = if *link_type == LinkType::Email { "mailto:" } else { "" };
                let target = target.insert(format!("{protocol}{}", restore(dest_url)));
                if self.may_link() {
                    link::open(html, target, &restore(title), matches!(tag, Tag::Image { .. }))
                } else {
                    link::open_dead(html, target)
                }
            }
            _ => "",
        };
        self.elements.push(Element { closing, content_start: html.len(), target });
    }

    fn close(&mut self, html: &mut String) {
        let Some(element) = self.elements.pop() else { return };
        self.colors.retain(|opener| opener.depth <= self.elements.len());
        if let Some(target) = element.target.filter(|_| html.len() == element.content_start) {
            escape(html, &target);
        }
        html.push_str(element.closing);
    }
}

fn may_open_markup(text: &str) -> bool {
    let starts_word = |at: usize| !text[..at].ends_with(char::is_alphanumeric);
    text.bytes().enumerate().any(|(at, byte)| match byte {
        b'`' | b'[' => true,
        b'*' | b'~' | b'$' | b'<' => !text[at + 1..].starts_with(' '),
        b'_' => starts_word(at),
        _ => false,
    })
}

/// The colour of the `{color:..}` that `text` starts with, if it is a CSS name, `#hex` or `rgb()`.
fn color_opener(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(COLOR_OPENER)?;
    let written = &rest[..rest.bytes().take(MAX_COLOR_BYTES).position(|byte| byte == b'}')?];
    let color = written.trim().to_ascii_lowercase();
    let arguments = color.strip_prefix("rgb(").or(color.strip_prefix("rgba(")).and_then(|it| it.strip_suffix(')'));
    let known_form = match arguments {
        Some(arguments) => arguments.chars().all(|c| c.is_ascii_digit() || " ,.%/".contains(c)),
        // The parser also takes hex digits with no `#`, which CSS does not.
        None if color.chars().all(|c| c.is_ascii_alphabetic()) => !color.chars().all(|c| c.is_ascii_hexdigit()),
        None => color.strip_prefix('#').is_some_and(|digits| digits.chars().all(|c| c.is_ascii_hexdigit())),
    };
    (known_form && csscolorparser::parse(&color).is_ok_and(|color| color.a > 0.0)).then_some(written)
}

pub fn is_inline(event: &Event) -> bool {
    let end = match event {
        Event::Start(tag) => tag.to_end(),
        Event::End(end) => *end,
        other => return *other != Event::Rule,
    };
    matches!(end, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

/// Flattens a whole text to one line. Block markers stay, because a label such as `> 5` or `1. Plan` means them.
pub fn label(source: &str) -> String {
    let adapted = Adapted::new(source);
    let mut inline_renderer = InlineRenderer { label: true, ..InlineRenderer::default() };
    let mut html = String::new();
    let mut code: Option<String> = None;
    for (event, range) in adapted.events() {
        match (event, &mut code) {
            (Event::Text(text), Some(code)) => code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), Some(lines)) => {
                let line = lines.lines().map(str::trim).collect::<Vec<_>>().join(" ");
                inline_renderer.event(&mut html, Event::Code(line.into()));
                html.push(' ');
                code = None;
            }
            (event, _) if is_inline(&event) => inline_renderer.event(&mut html, event),
            (event, _) => {
                inline_renderer.finish(&mut html);
                if !html.is_empty() && !html.ends_with(' ') {
                    html.push(' ');
                }
                let written = adapted.text[range].trim_start();
                match event {
                    Event::Start(Tag::CodeBlock(_)) => code = Some(String::new()),
                    Event::Start(Tag::BlockQuote(_)) => inline_renderer.text("> "),
                    Event::Start(Tag::Item) => {
                        inline_renderer.text(written.split(char::is_whitespace).next().unwrap_or_default());
                        inline_renderer.text(" ");
                    }
                    Event::Rule => escape(&mut html, written.trim_end()),
                    _ => {}
                }
            }
        }
    }
    html.trim_end().to_owned()
}
