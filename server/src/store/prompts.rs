//! The prompts that were sent, read back from the log.

use events::{Event, EventKind, Prompt};
use ids::{SessionId, UserId};

use super::sql::sql;
use super::{ALL_TURNS, Store};
use crate::error::Result;

/// Bounds what a search of all sessions holds in memory at once.
const SESSIONS_PER_BATCH: u32 = 50;

impl Store {
    /// None when the session has no such turn.
    pub async fn find_opening_prompt(&self, session_id: &SessionId, turn: u32) -> Result<Option<Prompt>> {
        let started = self.find_last_of_kind(session_id, turn..=turn, EventKind::TurnStarted).await?;
        Ok(started.and_then(|entry| entry.event.prompt().cloned()))
    }

    /// The events that carry a session's prompts, inherited ones included, newest first.
    pub async fn list_session_prompts(&self, session_id: &SessionId) -> Result<Vec<Event>> {
        let mut entries = self.list_entries_of_kind(session_id, ALL_TURNS, EventKind::TurnStarted).await?;
        entries.extend(self.list_entries_of_kind(session_id, ALL_TURNS, EventKind::Steered).await?);
        entries.sort_unstable_by_key(|entry| -entry.seq);
        Ok(entries.into_iter().map(|entry| entry.event).collect())
    }

    /// The same for one batch of a user's sessions, the most recently active being batch 0. None past the last.
    pub async fn list_user_prompts(&self, user_id: &UserId, batch: u32) -> Result<Option<Vec<Event>>> {
        // Deleted sessions count: the only events that they keep are those that a living fork shows.
        let rows: Vec<(Option<String>,)> = sql("SELECT e.body
             FROM (SELECT id FROM sessions WHERE user_id = $1 ORDER BY updated_at DESC, id LIMIT $2 OFFSET $3) s
             LEFT JOIN events e ON e.session_id = s.id AND e.kind IN ($4, $5)
             ORDER BY e.at DESC, e.seq DESC")
        .bind(user_id)
        .bind(i64::from(SESSIONS_PER_BATCH))
        .bind(i64::from(batch * SESSIONS_PER_BATCH))
        .bind(<&str>::from(EventKind::TurnStarted))
        .bind(<&str>::from(EventKind::Steered))
        .fetch_all(self)
        .await?;
        if rows.is_empty() {
            return Ok(None);
        }
        let parse = move || rows.into_iter().filter_map(|(body,)| Some(serde_json::from_str(&body?))).collect();
        let events: serde_json::Result<Vec<Event>> = tokio::task::spawn_blocking(parse).await?;
        Ok(Some(events?))
    }
}
