//! Connecting to Postgres.

use std::time::Duration;

use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, PgConnection, PgPool};

use super::connect::flatten_error;
use super::migrations;

const CONNECTIONS: u32 = 16;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn open(options: &PgConnectOptions) -> anyhow::Result<PgPool> {
    // A server that freezes inside a transaction must not keep its sessions locked.
    let options = options.clone().options([("idle_in_transaction_session_timeout", "5s")]).disable_statement_logging();
    let migrated = migrations::build_postgres_migrator().run(&mut connect(&options).await?).await;
    if let Err(MigrateError::VersionMissing(version)) = migrated {
        migrations::check_schema_version(version)?;
    }
    migrated.map_err(flatten_error)?;
    Ok(pool(options))
}

/// Try this first: a pool would retry a refused connection until its timeout, then hide the reason.
pub(super) async fn connect(options: &PgConnectOptions) -> anyhow::Result<PgConnection> {
    tokio::time::timeout(CONNECT_TIMEOUT, options.connect()).await?.map_err(flatten_error)
}

pub(super) fn pool(options: PgConnectOptions) -> PgPool {
    PgPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(CONNECT_TIMEOUT).connect_lazy_with(options)
}
