//! Hashing and checking passwords, at a pace that makes guessing useless.

use std::net::IpAddr;
use std::num::NonZeroU32;

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use protocol::messages;
use protocol::team::MIN_PASSWORD_CHARS;
use tokio::sync::Semaphore;

use crate::error::{Error, Result};

const MAX_PASSWORD_BYTES: usize = 1_024;
const ATTEMPTS_PER_NAME_PER_MINUTE: NonZeroU32 = NonZeroU32::new(10).unwrap();
/// Generous, since behind a proxy everyone has the same address.
const ATTEMPTS_PER_ADDRESS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(120).unwrap();
/// Each takes a core and 19 MB.
const MAX_CONCURRENT_HASHES: usize = 2;

pub(super) struct Passwords {
    by_name: DefaultKeyedRateLimiter<blake3::Hash>,
    by_address: DefaultKeyedRateLimiter<IpAddr>,
    hashing: Semaphore,
}

impl Passwords {
    pub(super) fn new() -> Self {
        Self {
            by_name: RateLimiter::keyed(Quota::per_minute(ATTEMPTS_PER_NAME_PER_MINUTE)),
            by_address: RateLimiter::keyed(Quota::per_minute(ATTEMPTS_PER_ADDRESS_PER_MINUTE)),
            hashing: Semaphore::new(MAX_CONCURRENT_HASHES),
        }
    }

    pub(super) fn count_attempt(&self, name: &str, address: IpAddr) -> Result<()> {
        self.by_name.retain_recent();
        self.by_address.retain_recent();
        let name = blake3::hash(name.to_lowercase().as_bytes());
        let is_allowed = self.by_address.check_key(&address).is_ok() && self.by_name.check_key(&name).is_ok();
        if is_allowed { Ok(()) } else { Err(Error::RateLimited) }
    }

    pub(super) async fn hash(&self, password: String) -> Result<String> {
        if password.chars().count() < MIN_PASSWORD_CHARS || password.len() > MAX_PASSWORD_BYTES {
            return Err(Error::Invalid(messages::password_length(MIN_PASSWORD_CHARS, MAX_PASSWORD_BYTES)));
        }
        let hashed =
            self.run_hasher(move |argon| argon.hash_password(password.as_bytes()).map(|hash| hash.to_string())).await?;
        hashed.map_err(|error| Error::Internal(error.into()))
    }

    /// With no hash it takes just as long, so that the time does not tell which names exist.
    pub(super) async fn verify(&self, password: String, hash: Option<String>) -> Result<bool> {
        self.run_hasher(move |argon| match hash {
            Some(hash) => argon.verify_password(password.as_bytes(), hash.as_str()).is_ok(),
            None => std::hint::black_box(argon.hash_password(password.as_bytes())).is_ok_and(|_| false),
        })
        .await
    }

    async fn run_hasher<T: Send + 'static>(&self, work: impl FnOnce(Argon2) -> T + Send + 'static) -> Result<T> {
        let _permit = self.hashing.acquire().await;
        Ok(tokio::task::spawn_blocking(|| work(Argon2::default())).await?)
    }
}
