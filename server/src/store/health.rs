//! Looking at a database without changing it, also while a server uses it.

use std::sync::Arc;

use anyhow::ensure;

use super::sql::sql;
use super::sqlite::SqlitePools;
use super::{Database, Pools, ProviderRecord, Store, migrations, postgres};
use crate::secret::MasterKey;

pub struct Health {
    pub format: i64,
    pub sessions: i64,
    /// The first user's.
    pub providers: Vec<ProviderRecord>,
}

impl Database {
    /// None when no server has used it yet.
    pub async fn health(&self) -> anyhow::Result<Option<Health>> {
        let pools = match self {
            Self::Sqlite(path) if !path.try_exists()? => return Ok(None),
            Self::Sqlite(path) => Pools::Sqlite(Arc::new(SqlitePools::open_immutable(path)?)),
            Self::Postgres(options) => {
                postgres::connect(options).await?;
                Pools::Postgres(postgres::pool((**options).clone()))
            }
        };
        let store = Store { pools, server_id: Arc::default(), key: Arc::new(MasterKey::generate()) };
        let health = store.health().await;
        store.close().await;
        health
    }
}

impl Store {
    async fn health(&self) -> anyhow::Result<Option<Health>> {
        let number =
            async |query| anyhow::Ok(sql(query).fetch_optional(self).await?.map_or(0, |(number,): (i64,)| number));
        let format = if !self.is_shared() {
            let verdict = sql("PRAGMA quick_check(1)").fetch_strings(self).await?.concat();
            ensure!(verdict == "ok", "it is damaged ({verdict}); restore a backup");
            number("PRAGMA user_version").await?
        } else if sql("SELECT 1 WHERE to_regclass('_sqlx_migrations') IS NOT NULL").exists(self).await? {
            number("SELECT coalesce(max(version), 0) FROM _sqlx_migrations").await?
        } else {
            0
        };
        if format == 0 {
            return Ok(None);
        }
        migrations::check_schema_version(format)?;
        let sessions = number("SELECT count(*) FROM sessions WHERE deleted = 0 AND delegator_id IS NULL").await?;
        let first_user = sql("SELECT id FROM users ORDER BY created_at LIMIT 1").fetch_strings(self).await?.concat();
        Ok(Some(Health { format, sessions, providers: self.list_providers(&first_user.into()).await? }))
    }
}
