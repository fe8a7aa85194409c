//! Deleting a session: mark it, then remove whatever no session can reach any more.

use std::collections::HashMap;

use ids::SessionId;

use super::sql::{Transaction, sql};
use super::{Pools, Store, blobs, restores, search, workspaces};
use crate::error::Result;

/// In one transaction, during which other writers wait.
const TURNS_PER_TRANSACTION: i64 = 100;

impl Store {
    /// Removes the newest turns, and so ends a subagent at work. [`Store::purge_deleted_sessions`] removes the rest.
    pub async fn delete_session(&self, id: &SessionId) -> Result<()> {
        let family_id = self.get_session(id).await?.session.family_id;
        let mut tx = self.begin().await?;
        mark_deleted(&mut tx, id).await?;
        purge_batch(&mut tx, &family_id).await?;
        tx.commit().await
    }

    /// Also finishes the purges that a crash cut short.
    pub async fn purge_deleted_sessions(&self) -> Result<()> {
        while let Some((family_id,)) =
            sql("SELECT family_id FROM purges LIMIT 1").fetch_optional::<(SessionId,)>(self).await?
        {
            let mut tx = self.begin().await?;
            purge_batch(&mut tx, &family_id).await?;
            tx.commit().await?;
        }
        if matches!(self.pools, Pools::Sqlite(_)) {
            // Old copies of the deleted pages would stay in the write-ahead log.
            sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(self).await?;
        }
        Ok(())
    }
}

/// Keeps a fork from being made of turns that are about to go.
async fn lock_family(tx: &mut Transaction, family_id: &SessionId) -> Result<()> {
    sql("UPDATE sessions SET turns = turns WHERE family_id = $1").bind(family_id).execute(tx).await.map(drop)
}

async fn mark_deleted(tx: &mut Transaction, id: &SessionId) -> Result<()> {
    let family_id: SessionId =
        sql("SELECT family_id FROM sessions WHERE id = $1").bind(id).fetch_strings(&mut *tx).await?.concat().into();
    lock_family(tx, &family_id).await?;
    for statement in [
        "UPDATE sessions SET deleted = 1, title = '', sharing = NULL, lease = NULL, activity = 'idle' WHERE id = $1",
        "DELETE FROM shares WHERE session_id = $1",
        "DELETE FROM inbox WHERE session_id = $1",
        "DELETE FROM partials WHERE session_id = $1",
    ] {
        sql(statement).bind(id).execute(&mut *tx).await?;
    }
    sql("INSERT INTO purges (family_id) VALUES ($1) ON CONFLICT DO NOTHING")
        .bind(&family_id)
        .execute(tx)
        .await
        .map(drop)
}

/// Removes the newest of the family's unreachable turns, and its row in `purges` once none are left.
async fn purge_batch(tx: &mut Transaction, family_id: &SessionId) -> Result<()> {
    lock_family(tx, family_id).await?;
    let forks_first = sql(
        "SELECT id, parent_id, inherited_turns, turns, deleted FROM sessions WHERE family_id = $1 ORDER BY depth DESC",
    );
    let members: Vec<(SessionId, Option<SessionId>, i64, i64, i64)> =
        forks_first.bind(family_id).fetch_all(&mut *tx).await?;
    // For each session with a living descendant: how many of its turns they hold.
    let mut reached: HashMap<SessionId, i64> = HashMap::new();
    let mut remaining_turns = TURNS_PER_TRANSACTION;
    for (id, parent_id, inherited_turns, turns, deleted) in members {
        let kept = if deleted == 0 { Some(turns) } else { reached.get(&id).copied() };
        if deleted != 0 {
            let unreachable_count = (turns - kept.unwrap_or(0).max(inherited_turns)).max(0);
            if unreachable_count > remaining_turns {
                return truncate_turns(tx, &id, turns - remaining_turns).await;
            }
            remaining_turns -= unreachable_count;
            truncate_turns(tx, &id, kept.unwrap_or(0)).await?;
            if kept.is_none() {
                sql("DELETE FROM sessions WHERE id = $1").bind(&id).execute(&mut *tx).await?;
            }
            restores::delete_unreachable(tx, &id).await?;
        }
        if let (Some(parent_id), Some(kept)) = (parent_id, kept) {
            let most = reached.entry(parent_id).or_default();
            *most = kept.min(inherited_turns).max(*most);
        }
    }
    workspaces::delete_removed(tx).await?;
    // Only now, because each beginning starts the merge over.
    search::scrub::begin(tx).await?;
    sql("DELETE FROM purges WHERE family_id = $1").bind(family_id).execute(tx).await.map(drop)
}

/// Removes a deleted session's turns after `last_kept`, and deletes the subagents that they had started.
async fn truncate_turns(tx: &mut Transaction, id: &SessionId, last_kept: i64) -> Result<()> {
    sql("DELETE FROM events WHERE session_id = $1 AND turn > $2").bind(id).bind(last_kept).execute(&mut *tx).await?;
    let job_checkpoints = sql("DELETE FROM job_checkpoints WHERE session_id = $1 AND turn > $2");
    job_checkpoints.bind(id).bind(last_kept).execute(&mut *tx).await?;
    sql("UPDATE sessions SET turns = $2 WHERE id = $1").bind(id).bind(last_kept).execute(&mut *tx).await?;
    let started = sql("SELECT id FROM sessions WHERE delegator_id = $1 AND delegator_turn > $2 AND deleted = 0");
    for subagent_id in started.bind(id).bind(last_kept).fetch_strings(&mut *tx).await? {
        mark_deleted(tx, &subagent_id.into()).await?;
    }
    search::forget(tx, id, last_kept).await?;
    blobs::release(tx, id, last_kept + 1).await
}
