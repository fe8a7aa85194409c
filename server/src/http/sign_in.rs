//! Getting into a team instance, and out again. These are the only API routes that need no credential.

use std::net::SocketAddr;

use axum::Json;
use axum::extract::ConnectInfo;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use protocol::messages::{self, Message};
use protocol::team::{Invite, Join, Secret, SignIn, SignInOptions};
use serde::Deserialize;
use utoipa::IntoParams;

use super::cookies::{self, SetCookie};
use super::extract::{Body, Path, Query, SignedIn};
use super::{AppState, Routes, State, guard};
use crate::error::{Error, Result};
use crate::services::accounts::OidcAction;

const ATTEMPT_COOKIE: &str = "switchback_sign_on";
const ATTEMPT_SECONDS: u32 = 15 * 60;

pub(super) fn routes() -> Routes {
    routes![get_sign_in_options, sign_in, sign_out, get_invitation, join, begin_single_sign_on, finish_single_sign_on]
}

fn get_user_agent(request: &HeaderMap) -> &str {
    guard::text(request, header::USER_AGENT).unwrap_or_default()
}

fn build_login_cookie(app: &AppState, request: &HeaderMap, login: &Secret) -> SetCookie {
    cookies::set(app, request, app.accounts.cookie_name(), &login.secret, cookies::MAX_COOKIE_AGE_SECONDS)
}

/// How to sign in here.
#[utoipa::path(get, path = "/api/auth", responses((status = OK, body = SignInOptions)))]
async fn get_sign_in_options(app: State) -> Json<SignInOptions> {
    Json(app.accounts.get_sign_in_options())
}

/// Trades a name and a password for a cookie. 429 after too many tries.
#[utoipa::path(post, path = "/api/auth/sign-in", request_body = SignIn, responses((status = OK)))]
async fn sign_in(
    app: State,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: HeaderMap,
    Body(form): Body<SignIn>,
) -> Result<SetCookie> {
    let login = app.accounts.require_team()?.sign_in(form, peer.ip(), get_user_agent(&request)).await?;
    Ok(build_login_cookie(&app, &request, &login))
}

/// Ends the login or the token that asks.
#[utoipa::path(post, path = "/api/auth/sign-out", responses((status = OK)))]
async fn sign_out(app: State, SignedIn { account, secret }: SignedIn, request: HeaderMap) -> Result<SetCookie> {
    app.accounts.sign_out(account.user.id, &secret).await?;
    Ok(cookies::set(&app, &request, app.accounts.cookie_name(), "", 0))
}

/// What an invitation's code is good for.
#[utoipa::path(get, path = "/api/auth/invites/{code}", responses((status = OK, body = Invite)))]
async fn get_invitation(app: State, Path(code): Path<String>) -> Result<Json<Invite>> {
    Ok(Json(app.accounts.require_team()?.get_invite(&code).await?))
}

/// Accepts an invitation or a password reset, and sets the cookie.
#[utoipa::path(post, path = "/api/auth/join", request_body = Join, responses((status = OK)))]
async fn join(app: State, request: HeaderMap, Body(form): Body<Join>) -> Result<SetCookie> {
    let login = app.accounts.require_team()?.accept_invite(form, get_user_agent(&request)).await?;
    Ok(build_login_cookie(&app, &request, &login))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct BeginQuery {
    /// An invitation's code, to join with.
    invite: Option<String>,
    /// Add the identity to the account that is signed in.
    #[serde(default)]
    link: bool,
}

/// Sends the browser to the identity provider.
#[utoipa::path(get, path = "/api/auth/oidc", params(BeginQuery), responses((status = SEE_OTHER)))]
async fn begin_single_sign_on(
    app: State,
    caller: Result<SignedIn>,
    request: HeaderMap,
    Query(query): Query<BeginQuery>,
) -> Response {
    let begin = async {
        let action = match query.invite {
            Some(code) => OidcAction::Accept { code },
            // Browsers mark a link that another site made them follow.
            None if query.link && guard::text(&request, "sec-fetch-site") != Some("cross-site") => {
                OidcAction::Link { user_id: caller?.account.user.id }
            }
            None => OidcAction::SignIn,
        };
        let (address, attempt) = app.accounts.require_team()?.begin_single_sign_on(action).await?;
        Ok((cookies::set(&app, &request, ATTEMPT_COOKIE, &attempt, ATTEMPT_SECONDS), Redirect::to(&address))
            .into_response())
    };
    begin.await.unwrap_or_else(|error| redirect_with_error(&app, error))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct CallbackQuery {
    state: Option<String>,
    code: Option<String>,
}

/// Where the identity provider sends the browser back to.
#[utoipa::path(get, path = "/api/auth/oidc/callback", params(CallbackQuery), responses((status = SEE_OTHER)))]
async fn finish_single_sign_on(app: State, request: HeaderMap, Query(query): Query<CallbackQuery>) -> Response {
    let finish = async {
        let declined = || Error::Forbidden(messages::sso_declined());
        let (state, code) = query.state.zip(query.code).ok_or_else(declined)?;
        let (team, attempt) = (app.accounts.require_team()?, cookies::read(&request, ATTEMPT_COOKIE));
        let login = team.finish_single_sign_on(&attempt, &state, code, get_user_agent(&request)).await?;
        Ok((build_login_cookie(&app, &request, &login), Redirect::to(app.address.base_path())).into_response())
    };
    finish.await.unwrap_or_else(|error| redirect_with_error(&app, error))
}

/// A browser that is between two sites needs a page, not JSON.
fn redirect_with_error(app: &AppState, error: Error) -> Response {
    let Message { text, reason } = error.to_message();
    let reason = reason.and_then(|reason| serde_json::to_string(&reason).ok());
    let query = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("problem", &text)
        .extend_pairs(reason.map(|json| ("reason", json)))
        .finish();
    Redirect::to(&format!("{}?{query}", app.address.base_path())).into_response()
}
