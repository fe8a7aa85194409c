//! What happens around every request.

use std::collections::HashMap;

use axum::extract::{Query, Request};
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use protocol::messages;

use super::{State, cookies, page};
use crate::error::{Error, Result};

const SAFETY_HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, page::CONTENT_SECURITY_POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Refuses an unknown `Host` or a foreign `Origin`, and adds the headers that every reply has.
pub(super) async fn protect(app: State, request: Request, next: Next) -> Result<Response> {
    let host = text(request.headers(), header::HOST).unwrap_or_default();
    if !app.address.knows_host(host) {
        return Err(Error::Forbidden(messages::unknown_host()));
    }
    if request
        .headers()
        .get(header::ORIGIN)
        .is_some_and(|origin| !app.address.knows_origin(origin.to_str().unwrap_or_default(), host))
    {
        return Err(Error::Forbidden(messages::foreign_origin()));
    }
    let mut response = next.run(request).await;
    for (name, value) in SAFETY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    Ok(response)
}

/// Trades `?token=…` for a cookie, and takes the token out of the address bar. A wrong one just gets the page.
pub(super) async fn exchange_token(app: State, request: Request, next: Next) -> Response {
    let query = Query::<HashMap<String, String>>::try_from_uri(request.uri()).unwrap_or_default();
    let Some(cookie) = query.get("token").and_then(|token| app.accounts.exchange_token(token)) else {
        return next.run(request).await;
    };
    let cookie =
        cookies::set(&app, request.headers(), app.accounts.cookie_name(), cookie, cookies::MAX_COOKIE_AGE_SECONDS);
    let same_page = format!("{}{}", app.address.base_path(), request.uri().path().trim_start_matches('/'));
    (cookie, Redirect::to(&same_page)).into_response()
}

/// A command runs to its end even if its client hangs up, so none is ever left half done.
pub(super) async fn finish_commands(request: Request, next: Next) -> Result<Response> {
    if request.method().is_safe() { Ok(next.run(request).await) } else { Ok(tokio::spawn(next.run(request)).await?) }
}

pub(super) fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
