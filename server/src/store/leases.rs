//! Which server runs which session.
//!
//! A session has a lease whenever it has work: `enqueue_command` takes it, and `release_lease` refuses while commands wait.
//! So the sessions that a dead server left are exactly those whose lease names a server that is gone.

use std::collections::HashMap;

use ids::SessionId;

use super::Store;
use super::sql::sql;
use crate::error::Result;

/// A server that has been silent for this long is dead.
const HEARTBEAT_TIMEOUT_MS: i64 = 6_000;
/// A server that was itself silent for this long cannot tell whether the others died or the database was away.
const OUTAGE_MS: i64 = 4_000;

impl Store {
    /// Says that this server is alive, and forgets those that have stopped saying so.
    pub async fn record_heartbeat(&self) -> Result<()> {
        let reset_heartbeats = sql("UPDATE servers SET seen_at = (SELECT now FROM clock)
             WHERE (SELECT seen_at FROM servers WHERE id = $1) < (SELECT now FROM clock) - $2");
        reset_heartbeats.bind(&*self.server_id).bind(OUTAGE_MS).execute(self).await?;
        sql("INSERT INTO servers (id, seen_at) SELECT $1, now FROM clock WHERE true
             ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at")
        .bind(&*self.server_id)
        .execute(self)
        .await?;
        // On SQLite the file lock has shown that no other server is alive.
        let limit = if self.is_shared() { HEARTBEAT_TIMEOUT_MS } else { -HEARTBEAT_TIMEOUT_MS };
        let forget = sql("DELETE FROM servers WHERE id <> $1 AND (seen_at < (SELECT now FROM clock) - $2 OR $2 < 0)");
        forget.bind(&*self.server_id).bind(limit).execute(self).await?;
        Ok(())
    }

    /// Lets other servers take over at once.
    pub async fn deregister_server(&self) -> Result<()> {
        sql("DELETE FROM servers WHERE id = $1").bind(&*self.server_id).execute(self).await?;
        Ok(())
    }

    /// Takes the leases of dead servers, and returns every session that this server should be running,
    /// with whether a command waits for it.
    pub async fn acquire_expired_leases(&self) -> Result<HashMap<SessionId, bool>> {
        sql("UPDATE sessions SET lease = $1
             WHERE lease IS NOT NULL AND lease <> $1 AND lease NOT IN (SELECT id FROM servers)")
        .bind(&*self.server_id)
        .execute(self)
        .await?;
        let held = sql("SELECT id, (SELECT count(*) FROM inbox WHERE session_id = sessions.id AND body IS NOT NULL)
             FROM sessions WHERE lease = $1");
        let held: Vec<(SessionId, i64)> = held.bind(&*self.server_id).fetch_all(self).await?;
        Ok(held.into_iter().map(|(id, commands)| (id, commands > 0)).collect())
    }

    /// Gives the lease up, unless a command is waiting.
    pub async fn release_lease(&self, session_id: &SessionId) -> Result<bool> {
        let mut tx = self.begin().await?;
        // The update comes first: its row lock makes the check below see every delivery that counted on this lease.
        let update = sql("UPDATE sessions SET lease = NULL WHERE id = $1 AND lease = $2");
        let held = update.bind(session_id).bind(&*self.server_id).execute(&mut tx).await? > 0;
        let waiting = sql("SELECT 1 FROM inbox WHERE session_id = $1 AND body IS NOT NULL LIMIT 1").bind(session_id);
        if held && waiting.exists(&mut tx).await? {
            return Ok(false);
        }
        tx.commit().await?;
        Ok(true)
    }
}
