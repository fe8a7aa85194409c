//! Turns a layout into final HTML, part by part, keeping the highlighter's state in between.

use std::ops::Range;

use super::block_layout::{Block, BlockLayout, Kind};
use crate::highlight::Highlighter;

/// A block that is opened and not yet closed, with its opening tags in the part that opened it.
#[derive(Clone)]
pub struct OpenBlock {
    pub block: Block,
    pub tags: Range<usize>,
}

#[derive(Clone, Default)]
pub struct HtmlWriter {
    pub open: Vec<OpenBlock>,
    highlighter: Highlighter,
}

impl HtmlWriter {
    /// Gives the HTML of a part of the layout, and where in it each block that was open before it gets its closing tags.
    pub fn write(&mut self, layout: &BlockLayout, part: Range<usize>) -> (String, Vec<Range<usize>>) {
        let mut html = String::with_capacity(part.len());
        let mut inherited = self.open.len();
        let mut closings = Vec::new();
        let mut at = part.start;
        for mark in &layout.marks[layout.mark_at(part.start)..layout.mark_at(part.end)] {
            self.content(&mut html, &layout.text[at..mark.span.start]);
            at = mark.span.end;
            let tags = html.len()..html.len() + mark.span.len();
            html.push_str(&layout.text[mark.span.clone()]);
            match &mark.kind {
                Kind::Open { block, language } => {
                    self.highlighter.start(language);
                    self.open.push(OpenBlock { block: *block, tags });
                }
                Kind::Close => {
                    self.open.pop();
                    if self.open.len() < inherited {
                        inherited -= 1;
                        closings.push(tags);
                    }
                }
                Kind::Rule | Kind::Seam { .. } => {}
            }
        }
        self.content(&mut html, &layout.text[at..part.end]);
        (html, closings)
    }

    /// The HTML from `start` to the end of the innermost open block, or of the document.
    pub fn preview(&self, layout: &BlockLayout, start: usize) -> String {
        let (mut html, closings) = self.clone().write(layout, start..layout.text.len());
        html.truncate(closings.first().map_or(html.len(), |tags| tags.start));
        html
    }

    pub fn innermost(&self) -> Option<Block> {
        self.open.last().map(|open| open.block)
    }

    /// Whether the layout has the same blocks open at `offset` as this writer, so that writing can go on there.
    pub fn fits(&self, layout: &BlockLayout, offset: usize) -> bool {
        let inside_tags = layout.marks[..layout.mark_at(offset)].last().is_some_and(|mark| mark.span.end > offset);
        !inside_tags && layout.open_at(offset).iter().map(|open| open.0).eq(self.open.iter().map(|open| open.block))
    }

    fn content(&mut self, html: &mut String, text: &str) {
        if self.innermost() != Some(Block::Code) {
            return html.push_str(text);
        }
        for line in text.split_inclusive('\n') {
            self.highlighter.line(line).write(html, line, 0..line.len());
        }
    }
}
