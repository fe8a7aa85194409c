//! The stable HTML that readers have, and the patches that give it to them.

use std::ops::Range;

use protocol::html::{Html, HtmlPatch};

use crate::markdown::block_layout::{Block, BlockLayout};
use crate::markdown::html_writer::HtmlWriter;

#[derive(Default)]
pub struct Sent {
    pub html_writer: HtmlWriter,
    /// Of the layout text that was written.
    digest: blake3::Hasher,
    pub open_block_bytes: usize,
}

impl Sent {
    pub fn extend(&mut self, layout: &BlockLayout, part: Range<usize>, patches: &mut Vec<HtmlPatch>) {
        let commit = |html: &str| (!html.is_empty()).then(|| HtmlPatch::Commit(Html(html.to_owned())));
        self.digest.update(layout.text[part.clone()].as_bytes());
        let open_before = self.html_writer.open.len();
        let (html, closings) = self.html_writer.write(layout, part);
        if closings.len() == open_before {
            self.open_block_bytes = 0;
        } else if self.html_writer.innermost() != Some(Block::Code) {
            self.open_block_bytes += html.len();
        }
        let mut at = 0;
        for closing in &closings {
            patches.extend(commit(&html[at..closing.start]));
            patches.push(HtmlPatch::Close);
            at = closing.end;
        }
        for open in &self.html_writer.open[open_before - closings.len()..] {
            patches.extend(commit(&html[at..open.tags.start]));
            let element = Html([&html[open.tags.clone()], open.block.closing()].concat());
            patches.push(HtmlPatch::Open { html: element, depth: open.block.depth() });
            at = open.tags.end;
        }
        patches.extend(commit(&html[at..]));
    }

    /// How much of a whole document's layout was sent, if that is how it starts.
    pub fn position_in(&self, layout: &BlockLayout) -> Option<usize> {
        let start = layout.text.get(..self.digest.count() as usize)?;
        let same = blake3::hash(start.as_bytes()) == self.digest.finalize();
        (same && self.html_writer.fits(layout, start.len())).then_some(start.len())
    }
}
