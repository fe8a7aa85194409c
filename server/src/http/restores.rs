//! Previewing, making and undoing file restores.

use axum::Json;
use ids::{RestoreId, SessionId};
use protocol::files::FileDiff;
use protocol::messages;
use protocol::restore::{
    Goal, LatestRestore, NewRestore, Preview, RestoreHistory, Restored, RestoredFiles, UndoRestore,
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{AtLeast, Body, Caller, IdempotentId, InSession, Owning, Path, Query};
use super::{Routes, State};
use crate::error::{Error, Result};

pub(super) fn routes() -> Routes {
    routes![
        preview_restore,
        preview_file,
        restore_files,
        list_restores,
        get_latest_restore,
        list_restored_files,
        get_restored_diff,
        undo_restore
    ]
}

/// A `Goal`: give exactly one.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct GoalQuery {
    before_turn: Option<u32>,
    version: Option<SessionId>,
    undo: Option<RestoreId>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FileQuery {
    path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HistoryQuery {
    /// The previous page's `next_before`.
    before: Option<RestoreId>,
}

impl GoalQuery {
    fn goal(self) -> Result<Goal> {
        match (self.before_turn, self.version, self.undo) {
            (Some(turn), None, None) => Ok(Goal::BeforeTurn(turn)),
            (None, Some(session_id), None) => Ok(Goal::Version(session_id)),
            (None, None, Some(restore_id)) => Ok(Goal::Undo(restore_id)),
            _ => Err(Error::Invalid(messages::restore_target_required())),
        }
    }
}

/// What a restore would do to each file, and what stands against it.
#[utoipa::path(get, path = "/api/sessions/{id}/restores/preview", params(GoalQuery), responses((status = OK, body = Preview)))]
async fn preview_restore(
    app: State,
    AtLeast { session, .. }: Owning,
    Query(goal): Query<GoalQuery>,
) -> Result<Json<Preview>> {
    let goal = goal.goal()?;
    let session = app.restores.resolve_session(session, &goal).await?;
    Ok(Json(app.restores.preview_restore(&session, &goal).await?))
}

/// The diff that a restore would apply to one file.
#[utoipa::path(get, path = "/api/sessions/{id}/restores/preview/diff", params(GoalQuery, FileQuery), responses((status = OK, body = FileDiff)))]
async fn preview_file(
    app: State,
    AtLeast { session, .. }: Owning,
    Query(goal): Query<GoalQuery>,
    Query(file): Query<FileQuery>,
) -> Result<Json<FileDiff>> {
    let goal = goal.goal()?;
    let session = app.restores.resolve_session(session, &goal).await?;
    Ok(Json(app.restores.preview_file(&session, &goal, &file.path).await?))
}

/// Restores files and leaves the conversation alone. 409 on a file conflict or while a turn runs in the workspace.
#[utoipa::path(post, path = "/api/sessions/{id}/restores", request_body = NewRestore, responses((status = OK, body = Restored)))]
async fn restore_files(
    app: State,
    InSession { session, .. }: InSession,
    IdempotentId(id): IdempotentId<RestoreId>,
    Body(new): Body<NewRestore>,
) -> Result<Json<Restored>> {
    let session = app.restores.resolve_session(session, &new.goal).await?;
    Ok(Json(app.restores.restore_files(&session, &id, new.goal, new.choices, None).await?))
}

/// The restores, switches and undos in the session's checkout that the caller may see, newest first.
#[utoipa::path(get, path = "/api/sessions/{id}/restores", params(HistoryQuery), responses((status = OK, body = RestoreHistory)))]
async fn list_restores(
    app: State,
    InSession { user, session }: InSession,
    Query(query): Query<HistoryQuery>,
) -> Result<Json<RestoreHistory>> {
    Ok(Json(app.restores.list_restores(&user.id, &session, query.before.as_ref()).await?))
}

/// The files that a restore changed.
#[utoipa::path(get, path = "/api/restores/{id}/files", responses((status = OK, body = RestoredFiles)))]
async fn list_restored_files(
    app: State,
    Caller(user): Caller,
    Path(id): Path<RestoreId>,
) -> Result<Json<RestoredFiles>> {
    let (restore, _) = app.restores.authorize_restore(&user.id, &id).await?;
    Ok(Json(app.restores.list_restored_files(restore).await?))
}

/// The diff that a restore applied to one file. Its old side has whatever the user chose to overwrite.
#[utoipa::path(get, path = "/api/restores/{id}/diff", params(FileQuery), responses((status = OK, body = FileDiff)))]
async fn get_restored_diff(
    app: State,
    Caller(user): Caller,
    Path(id): Path<RestoreId>,
    file: Result<Query<FileQuery>>,
) -> Result<Json<FileDiff>> {
    let (restore, _) = app.restores.authorize_restore(&user.id, &id).await?;
    Ok(Json(app.restores.get_restored_diff(&restore, &file?.0.path).await?))
}

/// The restore that Undo would take back, or null.
#[utoipa::path(get, path = "/api/sessions/{id}/restores/latest", responses((status = OK, body = Option<LatestRestore>)))]
async fn get_latest_restore(app: State, InSession { session, .. }: InSession) -> Result<Json<Option<LatestRestore>>> {
    Ok(Json(app.restores.find_latest_restore(&session.id).await?))
}

/// Takes a restore back, with the same checks. The undo is a restore too, and can itself be undone.
#[utoipa::path(post, path = "/api/restores/{id}/undo", request_body = UndoRestore, responses((status = OK, body = Restored)))]
async fn undo_restore(
    app: State,
    Caller(user): Caller,
    IdempotentId(undo_id): IdempotentId<RestoreId>,
    Path(id): Path<RestoreId>,
    Body(undo): Body<UndoRestore>,
) -> Result<Json<Restored>> {
    Ok(Json(app.restores.undo_restore(&user.id, id, &undo_id, undo.choices).await?))
}
