//! The commands that steer a turn. Each is durable before it is acknowledged.

use axum::Json;
use axum::http::StatusCode;
use ids::CommandId;
use protocol::approval::Verdict;
use protocol::prompt::NewPrompt;
use protocol::survey::Submission;
use serde_json::{Value, json};

use super::extract::{AtLeast, Body, IdempotentId, Participating, Path};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![send_prompt, edit_queued_prompt, remove_queued_prompt, stop_turn, answer_survey, decide_approval]
}

type Accepted = (StatusCode, Json<Value>);

fn accepted((): ()) -> Accepted {
    (StatusCode::ACCEPTED, Json(json!({})))
}

/// Sends a prompt. During a turn it is queued for a turn of its own, unless it steers.
#[utoipa::path(post, path = "/api/sessions/{id}/prompts", request_body = NewPrompt, responses((status = ACCEPTED)))]
async fn send_prompt(
    app: State,
    AtLeast { account, session }: Participating,
    IdempotentId(command): IdempotentId<CommandId>,
    Body(prompt): Body<NewPrompt>,
) -> Result<Accepted> {
    app.steering.send_prompt(&session, account.user, &command, prompt).await.map(accepted)
}

/// Replaces a queued prompt. 409 once a turn has taken it.
#[utoipa::path(put, path = "/api/sessions/{id}/queue/{prompt_id}", request_body = NewPrompt, responses((status = ACCEPTED)))]
async fn edit_queued_prompt(
    app: State,
    AtLeast { account, session }: Participating,
    Path((_, prompt_id)): Path<(String, i64)>,
    Body(prompt): Body<NewPrompt>,
) -> Result<Accepted> {
    app.steering.replace_queued_prompt(&session, account.user, prompt_id, Some(prompt)).await.map(accepted)
}

/// Removes a queued prompt. 409 once a turn has taken it.
#[utoipa::path(delete, path = "/api/sessions/{id}/queue/{prompt_id}", responses((status = ACCEPTED)))]
async fn remove_queued_prompt(
    app: State,
    AtLeast { account, session }: Participating,
    Path((_, prompt_id)): Path<(String, i64)>,
) -> Result<Accepted> {
    app.steering.replace_queued_prompt(&session, account.user, prompt_id, None).await.map(accepted)
}

/// Stops the running turn and keeps what it wrote. Queued prompts still run.
#[utoipa::path(post, path = "/api/sessions/{id}/stop", responses((status = ACCEPTED)))]
async fn stop_turn(
    app: State,
    AtLeast { session, .. }: Participating,
    IdempotentId(command): IdempotentId<CommandId>,
) -> Result<Accepted> {
    app.steering.stop_turn(&session.id, &command).await.map(accepted)
}

/// Answers or cancels the waiting survey. 422 if the answers do not fit, 409 if it no longer waits.
#[utoipa::path(post, path = "/api/sessions/{id}/answers", request_body = Submission, responses((status = ACCEPTED)))]
async fn answer_survey(
    app: State,
    AtLeast { session, .. }: Participating,
    IdempotentId(command): IdempotentId<CommandId>,
    Body(submission): Body<Submission>,
) -> Result<Accepted> {
    app.steering.answer_survey(&session, &command, submission).await.map(accepted)
}

/// Allows or denies the waiting approval. 409 if it no longer waits.
#[utoipa::path(post, path = "/api/sessions/{id}/approvals", request_body = Verdict, responses((status = ACCEPTED)))]
async fn decide_approval(
    app: State,
    AtLeast { account, session }: Participating,
    IdempotentId(command): IdempotentId<CommandId>,
    Body(verdict): Body<Verdict>,
) -> Result<Accepted> {
    app.steering.decide_approval(&session, &account, &command, verdict).await.map(accepted)
}
