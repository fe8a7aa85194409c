//! Serves the page that the build script embedded. None of it is secret, so none of it needs a token.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{MethodRouter, get};

use super::AppState;
use super::assets::{self, Assets};
use super::extract::SignedIn;
use crate::error::{Error, Result};

pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self'; img-src 'self' blob: data:; font-src 'self'; connect-src 'self'; manifest-src 'self'; \
    base-uri 'self'; form-action 'self'; frame-ancestors 'none'";

const NO_PAGE_MESSAGE: &str = "This build of Switchback has no page. Build it with scripts/run.";
/// Rendering needs the bootstrap response, so it is fetched in parallel with the module.
const SIGNED_IN_HEAD: &str = r#"<link rel="preload" href="api/bootstrap" as="fetch" crossorigin>"#;
const SIGNED_OUT_HEAD: &str = r#"<meta name="signed-out" content="">"#;

static PAGE: Option<Page> = include!(concat!(env!("OUT_DIR"), "/page.rs"));

struct Page {
    before_base: &'static str,
    after_base: &'static str,
    assets: Assets,
}

/// `base_path` is where browsers see the root, such as `/` or `/some/prefix/`. The routes do not include it.
pub(super) fn router(base_path: &str) -> Router<Arc<AppState>> {
    let index = build_index_route(base_path);
    let router = Router::new().route("/", index.clone()).route("/s/{id}", index);
    router.merge(PAGE.as_ref().map(|page| assets::router(page.assets)).unwrap_or_default())
}

fn build_index_route(base_path: &str) -> MethodRouter<Arc<AppState>> {
    let Some(Page { before_base, after_base, .. }) = &PAGE else {
        return get((StatusCode::SERVICE_UNAVAILABLE, NO_PAGE_MESSAGE));
    };
    let href = base_path.replace('&', "&amp;").replace('"', "&quot;");
    let [signed_in, signed_out] = [SIGNED_IN_HEAD, SIGNED_OUT_HEAD]
        .map(|head| Bytes::from(format!(r#"{before_base}<base href="{href}">{head}{after_base}"#)));
    get(move |caller: Result<SignedIn>| async move {
        Html(if matches!(caller, Err(Error::Unauthorized { .. })) { signed_out } else { signed_in })
    })
}
