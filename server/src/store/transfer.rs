//! Storing imported sessions, and what an export needs beyond the log.

use events::{Blob, Entry};
use ids::{SessionId, UserId, WorkspaceId};
use protocol::messages;
use protocol::session::SessionOptions;

use super::sql::{Transaction, sql};
use super::{Store, blobs, get_main_checkout_id, log};
use crate::convert::IntoStored;
use crate::error::{ConflictCode, Error, Resource, Result};

/// A session to store. Its `entries` are ended turns, which follow the known ones.
pub struct ImportedSession {
    pub id: SessionId,
    pub position: ImportPosition,
    pub title: String,
    pub options: SessionOptions,
    pub created_at: i64,
    pub updated_at: i64,
    pub known_turns: u32,
    pub known_events: i64,
    pub entries: Vec<Entry>,
}

#[derive(Clone)]
pub enum ImportPosition {
    Alone,
    /// That session has the known turns.
    ForkOf(SessionId),
    /// The session exists, and ends with the known turns.
    Continuing,
    Delegated {
        by: SessionId,
        turn: u32,
    },
}

impl Store {
    /// One transaction. False, having changed nothing, when the same import got there first.
    pub async fn import(
        &self,
        user_id: &UserId,
        workspace_id: &WorkspaceId,
        sessions: &[ImportedSession],
        blobs: &[Blob],
    ) -> Result<bool> {
        let mut tx = self.begin().await?;
        let checkout_id = get_main_checkout_id(workspace_id);
        blobs::put(&mut tx, blobs).await?;
        for session in sessions {
            if !self.upsert_imported_session(&mut tx, user_id, workspace_id, session).await? {
                return Ok(false);
            }
            for entry in &session.entries {
                log::insert(self, &mut tx, &session.id, &checkout_id, entry).await?;
            }
        }
        tx.commit().await?;
        Ok(true)
    }

    /// Also by a deleted session whose turns a fork still holds.
    pub async fn session_exists(&self, session_id: &SessionId) -> Result<bool> {
        sql("SELECT 1 FROM sessions WHERE id = $1").bind(session_id).exists(self).await
    }

    pub async fn get_created_at(&self, session_id: &SessionId) -> Result<i64> {
        let row = sql("SELECT created_at FROM sessions WHERE id = $1").bind(session_id).fetch_optional(self).await?;
        row.map(|(time,)| time).ok_or(Error::NotFound(Resource::Session))
    }

    /// The subagents that a session's first `turns` turns started, inherited ones included, each with its turn.
    pub async fn list_subagents(&self, session_id: &SessionId, turns: u32) -> Result<Vec<(SessionId, u32)>> {
        let rows: Vec<(SessionId, i64)> = sql("WITH RECURSIVE chain (id, last_turn) AS (
                 SELECT CAST($1 AS TEXT), CAST($2 AS BIGINT)
                 UNION ALL
                 SELECT s.parent_id, CASE WHEN s.inherited_turns < c.last_turn THEN s.inherited_turns ELSE c.last_turn END
                 FROM chain c JOIN sessions s ON s.id = c.id WHERE s.parent_id IS NOT NULL
             )
             SELECT s.id, s.delegator_turn FROM chain c JOIN sessions s ON s.delegator_id = c.id
             WHERE s.delegator_turn <= c.last_turn AND s.deleted = 0 ORDER BY s.created_at, s.id")
        .bind(session_id)
        .bind(i64::from(turns))
        .fetch_all(self)
        .await?;
        Ok(rows.into_iter().map(|(id, turn)| (id, turn as u32)).collect())
    }

    /// Makes or updates the session's row. False when it exists and should not.
    async fn upsert_imported_session(
        &self,
        tx: &mut Transaction,
        user_id: &UserId,
        workspace_id: &WorkspaceId,
        new: &ImportedSession,
    ) -> Result<bool> {
        let turns = new.entries.last().map_or(new.known_turns, |entry| entry.turn);
        let (parent, delegator) = match &new.position {
            ImportPosition::Alone => (None, None),
            ImportPosition::ForkOf(parent_id) => (Some(self.lock_session(tx, parent_id).await?), None),
            ImportPosition::Delegated { by, turn } => (None, Some((by.as_str(), i64::from(*turn)))),
            ImportPosition::Continuing => {
                let update = sql("UPDATE sessions SET turns = $2, untracked_turns = $2, updated_at = $3
                     WHERE id = $1 AND head_seq = $4 AND lease IS NULL AND deleted = 0");
                let changed = update
                    .bind(&new.id)
                    .bind(i64::from(turns))
                    .bind(new.updated_at)
                    .bind(new.known_events)
                    .execute(tx)
                    .await?;
                let busy = || Error::Conflict(ConflictCode::Busy, messages::import_session_busy());
                return if changed > 0 { Ok(true) } else { Err(busy()) };
            }
        };
        let inserted =
            sql("INSERT INTO sessions (id, user_id, workspace_id, parent_id, family_id, depth, delegator_id,
                 delegator_turn, inherited_turns, turns, head_seq, title, options, created_at, updated_at, checkout_id,
                 untracked_turns)
             VALUES ($1, $2, $3, $4, $5, coalesce((SELECT depth + 1 FROM sessions WHERE id = $4), 0), $6,
                 $7, $8, $9, $10, $11, $12,
                 coalesce((SELECT created_at FROM sessions WHERE id = $4 AND created_at > $13), $13), $14, $15, $9)
             ON CONFLICT DO NOTHING")
            .bind(&new.id)
            .bind(user_id)
            .bind(workspace_id)
            .bind(parent.as_ref().map(|parent| parent.id.as_str()))
            .bind(parent.as_ref().map_or(&new.id, |parent| &parent.family_id))
            .bind(delegator.map(|(id, _)| id))
            .bind(delegator.map(|(_, turn)| turn))
            .bind(i64::from(new.known_turns))
            .bind(i64::from(turns))
            .bind(new.known_events)
            .bind(&new.title)
            .bind(serde_json::to_string(&new.options.clone().into_stored())?)
            .bind(new.created_at)
            .bind(new.updated_at)
            .bind(get_main_checkout_id(workspace_id))
            .execute(tx)
            .await?;
        Ok(inserted > 0)
    }
}
