//! Naming a database, opening it and closing it.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use sqlx::postgres::PgConnectOptions;

use super::sqlite::{SqlitePools, with_suffix};
use super::{Pools, Store, postgres};
use crate::id;
use crate::secret::MasterKey;

pub enum Database {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl Database {
    /// Errors never repeat the URL, which may hold a password.
    pub fn from_url(url: &str) -> anyhow::Result<Self> {
        let unreadable = |error| anyhow!("the database URL is not valid: {error}");
        match url.split_once(':') {
            Some(("sqlite", rest)) => {
                // Other programs write `sqlite://PATH?OPTIONS`.
                let path = rest.strip_prefix("//").unwrap_or(rest).split('?').next().unwrap_or_default();
                Ok(Self::Sqlite(std::path::absolute(path).context("the database URL names no file")?))
            }
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(Box::new(url.parse().map_err(unreadable)?))),
            _ => bail!("the database URL must start with sqlite: or postgres://"),
        }
    }

    /// The local files that hold it, which the agent must not reach.
    pub fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::Sqlite(path) => ["", "-wal", "-shm", "-lock"].map(|suffix| with_suffix(path, suffix)).into(),
            Self::Postgres(_) => Vec::new(),
        }
    }
}

impl Store {
    pub async fn open(database: &Database, key: &MasterKey) -> anyhow::Result<Self> {
        let pools = match database {
            Database::Sqlite(path) => Pools::Sqlite(Arc::new(
                SqlitePools::open(path)
                    .await
                    .map_err(flatten_error)
                    .with_context(|| format!("cannot open the database {}", path.display()))?,
            )),
            Database::Postgres(options) => Pools::Postgres(postgres::open(options).await.with_context(|| {
                format!("cannot open the Postgres database at {}:{}", options.get_host(), options.get_port())
            })?),
        };
        Ok(Self { pools, server_id: Arc::new(id::generate()), key: Arc::new(key.clone()) })
    }

    /// Whether other servers may be using the same database.
    pub fn is_shared(&self) -> bool {
        matches!(self.pools, Pools::Postgres(_))
    }

    pub async fn close(&self) {
        match &self.pools {
            Pools::Sqlite(pools) => pools.close().await,
            Pools::Postgres(pool) => pool.close().await,
        }
    }
}

/// Drops the source chain, because sqlx's errors already repeat their source in their message.
pub(super) fn flatten_error(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{error}")
}
