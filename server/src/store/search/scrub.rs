//! Getting purged terms out of the SQLite file. FTS5 keeps them until all its segments are merged into one.
//!
//! Its `secure-delete` option removes them at once, but holds the only writer for seconds in a large index.

use crate::error::Result;
use crate::store::sql::{Transaction, sql};
use crate::store::{Pools, Store};

/// Pages of 4 KB that one transaction merges.
const PAGES_PER_TRANSACTION: i64 = 128;

/// Does nothing unless terms were purged since the last time, which a trigger notes.
/// A small index is clean when this returns. [`Store::scrub`] finishes a large one, also after a restart.
pub async fn begin(tx: &mut Transaction) -> Result<()> {
    let begin = sql("UPDATE OR REPLACE search_scrubs SET stage = 'begun' WHERE stage = 'due'");
    if matches!(tx, Transaction::Sqlite(_)) && begin.execute(&mut *tx).await? > 0 {
        // A negative number starts a merge of everything.
        merge(tx, -PAGES_PER_TRANSACTION).await?;
    }
    Ok(())
}

impl Store {
    /// True while there is more to do.
    pub(super) async fn scrub(&self) -> Result<bool> {
        let begun = sql("SELECT 1 FROM search_scrubs WHERE stage = 'begun'");
        if !matches!(self.pools, Pools::Sqlite(_)) || !begun.exists(self).await? {
            return Ok(false);
        }
        let mut tx = self.begin().await?;
        let merged = merge(&mut tx, PAGES_PER_TRANSACTION).await?;
        if !merged {
            sql("DELETE FROM search_scrubs WHERE stage = 'begun'").execute(&mut tx).await?;
        }
        tx.commit().await?;
        if !merged {
            sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(self).await?;
        }
        Ok(merged)
    }
}

/// Whether there was anything to merge, which FTS5 shows only by the number of changes.
async fn merge(tx: &mut Transaction, pages: i64) -> Result<bool> {
    let before = changes(tx).await?;
    sql("INSERT INTO search_index (search_index, rank) VALUES ('merge', $1)").bind(pages).execute(&mut *tx).await?;
    Ok(changes(tx).await? - before > 1)
}

async fn changes(tx: &mut Transaction) -> Result<i64> {
    Ok(sql("SELECT total_changes()").fetch_optional(tx).await?.map_or(0, |(changes,)| changes))
}
