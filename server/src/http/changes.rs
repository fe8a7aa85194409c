//! What turns did to files.

use axum::Json;
use protocol::files::{ChangedFiles, FileDiff};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{InSession, Query};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![list_changes, get_change]
}

/// The net change to each file over the whole session.
#[utoipa::path(get, path = "/api/sessions/{id}/changes", responses((status = OK, body = ChangedFiles)))]
async fn list_changes(app: State, InSession { session, .. }: InSession) -> Result<Json<ChangedFiles>> {
    Ok(Json(app.reviews.list_changed_files(&session).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct DiffQuery {
    path: String,
    /// Left out, the whole session.
    turn: Option<u32>,
}

/// The diff of one file.
#[utoipa::path(get, path = "/api/sessions/{id}/changes/diff", params(DiffQuery), responses((status = OK, body = FileDiff)))]
async fn get_change(
    app: State,
    InSession { session, .. }: InSession,
    Query(query): Query<DiffQuery>,
) -> Result<Json<FileDiff>> {
    Ok(Json(app.reviews.get_file_diff(&session, query.turn, &query.path).await?))
}
