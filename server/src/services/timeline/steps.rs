//! When each step of a turn began and ended: a pure fold of its events.

use std::collections::HashMap;

use events::{CallResult, Entry, Event, RequestMetrics, UserInputRequest};
use ids::CallId;
use protocol::prompt::summary_focus;
use protocol::timeline::{StepKind, TimedStep, TimedTurn};
use protocol::turn::Call;

use crate::convert::IntoApi;
use crate::{text, view};

const PROMPT_CHARS: usize = 160;

/// `entries` are one turn's. A question that is still open has waited until `now`.
pub fn time_steps(entries: &[Entry], now: i64) -> TimedTurn {
    let first = &entries[0];
    let prompt = first.event.prompt().map_or("", |prompt| &prompt.text);
    let mut fold = Fold { started_at: first.at, free_at: first.at, ..Fold::default() };
    fold.only_compacts = summary_focus(prompt).is_some();
    entries.iter().for_each(|entry| fold.apply(entry));
    let mut last_at = entries.last().unwrap_or(first).at;
    if fold.question.is_some() {
        last_at = last_at.max(now);
        fold.end_wait(last_at);
    }
    fold.steps.sort_by_key(|step| step.offset_ms);
    TimedTurn {
        number: first.turn,
        prompt: text::excerpt(prompt, PROMPT_CHARS),
        started_at: first.at,
        duration_ms: span(first.at, last_at),
        steps: fold.steps,
    }
}

/// Clocks can be set back.
fn span(from: i64, to: i64) -> u64 {
    to.saturating_sub(from).max(0) as u64
}

#[derive(Default)]
struct Fold {
    steps: Vec<TimedStep>,
    started_at: i64,
    only_compacts: bool,
    /// When the agent last finished something. A step whose start is not logged began then.
    free_at: i64,
    /// The calls of the latest reply, and the start of those that logged one.
    calls: HashMap<CallId, (Call, Option<i64>)>,
    /// The start and the end of the latest call. Those that ran with it were logged with it.
    batch: Option<(i64, i64)>,
    /// The index of the step that waits.
    question: Option<usize>,
    /// The latest event is the output of a request that never finished.
    is_request_unfinished: bool,
}

impl Fold {
    fn apply(&mut self, entry: &Entry) {
        let is_request_unfinished = std::mem::take(&mut self.is_request_unfinished);
        match &entry.event {
            Event::Replied { reply, metrics, .. } => {
                self.add_request(entry, StepKind::Model, metrics.as_ref());
                self.calls =
                    reply.calls.iter().map(|call| (call.id.clone(), (view::summarize_call(call), None))).collect();
                self.is_request_unfinished = metrics.is_none();
            }
            Event::Compacted(compaction) => self.add_request(entry, StepKind::Compaction, Some(&compaction.metrics)),
            Event::UserInputRequested { request, .. } => {
                self.question = Some(self.steps.len());
                let name = if matches!(request, UserInputRequest::Survey(_)) { "survey" } else { "approval" };
                self.add(entry, StepKind::Waiting, entry.at).name = name.to_owned();
            }
            Event::UserInputReceived { .. } => self.end_wait(entry.at),
            Event::CallStarted { call_id } => {
                self.calls.entry(call_id.clone()).and_modify(|(_, start)| *start = Some(entry.at));
            }
            Event::SubagentStarted(subagent) => {
                if let Some((call, start)) = self.calls.get_mut(&subagent.call_id) {
                    (call.subagent, *start) = (Some(subagent.session_id.clone()), Some(entry.at));
                }
            }
            Event::CallFinished { call_id, result } => self.add_call(entry, call_id, result),
            Event::TurnEnded { failure, .. } => {
                self.end_wait(entry.at);
                if failure.is_some() && !is_request_unfinished {
                    let kind = if self.only_compacts { StepKind::Compaction } else { StepKind::Model };
                    self.add_request(entry, kind, None);
                }
                if let Some(step) = self.steps.last_mut().filter(|_| failure.is_some()) {
                    step.failed = true;
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, entry: &Entry, kind: StepKind, start: i64) -> &mut TimedStep {
        (self.free_at, self.batch) = (entry.at, None);
        self.steps.push_mut(TimedStep {
            seq: entry.seq,
            kind,
            name: String::new(),
            target: String::new(),
            offset_ms: span(self.started_at, start),
            duration_ms: span(start, entry.at),
            wait_ms: 0,
            usage: None,
            failed: false,
            subagent: None,
        })
    }

    fn add_request(&mut self, entry: &Entry, kind: StepKind, metrics: Option<&RequestMetrics>) {
        let taken = metrics.map_or(u64::MAX, |metrics| metrics.wait_ms.saturating_add(metrics.output_ms));
        let step = self.add(entry, kind, entry.at.saturating_sub_unsigned(taken).max(self.free_at));
        if let Some(metrics) = metrics {
            (step.name, step.usage, step.wait_ms) =
                (metrics.model.clone(), metrics.usage.into_api(), metrics.wait_ms.min(step.duration_ms));
        }
    }

    fn add_call(&mut self, entry: &Entry, call_id: &CallId, result: &CallResult) {
        let Some((call, logged_start)) = self.calls.remove(call_id) else { return };
        self.end_wait(entry.at);
        let batch_start = self.batch.filter(|&(_, end)| end == entry.at).map(|(start, _)| start);
        let start = logged_start.or(batch_start).unwrap_or(self.free_at);
        let step = self.add(entry, if call.subagent.is_some() { StepKind::Subagent } else { StepKind::Tool }, start);
        (step.name, step.target, step.failed) = (call.tool, call.target, result.failed);
        (step.subagent, step.usage) = (call.subagent, result.subagent_usage.and_then(|total| total.usage).into_api());
        self.batch = logged_start.is_none().then_some((start, entry.at));
    }

    fn end_wait(&mut self, at: i64) {
        if let Some(step) = self.question.take().map(|index| &mut self.steps[index]) {
            step.duration_ms = span(self.started_at, at).saturating_sub(step.offset_ms);
            self.free_at = at;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn calls_that_ran_together_overlap_and_waiting_is_no_part_of_a_call() {
        let call = |id| json!({ "id": id, "name": id, "arguments": "{}" });
        let finished = |id| json!({ "call_finished": { "call_id": id, "result": {} } });
        let metrics = json!({ "model": "m", "wait_ms": 30, "output_ms": 60, "context_tokens": 0 });
        let approval = json!({ "id": "a", "subject": { "step_limit": { "steps": 1 } } });
        let asked = json!({ "asked": { "call_id": "bash", "ask": { "approval": approval } } });
        let calls = [call("read"), call("grep"), call("bash")];
        let events = [
            (1_000, json!({ "turn_started": { "text": "Go", "author": { "id": "u", "name": "U" } } })),
            (1_100, json!({ "replied": { "reply": { "calls": calls }, "cut_off": false, "cost": metrics } })),
            (1_150, finished("read")),
            (1_150, finished("grep")),
            (1_160, asked),
            (
                1_900,
                json!({ "answered": { "ask_id": "a", "response": { "approval": { "approval_id": "a", "decision": "deny" } } } }),
            ),
            (1_905, finished("bash")),
        ];
        let entry = |(seq, (at, event))| Entry { seq, turn: 1, at, event: serde_json::from_value(event).unwrap() };
        let entries: Vec<Entry> = (1..).zip(events).map(entry).collect();
        let bars = |entries, now| {
            let bar = |step: TimedStep| format!("{} {}+{}", step.name, step.offset_ms, step.duration_ms);
            time_steps(entries, now).steps.into_iter().map(bar).collect::<Vec<_>>()
        };
        assert_eq!(bars(&entries, 9_000), ["m 10+90", "read 100+50", "grep 100+50", "approval 160+740", "bash 900+5"]);
        assert_eq!(bars(&entries[..5], 9_000)[3], "approval 160+7840");
    }
}
