//! Which recorded changes a restore reverses and reapplies: the difference between two sets of turns.

use std::path::PathBuf;

use checkpoint::{Inspected, Plan};
use events::{Event, FileChange, RestoreEffect, TurnSet};
use ids::{RestoreId, SessionId};
use protocol::files::Gap;
use protocol::messages;
use protocol::restore::Goal;

use super::{Restorer, convert_error};
use crate::convert::IntoApi;
use crate::error::{ConflictCode, Error, Optional, Resource, Result};
use crate::store::{LedgerUpdate, Restore, SessionRecord, TurnLedger};

pub struct RestorePlan {
    pub root: PathBuf,
    pub plan: Plan,
    pub omissions: Vec<Gap>,
    /// The session that the files belong to afterwards.
    pub result_id: SessionId,
    pub(super) ledger_update: LedgerUpdate,
}

/// The checkpoints of a set of turns.
#[derive(Default)]
pub struct TurnChanges {
    /// Oldest first.
    pub changes: Vec<FileChange>,
    pub omissions: Vec<Gap>,
    /// The turns that changed a file.
    pub turns: TurnSet,
}

/// The changes between two sets of turns.
pub struct TurnDifference {
    /// Those of the turns that only the first set has.
    pub removed: TurnChanges,
    pub added: TurnChanges,
}

/// The state to which a [`Goal`] leads.
struct Destination {
    /// The turns to bring the files to, before `final_changes`.
    turns: TurnSet,
    final_changes: Vec<FileChange>,
    /// The applied turns after `final_changes`.
    final_turns: TurnSet,
    baseline: Option<TurnSet>,
    result_id: SessionId,
}

impl Destination {
    fn new(turns: TurnSet, result_id: &SessionId) -> Self {
        let (final_turns, result_id) = (turns.clone(), result_id.clone());
        Self { turns, final_changes: Vec::new(), final_turns, baseline: None, result_id }
    }
}

impl Restorer {
    pub async fn plan_restore(&self, session: &SessionRecord, target: &Goal) -> Result<RestorePlan> {
        let root = self.environments.open_checkout(&session.checkout_id).await?.root.root().to_owned();
        let ledger = self.store.load_turn_ledger(&session.id).await?;
        let Destination { turns, final_changes, final_turns, baseline, result_id } = match target {
            Goal::BeforeTurn(turn) if !(1..=session.turns + 1).contains(turn) => {
                return Err(Error::NotFound(Resource::Turn));
            }
            Goal::BeforeTurn(turn) => {
                let turns = ledger.get_expected_turns_before(&session.id, *turn);
                Destination { baseline: Some(turns.clone()), ..Destination::new(turns, &session.id) }
            }
            Goal::Version(version_id) => {
                self.check_version(session, version_id).await?;
                Destination::new(ledger.get_expected_turns(version_id), version_id)
            }
            Goal::Undo(restore_id) => self.resolve_undo(session, &ledger, restore_id).await?,
        };
        let before = ledger.get_applied_turns();
        let TurnDifference { removed, mut added } = self.load_difference(&before, &turns).await?;
        added.changes.extend(final_changes);
        let ledger_update =
            LedgerUpdate { before, after: final_turns, baseline, kept_paths: Vec::new(), stopped_job_count: 0 };
        Ok(tokio::task::spawn_blocking(move || {
            let (mut plan, mut omissions) = (Plan::new(&removed.changes, &added.changes), removed.omissions);
            Gap::merge(&mut omissions, added.omissions);
            Gap::merge(&mut omissions, plan.spare_excluded(&root).into_api());
            RestorePlan { root, plan, omissions, result_id, ledger_update }
        })
        .await?)
    }

    pub async fn inspect_files(&self, plan: &RestorePlan) -> Result<Vec<Inspected>> {
        let (root, plan, mut lookup) = (plan.root.clone(), plan.plan.clone(), self.store.create_merge_lookup());
        tokio::task::spawn_blocking(move || plan.inspect(&root, &mut lookup)).await?.map_err(convert_error)
    }

    pub async fn load_difference(&self, from: &TurnSet, to: &TurnSet) -> Result<TurnDifference> {
        Ok(TurnDifference {
            removed: self.load_turn_changes(&from.difference(to)).await?,
            added: self.load_turn_changes(&to.difference(from)).await?,
        })
    }

    async fn load_turn_changes(&self, turns: &TurnSet) -> Result<TurnChanges> {
        let mut checkpoints = Vec::new();
        for (session_id, numbers) in turns.iter() {
            let Some((&first, &last)) = numbers.first().zip(numbers.last()) else { continue };
            // Time orders the sessions. Within one, the log's order holds even if the clock went back.
            let mut time = 0;
            self.environments.store_job_changes(session_id).await?;
            for entry in self.store.list_checkpoints(session_id, first..=last).await? {
                time = entry.at.max(time);
                if let Event::FilesChanged(checkpoint) = entry.event
                    && numbers.contains(&entry.turn)
                {
                    checkpoints.push(((time, entry.seq), session_id, entry.turn, checkpoint));
                }
            }
        }
        checkpoints.sort_by_key(|(order, ..)| *order);
        let mut loaded = TurnChanges::default();
        for (_, session_id, turn, checkpoint) in checkpoints {
            loaded.turns.insert(session_id, (!checkpoint.changes.is_empty()).then_some(turn));
            loaded.changes.extend(checkpoint.changes);
            Gap::merge(&mut loaded.omissions, checkpoint.omissions.into_api());
        }
        Ok(loaded)
    }

    async fn check_version(&self, session: &SessionRecord, version_id: &SessionId) -> Result<()> {
        // Postgres fails on a NUL.
        let version =
            if version_id.contains('\0') { None } else { self.store.get_session(version_id).await.optional()? };
        let version = version
            .filter(|version| version.family_id == session.family_id && version.user_id == session.user_id)
            .ok_or(Error::NotFound(Resource::Version))?;
        if version.checkout_id != session.checkout_id {
            return Err(Error::Invalid(messages::version_in_other_workspace()));
        }
        Ok(())
    }

    /// Reverses the restore's journal, which has what it overwrote. An undo that leads to another version first
    /// returns to the turns that the restore left, so that no later turn of the version being left stays on disk.
    async fn resolve_undo(&self, session: &SessionRecord, ledger: &TurnLedger, id: &RestoreId) -> Result<Destination> {
        let is_related = |restore: &Restore| [&restore.session_id, &restore.result_id].contains(&&session.id);
        let restore = self.store.find_restore(id).await?.filter(is_related);
        let restore = restore.ok_or(Error::NotFound(Resource::Restore))?;
        if restore.is_undone {
            return Err(Error::Conflict(ConflictCode::AlreadyUndone, messages::restore_already_undone()));
        }
        let (turns, final_turns, baseline) = match self.store.find_restore_effect(id).await? {
            // Within one version, its later turns stay.
            Some(RestoreEffect { before, after, previous_baseline, .. }) if restore.session_id == restore.result_id => {
                let applied = ledger.get_applied_turns();
                let mut final_turns = applied.difference(&after.difference(&before));
                final_turns.extend(&before.difference(&after));
                let baseline = previous_baseline.map(|mut baseline| {
                    baseline.extend(&ledger.get_expected_turns(&restore.result_id).difference(&after));
                    baseline
                });
                (applied, final_turns, baseline)
            }
            None if restore.session_id == restore.result_id => {
                (ledger.get_applied_turns(), ledger.get_applied_turns(), None)
            }
            Some(effect) => (effect.after, effect.before, effect.previous_baseline),
            None => {
                let estimated = ledger.get_estimated_turns();
                let origin_turns = ledger.get_history_turns(&restore.session_id).intersection(&estimated);
                (ledger.get_applied_turns().intersection(&estimated), origin_turns, None)
            }
        };
        let origin = self.store.get_session(&restore.session_id).await.optional()?;
        let result_id = if origin.is_some() { restore.session_id } else { session.id.clone() };
        let final_changes = restore.journal.changes.iter().rev().map(FileChange::reversed).collect();
        Ok(Destination { turns, final_changes, final_turns, baseline, result_id })
    }
}
