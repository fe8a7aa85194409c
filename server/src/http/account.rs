//! What the page loads first, and the user's settings.

use axum::Json;
use protocol::settings::{Bootstrap, Settings};

use super::extract::{Body, Caller, SignedIn};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![get_bootstrap, put_settings]
}

/// The caller's settings, providers, workspaces and latest sessions.
#[utoipa::path(get, path = "/api/bootstrap", responses((status = OK, body = Bootstrap)))]
async fn get_bootstrap(app: State, SignedIn { account, .. }: SignedIn) -> Result<Json<Bootstrap>> {
    Ok(Json(app.settings.get_bootstrap(account).await?))
}

/// Replaces the caller's settings. A field that is left out gets its default.
#[utoipa::path(put, path = "/api/settings", request_body = Settings, responses((status = OK, body = Settings)))]
async fn put_settings(app: State, Caller(user): Caller, Body(settings): Body<Settings>) -> Result<Json<Settings>> {
    app.settings.save_settings(user.id, &settings).await?;
    Ok(Json(settings))
}
