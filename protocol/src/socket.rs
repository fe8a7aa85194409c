//! The messages of `/api/socket`, each one JSON text frame.

use ids::SessionId;

use crate::apply;
use crate::prompt::QueuedPrompt;
use crate::session::Session;
use crate::turn::{Change, Turn};

#[apply(wire)]
pub enum ClientMessage {
    /// Follow a session from the last `seq` seen (0 at first). Answered by `Sync`, or by `Removed`.
    Watch {
        session_id: SessionId,
        after_seq: i64,
    },
    Unwatch {
        session_id: SessionId,
    },
    /// Answered by `Pong`, so that a client can tell a dead connection from a quiet one.
    Ping,
}

#[apply(wire)]
pub enum ServerMessage {
    /// Opens a watch, and comes again whenever the client has fallen behind.
    ///
    /// `turns` are the newest ones that changed after `after_seq`, and always include one that has not ended.
    /// They replace those of the same number. If they leave a gap to the turns that the client holds, it drops those.
    Sync {
        session: Session,
        seq: i64,
        turns: Vec<Turn>,
        queue: Vec<QueuedPrompt>,
    },
    Changes {
        session_id: SessionId,
        seq: i64,
        changes: Vec<Change>,
    },
    Queue {
        session_id: SessionId,
        queue: Vec<QueuedPrompt>,
    },
    /// One of the user's sessions is new or has changed, watched or not.
    Session(Session),
    /// The session was deleted, or never was this user's to see.
    Removed {
        session_id: SessionId,
    },
    /// Providers, settings or workspaces changed: load the bootstrap again.
    Refresh,
    /// The client fell behind, and `Session`, `Removed` or `Refresh` messages were dropped: list everything again.
    Missed,
    Pong,
}
