//! One request to a model, from the first attempt to the last.

use std::time::Duration;

use protocol::model::{Failure, Preset};
use protocol::turn::Retry;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use crate::error::ProviderError;
use crate::http::{Events, LIMITS, Limits, run_with_timeout};
use crate::reply_builder::{Decoder, ReplyBuilder};
use crate::workarounds::Workarounds;
use crate::{Completion, Endpoint, Format, Progress, Request, chat, history, messages, responses};

const MAX_ATTEMPTS: u32 = 5;
const BACKOFF_FACTOR: u32 = 3;
/// When a service asks for a longer wait than this, the request fails instead.
const MAX_WAIT: Duration = Duration::from_secs(120);

impl Endpoint {
    /// Streams one reply, with retries. Dropping the future cancels it.
    pub async fn complete(
        &self,
        request: &Request<'_>,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Completion, Failure> {
        self.complete_with_limits(LIMITS, request, progress).await
    }

    pub(crate) async fn complete_with_limits(
        &self,
        limits: Limits,
        request: &Request<'_>,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Completion, Failure> {
        let mut workarounds = Workarounds::load_cached(self, request);
        if self.preset == Preset::Deepseek {
            workarounds.passback.get_or_insert("");
        }
        let (mut attempt, mut adapted) = (1, false);
        loop {
            let mut shown = false;
            let mut watch = |event: Progress<'_>| {
                shown = true;
                progress(event);
            };
            let outcome = timeout(limits.whole_reply, self.attempt(limits, request, &workarounds, &mut watch)).await;
            let error = match outcome {
                Ok(Ok(completion)) => {
                    if adapted {
                        workarounds.save_to_cache(self, request);
                    }
                    return Ok(completion);
                }
                Ok(Err(error)) => error,
                Err(_) => ProviderError::limit_exceeded(protocol::messages::reply_timeout()),
            };
            if !shown && workarounds.adapt(&error, request.messages, self.effort_forms(request).len()) {
                adapted = true;
                continue;
            }
            let backoff = limits.first_backoff * BACKOFF_FACTOR.pow(attempt - 1);
            let delay = error.retry_after.unwrap_or_else(|| backoff.mul_f64(0.75 + fastrand::f64() / 4.0));
            let failure = self.to_failure(&error);
            if !(request.retry && error.is_retryable) || attempt == MAX_ATTEMPTS || delay > MAX_WAIT {
                return Err(failure);
            }
            attempt += 1;
            let delay_ms = delay.as_millis() as u64;
            progress(Progress::Retry(Retry { attempt, max_attempts: MAX_ATTEMPTS, delay_ms, failure }));
            sleep(delay).await;
        }
    }

    async fn attempt(
        &self,
        limits: Limits,
        request: &Request<'_>,
        workarounds: &Workarounds,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Completion, ProviderError> {
        let format = Format::of(self.preset);
        let url = self.url(format.path())?;
        // No path or query: this is stored, and they may hold a secret.
        let origin = format!("{} {} {}", url.origin().ascii_serialization(), format.path(), request.model.id);
        let body = self.body(request, &origin, workarounds)?;
        let response = run_with_timeout(limits.idle, self.send(url, Some(body))).await??;
        let mut events = Events::open(response, limits).await?;
        let mut decoder: Box<dyn Decoder> = match format {
            Format::Chat => Box::new(chat::Stream::new(self.preset)),
            Format::Messages => Box::<messages::Stream>::default(),
            Format::Responses => Box::<responses::Stream>::default(),
        };
        let mut builder = ReplyBuilder::new(progress);
        loop {
            match events.next().await {
                Ok(Some(data)) if decoder.event(&data, &mut builder)? => break events.drain(),
                Ok(Some(_)) => builder.check_size()?,
                // All that can be lost after a finish reason is the usage.
                Err(error) if !builder.finished => return Err(error),
                Ok(None) | Err(_) => break,
            }
        }
        decoder.close(&mut builder);
        builder.finish(request, origin)
    }

    fn body(&self, request: &Request<'_>, origin: &str, workarounds: &Workarounds) -> serde_json::Result<Vec<u8>> {
        let entries = history::normalize_messages(request, origin, workarounds);
        let effort = self.effort_forms(request).into_iter().nth(workarounds.effort_form);
        let effort = effort.unwrap_or_else(|| Value::Object(Default::default()));
        match Format::of(self.preset) {
            Format::Chat => chat::body(self.preset, request, &entries, effort, workarounds),
            Format::Messages => messages::body(request, &entries, effort, workarounds),
            Format::Responses => responses::body(request, &entries, effort, workarounds),
        }
    }

    /// Top-level fields that ask for the effort, best first. Each refusal moves on to the next.
    fn effort_forms(&self, request: &Request<'_>) -> Vec<Value> {
        let mut forms = match Format::of(self.preset) {
            Format::Chat => request.effort.map(|effort| chat::effort_forms(self.preset, effort)).unwrap_or_default(),
            Format::Messages => messages::effort_forms(request),
            Format::Responses => responses::effort_forms(request.effort),
        };
        forms.push(serde_json::json!({}));
        forms
    }
}
