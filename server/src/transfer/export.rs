//! Writing a session out, a few turns at a time, so that its size does not matter.

use std::collections::{HashSet, VecDeque};

use events::{CheckpointOmission, Entry, Event, OmissionReason};
use futures_util::Stream;
use ids::CheckoutId;
use protocol::session::{Permission, Session};
use protocol::transfer::ExportFormat;
use tokio::sync::mpsc;

use super::format::{Header, Line, VERSION};
use super::lines::MAX_BLOB_BYTES;
use super::markdown;
use crate::error::{Error, Result};
use crate::store::Store;

const TURNS_PER_CHUNK: u32 = 20;

/// The file's bytes, in chunks. A running turn is there as far as it has got.
pub fn export(store: Store, session: Session, format: ExportFormat) -> impl Stream<Item = Result<Vec<u8>>> {
    let (out, mut chunks) = mpsc::channel(1);
    tokio::spawn(async move {
        let mut exporter = Exporter { store, out, written_blobs: HashSet::new() };
        let outcome = match format {
            ExportFormat::Markdown => exporter.markdown(session).await,
            ExportFormat::Jsonl => exporter.jsonl(session).await,
        };
        if let Err(error) = outcome {
            let _ = exporter.out.send(Err(error)).await;
        }
    });
    futures_util::stream::poll_fn(move |context| chunks.poll_recv(context))
}

struct Exporter {
    store: Store,
    out: mpsc::Sender<Result<Vec<u8>>>,
    written_blobs: HashSet<String>,
}

impl Exporter {
    async fn markdown(&self, session: Session) -> Result<()> {
        self.send(markdown::title(&session.title).into_bytes()).await?;
        for turns in chunks(&session) {
            self.send(markdown::turns(self.store.list_entries(&session.id, turns).await?).into_bytes()).await?;
        }
        Ok(())
    }

    async fn jsonl(&mut self, session: Session) -> Result<()> {
        self.send_lines([Line::Export { version: VERSION }]).await?;
        let mut waiting = VecDeque::from([(session, None)]);
        while let Some((session, delegator)) = waiting.pop_front() {
            let header = Header {
                id: session.id.to_string(),
                title: session.title.clone(),
                created_at: self.store.get_created_at(&session.id).await?,
                parent_id: session.parent_id.clone().map(String::from),
                delegator,
                read_only: session.options.permission == Permission::ReadOnly,
                plan_mode: session.options.plan_mode,
            };
            self.send_lines([Line::Session(header)]).await?;
            let checkout_id = self.store.get_session(&session.id).await?.checkout_id;
            for turns in chunks(&session) {
                let mut entries = self.store.list_entries(&session.id, turns).await?;
                self.omit_secret_changes(&checkout_id, &mut entries).await?;
                self.entries(entries).await?;
            }
            // Had it been deleted meanwhile, turns would be missing.
            self.store.get_session(&session.id).await?;
            for (id, turn) in self.store.list_subagents(&session.id, session.turns).await? {
                waiting.push_back((self.store.get_session(&id).await?.session, Some((session.id.to_string(), turn))));
            }
        }
        self.send_lines([Line::End {}]).await
    }

    /// Even the hash of a secret file is left out, since it would let a reader test guesses.
    async fn omit_secret_changes(&self, checkout_id: &CheckoutId, entries: &mut [Entry]) -> Result<()> {
        for entry in entries {
            let Event::FilesChanged(checkpoint) = &mut entry.event else { continue };
            for change in std::mem::take(&mut checkpoint.changes) {
                if self.store.is_secret_change(checkout_id, &change).await? {
                    checkpoint.totals.retain(|total| total.path != change.path);
                    let omission = CheckpointOmission { reason: OmissionReason::Excluded, path: Some(change.path) };
                    checkpoint.omissions.push(omission);
                } else {
                    checkpoint.changes.push(change);
                }
            }
        }
        Ok(())
    }

    async fn entries(&mut self, entries: Vec<Entry>) -> Result<()> {
        let hashes =
            entries.iter().flat_map(|entry| [entry.event.attachment_hashes(), entry.event.checkpoint_hashes()]);
        for hash in hashes.flatten().collect::<Vec<_>>() {
            if self.written_blobs.insert(hash.to_owned())
                && let Some(bytes) = self.store.find_blob(hash).await?
                && bytes.len() as u64 <= MAX_BLOB_BYTES
            {
                self.send_lines([Line::blob(hash.to_owned(), &bytes)]).await?;
            }
        }
        self.send_lines(entries.into_iter().map(Box::new).map(Line::Entry).collect::<Vec<_>>()).await
    }

    async fn send_lines(&self, lines: impl IntoIterator<Item = Line>) -> Result<()> {
        let mut chunk = Vec::new();
        lines.into_iter().for_each(|line| line.write(&mut chunk));
        self.send(chunk).await
    }

    async fn send(&self, chunk: Vec<u8>) -> Result<()> {
        self.out.send(Ok(chunk)).await.map_err(|_| Error::Io(std::io::ErrorKind::BrokenPipe.into()))
    }
}

fn chunks(session: &Session) -> Vec<std::ops::RangeInclusive<u32>> {
    let firsts = (1..=session.turns).step_by(TURNS_PER_CHUNK as usize);
    firsts.map(|first| first..=session.turns.min(first + TURNS_PER_CHUNK - 1)).collect()
}
