//! Titles: the start of the first prompt at once, and a generated one after the first turn.

use std::sync::Arc;
use std::time::Duration;

use events::{Attachment, Purpose};
use ids::SessionId;

use super::notifications::{ChangeNotification, Notifier};
use crate::error::Result;
use crate::models::{Models, SideRequest};
use crate::store::Store;
use crate::text;

const MAX_GENERATED_CHARS: usize = 60;
const MAX_PROMPT_BYTES: usize = 2 << 10;
const INSTRUCTIONS: &str = "Write a title of at most six words for a coding session that starts with the user's message, \
in the language of that message. Do not answer the message. Reply with the title alone.";

pub(super) fn get_initial_title(prompt: &str, attachments: &[Attachment]) -> String {
    let name = attachments.first().map_or("", |attachment| &attachment.name);
    text::excerpt(if prompt.trim().is_empty() { name } else { prompt }, MAX_GENERATED_CHARS)
}

#[derive(Clone)]
pub(super) struct TitleGenerator {
    pub store: Store,
    pub models: Arc<Models>,
    pub notifier: Arc<Notifier>,
}

impl TitleGenerator {
    /// After a failure the session keeps its initial title.
    pub async fn generate_title(self, session_id: SessionId) {
        if let Err(error) = self.replace_initial_title(&session_id).await {
            tracing::debug!(%session_id, error = error.format_chain(), "failed to generate a title");
        }
    }

    async fn replace_initial_title(&self, session_id: &SessionId) -> Result<()> {
        let session = self.store.get_session(session_id).await?;
        let prompt = self.store.find_opening_prompt(session_id, 1).await?;
        // Any other title was chosen by the user, or numbered by a fork.
        let Some(prompt) =
            prompt.filter(|prompt| get_initial_title(&prompt.text, &prompt.attachments) == session.title)
        else {
            return Ok(());
        };
        let request = SideRequest {
            purpose: Purpose::Title,
            model: None,
            system: INSTRUCTIONS,
            text: format!("Message: {}\n\nTitle:", text::get_prefix(&prompt.text, MAX_PROMPT_BYTES)),
            max_output: 40,
            timeout: Duration::from_secs(60),
        };
        let completion = self.models.send_side_request(&session.user_id, Some(&session), request).await?;
        let line = completion.reply.text.trim().lines().next().unwrap_or_default();
        let title = text::excerpt(line.trim_matches(|c| "\"'“”「」*#.。 ".contains(c)), MAX_GENERATED_CHARS);
        // A model that reaches the limit, or starts with code, is answering the message and not naming it.
        if title.starts_with(char::is_alphanumeric) && !completion.cut_off {
            self.store.replace_title(session_id, &session.title, &title).await?;
            self.notifier.notify(ChangeNotification::Session(session_id.clone()));
        }
        Ok(())
    }
}
