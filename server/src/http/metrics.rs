//! Prometheus metrics, and the log line of each request.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use axum::extract::{FromRequestParts, MatchedPath, NestedPath, Request};
use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use metrics::{counter, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use super::extract::Admin;
use super::{AppState, Routes, State, guard};
use crate::environment::variable;
use crate::error::{Error, Result};

const SECONDS_BUCKETS: [f64; 10] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0];
/// Samples pile up until they are counted into buckets. Doing that by traffic needs no timer in an idle server.
const REQUESTS_PER_UPKEEP: u32 = 1024;
/// A client can make up any number of others, and each would be a series.
const METHODS: [Method; 6] = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

static RECORDER: LazyLock<PrometheusHandle> = LazyLock::new(|| {
    let builder = PrometheusBuilder::new().set_buckets(&SECONDS_BUCKETS);
    builder.and_then(PrometheusBuilder::install_recorder).expect("there are buckets, and no other recorder")
});

/// Hashed, because BLAKE3 hashes compare in constant time.
static SCRAPER_TOKEN: LazyLock<Option<blake3::Hash>> =
    LazyLock::new(|| variable("SWITCHBACK_METRICS_TOKEN").map(|token| blake3::hash(token.as_bytes())));

pub(super) fn routes() -> Routes {
    // It calibrates a clock for up to 200 ms, which must not delay the start.
    std::thread::spawn(|| LazyLock::force(&RECORDER));
    routes![get_metrics]
}

/// An admin, or the bearer of a token that is good for nothing else.
struct Scraper;

impl FromRequestParts<Arc<AppState>> for Scraper {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<AppState>) -> Result<Self> {
        let shown = guard::bearer(&parts.headers);
        if !shown.is_some_and(|token| Some(blake3::hash(token.as_bytes())) == *SCRAPER_TOKEN) {
            Admin::from_request_parts(parts, app).await?;
        }
        Ok(Self)
    }
}

/// This server's metrics, in Prometheus's text format. For an admin, or with `SWITCHBACK_METRICS_TOKEN`.
#[utoipa::path(get, path = "/metrics", responses((status = OK, body = String, content_type = "text/plain")))]
async fn get_metrics(app: State, _: Scraper) -> impl IntoResponse {
    app.monitoring.update_gauges();
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], RECORDER.render())
}

/// Runs around every API request. It takes only the route's pattern, so no id, code or query can get out.
pub(super) async fn observe(request: Request, next: Next) -> Response {
    static REQUESTS: AtomicU32 = AtomicU32::new(1);

    let method = if METHODS.contains(request.method()) { request.method().as_str() } else { "OTHER" }.to_owned();
    let pattern = request.extensions().get::<MatchedPath>().map_or("unknown", MatchedPath::as_str);
    let prefix = request.extensions().get::<NestedPath>().map_or("", NestedPath::as_str);
    let route = pattern.strip_prefix(prefix).unwrap_or(pattern).to_owned();
    let started = Instant::now();
    let response = next.run(request).await;
    let (elapsed, status) = (started.elapsed(), response.status().as_u16());

    tracing::info!(%method, %route, status, ms = elapsed.as_micros() as f64 / 1e3, "request");
    histogram!("switchback_request_seconds", "method" => method.clone(), "route" => route.clone()).record(elapsed);
    counter!("switchback_requests_total", "method" => method, "route" => route, "status" => status.to_string())
        .increment(1);
    if REQUESTS.fetch_add(1, Ordering::Relaxed).is_multiple_of(REQUESTS_PER_UPKEEP) {
        RECORDER.run_upkeep();
    }
    response
}
