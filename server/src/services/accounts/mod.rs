//! Accounts and their credentials. On localhost there is one token; a team has a login for each user.

mod passwords;
mod single_sign_on;
mod team;
mod tokens;

use std::sync::Arc;

use ids::UserId;
use protocol::messages;
use protocol::team::{Account, AccountPatch, Credential, Invite, SignInOptions, UsageReport};
use tokio::sync::OnceCell;

pub use self::single_sign_on::{OidcAction, SingleSignOn};
pub use self::team::TeamService;
pub use self::tokens::derive_owner_token;
use self::tokens::{OwnerToken, hash_secret};
use crate::clock;
use crate::error::{ConflictCode, Error, Resource, Result};
use crate::runtime::{ChangeNotification, Notifier};
use crate::secret::MasterKey;
use crate::store::{OWNER_ID, Store};

const USAGE_REPORT_DAYS: i64 = 30;

pub struct AuthConfig {
    /// `SWITCHBACK_TOKEN`.
    pub owner_token: Option<String>,
    pub is_team: bool,
    pub single_sign_on: Option<SingleSignOn>,
}

pub struct AccountService {
    store: Store,
    notifier: Arc<Notifier>,
    /// Without a team, nothing can change the one account.
    sole_account: OnceCell<Account>,
    /// `None` on a team instance, unless it is configured.
    owner_token: Option<OwnerToken>,
    /// Browsers share cookies between the ports of a host, so each instance has its own name.
    cookie_name: String,
    team: Option<TeamService>,
}

impl AccountService {
    pub(super) fn new(store: Store, notifier: Arc<Notifier>, key: &MasterKey, config: AuthConfig) -> Self {
        let AuthConfig { owner_token, is_team, single_sign_on } = config;
        let owner_token = owner_token.or_else(|| (!is_team).then(|| derive_owner_token(key)));
        Self {
            sole_account: OnceCell::new(),
            owner_token: owner_token.map(|token| OwnerToken::new(key, token)),
            cookie_name: format!("switchback_{}", &blake3::Hash::from(key.derive("cookie name")).to_hex()[..8]),
            team: is_team.then(|| TeamService::new(store.clone(), notifier.clone(), single_sign_on)),
            store,
            notifier,
        }
    }

    pub fn owner_token(&self) -> Option<&str> {
        self.owner_token.as_ref().map(OwnerToken::token)
    }

    pub fn cookie_name(&self) -> &str {
        &self.cookie_name
    }

    pub fn require_team(&self) -> Result<&TeamService> {
        self.team.as_ref().ok_or_else(|| Error::Conflict(ConflictCode::NotATeam, messages::not_a_team()))
    }

    pub fn get_sign_in_options(&self) -> SignInOptions {
        let oidc = self.team.as_ref().is_some_and(|team| team.single_sign_on.is_some());
        SignInOptions { team: self.team.is_some(), oidc }
    }

    /// `secret` is a bearer token or the value of the cookie.
    pub async fn authenticate(&self, secret: &str) -> Result<Account> {
        let is_owner = self.owner_token.as_ref().is_some_and(|owner| owner.matches(secret));
        let get_owner = async || self.store.get_account(&OWNER_ID.into()).await;
        let account = match (is_owner, &self.team) {
            (true, None) => Some(self.sole_account.get_or_try_init(get_owner).await?.clone()),
            (true, Some(_)) => Some(get_owner().await?),
            (false, Some(_)) => self.store.find_account_by_credential(&hash_secret(secret)).await?,
            (false, None) => None,
        };
        account.filter(|account| !account.disabled).ok_or(Error::Unauthorized { team: self.team.is_some() })
    }

    /// Returns the cookie's value if `token` is the owner's.
    pub fn exchange_token(&self, token: &str) -> Option<&str> {
        self.owner_token.as_ref()?.exchange(token)
    }

    pub async fn sign_out(&self, user_id: UserId, secret: &str) -> Result<()> {
        self.store.revoke_credential(&user_id, &hash_secret(secret)).await?;
        self.notifier.notify(ChangeNotification::AccessRevoked(user_id));
        Ok(())
    }

    pub async fn list_credentials(&self, user_id: &UserId, current_secret: &str) -> Result<Vec<Credential>> {
        self.store.list_credentials(user_id, &hash_secret(current_secret)).await
    }

    pub async fn revoke_credential(&self, user_id: UserId, id: &str) -> Result<()> {
        if !self.store.revoke_credential(&user_id, id).await? {
            return Err(Error::NotFound(Resource::Credential));
        }
        self.notifier.notify(ChangeNotification::AccessRevoked(user_id));
        Ok(())
    }

    /// Only an admin sees disabled accounts and monthly limits.
    pub async fn list_accounts(&self, caller: &Account) -> Result<Vec<Account>> {
        let visible = self.store.list_accounts().await?.into_iter().filter(|account| caller.admin || !account.disabled);
        let redact =
            |account: Account| Account { monthly_tokens: account.monthly_tokens.filter(|_| caller.admin), ..account };
        Ok(visible.map(redact).collect())
    }

    pub async fn patch_account(&self, user_id: UserId, patch: &AccountPatch) -> Result<Account> {
        self.store.patch_account(&user_id, patch).await?;
        let account = self.store.get_account(&user_id).await?;
        self.notifier.notify(match account.disabled {
            true => ChangeNotification::AccessRevoked(user_id),
            false => ChangeNotification::Bootstrap(Some(user_id)),
        });
        Ok(account)
    }

    pub async fn list_invites(&self) -> Result<Vec<Invite>> {
        self.store.list_invites().await
    }

    pub async fn revoke_invite(&self, id: &str) -> Result<()> {
        self.store.revoke_invite(id).await?.then_some(()).ok_or(Error::NotFound(Resource::Invitation))
    }

    /// Covers everyone for an admin, and otherwise only the caller.
    pub async fn get_usage_report(&self, caller: &Account) -> Result<UsageReport> {
        let user_id = &caller.user.id;
        let since = (clock::now() / clock::DAY_MS + 1 - USAGE_REPORT_DAYS) * clock::DAY_MS;
        let rows = self.store.list_daily_usage((!caller.admin).then_some(user_id), since).await?;
        Ok(UsageReport { rows, month_tokens: self.store.get_month_tokens(user_id).await? })
    }
}
