//! Makes a turn run on its own version's files, or asks the user.

use std::time::Duration;

use events::{Approval, ApprovalTarget, Decision, Event, UserInputRequest};
use tokio_util::sync::CancellationToken;

use super::dependencies::RunnerDependencies;
use super::log::SessionLog;
use crate::agent::{EventLog, FileNotices, History, OpenTurn};
use crate::error::Result;
use crate::id;
use crate::runtime::restores::SwitchOutcome;
use crate::store::{SessionRecord, TurnLedger};

/// Between attempts to restore while another turn or restore has the checkout.
const BUSY_RETRY_DELAY: Duration = Duration::from_millis(200);

/// Whether the next turn may need a restore, or the model a notice of one.
pub(super) fn needs_file_check(ledger: &TurnLedger, history: &History) -> bool {
    let has_new_restore = ledger.last_restore_at.zip(history.informed_at).is_some_and(|(restore, seen)| restore > seen);
    has_new_restore || ledger.can_diverge()
}

/// For a prompt that reads files as its turn starts. Returns whether the files are the session's now.
pub(super) async fn switch_before_turn(
    dependencies: &RunnerDependencies,
    session: &SessionRecord,
    ledger: &TurnLedger,
) -> Result<bool> {
    let restorer = &dependencies.restorer;
    let Some(divergence) = restorer.find_divergence(&session.id, ledger).await? else { return Ok(true) };
    Ok(matches!(restorer.switch_files(session, ledger, divergence, None).await?, SwitchOutcome::Switched))
}

/// Runs when a turn starts or resumes. Returns what the model must be told of the files, or `None` after a stop.
pub(super) async fn prepare_files(
    dependencies: &RunnerDependencies,
    session: &SessionRecord,
    log: &mut SessionLog<'_>,
    stop: &CancellationToken,
) -> Result<Option<FileNotices>> {
    let needs_files = log.get_history().open_turn.as_ref().is_some_and(OpenTurn::needs_version_files);
    if needs_files && !switch_during_turn(dependencies, session, log, stop).await? {
        return Ok(None);
    }
    let RunnerDependencies { store, restorer, .. } = dependencies;
    let ledger = store.load_turn_ledger(&session.id).await?;
    let (history, expected) = (ledger.get_history_turns(&session.id), ledger.get_expected_turns(&session.id));
    let difference = restorer.load_difference(&history, &expected).await?;
    let mut notices = FileNotices::default();
    notices.describe_difference(&difference.removed.changes, &difference.added.changes);
    let restores = store.list_restores_affecting(session, log.get_history().informed_at).await?;
    let changes = restores.iter().flat_map(|restore| &restore.journal.changes);
    let has_stopped_jobs = restores.iter().any(|restore| restore.effect.stopped_job_count > 0);
    notices.describe_restores(
        changes,
        restores.iter().flat_map(|restore| &restore.effect.kept_paths),
        has_stopped_jobs,
    );
    Ok(Some(notices))
}

/// Returns false if `stop` was cancelled first.
async fn switch_during_turn(
    dependencies: &RunnerDependencies,
    session: &SessionRecord,
    log: &mut SessionLog<'_>,
    stop: &CancellationToken,
) -> Result<bool> {
    let RunnerDependencies { store, restorer, .. } = dependencies;
    loop {
        let turn = log.get_history().open_turn.as_ref();
        if let Some(request) = turn.and_then(OpenTurn::find_unanswered_request).cloned() {
            log.wait_for_answer(&request, stop).await?;
        }
        if stop.is_cancelled() {
            return Ok(false);
        }
        let answer = log.get_history().open_turn.as_ref().and_then(OpenTurn::find_file_switch_answer);
        let ledger = store.load_turn_ledger(&session.id).await?;
        let is_paused = ledger.is_paused(&session.id);
        let is_busy = match (restorer.find_divergence(&session.id, &ledger).await?, answer) {
            (_, Some((_, Decision::Deny))) => match store.resume_turn(session, true).await? {
                true => return Ok(true),
                false => true,
            },
            (None, _) if !is_paused => return Ok(true),
            // The next iteration checks again, since any restore could run until now.
            (None, _) => !store.resume_turn(session, false).await?,
            (Some(_), _) if !is_paused => store.pause_turn(&session.id).await.map(|()| false)?,
            (Some(divergence), answer) => {
                let approved = answer.map(|(switch, _)| switch);
                match restorer.switch_files(session, &ledger, divergence, approved.as_ref()).await? {
                    SwitchOutcome::Switched => false,
                    SwitchOutcome::Busy => true,
                    SwitchOutcome::NeedsApproval(switch) => {
                        let target = ApprovalTarget::VersionFiles(switch);
                        let request = UserInputRequest::Approval(Approval { id: id::generate(), target, kind: None });
                        log.append(vec![Event::UserInputRequested { call_id: None, request }], Vec::new()).await?;
                        false
                    }
                }
            }
        };
        if is_busy {
            stop.run_until_cancelled(tokio::time::sleep(BUSY_RETRY_DELAY)).await;
        }
    }
}
