//! The owner's token, and the random secrets of logins, API tokens and invitations.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use protocol::team::Secret;

use crate::id;
use crate::secret::MasterKey;

const TOKEN_BYTES: usize = 24;

pub(super) struct OwnerToken {
    token: String,
    /// What a browser stores in place of the token. Changing the token invalidates it.
    cookie: String,
}

impl OwnerToken {
    pub fn new(key: &MasterKey, token: String) -> Self {
        Self { cookie: blake3::keyed_hash(&key.derive("owner cookie"), token.as_bytes()).to_string(), token }
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    pub fn matches(&self, secret: &str) -> bool {
        equals_in_constant_time(secret, &self.token) || equals_in_constant_time(secret, &self.cookie)
    }

    pub fn exchange(&self, token: &str) -> Option<&str> {
        equals_in_constant_time(token, &self.token).then_some(&self.cookie)
    }
}

/// The owner's token when none is configured. It is the same at every start.
pub fn derive_owner_token(key: &MasterKey) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(&key.derive("owner token")[..TOKEN_BYTES])
}

pub(super) fn generate_secret() -> Secret {
    let secret = BASE64_URL_SAFE_NO_PAD.encode(id::generate_bytes::<TOKEN_BYTES>());
    Secret { id: hash_secret(&secret), secret }
}

/// The id under which the database stores a secret. Secrets are random, so a fast hash is enough.
pub(super) fn hash_secret(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

fn equals_in_constant_time(left: &str, right: &str) -> bool {
    blake3::hash(left.as_bytes()) == blake3::hash(right.as_bytes())
}
