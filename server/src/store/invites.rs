//! One-time links, and the accounts that they make or reclaim.

use ids::UserId;
use protocol::messages;
use protocol::settings::User;
use protocol::team::{Invite, InviteKind};

use super::Store;
use super::sql::{Transaction, parse_variant, serialize_variant, sql};
use crate::convert::{IntoApi, IntoStored};
use crate::error::{ConflictCode, Error, Resource, Result};
use crate::{clock, id};

/// The name and credential with which someone creates or reclaims an account.
pub struct AccountClaim {
    pub name: String,
    pub credential: LoginCredential,
}

impl AccountClaim {
    pub const MAX_NAME_CHARS: usize = 64;
}

/// How they will sign in from now on.
pub enum LoginCredential {
    PasswordHash(String),
    OidcSubject(String),
}

impl Store {
    /// A link that claims an account replaces any earlier one for it. A reset also locks the account until it is used.
    pub async fn add_invite(
        &self,
        id: &str,
        kind: InviteKind,
        user_id: Option<&UserId>,
        expires_at: i64,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        sql("DELETE FROM invites WHERE expires_at < $1 OR (user_id = $2 AND kind = 'reset')")
            .bind(clock::now())
            .bind(user_id)
            .execute(&mut tx)
            .await?;
        if kind == InviteKind::Reset {
            sql("UPDATE users SET password_hash = NULL, oidc_subject = NULL WHERE id = $1")
                .bind(user_id)
                .execute(&mut tx)
                .await?;
            sql("DELETE FROM credentials WHERE user_id = $1").bind(user_id).execute(&mut tx).await?;
        }
        let insert = sql("INSERT INTO invites (id, kind, user_id, expires_at) VALUES ($1, $2, $3, $4)");
        insert
            .bind(id)
            .bind(serialize_variant(kind.into_stored()))
            .bind(user_id)
            .bind(expires_at)
            .execute(&mut tx)
            .await?;
        tx.commit().await
    }

    pub async fn list_invites(&self) -> Result<Vec<Invite>> {
        let query =
            sql("SELECT i.id, i.kind, u.id, u.name, i.expires_at FROM invites i LEFT JOIN users u ON u.id = i.user_id
             WHERE i.expires_at > $1 ORDER BY i.expires_at");
        let invite = |(id, kind, user_id, name, expires_at): (String, String, Option<UserId>, Option<String>, i64)| {
            Ok(Invite {
                id,
                kind: parse_variant::<events::InviteKind>(kind)?.into_api(),
                user: user_id.zip(name).map(|(id, name)| User { id, name }),
                expires_at,
            })
        };
        query.bind(clock::now()).fetch_all(self).await?.into_iter().map(invite).collect()
    }

    pub async fn revoke_invite(&self, id: &str) -> Result<bool> {
        Ok(sql("DELETE FROM invites WHERE id = $1").bind(id).execute(self).await? > 0)
    }

    /// Uses the link up and returns the user's id. After an error the link still works.
    pub async fn accept_invite(&self, id: &str, claim: &AccountClaim) -> Result<UserId> {
        let mut tx = self.begin().await?;
        let taken = sql("DELETE FROM invites WHERE id = $1 AND expires_at > $2 RETURNING kind, user_id")
            .bind(id)
            .bind(clock::now());
        let (kind, user_id): (String, Option<UserId>) =
            taken.fetch_optional(&mut tx).await?.ok_or(Error::NotFound(Resource::Invitation))?;
        let kind: InviteKind = parse_variant::<events::InviteKind>(kind)?.into_api();
        let user_id = user_id.unwrap_or_else(id::generate);
        // Each start prints a link for the first admin. One of them is enough.
        sql("DELETE FROM invites WHERE user_id = $1").bind(&user_id).execute(&mut tx).await?;
        if kind != InviteKind::Reset {
            upsert_account(&mut tx, &user_id, &claim.name, kind != InviteKind::Member).await?;
        }
        set_login_credential(&mut tx, &user_id, &claim.credential).await?;
        tx.commit().await?;
        Ok(user_id)
    }

    /// For an instance that anyone may join whom its identity provider knows.
    pub async fn add_member(&self, claim: &AccountClaim) -> Result<UserId> {
        let (mut tx, user_id) = (self.begin().await?, id::generate());
        upsert_account(&mut tx, &user_id, &claim.name, false).await?;
        set_login_credential(&mut tx, &user_id, &claim.credential).await?;
        tx.commit().await?;
        Ok(user_id)
    }
}

async fn upsert_account(tx: &mut Transaction, user_id: &UserId, name: &str, admin: bool) -> Result<()> {
    let login = name.to_lowercase();
    if sql("SELECT 1 FROM users WHERE login = $1").bind(&login).exists(&mut *tx).await? {
        return Err(Error::Conflict(ConflictCode::NameTaken, messages::user_name_taken(name)));
    }
    let upsert = sql("INSERT INTO users (id, name, login, admin, created_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (id) DO UPDATE SET name = $2, login = $3");
    upsert.bind(user_id).bind(name).bind(&login).bind(i64::from(admin)).bind(clock::now()).execute(tx).await.map(drop)
}

async fn set_login_credential(tx: &mut Transaction, user_id: &UserId, credential: &LoginCredential) -> Result<()> {
    let update = match credential {
        LoginCredential::PasswordHash(hash) => sql("UPDATE users SET password_hash = $1 WHERE id = $2").bind(hash),
        LoginCredential::OidcSubject(subject) => sql("UPDATE users SET oidc_subject = $1 WHERE id = $2").bind(subject),
    };
    update.bind(user_id).execute(tx).await.map(drop)
}
