//! Markdown to HTML in three steps: `dialect` adapts the source, `block_layout` lays it out, `html_writer` highlights it.

pub mod block_layout;
mod dialect;
pub mod html_writer;
mod inline_renderer;
mod link;
mod math;

use std::sync::{Arc, LazyLock};

use protocol::html::Html;

use crate::cache::{self, Cache};
use block_layout::BlockLayout;
use html_writer::HtmlWriter;

/// Blocks, or inline elements, nested deeper than this lose their tags and keep their text.
const MAX_NESTING: usize = 32;
const DOCUMENT_CACHE_BYTES: u64 = 8 << 20;

static DOCUMENTS: LazyLock<Cache<Arc<str>>> = LazyLock::new(|| cache::capped(DOCUMENT_CACHE_BYTES, |html| html.len()));

/// Renders a whole text. Results are cached by content.
pub fn markdown(source: &str) -> Html {
    let key = blake3::hash(source.as_bytes());
    if let Some(html) = DOCUMENTS.get(&key) {
        return Html(html.to_string());
    }
    let html = HtmlWriter::default().preview(&BlockLayout::of(source), 0);
    DOCUMENTS.insert(key, html.as_str().into());
    Html(html)
}

/// Renders a text as phrasing content with nothing interactive in it, fit for a label or a button.
pub fn inline(source: &str) -> Html {
    Html(inline_renderer::label(source))
}
