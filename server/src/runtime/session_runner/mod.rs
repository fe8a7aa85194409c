//! The one task that runs a session: it finishes what a crash left, then runs a turn for each prompt.

mod config;
mod dependencies;
mod log;
mod prompts;
mod subagents;
mod version_files;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use events::Command;
use ids::SessionId;
use protocol::model::{Failure, FailureKind};
use tokio_util::sync::CancellationToken;

use self::config::SessionConfig;
pub(super) use self::dependencies::RunnerDependencies;
use self::log::SessionLog;
use self::subagents::Subagents;
use super::runners::RunnerHandle;
use crate::agent::{Agent, EventLog, OpenTurn, TurnOutcome};
use crate::error::{Error, Optional, Result};
use crate::store::{PendingCommand, SessionRecord, Store};

/// Between attempts to start a turn, which fail while files are being restored.
const START_RETRY_DELAY: Duration = Duration::from_millis(50);
const STOP_CHECK_RETRY_DELAY: Duration = Duration::from_millis(500);

pub(super) async fn run(
    dependencies: Arc<RunnerDependencies>,
    session_id: SessionId,
    handle: Arc<RunnerHandle>,
) -> Result<()> {
    let store = &dependencies.store;
    let session = store.get_session(&session_id).await?;
    if !session.is_leased_here {
        return Ok(());
    }
    let mut log = SessionLog::open(&dependencies, &session, &handle).await?;
    if log.get_history().open_turn.as_ref().is_some_and(|turn| !turn.can_resume()) {
        log.end_turn(TurnOutcome::Interrupted).await?;
    }
    // A turn that an earlier runner started is always checked.
    let mut needs_file_check = session.delegator_id.is_none();
    while !dependencies.tasks.shutdown.is_cancelled() {
        if let Some(turn) = log.get_history().open_turn.as_ref().map(|turn| turn.number) {
            run_turn(&dependencies, &session, &handle, &mut log, turn, needs_file_check).await?;
            continue;
        }
        let commands = store.list_pending_commands(&session_id).await?;
        if let Some(prompt) = commands.iter().find(|pending| matches!(pending.command, Command::Prompt { .. })) {
            needs_file_check = start_turn(&dependencies, &session, &mut log, prompt.clone()).await?;
            if log.get_history().open_turn.is_none() {
                tokio::time::sleep(START_RETRY_DELAY).await;
            }
            continue;
        }
        // The remaining commands are stops and answers for turns that have ended.
        for stale in &commands {
            store.update_pending_command(stale, None).await?;
        }
        if store.release_lease(&session_id).await? {
            log.close();
            break;
        }
    }
    Ok(())
}

/// Returns whether the turn must check that the files are its version's.
async fn start_turn(
    dependencies: &RunnerDependencies,
    session: &SessionRecord,
    log: &mut SessionLog<'_>,
    pending: PendingCommand,
) -> Result<bool> {
    if session.delegator_id.is_some() {
        return log.start_turn(pending, None, true).await.map(|()| false);
    }
    let ledger = dependencies.store.load_turn_ledger(&session.id).await?;
    let needs_file_check = version_files::needs_file_check(&ledger, log.get_history());
    let reads_files = matches!(&pending.command, Command::Prompt { prompt, .. } if prompts::reads_files(&prompt.text));
    let can_read_references =
        !(needs_file_check && reads_files) || version_files::switch_before_turn(dependencies, session, &ledger).await?;
    log.start_turn(pending, Some(ledger.options), can_read_references).await?;
    Ok(needs_file_check)
}

async fn run_turn(
    dependencies: &RunnerDependencies,
    session: &SessionRecord,
    handle: &RunnerHandle,
    log: &mut SessionLog<'_>,
    turn: u32,
    needs_file_check: bool,
) -> Result<()> {
    let RunnerDependencies { store, tasks, inbox, .. } = dependencies;
    let stop = tasks.shutdown.child_token();
    // A subagent uses its parent's environment, so the jobs that it starts are listed and ended there.
    let environment_owner = match &session.delegator_id {
        Some(parent_id) => &store.get_session(parent_id).await?,
        None => session,
    };
    let outcome = match dependencies.environments.open_environment(environment_owner).await {
        Ok(environment) => {
            let config = SessionConfig::new(dependencies, session);
            let subagents = Subagents { store, inbox, shutdown: &tasks.shutdown, handle, parent_id: &session.id, turn };
            let run_agent = async {
                if needs_file_check {
                    log.prepare_files(&stop).await?;
                }
                Agent::new(log, &config, &*dependencies.models, &subagents, environment, stop.clone()).run().await
            };
            tokio::select! {
                outcome = run_agent => outcome?,
                never = watch_for_stop(store, &session.id, turn, handle, &stop) => match never {},
            }
        }
        Err(error @ Error::CheckoutUnavailable { .. }) => {
            TurnOutcome::Failed(Failure::new(FailureKind::Internal, error.to_message()))
        }
        Err(error) => return Err(error),
    };
    let is_completed = matches!(outcome, TurnOutcome::Completed);
    match outcome {
        TurnOutcome::Stopped if tasks.shutdown.is_cancelled() => {
            if !log.get_history().open_turn.as_ref().is_some_and(OpenTurn::can_resume) {
                log.end_turn(TurnOutcome::Interrupted).await?;
            }
        }
        outcome => log.end_turn(outcome).await?,
    }
    if is_completed && turn == 1 && session.delegator_id.is_none() {
        tasks.spawn_until_shutdown(dependencies.titles.clone().generate_title(session.id.clone()));
    }
    Ok(())
}

/// Cancels `stop` when the user stops `turn`, or when this server loses the lease.
async fn watch_for_stop(
    store: &Store,
    session_id: &SessionId,
    turn: u32,
    handle: &RunnerHandle,
    stop: &CancellationToken,
) -> Infallible {
    let should_stop = async || -> Result<bool> {
        let commands = store.list_pending_commands(session_id).await?;
        Ok(commands.iter().any(|pending| pending.command == Command::Stop { turn })
            || store.get_session(session_id).await.optional()?.is_none_or(|session| !session.is_leased_here))
    };
    let mut woken = handle.wake.subscribe();
    loop {
        match should_stop().await {
            Ok(true) => stop.cancel(),
            Ok(false) => {}
            Err(error) => {
                tracing::warn!(%session_id, error = error.format_chain(), "failed to check for a stop; retrying");
                tokio::time::sleep(STOP_CHECK_RETRY_DELAY).await;
                continue;
            }
        }
        // `handle` holds the sender, so this cannot fail.
        let _ = woken.changed().await;
    }
}
