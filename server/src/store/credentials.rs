//! Logins and API tokens, each known by the hash of its secret.

use ids::UserId;
use protocol::team::{Account, Credential, CredentialKind};

use super::Store;
use super::sql::{parse_variant, serialize_variant, sql};
use super::users::{from_row, select_accounts};
use crate::clock;
use crate::convert::{IntoApi, IntoStored};
use crate::error::Result;

impl Store {
    pub async fn add_credential(
        &self,
        id: &str,
        user_id: &UserId,
        kind: CredentialKind,
        label: &str,
        expires_at: i64,
    ) -> Result<()> {
        sql("INSERT INTO credentials (id, user_id, kind, label, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(id)
            .bind(user_id)
            .bind(serialize_variant(kind.into_stored()))
            .bind(label)
            .bind(clock::now())
            .bind(expires_at)
            .execute(self)
            .await
            .map(drop)
    }

    /// None also when it has expired or its user is disabled.
    pub async fn find_account_by_credential(&self, id: &str) -> Result<Option<Account>> {
        let query = select_accounts!(
            "JOIN credentials c ON c.user_id = u.id WHERE c.id = $1 AND c.expires_at > $2 AND u.disabled = 0"
        );
        Ok(query.bind(id).bind(clock::now()).fetch_optional(self).await?.map(from_row))
    }

    pub async fn list_credentials(&self, user_id: &UserId, current_id: &str) -> Result<Vec<Credential>> {
        let query = sql(
            "SELECT id, kind, label, created_at FROM credentials WHERE user_id = $1 AND expires_at > $2 ORDER BY created_at",
        );
        let credential = |(id, kind, label, created_at): (String, String, String, i64)| {
            Ok(Credential {
                current: id == current_id,
                id,
                kind: parse_variant::<events::CredentialKind>(kind)?.into_api(),
                label,
                created_at,
            })
        };
        query.bind(user_id).bind(clock::now()).fetch_all(self).await?.into_iter().map(credential).collect()
    }

    pub async fn revoke_credential(&self, user_id: &UserId, id: &str) -> Result<bool> {
        Ok(sql("DELETE FROM credentials WHERE id = $1 AND user_id = $2").bind(id).bind(user_id).execute(self).await?
            > 0)
    }
}
