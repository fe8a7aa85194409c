//! The server's master key, and what is sealed with it or derived from it.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use secrecy::{ExposeSecret, SecretString};
use tempfile::NamedTempFile;

use crate::id;

const SEAL_VERSION: u8 = 1;
const NONCE_LENGTH: usize = 24;
const MIN_KEY_LENGTH: usize = 16;

#[derive(Clone)]
pub struct MasterKey(SecretString);

impl MasterKey {
    pub fn new(material: &str) -> anyhow::Result<Self> {
        let material = material.trim();
        ensure!(material.len() >= MIN_KEY_LENGTH, "the secret key must have at least {MIN_KEY_LENGTH} characters");
        Ok(Self(material.into()))
    }

    pub fn generate() -> Self {
        Self(blake3::Hash::from_bytes(id::generate_bytes()).to_string().into())
    }

    /// Reads the key file, which is made on first use.
    pub fn from_file(path: &Path) -> anyhow::Result<Self> {
        if !path.exists() {
            let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
            writeln!(file, "{}", Self::generate().0.expose_secret())?;
            file.as_file().sync_all()?;
            // A server that starts at the same moment may have made one, and be using it.
            match file.persist_noclobber(path) {
                Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => return Err(lost.error.into()),
                _ => {}
            }
        }
        Self::new(&std::fs::read_to_string(path)?).with_context(|| format!("{} is damaged", path.display()))
    }

    /// An independent secret for each `purpose`.
    pub fn derive(&self, purpose: &str) -> [u8; 32] {
        blake3::derive_key(&format!("switchback {purpose}"), self.0.expose_secret().as_bytes())
    }

    /// Encrypts `secret` so that it opens only for the row `row_id`.
    pub fn seal(&self, row_id: &str, secret: &SecretString) -> Vec<u8> {
        self.seal_bytes(row_id, secret.expose_secret().as_bytes())
    }

    pub fn seal_bytes(&self, row_id: &str, secret: &[u8]) -> Vec<u8> {
        let nonce: [u8; NONCE_LENGTH] = id::generate_bytes();
        let payload = Payload { msg: secret, aad: row_id.as_bytes() };
        let sealed = self.cipher().encrypt(&nonce.into(), payload).expect("secrets are far below the cipher's limit");
        [&[SEAL_VERSION], &nonce[..], &sealed].concat()
    }

    /// None when it was sealed with another master key.
    pub fn open(&self, row_id: &str, sealed: &[u8]) -> Option<SecretString> {
        String::from_utf8(self.open_bytes(row_id, sealed)?).ok().map(SecretString::from)
    }

    pub fn open_bytes(&self, row_id: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, msg) = sealed.strip_prefix(&[SEAL_VERSION])?.split_first_chunk::<NONCE_LENGTH>()?;
        self.cipher().decrypt(&(*nonce).into(), Payload { msg, aad: row_id.as_bytes() }).ok()
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.derive("stored secrets").into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_secret_opens_only_with_its_key_and_row() {
        let key = MasterKey::new("0123456789abcdef").unwrap();
        let sealed = key.seal("row", &"sk-1".into());
        assert_eq!(key.open("row", &sealed).unwrap().expose_secret(), "sk-1");
        assert!(key.open("other row", &sealed).is_none());
        assert!(MasterKey::new("fedcba9876543210").unwrap().open("row", &sealed).is_none());
    }

    #[test]
    fn servers_that_start_together_get_the_same_key() {
        let directory = tempfile::tempdir().unwrap();
        let (path, start) = (directory.path().join("secret.key"), std::sync::Barrier::new(8));
        let read = || MasterKey::from_file(&path).unwrap().derive("test");
        let first_start = || {
            start.wait();
            read()
        };
        let keys = std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(first_start)).map(|it| it.join().unwrap()));
        assert_eq!(keys, [read(); 8]);
    }
}
