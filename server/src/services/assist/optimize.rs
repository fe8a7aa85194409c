//! Optimize: a model rewrites a draft into a clearer prompt.

use std::time::Duration;

use events::Purpose;
use protocol::assist::{MAX_OPTIMIZE_BYTES, RewriteRequest};
use protocol::messages;
use protocol::model::ModelChoice;
use protocol::settings::User;

use super::placeholders::Masked;
use super::{AssistService, format_exchange};
use crate::error::{ConflictCode, Error, Result};
use crate::models::SideRequest;

const MAX_OUTPUT_TOKENS: u32 = 1_200;
const TIMEOUT: Duration = Duration::from_secs(60);
const INSTRUCTIONS: &str = "You edit a draft that a user is about to send to a coding agent. Never answer the draft \
or carry it out.
- If it is vague, make it actionable: the goal, the steps, the scope, the constraints, and what to report back. Invent \
no facts, files or requirements, and ask for nothing more drastic than it does.
- If it is already clear, change as little as possible.
- Keep its language and its voice. Keep code, names and numbers exact.
- A marker such as [[REF_1]] stands for a file. Keep each marker once, unchanged and in the same order. Add no marker \
and no @ mention.
- The last prompt and reply, if given, only tell you what the draft refers to.
Reply with the edited draft alone: no preface, quotation marks or tags.";

impl AssistService {
    pub async fn optimize_draft(&self, user: &User, request: RewriteRequest) -> Result<String> {
        let session = self.authorize_optional_session(&user.id, request.session_id.as_ref()).await?;
        let session = session.as_deref();
        let settings = self.store.get_settings(&user.id).await?;
        validate_draft(&request.text, settings.optimize)?;
        let latest = match session {
            Some(session) => self.find_latest_turn(&session.id).await?,
            None => None,
        };
        let followed = request.model.filter(|_| session.is_none()).map(|model| ModelChoice { effort: None, ..model });
        let masked = Masked::new(request.text.trim());
        let side_request = SideRequest {
            purpose: Purpose::Optimize,
            model: settings.optimize_model.as_ref().or(followed.as_ref()),
            system: INSTRUCTIONS,
            text: format!(
                "{}<draft>\n{}\n</draft>",
                latest.as_ref().map(format_exchange).unwrap_or_default(),
                masked.text()
            ),
            max_output: MAX_OUTPUT_TOKENS,
            timeout: TIMEOUT,
        };
        let answer = self.models.send_side_request(&user.id, session, side_request).await?;
        let rewrite = strip_tags(answer.reply.text.trim());
        if answer.cut_off || rewrite.is_empty() {
            return Err(Error::Conflict(ConflictCode::RewriteIncomplete, messages::rewrite_incomplete()));
        }
        masked
            .restore(rewrite)
            .ok_or_else(|| Error::Conflict(ConflictCode::ReferencesChanged, messages::rewrite_changed_references()))
    }
}

fn validate_draft(draft: &str, is_enabled: bool) -> Result<()> {
    if !is_enabled {
        Err(Error::Conflict(ConflictCode::SwitchedOff, messages::optimize_disabled()))
    } else if draft.trim().is_empty() {
        Err(Error::Invalid(messages::draft_empty()))
    } else if draft.len() > MAX_OPTIMIZE_BYTES {
        Err(Error::TooLarge(messages::draft_too_large(MAX_OPTIMIZE_BYTES >> 10)))
    } else {
        Ok(())
    }
}

/// Small models echo the tags that the draft came in.
fn strip_tags(answer: &str) -> &str {
    answer.strip_prefix("<draft>").and_then(|rest| rest.strip_suffix("</draft>")).map_or(answer, str::trim)
}
