//! Reads and writes the turn ledger.

use std::collections::BTreeMap;

use events::{Journal, RestoreEffect, TurnSet};
use ids::{RestoreId, SessionId};

use super::{TurnLedger, Version};
use crate::error::{Error, Resource, Result};
use crate::store::restores::try_lock_checkout;
use crate::store::sql::{Executor, Transaction, sql};
use crate::store::{Restore, SessionRecord, Store};

const MAX_SUMMARIZED_RESTORES: i64 = 20;

/// What a restore does to the ledger.
pub struct LedgerUpdate {
    /// The applied turns when the restore was planned.
    pub before: TurnSet,
    pub after: TurnSet,
    /// What the resulting session expects from now on, if the restore changes that.
    pub baseline: Option<TurnSet>,
    pub kept_paths: Vec<String>,
    pub stopped_job_count: u32,
}

pub struct RestoreSummary {
    pub journal: Journal,
    pub effect: RestoreEffect,
}

impl Store {
    /// One query.
    pub async fn load_turn_ledger(&self, session_id: &SessionId) -> Result<TurnLedger> {
        load_ledger(self.into(), session_id).await
    }

    /// `None` for a restore from format 1.
    pub async fn find_restore_effect(&self, id: &RestoreId) -> Result<Option<RestoreEffect>> {
        let query = sql("SELECT effect FROM restores WHERE id = $1 AND effect IS NOT NULL").bind(id);
        Ok(query.fetch_strings(self).await?.first().map(|effect| serde_json::from_str(effect)).transpose()?)
    }

    /// The latest restores after `since` that led to `session` or belong to another family, oldest first.
    /// If `since` is `None`, only those that led to `session`.
    pub async fn list_restores_affecting(
        &self,
        session: &SessionRecord,
        since: Option<i64>,
    ) -> Result<Vec<RestoreSummary>> {
        let rows: Vec<(String, Option<String>)> =
            sql("SELECT r.journal, r.effect FROM restores r LEFT JOIN sessions s ON s.id = r.result_id
                 WHERE r.checkout_id = $1 AND r.created_at > $2 AND r.state IN ('done', 'undone')
                     AND (r.result_id = $3 OR ($2 > 0 AND coalesce(s.family_id, '') <> $4))
                 ORDER BY r.created_at DESC LIMIT $5")
            .bind(&session.checkout_id)
            .bind(since.unwrap_or(0))
            .bind(&session.id)
            .bind(&session.family_id)
            .bind(MAX_SUMMARIZED_RESTORES)
            .fetch_all(self)
            .await?;
        let decode = |(journal, effect): (String, Option<String>)| {
            let effect: Option<RestoreEffect> = effect.as_deref().map(serde_json::from_str).transpose()?;
            Ok(RestoreSummary { journal: serde_json::from_str(&journal)?, effect: effect.unwrap_or_default() })
        };
        rows.into_iter().rev().map(decode).collect()
    }

    /// For turns whose reversal or reapplication would change no file.
    pub async fn mark_turns(&self, session: &SessionRecord, reverted: &TurnSet, applied: &TurnSet) -> Result<()> {
        let mut tx = self.begin().await?;
        if try_lock_checkout(&mut tx, &session.checkout_id).await? {
            let ledger = load_ledger((&mut tx).into(), &session.id).await?;
            write_reverted_turns(&mut tx, &ledger, reverted, applied).await?;
        }
        tx.commit().await
    }

    /// Lets restores run during the open turn, which must not use the files until [`Store::resume_turn`].
    pub async fn pause_turn(&self, session_id: &SessionId) -> Result<()> {
        let update = sql("UPDATE sessions SET paused_turn = turns WHERE id = $1 AND lease = $2");
        let row_count = update.bind(session_id).bind(&*self.server_id).execute(self).await?;
        if row_count == 0 { Err(Error::LeaseLost) } else { Ok(()) }
    }

    /// Returns false while a restore is being applied. With `keeps_files`, the turn expects whatever is on disk.
    pub async fn resume_turn(&self, session: &SessionRecord, keeps_files: bool) -> Result<bool> {
        let mut tx = self.begin().await?;
        if !self.lock_session(&mut tx, &session.id).await?.is_leased_here {
            return Err(Error::LeaseLost);
        }
        if !try_lock_checkout(&mut tx, &session.checkout_id).await? {
            return Ok(false);
        }
        if keeps_files {
            let ledger = load_ledger((&mut tx).into(), &session.id).await?;
            write_baseline(&mut tx, &ledger, &session.id, ledger.get_applied_turns()).await?;
        }
        sql("UPDATE sessions SET paused_turn = 0 WHERE id = $1").bind(&session.id).execute(&mut tx).await?;
        tx.commit().await?;
        Ok(true)
    }
}

/// Call it before the restore's fork is created.
pub(in crate::store) async fn record_restore(
    tx: &mut Transaction,
    restore: &Restore,
    update: LedgerUpdate,
) -> Result<()> {
    let LedgerUpdate { before, after, baseline, kept_paths, stopped_job_count } = update;
    let ledger = load_ledger((&mut *tx).into(), &restore.session_id).await?;
    write_reverted_turns(tx, &ledger, &before.difference(&after), &after.difference(&before)).await?;
    let previous_baseline = baseline.is_some().then(|| ledger.get_expected_turns(&restore.result_id));
    if let Some(baseline) = baseline {
        write_baseline(tx, &ledger, &restore.result_id, baseline).await?;
    }
    let effect =
        serde_json::to_string(&RestoreEffect { before, after, previous_baseline, kept_paths, stopped_job_count })?;
    sql("UPDATE restores SET effect = $2 WHERE id = $1").bind(&restore.id).bind(effect).execute(&mut *tx).await?;
    // The resulting session becomes the version that was last used.
    let update = sql("UPDATE sessions SET updated_at = $2 WHERE id = $1");
    update.bind(&restore.result_id).bind(restore.created_at).execute(tx).await.map(drop)
}

/// Reverses [`record_restore`], for a restore that was rolled back because its commit was not acknowledged.
pub(in crate::store) async fn revert_restore(tx: &mut Transaction, id: &RestoreId) -> Result<()> {
    let query = sql("SELECT s.id, r.effect FROM restores r JOIN sessions s ON s.id = r.result_id
         WHERE r.id = $1 AND r.effect IS NOT NULL");
    let Some((result_id, effect)): Option<(SessionId, String)> = query.bind(id).fetch_optional(&mut *tx).await? else {
        return Ok(());
    };
    let RestoreEffect { before, after, previous_baseline, .. } = serde_json::from_str(&effect)?;
    let ledger = load_ledger((&mut *tx).into(), &result_id).await?;
    write_reverted_turns(tx, &ledger, &after.difference(&before), &before.difference(&after)).await?;
    match previous_baseline {
        Some(baseline) => write_baseline(tx, &ledger, &result_id, baseline).await,
        None => Ok(()),
    }
}

pub(in crate::store) async fn load_ledger<'a>(executor: Executor<'a>, session_id: &'a SessionId) -> Result<TurnLedger> {
    // The last six columns are read from the row of `session_id` only.
    type Columns = (
        SessionId,
        Option<SessionId>,
        i64,
        i64,
        i64,
        i64,
        i64,
        i64,
        String,
        Option<String>,
        ids::CheckoutId,
        SessionId,
        String,
        Option<String>,
        Option<SessionId>,
        Option<i64>,
    );
    let rows: Vec<Columns> = sql(
        "SELECT s.id, s.parent_id, s.inherited_turns, s.turns, s.untracked_turns,
             CAST(CASE WHEN s.activity <> 'idle' AND NOT EXISTS (
                 SELECT 1 FROM events WHERE session_id = s.id AND kind IN ('call_started', 'delegated') AND turn = s.turns
             ) THEN 1 ELSE 0 END AS BIGINT),
             s.estimated_turns, s.updated_at,
             CASE WHEN s.deleted = 1 THEN 'deleted' WHEN s.activity <> 'idle' AND s.paused_turn = s.turns THEN 'paused'
                 ELSE s.activity END,
             s.file_baselines, s.checkout_id, s.family_id, s.options, l.reverted_turns, l.initial_session_id,
             CASE WHEN s.id = own.id THEN (SELECT max(created_at) FROM restores WHERE checkout_id = own.checkout_id) END
         FROM sessions own JOIN sessions s ON s.family_id = own.family_id
         LEFT JOIN turn_ledgers l ON s.id = own.id AND l.family_id = s.family_id AND l.checkout_id = s.checkout_id
         WHERE own.id = $1",
    )
    .bind(session_id)
    .fetch_all(executor)
    .await?;
    let own_row = rows.iter().find(|(id, ..)| id == session_id).ok_or(Error::NotFound(Resource::Session))?;
    let (.., checkout_id, family_id, options, reverted_turns, initial_id, last_restore_at) = own_row.clone();

    let mut versions = BTreeMap::new();
    for (id, parent_id, inherited, turns, untracked, clean, estimated, updated_at, state, baselines, checkout, ..) in
        rows
    {
        let version = Version {
            parent_id,
            inherited_turns: inherited as u32,
            turns: (turns - clean) as u32,
            untracked_turns: untracked as u32,
            is_local: checkout == checkout_id,
            estimated_turns: estimated as u32,
            is_deleted: state == "deleted",
            is_writing: state == "running" && clean == 0,
            is_paused: state == "paused",
            has_open_turn: !matches!(state.as_str(), "idle" | "deleted") && clean == 0,
            updated_at,
            baselines: baselines.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default(),
        };
        versions.insert(id, version);
    }
    let options = serde_json::from_str(&options)?;
    let mut ledger =
        TurnLedger { options, last_restore_at, family_id, checkout_id, versions, reverted_turns: TurnSet::default() };
    ledger.reverted_turns = match (reverted_turns, initial_id) {
        (Some(stored), _) => serde_json::from_str(&stored)?,
        (None, Some(initial_id)) => ledger.get_estimated_turns().difference(&ledger.get_history_turns(&initial_id)),
        (None, None) => TurnSet::default(),
    };
    Ok(ledger)
}

async fn write_reverted_turns(
    tx: &mut Transaction,
    ledger: &TurnLedger,
    reverted: &TurnSet,
    applied: &TurnSet,
) -> Result<()> {
    let mut reverted_turns = ledger.reverted_turns.difference(applied);
    reverted_turns.extend(reverted);
    sql("INSERT INTO turn_ledgers (family_id, checkout_id, reverted_turns) VALUES ($1, $2, $3)
         ON CONFLICT (family_id, checkout_id) DO UPDATE SET reverted_turns = $3")
    .bind(&ledger.family_id)
    .bind(&ledger.checkout_id)
    .bind(serde_json::to_string(&reverted_turns)?)
    .execute(tx)
    .await
    .map(drop)
}

/// Sets what the next turn of `session_id` expects.
async fn write_baseline(
    tx: &mut Transaction,
    ledger: &TurnLedger,
    session_id: &SessionId,
    baseline: TurnSet,
) -> Result<()> {
    let version = ledger.versions.get(session_id).ok_or(Error::NotFound(Resource::Session))?;
    let mut baselines = version.baselines.clone();
    baselines.insert(version.turns + 1, baseline);
    let update = sql("UPDATE sessions SET file_baselines = $2 WHERE id = $1");
    update.bind(session_id).bind(serde_json::to_string(&baselines)?).execute(tx).await.map(drop)
}
