//! What the page shows: a pure fold of the log. It renders Markdown, so run it off the async threads.

mod call;
mod input;
mod stream;
mod turn;

use events::Entry;
use protocol::turn::Turn;

pub use self::call::{render_call_detail, render_file_diff, render_secret_diff, summarize_call};
pub use self::turn::TurnView;

/// `entries` are whole turns, in order.
pub fn render_turns(entries: Vec<Entry>) -> Vec<Turn> {
    let mut views: Vec<TurnView> = Vec::new();
    for entry in entries {
        match (TurnView::start(&entry), views.last_mut()) {
            (Some(view), _) => views.push(view),
            (None, Some(view)) => view.apply(entry),
            (None, None) => {}
        }
    }
    views.into_iter().map(TurnView::into_turn).collect()
}
