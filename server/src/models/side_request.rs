//! Requests to a model that are not part of a turn, but count in the session's usage.

use std::time::Duration;

use events::Purpose;
use ids::UserId;
use protocol::messages;
use protocol::model::{Effort, Failure, FailureKind, ModelChoice};
use protocol::session::Session;
use provider::Completion;

use super::Models;
use crate::agent::ModelResolver;
use crate::convert::IntoStored;
use crate::error::{Error, Result};

pub struct SideRequest<'a> {
    pub purpose: Purpose,
    /// `None` is the session's model. Thinking is off unless this names an effort.
    pub model: Option<&'a ModelChoice>,
    pub system: &'a str,
    pub text: String,
    pub max_output: u32,
    pub timeout: Duration,
}

impl Models {
    /// Without a session, as on the first screen, it uses the user's default model.
    pub async fn send_side_request(
        &self,
        user_id: &UserId,
        session: Option<&Session>,
        request: SideRequest<'_>,
    ) -> Result<Completion> {
        let choice = request.model.or(session.and_then(|session| session.options.model.as_ref()));
        let settings = self.store.get_settings(user_id).await?;
        let mut model = self.resolve_model(user_id, choice, &settings).await?.map_err(Error::Provider)?;
        model.effort = request.model.and_then(|choice| choice.effort).or(Some(Effort::Off));

        let completion = model.complete_text(request.system, request.text, request.max_output, false);
        let timed_out = |_| Err(Failure::new(FailureKind::Network, messages::model_timeout()));
        let outcome = tokio::time::timeout(request.timeout, completion).await.unwrap_or_else(timed_out);
        let usage = outcome.as_ref().ok().and_then(|completion| completion.usage).into_stored();
        let session_id = session.map(|session| session.id.clone()).unwrap_or_default();
        self.store.record_usage(user_id, &session_id, request.purpose, &model.info.id, usage).await?;
        outcome.map_err(Error::Provider)
    }
}
