//! The content-addressed store of attachments and checkpoints. A blob lives while something holds it.

use events::{Blob, BlobReferenceKind};
use ids::UserId;

use super::Store;
use super::sql::{Transaction, serialize_variant, sql};
use crate::clock;
use crate::error::Result;

impl Store {
    /// None when it has expired.
    pub async fn find_blob(&self, hash: &str) -> Result<Option<Vec<u8>>> {
        let Some(blob) = self.find_compressed_blob(hash).await? else { return Ok(None) };
        Ok(Some(tokio::task::spawn_blocking(move || blob.decompress()).await??))
    }

    pub async fn find_compressed_blob(&self, hash: &str) -> Result<Option<Blob>> {
        let row = sql("SELECT data FROM blobs WHERE hash = $1").bind(hash).fetch_optional(self).await?;
        Ok(row.map(|(compressed,)| Blob { hash: hash.to_owned(), compressed }))
    }

    /// The time from which on the newest checkpoints fit in `bytes`. None when all do.
    pub async fn get_checkpoint_cutoff(&self, bytes: i64) -> Result<Option<i64>> {
        let query = sql("SELECT max(newest) + 1 FROM (
                 SELECT newest, sum(size) OVER (ORDER BY newest DESC) AS total FROM (
                     SELECT max(h.created_at) AS newest, max(b.size) AS size
                     FROM blob_holds h JOIN blobs b ON b.hash = h.hash WHERE h.purpose = 'checkpoint' GROUP BY h.hash
                 ) AS each_blob
             ) AS running WHERE total > $1");
        Ok(query.bind(bytes).fetch_optional(self).await?.and_then(|(time,)| time))
    }

    pub async fn save_upload(&self, user_id: &UserId, blob: Blob) -> Result<()> {
        let mut tx = self.begin().await?;
        put(&mut tx, std::slice::from_ref(&blob)).await?;
        add_blob_reference(&mut tx, user_id, 0, BlobReferenceKind::Upload, &blob.hash).await?;
        tx.commit().await
    }

    /// Whether the user uploaded it, or can open a session of a family that holds it.
    pub async fn has_attachment(&self, user_id: &UserId, hash: &str) -> Result<bool> {
        sql("SELECT 1 FROM blob_holds h LEFT JOIN sessions holder ON holder.id = h.holder_id
             WHERE h.hash = $2 AND h.purpose <> 'checkpoint' AND (h.holder_id = $1 OR EXISTS (
                 SELECT 1 FROM sessions s LEFT JOIN shares ON shares.session_id = s.id AND shares.user_id = $1
                 WHERE s.family_id = holder.family_id AND s.deleted = 0 AND $1 IN (s.user_id, shares.user_id)
             )) LIMIT 1")
        .bind(user_id)
        .bind(hash)
        .exists(self)
        .await
    }

    /// Ends the holds for `purpose` that were made before `time`.
    pub async fn expire_blob_references(&self, purpose: BlobReferenceKind, time: i64) -> Result<()> {
        let mut tx = self.begin().await?;
        let expiry = sql("DELETE FROM blob_holds WHERE purpose = $1 AND created_at < $2 RETURNING hash");
        let released = expiry.bind(serialize_variant(purpose)).bind(time).fetch_strings(&mut tx).await?;
        delete_unreferenced(&mut tx, &released).await?;
        tx.commit().await
    }
}

pub(super) async fn put(tx: &mut Transaction, blobs: &[Blob]) -> Result<()> {
    for blob in blobs {
        if !lock_any(tx, [blob.hash.as_str(); 2]).await? {
            sql("INSERT INTO blobs (hash, size, data) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
                .bind(&blob.hash)
                .bind(blob.compressed.len() as i64)
                .bind(blob.compressed.as_slice())
                .execute(&mut *tx)
                .await?;
        }
    }
    Ok(())
}

/// Locks those of the two blobs that exist, so that no purge deletes them before they are referenced.
pub(super) async fn lock_any(tx: &mut Transaction, [first, second]: [&str; 2]) -> Result<bool> {
    Ok(sql("UPDATE blobs SET size = size WHERE hash IN ($1, $2)").bind(first).bind(second).execute(tx).await? > 0)
}

/// `turn` is 0 for a holder that is not a session.
pub(super) async fn add_blob_reference(
    tx: &mut Transaction,
    holder_id: &str,
    turn: u32,
    purpose: BlobReferenceKind,
    hash: &str,
) -> Result<()> {
    add_blob_references(tx, holder_id, turn, purpose, [hash; 2]).await
}

/// References those of the two blobs that exist.
pub(super) async fn add_blob_references(
    tx: &mut Transaction,
    holder_id: &str,
    turn: u32,
    purpose: BlobReferenceKind,
    [first, second]: [&str; 2],
) -> Result<()> {
    sql("INSERT INTO blob_holds (holder_id, turn, purpose, hash, created_at)
         SELECT $1, $2, $3, hash, $5 FROM blobs WHERE hash IN ($4, $6)
         ON CONFLICT (holder_id, turn, purpose, hash) DO UPDATE SET created_at = $5")
    .bind(holder_id)
    .bind(i64::from(turn))
    .bind(serialize_variant(purpose))
    .bind(first)
    .bind(clock::now())
    .bind(second)
    .execute(tx)
    .await?;
    Ok(())
}

pub(super) async fn release_upload(tx: &mut Transaction, user_id: &UserId, hash: &str) -> Result<()> {
    sql("DELETE FROM blob_holds WHERE holder_id = $1 AND hash = $2").bind(user_id).bind(hash).execute(tx).await?;
    Ok(())
}

/// Ends a holder's holds from `first_turn` on, and deletes what nothing else holds.
pub(super) async fn release(tx: &mut Transaction, holder_id: &str, first_turn: i64) -> Result<()> {
    let release = sql("DELETE FROM blob_holds WHERE holder_id = $1 AND turn >= $2 RETURNING hash");
    let released = release.bind(holder_id).bind(first_turn).fetch_strings(&mut *tx).await?;
    delete_unreferenced(tx, &released).await
}

async fn delete_unreferenced(tx: &mut Transaction, hashes: &[String]) -> Result<()> {
    for hash in hashes {
        let deletion =
            sql("DELETE FROM blobs WHERE hash = $1 AND NOT EXISTS (SELECT 1 FROM blob_holds WHERE hash = $1)");
        deletion.bind(hash).execute(&mut *tx).await?;
    }
    Ok(())
}
