//! Export and import.

use axum::Json;
use axum::body::{Body, HttpBody};
use axum::http::header;
use axum::response::IntoResponse;
use ids::WorkspaceId;
use protocol::messages;
use protocol::transfer::{ExportFormat, Imported, MAX_IMPORT_BYTES};
use serde::Deserialize;
use tokio::sync::Semaphore;
use utoipa::IntoParams;

use super::extract::{Caller, InSession, Query, with_body_timeout};
use super::{Routes, State};
use crate::error::{Error, Result};

const MAX_FILE_NAME_CHARS: usize = 60;

pub(super) fn routes() -> Routes {
    routes![export_session, import_session]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ExportQuery {
    #[serde(default)]
    #[param(inline)]
    format: ExportFormat,
}

/// The session as a file to download: Markdown to read, or JSON Lines to import.
#[utoipa::path(
    get, path = "/api/sessions/{id}/export", params(ExportQuery),
    responses((status = OK, content(("application/jsonl"), ("text/markdown"))))
)]
async fn export_session(
    app: State,
    InSession { session, .. }: InSession,
    Query(ExportQuery { format }): Query<ExportQuery>,
) -> impl IntoResponse {
    let (media_type, extension) = match format {
        ExportFormat::Markdown => ("text/markdown; charset=utf-8", "md"),
        ExportFormat::Jsonl => ("application/jsonl", "jsonl"),
    };
    let words: Vec<&str> =
        session.title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = if words.is_empty() { "session".into() } else { words.join("-") };
    let name: String = name.chars().take(MAX_FILE_NAME_CHARS).collect();
    let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
    let disposition = format!("attachment; filename=\"session.{extension}\"; filename*=UTF-8''{name}.{extension}");
    let body = Body::from_stream(app.transfers.export_session(session.session, format));
    ([(header::CONTENT_TYPE, media_type.to_owned()), (header::CONTENT_DISPOSITION, disposition)], body)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ImportQuery {
    /// Left out, the caller's first workspace.
    workspace_id: Option<WorkspaceId>,
}

/// Imports a JSON Lines export of at most 256 MiB, sent as the body. Importing it again adds nothing.
#[utoipa::path(
    post, path = "/api/imports", params(ImportQuery),
    request_body(content_type = "application/jsonl"), responses((status = OK, body = Imported))
)]
async fn import_session(
    app: State,
    Caller(user): Caller,
    Query(query): Query<ImportQuery>,
    body: Body,
) -> Result<Json<Imported>> {
    /// A permit for each byte. Imports are held in memory, so concurrent ones share the limit of one.
    static IMPORT_MEMORY: Semaphore = Semaphore::const_new(MAX_IMPORT_BYTES);

    let too_large = || Error::TooLarge(messages::import_too_large(MAX_IMPORT_BYTES >> 20));
    let size = body.size_hint().exact().unwrap_or(MAX_IMPORT_BYTES as u64);
    let mut permits = None;
    let read_export = async {
        if size > MAX_IMPORT_BYTES as u64 {
            return Err(too_large());
        }
        permits = Some(IMPORT_MEMORY.acquire_many(size as u32).await);
        with_body_timeout(axum::body::to_bytes(body, MAX_IMPORT_BYTES)).await?.map_err(|_| too_large())
    };
    let workspace_id = query.workspace_id.filter(|id| !id.is_empty());
    Ok(Json(app.transfers.import_session(&user, workspace_id.as_ref(), read_export).await?))
}
