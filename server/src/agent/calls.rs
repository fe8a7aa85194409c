//! Runs the calls of a reply: authorization, then checkpoint, then the tool, then its one result.

use checkpoint::Boundary;
use events::{
    CallResult, CheckpointOmission, Decision, Delta, Event, OmissionReason, UserInputRequest, UserInputResponse,
};
use futures_util::future::join_all;
use ids::CallId;
use protocol::extensions::MCP_TOOL_PREFIX;
use sandbox::Confinement;

use super::authorization::{Authorization, authorize_tool_call};
use super::open_turn::{OpenCall, UserInput};
use super::recording::build_checkpoint;
use super::{Agent, TurnConfig, build_approval_request};
use crate::error::Result;
use crate::tools::{Invocation, ToolContext, ToolOutput, ToolRegistry, ToolRequirement, WriteScope};

const MAX_PARALLEL_CALLS: usize = 16;

/// A call with valid arguments. The error is the message that the model receives instead.
type PreparedCall = Result<(Box<dyn Invocation>, ToolRequirement), String>;

impl Agent<'_> {
    /// Runs the read-only calls at the front of the queue concurrently, or else advances the first call by one action.
    pub(super) async fn run_next_calls(&mut self, config: &TurnConfig) -> Result<()> {
        let tools = match self.turn().open_calls.iter().any(|open| open.call.name.starts_with(MCP_TOOL_PREFIX)) {
            true => self.load_tools(config).await?,
            false => ToolRegistry::new(&config.settings, config.is_subagent, &[]),
        };
        if self.stop.is_cancelled() {
            return Ok(());
        }
        let mut reads = Vec::new();
        for open in self.turn().open_calls.iter().take(MAX_PARALLEL_CALLS) {
            let call_id = open.call.id.clone();
            match self.prepare_call(&tools, open, config).await {
                Ok((invocation, ToolRequirement::ReadOnly)) => reads.push((call_id, invocation)),
                _ if !reads.is_empty() => break,
                Ok((invocation, requirement)) => {
                    return self.run_exclusive_call(call_id, invocation, requirement, config).await;
                }
                Err(message) => return self.fail_call(call_id, message).await,
            }
        }
        let runs = reads.into_iter().map(async |(call_id, invocation)| {
            let output =
                run_tool(invocation, &self.build_context(&call_id, config, Confinement::ReadOnly, &|_| {})).await;
            (call_id, output)
        });
        match self.stop.run_until_cancelled(join_all(runs)).await {
            Some(outputs) => self.finish_calls(outputs).await,
            None => Ok(()),
        }
    }

    async fn prepare_call(&self, tools: &ToolRegistry, open: &OpenCall, config: &TurnConfig) -> PreparedCall {
        if open.is_truncated {
            return Err(
                "Not run: your reply reached the output limit inside this call. Send it in smaller parts.".into()
            );
        }
        let invocation = tools.parse_call(&open.call)?;
        let context = self.build_context(&open.call.id, config, Confinement::ReadOnly, &|_| {});
        let requirement = invocation.get_requirement(&context).await.map_err(|error| error.0)?;
        Ok((invocation, requirement))
    }

    async fn run_exclusive_call(
        &mut self,
        call_id: CallId,
        invocation: Box<dyn Invocation>,
        requirement: ToolRequirement,
        config: &TurnConfig,
    ) -> Result<()> {
        let Authorization { confinement, approval } =
            match authorize_tool_call(&requirement, config, &self.log.get_history().approvals).await {
                Ok(authorization) => authorization,
                Err(message) => return self.fail_call(call_id, message).await,
            };
        let request = match (&requirement, approval, self.find_call_input(&call_id)) {
            (ToolRequirement::UserInput(_), _, Some(_)) => None,
            (ToolRequirement::UserInput(request), _, None) => Some(request.clone()),
            (_, _, Some(UserInput { response: Some(UserInputResponse::Approval(response)), .. }))
                if response.decision == Decision::Deny =>
            {
                let note = response.note.as_ref().map_or(String::new(), |note| format!(" Their note: {note}"));
                return self.fail_call(call_id, format!("The user denied this call.{note}")).await;
            }
            // An approval covers exactly what was shown: if the mode or the sandbox has changed since, ask again.
            (_, Some((target, _)), Some(UserInput { request: UserInputRequest::Approval(given), .. }))
                if given.target == target =>
            {
                None
            }
            (_, approval, _) => approval.map(|(target, kind)| build_approval_request(target, kind)),
        };
        if let Some(request) = request {
            return self.append_event(Event::UserInputRequested { call_id: Some(call_id), request }).await;
        }

        if let ToolRequirement::Subagent(task) = &requirement {
            return self.start_subagent(call_id, task).await;
        }
        match requirement.get_write_scope() {
            Some(scope) => self.run_writing_call(call_id, invocation, scope, confinement, config).await,
            None => {
                let output = run_tool(invocation, &self.build_context(&call_id, config, confinement, &|_| {})).await;
                self.finish_calls(vec![(call_id, output)]).await
            }
        }
    }

    async fn run_writing_call(
        &mut self,
        call_id: CallId,
        invocation: Box<dyn Invocation>,
        scope: WriteScope,
        confinement: Confinement,
        config: &TurnConfig,
    ) -> Result<()> {
        let recorder = self.environment.recorder.clone();
        let writer = match recorder.begin_call(config.settings.checkpoints.then_some(scope)).await? {
            Ok(_) if self.stop.is_cancelled() => return Ok(()),
            Ok(writer) => writer,
            Err(message) => return self.fail_call(call_id, message).await,
        };
        self.append_event(Event::CallStarted { call_id: call_id.clone() }).await?;
        let on_output = |text| self.log.stream_delta(Delta::CallOutput { call_id: call_id.clone(), text });
        let mut output = run_tool(invocation, &self.build_context(&call_id, config, confinement, &on_output)).await;
        writer.finish_call().await?;

        let collector = recorder.lock_collector().await;
        let (mut record, receipt) = collector.collect_changes(Boundary::Call).await?;
        if !config.settings.checkpoints {
            record.omissions.push(CheckpointOmission { reason: OmissionReason::Off, path: None });
        }
        let (checkpoint, blobs) = build_checkpoint(&*self.log, call_id.clone(), record).await?;
        output.events.push(Event::FilesChanged(checkpoint));
        output.blobs.extend(blobs);
        self.finish_calls(vec![(call_id, output)]).await?;
        Ok(collector.acknowledge_changes(receipt).await?)
    }

    pub(super) fn find_call_input(&self, call_id: &CallId) -> Option<&UserInput> {
        self.turn().find_call(call_id)?.input.as_ref()
    }

    fn build_context<'a>(
        &'a self,
        call_id: &CallId,
        config: &'a TurnConfig,
        confinement: Confinement,
        on_output: &'a (dyn Fn(String) + Sync),
    ) -> ToolContext<'a> {
        ToolContext {
            checkout: &self.environment.checkout,
            shell: &self.environment.shell,
            settings: &config.settings,
            library: &config.library,
            plan_mode: config.options.plan_mode,
            observed_files: &self.log.get_history().observed_files,
            reply: &self.turn().latest_text,
            response: self.find_call_input(call_id).and_then(|input| input.response.as_ref()),
            confinement,
            stop: &self.stop,
            on_output,
        }
    }

    async fn fail_call(&mut self, call_id: CallId, message: String) -> Result<()> {
        self.append_event(Event::CallFinished { call_id, result: CallResult::error(message) }).await
    }

    async fn finish_calls(&mut self, outputs: Vec<(CallId, ToolOutput)>) -> Result<()> {
        let (mut events, mut blobs) = (Vec::new(), Vec::new());
        for (call_id, output) in outputs {
            events.extend(output.events);
            events.push(Event::CallFinished { call_id, result: output.result });
            blobs.extend(output.blobs);
        }
        self.log.append(events, blobs).await
    }
}

async fn run_tool(invocation: Box<dyn Invocation>, context: &ToolContext<'_>) -> ToolOutput {
    invocation.run(context).await.unwrap_or_else(|error| CallResult::error(error.0).into())
}
