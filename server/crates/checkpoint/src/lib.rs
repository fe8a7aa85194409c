//! Records what tool calls change in a directory, and puts files back. Everything here blocks.
//!
//! Recording: each command or call that can write reports to a [`Writer`] of its session's [`Recorder`]. Store the
//! result of [`Recorder::collect_changes`], then acknowledge it.
//!
//! Restoring: [`Plan::inspect`] for the preview, then [`prepare`]. Store its journal and contents durably, call
//! [`apply`], and only then mark the journal done. A journal found unfinished at start goes to [`roll_back`].

mod change;
mod content;
mod disk;
mod error;
mod record;
mod restore;
mod rules;
mod secrets;
mod summary;
#[cfg(test)]
mod tests;
mod tracked;

pub use change::net;
pub use content::{Contents, MAX_FILE_BYTES};
pub use error::Error;
pub use record::{
    Boundary, Cipher, JournalConfig, Limits, Receipt, Record, Recorder, Tracker, Writer, list_journal_owners,
    remove_journals,
};
pub use restore::{
    ContentLookup, Hunk, Inspected, Overlaps, Plan, Prepared, Resolution, apply, current_content, prepare, roll_back,
};
pub use rules::is_excluded;
pub use secrets::{is_secret_path, is_template_path};
pub use summary::summarize_change;
