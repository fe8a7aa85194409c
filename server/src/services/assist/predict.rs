//! Model prediction: one guess per turn at the user's next prompt, shared by every page that asks.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use protocol::assist::{MAX_PREDICTION_CHARS, Prediction};

use events::Purpose;
use ids::SessionId;
use protocol::settings::{PredictionSource, Settings, User};
use protocol::turn::{Turn, TurnStatus};
use tokio::sync::OnceCell;

use super::{AssistService, format_exchange};
use crate::clock;
use crate::error::Result;
use crate::models::SideRequest;
use crate::store::SessionRecord;

/// From the end of the turn.
const LIFETIME_MS: i64 = 5 * 60 * 1000;
const NO_GUESS: &str = "NONE";
const INSTRUCTIONS: &str = "Predict the next message that the user will send to their coding agent. Write it as the \
user would, in their language, on one line of at most 120 characters. Never write as the agent. Reply with that line \
alone, or with NONE if no next message is likely.";

/// A failure is kept too, as no guess, so that it is not paid for again.
type Guess = Arc<OnceCell<Option<String>>>;

/// By session and turn, each with the time at which it expires.
#[derive(Default)]
pub(in crate::services) struct PredictionCache(Mutex<HashMap<(SessionId, u32), (i64, Guess)>>);

impl PredictionCache {
    /// None once the turn is too old to have one.
    fn get_or_insert(&self, session_id: &SessionId, turn: u32, expires_at: i64, now: i64) -> Option<Guess> {
        let mut held = self.0.lock();
        held.retain(|_, (expires_at, _)| now < *expires_at);
        (now < expires_at)
            .then(|| held.entry((session_id.clone(), turn)).or_insert((expires_at, Guess::default())).1.clone())
    }
}

impl AssistService {
    pub async fn predict_prompt(&self, user: &User, session: &SessionRecord, number: u32) -> Result<Prediction> {
        let settings = self.store.get_settings(&user.id).await?;
        if settings.prediction == PredictionSource::Model
            && let Some(turn) = self.find_latest_turn(&session.id).await?
            && (turn.number, turn.status) == (number, TurnStatus::Completed)
            && let Some(expires_at) = turn.ended_at.map(|ended_at| ended_at + LIFETIME_MS)
            && let Some(guess) = self.predictions.get_or_insert(&session.id, number, expires_at, clock::now())
        {
            let text = guess.get_or_init(|| self.request_prediction(user, session, &settings, turn)).await;
            let lifetime_ms = (expires_at - clock::now()).clamp(0, LIFETIME_MS) as u32;
            return Ok(Prediction { text: text.clone(), lifetime_ms });
        }
        Ok(Prediction::default())
    }

    async fn request_prediction(
        &self,
        user: &User,
        session: &SessionRecord,
        settings: &Settings,
        turn: Turn,
    ) -> Option<String> {
        if turn.reply.is_empty() {
            return None;
        }
        let request = SideRequest {
            purpose: Purpose::Predict,
            model: settings.predict_model.as_ref(),
            system: INSTRUCTIONS,
            text: format_exchange(&turn),
            max_output: settings.predict_max_tokens,
            timeout: Duration::from_secs(settings.predict_timeout_secs.into()),
        };
        let answer = self.models.send_side_request(&user.id, Some(session), request).await;
        let answer = answer
            .inspect_err(|error| tracing::debug!(error = error.format_chain(), "failed to predict a prompt"))
            .ok()?;
        let line = parse_prediction(&answer.reply.text).filter(|_| !answer.cut_off)?.to_owned();
        let if_safe = move || risk::of_message(&line, &turn.reply).is_none().then_some(line);
        tokio::task::spawn_blocking(if_safe).await.ok()?
    }
}

/// A line that is too long is dropped, since half a sentence can mean something else.
fn parse_prediction(answer: &str) -> Option<&str> {
    let line = answer.trim().lines().next()?.trim();
    let unquoted = line.strip_prefix(['"', '“', '「']).and_then(|rest| rest.strip_suffix(['"', '”', '」']));
    let line = unquoted.unwrap_or(line).trim();
    let declined = line.trim_end_matches(['.', '。']).eq_ignore_ascii_case(NO_GUESS);
    (!declined && (1..=MAX_PREDICTION_CHARS).contains(&line.chars().count())).then_some(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_is_one_short_line_or_nothing() {
        let (longest, too_long) = ("测".repeat(120), "a".repeat(121));
        assert_eq!(parse_prediction("\n“Run the tests”\nThen commit."), Some("Run the tests"));
        assert_eq!(parse_prediction("Rename it to \"main\""), Some("Rename it to \"main\""));
        assert_eq!(parse_prediction(&longest), Some(longest.as_str()));
        for answer in ["", " \n ", "\"\"", "None.", &too_long] {
            assert_eq!(parse_prediction(answer), None, "{answer}");
        }
    }

    #[test]
    fn a_guess_is_shared_until_it_expires_and_then_forgotten() {
        let predictions = PredictionCache::default();
        let at = |now| predictions.get_or_insert(&"session".into(), 1, LIFETIME_MS, now);
        assert!(Arc::ptr_eq(&at(0).unwrap(), &at(LIFETIME_MS - 1).unwrap()));
        assert!(at(LIFETIME_MS).is_none());
        assert!(predictions.0.lock().is_empty());
    }
}
