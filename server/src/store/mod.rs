//! Everything that is stored, on SQLite or Postgres. No SQL exists outside this module.

pub mod backup;
mod blobs;
mod checkouts;
mod connect;
mod credentials;
mod extensions;
mod file_contents;
mod forks;
mod health;
mod inbox;
mod invites;
mod job_checkpoints;
mod jobs;
mod leases;
mod log;
mod migrations;
mod notify;
mod partials;
mod postgres;
mod prompts;
mod providers;
mod purge;
mod restores;
pub mod search;
mod sessions;
mod shares;
mod sql;
mod sqlite;
mod subagents;
pub mod transfer;
mod turn_ledger;
mod usage;
mod users;
mod workspaces;

use std::sync::Arc;

use ids::ServerId;

pub use self::checkouts::{CheckoutRecord, get_main_checkout_id};
pub use self::connect::Database;
pub use self::extensions::McpServerRecord;
pub use self::forks::Fork;
pub use self::inbox::{EnqueueOutcome, PendingCommand};
pub use self::invites::{AccountClaim, LoginCredential};
pub use self::log::{ALL_TURNS, Append};
pub use self::notify::ListenerEvent;
pub use self::partials::PartialChunk;
pub use self::providers::ProviderRecord;
pub use self::restores::Restore;
pub use self::sessions::SessionRecord;
pub use self::turn_ledger::{LedgerUpdate, TurnLedger};
pub use self::users::OWNER_ID;
use crate::secret::MasterKey;

#[derive(Clone)]
pub struct Store {
    pools: Pools,
    /// This run of the server, as the holder of leases.
    server_id: Arc<ServerId>,
    /// Encrypts saved secret files.
    key: Arc<MasterKey>,
}

#[derive(Clone)]
enum Pools {
    Sqlite(Arc<sqlite::SqlitePools>),
    Postgres(sqlx::PgPool),
}
