//! The error of everything above the leaf crates. `http` maps each variant to a status.

use std::io;

use protocol::messages::{self, Message};
use protocol::model::Failure;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", self.to_message())]
    Unauthorized { team: bool },
    #[error("{}", self.to_message())]
    WrongPassword,
    #[error("{}", self.to_message())]
    RateLimited,
    #[error("{0}")]
    Forbidden(Message),
    #[error("{}", self.to_message())]
    NotFound(Resource),
    /// The request is well formed, but the current state does not allow it.
    #[error("{1}")]
    Conflict(ConflictCode, Message),
    #[error("{0}")]
    Invalid(Message),
    #[error("{0}")]
    TooLarge(Message),
    /// A request that was made to a model for the caller failed.
    #[error("{}", .0.message)]
    Provider(Failure),
    #[error("failed to open the checkout at {path}")]
    CheckoutUnavailable { path: String, source: Box<dyn std::error::Error + Send + Sync> },
    /// Another server has acquired the lease, or the session was deleted.
    #[error("this server no longer holds the session's lease")]
    LeaseLost,
    #[error("database query failed")]
    Database(#[from] sqlx::Error),
    #[error("failed to encode or decode stored JSON")]
    Json(#[from] serde_json::Error),
    #[error("I/O operation failed")]
    Io(#[from] io::Error),
    #[error("background task failed")]
    Task(#[from] tokio::task::JoinError),
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

#[derive(Debug, Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Resource {
    Approval,
    Attachment,
    Call,
    Change,
    Credential,
    #[strum(serialize = "identity provider")]
    IdentityProvider,
    Invitation,
    Job,
    #[strum(serialize = "MCP server")]
    McpServer,
    Provider,
    Restore,
    Route,
    Session,
    Step,
    Survey,
    Turn,
    User,
    Version,
    Workspace,
}

/// The `code` of a 409 response. These spellings are part of the API.
#[derive(Debug, Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ConflictCode {
    AlreadyUndone,
    Busy,
    Changed,
    Expired,
    FileConflict,
    HasSessions,
    LastAdmin,
    NameTaken,
    NotATeam,
    NotEnded,
    NotQueued,
    NotWaiting,
    QueueFull,
    ReferencesChanged,
    RestoreFailed,
    RewriteIncomplete,
    SwitchedOff,
    TooManySockets,
    WorkspaceBusy,
    WorkspaceMissing,
}

impl Error {
    /// The text for a client. The cause of an internal error goes only to the log.
    pub fn to_message(&self) -> Message {
        match self {
            Self::Unauthorized { team: true } => messages::sign_in_required(),
            Self::Unauthorized { team: false } => messages::token_required(),
            Self::WrongPassword => messages::wrong_password(),
            Self::RateLimited => messages::rate_limited(),
            Self::NotFound(resource) => messages::not_found(resource),
            Self::Forbidden(message)
            | Self::Conflict(_, message)
            | Self::Invalid(message)
            | Self::TooLarge(message) => message.clone(),
            Self::Provider(failure) => failure.to_message(),
            Self::CheckoutUnavailable { path, source } => messages::directory_unreadable(path, source),
            Self::LeaseLost => messages::lease_lost(),
            _ if self.is_storage_full() => messages::storage_full(),
            Self::Database(_) | Self::Json(_) | Self::Io(_) | Self::Task(_) | Self::Internal(_) => {
                messages::internal_error()
            }
        }
    }

    fn is_storage_full(&self) -> bool {
        const SQLITE_FULL: &str = "13";
        const POSTGRES_DISK_FULL: &str = "53100";
        anyhow::Chain::new(self).any(|source| match source.downcast_ref() {
            Some(sqlx::Error::Database(error)) => {
                matches!(error.code().as_deref(), Some(SQLITE_FULL | POSTGRES_DISK_FULL))
            }
            _ => source.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::StorageFull),
        })
    }

    /// The error and all its sources on one line, for the log.
    pub fn format_chain(&self) -> String {
        anyhow::Chain::new(self).map(ToString::to_string).collect::<Vec<_>>().join(": ")
    }
}

pub trait Optional<T> {
    /// Turns [`Error::NotFound`] into `None`, and keeps every other error.
    fn optional(self) -> Result<Option<T>>;
}

impl<T> Optional<T> for Result<T> {
    fn optional(self) -> Result<Option<T>> {
        match self {
            Err(Error::NotFound(_)) => Ok(None),
            other => other.map(Some),
        }
    }
}
