//! Forks and their families.

use axum::Json;
use ids::CommandId;
use protocol::family::{Family, FileStatus};
use protocol::restore::{Forked, NewFork};

use super::extract::{AtLeast, Body, IdempotentId, InSession, Viewing};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![fork_session, get_family, get_file_status]
}

/// Makes a session that holds the turns before `before_turn`. The original does not change.
/// With `restore_files`, 409 on a file conflict or while a turn runs in the workspace.
#[utoipa::path(post, path = "/api/sessions/{id}/forks", request_body = NewFork, responses((status = OK, body = Forked)))]
async fn fork_session(
    app: State,
    AtLeast { account, session }: Viewing,
    IdempotentId(id): IdempotentId<CommandId>,
    Body(fork): Body<NewFork>,
) -> Result<Json<Forked>> {
    Ok(Json(app.forks.create_fork(&session, account.user, &id, fork).await?))
}

/// The session, its forks and its other relatives.
#[utoipa::path(get, path = "/api/sessions/{id}/family", responses((status = OK, body = Family)))]
async fn get_family(app: State, InSession { user, session }: InSession) -> Result<Json<Family>> {
    Ok(Json(app.forks.get_fork_tree(&session, &user.id).await?))
}

/// Whether the files on disk are this version's. If they are not, its next turn restores them first.
#[utoipa::path(get, path = "/api/sessions/{id}/file-status", responses((status = OK, body = FileStatus)))]
async fn get_file_status(app: State, InSession { user, session }: InSession) -> Result<Json<FileStatus>> {
    Ok(Json(app.restores.get_file_status(&session.id, &user.id).await?))
}
