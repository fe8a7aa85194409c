//! Searching sent prompts. Matching is done here, since the two databases fold case differently.

use events::Event;
use ids::SessionId;
use protocol::messages;
use protocol::settings::User;

use super::AssistService;
use crate::error::{Error, Result};

const MAX_PROMPTS: usize = 100;
/// The list ends with the prompt that takes it past this.
const MAX_TOTAL_BYTES: usize = 1 << 20;
const MAX_QUERY_BYTES: usize = 1 << 10;

impl AssistService {
    /// The prompts of `user` that contain every word of `query`: in one session, or else in all.
    pub async fn search_prompts(
        &self,
        user: &User,
        session_id: Option<&SessionId>,
        query: &str,
    ) -> Result<Vec<String>> {
        let session = self.authorize_optional_session(&user.id, session_id).await?;
        if query.len() > MAX_QUERY_BYTES {
            return Err(Error::TooLarge(messages::history_query_too_long(MAX_QUERY_BYTES)));
        }
        let mut search = Search { author: user, query: query.to_lowercase(), found: Vec::new(), bytes: 0 };
        if let Some(session) = session {
            search.scan(&self.store.list_session_prompts(&session.id).await?);
            return Ok(search.found);
        }
        let mut batch = 0;
        while !search.is_full()
            && let Some(events) = self.store.list_user_prompts(&user.id, batch).await?
        {
            search.scan(&events);
            batch += 1;
        }
        Ok(search.found)
    }
}

struct Search<'a> {
    author: &'a User,
    query: String,
    found: Vec<String>,
    bytes: usize,
}

impl Search<'_> {
    fn is_full(&self) -> bool {
        self.found.len() >= MAX_PROMPTS || self.bytes >= MAX_TOTAL_BYTES
    }

    fn scan(&mut self, events: &[Event]) {
        for prompt in events.iter().filter_map(Event::prompt) {
            if self.is_full() {
                return;
            }
            if prompt.author.id == self.author.id && self.matches(&prompt.text) && !self.found.contains(&prompt.text) {
                self.bytes += prompt.text.len();
                self.found.push(prompt.text.clone());
            }
        }
    }

    fn matches(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        !text.trim().is_empty() && self.query.split_whitespace().all(|word| text.contains(word))
    }
}
