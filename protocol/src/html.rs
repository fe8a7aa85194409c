//! HTML made by the server's renderer, the only markup that the page inserts.

use crate::apply;

/// Safe markup. Only the `render` crate makes one.
#[apply(wire)]
#[derive(Default)]
pub struct Html(pub String);

impl Html {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// One step in drawing a growing document.
///
/// The reader keeps a stack of open elements, which starts as the document's root. The *tail* is the run of nodes
/// at the end of the top element that the last `Tail` put there. Every patch first removes the tail. Each fragment
/// is balanced markup, to be parsed in the context of the top element.
#[apply(wire)]
pub enum HtmlPatch {
    /// Appends nodes that will not change again.
    Commit(Html),
    /// Appends nodes that the next patch replaces.
    Tail(Html),
    /// Appends one element and pushes the element `depth` last children below it (0: the element itself).
    Open { html: Html, depth: u8 },
    /// Pops what the matching `Open` pushed.
    Close,
    /// Empties the root and the stack.
    Clear,
}
