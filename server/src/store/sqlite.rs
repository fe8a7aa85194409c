//! Opening SQLite: one pool holds the only write connection, and another the read connections.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqliteConnection, SqlitePool};
use url::Url;

use super::migrations;

const MAX_READERS: u32 = 4;
/// Exceeds the number of distinct queries, so each is prepared once per connection.
const STATEMENT_CACHE_CAPACITY: usize = 256;
/// Lets the worker thread finish a large result without waiting for the task that decodes it.
const ROW_BUFFER_SIZE: usize = 4_096;
/// A large import holds the write connection for a long time, and other writes must wait instead of failing.
const ACQUIRE_TIMEOUT: Duration = Duration::from_hours(24);

pub(super) struct SqlitePools {
    pub(super) readers: SqlitePool,
    /// Acquired in FIFO order.
    pub(super) writer: SqlitePool,
    /// Excludes a second server.
    _lock: Option<File>,
}

impl SqlitePools {
    /// Locks the database at `path`, creates it if it is missing, and migrates it.
    pub(super) async fn open(path: &Path) -> anyhow::Result<Self> {
        let lock = File::create(with_suffix(path, "-lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "another Switchback server is using it; add your folder there as a workspace, or pass another --data-dir"
            ),
            locked => locked?,
        }
        let writer_options = build_options(path, None)?
            .create_if_missing(true)
            .foreign_keys(true)
            .synchronous(SqliteSynchronous::Full)
            .pragma("secure_delete", "ON");
        let pools = Self {
            readers: create_pool(build_read_only_options(path)?, MAX_READERS),
            writer: create_pool(writer_options, 1),
            _lock: Some(lock),
        };
        if let Err(error) = migrate(&pools.writer).await {
            pools.close().await;
            return Err(error);
        }
        Ok(pools)
    }

    /// Opens the database at `path` without locking or changing it. Writes fail.
    pub(super) fn open_immutable(path: &Path) -> anyhow::Result<Self> {
        let readers = create_pool(build_immutable_options(path)?, 1);
        Ok(Self { writer: readers.clone(), readers, _lock: None })
    }

    /// Closes the writer last, so that it checkpoints and removes the write-ahead log.
    pub(super) async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

async fn migrate(writer: &SqlitePool) -> anyhow::Result<()> {
    let connection = &mut *writer.acquire().await?;
    let version = read_schema_version(connection).await?;
    migrations::check_schema_version(version)?;
    // The journal mode is stored in the file, so it is set only after the version check.
    sqlx::query("PRAGMA journal_mode = WAL").execute(&mut *connection).await?;
    let migrator = migrations::build_sqlite_migrator();
    if version == 1 {
        // Switchback 0.1 recorded its migration in `user_version` only. Skipping is idempotent.
        migrator.skip(&mut *connection, Some(1)).await?;
    }
    Ok(migrator.run(connection).await?)
}

pub(super) async fn read_schema_version(connection: &mut SqliteConnection) -> sqlx::Result<i64> {
    sqlx::query_scalar("PRAGMA user_version").fetch_one(connection).await
}

/// Safe while a server writes to `path`.
pub(super) fn build_read_only_options(path: &Path) -> anyhow::Result<SqliteConnectOptions> {
    Ok(build_options(path, None)?.read_only(true))
}

/// Creates no file: without `immutable`, even a reader creates the write-ahead log. An existing log is still read.
pub(super) fn build_immutable_options(path: &Path) -> anyhow::Result<SqliteConnectOptions> {
    let uri_query = (!with_suffix(path, "-wal").exists()).then_some("immutable=1");
    Ok(build_options(path, uri_query)?.read_only(true))
}

fn build_options(path: &Path, uri_query: Option<&str>) -> anyhow::Result<SqliteConnectOptions> {
    // sqlx rejects a file name that is not UTF-8, but a `file:` URI can encode one.
    let mut uri = Url::from_file_path(std::path::absolute(path)?).ok().context("the path is not valid")?;
    uri.set_query(uri_query);
    Ok(SqliteConnectOptions::new()
        .filename(uri.as_str())
        .statement_cache_capacity(STATEMENT_CACHE_CAPACITY)
        .row_buffer_size(ROW_BUFFER_SIZE)
        .disable_statement_logging())
}

/// A connection to a local file does not go stale, so it is never tested or replaced, and keeps its statement cache.
fn create_pool(options: SqliteConnectOptions, max_connections: u32) -> SqlitePool {
    SqlitePoolOptions::new()
        .max_connections(max_connections)
        .test_before_acquire(false)
        .idle_timeout(None)
        .max_lifetime(None)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .acquire_slow_threshold(ACQUIRE_TIMEOUT)
        .connect_lazy_with(options)
}

pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
