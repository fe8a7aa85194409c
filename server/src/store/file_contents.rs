//! The contents of saved files. A secret one is encrypted, and stored under an id that only its checkout derives.
//!
//! So [`Store::find_blob`] never returns a secret, and a fork or an import in another checkout cannot restore one.

use std::collections::HashSet;

use checkpoint::{is_secret_path, is_template_path};
use events::{Blob, BlobReferenceKind, FileChange};
use ids::CheckoutId;

use super::sql::{Transaction, sql};
use super::{Store, blobs};
use crate::error::Result;

impl Store {
    /// Decrypts a secret, so use it only to restore a file, never to show one. Returns `None` if it has expired.
    pub async fn find_file_content(&self, checkout_id: &CheckoutId, hash: &str) -> Result<Option<Blob>> {
        if let Some(blob) = self.find_compressed_blob(hash).await? {
            return Ok(Some(blob));
        }
        let sealed_id = self.derive_sealed_id(checkout_id, hash);
        let sealed = self.find_compressed_blob(&sealed_id).await?;
        let compressed = sealed.and_then(|sealed| self.key.open_bytes(&sealed_id, &sealed.compressed));
        Ok(compressed.map(|compressed| Blob { hash: hash.to_owned(), compressed }))
    }

    /// Whether `change` is to a secret file, or to a copy of one under another name.
    pub async fn is_secret_change(&self, checkout_id: &CheckoutId, change: &FileChange) -> Result<bool> {
        if is_secret_path(&change.path) {
            return Ok(true);
        }
        for hash in change.hashes() {
            let only_sealed =
                sql("SELECT 1 FROM blobs WHERE hash = $1 AND NOT EXISTS (SELECT 1 FROM blobs WHERE hash = $2)");
            if only_sealed.bind(self.derive_sealed_id(checkout_id, hash)).bind(hash).exists(self).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Stores `blobs`, and encrypts those that `changes` names as the content of a secret file.
    pub(super) async fn save_file_contents(
        &self,
        tx: &mut Transaction,
        checkout_id: &CheckoutId,
        changes: &[&FileChange],
        blobs: &[Blob],
    ) -> Result<()> {
        let collect_hashes = |matches_path: fn(&str) -> bool| -> HashSet<&str> {
            changes.iter().filter(|change| matches_path(&change.path)).flat_map(|change| change.hashes()).collect()
        };
        let secret_hashes = collect_hashes(is_secret_path);
        let possible_copies = collect_hashes(|path| !is_template_path(path));
        // Otherwise `touch .env` would make every empty file a copy of a secret.
        let empty_hash = blake3::hash(b"").to_hex();
        for blob in blobs {
            let (hash, sealed_id) = (blob.hash.as_str(), self.derive_sealed_id(checkout_id, &blob.hash));
            if secret_hashes.contains(hash) && hash != empty_hash.as_str() {
                let compressed = self.key.seal_bytes(&sealed_id, &blob.compressed);
                blobs::put(tx, &[Blob { hash: sealed_id, compressed }]).await?;
            } else if !(possible_copies.contains(hash) && blobs::lock_any(tx, [hash, &sealed_id]).await?) {
                blobs::put(tx, std::slice::from_ref(blob)).await?;
            }
        }
        Ok(())
    }

    /// Retains the contents that `changes` names. `turn` is 0 for a holder that is not a session.
    pub(super) async fn add_file_references(
        &self,
        tx: &mut Transaction,
        holder_id: &str,
        turn: u32,
        checkout_id: &CheckoutId,
        changes: &[FileChange],
    ) -> Result<()> {
        for hash in changes.iter().flat_map(FileChange::hashes) {
            let ids = [hash, &self.derive_sealed_id(checkout_id, hash)];
            blobs::add_blob_references(tx, holder_id, turn, BlobReferenceKind::Checkpoint, ids).await?;
        }
        Ok(())
    }

    /// The prefix keeps it distinct from every hash that a request or an import can name.
    fn derive_sealed_id(&self, checkout_id: &CheckoutId, hash: &str) -> String {
        format!("sealed:{}", blake3::Hash::from_bytes(self.key.derive(&format!("saved file {checkout_id} {hash}"))))
    }
}
