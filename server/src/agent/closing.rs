//! The events that end a turn.

use checkpoint::Boundary;
use events::{CallResult, Checkpoint, CheckpointOmission, Event, OmissionReason, Partial, Reply, TurnStatus};
use protocol::model::Failure;

use super::EventLog;
use super::open_turn::OpenTurn;
use super::recording::build_checkpoint;
use crate::convert::IntoStored;
use crate::error::Result;
use crate::tools::ExecutionEnvironment;

#[derive(Debug)]
pub enum TurnOutcome {
    Completed,
    Stopped,
    Interrupted,
    Failed(Failure),
}

/// Ends the open turn, with the changes that no call has recorded: those of jobs, of logs and databases, and of a call
/// that a crash interrupted. `environment` is `None` if there are none.
pub async fn close_turn(
    log: &mut dyn EventLog,
    environment: Option<&ExecutionEnvironment>,
    outcome: TurnOutcome,
    partial: Partial,
) -> Result<()> {
    let Some(turn) = &log.get_history().open_turn else { return Ok(()) };
    let Some(environment) = environment else {
        let events = build_closing_events(turn, outcome, partial, None);
        return log.append(events, Vec::new()).await;
    };
    let collector = environment.recorder.lock_collector().await;
    let (record, receipt) = collector.collect_changes(Boundary::Turn).await?;
    let interrupted_call = turn.calls_awaiting_checkpoint.last().filter(|_| receipt.has_journal).cloned();
    let is_needed = interrupted_call.is_some() || !record.changes.is_empty() || !record.omissions.is_empty();
    let (checkpoint, blobs) = build_checkpoint(log, interrupted_call.unwrap_or_default(), record).await?;
    let events = build_closing_events(turn, outcome, partial, is_needed.then_some(checkpoint));
    log.append(events, blobs).await?;
    Ok(collector.acknowledge_changes(receipt).await?)
}

/// Keeps the output that had streamed, and gives every call its result.
pub fn build_closing_events(
    turn: &OpenTurn,
    outcome: TurnOutcome,
    partial: Partial,
    checkpoint: Option<Checkpoint>,
) -> Vec<Event> {
    let mut events = Vec::new();
    if !(partial.text.is_empty() && partial.reasoning.is_empty()) {
        let reply = Reply { text: partial.text.clone(), reasoning: partial.reasoning.clone(), ..Reply::default() };
        events.push(Event::Replied { reply, cut_off: false, metrics: None });
    }
    let recorded_call = checkpoint.as_ref().map(|checkpoint| checkpoint.call_id.clone());
    events.extend(checkpoint.map(Event::FilesChanged));
    for call_id in turn.calls_awaiting_checkpoint.iter().filter(|id| Some(*id) != recorded_call.as_ref()).cloned() {
        let omissions = vec![CheckpointOmission { reason: OmissionReason::Failed, path: None }];
        events.push(Event::FilesChanged(Checkpoint { call_id, omissions, ..Checkpoint::default() }));
    }
    for open in &turn.open_calls {
        let result = if open.is_running {
            let output = sandbox::strip_ansi(partial.get_call_output(&open.call.id));
            let text = format!("{output}\nThe server stopped during this call, so its outcome is unknown.");
            CallResult::error(text.trim_start())
        } else {
            CallResult::error("Not run: the turn ended first.")
        };
        events.push(Event::CallFinished { call_id: open.call.id.clone(), result });
    }
    let (status, failure) = match outcome {
        TurnOutcome::Completed => (TurnStatus::Completed, None),
        TurnOutcome::Stopped => (TurnStatus::Stopped, None),
        TurnOutcome::Interrupted => (TurnStatus::Interrupted, None),
        TurnOutcome::Failed(failure) => (TurnStatus::Failed, Some(failure.into_stored())),
    };
    events.push(Event::TurnEnded { status, failure });
    events
}
