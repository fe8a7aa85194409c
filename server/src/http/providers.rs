//! Adding, testing and removing providers.

use axum::Json;
use axum::http::StatusCode;
use ids::ProviderId;
use protocol::model::{ModelList, Provider, ProviderForm};

use super::extract::{Body, IdempotentId, Path, SignedIn};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![save_provider, test_provider, delete_provider]
}

/// Adds a provider, or edits the one that `id` names.
#[utoipa::path(post, path = "/api/providers", request_body = ProviderForm, responses((status = OK, body = Provider)))]
async fn save_provider(
    app: State,
    SignedIn { account, .. }: SignedIn,
    IdempotentId(id): IdempotentId<ProviderId>,
    Body(form): Body<ProviderForm>,
) -> Result<Json<Provider>> {
    Ok(Json(app.providers.save_provider(&account, id, form).await?))
}

/// Connects and lists the models, without saving anything.
#[utoipa::path(post, path = "/api/providers/test", request_body = ProviderForm, responses((status = OK, body = ModelList)))]
async fn test_provider(
    app: State,
    SignedIn { account, .. }: SignedIn,
    Body(form): Body<ProviderForm>,
) -> Result<Json<ModelList>> {
    Ok(Json(app.providers.test_provider(&account, &form).await?))
}

/// Removes a provider and its key.
#[utoipa::path(delete, path = "/api/providers/{id}", responses((status = NO_CONTENT)))]
async fn delete_provider(
    app: State,
    SignedIn { account, .. }: SignedIn,
    Path(id): Path<ProviderId>,
) -> Result<StatusCode> {
    app.providers.delete_provider(&account, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
