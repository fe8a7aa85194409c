//! Replacing the older part of the context with a summary. The log keeps everything.

use std::fmt::Write;
use std::time::Instant;

use events::{Compaction, Event, RequestMetrics};
use protocol::messages;
use protocol::model::{Failure, FailureKind};
use provider::{Completion, Message};

use super::history::{BYTES_PER_TOKEN, Origin, estimate_tokens};
use super::{Agent, History, Model, TurnConfig, TurnOutcome};
use crate::convert::IntoStored;
use crate::error::Result;
use crate::text;

const SUMMARIZER: &str = "You summarise a coding session so that an agent can continue it without the original. \
Keep: every request and constraint from the user, the latest one word for word; decisions and their reasons; files read \
and changed, with exact paths and names; what worked and what failed; what remains to be done. Write in the user's \
language. Reply with the summary alone.";

const MAX_SUMMARY_TOKENS: u64 = 8_000;
const MAX_KEPT_TOKENS: u64 = 20_000;
const MAX_MESSAGE_BYTES: usize = 32 << 10;
const MAX_RESULT_BYTES: usize = 2 << 10;
/// How often a transcript that overflows is halved.
const SHRINK_ATTEMPTS: u32 = 5;

#[derive(PartialEq)]
pub(super) enum CompactionReason {
    /// The latest messages stay as they are.
    Full,
    Requested,
}

impl Agent<'_> {
    pub(super) async fn compact_on_request(&mut self, config: &TurnConfig) -> Result<TurnOutcome> {
        let outcome = match self.resolve_model(config).await? {
            Ok(model) => self.compact(&model, CompactionReason::Requested).await?,
            Err(failure) => Err(failure),
        };
        Ok(match outcome {
            Ok(()) => TurnOutcome::Completed,
            Err(_) if self.stop.is_cancelled() => TurnOutcome::Stopped,
            Err(failure) => TurnOutcome::Failed(failure),
        })
    }

    pub(super) async fn compact(&mut self, model: &Model, reason: CompactionReason) -> Result<Result<(), Failure>> {
        let stopped = || Err(refused(messages::compaction_stopped()));
        match self.stop.run_until_cancelled(self.summarize(model, reason)).await.unwrap_or_else(stopped) {
            Ok(compaction) => self.append_event(Event::Compacted(compaction)).await.map(Ok),
            Err(failure) => Ok(Err(failure)),
        }
    }

    async fn summarize(&self, model: &Model, reason: CompactionReason) -> Result<Compaction, Failure> {
        let history = self.log.get_history();
        let window = model.info.context_window.map(u64::from);
        let capacity = window.unwrap_or(u64::MAX).min(history.context_tokens());
        let cut = if reason == CompactionReason::Full {
            find_cut_index(history, (capacity / 5).min(MAX_KEPT_TOKENS))
        } else {
            history.messages.len()
        };
        if history.origins[..cut].iter().all(|origin| origin.seq == 0) {
            return Err(refused(messages::nothing_to_summarize()));
        }

        let (system, transcript, mut max_bytes) = history.build_summary_request(cut, window);
        let max_output = window.map_or(MAX_SUMMARY_TOKENS, |window| (window / 5).min(MAX_SUMMARY_TOKENS));
        let model = model.clone().without_thinking();
        let started_at = Instant::now();
        let mut attempts = 0;
        let Completion { reply, usage, .. } = loop {
            match model
                .complete_text(&system, text::truncate_middle(&transcript, max_bytes), max_output as u32, true)
                .await
            {
                Err(failure) if failure.kind == FailureKind::Overflow && attempts < SHRINK_ATTEMPTS => {
                    attempts += 1;
                    max_bytes /= 2;
                }
                outcome => break outcome?,
            }
        };
        if reply.text.trim().is_empty() {
            return Err(refused(messages::summary_empty()));
        }

        let nothing_kept = Origin { turn: self.turn().number, seq: i64::MAX };
        let Origin { turn: kept_turn, seq: kept_seq } = history.origins.get(cut).copied().unwrap_or(nothing_kept);
        let kept_tokens: u64 = history.messages[cut..].iter().map(estimate_tokens).sum();
        let metrics = RequestMetrics {
            model: model.info.id,
            usage: usage.into_stored(),
            wait_ms: 0,
            output_ms: started_at.elapsed().as_millis() as u64,
            context_tokens: history.prefix_tokens() + (reply.text.len() as f64 / BYTES_PER_TOKEN) as u64 + kept_tokens,
            context_window: model.info.context_window,
            prompt_cut: false,
        };
        Ok(Compaction { summary: reply.text, kept_turn, kept_seq, approvals: history.approvals.clone(), metrics })
    }
}

impl History {
    /// The system prompt and the message that asked for `compaction`, which is the next event, at the first attempt.
    pub fn rebuild_summary_request(&self, compaction: &Compaction) -> (String, String) {
        let cut = self.origins.iter().position(|origin| origin.seq >= compaction.kept_seq);
        let window = compaction.metrics.context_window.map(u64::from);
        let (system, transcript, max_bytes) = self.build_summary_request(cut.unwrap_or(self.messages.len()), window);
        (system, text::truncate_middle(&transcript, max_bytes))
    }

    /// The system prompt, the messages before `cut` as text, and how many bytes of that fit the window.
    fn build_summary_request(&self, cut: usize, window: Option<u64>) -> (String, String, usize) {
        let focus = self.open_turn.as_ref().map_or("", |turn| &turn.summary_focus);
        let transcript = format_transcript(&self.messages[..cut]);
        let capacity = window.map_or(usize::MAX, |window| (window as f64 * 0.6 * BYTES_PER_TOKEN) as usize);
        let max_bytes = transcript.len().min(capacity);
        (format!("{SUMMARIZER} {focus}").trim().to_owned(), transcript, max_bytes)
    }
}

/// The index of the first message to keep. It never parts a call from its result, and a new prompt always stays.
fn find_cut_index(history: &History, budget: u64) -> usize {
    let count = history.messages.len();
    let (mut cut, mut tokens) = (count, 0);
    for (index, message) in history.messages.iter().enumerate().rev() {
        tokens += estimate_tokens(message);
        let is_new_prompt = index + 1 == count && matches!(message, Message::User { .. });
        if tokens > budget && !is_new_prompt {
            break;
        }
        if history.origins[index].seq > 0 && !matches!(message, Message::Tool { .. }) {
            cut = index;
        }
    }
    cut
}

/// As plain text, which any model takes without tools or signatures.
fn format_transcript(messages: &[Message]) -> String {
    let mut transcript = String::new();
    let mut add = |speaker: &str, text: &str, max: usize| {
        if !text.is_empty() {
            let _ = writeln!(transcript, "[{speaker}]\n{}\n", text::truncate_middle(text, max));
        }
    };
    for message in messages {
        match message {
            Message::User { text, .. } => add("user", text, MAX_MESSAGE_BYTES),
            Message::Tool { text, .. } => add("result", text, MAX_RESULT_BYTES),
            Message::Assistant(reply) => {
                add("agent", &reply.text, MAX_MESSAGE_BYTES);
                for call in &reply.calls {
                    add(&format!("agent calls {}", call.name), &call.arguments, MAX_RESULT_BYTES);
                }
            }
        }
    }
    transcript
}

fn refused(message: messages::Message) -> Failure {
    Failure::new(FailureKind::Refused, message)
}
