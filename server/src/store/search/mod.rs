//! The full-text index, which is derived from the log.
//!
//! Appending only marks a turn's document as stale. Its terms are made later: in the background, or by a search.

mod find;
pub(super) mod scrub;
mod snippet;
mod terms;

use std::time::Duration;

use events::{Entry, Event};
use ids::{SessionId, UserId};

use self::terms::Field;
use super::sql::{Transaction, sql};
use super::{Pools, Store};
use crate::error::{Error, Result};
use crate::text;

/// Of a turn with more text, the start and the end are searched.
const MAX_TEXT_BYTES: usize = 512 << 10;
/// Few, since a prompt may have to wait for SQLite's one writer.
const DOCUMENTS_PER_BATCH: u32 = 32;
const INTERVAL: Duration = Duration::from_secs(5);

/// Runs in the transaction that appends `entry`.
pub(super) async fn index(tx: &mut Transaction, session_id: &SessionId, entry: &Entry) -> Result<()> {
    if searchable_text(&entry.event).is_some() {
        let mark = sql("INSERT INTO search_documents (session_id, turn)
             SELECT id, $2 FROM sessions WHERE id = $1 AND delegator_id IS NULL
             ON CONFLICT (session_id, turn) DO UPDATE SET version = search_documents.version + 1, stale = 1");
        mark.bind(session_id).bind(i64::from(entry.turn)).execute(tx).await?;
    }
    Ok(())
}

/// Runs in the transaction that purges a deleted session's turns after `last_kept`.
pub(super) async fn forget(tx: &mut Transaction, session_id: &SessionId, last_kept: i64) -> Result<()> {
    let delete = sql("DELETE FROM search_documents WHERE session_id = $1 AND (turn = 0 OR turn > $2)");
    delete.bind(session_id).bind(last_kept).execute(tx).await.map(drop)
}

fn searchable_text(event: &Event) -> Option<&str> {
    let text = match event {
        Event::Replied { reply, .. } => &reply.text,
        _ => &event.prompt()?.text,
    };
    Some(text.as_str()).filter(|text| !text.is_empty())
}

/// A stale document's id, version and turn, its session's title, and one of its turn's events.
type Source = (i64, i64, i64, String, Option<String>);

#[derive(serde::Serialize)]
struct Document {
    id: i64,
    version: i64,
    text: String,
    terms: String,
}

impl Document {
    fn new(sources: &[Source]) -> Result<Self> {
        let (id, version, turn, ref title, _) = sources[0];
        let bodies = sources.iter().filter_map(|(.., body)| body.as_deref());
        let events: Vec<Event> = bodies.map(serde_json::from_str).collect::<Result<_, _>>()?;
        let (field, texts) = match turn {
            0 => (Field::Title, vec![title.as_str()]),
            _ => (Field::Turn, events.iter().filter_map(searchable_text).collect()),
        };
        // Postgres refuses NUL.
        let text = text::truncate_middle(&texts.join("\n"), MAX_TEXT_BYTES).replace('\0', " ");
        Ok(Self { id, version, terms: terms::of_document(field, &text), text })
    }
}

impl Store {
    /// Never returns.
    pub async fn run_search_indexer(self) {
        loop {
            match async { Ok::<_, Error>(self.scrub().await? || self.index_batch().await?) }.await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => {
                    tracing::warn!(error = error.format_chain(), "failed to update the search index; retrying")
                }
            }
            tokio::time::sleep(INTERVAL).await;
        }
    }

    /// Has all the user's documents made again from the log.
    pub async fn rebuild_index(&self, user_id: &UserId) -> Result<()> {
        let mark = sql("INSERT INTO search_documents (session_id, turn)
             SELECT id, turn FROM (
                 SELECT s.id, e.turn, e.at FROM sessions s JOIN events e ON e.session_id = s.id
                 WHERE s.user_id = $1 AND s.delegator_id IS NULL AND e.kind = 'turn_started'
                 UNION ALL
                 SELECT id, 0, created_at FROM sessions WHERE user_id = $1 AND delegator_id IS NULL AND title <> ''
             ) sources WHERE true ORDER BY at, turn
             ON CONFLICT (session_id, turn) DO UPDATE SET version = search_documents.version + 1, stale = 1");
        mark.bind(user_id).execute(self).await.map(drop)
    }

    /// Brings the newest stale documents up to date. True when some are left.
    async fn index_batch(&self) -> Result<bool> {
        let sources: Vec<Source> = sql("SELECT d.id, d.version, d.turn, s.title, e.body
             FROM (SELECT id, version, session_id, turn FROM search_documents WHERE stale = 1 ORDER BY id DESC LIMIT $1) d
             JOIN sessions s ON s.id = d.session_id
             LEFT JOIN events e ON e.session_id = d.session_id AND e.turn = d.turn
                 AND e.kind IN ('turn_started', 'steered', 'replied')
             ORDER BY d.id, e.seq")
        .bind(i64::from(DOCUMENTS_PER_BATCH))
        .fetch_all(self)
        .await?;
        if sources.is_empty() {
            return Ok(false);
        }
        let make = move || -> Result<String> {
            let documents = sources.chunk_by(|a, b| a.0 == b.0).map(Document::new).collect::<Result<Vec<_>>>()?;
            Ok(serde_json::to_string(&documents)?)
        };
        let documents = tokio::task::spawn_blocking(make).await??;

        // One statement, since FTS5 writes a segment for each. A document that changed meanwhile is left alone.
        let update = sql(match self.pools {
            Pools::Sqlite(_) => {
                "UPDATE search_documents AS d SET stale = 0, text = j.value ->> 'text', terms = j.value ->> 'terms'
                 FROM json_each($1) j WHERE d.id = j.value ->> 'id' AND d.version = j.value ->> 'version'"
            }
            // Skipping what is locked rules out a deadlock with a purge.
            Pools::Postgres(_) => {
                "UPDATE search_documents d SET stale = 0, text = j.text, terms = CAST(j.terms AS tsvector) FROM (
                     SELECT j.* FROM json_to_recordset(CAST($1 AS json)) j (id bigint, version bigint, text text, terms text)
                     JOIN search_documents l USING (id, version) FOR UPDATE OF l SKIP LOCKED
                 ) j WHERE d.id = j.id"
            }
        });
        update.bind(&documents).execute(self).await?;
        sql("SELECT 1 FROM search_documents WHERE stale = 1 LIMIT 1").exists(self).await
    }
}
