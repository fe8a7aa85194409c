//! A team instance's single sign-on settings, which come from the environment.

use anyhow::Context;

use crate::environment::variable;
use crate::http::Address;
use crate::secret::MasterKey;
use crate::services::accounts::SingleSignOn;
use crate::store::Store;

/// Returns `None` unless an issuer is configured.
pub(super) fn read_single_sign_on(
    store: &Store,
    key: &MasterKey,
    address: &Address,
) -> anyhow::Result<Option<SingleSignOn>> {
    let Some(issuer) = variable("SWITCHBACK_OIDC_ISSUER") else { return Ok(None) };
    let provider = oidc::Provider {
        issuer,
        client_id: variable("SWITCHBACK_OIDC_CLIENT_ID")
            .context("SWITCHBACK_OIDC_ISSUER needs SWITCHBACK_OIDC_CLIENT_ID")?,
        client_secret: variable("SWITCHBACK_OIDC_CLIENT_SECRET"),
        redirect_url: address.root().join("api/auth/oidc/callback")?.into(),
    };
    let is_open = matches!(variable("SWITCHBACK_OIDC_OPEN").as_deref(), Some("1" | "true"));
    Ok(Some(SingleSignOn { store: store.clone(), provider, is_open, key: key.clone() }))
}
