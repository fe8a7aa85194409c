//! The log: appending to a session, and reading it back through its ancestors.

use std::ops::RangeInclusive;

use events::{Blob, BlobReferenceKind, Entry, Event, EventKind};
use ids::{CheckoutId, SessionId, UserId};

use super::blobs;
use super::restores;
use super::sql::{Transaction, serialize_variant, sql};
use super::{PendingCommand, Store, inbox, search, usage};
use crate::clock;
use crate::error::{Error, Result};

pub const ALL_TURNS: RangeInclusive<u32> = 1..=u32::MAX;

/// What one transaction adds to a session.
#[derive(Default)]
pub struct Append {
    pub events: Vec<Event>,
    /// Contents that the events name and that may be new to the store.
    pub blobs: Vec<Blob>,
    /// The commands that the events carry out.
    pub commands: Vec<PendingCommand>,
    /// For a session that has none yet.
    pub title: Option<String>,
}

/// Selects from the events of turns `$2` to `$3` of session `$1`, whichever of its ancestors holds them.
macro_rules! select_along_chain {
    ($columns:literal, $rest:literal) => {
        sql(concat!(
            "WITH RECURSIVE chain (id, parent_id, inherited_turns, last_turn) AS (
                 SELECT id, parent_id, inherited_turns, CAST($3 AS BIGINT) FROM sessions WHERE id = $1
                 UNION ALL
                 SELECT s.id, s.parent_id, s.inherited_turns,
                        CASE WHEN c.inherited_turns < c.last_turn THEN c.inherited_turns ELSE c.last_turn END
                 FROM chain c JOIN sessions s ON s.id = c.parent_id WHERE c.inherited_turns >= $2
             )
             SELECT ",
            $columns,
            " FROM chain c CROSS JOIN events e WHERE e.session_id = c.id AND e.turn BETWEEN $2 AND c.last_turn ",
            $rest
        ))
    };
}

impl Store {
    /// Appends after event `head_seq`, if this server still holds the lease.
    /// Returns None, having changed nothing, when one of its commands was edited or removed meanwhile, or when a turn
    /// would start or resume while files are being restored.
    pub async fn append_events(
        &self,
        session_id: &SessionId,
        head_seq: i64,
        append: Append,
    ) -> Result<Option<Vec<Entry>>> {
        let at = clock::now();
        let mut tx = self.begin().await?;
        let activity = append.events.iter().rev().find_map(Event::activity).map(serialize_variant);
        let started = append.events.iter().filter(|event| event.kind() == EventKind::TurnStarted).count() as i64;
        let session: Option<(UserId, CheckoutId, i64)> = sql("UPDATE sessions
             SET turns = turns + $3, activity = coalesce($4, activity), updated_at = coalesce($5, updated_at),
                 title = CASE WHEN title = '' THEN $6 ELSE title END
             WHERE id = $1 AND lease = $2 RETURNING user_id, checkout_id, turns - $3")
        .bind(session_id)
        .bind(&*self.server_id)
        .bind(started)
        .bind(activity.as_deref())
        .bind(activity.is_some().then_some(at))
        .bind(append.title.as_deref().unwrap_or_default())
        .fetch_optional(&mut tx)
        .await?;
        let (user_id, checkout_id, turns) = session.ok_or(Error::LeaseLost)?;
        let is_resumed = matches!(append.events.last(), Some(Event::UserInputReceived { .. }));
        if (started > 0 || is_resumed) && !restores::try_lock_checkout(&mut tx, &checkout_id).await? {
            return Ok(None);
        }
        for pending in &append.commands {
            if !inbox::take(&mut tx, pending).await? {
                return Ok(None);
            }
        }
        let changes = Vec::from_iter(append.events.iter().flat_map(Event::file_changes));
        self.save_file_contents(&mut tx, &checkout_id, &changes, &append.blobs).await?;
        sql("DELETE FROM partials WHERE session_id = $1").bind(session_id).execute(&mut tx).await?;

        let mut turn = turns as u32;
        let mut entries = Vec::with_capacity(append.events.len());
        for (seq, event) in (head_seq + 1..).zip(append.events) {
            turn += u32::from(event.kind() == EventKind::TurnStarted);
            let entry = Entry { seq, turn, at, event };
            insert(self, &mut tx, session_id, &checkout_id, &entry).await?;
            if let Some((purpose, metrics)) = entry.event.metrics() {
                usage::insert(&mut tx, &user_id, session_id, purpose, &metrics.model, metrics.usage).await?;
            }
            entries.push(entry);
        }
        tx.commit().await?;
        Ok(Some(entries))
    }

    /// Inherited turns included.
    pub async fn list_entries(&self, session_id: &SessionId, turns: RangeInclusive<u32>) -> Result<Vec<Entry>> {
        let query = select_along_chain!("e.seq, e.turn, e.at, e.body", "");
        decode(
            query
                .bind(session_id)
                .bind(i64::from(*turns.start()))
                .bind(i64::from(*turns.end()))
                .fetch_all(self)
                .await?,
        )
        .await
    }

    pub async fn list_entries_of_kind(
        &self,
        session_id: &SessionId,
        turns: RangeInclusive<u32>,
        kind: EventKind,
    ) -> Result<Vec<Entry>> {
        let query = select_along_chain!("e.seq, e.turn, e.at, e.body", "AND e.kind = $4");
        let query = query
            .bind(session_id)
            .bind(i64::from(*turns.start()))
            .bind(i64::from(*turns.end()))
            .bind(<&str>::from(kind));
        decode(query.fetch_all(self).await?).await
    }

    pub async fn find_last_of_kind(
        &self,
        session_id: &SessionId,
        turns: RangeInclusive<u32>,
        kind: EventKind,
    ) -> Result<Option<Entry>> {
        let query = select_along_chain!("e.seq, e.turn, e.at, e.body", "AND e.kind = $4 ORDER BY e.seq DESC LIMIT 1");
        let query = query
            .bind(session_id)
            .bind(i64::from(*turns.start()))
            .bind(i64::from(*turns.end()))
            .bind(<&str>::from(kind));
        Ok(decode(query.fetch_all(self).await?).await?.pop())
    }

    /// The first turn that the model still saw in full once `turns` were over.
    pub async fn get_first_kept_turn(&self, session_id: &SessionId, turns: RangeInclusive<u32>) -> Result<u32> {
        Ok(match self.find_last_of_kind(session_id, turns, EventKind::Compacted).await? {
            Some(Entry { event: Event::Compacted(compaction), .. }) => compaction.kept_turn,
            _ => 1,
        })
    }

    /// The session's own events after `seq`.
    pub async fn list_entries_after(&self, session_id: &SessionId, seq: i64) -> Result<Vec<Entry>> {
        let query = sql("SELECT seq, turn, at, body FROM events WHERE session_id = $1 AND seq > $2");
        decode(query.bind(session_id).bind(seq).fetch_all(self).await?).await
    }

    /// 0 for turn 0.
    pub(super) async fn get_last_seq_of_turn(
        &self,
        tx: &mut Transaction,
        session_id: &SessionId,
        turn: u32,
    ) -> Result<i64> {
        let query = select_along_chain!("coalesce(max(e.seq), 0)", "")
            .bind(session_id)
            .bind(i64::from(turn))
            .bind(i64::from(turn));
        Ok(query.fetch_optional(tx).await?.map_or(0, |(seq,)| seq))
    }
}

/// Writes the event and the rows that are derived from it.
pub(super) async fn insert(
    store: &Store,
    tx: &mut Transaction,
    session_id: &SessionId,
    checkout_id: &CheckoutId,
    entry: &Entry,
) -> Result<()> {
    sql("INSERT INTO events (session_id, seq, turn, kind, at, body) VALUES ($1, $2, $3, $4, $5, $6)")
        .bind(session_id)
        .bind(entry.seq)
        .bind(i64::from(entry.turn))
        .bind(<&str>::from(entry.event.kind()))
        .bind(entry.at)
        .bind(serde_json::to_string(&entry.event)?)
        .execute(&mut *tx)
        .await?;
    search::index(tx, session_id, entry).await?;
    for hash in entry.event.attachment_hashes() {
        blobs::add_blob_reference(tx, session_id, entry.turn, BlobReferenceKind::Attachment, hash).await?;
    }
    if let Some(prompt) = entry.event.prompt() {
        for attachment in &prompt.attachments {
            blobs::release_upload(tx, &prompt.author.id, &attachment.id).await?;
        }
    }
    store.add_file_references(tx, session_id, entry.turn, checkout_id, entry.event.file_changes()).await
}

async fn decode(mut rows: Vec<(i64, i64, i64, String)>) -> Result<Vec<Entry>> {
    /// Parsing more than this would hold up other tasks.
    const INLINE_BYTES: usize = 256 << 10;

    let is_large = rows.iter().map(|(.., body)| body.len()).sum::<usize>() > INLINE_BYTES;
    let parse = move || {
        rows.sort_unstable_by_key(|&(seq, ..)| seq);
        rows.into_iter()
            .map(|(seq, turn, at, body)| Ok(Entry { seq, turn: turn as u32, at, event: serde_json::from_str(&body)? }))
            .collect()
    };
    if is_large { tokio::task::spawn_blocking(parse).await? } else { parse() }
}
