//! What background jobs changed between turns. It is not in the log, because a turn that has ended never changes.

use std::ops::RangeInclusive;

use events::{Blob, Checkpoint, Entry, Event, EventKind};
use ids::SessionId;

use super::sql::sql;
use super::{SessionRecord, Store};
use crate::clock;
use crate::error::Result;

impl Store {
    /// Adds `checkpoint` after the session's latest turn.
    pub async fn add_job_checkpoint(
        &self,
        session: &SessionRecord,
        checkpoint: &Checkpoint,
        blobs: &[Blob],
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        // Locks the row, so that a purge cannot miss the checkpoint.
        let lock = sql("UPDATE sessions SET turns = turns WHERE id = $1 AND deleted = 0").bind(&session.id);
        if lock.execute(&mut tx).await? == 0 {
            return Ok(());
        }
        sql("INSERT INTO job_checkpoints (session_id, turn, seq, at, body)
             SELECT $1, $2, coalesce(max(seq), 0) + 1, $3, $4 FROM job_checkpoints WHERE session_id = $1")
        .bind(&session.id)
        .bind(i64::from(session.turns))
        .bind(clock::now())
        .bind(serde_json::to_string(checkpoint)?)
        .execute(&mut tx)
        .await?;
        self.save_file_contents(&mut tx, &session.checkout_id, &Vec::from_iter(&checkpoint.changes), blobs).await?;
        self.add_file_references(&mut tx, &session.id, session.turns, &session.checkout_id, &checkpoint.changes)
            .await?;
        tx.commit().await
    }

    /// The `FilesChanged` events of `turns`, merged by time with the jobs' checkpoints. Inherited turns are included.
    pub async fn list_checkpoints(&self, session_id: &SessionId, turns: RangeInclusive<u32>) -> Result<Vec<Entry>> {
        let query = sql("WITH RECURSIVE chain (id, parent_id, inherited_turns, last_turn) AS (
                 SELECT id, parent_id, inherited_turns, CAST($3 AS BIGINT) FROM sessions WHERE id = $1
                 UNION ALL
                 SELECT s.id, s.parent_id, s.inherited_turns,
                        CASE WHEN c.inherited_turns < c.last_turn THEN c.inherited_turns ELSE c.last_turn END
                 FROM chain c JOIN sessions s ON s.id = c.parent_id WHERE c.inherited_turns >= $2
             )
             SELECT j.turn, j.at, j.body FROM chain c CROSS JOIN job_checkpoints j
             WHERE j.session_id = c.id AND j.turn BETWEEN $2 AND c.last_turn ORDER BY j.turn, j.seq");
        let query = query.bind(session_id).bind(i64::from(*turns.start())).bind(i64::from(*turns.end()));
        let rows: Vec<(i64, i64, String)> = query.fetch_all(self).await?;
        let mut entries = self.list_entries_of_kind(session_id, turns, EventKind::FilesChanged).await?;
        for (turn, at, body) in rows {
            let index = entries.partition_point(|entry| (i64::from(entry.turn), entry.at) <= (turn, at));
            let seq = index.checked_sub(1).map_or(0, |previous| entries[previous].seq);
            let event = Event::FilesChanged(serde_json::from_str(&body)?);
            entries.insert(index, Entry { seq, turn: turn as u32, at, event });
        }
        Ok(entries)
    }
}
