//! What only a team instance offers: invitations, passwords, logins and API tokens.

use std::net::IpAddr;
use std::sync::Arc;

use ids::UserId;
use protocol::messages;
use protocol::settings::User;
use protocol::team::{CredentialKind, Invite, InviteKind, Join, NewInvite, PasswordChange, Secret, SignIn};

use super::passwords::Passwords;
use super::single_sign_on::{OidcAction, SingleSignOn};
use super::tokens::{generate_secret, hash_secret};
use crate::error::{Error, Resource, Result};
use crate::runtime::{ChangeNotification, Notifier};
use crate::store::{AccountClaim, LoginCredential, OWNER_ID, Store};
use crate::{clock, text};

const INVITE_DAYS: i64 = 7;
const LOGIN_DAYS: i64 = 90;
const MAX_NAME_CHARS: usize = AccountClaim::MAX_NAME_CHARS;
const MAX_LABEL_CHARS: usize = 200;

pub struct TeamService {
    store: Store,
    notifier: Arc<Notifier>,
    pub(super) single_sign_on: Option<SingleSignOn>,
    passwords: Passwords,
}

impl TeamService {
    pub(super) fn new(store: Store, notifier: Arc<Notifier>, single_sign_on: Option<SingleSignOn>) -> Self {
        Self { store, notifier, single_sign_on, passwords: Passwords::new() }
    }

    /// Returns `None` once the first admin exists.
    pub async fn create_setup_invite(&self) -> Result<Option<Secret>> {
        if self.store.is_set_up().await? {
            return Ok(None);
        }
        self.add_invite(InviteKind::Setup, Some(&OWNER_ID.into())).await.map(Some)
    }

    pub async fn create_invite(&self, admin_id: &UserId, new: NewInvite) -> Result<Secret> {
        let Some(user_id) = new.reset_user_id else {
            return self.add_invite(if new.admin { InviteKind::Admin } else { InviteKind::Member }, None).await;
        };
        if user_id == *admin_id || !self.store.list_accounts().await?.iter().any(|account| account.user.id == user_id) {
            return Err(Error::Invalid(messages::reset_own_account()));
        }
        let code = self.add_invite(InviteKind::Reset, Some(&user_id)).await?;
        self.notifier.notify(ChangeNotification::AccessRevoked(user_id));
        Ok(code)
    }

    pub async fn get_invite(&self, code: &str) -> Result<Invite> {
        let id = hash_secret(code);
        let invite = self.store.list_invites().await?.into_iter().find(|invite| invite.id == id);
        invite.ok_or(Error::NotFound(Resource::Invitation))
    }

    /// Returns a new login, labelled `user_agent`.
    pub async fn accept_invite(&self, join: Join, user_agent: &str) -> Result<Secret> {
        let invite = self.get_invite(&join.code).await?;
        let name = text::excerpt(&join.name, MAX_NAME_CHARS + 1);
        if invite.kind != InviteKind::Reset && !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
            return Err(Error::Invalid(messages::user_name_length(MAX_NAME_CHARS)));
        }
        let credential = LoginCredential::PasswordHash(self.passwords.hash(join.password).await?);
        let user_id = self.store.accept_invite(&invite.id, &AccountClaim { name, credential }).await?;
        self.issue_credential(&user_id, CredentialKind::Login, user_agent).await
    }

    /// Returns a new login, labelled `user_agent`.
    pub async fn sign_in(&self, form: SignIn, address: IpAddr, user_agent: &str) -> Result<Secret> {
        let user_id = self.verify_password(&form.name, form.password, address).await?;
        self.issue_credential(&user_id, CredentialKind::Login, user_agent).await
    }

    /// Returns the provider's authorization URL, and the cookie that identifies the attempt.
    pub async fn begin_single_sign_on(&self, action: OidcAction) -> Result<(String, String)> {
        self.require_single_sign_on()?.begin(action).await
    }

    /// Returns a new login, labelled `user_agent`.
    pub async fn finish_single_sign_on(
        &self,
        cookie: &str,
        state: &str,
        code: String,
        user_agent: &str,
    ) -> Result<Secret> {
        let user_id = self.require_single_sign_on()?.finish(cookie, state, code).await?;
        self.issue_credential(&user_id, CredentialKind::Login, user_agent).await
    }

    /// Ends the user's logins, except the one with `current_secret`.
    pub async fn change_password(
        &self,
        user: User,
        change: PasswordChange,
        address: IpAddr,
        current_secret: &str,
    ) -> Result<()> {
        self.verify_password(&user.name, change.current, address).await?;
        let password_hash = self.passwords.hash(change.new).await?;
        self.store.set_password(&user.id, &password_hash, &hash_secret(current_secret)).await?;
        self.notifier.notify(ChangeNotification::AccessRevoked(user.id));
        Ok(())
    }

    pub async fn issue_credential(&self, user_id: &UserId, kind: CredentialKind, label: &str) -> Result<Secret> {
        let expires_at =
            if kind == CredentialKind::Login { clock::now() + LOGIN_DAYS * clock::DAY_MS } else { i64::MAX };
        let secret = generate_secret();
        self.store
            .add_credential(&secret.id, user_id, kind, &text::excerpt(label, MAX_LABEL_CHARS), expires_at)
            .await?;
        Ok(secret)
    }

    fn require_single_sign_on(&self) -> Result<&SingleSignOn> {
        self.single_sign_on.as_ref().ok_or(Error::NotFound(Resource::IdentityProvider))
    }

    /// `user_id` is the account that a setup or a reset claims.
    async fn add_invite(&self, kind: InviteKind, user_id: Option<&UserId>) -> Result<Secret> {
        let code = generate_secret();
        self.store.add_invite(&code.id, kind, user_id, clock::now() + INVITE_DAYS * clock::DAY_MS).await?;
        Ok(code)
    }

    async fn verify_password(&self, name: &str, password: String, address: IpAddr) -> Result<UserId> {
        let name = text::excerpt(name, MAX_NAME_CHARS + 1);
        self.passwords.count_attempt(&name, address)?;
        let (user_id, password_hash) = self.store.find_password_hash(&name).await?.unzip();
        let is_correct = self.passwords.verify(password, password_hash).await?;
        user_id.filter(|_| is_correct).ok_or(Error::WrongPassword)
    }
}
