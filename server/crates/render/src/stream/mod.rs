//! Renders Markdown as it arrives, at the cost of the change.
//!
//! Each push parses only a *window*: the source that may still change, after a few lines that reopen the blocks around
//! it. What is stable is sent once and leaves the window. That is a good guess and not a proof (a late reference
//! definition changes text far above it), so `finish` checks a digest of all that was sent against one cheap layout
//! of the whole text, and redraws if they differ.

mod incomplete_markup;
mod sent;
mod window;

use protocol::html::{Html, HtmlPatch};

use crate::markdown::block_layout::{Block, BlockLayout};
use sent::Sent;

/// A smaller window is cheaper to parse again than to trim.
const TRIM_ABOVE_BYTES: usize = 96;
/// A larger window has no stable prefix. It waits to grow by a part of its size, which keeps the total work linear.
const EAGER_WINDOW_BYTES: usize = 8_000;
const GROWTH_DIVISOR: usize = 8;

/// Renders a text as it arrives.
#[derive(Default)]
pub struct Stream {
    source: String,
    window: String,
    /// The start of the window's layout, which readers have or which only reopens blocks.
    behind: String,
    sent: Sent,
    tail: String,
    /// Nothing is drawn until the source has this length.
    resume_at: usize,
    /// Nothing is redrawn until the source has this length.
    redraw_at: usize,
}

impl Stream {
    /// Adds text, and returns what brings a reader up to date.
    pub fn push(&mut self, delta: &str) -> Vec<HtmlPatch> {
        self.source.push_str(delta);
        self.window.push_str(delta);
        let mut patches = Vec::new();
        if self.source.len() < self.resume_at {
            return patches;
        }
        let mut layout = BlockLayout::of(self.visible());
        if !self.continues(&layout) {
            if self.source.len() < self.redraw_at {
                self.resume_at = self.redraw_at;
                return patches;
            }
            let source = std::mem::take(&mut self.source);
            let pause = if source.len() > EAGER_WINDOW_BYTES { source.len() / GROWTH_DIVISOR } else { 0 };
            *self = Self { window: source.clone(), redraw_at: source.len() + pause, source, ..Self::default() };
            patches.push(HtmlPatch::Clear);
            layout = BlockLayout::of(self.visible());
        }

        let stable = self.behind.len()..window::find_stable_end(&layout, self.visible()).max(self.behind.len());
        self.sent.extend(&layout, stable.clone(), &mut patches);
        self.behind.push_str(&layout.text[stable.clone()]);
        self.draw_tail(&layout, &mut patches);
        if !stable.is_empty() && self.window.len() > TRIM_ABOVE_BYTES {
            self.trim(&layout);
        }
        if self.window.len() > EAGER_WINDOW_BYTES {
            self.resume_at = self.source.len() + self.window.len() / GROWTH_DIVISOR;
        }
        patches
    }

    /// The markup in the outermost open block, all of which a browser lays out again after a patch.
    /// Code is left out, since the page cuts it into parts.
    pub fn open_block_bytes(&self) -> usize {
        self.sent.open_block_bytes
    }

    /// Leaves the reader with [`markdown`](crate::markdown()) of the whole text.
    pub fn finish(mut self) -> Vec<HtmlPatch> {
        let layout = BlockLayout::of(&self.source);
        let mut patches = Vec::new();
        match self.sent.position_in(&layout) {
            Some(start) => self.sent.extend(&layout, start..layout.text.len(), &mut patches),
            None => patches.extend([HtmlPatch::Clear, HtmlPatch::Commit(crate::markdown(&self.source))]),
        }
        if patches.is_empty() && !self.tail.is_empty() {
            patches.push(HtmlPatch::Commit(Html::default()));
        }
        patches
    }

    fn visible(&self) -> &str {
        incomplete_markup::without_undecided_line(&self.window)
    }

    fn continues(&self, layout: &BlockLayout) -> bool {
        layout.text.starts_with(&self.behind) && self.sent.html_writer.fits(layout, self.behind.len())
    }

    fn draw_tail(&mut self, layout: &BlockLayout, patches: &mut Vec<HtmlPatch>) {
        let completed = match self.sent.html_writer.innermost() {
            Some(Block::Code) => None,
            _ => incomplete_markup::complete_markup(self.visible(), layout).map(|source| BlockLayout::of(&source)),
        };
        let layout = completed.as_ref().filter(|completed| self.continues(completed)).unwrap_or(layout);
        let tail = self.sent.html_writer.preview(layout, self.behind.len());
        // Any patch removes the reader's tail.
        let shown = if patches.is_empty() { self.tail.as_str() } else { "" };
        if tail != shown {
            patches.push(HtmlPatch::Tail(Html(tail.clone())));
        }
        self.tail = tail;
    }

    /// Takes a shorter window if it parses to the same unstable markup, inside the same blocks.
    fn trim(&mut self, layout: &BlockLayout) {
        let Some(window) = window::shortened(&self.window, layout, self.behind.len()) else { return };
        let shorter = BlockLayout::of(incomplete_markup::without_undecided_line(&window));
        if let Some(behind) = shorter.text.strip_suffix(&layout.text[self.behind.len()..])
            && self.sent.html_writer.fits(&shorter, behind.len())
        {
            self.behind = behind.to_owned();
            self.window = window;
        }
    }
}
