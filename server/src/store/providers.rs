//! Providers that were added in Settings.

use events::ProviderConfig;
use ids::{ProviderId, UserId};

use super::Store;
use super::sql::sql;
use crate::clock;
use crate::error::Result;

pub struct ProviderRecord {
    pub id: ProviderId,
    pub shared: bool,
    pub config: ProviderConfig,
    pub sealed_key: Option<Vec<u8>>,
}

impl Store {
    /// The user's own, and those shared with the whole instance.
    pub async fn list_providers(&self, user_id: &UserId) -> Result<Vec<ProviderRecord>> {
        let query = sql("SELECT id, shared, config, sealed_key FROM providers WHERE user_id = $1 OR shared = 1
             ORDER BY shared, created_at, id");
        let provider = |(id, shared, config, sealed_key): (ProviderId, i64, String, Option<Vec<u8>>)| {
            Ok(ProviderRecord { id, shared: shared != 0, config: serde_json::from_str(&config)?, sealed_key })
        };
        query.bind(user_id).fetch_all(self).await?.into_iter().map(provider).collect()
    }

    pub async fn save_provider(&self, user_id: &UserId, provider: &ProviderRecord) -> Result<()> {
        sql("INSERT INTO providers (id, user_id, shared, config, sealed_key, created_at) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (id) DO UPDATE SET user_id = $2, shared = $3, config = $4, sealed_key = $5")
        .bind(&provider.id)
        .bind(user_id)
        .bind(i64::from(provider.shared))
        .bind(serde_json::to_string(&provider.config)?)
        .bind(provider.sealed_key.as_deref())
        .bind(clock::now())
        .execute(self)
        .await?;
        Ok(())
    }

    pub async fn delete_provider(&self, id: &ProviderId) -> Result<()> {
        sql("DELETE FROM providers WHERE id = $1").bind(id).execute(self).await.map(drop)
    }
}
