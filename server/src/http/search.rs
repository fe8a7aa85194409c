//! Searching sessions.

use axum::Json;
use axum::http::StatusCode;
use protocol::search::SearchResults;
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{Caller, Query};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![search, rebuild_search_index]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SearchQuery {
    /// Any text. A hit has all its words, of which the last may be unfinished.
    q: String,
}

/// Finds prompts, replies and titles in the caller's sessions and in those shared with them.
#[utoipa::path(get, path = "/api/search", params(SearchQuery), responses((status = OK, body = SearchResults)))]
async fn search(app: State, Caller(user): Caller, Query(query): Query<SearchQuery>) -> Result<Json<SearchResults>> {
    Ok(Json(app.search.search_sessions(&user.id, &query.q).await?))
}

/// Indexes the caller's sessions again from the log, in the background.
#[utoipa::path(post, path = "/api/search/rebuild", responses((status = ACCEPTED)))]
async fn rebuild_search_index(app: State, Caller(user): Caller) -> Result<StatusCode> {
    app.search.rebuild_index(&user.id).await?;
    Ok(StatusCode::ACCEPTED)
}
