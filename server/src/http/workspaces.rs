//! Workspaces, the folder picker, and file names for `@`.

use axum::Json;
use axum::http::StatusCode;
use ids::WorkspaceId;
use protocol::workspace::{FileMatches, FolderListing, NewWorkspace, Workspace};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{Admin, Body, Caller, InWorkspace, Path, Query, SignedIn};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![add_workspace, remove_workspace, list_folders, find_files]
}

/// Adds a folder of the server's machine, or makes one that is empty or a clone.
#[utoipa::path(post, path = "/api/workspaces", request_body = NewWorkspace, responses((status = OK, body = Workspace)))]
async fn add_workspace(
    app: State,
    SignedIn { account, .. }: SignedIn,
    Body(new): Body<NewWorkspace>,
) -> Result<Json<Workspace>> {
    Ok(Json(app.workspaces.add_workspace(&account, new).await?))
}

/// Forgets a workspace that has no sessions. Its files stay.
#[utoipa::path(delete, path = "/api/workspaces/{id}", responses((status = NO_CONTENT)))]
async fn remove_workspace(app: State, Caller(user): Caller, Path(id): Path<WorkspaceId>) -> Result<StatusCode> {
    app.workspaces.remove_workspace(&user.id, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FolderQuery {
    /// Left out, the home folder.
    path: Option<String>,
}

/// The folders inside a folder.
#[utoipa::path(get, path = "/api/folders", params(FolderQuery), responses((status = OK, body = FolderListing)))]
async fn list_folders(app: State, _: Admin, Query(query): Query<FolderQuery>) -> Result<Json<FolderListing>> {
    let path = query.path.filter(|path| !path.is_empty()).unwrap_or_else(|| "~".into());
    Ok(Json(app.workspaces.list_directories(path.into()).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FileQuery {
    #[serde(default)]
    q: String,
}

/// The paths in a workspace that best match `q`.
#[utoipa::path(get, path = "/api/workspaces/{id}/files", params(FileQuery), responses((status = OK, body = FileMatches)))]
async fn find_files(
    app: State,
    InWorkspace { id, .. }: InWorkspace,
    Query(query): Query<FileQuery>,
) -> Result<Json<FileMatches>> {
    Ok(Json(FileMatches { paths: app.workspaces.find_files(&id, query.q).await? }))
}
