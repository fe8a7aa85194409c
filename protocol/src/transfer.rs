//! Export and import.

use ids::SessionId;

use crate::apply;

/// The largest export that the API takes. `switchback import` takes more while no server is running.
pub const MAX_IMPORT_BYTES: usize = 256 << 20;

#[apply(wire)]
#[derive(Copy, Eq, Default)]
pub enum ExportFormat {
    /// To read.
    Markdown,
    /// To import again.
    #[default]
    Jsonl,
}

#[apply(wire)]
pub struct Imported {
    pub session_id: SessionId,
    /// False when the session was already here, whole.
    pub added: bool,
}
