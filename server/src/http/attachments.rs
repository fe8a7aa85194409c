//! Uploading and showing attachments.

use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use protocol::prompt::Attachment;
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{Caller, Path, Query, RawBody};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![upload_attachment, get_attachment]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct UploadQuery {
    name: String,
}

/// Stores an image or a text file, sent as the body, for use in a prompt.
#[utoipa::path(
    post, path = "/api/attachments", params(UploadQuery),
    request_body(content_type = "application/octet-stream"), responses((status = OK, body = Attachment))
)]
async fn upload_attachment(
    app: State,
    Caller(user): Caller,
    Query(query): Query<UploadQuery>,
    RawBody(bytes): RawBody,
) -> Result<Json<Attachment>> {
    Ok(Json(app.attachments.upload_attachment(&user.id, &query.name, bytes.into()).await?))
}

/// The bytes of an attachment.
#[utoipa::path(get, path = "/api/attachments/{id}", responses((status = OK)))]
async fn get_attachment(app: State, Caller(user): Caller, Path(id): Path<String>) -> Result<impl IntoResponse> {
    let (media_type, bytes) = app.attachments.get_attachment(&user.id, &id).await?;
    let media_type = if media_type.starts_with("text/") { "text/plain; charset=utf-8" } else { media_type };
    Ok(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "private, max-age=86400, immutable")], bytes))
}
