//! Signing in through OpenID Connect. An attempt's state is in an encrypted cookie, so any server can finish it.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ids::UserId;
use protocol::messages::{self, Message};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};

use super::tokens::hash_secret;
use crate::error::{Error, Result};
use crate::secret::MasterKey;
use crate::store::{AccountClaim, LoginCredential, Store};
use crate::{id, text};

const COOKIE_ASSOCIATED_DATA: &str = "single sign-on";

pub struct SingleSignOn {
    pub store: Store,
    pub provider: oidc::Provider,
    /// Whether anyone whom the provider knows may join without an invitation.
    pub is_open: bool,
    pub key: MasterKey,
}

/// What to do with an identity that no account has yet.
#[derive(Serialize, Deserialize)]
pub enum OidcAction {
    SignIn,
    Accept { code: String },
    Link { user_id: UserId },
}

impl SingleSignOn {
    /// Returns the provider's authorization URL, and the cookie that [`Self::finish`] needs.
    pub(super) async fn begin(&self, action: OidcAction) -> Result<(String, String)> {
        let (url, attempt) = self.provider.begin().await.map_err(convert_error)?;
        let sealed = self.key.seal(COOKIE_ASSOCIATED_DATA, &serde_json::to_string(&(attempt, action))?.into());
        Ok((url, BASE64_URL_SAFE_NO_PAD.encode(sealed)))
    }

    pub(super) async fn finish(&self, cookie: &str, state: &str, code: String) -> Result<UserId> {
        let sealed = BASE64_URL_SAFE_NO_PAD.decode(cookie).ok();
        let json = sealed.and_then(|sealed| self.key.open(COOKIE_ASSOCIATED_DATA, &sealed));
        let json = json.ok_or_else(|| sso_failed(messages::sso_attempt_expired()))?;
        let (attempt, action) = serde_json::from_str(json.expose_secret())?;
        let identity = self.provider.finish(attempt, state, code).await.map_err(convert_error)?;

        match (self.store.find_account_by_subject(&identity.subject).await?, action) {
            (Some(account), _) if account.disabled => Err(sso_failed(messages::sso_account_disabled())),
            (Some(account), OidcAction::Link { user_id }) if account.user.id != user_id => {
                Err(sso_failed(messages::sso_identity_taken()))
            }
            (Some(account), _) => Ok(account.user.id),
            (None, OidcAction::Link { user_id }) => {
                self.store.link_subject(&user_id, &identity.subject).await.map(|()| user_id)
            }
            (None, OidcAction::Accept { code }) => {
                self.store.accept_invite(&hash_secret(&code), &self.build_claim(identity).await?).await
            }
            (None, OidcAction::SignIn) if self.is_open && self.store.is_set_up().await? => {
                self.store.add_member(&self.build_claim(identity).await?).await
            }
            (None, OidcAction::SignIn) => Err(Error::Forbidden(messages::invitation_required())),
        }
    }

    /// The provider's name for the user is only a label: it never selects an existing account.
    async fn build_claim(&self, identity: oidc::Identity) -> Result<AccountClaim> {
        const SUFFIX_CHARS: usize = 4;
        let mut name = text::excerpt(&identity.name, AccountClaim::MAX_NAME_CHARS - SUFFIX_CHARS - 1);
        if self
            .store
            .list_accounts()
            .await?
            .iter()
            .any(|account| account.user.name.to_lowercase() == name.to_lowercase())
        {
            name = format!("{name}-{}", &id::generate::<String>()[..SUFFIX_CHARS]);
        }
        Ok(AccountClaim { name, credential: LoginCredential::OidcSubject(identity.subject) })
    }
}

fn convert_error(error: oidc::Error) -> Error {
    sso_failed(match error {
        oidc::Error::StateMismatch => messages::sso_state_mismatch(),
        oidc::Error::MissingIdToken => messages::sso_id_token_missing(),
        other => Message::untranslated(format_args!("{:#}", anyhow::Error::new(other))),
    })
}

fn sso_failed(cause: Message) -> Error {
    Error::Forbidden(messages::sso_failed(cause))
}
