//! The one renderer: Markdown, code, diffs and terminal output as safe HTML.
//!
//! # What the page must do
//!
//! - Put [`markdown`], [`inline`] and [`Stream`] output in an element of class `markdown`. [`diff`] gives one
//!   `div.diff`, and [`ansi`] the content for a `pre.ansi` (give that `tabindex="0"`). `style/markdown.css` styles all.
//! - A code block is `<div class="code-block"><div class="code-head">rust</div><pre tabindex="0"><code>…`. The page
//!   appends its copy button, which needs a translated name, to `.code-head`, and copies the text of the `code`.
//! - A coloured run is `<span data-color="red">`. The page copies that validated value to the element's `--color`.
//! - Each [`protocol::html::HtmlPatch`] fragment is parsed in the context of the element on top of the reader's stack.
//! - Where a diff is cut short there is an empty `<div class="diff-limit" data-note="too-large">` or
//!   `data-note="truncated"`. The style sheet words it, by the page's `lang`.
//!
//! # What the markup never holds
//!
//! Raw HTML, `style` attributes, ids and images. An image is an `a.image-link`. Links go to http, https or mailto, in
//! a new tab; any other link is a `span.dead-link` with the target as its title.

mod ansi;
mod cache;
mod diff;
mod highlight;
mod markdown;
mod stream;

pub use ansi::ansi;
pub use diff::diff;
pub use highlight::warm_up;
pub use markdown::{inline, markdown};
pub use stream::Stream;

/// Appends text that stays text, in an element or in a quoted attribute.
fn escape(html: &mut String, text: &str) {
    pulldown_cmark_escape::escape_html(html, text).expect("writing to a string cannot fail");
}
