//! Help in the composer: prompt history, Optimize and prediction.

use axum::Json;
use ids::SessionId;
use protocol::assist::{Prediction, PromptHistory, Rewrite, RewriteRequest};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{AtLeast, Body, Caller, Participating, Path, Query};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![search_prompts, optimize_draft, predict_prompt]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HistoryQuery {
    /// Words that a prompt must all contain, in any case.
    #[serde(default)]
    q: String,
    /// Left out, all of the caller's sessions.
    session_id: Option<SessionId>,
}

/// The prompts that the caller has sent, newest first.
#[utoipa::path(get, path = "/api/prompts", params(HistoryQuery), responses((status = OK, body = PromptHistory)))]
async fn search_prompts(
    app: State,
    Caller(user): Caller,
    Query(query): Query<HistoryQuery>,
) -> Result<Json<PromptHistory>> {
    Ok(Json(PromptHistory { prompts: app.assist.search_prompts(&user, query.session_id.as_ref(), &query.q).await? }))
}

/// Has a model rewrite a draft. 409 if the rewrite is incomplete or changes the `@` references.
#[utoipa::path(post, path = "/api/optimize", request_body = RewriteRequest, responses((status = OK, body = Rewrite)))]
async fn optimize_draft(
    app: State,
    Caller(user): Caller,
    Body(request): Body<RewriteRequest>,
) -> Result<Json<Rewrite>> {
    Ok(Json(Rewrite { text: app.assist.optimize_draft(&user, request).await? }))
}

/// The prompt that a model expects after the newest turn. Asking again makes no further request.
#[utoipa::path(post, path = "/api/sessions/{id}/turns/{turn}/prediction", responses((status = OK, body = Prediction)))]
async fn predict_prompt(
    app: State,
    AtLeast { account, session }: Participating,
    Path((_, turn)): Path<(String, u32)>,
) -> Result<Json<Prediction>> {
    Ok(Json(app.assist.predict_prompt(&account.user, &session, turn).await?))
}
