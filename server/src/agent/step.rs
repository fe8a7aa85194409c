//! One request to the model.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use events::{Delta, Event, Prefix, RequestMetrics};
use futures_util::FutureExt;
use futures_util::future::maybe_done;
use protocol::model::{Failure, FailureKind};
use provider::{Completion, Message, Progress, Request};

use super::compaction::CompactionReason;
use super::history::estimate_tokens;
use super::{Agent, Model, TurnConfig, TurnOutcome, instructions};
use crate::convert::IntoStored;
use crate::error::Result;

/// Compaction runs once the context is this full.
const FULL_PERCENT: u64 = 80;

impl Agent<'_> {
    /// Makes a request and records the reply, or makes room for one. Returns the turn's ending if it cannot go on.
    pub(super) async fn run_model_step(&mut self, config: &TurnConfig) -> Result<Option<TurnOutcome>> {
        let model = match self.resolve_model(config).await? {
            Ok(model) => model,
            Err(failure) => return Ok(Some(TurnOutcome::Failed(failure))),
        };
        let tokens = self.log.get_history().context_tokens();
        let is_full = model.info.context_window.is_some_and(|window| tokens * 100 > u64::from(window) * FULL_PERCENT);
        let may_compact = !self.turn().is_just_compacted;
        // If this compaction fails the request may still fit, and an overflow tries again.
        if is_full && may_compact && self.compact(&model, CompactionReason::Full).await?.is_ok() {
            return Ok(None);
        }

        let (tools, files) = tokio::try_join!(
            self.load_tools(config),
            instructions::read_file_context(&self.environment.checkout, config)
        )?;
        if let Some(notices) = self.log.take_file_notices() {
            self.file_notices = notices;
        }
        let updates = instructions::build_updates(
            self.log.get_history(),
            &self.environment.checkout,
            &tools,
            files,
            &mut self.file_notices,
            config,
        );
        if !updates.is_empty() {
            self.log.append(updates, Vec::new()).await?;
        }
        let failure = match self.request_reply(&model).await? {
            None => return Ok(Some(TurnOutcome::Stopped)),
            Some(Ok(replied)) => return self.append_event(replied).await.map(|()| None),
            Some(Err(failure)) => failure,
        };
        if failure.kind == FailureKind::Overflow
            && may_compact
            && self.compact(&model, CompactionReason::Full).await?.is_ok()
        {
            return Ok(None);
        }
        Ok(Some(if self.stop.is_cancelled() { TurnOutcome::Stopped } else { TurnOutcome::Failed(failure) }))
    }

    /// None after a stop.
    async fn request_reply(&mut self, model: &Model) -> Result<Option<Result<Event, Failure>>> {
        let history = self.log.get_history();
        let context = RequestContext {
            prefix: history.prefix.clone().expect("the prefix is logged before a request"),
            messages: history.messages.clone(),
            tokens: history.context_tokens(),
        };
        // This channel wakes nobody: a task that woke itself for each delta would also wake another thread.
        let (sender, deltas) = mpsc::channel();
        let mut reply =
            pin!(maybe_done(self.stop.clone().run_until_cancelled_owned(send_request(model, context, sender))));
        let (agent, mut streaming) = (&*self, reply.as_mut());
        poll_fn(move |context| {
            let outcome = streaming.poll_unpin(context);
            for delta in deltas.try_iter() {
                agent.log.stream_delta(delta);
                agent.environment.checkout.start_baseline_scan();
            }
            outcome
        })
        .await;
        Ok(reply.take_output().flatten())
    }
}

struct RequestContext {
    prefix: Prefix,
    messages: Arc<Vec<Message>>,
    tokens: u64,
}

async fn send_request(model: &Model, context: RequestContext, deltas: mpsc::Sender<Delta>) -> Result<Event, Failure> {
    let request = Request {
        model: &model.info,
        effort: model.effort,
        max_output: None,
        system: &context.prefix.system,
        tools: &context.prefix.tools,
        messages: &context.messages,
        retry: true,
    };
    let started_at = Instant::now();
    let mut first_delta = None;
    let mut on_progress = |progress: Progress| {
        let delta = match progress {
            Progress::Reasoning(text) => Delta::Reasoning(text.to_owned()),
            Progress::Text(text) => Delta::Text(text.to_owned()),
            Progress::Retry(retry) => Delta::Retry(retry.into_stored()),
        };
        first_delta = if delta.replaces_earlier_output() { None } else { first_delta.or_else(|| Some(Instant::now())) };
        let _ = deltas.send(delta);
    };
    let Completion { reply, usage, cut_off } = model.responder.respond(&request, &mut on_progress).await?;

    let first_delta = first_delta.unwrap_or(started_at);
    let prompt_cut = usage.is_some_and(|usage| model.responder.prompt_was_cut(&request, usage));
    let context_tokens = match usage {
        Some(usage) if !prompt_cut => usage.input + usage.output,
        _ => context.tokens + estimate_tokens(&Message::Assistant(reply.clone())),
    };
    let metrics = RequestMetrics {
        model: model.info.id.clone(),
        usage: usage.into_stored(),
        wait_ms: (first_delta - started_at).as_millis() as u64,
        output_ms: first_delta.elapsed().as_millis() as u64,
        context_tokens,
        context_window: model.info.context_window,
        prompt_cut,
    };
    Ok(Event::Replied { reply, cut_off, metrics: Some(metrics) })
}
