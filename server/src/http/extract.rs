//! What handlers take. Access is checked here, so that no handler can forget to.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use ids::{SessionId, WorkspaceId};
use protocol::messages::{self, Message};
use protocol::prompt::MAX_ATTACHMENT_BYTES;
use protocol::settings::User;
use protocol::team::{Account, Role};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{AppState, cookies, guard};
use crate::error::{Error, Result};
use crate::id;
use crate::store::SessionRecord;

/// Time for the largest attachment at 20 KB/s.
const BODY_TIMEOUT: Duration = Duration::from_secs(10 * 60);

/// The user behind a bearer token or a cookie.
pub(super) struct Caller(pub User);

/// A caller who is an admin, as the owner of a single-user server is.
pub(super) struct Admin(pub User);

/// The caller's account, and the secret that they showed.
#[derive(Clone)]
pub(super) struct SignedIn {
    pub account: Account,
    pub secret: String,
}

/// The session `{id}`. Anyone who can see it may GET; all else is its owner's.
pub(super) struct InSession {
    pub user: User,
    pub session: SessionRecord,
}

/// The session `{id}`, for a route that needs another role than [`InSession`] asks for.
pub(super) struct AtLeast<const ROLE: u8> {
    pub account: Account,
    pub session: SessionRecord,
}

pub(super) type Viewing = AtLeast<{ Role::Viewer as u8 }>;
pub(super) type Participating = AtLeast<{ Role::Participant as u8 }>;
pub(super) type Owning = AtLeast<{ Role::Owner as u8 }>;

/// The workspace `{id}`, for its owner and for those who take part in one of its sessions.
pub(super) struct InWorkspace {
    pub user: User,
    pub id: WorkspaceId,
}

/// An id for a command or for what it creates. It is the same for every attempt that carries an `Idempotency-Key`.
pub(super) struct IdempotentId<Id>(pub Id);

/// A JSON body, whatever its `Content-Type`. An empty one is `{}`.
pub(super) struct Body<T>(pub T);

pub(super) struct RawBody(pub Bytes);
pub(super) struct Path<T>(pub T);
pub(super) struct Query<T>(pub T);

impl FromRequestParts<Arc<AppState>> for SignedIn {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<AppState>) -> Result<Self> {
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let secret = match guard::bearer(&parts.headers) {
            Some(token) => token.to_owned(),
            None => cookies::read(&parts.headers, app.accounts.cookie_name()),
        };
        let signed_in = Self { account: app.accounts.authenticate(&secret).await?, secret };
        parts.extensions.insert(signed_in.clone());
        Ok(signed_in)
    }
}

impl FromRequestParts<Arc<AppState>> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<AppState>) -> Result<Self> {
        Ok(Self(SignedIn::from_request_parts(parts, app).await?.account.user))
    }
}

impl FromRequestParts<Arc<AppState>> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<AppState>) -> Result<Self> {
        let account = SignedIn::from_request_parts(parts, app).await?.account;
        if account.admin { Ok(Self(account.user)) } else { Err(Error::Forbidden(messages::admin_required())) }
    }
}

async fn authorize_session_in_path(
    parts: &mut Parts,
    app: &Arc<AppState>,
    min_role: Role,
) -> Result<(Account, SessionRecord)> {
    #[derive(Deserialize)]
    struct SessionPath {
        id: SessionId,
    }
    let account = SignedIn::from_request_parts(parts, app).await?.account;
    let Path(SessionPath { id }) = Path::from_request_parts(parts, app).await?;
    let session = app.access.authorize_session(&account.user.id, &id, min_role).await?;
    Ok((account, session))
}

impl FromRequestParts<Arc<AppState>> for InSession {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<AppState>) -> Result<Self> {
        let min_role = if parts.method.is_safe() { Role::Viewer } else { Role::Owner };
        authorize_session_in_path(parts, app, min_role)
            .await
            .map(|(account, session)| Self { user: account.user, session })
    }
}

impl<const ROLE: u8> FromRequestParts<Arc<AppState>> for AtLeast<ROLE> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<AppState>) -> Result<Self> {
        let min_role = [Role::Viewer, Role::Participant, Role::Owner][ROLE as usize];
        authorize_session_in_path(parts, app, min_role).await.map(|(account, session)| Self { account, session })
    }
}

impl FromRequestParts<Arc<AppState>> for InWorkspace {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<AppState>) -> Result<Self> {
        let Caller(user) = Caller::from_request_parts(parts, app).await?;
        let Path(id) = Path::from_request_parts(parts, app).await?;
        app.access.authorize_workspace(&user.id, &id).await?;
        Ok(Self { user, id })
    }
}

impl<Id: for<'a> From<&'a str>> FromRequestParts<Arc<AppState>> for IdempotentId<Id> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<AppState>) -> Result<Self> {
        let Caller(user) = Caller::from_request_parts(parts, app).await?;
        let key = guard::text(&parts.headers, "idempotency-key");
        Ok(Self(key.map_or_else(id::generate, |key| id::derive(&[&user.id, parts.uri.path(), key]))))
    }
}

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        with_body_timeout(Bytes::from_request(request, state)).await?.map(Self).map_err(|rejection| {
            match rejection.status() {
                StatusCode::PAYLOAD_TOO_LARGE => {
                    Error::TooLarge(messages::request_too_large(MAX_ATTACHMENT_BYTES >> 20))
                }
                _ => Error::Invalid(Message::untranslated(rejection.body_text())),
            }
        })
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        let json = axum::Json::from_bytes(if bytes.is_empty() { b"{}" } else { &bytes });
        json.map(|json| Self(json.0)).map_err(|rejection| Error::Invalid(Message::untranslated(rejection.body_text())))
    }
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        reject_nul(parts.uri.path())?;
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|rejection| Error::Invalid(Message::untranslated(rejection.body_text())))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        reject_nul(parts.uri.query().unwrap_or_default())?;
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query
            .map(|query| Self(query.0))
            .map_err(|rejection| Error::Invalid(Message::untranslated(rejection.body_text())))
    }
}

pub(super) async fn with_body_timeout<T>(upload: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(BODY_TIMEOUT, upload).await.map_err(|_| Error::Invalid(messages::upload_timeout()))
}

/// No id or path has one, and Postgres would fail on it.
fn reject_nul(encoded: &str) -> Result<()> {
    if encoded.contains("%00") { Err(Error::Invalid(messages::url_contains_nul())) } else { Ok(()) }
}
