//! Running a team: one's own credentials, the members, their invitations and their usage.

use std::net::SocketAddr;

use axum::Json;
use axum::extract::ConnectInfo;
use axum::http::StatusCode;
use ids::UserId;
use protocol::team::{
    Account, AccountPatch, Credential, CredentialKind, Invite, NewInvite, NewToken, PasswordChange, Secret, UsageReport,
};

use super::extract::{Admin, Body, Caller, Path, SignedIn};
use super::{Routes, State};
use crate::error::Result;

pub(super) fn routes() -> Routes {
    routes![
        change_password,
        list_credentials,
        create_token,
        revoke_credential,
        list_users,
        patch_user,
        list_invites,
        create_invite,
        revoke_invite,
        report_usage
    ]
}

/// Changes the caller's password, and ends their other logins.
#[utoipa::path(post, path = "/api/account/password", request_body = PasswordChange, responses((status = NO_CONTENT)))]
async fn change_password(
    app: State,
    SignedIn { account, secret }: SignedIn,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Body(change): Body<PasswordChange>,
) -> Result<StatusCode> {
    app.accounts.require_team()?.change_password(account.user, change, peer.ip(), &secret).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The caller's logins and API tokens.
#[utoipa::path(get, path = "/api/account/credentials", responses((status = OK, body = Vec<Credential>)))]
async fn list_credentials(app: State, SignedIn { account, secret }: SignedIn) -> Result<Json<Vec<Credential>>> {
    Ok(Json(app.accounts.list_credentials(&account.user.id, &secret).await?))
}

/// Makes an API token, which is shown only this once.
#[utoipa::path(post, path = "/api/account/credentials", request_body = NewToken, responses((status = OK, body = Secret)))]
async fn create_token(app: State, Caller(user): Caller, Body(new): Body<NewToken>) -> Result<Json<Secret>> {
    Ok(Json(app.accounts.require_team()?.issue_credential(&user.id, CredentialKind::Token, &new.label).await?))
}

/// Ends a login or an API token, and its open sockets.
#[utoipa::path(delete, path = "/api/account/credentials/{id}", responses((status = NO_CONTENT)))]
async fn revoke_credential(app: State, Caller(user): Caller, Path(id): Path<String>) -> Result<StatusCode> {
    app.accounts.revoke_credential(user.id, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The team. Only admins see disabled users and limits.
#[utoipa::path(get, path = "/api/team/users", responses((status = OK, body = Vec<Account>)))]
async fn list_users(app: State, SignedIn { account: caller, .. }: SignedIn) -> Result<Json<Vec<Account>>> {
    Ok(Json(app.accounts.list_accounts(&caller).await?))
}

/// Makes a user an admin or a member, disables them, or sets their monthly limit.
#[utoipa::path(patch, path = "/api/team/users/{id}", request_body = AccountPatch, responses((status = OK, body = Account)))]
async fn patch_user(
    app: State,
    _: Admin,
    Path(id): Path<UserId>,
    Body(patch): Body<AccountPatch>,
) -> Result<Json<Account>> {
    Ok(Json(app.accounts.patch_account(id, &patch).await?))
}

/// The links that have not been used yet.
#[utoipa::path(get, path = "/api/team/invites", responses((status = OK, body = Vec<Invite>)))]
async fn list_invites(app: State, _: Admin) -> Result<Json<Vec<Invite>>> {
    Ok(Json(app.accounts.list_invites().await?))
}

/// Makes the code for a link `/?invite=CODE`, which works once within seven days.
#[utoipa::path(post, path = "/api/team/invites", request_body = NewInvite, responses((status = OK, body = Secret)))]
async fn create_invite(app: State, Admin(admin): Admin, Body(new): Body<NewInvite>) -> Result<Json<Secret>> {
    Ok(Json(app.accounts.require_team()?.create_invite(&admin.id, new).await?))
}

/// Withdraws a link.
#[utoipa::path(delete, path = "/api/team/invites/{id}", responses((status = NO_CONTENT)))]
async fn revoke_invite(app: State, _: Admin, Path(id): Path<String>) -> Result<StatusCode> {
    app.accounts.revoke_invite(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The last 30 days by user and model: everyone's for an admin, else the caller's.
#[utoipa::path(get, path = "/api/usage", responses((status = OK, body = UsageReport)))]
async fn report_usage(app: State, SignedIn { account, .. }: SignedIn) -> Result<Json<UsageReport>> {
    Ok(Json(app.accounts.get_usage_report(&account).await?))
}
