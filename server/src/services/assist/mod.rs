//! Help in the composer: prompt history, Optimize and prediction.

mod history;
mod optimize;
mod placeholders;
mod predict;

use std::sync::Arc;

use ids::{SessionId, UserId};
use protocol::team::Role;
use protocol::turn::Turn;

use self::predict::PredictionCache;
use super::access::AccessService;
use super::transcripts::TranscriptService;
use crate::error::Result;
use crate::models::Models;
use crate::store::{SessionRecord, Store};
use crate::text;

/// For the prompt, and again for the reply.
const MAX_EXCERPT_BYTES: usize = 2 << 10;

pub struct AssistService {
    pub(super) store: Store,
    pub(super) models: Arc<Models>,
    pub(super) access: AccessService,
    pub(super) transcripts: TranscriptService,
    pub(super) predictions: PredictionCache,
}

impl AssistService {
    async fn authorize_optional_session(
        &self,
        user_id: &UserId,
        id: Option<&SessionId>,
    ) -> Result<Option<SessionRecord>> {
        match id {
            Some(id) => self.access.authorize_session(user_id, id, Role::Participant).await.map(Some),
            None => Ok(None),
        }
    }

    async fn find_latest_turn(&self, session_id: &SessionId) -> Result<Option<Turn>> {
        Ok(self.transcripts.list_turns(session_id, u32::MAX, 1).await?.pop())
    }
}

/// All that a side request receives of a session. A reply's questions and offers are at its end.
fn format_exchange(turn: &Turn) -> String {
    let prompt = text::get_prefix(&turn.prompt, MAX_EXCERPT_BYTES);
    let reply = text::get_suffix(&turn.reply, MAX_EXCERPT_BYTES);
    format!("<last_prompt>\n{prompt}\n</last_prompt>\n<last_reply>\n{reply}\n</last_reply>\n")
}
