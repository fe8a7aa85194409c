//! Making, listing, changing and deleting sessions.

use axum::Json;
use axum::http::StatusCode;
use ids::{CommandId, SessionId};
use protocol::session::{NewSession, NewTour, Session, SessionList, SessionPatch, SessionUsage};
use protocol::team::NewShare;
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{Body, Caller, IdempotentId, InSession, Query};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![
        list_sessions,
        create_session,
        get_session,
        patch_session,
        delete_session,
        share_session,
        get_usage,
        start_tour
    ]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ListQuery {
    #[serde(default)]
    archived: bool,
    cursor: Option<String>,
}

/// The caller's sessions, 100 at a time.
#[utoipa::path(get, path = "/api/sessions", params(ListQuery), responses((status = OK, body = SessionList)))]
async fn list_sessions(app: State, Caller(user): Caller, Query(query): Query<ListQuery>) -> Result<Json<SessionList>> {
    Ok(Json(app.sessions.list_sessions(&user.id, query.archived, query.cursor.as_deref()).await?))
}

/// Makes an empty session.
#[utoipa::path(post, path = "/api/sessions", request_body = NewSession, responses((status = OK, body = Session)))]
async fn create_session(
    app: State,
    Caller(user): Caller,
    IdempotentId(id): IdempotentId<SessionId>,
    Body(new): Body<NewSession>,
) -> Result<Json<Session>> {
    Ok(Json(app.sessions.create_session(&user.id, &id, new).await?))
}

/// One session.
#[utoipa::path(get, path = "/api/sessions/{id}", responses((status = OK, body = Session)))]
async fn get_session(InSession { session, .. }: InSession) -> Json<Session> {
    Json(session.session)
}

/// Renames or archives a session, or changes its model, permission or plan mode.
#[utoipa::path(patch, path = "/api/sessions/{id}", request_body = SessionPatch, responses((status = OK, body = Session)))]
async fn patch_session(
    app: State,
    InSession { session, .. }: InSession,
    Body(patch): Body<SessionPatch>,
) -> Result<Json<Session>> {
    Ok(Json(app.sessions.patch_session(&session, patch).await?))
}

/// Deletes a session for good. Its forks keep the turns that they hold.
#[utoipa::path(delete, path = "/api/sessions/{id}", responses((status = NO_CONTENT)))]
async fn delete_session(app: State, InSession { session, .. }: InSession) -> Result<StatusCode> {
    app.sessions.delete_session(&session).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Lets a teammate watch the session or take part in it, or ends that.
#[utoipa::path(post, path = "/api/sessions/{id}/shares", request_body = NewShare, responses((status = OK, body = Session)))]
async fn share_session(
    app: State,
    InSession { user, session }: InSession,
    Body(share): Body<NewShare>,
) -> Result<Json<Session>> {
    Ok(Json(app.sessions.share_session(&session, user, share).await?))
}

/// Requests and tokens, by purpose and model.
#[utoipa::path(get, path = "/api/sessions/{id}/usage", responses((status = OK, body = SessionUsage)))]
async fn get_usage(app: State, InSession { session, .. }: InSession) -> Result<Json<SessionUsage>> {
    Ok(Json(app.sessions.get_usage(&session.id).await?))
}

/// Starts the guided tour in a scratch workspace.
#[utoipa::path(post, path = "/api/tour", request_body = NewTour, responses((status = OK, body = Session)))]
async fn start_tour(
    app: State,
    Caller(user): Caller,
    IdempotentId(id): IdempotentId<CommandId>,
    Body(new): Body<NewTour>,
) -> Result<Json<Session>> {
    Ok(Json(app.tour.start_tour(user, &id, new.language).await?))
}
