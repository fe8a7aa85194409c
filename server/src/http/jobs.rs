//! A session's background commands.

use axum::Json;
use axum::http::StatusCode;
use ids::SessionId;
use protocol::html::Html;
use protocol::workspace::Job;

use super::extract::{InSession, Path};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![list_jobs, get_job_output, kill_job]
}

/// The jobs of the session and its other versions, oldest first.
#[utoipa::path(get, path = "/api/sessions/{id}/jobs", responses((status = OK, body = Vec<Job>)))]
async fn list_jobs(app: State, InSession { session, .. }: InSession) -> Result<Json<Vec<Job>>> {
    Ok(Json(app.jobs.list_jobs(&session.job_owner_id).await?))
}

/// What a job has printed so far.
#[utoipa::path(get, path = "/api/sessions/{id}/jobs/{job}", responses((status = OK, body = Html)))]
async fn get_job_output(
    app: State,
    InSession { session, .. }: InSession,
    Path((_, job)): Path<(SessionId, u32)>,
) -> Result<Json<Html>> {
    Ok(Json(render::ansi(&app.jobs.get_output(&session.job_owner_id, job).await?)))
}

/// Ends a job and everything that it started.
#[utoipa::path(delete, path = "/api/sessions/{id}/jobs/{job}", responses((status = NO_CONTENT)))]
async fn kill_job(
    app: State,
    InSession { session, .. }: InSession,
    Path((_, job)): Path<(SessionId, u32)>,
) -> Result<StatusCode> {
    app.jobs.kill_job(&session.job_owner_id, job).await?;
    Ok(StatusCode::NO_CONTENT)
}
