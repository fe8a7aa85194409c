//! Brings a version's files back before its turn.

use checkpoint::Inspected;
use events::{FileChange, FileSwitch, TurnSet};
use ids::{RestoreId, SessionId};
use protocol::model::{Failure, FailureKind};
use protocol::restore::{FileChoice, Goal};

use super::Restorer;
use super::planning::TurnDifference;
use crate::convert::IntoStored;
use crate::error::{ConflictCode, Error, Optional, Result};
use crate::id;
use crate::store::{SessionRecord, TurnLedger};

/// How the files on disk differ from those that a version expects.
pub struct Divergence {
    /// The other version whose files they are, if they are exactly one's.
    pub holder_id: Option<SessionId>,
    difference: TurnDifference,
}

pub(in crate::runtime) enum SwitchOutcome {
    Switched,
    /// Another restore or turn has the checkout, and the user need not be asked.
    Busy,
    NeedsApproval(FileSwitch),
}

impl Divergence {
    /// The number of files that differ, going by the checkpoints alone.
    pub fn count_files(&self) -> usize {
        let reversed = Vec::from_iter(self.difference.removed.changes.iter().rev().map(FileChange::reversed));
        checkpoint::net(reversed.iter().chain(&self.difference.added.changes)).len()
    }

    fn involves(&self, turns: &TurnSet) -> bool {
        [&self.difference.removed, &self.difference.added].iter().any(|side| !side.turns.intersection(turns).is_empty())
    }
}

impl Restorer {
    /// Returns `None` if the files on disk are those that `session_id` expects.
    pub async fn find_divergence(&self, session_id: &SessionId, ledger: &TurnLedger) -> Result<Option<Divergence>> {
        let (applied, expected) = (ledger.get_applied_turns(), ledger.get_expected_turns(session_id));
        let mut difference = self.load_difference(&applied, &expected).await?;
        // Open turns count even without a recorded change, since they may yet make one.
        difference.removed.turns.extend(&ledger.get_writing_turns().intersection(&applied).difference(&expected));
        let is_missing = |turn: &u32| expected.contains(session_id, *turn) && !applied.contains(session_id, *turn);
        difference.added.turns.insert(session_id, ledger.find_open_turn(session_id).filter(is_missing));
        if difference.removed.turns.is_empty() && difference.added.turns.is_empty() {
            return Ok(None);
        }
        let holder_id = ledger.find_version_expecting(&difference.removed.turns, &difference.added.turns);
        Ok(Some(Divergence { holder_id, difference }))
    }

    /// Restores the files of `session`, whose turn is paused or has not started, as far as `approved` allows.
    pub(in crate::runtime) async fn switch_files(
        &self,
        session: &SessionRecord,
        ledger: &TurnLedger,
        divergence: Divergence,
        approved: Option<&FileSwitch>,
    ) -> Result<SwitchOutcome> {
        match self.try_switch_files(session, ledger, divergence, approved).await {
            Err(Error::Conflict(ConflictCode::WorkspaceBusy, _)) => Ok(SwitchOutcome::Busy),
            Err(error @ (Error::Conflict(..) | Error::CheckoutUnavailable { .. })) => {
                let failure = Some(Failure::new(FailureKind::Internal, error.to_message()).into_stored());
                Ok(SwitchOutcome::NeedsApproval(FileSwitch { failure, ..approved.cloned().unwrap_or_default() }))
            }
            outcome => outcome,
        }
    }

    async fn try_switch_files(
        &self,
        session: &SessionRecord,
        ledger: &TurnLedger,
        divergence: Divergence,
        approved: Option<&FileSwitch>,
    ) -> Result<SwitchOutcome> {
        let is_busy = self.store.find_running_turn(&session.checkout_id, &session.id).await?.is_some();
        if is_busy && approved.is_some() {
            return Ok(SwitchOutcome::Busy);
        }
        let target = Goal::Version(session.id.clone());
        let plan = self.plan_restore(session, &target).await?;
        let files = self.inspect_files(&plan).await?;
        if files.is_empty() && !divergence.involves(&ledger.get_writing_turns()) {
            let TurnDifference { removed, added } = &divergence.difference;
            self.store.mark_turns(session, &removed.turns, &added.turns).await?;
            return Ok(SwitchOutcome::Switched);
        }
        let conflicts = Vec::from_iter(files.iter().filter(|file| file.conflict.is_some()));
        let is_exact = files.iter().all(|file| file.conflict.is_none() && !file.is_merged);
        let is_untracked = divergence.involves(&ledger.get_untracked_turns())
            || (!is_exact && divergence.involves(&ledger.get_estimated_turns()));
        let jobs = self.jobs.list_running_jobs(&session.checkout_id).await?;
        let stops_other_jobs = jobs.iter().any(|job| job.session_id != session.job_owner_id);
        let is_allowed = match approved {
            Some(approved) => conflicts.iter().all(|file| approved.conflicts.contains(&file.path)),
            None => conflicts.is_empty() && !is_busy && !is_untracked && !stops_other_jobs,
        };
        if !is_allowed {
            return Ok(SwitchOutcome::NeedsApproval(FileSwitch {
                paths: files.iter().map(|file| file.path.clone()).collect(),
                conflicts: conflicts.iter().map(|file| file.path.clone()).collect(),
                busy: is_busy,
                untracked: is_untracked,
                job_count: jobs.len() as u32,
                failure: None,
            }));
        }
        let choices = conflicts.into_iter().map(build_overwrite_choice).collect::<Result<_>>()?;
        // Undo returns to the version in which a restore began.
        let origin_id = divergence.holder_id.unwrap_or_else(|| session.id.clone());
        let origin = self.store.get_session(&origin_id).await.optional()?.unwrap_or_else(|| session.clone());
        let restore_id: RestoreId = id::generate();
        self.restore_files(&origin, &restore_id, target, choices, None).await?;
        Ok(SwitchOutcome::Switched)
    }
}

/// A file that cannot be overwritten is kept.
fn build_overwrite_choice(file: &Inspected) -> Result<FileChoice> {
    let can_overwrite = file.conflict.is_some_and(|conflict| conflict.can_overwrite());
    let overwrite = can_overwrite.then(|| serde_json::to_string(&file.current)).transpose()?;
    Ok(FileChoice { path: file.path.clone(), overwrite, hunks: Vec::new() })
}
