//! Restoring: a plan, its preview, a journal, and the transaction that carries the journal out.

mod journal;
mod layout;
mod merge;
mod plan;
mod root;
pub(crate) mod text;
pub(crate) mod transaction;

pub use journal::{Prepared, Resolution, prepare};
pub use merge::{ContentLookup, Overlaps};
pub use plan::{Inspected, Plan, current_content};
pub use text::Hunk;
pub use transaction::{apply, roll_back};
