//! Reading turns.

use axum::Json;
use ids::{CallId, SessionId};
use protocol::turn::{CallDetail, TurnPage};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{InSession, Path, Query};
use super::{Routes, State};
use crate::error::Result;

const MAX_PAGE: u32 = 40;

pub(super) fn routes() -> Routes {
    routes![list_turns, get_call]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct PageQuery {
    /// Only turns with a lower number.
    before: Option<u32>,
    /// At most 40, which is the default.
    limit: Option<u32>,
}

impl PageQuery {
    pub(super) fn before(&self) -> u32 {
        self.before.unwrap_or(u32::MAX)
    }

    pub(super) fn limit(&self) -> u32 {
        self.limit.unwrap_or(MAX_PAGE).clamp(1, MAX_PAGE)
    }
}

/// The newest page of turns, oldest first.
#[utoipa::path(get, path = "/api/sessions/{id}/turns", params(PageQuery), responses((status = OK, body = TurnPage)))]
async fn list_turns(
    app: State,
    InSession { session, .. }: InSession,
    Query(page): Query<PageQuery>,
) -> Result<Json<TurnPage>> {
    Ok(Json(TurnPage { turns: app.transcripts.list_turns(&session.id, page.before(), page.limit()).await? }))
}

/// The arguments, output and diffs of one tool call.
#[utoipa::path(get, path = "/api/sessions/{id}/turns/{turn}/calls/{call_id}", responses((status = OK, body = CallDetail)))]
async fn get_call(
    app: State,
    InSession { session, .. }: InSession,
    Path((_, turn, call_id)): Path<(SessionId, u32, CallId)>,
) -> Result<Json<CallDetail>> {
    Ok(Json(app.transcripts.get_call_detail(&session, turn, call_id).await?))
}
