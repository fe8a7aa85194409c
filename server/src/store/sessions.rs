//! Session rows: making, listing and changing them.

use ids::{CheckoutId, ServerId, SessionId, UserId, WorkspaceId};
use protocol::messages;
use protocol::session::{Session, SessionList, SessionOptions, SessionPatch};
use protocol::team::Role;

use super::Store;
use super::checkouts::get_main_checkout_id;
use super::sql::{Executor, Transaction, parse_variant, sql};
use crate::clock;
use crate::convert::{IntoApi, IntoStored};
use crate::error::{Error, Resource, Result};

const LIST_PAGE: usize = 100;

#[derive(Clone)]
pub struct SessionRecord {
    pub session: Session,
    pub user_id: UserId,
    pub checkout_id: CheckoutId,
    /// The session under which its shell and jobs are registered. The versions in one checkout have the same.
    pub job_owner_id: SessionId,
    /// The `seq` of its last event.
    pub head_seq: i64,
    pub is_leased_here: bool,
}

impl SessionRecord {
    pub fn get_role(&self, user_id: &UserId) -> Option<Role> {
        (self.user_id == *user_id).then_some(Role::Owner).or_else(|| self.sharing.as_ref()?.role_of(user_id))
    }

    /// Its owner, and the users that it is shared with in `min_role` or a higher one.
    pub fn list_users(&self, min_role: Role) -> impl Iterator<Item = &UserId> {
        let shares =
            self.sharing.iter().flat_map(|sharing| &sharing.shares).filter(move |share| share.role >= min_role);
        std::iter::once(&self.user_id).chain(shares.map(|share| &share.user.id))
    }
}

impl std::ops::Deref for SessionRecord {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

/// Defines `SessionRow` and `select_sessions!` from one list of columns, which is too long for a tuple.
macro_rules! define_session_row {
    ($($column:ident: $type:ty,)*) => {
        struct SessionRow {
            id: SessionId,
            $($column: $type,)*
        }

        impl<'r, R: sqlx::Row> sqlx::FromRow<'r, R> for SessionRow
        where
            &'r str: sqlx::ColumnIndex<R>,
            String: sqlx::Decode<'r, R::Database> + sqlx::Type<R::Database>,
            i64: sqlx::Decode<'r, R::Database> + sqlx::Type<R::Database>,
        {
            fn from_row(row: &'r R) -> sqlx::Result<Self> {
                Ok(Self { id: row.try_get("id")?, $($column: row.try_get(stringify!($column))?,)* })
            }
        }

        macro_rules! select_sessions {
            ($condition:literal) => {
                sql(concat!("SELECT id", $(", ", stringify!($column),)* " FROM sessions WHERE deleted = 0 AND ", $condition))
            };
        }
    };
}

define_session_row! {
    user_id: UserId,
    workspace_id: WorkspaceId,
    checkout_id: CheckoutId,
    parent_id: Option<SessionId>,
    family_id: SessionId,
    delegator_id: Option<SessionId>,
    job_owner_id: Option<SessionId>,
    inherited_turns: i64,
    turns: i64,
    head_seq: i64,
    activity: String,
    lease: Option<ServerId>,
    title: String,
    options: String,
    sharing: Option<String>,
    archived: i64,
    updated_at: i64,
}

impl Store {
    pub async fn get_session(&self, id: &SessionId) -> Result<SessionRecord> {
        self.load_session(self, id).await
    }

    pub async fn list_sessions(&self, user_id: &UserId, archived: bool, cursor: Option<&str>) -> Result<SessionList> {
        let (before, before_id) = match cursor {
            None => (i64::MAX, ""),
            Some(cursor) => cursor
                .split_once('-')
                .and_then(|(time, id)| Some((time.parse().ok()?, id)))
                .ok_or_else(|| Error::Invalid(messages::invalid_cursor()))?,
        };
        // Two queries, since one with an OR could use no index for its order.
        let own = select_sessions!(
            "delegator_id IS NULL AND user_id = $1
             AND archived = $2 AND (updated_at, id) < ($3, $4) ORDER BY updated_at DESC, id DESC LIMIT $5"
        );
        let shared = select_sessions!(
            "id IN (SELECT session_id FROM shares WHERE user_id = $1)
             AND archived = $2 AND (updated_at, id) < ($3, $4) ORDER BY updated_at DESC, id DESC LIMIT $5"
        );
        let mut sessions = Vec::new();
        for query in [own, shared] {
            let page =
                query.bind(user_id).bind(i64::from(archived)).bind(before).bind(before_id).bind(LIST_PAGE as i64 + 1);
            for row in page.fetch_all(self).await? {
                sessions.push(self.decode_session(row)?.session);
            }
        }
        sessions.sort_by_key(|session| std::cmp::Reverse(session.updated_at));
        let has_more = sessions.len() > LIST_PAGE;
        sessions.truncate(LIST_PAGE);
        let next_cursor = sessions.last().filter(|_| has_more).map(|last| format!("{}-{}", last.updated_at, last.id));
        Ok(SessionList { sessions, next_cursor })
    }

    /// Does nothing when the session `id` exists.
    pub async fn create_session(
        &self,
        id: &SessionId,
        user_id: &UserId,
        workspace_id: &WorkspaceId,
        options: SessionOptions,
    ) -> Result<()> {
        sql("INSERT INTO sessions (id, user_id, workspace_id, checkout_id, family_id, title, options, created_at,
                                   updated_at)
             VALUES ($1, $2, $3, $6, $1, '', $4, $5, $5) ON CONFLICT DO NOTHING")
        .bind(id)
        .bind(user_id)
        .bind(workspace_id)
        .bind(serde_json::to_string(&options.into_stored())?)
        .bind(clock::now())
        .bind(get_main_checkout_id(workspace_id))
        .execute(self)
        .await?;
        Ok(())
    }

    /// The title and the archived flag apply to all its versions. Returns the ids of the sessions that changed.
    pub async fn patch_session(&self, id: &SessionId, patch: SessionPatch) -> Result<Vec<SessionId>> {
        let mut tx = self.begin().await?;
        let mut changed_ids = vec![id.clone()];
        if patch.title.is_some() || patch.archived.is_some() {
            changed_ids = lock_versions(&mut tx, id).await?;
            for version_id in &changed_ids {
                sql("UPDATE sessions SET title = coalesce($2, title), archived = coalesce($3, archived) WHERE id = $1")
                    .bind(version_id)
                    .bind(patch.title.as_deref())
                    .bind(patch.archived.map(i64::from))
                    .execute(&mut tx)
                    .await?;
            }
        }
        let mut options = self.lock_session(&mut tx, id).await?.session.options;
        patch.apply_options(&mut options);
        let update = sql("UPDATE sessions SET options = $2 WHERE id = $1");
        update.bind(id).bind(serde_json::to_string(&options.into_stored())?).execute(&mut tx).await?;
        tx.commit().await?;
        Ok(changed_ids)
    }

    /// Whether a session that is not deleted still uses the shell and jobs that `session` used.
    pub async fn is_job_owner_used(&self, session: &SessionRecord) -> Result<bool> {
        let query =
            sql("SELECT 1 FROM sessions WHERE family_id = $1 AND deleted = 0 AND coalesce(job_owner_id, id) = $2");
        query.bind(&session.family_id).bind(&session.job_owner_id).exists(self).await
    }

    /// Leaves a title alone that someone has changed from `old` meanwhile.
    pub async fn replace_title(&self, id: &SessionId, old: &str, new: &str) -> Result<()> {
        let update = sql("UPDATE sessions SET title = $3 WHERE id = $1 AND title = $2 AND deleted = 0");
        update.bind(id).bind(old).bind(new).execute(self).await?;
        Ok(())
    }

    /// Reads a session and keeps others from changing it until `tx` ends.
    pub(super) async fn lock_session(&self, tx: &mut Transaction, id: &SessionId) -> Result<SessionRecord> {
        sql("UPDATE sessions SET turns = turns WHERE id = $1").bind(id).execute(&mut *tx).await?;
        self.load_session(tx, id).await
    }

    async fn load_session<'a>(&self, executor: impl Into<Executor<'a>>, id: &'a SessionId) -> Result<SessionRecord> {
        self.decode_session(
            select_sessions!("id = $1")
                .bind(id)
                .fetch_optional(executor)
                .await?
                .ok_or(Error::NotFound(Resource::Session))?,
        )
    }

    fn decode_session(&self, row: SessionRow) -> Result<SessionRecord> {
        let job_owner_id = row.job_owner_id.or_else(|| row.delegator_id.clone()).unwrap_or_else(|| row.id.clone());
        let session = Session {
            id: row.id,
            workspace_id: row.workspace_id,
            title: row.title,
            parent_id: row.parent_id,
            family_id: row.family_id,
            delegator_id: row.delegator_id,
            inherited_turns: row.inherited_turns as u32,
            turns: row.turns as u32,
            activity: parse_variant::<events::Activity>(row.activity)?.into_api(),
            archived: row.archived != 0,
            options: serde_json::from_str::<events::SessionOptions>(&row.options)?.into_api(),
            sharing: row.sharing.as_deref().map(serde_json::from_str::<events::Sharing>).transpose()?.into_api(),
            updated_at: row.updated_at,
        };
        let is_leased_here = row.lease.as_ref() == Some(&self.server_id);
        Ok(SessionRecord {
            session,
            user_id: row.user_id,
            checkout_id: row.checkout_id,
            job_owner_id,
            head_seq: row.head_seq,
            is_leased_here,
        })
    }
}

/// Locks and returns the sessions of the family of `id` that are in the same workspace, and so have the same owner.
pub(super) async fn lock_versions(tx: &mut Transaction, id: &SessionId) -> Result<Vec<SessionId>> {
    let update = sql("UPDATE sessions SET turns = turns
         WHERE deleted = 0 AND (family_id, workspace_id) = (SELECT family_id, workspace_id FROM sessions WHERE id = $1)
         RETURNING id");
    Ok(update.bind(id).fetch_strings(tx).await?.into_iter().map(SessionId::from).collect())
}
