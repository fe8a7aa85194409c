//! One turn, folded from its events. Every step is a [`Change`], so watchers can follow along.

use std::collections::{HashMap, HashSet};

use events::{Checkpoint, Entry, Event, RequestMetrics, SubagentUsage, SurveyOutcome, UserInputResponse};
use ids::{CallId, InputRequestId};
use protocol::files::{ChangedFiles, Gap};
use protocol::html::{Html, HtmlPatch};
use protocol::model::Failure;
use protocol::turn::{Call, CallStatus, Change, Item, Turn, TurnStats, TurnStatus};

use super::stream::Streamed;
use super::{call, input};
use crate::convert::{IntoApi, IntoStored};
use crate::tools;

pub struct TurnView {
    pub(super) turn: Turn,
    pub(super) streamed: Option<Streamed>,
    /// Calls that become steps only if they fail.
    unlisted: Vec<Call>,
    /// Started calls whose checkpoint is missing. Each shows as running until it arrives, so that its detail is
    /// complete once it has ended. The value is whether the call failed, if its result came first.
    awaiting_checkpoint: HashMap<CallId, Option<bool>>,
    /// What watchers have yet to receive. None while nobody watches.
    changes: Option<Vec<Change>>,
}

impl TurnView {
    /// None unless `entry` starts a turn.
    pub fn start(entry: &Entry) -> Option<Self> {
        let Event::TurnStarted(prompt) = &entry.event else { return None };
        let turn = Turn {
            number: entry.turn,
            status: TurnStatus::Running,
            prompt: prompt.text.clone(),
            attachments: prompt.attachments.clone().into_api(),
            author: prompt.author.clone().into_api(),
            options: prompt.options.clone().into_api(),
            reply: String::new(),
            chips: Vec::new(),
            survey: None,
            items: Vec::new(),
            todos: Vec::new(),
            files: ChangedFiles::default(),
            stats: TurnStats::default(),
            retry: None,
            failure: None,
            started_at: entry.at,
            ended_at: None,
        };
        Some(Self { turn, streamed: None, unlisted: Vec::new(), awaiting_checkpoint: HashMap::new(), changes: None })
    }

    pub fn turn(&self) -> &Turn {
        &self.turn
    }

    pub fn into_turn(self) -> Turn {
        self.turn
    }

    /// The changes since the last call. The first call starts collecting them.
    pub fn take_changes(&mut self) -> Vec<Change> {
        self.changes.replace(Vec::new()).unwrap_or_default()
    }

    pub fn apply(&mut self, entry: Entry) {
        if let Event::Replied { reply, .. } = &entry.event {
            self.finalize_stream(reply);
        }
        self.discard_streamed();
        self.clear_retry();
        match entry.event {
            Event::Steered(prompt) => {
                self.push(Item::Steer {
                    text: prompt.text,
                    attachments: prompt.attachments.into_api(),
                    author: prompt.author.into_api(),
                });
                self.change(Change::Chips(Vec::new()));
            }
            Event::Replied { reply, cut_off, metrics } => {
                if cut_off {
                    self.push(Item::CutOff);
                }
                for call in reply.calls.iter().map(call::summarize_call) {
                    if tools::is_step(&call.tool) {
                        self.push(Item::Call(call));
                    } else {
                        self.unlisted.push(call);
                    }
                }
                metrics.into_iter().for_each(|metrics| self.add_metrics(metrics));
            }
            Event::UserInputRequested { call_id, request } => {
                self.unlisted.retain(|call| Some(&call.id) != call_id.as_ref());
                self.push(input::render_request(request));
                self.change(Change::Status(TurnStatus::Waiting));
            }
            Event::UserInputReceived { request_id, response } => {
                self.record_response(&request_id, response);
                self.change(Change::Status(TurnStatus::Running));
            }
            Event::CallStarted { call_id } => {
                self.awaiting_checkpoint.insert(call_id.clone(), None);
                self.set_call_status(&call_id, CallStatus::Running);
            }
            Event::CallFinished { call_id, result } if self.awaiting_checkpoint.contains_key(&call_id) => {
                self.awaiting_checkpoint.insert(call_id, Some(result.failed));
            }
            Event::SubagentStarted(subagent) => self.update_call(&subagent.call_id, |call| {
                (call.status, call.subagent) = (CallStatus::Running, Some(subagent.session_id));
            }),
            Event::CallFinished { call_id, result } => {
                self.finish_call(&call_id, result.failed);
                if let Some(added) = result.subagent_usage {
                    self.change(Change::Stats(self.sum_stats(added)));
                }
            }
            Event::FilesChanged(checkpoint) => self.add_files(checkpoint),
            Event::Suggested(chips) => self.change(Change::Chips(chips.into_api())),
            Event::TodosSet(todos) => self.change(Change::Todos(todos.into_api())),
            Event::Compacted(compaction) => {
                self.push(Item::Compaction(render::markdown(&compaction.summary)));
                self.add_metrics(compaction.metrics);
            }
            Event::TurnEnded { status, failure } => self.end_turn(status.into_api(), failure.into_api(), entry.at),
            Event::TurnStarted(_) | Event::Prefix(_) | Event::ContextUpdate { .. } => {}
        }
    }

    fn record_response(&mut self, request_id: &InputRequestId, response: UserInputResponse) {
        let is_request = |item: &Item| match item {
            Item::Survey { survey, .. } => survey.id == *request_id,
            Item::Approval { approval, .. } => approval.id == *request_id,
            _ => false,
        };
        self.update_item(is_request, |item| match (item, response) {
            (Item::Survey { outcome, .. }, UserInputResponse::Survey(given)) => *outcome = Some(given.into_api()),
            (Item::Approval { verdict, .. }, UserInputResponse::Approval(given)) => *verdict = Some(given.into_api()),
            _ => {}
        });
    }

    fn finish_call(&mut self, id: &CallId, failed: bool) {
        let status = match (failed, self.turn.status) {
            (false, _) => CallStatus::Done,
            (true, TurnStatus::Waiting) => CallStatus::Abandoned,
            (true, _) => CallStatus::Failed,
        };
        match self.unlisted.iter().position(|call| call.id == *id).map(|index| self.unlisted.remove(index)) {
            Some(call) if status == CallStatus::Failed => drop(self.push(Item::Call(Call { status, ..call }))),
            Some(_) => {}
            None => self.set_call_status(id, status),
        }
    }

    fn set_call_status(&mut self, id: &CallId, status: CallStatus) {
        self.update_call(id, |call| (call.status, call.live_output) = (status, Html::default()));
    }

    pub(super) fn update_call(&mut self, id: &CallId, update: impl FnOnce(&mut Call)) {
        self.update_item(
            |item| matches!(item, Item::Call(call) if call.id == *id),
            |item| {
                if let Item::Call(call) = item {
                    update(call);
                }
            },
        );
    }

    fn add_files(&mut self, checkpoint: Checkpoint) {
        if let Some(Some(failed)) = self.awaiting_checkpoint.remove(&checkpoint.call_id) {
            self.finish_call(&checkpoint.call_id, failed);
        }
        if checkpoint.changes.is_empty() && checkpoint.omissions.is_empty() {
            return;
        }
        let ChangedFiles { mut files, mut gaps } = std::mem::take(&mut self.turn.files);
        let touched: HashSet<&str> = checkpoint.changes.iter().map(|change| change.path.as_str()).collect();
        files.retain(|file| !touched.contains(file.path.as_str()));
        files.extend(checkpoint.totals.into_api());
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Gap::merge(&mut gaps, checkpoint.omissions.into_api());
        self.change(Change::Files(ChangedFiles { files, gaps }));
    }

    fn add_metrics(&mut self, metrics: RequestMetrics) {
        let stats = self.sum_stats(SubagentUsage::from(&metrics));
        self.change(Change::Stats(TurnStats {
            model: metrics.model,
            context_tokens: metrics.context_tokens,
            context_window: metrics.context_window,
            prompt_cut: stats.prompt_cut || metrics.prompt_cut,
            ..stats
        }));
    }

    fn sum_stats(&self, mut added: SubagentUsage) -> TurnStats {
        let TurnStats { requests, usage, output_ms, .. } = self.turn.stats;
        added += SubagentUsage { requests, usage: usage.into_stored(), output_ms };
        TurnStats {
            requests: added.requests,
            usage: added.usage.into_api(),
            output_ms: added.output_ms,
            ..self.turn.stats.clone()
        }
    }

    fn end_turn(&mut self, status: TurnStatus, failure: Option<Failure>, ended_at: i64) {
        if let Some(survey_id) = self.turn.survey.as_ref().map(|survey| survey.id.clone()) {
            self.record_response(&survey_id, UserInputResponse::Survey(SurveyOutcome::Released));
        }
        let reply = std::mem::take(&mut self.turn.reply);
        self.change(Change::Ended { status, failure, reply, ended_at });
    }

    pub(super) fn clear_retry(&mut self) {
        if self.turn.retry.is_some() {
            self.change(Change::Retry(None));
        }
    }

    pub(super) fn push(&mut self, item: Item) -> usize {
        let index = self.turn.items.len();
        self.change(Change::Item { index, item });
        index
    }

    /// Changes the last item that matches `predicate`.
    fn update_item(&mut self, predicate: impl Fn(&Item) -> bool, update: impl FnOnce(&mut Item)) {
        if let Some(index) = self.turn.items.iter().rposition(predicate) {
            let mut item = self.turn.items[index].clone();
            update(&mut item);
            self.change(Change::Item { index, item });
        }
    }

    pub(super) fn change(&mut self, change: Change) {
        if let Some(changes) = &mut self.changes {
            changes.push(change.clone());
        }
        let turn = &mut self.turn;
        match change {
            Change::Started(started) => *turn = *started,
            Change::Item { index, item } => {
                if let Item::Survey { survey, outcome } = &item {
                    turn.survey = outcome.is_none().then(|| survey.clone());
                }
                match turn.items.get_mut(index) {
                    Some(slot) => *slot = item,
                    None => turn.items.push(item),
                }
            }
            Change::Truncate(length) => turn.items.truncate(length),
            Change::Thinking { index, text } => {
                if let Item::Thinking(thinking) = &mut turn.items[index] {
                    thinking.push_str(&text);
                }
            }
            Change::Text { index, markdown, html } => {
                turn.reply.push_str(&markdown);
                if let Item::Text(patches) = &mut turn.items[index] {
                    for patch in html {
                        patches.pop_if(|last| matches!(last, HtmlPatch::Tail(_)));
                        patches.push(patch);
                    }
                }
            }
            Change::Status(status) => turn.status = status,
            Change::Retry(retry) => turn.retry = retry,
            Change::Chips(chips) => turn.chips = chips,
            Change::Todos(todos) => turn.todos = todos,
            Change::Files(files) => turn.files = files,
            Change::Stats(stats) => turn.stats = stats,
            Change::Ended { status, failure, reply, ended_at } => {
                (turn.status, turn.failure, turn.reply, turn.ended_at) = (status, failure, reply, Some(ended_at));
            }
        }
    }
}
