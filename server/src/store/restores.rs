//! The journals of file restores. One that is being applied locks its checkout.

use std::io;
use std::path::Path;

use events::{Blob, Journal, RestoreTarget};
use ids::{CheckoutId, RestoreId, SessionId, UserId};
use protocol::messages;
use protocol::restore::SessionReference;

use super::blobs;
use super::sql::{Executor, Transaction, sql};
use super::{Fork, LedgerUpdate, Store, turn_ledger};
use crate::error::{ConflictCode, Error, Result};

pub struct Restore {
    pub id: RestoreId,
    pub checkout_id: CheckoutId,
    /// Where it began.
    pub session_id: SessionId,
    /// The session that the files go with afterwards.
    pub result_id: SessionId,
    pub target: RestoreTarget,
    pub journal: Journal,
    pub is_undone: bool,
    pub created_at: i64,
}

/// A turn that blocks restores. One that waits for an approval or a survey does not.
pub struct RunningTurn {
    /// `None` if the user who asked may not see the turn's session.
    pub visible_session: Option<SessionReference>,
}

impl From<RunningTurn> for Error {
    fn from(turn: RunningTurn) -> Self {
        let title = turn.visible_session.map(|session| session.title).filter(|title| !title.is_empty());
        let message = title.map_or_else(messages::turn_in_progress, messages::turn_in_progress_in_session);
        Self::Conflict(ConflictCode::WorkspaceBusy, message)
    }
}

macro_rules! columns {
    () => {
        "id, checkout_id, session_id, result_id, goal, journal, state, created_at"
    };
}

type Columns = (RestoreId, CheckoutId, SessionId, SessionId, String, String, String, i64);

impl Store {
    /// One that was carried out.
    pub async fn find_restore(&self, id: &RestoreId) -> Result<Option<Restore>> {
        let query = sql(concat!("SELECT ", columns!(), " FROM restores WHERE id = $1 AND state IN ('done', 'undone')"));
        query.bind(id).fetch_optional(self).await?.map(from_row).transpose()
    }

    pub async fn find_latest_restore(&self, session_id: &SessionId) -> Result<Option<Restore>> {
        let query = sql(concat!(
            "SELECT ",
            columns!(),
            " FROM restores WHERE (session_id = $1 OR result_id = $1) AND state = 'done' ORDER BY created_at DESC LIMIT 1"
        ));
        query.bind(session_id).fetch_optional(self).await?.map(from_row).transpose()
    }

    /// Newest first, starting after `before`. `user_id` owns one of each restore's sessions, or has a share of both.
    pub async fn list_visible_restores(
        &self,
        checkout_id: &CheckoutId,
        user_id: &UserId,
        before: Option<&RestoreId>,
        limit: usize,
    ) -> Result<Vec<Restore>> {
        let query = sql(concat!(
            "SELECT ",
            columns!(),
            " FROM restores r WHERE checkout_id = $1 AND state IN ('done', 'undone')
                 AND ($3 = '' OR (created_at, id) < (SELECT created_at, id FROM restores WHERE id = $3))
                 AND (EXISTS (SELECT 1 FROM sessions s WHERE s.id IN (r.session_id, r.result_id) AND s.user_id = $2)
                     OR (r.session_id IN (SELECT session_id FROM shares WHERE user_id = $2)
                         AND r.result_id IN (SELECT session_id FROM shares WHERE user_id = $2)))
             ORDER BY created_at DESC, id DESC LIMIT $4"
        ));
        let query = query.bind(checkout_id).bind(user_id).bind(before.map_or("", |id| id.as_str())).bind(limit as i64);
        query.fetch_all(self).await?.into_iter().map(from_row).collect()
    }

    /// The turn's session is named only if the owner of the session `requester_id` may see it.
    pub async fn find_running_turn(
        &self,
        checkout_id: &CheckoutId,
        requester_id: &SessionId,
    ) -> Result<Option<RunningTurn>> {
        let path = self.get_checkout(checkout_id).await?.path;
        find_running_turn(self.into(), &path, requester_id).await
    }

    /// Returns a [`checkpoint::ContentLookup`], which must be called from a blocking thread.
    /// It finds no encrypted content, so no merge can copy a secret into a hunk or a plain blob.
    pub fn create_merge_lookup(&self) -> impl FnMut(&str) -> io::Result<Option<Vec<u8>>> + Send + use<> {
        let (store, runtime) = (self.clone(), tokio::runtime::Handle::current());
        move |hash| {
            let blob = runtime.block_on(store.find_compressed_blob(hash)).map_err(io::Error::other)?;
            Ok(blob.map(|blob| blob.compressed))
        }
    }

    /// Makes the journal and the safety snapshot durable. No turn starts or resumes in the checkout until the restore ends.
    pub async fn begin_restore(&self, restore: &Restore, snapshot: &[Blob]) -> Result<()> {
        let path = self.get_checkout(&restore.checkout_id).await?.path;
        let mut tx = self.begin().await?;
        if !try_lock_checkout(&mut tx, &restore.checkout_id).await? {
            return Err(Error::Conflict(ConflictCode::WorkspaceBusy, messages::restore_in_progress()));
        }
        if let Some(turn) = find_running_turn((&mut tx).into(), &path, &restore.session_id).await? {
            return Err(turn.into());
        }
        sql(
            "INSERT INTO restores (id, checkout_id, session_id, result_id, goal, journal, state, created_at, server_id)
             VALUES ($1, $2, $3, $4, $5, $6, 'applying', $7, $8)",
        )
        .bind(&restore.id)
        .bind(&restore.checkout_id)
        .bind(&restore.session_id)
        .bind(&restore.result_id)
        .bind(serde_json::to_string(&restore.target)?)
        .bind(serde_json::to_string(&restore.journal)?)
        .bind(restore.created_at)
        .bind(&*self.server_id)
        .execute(&mut tx)
        .await?;
        let changes = &restore.journal.changes;
        self.save_file_contents(&mut tx, &restore.checkout_id, &Vec::from_iter(changes), snapshot).await?;
        self.add_file_references(&mut tx, &restore.id, 0, &restore.checkout_id, changes).await?;
        tx.commit().await
    }

    /// Commits the restore, its update of the turn ledger and its fork atomically.
    pub async fn finish_restore(&self, restore: &Restore, update: LedgerUpdate, fork: Option<&Fork>) -> Result<()> {
        let mut tx = self.begin().await?;
        let finish = sql("UPDATE restores SET state = 'done' WHERE id = $1 AND server_id = $2");
        if finish.bind(&restore.id).bind(&*self.server_id).execute(&mut tx).await? == 0 {
            return Err(Error::LeaseLost);
        }
        if let RestoreTarget::Undo(undone) = &restore.target {
            sql("UPDATE restores SET state = 'undone' WHERE id = $1").bind(undone).execute(&mut tx).await?;
        }
        turn_ledger::record_restore(&mut tx, restore, update).await?;
        if let Some(fork) = fork {
            self.create_fork_in(&mut tx, fork).await?;
        }
        tx.commit().await
    }

    /// For a restore that was rolled back.
    pub async fn delete_restore(&self, id: &RestoreId) -> Result<()> {
        let mut tx = self.begin().await?;
        turn_ledger::revert_restore(&mut tx, id).await?;
        sql("DELETE FROM restores WHERE id = $1").bind(id).execute(&mut tx).await?;
        blobs::release(&mut tx, id, 0).await?;
        tx.commit().await
    }

    /// For a restore that could not be rolled back: the checkout is unlocked, and the next start tries again.
    pub async fn mark_restore_broken(&self, id: &RestoreId) -> Result<()> {
        sql("UPDATE restores SET state = 'broken' WHERE id = $1").bind(id).execute(self).await?;
        Ok(())
    }

    /// Takes over the restores that dead servers left unfinished.
    pub async fn acquire_abandoned_restores(&self, include_broken: bool) -> Result<Vec<Restore>> {
        let mut tx = self.begin().await?;
        let adoption = sql(concat!(
            "UPDATE restores SET server_id = $1, state = 'applying'
             WHERE state IN ('applying', 'broken') AND (state = 'applying' OR $2 = 1)
                 AND server_id NOT IN (SELECT id FROM servers)
             RETURNING ",
            columns!()
        ));
        let rows = adoption.bind(&*self.server_id).bind(i64::from(include_broken)).fetch_all(&mut tx).await?;
        tx.commit().await?;
        rows.into_iter().map(from_row).collect()
    }
}

/// Orders the start or resumption of a turn against the start of a restore. Returns false while a restore is being applied.
pub(super) async fn try_lock_checkout(tx: &mut Transaction, checkout_id: &CheckoutId) -> Result<bool> {
    sql("UPDATE checkouts SET created_at = created_at WHERE id = $1").bind(checkout_id).execute(&mut *tx).await?;
    // The `IN` condition selects the partial index.
    let applying =
        sql("SELECT 1 FROM restores WHERE checkout_id = $1 AND state IN ('applying', 'broken') AND state = 'applying'");
    Ok(!applying.bind(checkout_id).exists(tx).await?)
}

/// Removes the finished restores of a deleted session that no other session reaches.
pub(super) async fn delete_unreachable(tx: &mut Transaction, session_id: &SessionId) -> Result<()> {
    let removal = sql("DELETE FROM restores
         WHERE (session_id = $1 OR result_id = $1) AND state IN ('done', 'undone') AND NOT EXISTS (
             SELECT 1 FROM sessions s WHERE s.id IN (restores.session_id, restores.result_id) AND s.deleted = 0
         ) RETURNING id");
    for id in removal.bind(session_id).fetch_strings(&mut *tx).await? {
        blobs::release(tx, &id, 0).await?;
    }
    Ok(())
}

/// Workspaces may lie inside one another, so this goes by path. A subagent's turn counts as its parent's.
async fn find_running_turn(
    executor: Executor<'_>,
    path: &str,
    requester_id: &SessionId,
) -> Result<Option<RunningTurn>> {
    let query = sql("SELECT w.path, top.id, CASE
                 WHEN top.user_id = requester.user_id
                     OR EXISTS (SELECT 1 FROM shares WHERE session_id = top.id AND user_id = requester.user_id)
                 THEN top.title END
             FROM sessions s JOIN workspaces w ON w.id = s.workspace_id
                 JOIN sessions top ON top.id = coalesce(s.delegator_id, s.id)
                 LEFT JOIN sessions requester ON requester.id = $1
             WHERE s.lease IS NOT NULL AND s.activity = 'running' AND s.paused_turn <> s.turns");
    let rows: Vec<(String, SessionId, Option<String>)> = query.bind(requester_id).fetch_all(executor).await?;
    let row =
        rows.into_iter().find(|(other, ..)| Path::new(other).starts_with(path) || Path::new(path).starts_with(other));
    Ok(row.map(|(_, id, title)| RunningTurn { visible_session: title.map(|title| SessionReference { id, title }) }))
}

fn from_row((id, checkout_id, session_id, result_id, target, journal, state, created_at): Columns) -> Result<Restore> {
    let (target, journal) = (serde_json::from_str(&target)?, serde_json::from_str(&journal)?);
    Ok(Restore { id, checkout_id, session_id, result_id, target, journal, is_undone: state == "undone", created_at })
}
