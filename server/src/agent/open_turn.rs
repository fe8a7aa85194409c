//! The state of the running turn, folded from its events. Each call has its own, so calls and subagents can overlap.

use events::{
    Approval, ApprovalTarget, Decision, Event, FileChange, FileSwitch, Prompt, SubagentCall, ToolCall,
    UserInputRequest, UserInputResponse,
};
use ids::{CallId, InputRequestId};
use protocol::prompt::summary_focus;
use protocol::settings::Settings;

/// How many times in a row the same call may fail before the user is asked.
const MAX_REPEATED_FAILURES: u32 = 3;

#[derive(Default)]
pub struct OpenTurn {
    pub number: u32,
    /// Whether its prompt was `/compact`, which `summary_focus` may follow.
    pub(super) only_compacts: bool,
    pub(super) summary_focus: String,
    /// The calls of the latest reply that have no result yet, in order.
    pub(super) open_calls: Vec<OpenCall>,
    /// Calls that may have changed files, and whose checkpoint is not in the log yet. They may have finished.
    pub(super) calls_awaiting_checkpoint: Vec<CallId>,
    /// Whether the user declined to continue after a pause.
    pub(super) is_halted: bool,
    pub(super) has_suggested: bool,
    /// Whether the context was compacted since the latest reply.
    pub(super) is_just_compacted: bool,
    pub(super) latest_text: String,
    pub(super) file_changes: Vec<FileChange>,
    /// The request that the loop itself made at a limit.
    pause: Option<UserInput>,
    step: Step,
    /// Since the turn began or the user let it continue.
    request_count: u32,
    /// The latest call, if it failed, with the number of consecutive identical failures.
    repeated_failure: Option<(ToolCall, u32)>,
}

#[derive(Default)]
pub(super) struct OpenCall {
    pub call: ToolCall,
    /// Whether the reply reached the output limit inside this call.
    pub is_truncated: bool,
    pub is_running: bool,
    /// The latest request that was made for it.
    pub input: Option<UserInput>,
    pub subagent: Option<SubagentCall>,
    /// How many of its subagent's checkpoints this turn holds.
    pub checkpoint_count: usize,
}

pub(super) struct UserInput {
    pub request: UserInputRequest,
    pub response: Option<UserInputResponse>,
}

/// The outcome of the latest reply.
#[derive(Default)]
struct Step {
    has_reply: bool,
    has_calls: bool,
    has_suggested: bool,
    /// A call failed or the user answered one, and the model has not received that yet.
    has_unsent_results: bool,
}

impl OpenTurn {
    pub(super) fn new(number: u32, prompt: &Prompt) -> Self {
        let focus = summary_focus(&prompt.text);
        let summary_focus = focus.unwrap_or_default().to_owned();
        Self { number, only_compacts: focus.is_some(), summary_focus, ..Self::default() }
    }

    pub(super) fn apply(&mut self, event: &Event) {
        match event {
            Event::Steered(_) => {
                self.step = Step::default();
                self.has_suggested = false;
            }
            Event::Replied { reply, cut_off, .. } => {
                self.step = Step { has_reply: true, has_calls: !reply.calls.is_empty(), ..Step::default() };
                self.open_calls =
                    reply.calls.iter().map(|call| OpenCall { call: call.clone(), ..OpenCall::default() }).collect();
                if let Some(last) = self.open_calls.last_mut() {
                    last.is_truncated = *cut_off;
                }
                self.request_count += 1;
                self.pause = None;
                self.is_just_compacted = false;
                if !reply.text.trim().is_empty() {
                    self.latest_text.clone_from(&reply.text);
                }
            }
            Event::UserInputRequested { call_id, request } => {
                let input = Some(UserInput { request: request.clone(), response: None });
                match call_id {
                    Some(call_id) => self.update_call(call_id, |open| open.input = input),
                    None => self.pause = input,
                }
            }
            Event::UserInputReceived { request_id, response } => self.record_response(request_id, response),
            Event::CallStarted { call_id } => {
                self.update_call(call_id, |open| open.is_running = true);
                self.calls_awaiting_checkpoint.push(call_id.clone());
            }
            Event::SubagentStarted(subagent) => {
                self.update_call(&subagent.call_id, |open| {
                    (open.is_running, open.subagent) = (true, Some(subagent.clone()))
                });
            }
            Event::CallFinished { call_id, result } => self.finish_call(call_id, result.failed),
            Event::FilesChanged(checkpoint) => {
                self.file_changes.extend_from_slice(&checkpoint.changes);
                self.update_call(&checkpoint.call_id, |open| open.checkpoint_count += 1);
                self.calls_awaiting_checkpoint.retain(|call_id| *call_id != checkpoint.call_id);
            }
            Event::Suggested(_) => (self.has_suggested, self.step.has_suggested) = (true, true),
            Event::Compacted(_) => self.is_just_compacted = true,
            Event::TurnStarted(_)
            | Event::Prefix(_)
            | Event::ContextUpdate { .. }
            | Event::TodosSet(_)
            | Event::TurnEnded { .. } => {}
        }
    }

    /// Whether it can continue after a restart: every running call is a subagent, whose own log says what became of
    /// it, and the turn follows one, waits for the user, or has just been answered.
    pub fn can_resume(&self) -> bool {
        let is_waiting = self.find_unanswered_request().is_some()
            || self.open_calls.iter().any(|open| open.input.is_some() || open.subagent.is_some());
        is_waiting && self.open_calls.iter().all(|open| !open.is_running || open.subagent.is_some())
    }

    pub(super) fn find_call(&self, call_id: &CallId) -> Option<&OpenCall> {
        self.open_calls.iter().find(|open| open.call.id == *call_id)
    }

    pub(super) fn find_input(&self, request_id: &InputRequestId) -> Option<&UserInput> {
        self.list_inputs().find(|input| input.request.id() == request_id)
    }

    pub fn find_unanswered_request(&self) -> Option<&UserInputRequest> {
        self.list_inputs().find(|input| input.response.is_none()).map(|input| &input.request)
    }

    /// Whether it is about to use the files. While it waits for the answer to another request, it is not.
    pub fn needs_version_files(&self) -> bool {
        let is_other_request = |request: &UserInputRequest| {
            !matches!(request, UserInputRequest::Approval(Approval { target: ApprovalTarget::VersionFiles(_), .. }))
        };
        !self.only_compacts && !self.is_halted && !self.find_unanswered_request().is_some_and(is_other_request)
    }

    /// The user's decision, if the loop's latest request was about the version's files.
    pub fn find_file_switch_answer(&self) -> Option<(FileSwitch, Decision)> {
        let UserInput { request, response } = self.pause.as_ref()?;
        if let (UserInputRequest::Approval(approval), Some(UserInputResponse::Approval(response))) = (request, response)
            && let ApprovalTarget::VersionFiles(switch) = &approval.target
        {
            return Some((switch.clone(), response.decision));
        }
        None
    }

    pub(super) fn find_running_subagent(&self) -> Option<&SubagentCall> {
        self.open_calls.iter().find_map(|open| open.subagent.as_ref())
    }

    /// Whether the loop itself made the request, and not a call.
    pub(super) fn is_pause(&self, request_id: &InputRequestId) -> bool {
        self.pause.as_ref().is_some_and(|pause| pause.request.id() == request_id)
    }

    pub(super) fn has_final_reply(&self, settings: &Settings) -> bool {
        let Step { has_reply, has_calls, has_suggested, has_unsent_results } = self.step;
        has_reply && (!has_calls || (has_suggested && settings.chips_end_turn && !has_unsent_results))
    }

    /// The reason to pause and ask the user before another request, if there is one.
    pub(super) fn check_loop_limits(&self, settings: &Settings) -> Option<ApprovalTarget> {
        match &self.repeated_failure {
            Some((call, times)) if *times >= MAX_REPEATED_FAILURES => {
                Some(ApprovalTarget::Repeating { tool: call.name.clone(), times: *times })
            }
            _ => (self.request_count >= settings.step_limit)
                .then_some(ApprovalTarget::StepLimit { steps: self.request_count }),
        }
    }

    fn list_inputs(&self) -> impl Iterator<Item = &UserInput> {
        self.open_calls.iter().flat_map(|open| &open.input).chain(&self.pause)
    }

    fn update_call(&mut self, call_id: &CallId, update: impl FnOnce(&mut OpenCall)) {
        if let Some(open) = self.open_calls.iter_mut().find(|open| open.call.id == *call_id) {
            update(open);
        }
    }

    fn record_response(&mut self, request_id: &InputRequestId, response: &UserInputResponse) {
        self.step.has_unsent_results = true;
        let mut inputs = self.open_calls.iter_mut().flat_map(|open| &mut open.input).chain(&mut self.pause);
        if let Some(input) = inputs.find(|input| input.request.id() == request_id) {
            input.response = Some(response.clone());
        }
        if let UserInputResponse::Approval(response) = response
            && self.is_pause(request_id)
        {
            self.is_halted = response.decision == Decision::Deny && self.find_file_switch_answer().is_none();
            self.request_count = 0;
            self.repeated_failure = None;
        }
    }

    fn finish_call(&mut self, call_id: &CallId, has_failed: bool) {
        let Some(index) = self.open_calls.iter().position(|open| open.call.id == *call_id) else { return };
        let call = self.open_calls.remove(index).call;
        self.step.has_unsent_results |= has_failed;
        let earlier = self
            .repeated_failure
            .take()
            .filter(|(last, _)| (&last.name, &last.arguments) == (&call.name, &call.arguments));
        self.repeated_failure = has_failed.then(|| (call, earlier.map_or(0, |(_, times)| times) + 1));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn overlapping_calls_keep_separate_state() {
        let mut turn = OpenTurn::default();
        let mut apply = |event: Value| {
            turn.apply(&serde_json::from_value(event).unwrap());
            let unanswered = turn.find_unanswered_request().map(|request| request.id().to_string());
            (unanswered, turn.calls_awaiting_checkpoint.len(), turn.can_resume())
        };
        let calls = ["a", "b", "c"].map(|id| json!({ "id": id, "name": "bash", "arguments": "{}" }));
        let request_approval = |call_id: &str, id: &str| {
            let approval = json!({ "id": id, "subject": { "plan": { "markdown": "" } } });
            json!({ "asked": { "call_id": call_id, "ask": { "approval": approval } } })
        };
        apply(json!({ "replied": { "reply": { "calls": calls }, "cut_off": false } }));
        apply(json!({ "delegated": { "call_id": "a", "session_id": "s", "prompt": "" } }));
        apply(request_approval("a", "first"));
        apply(request_approval("b", "second"));
        assert_eq!(apply(json!({ "call_started": { "call_id": "c" } })), (Some("first".into()), 1, false));

        let subagent_checkpoint = json!({ "call_id": "a", "changes": [], "gaps": [], "totals": [] });
        assert_eq!(apply(json!({ "files_changed": subagent_checkpoint })), (Some("first".into()), 1, false));
        assert_eq!(
            apply(json!({ "call_finished": { "call_id": "c", "result": {} } })),
            (Some("first".into()), 1, true)
        );
        let response = json!({ "approval": { "approval_id": "first", "decision": "allow" } });
        assert_eq!(
            apply(json!({ "answered": { "ask_id": "first", "response": response } })),
            (Some("second".into()), 1, true)
        );
    }
}
