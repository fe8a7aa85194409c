//! Reading and setting cookies.

use axum::http::{HeaderMap, header};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};

use super::{AppState, guard};

/// The longest `Max-Age` that browsers allow. A login may end sooner on the server.
pub(super) const MAX_COOKIE_AGE_SECONDS: u32 = 400 * 24 * 60 * 60;

pub(super) type SetCookie = CookieJar;

/// Returns the value of the cookie `name`, or an empty string if `request` has none.
pub(super) fn read(request: &HeaderMap, name: &str) -> String {
    CookieJar::from_headers(request).get(name).map(|cookie| cookie.value().to_owned()).unwrap_or_default()
}

pub(super) fn set(app: &AppState, request: &HeaderMap, name: &str, value: &str, seconds: u32) -> SetCookie {
    let host = guard::text(request, header::HOST).unwrap_or_default();
    // With a trailing slash, the cookie would not be sent for `/prefix` itself.
    let path = app.address.base_path().strip_suffix('/').filter(|path| !path.is_empty()).unwrap_or("/");
    let cookie = Cookie::build((name.to_owned(), value.to_owned()))
        .path(path.to_owned())
        .max_age(time::Duration::seconds(seconds.into()))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(app.address.is_secure(host));
    CookieJar::new().add(cookie)
}
