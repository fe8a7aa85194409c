//! Users and their settings.

use ids::UserId;
use protocol::messages;
use protocol::settings::{Settings, User};
use protocol::team::{Account, AccountPatch};

use super::Store;
use super::sql::sql;
use crate::clock;
use crate::convert::{IntoApi, IntoStored};
use crate::error::{ConflictCode, Error, Resource, Result};

pub const OWNER_ID: &str = "owner";

/// Selects from `users u`, for [`from_row`].
macro_rules! select_accounts {
    ($rest:literal) => {
        sql(concat!("SELECT u.id, u.name, u.admin, u.disabled, u.monthly_tokens FROM users u ", $rest))
    };
}
pub(super) use select_accounts;

impl Store {
    /// The user of a single-user server, who is made on first use and becomes a team's first admin.
    pub async fn ensure_owner(&self) -> Result<User> {
        sql("INSERT INTO users (id, name, admin, created_at) VALUES ($1, 'Owner', 1, $2) ON CONFLICT DO NOTHING")
            .bind(OWNER_ID)
            .bind(clock::now())
            .execute(self)
            .await?;
        Ok(self.get_account(&OWNER_ID.into()).await?.user)
    }

    pub async fn get_account(&self, user_id: &UserId) -> Result<Account> {
        select_accounts!("WHERE u.id = $1")
            .bind(user_id)
            .fetch_optional(self)
            .await?
            .map(from_row)
            .ok_or(Error::NotFound(Resource::User))
    }

    pub async fn list_accounts(&self) -> Result<Vec<Account>> {
        Ok(select_accounts!("ORDER BY u.created_at, u.id").fetch_all(self).await?.into_iter().map(from_row).collect())
    }

    /// Whether anyone has claimed the first admin's account.
    pub async fn is_set_up(&self) -> Result<bool> {
        sql("SELECT 1 FROM users WHERE login IS NOT NULL LIMIT 1").exists(self).await
    }

    /// The id and password hash of a user who may sign in.
    pub async fn find_password_hash(&self, name: &str) -> Result<Option<(UserId, String)>> {
        let query =
            sql("SELECT id, password_hash FROM users WHERE login = $1 AND disabled = 0 AND password_hash IS NOT NULL");
        query.bind(name.to_lowercase()).fetch_optional(self).await
    }

    /// Ends the user's logins but for `kept_id`.
    pub async fn set_password(&self, user_id: &UserId, hash: &str, kept_id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        sql("UPDATE users SET password_hash = $2 WHERE id = $1").bind(user_id).bind(hash).execute(&mut tx).await?;
        let others = sql("DELETE FROM credentials WHERE user_id = $1 AND kind = 'login' AND id <> $2");
        others.bind(user_id).bind(kept_id).execute(&mut tx).await?;
        tx.commit().await
    }

    pub async fn find_account_by_subject(&self, subject: &str) -> Result<Option<Account>> {
        Ok(select_accounts!("WHERE u.oidc_subject = $1").bind(subject).fetch_optional(self).await?.map(from_row))
    }

    pub async fn link_subject(&self, user_id: &UserId, subject: &str) -> Result<()> {
        sql("UPDATE users SET oidc_subject = $2 WHERE id = $1")
            .bind(user_id)
            .bind(subject)
            .execute(self)
            .await
            .map(drop)
    }

    /// Refuses a change that would leave no admin who can sign in.
    pub async fn patch_account(&self, user_id: &UserId, patch: &AccountPatch) -> Result<()> {
        let mut tx = self.begin().await?;
        sql("UPDATE users SET admin = admin WHERE admin = 1").execute(&mut tx).await?;
        sql("UPDATE users SET admin = coalesce($2, admin), disabled = coalesce($3, disabled),
                 monthly_tokens = nullif(coalesce($4, monthly_tokens), 0) WHERE id = $1")
        .bind(user_id)
        .bind(patch.admin.map(i64::from))
        .bind(patch.disabled.map(i64::from))
        .bind(patch.monthly_tokens.map(|tokens| tokens.min(i64::MAX as u64) as i64))
        .execute(&mut tx)
        .await?;
        if !sql("SELECT 1 FROM users WHERE admin = 1 AND disabled = 0").exists(&mut tx).await? {
            return Err(Error::Conflict(ConflictCode::LastAdmin, messages::last_admin()));
        }
        tx.commit().await
    }

    pub async fn get_settings(&self, user_id: &UserId) -> Result<Settings> {
        let settings = sql("SELECT settings FROM users WHERE id = $1").bind(user_id).fetch_strings(self).await?.pop();
        Ok(serde_json::from_str::<events::Settings>(&settings.ok_or(Error::NotFound(Resource::User))?)?.into_api())
    }

    pub async fn save_settings(&self, user_id: &UserId, settings: Settings) -> Result<()> {
        let settings = serde_json::to_string(&settings.into_stored())?;
        sql("UPDATE users SET settings = $2 WHERE id = $1").bind(user_id).bind(&settings).execute(self).await?;
        Ok(())
    }
}

pub(super) fn from_row(
    (id, name, admin, disabled, monthly_tokens): (UserId, String, i64, i64, Option<i64>),
) -> Account {
    Account {
        user: User { id, name },
        admin: admin != 0,
        disabled: disabled != 0,
        monthly_tokens: monthly_tokens.map(|tokens| tokens as u64),
    }
}
