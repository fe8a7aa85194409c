//! Follows a subagent, and copies its approvals and checkpoints into this turn under the call that started it.
//!
//! Progress is read from the two logs, so after a crash the copying continues where it stopped.

use events::{
    ApprovalResponse, CallResult, Checkpoint, Decision, Event, SubagentCall, SubagentUsage, TurnStatus,
    UserInputRequest, UserInputResponse,
};
use ids::CallId;

use super::authorization::is_approved_for_session;
use super::recording::compute_totals;
use super::{Agent, SubagentCommand, TurnOutcome};
use crate::error::Result;
use crate::text;
use crate::tools::{MAX_RESULT_BYTES, Task};

impl Agent<'_> {
    pub(super) async fn start_subagent(&mut self, call_id: CallId, task: &Task) -> Result<()> {
        let session_id = self.subagents.create_subagent(&task.description).await?;
        self.append_event(Event::SubagentStarted(SubagentCall { call_id, session_id, prompt: task.prompt.clone() }))
            .await
    }

    /// Returns `None` once the call has its result, or the turn's outcome if the server is or was shut down.
    pub(super) async fn follow_subagent(&mut self, subagent: SubagentCall) -> Result<Option<TurnOutcome>> {
        let SubagentCall { call_id, session_id, prompt } = subagent;
        self.subagents.send_subagent_command(&session_id, SubagentCommand::Start(prompt)).await?;
        let (mut seq, mut checkpoint_count, mut unanswered, mut has_sent_stop) = (0, 0, None, false);
        let (mut report, mut usage) = (String::new(), SubagentUsage::default());
        loop {
            if self.stop.is_cancelled() && !std::mem::replace(&mut has_sent_stop, true) {
                self.subagents.send_subagent_command(&session_id, SubagentCommand::Stop).await?;
            }
            let stop = (!has_sent_stop).then_some(&self.stop);
            let Some(entries) = self.subagents.wait_for_events(&session_id, seq, stop).await? else {
                return Ok(Some(TurnOutcome::Stopped));
            };
            for entry in entries {
                seq = entry.seq;
                entry.event.metrics().into_iter().for_each(|(_, metrics)| usage += metrics.into());
                match entry.event {
                    Event::Replied { reply, .. } if !reply.text.trim().is_empty() => report = reply.text,
                    Event::UserInputRequested { request, .. } => unanswered = Some(request),
                    Event::UserInputReceived { .. } => unanswered = None,
                    Event::FilesChanged(checkpoint) => {
                        checkpoint_count += 1;
                        if self.turn().find_call(&call_id).is_some_and(|open| checkpoint_count > open.checkpoint_count)
                        {
                            let totals = compute_totals(&*self.log, &checkpoint.changes, &[]).await?;
                            let copy = Checkpoint { call_id: call_id.clone(), totals, ..checkpoint };
                            self.append_event(Event::FilesChanged(copy)).await?;
                        }
                    }
                    Event::TurnEnded { status, failure } => {
                        let result = build_result(status, failure.map(|failure| failure.message), &report, usage);
                        self.append_event(Event::CallFinished { call_id, result }).await?;
                        return Ok((status == TurnStatus::Interrupted).then_some(TurnOutcome::Interrupted));
                    }
                    _ => {}
                }
            }
            if let Some(request) = unanswered.take().filter(|_| !self.stop.is_cancelled())
                && let Some(response) = self.relay_request(&call_id, &request).await?
            {
                let command = SubagentCommand::Answer { request_id: request.id().clone(), response };
                self.subagents.send_subagent_command(&session_id, command).await?;
            }
        }
    }

    /// Asks the user on the subagent's behalf, unless this session already allows it. Returns `None` after a stop.
    async fn relay_request(
        &mut self,
        call_id: &CallId,
        request: &UserInputRequest,
    ) -> Result<Option<UserInputResponse>> {
        if self.turn().find_input(request.id()).is_none() {
            let trust = self.config_source.load_config().await?.trust;
            if let UserInputRequest::Approval(approval) = request
                && is_approved_for_session(
                    &approval.target,
                    approval.kind.as_deref(),
                    &self.log.get_history().approvals,
                    trust,
                )
            {
                let response =
                    ApprovalResponse { approval_id: approval.id.clone(), decision: Decision::Allow, note: None };
                return Ok(Some(UserInputResponse::Approval(response)));
            }
            self.append_event(Event::UserInputRequested { call_id: Some(call_id.clone()), request: request.clone() })
                .await?;
        }
        if self.find_call_input(call_id).is_some_and(|input| input.response.is_none()) {
            self.log.wait_for_response(request, &self.stop).await?;
        }
        Ok(self.find_call_input(call_id).and_then(|input| input.response.clone()))
    }
}

fn build_result(status: TurnStatus, failure: Option<String>, report: &str, usage: SubagentUsage) -> CallResult {
    let problem = match status {
        TurnStatus::Completed if report.is_empty() => "The subagent finished without a report.".into(),
        TurnStatus::Completed => String::new(),
        TurnStatus::Stopped => "The user stopped the subagent.".into(),
        TurnStatus::Interrupted => "The server stopped while the subagent worked. Its work may be half done.".into(),
        TurnStatus::Failed => format!("The subagent failed: {}", failure.unwrap_or_default()),
    };
    let text = format!("{problem}\n\n{}", text::truncate_middle(report, MAX_RESULT_BYTES)).trim().to_owned();
    CallResult { text, failed: status != TurnStatus::Completed, subagent_usage: Some(usage), ..CallResult::default() }
}
