//! Output of steps in progress, saved outside the log so that a crash loses almost none of it.

use events::Delta;
use ids::SessionId;
use serde_json::{Map, json};

use super::Store;
use super::sql::sql;
use crate::error::Result;

pub struct PartialChunk {
    pub session_id: SessionId,
    pub after_seq: i64,
    /// Rises from chunk to chunk.
    pub number: i64,
    pub deltas: Vec<Delta>,
}

impl Store {
    /// One transaction and two statements for all sessions, so that other writers wait no longer for more of them.
    pub async fn save_partials(&self, chunks: &[PartialChunk]) -> Result<()> {
        let (mut by_session, mut superseding) = (Map::new(), Map::new());
        for PartialChunk { session_id, after_seq, number, deltas } in chunks {
            if deltas.first().is_some_and(Delta::replaces_earlier_output) {
                superseding.insert(session_id.to_string(), json!([after_seq]));
            }
            by_session.insert(session_id.to_string(), json!([after_seq, number, serde_json::to_string(deltas)?]));
        }
        let mut tx = self.begin().await?;
        if !superseding.is_empty() {
            let superseded = sql("DELETE FROM partials WHERE (session_id, after_seq) IN (
                 SELECT key, CAST(value ->> 0 AS BIGINT) FROM json_each(json($1))
             )");
            superseded.bind(serde_json::to_string(&superseding)?).execute(&mut tx).await?;
        }
        sql("INSERT INTO partials (session_id, after_seq, number, deltas)
             SELECT s.id, s.head_seq, CAST(c.value ->> 1 AS BIGINT), c.value ->> 2
             FROM json_each(json($1)) c CROSS JOIN sessions s
             WHERE s.id = c.key AND s.head_seq = CAST(c.value ->> 0 AS BIGINT) AND s.lease = $2
             ON CONFLICT (session_id, after_seq, number) DO UPDATE SET deltas = excluded.deltas")
        .bind(serde_json::to_string(&by_session)?)
        .bind(&*self.server_id)
        .execute(&mut tx)
        .await?;
        tx.commit().await
    }

    /// The deltas of the chunks past `*number`, which moves on to the last of them.
    pub async fn list_partials_since(
        &self,
        session_id: &SessionId,
        after_seq: i64,
        number: &mut i64,
    ) -> Result<Vec<Delta>> {
        let query = sql(
            "SELECT number, deltas FROM partials WHERE session_id = $1 AND after_seq = $2 AND number > $3 ORDER BY number",
        );
        let mut deltas = Vec::new();
        for (chunk_number, chunk) in
            query.bind(session_id).bind(after_seq).bind(*number).fetch_all::<(i64, String)>(self).await?
        {
            deltas.extend(serde_json::from_str::<Vec<Delta>>(&chunk)?);
            *number = chunk_number;
        }
        Ok(deltas)
    }
}
