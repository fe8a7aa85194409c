//! The API, the socket and the page. A handler authorizes through its extractors, calls one service, and replies.

#[macro_use]
mod routing;

mod account;
mod address;
mod assets;
mod assist;
mod attachments;
mod changes;
mod connections;
mod cookies;
mod error;
mod extensions;
mod extract;
mod forks;
mod guard;
mod jobs;
mod metrics;
mod openapi;
mod page;
mod providers;
mod restores;
mod search;
mod sessions;
mod sign_in;
mod socket;
mod state;
mod steering;
mod team;
mod timeline;
mod transfer;
mod turns;
mod workspaces;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use axum::{Json, Router, middleware};
use protocol::error::ErrorBody;
use protocol::prompt::MAX_ATTACHMENT_BYTES;
use protocol::socket::{ClientMessage, ServerMessage};
use tower_http::CompressionLevel;
use tower_http::compression::predicate::{NotForContentType, SizeAbove};
use tower_http::compression::{CompressionLayer, Predicate};
use utoipa::OpenApi;

pub use self::address::Address;
pub use self::connections::serve;
use self::extract::Caller;
use self::routing::Routes;
pub use self::state::AppState;
use crate::error::{Error, Resource};

/// Smaller replies fit in a few packets as they are.
const COMPRESS_ABOVE_BYTES: u16 = 4096;

type State = axum::extract::State<Arc<AppState>>;

/// Send `Authorization: Bearer TOKEN`. Errors are an `ErrorBody`. A POST that repeats an `Idempotency-Key` takes effect once.
#[derive(OpenApi)]
#[openapi(info(title = "Switchback"), components(schemas(ErrorBody, ClientMessage, ServerMessage)))]
struct Document;

fn api() -> Routes {
    account::routes()
        .merge(sign_in::routes())
        .merge(team::routes())
        .merge(providers::routes())
        .merge(workspaces::routes())
        .merge(sessions::routes())
        .merge(turns::routes())
        .merge(steering::routes())
        .merge(attachments::routes())
        .merge(assist::routes())
        .merge(jobs::routes())
        .merge(forks::routes())
        .merge(changes::routes())
        .merge(restores::routes())
        .merge(search::routes())
        .merge(timeline::routes())
        .merge(extensions::routes())
        .merge(transfer::routes())
        .merge(metrics::routes())
        .merge(socket::routes())
}

pub fn router(app: AppState) -> Router {
    let app = Arc::new(app);
    let worth_compressing = SizeAbove::new(COMPRESS_ABOVE_BYTES.into()).and(NotForContentType::IMAGES);
    let routes = api()
        .router
        .route("/api/openapi.json", get(async |_: Caller| Json(openapi::complete(api().describe(Document::openapi())))))
        .method_not_allowed_fallback(error::method_not_allowed)
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(worth_compressing))
        .layer(DefaultBodyLimit::max(MAX_ATTACHMENT_BYTES))
        .layer(middleware::from_fn(guard::finish_commands))
        .layer(middleware::from_fn(metrics::observe))
        .merge(
            page::router(app.address.base_path())
                .layer(middleware::from_fn_with_state(app.clone(), guard::exchange_token)),
        )
        .fallback(async || Error::NotFound(Resource::Route))
        .layer(middleware::from_fn_with_state(app.clone(), guard::protect))
        .route("/healthz", get("ok"))
        .with_state(app.clone());
    // A proxy may pass the public path on or strip it.
    match app.address.base_path().trim_end_matches('/') {
        "" => routes,
        prefix => Router::new().nest_service(prefix, routes.clone()).fallback_service(routes),
    }
}
