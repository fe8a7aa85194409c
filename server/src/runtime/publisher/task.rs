//! Reads what is new in one session, renders it, and broadcasts the changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use events::{Command, Cursor, Delta, Entry};
use ids::SessionId;
use protocol::prompt::QueuedPrompt;
use protocol::session::Activity;
use protocol::socket::ServerMessage;
use protocol::turn::{Change, Turn};
use tokio::sync::{Notify, broadcast, mpsc, oneshot};
use tokio::time::Instant;

use crate::convert::IntoApi;
use crate::error::{Error, Result};
use crate::runtime::runners::SessionRunners;
use crate::runtime::subscriptions::Frame;
use crate::store::Store;
use crate::view::TurnView;

/// The pause after a batch of deltas: three frames. The first delta of a step never waits for it.
const BATCH_INTERVAL: Duration = Duration::from_millis(48);
/// A larger batch means over 500 tokens a second, which nobody reads along with, so fewer frames suffice.
const FAST_BATCH_BYTES: usize = 100;
const FAST_BATCH_INTERVAL: Duration = Duration::from_millis(96);
/// A huge table or paragraph takes about a third of this to lay out, so longer pauses keep the page's work linear.
const PAUSE_PER_OPEN_BYTE: Duration = Duration::from_micros(1);
const MAX_PAUSE: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// A watcher that lags by this many frames starts again with a `Sync`.
const CHANNEL_CAPACITY: usize = 128;

#[derive(Default)]
pub(super) struct Invalidations {
    pub is_log_stale: AtomicBool,
    pub is_queue_stale: AtomicBool,
    /// For the log and the queue, which end a pause early.
    pub urgent: Notify,
    pub partial: Notify,
}

/// The state of a session, and every change after it.
pub struct Snapshot {
    pub seq: i64,
    pub ended_turns: u32,
    pub open_turn: Option<Turn>,
    pub queue: Vec<QueuedPrompt>,
    pub frames: broadcast::Receiver<Frame>,
}

pub(super) struct PublisherTask {
    store: Store,
    runners: Arc<SessionRunners>,
    session_id: SessionId,
    invalidations: Arc<Invalidations>,
    frames: broadcast::Sender<Frame>,
    /// `None` at first and after an error.
    published: Option<PublishedState>,
    queue: Vec<QueuedPrompt>,
}

/// What the watchers have received.
#[derive(Default)]
struct PublishedState {
    seq: i64,
    turn_count: u32,
    open_turn: Option<TurnView>,
    /// The position in a local runner's partial output.
    cursor: Cursor,
    /// The last chunk read of the partial output that a runner on another server saves.
    last_chunk_number: i64,
}

impl PublisherTask {
    pub fn new(
        store: Store,
        runners: Arc<SessionRunners>,
        session_id: SessionId,
        invalidations: Arc<Invalidations>,
    ) -> Self {
        let frames = broadcast::Sender::new(CHANNEL_CAPACITY);
        Self { store, runners, session_id, invalidations, frames, published: None, queue: Vec::new() }
    }

    pub async fn run(mut self, mut subscribers: mpsc::Receiver<oneshot::Sender<Result<Snapshot>>>) {
        let invalidations = self.invalidations.clone();
        let mut next_batch_at = Instant::now();
        loop {
            let batch_is_due = async {
                invalidations.partial.notified().await;
                tokio::time::sleep_until(next_batch_at).await;
            };
            let subscriber = tokio::select! {
                subscriber = subscribers.recv() => match subscriber {
                    Some(subscriber) => Some(subscriber),
                    None => return,
                },
                () = invalidations.urgent.notified() => None,
                () = batch_is_due => None,
            };
            let outcome = self.publish_changes(subscriber.is_some()).await;
            next_batch_at = Instant::now() + outcome.as_ref().map_or(Duration::ZERO, |&bytes| self.get_pause(bytes));
            if let Err(error) = &outcome {
                if !matches!(error, Error::NotFound(_)) {
                    let (session_id, error) = (&self.session_id, error.format_chain());
                    tracing::warn!(%session_id, error, "failed to read session events; resynchronizing subscribers");
                }
                // Closing the channel makes every watcher subscribe again.
                self.frames = broadcast::Sender::new(CHANNEL_CAPACITY);
                if subscriber.is_none() {
                    tokio::time::sleep(RETRY_DELAY).await;
                }
            }
            if let Some(subscriber) = subscriber {
                let _ = subscriber.send(outcome.map(|_| self.take_snapshot()));
            }
        }
    }

    fn get_pause(&self, batch_bytes: usize) -> Duration {
        let min_pause = match batch_bytes {
            0 => return Duration::ZERO,
            1..=FAST_BATCH_BYTES => BATCH_INTERVAL,
            _ => FAST_BATCH_INTERVAL,
        };
        let open_turn = self.published.as_ref().and_then(|published| published.open_turn.as_ref());
        (PAUSE_PER_OPEN_BYTE * open_turn.map_or(0, TurnView::open_block_bytes) as u32).clamp(min_pause, MAX_PAUSE)
    }

    fn take_snapshot(&self) -> Snapshot {
        let published = self.published.as_ref().expect("publish_changes has succeeded");
        Snapshot {
            seq: published.seq,
            ended_turns: published.turn_count - u32::from(published.open_turn.is_some()),
            open_turn: published.open_turn.as_ref().map(|view| view.turn().clone()),
            queue: self.queue.clone(),
            frames: self.frames.subscribe(),
        }
    }

    /// Returns the byte count of the deltas that it sent. With `force`, it reads the database whatever the flags say.
    async fn publish_changes(&mut self, force: bool) -> Result<usize> {
        let (store, session_id) = (&self.store, &self.session_id);
        let is_log_stale = self.invalidations.is_log_stale.swap(false, Ordering::SeqCst) || force;
        let mut is_queue_stale = self.invalidations.is_queue_stale.swap(false, Ordering::SeqCst) || force;
        let (mut published, entries) = match self.published.take() {
            Some(published) if is_log_stale => {
                let entries = store.list_entries_after(session_id, published.seq).await?;
                (published, entries)
            }
            Some(published) => (published, Vec::new()),
            None => {
                let session = store.get_session(session_id).await?;
                let published =
                    PublishedState { seq: session.head_seq, turn_count: session.turns, ..Default::default() };
                match session.activity {
                    Activity::Idle => (published, Vec::new()),
                    _ => (published, store.list_entries(session_id, session.turns..=u32::MAX).await?),
                }
            }
        };
        is_queue_stale |= entries.iter().any(|entry| entry.event.prompt().is_some());
        let seq = entries.last().map_or(published.seq, |entry| entry.seq);
        if seq != published.seq {
            published.last_chunk_number = 0;
        }
        let deltas = self.read_deltas(&mut published, seq).await?;

        let byte_count = deltas.iter().map(Delta::byte_count).sum();
        if !deltas.is_empty() || !entries.is_empty() {
            let (session_id, frames) = (session_id.clone(), self.frames.clone());
            published = tokio::task::spawn_blocking(move || {
                let changes = published.render_changes(entries, deltas);
                if frames.receiver_count() > 0 {
                    let _ = frames.send(Frame::from(&ServerMessage::Changes { session_id, seq, changes }));
                }
                published
            })
            .await?;
        }
        if is_queue_stale {
            self.publish_queue(published.open_turn.is_some()).await?;
        }
        self.published = Some(published);
        Ok(byte_count)
    }

    /// The unpublished output that follows event `seq`: from the local runner, or else from the database.
    async fn read_deltas(&self, published: &mut PublishedState, seq: i64) -> Result<Vec<Delta>> {
        if let Some(runner) = self.runners.get_handle(&self.session_id)
            && let partial = runner.partial.lock()
            && partial.after_seq > 0
        {
            let is_next = partial.after_seq == seq && published.last_chunk_number == 0;
            return Ok(if is_next { partial.read_since(&mut published.cursor) } else { Vec::new() });
        }
        if self.store.is_shared() && !published.cursor.is_after(seq) {
            return self.store.list_partials_since(&self.session_id, seq, &mut published.last_chunk_number).await;
        }
        Ok(Vec::new())
    }

    async fn publish_queue(&mut self, is_busy: bool) -> Result<()> {
        let commands = self.store.list_pending_commands(&self.session_id).await?;
        let prompts = commands.into_iter().filter_map(|pending| match pending.command {
            Command::Prompt { prompt, .. } => Some(QueuedPrompt { id: pending.id, prompt: prompt.into_api() }),
            _ => None,
        });
        // In an idle session the first prompt is about to become a turn, and would only flash by.
        let queue = Vec::from_iter(prompts.skip(usize::from(!is_busy)));
        if queue != self.queue {
            self.queue.clone_from(&queue);
            let _ = self.frames.send(Frame::from(&ServerMessage::Queue { session_id: self.session_id.clone(), queue }));
        }
        Ok(())
    }
}

impl PublishedState {
    fn render_changes(&mut self, entries: Vec<Entry>, deltas: Vec<Delta>) -> Vec<Change> {
        let mut changes = Vec::new();
        for entry in entries {
            (self.seq, self.turn_count) = (entry.seq, entry.turn);
            if let Some(mut view) = TurnView::start(&entry) {
                changes.push(Change::Started(Box::new(view.turn().clone())));
                view.take_changes();
                self.open_turn = Some(view);
            } else if let Some(view) = &mut self.open_turn {
                view.apply(entry);
                changes.extend(view.take_changes());
                self.open_turn.take_if(|view| view.turn().status.has_ended());
            }
        }
        if let Some(view) = &mut self.open_turn {
            deltas.into_iter().for_each(|delta| view.stream(delta));
            changes.extend(view.take_changes());
        }
        changes
    }
}
