//! The authorization-code flow of OpenID Connect, with PKCE. The browser tests run it against a real provider.

use std::time::Duration;

use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreErrorResponseType, CoreProviderMetadata};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, IssuerUrl, Nonce, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, StandardErrorResponse,
    TokenResponse,
};
use serde::{Deserialize, Serialize};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the callback's `state` does not match the sign-in attempt")]
    StateMismatch,
    #[error("the token response has no ID token")]
    MissingIdToken,
    #[error(transparent)]
    Url(#[from] openidconnect::url::ParseError),
    #[error(transparent)]
    Discovery(#[from] openidconnect::DiscoveryError<reqwest::Error>),
    #[error(transparent)]
    Configuration(#[from] openidconnect::ConfigurationError),
    #[error(transparent)]
    TokenRequest(
        #[from] openidconnect::RequestTokenError<reqwest::Error, StandardErrorResponse<CoreErrorResponseType>>,
    ),
    #[error(transparent)]
    Claims(#[from] openidconnect::ClaimsVerificationError),
}

pub struct Provider {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub redirect_url: String,
}

/// The secrets of one sign-in, to keep until the browser comes back.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

pub struct Identity {
    /// Unique across issuers.
    pub subject: String,
    pub name: String,
}

impl Provider {
    /// The address to send the browser to.
    pub async fn begin(&self) -> Result<(String, Attempt), Error> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (address, state, nonce) = self
            .client()
            .await?
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(["profile", "email"].map(|scope| Scope::new(scope.into())))
            .set_pkce_challenge(challenge)
            .url();
        Ok((address.into(), Attempt { state: state.into_secret(), nonce, verifier }))
    }

    pub async fn finish(&self, attempt: Attempt, state: &str, code: String) -> Result<Identity, Error> {
        if attempt.state != state {
            return Err(Error::StateMismatch);
        }
        let client = self.client().await?;
        let exchange = client.exchange_code(AuthorizationCode::new(code))?.set_pkce_verifier(attempt.verifier);
        let tokens = exchange.request_async(&send).await?;
        let claims =
            tokens.id_token().ok_or(Error::MissingIdToken)?.claims(&client.id_token_verifier(), &attempt.nonce)?;
        let name = claims.preferred_username().map(|name| name.as_str()).or(claims.email().map(|email| email.as_str()));
        Ok(Identity {
            subject: format!("{} {}", claims.issuer().as_str(), claims.subject().as_str()),
            name: name.unwrap_or(claims.subject()).to_owned(),
        })
    }

    /// Discovered anew each time: sign-ins are rare, and providers rotate their keys.
    async fn client(&self) -> Result<Client, Error> {
        let metadata = CoreProviderMetadata::discover_async(IssuerUrl::new(self.issuer.clone())?, &send).await?;
        let (id, secret) = (ClientId::new(self.client_id.clone()), self.client_secret.clone().map(ClientSecret::new));
        Ok(CoreClient::from_provider_metadata(metadata, id, secret)
            .set_redirect_uri(RedirectUrl::new(self.redirect_url.clone())?))
    }
}

async fn send(request: HttpRequest) -> Result<HttpResponse, reqwest::Error> {
    // A redirect could carry the client secret elsewhere.
    let client =
        reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(REQUEST_TIMEOUT).build()?;
    let response = client.execute(request.try_into()?).await?;
    let (status, headers) = (response.status(), response.headers().clone());
    let mut reply = HttpResponse::new(response.bytes().await?.into());
    (*reply.status_mut(), *reply.headers_mut()) = (status, headers);
    Ok(reply)
}
