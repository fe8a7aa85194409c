//! The state of a configured server.

use protocol::extensions::McpStatus;
use protocol::messages::{Message, Reason};

#[derive(Debug, Clone, PartialEq)]
pub enum Status {
    Off,
    NeedsWorkspace,
    Starting,
    Ready,
    Failed(Message),
}

impl Status {
    /// Returns the API fields `status` and `reason`.
    pub fn into_wire(self) -> (McpStatus, Option<Reason>) {
        match self {
            Self::Off => (McpStatus::Off, None),
            Self::NeedsWorkspace => (McpStatus::NeedsWorkspace, None),
            Self::Starting => (McpStatus::Starting, None),
            Self::Ready => (McpStatus::Ready, None),
            Self::Failed(message) => (McpStatus::Failed(message.text), message.reason),
        }
    }
}
