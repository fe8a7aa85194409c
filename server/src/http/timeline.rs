//! A session's timeline.

use axum::Json;
use ids::SessionId;
use protocol::timeline::{StepDetail, Timeline};

use super::extract::{InSession, Path, Query};
use super::turns::PageQuery;
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![get_timeline, get_step]
}

/// The newest page of turns, oldest first, as steps in time.
#[utoipa::path(get, path = "/api/sessions/{id}/timeline", params(PageQuery), responses((status = OK, body = Timeline)))]
async fn get_timeline(
    app: State,
    InSession { session, .. }: InSession,
    Query(page): Query<PageQuery>,
) -> Result<Json<Timeline>> {
    Ok(Json(app.timeline.get_timeline(&session, page.before(), page.limit()).await?))
}

/// What one step sent and got back. For the model that is its whole request, without keys and image bytes.
#[utoipa::path(get, path = "/api/sessions/{id}/timeline/{turn}/{seq}", responses((status = OK, body = StepDetail)))]
async fn get_step(
    app: State,
    _: InSession,
    Path((id, turn, seq)): Path<(SessionId, u32, i64)>,
) -> Result<Json<StepDetail>> {
    Ok(Json(app.timeline.get_step_detail(&id, turn, seq).await?))
}
