//! Reading a session's turns, by page or live.

use std::sync::Arc;
use std::time::Duration;

use events::{Entry, Event};
use ids::{CallId, SessionId, UserId};
use protocol::socket::ServerMessage;
use protocol::turn::{CallDetail, Turn};
use tokio::sync::{broadcast, mpsc};

use super::reviews::ReviewService;
use crate::error::{Error, Resource, Result};
use crate::runtime::{Frame, PublisherRegistry, SessionPublisher, UserSubscriptions};
use crate::store::{SessionRecord, Store};
use crate::view;

/// Either of these fills a screen. The page requests older turns as the reader scrolls.
const TURNS_PER_SYNC: u32 = 10;
const LINES_PER_FIRST_SYNC: usize = 80;
/// A step shows this many diffs. The turn's list of changed files has the rest.
const MAX_DIFFS_PER_CALL: usize = 20;
const RETRY_DELAY: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct TranscriptService {
    pub(super) store: Store,
    pub(super) publishers: Arc<PublisherRegistry>,
    pub(super) subscriptions: Arc<UserSubscriptions>,
    pub(super) reviews: ReviewService,
}

impl TranscriptService {
    /// The `limit` newest turns before turn `before`, oldest first.
    pub async fn list_turns(&self, session_id: &SessionId, before: u32, limit: u32) -> Result<Vec<Turn>> {
        let snapshot = self.publishers.get_or_start(session_id).subscribe().await?;
        let open_turn = snapshot.open_turn.filter(|turn| turn.number < before);
        let last = snapshot.ended_turns.min(before.saturating_sub(1));
        let first = (last + 1).saturating_sub(limit - u32::from(open_turn.is_some())).max(1);
        let ended_turns = render_turns(self.store.list_entries(session_id, first..=last).await?).await?;
        Ok(ended_turns.into_iter().chain(open_turn).collect())
    }

    pub async fn get_call_detail(&self, session: &SessionRecord, turn: u32, call_id: CallId) -> Result<CallDetail> {
        let entries = self.store.list_entries(&session.id, turn..=turn).await?;
        let found = tokio::task::spawn_blocking(move || view::render_call_detail(entries, &call_id)).await?;
        let (mut detail, changes) = found.ok_or(Error::NotFound(Resource::Call))?;
        for change in changes.into_iter().take(MAX_DIFFS_PER_CALL) {
            detail.diffs.extend(self.reviews.render_diff(&session.checkout_id, change).await?);
        }
        Ok(detail)
    }

    /// The messages about the user's sessions and settings. The channel closes when they lose some access.
    pub fn subscribe_user(&self, user_id: &UserId) -> broadcast::Receiver<Frame> {
        self.subscriptions.subscribe(user_id)
    }

    /// Sends a `Sync` and then every change, until the session or the receiver is gone.
    pub async fn watch_session(self, session_id: SessionId, mut after_seq: i64, sender: mpsc::Sender<Frame>) {
        let publisher = self.publishers.get_or_start(&session_id);
        while !sender.is_closed() {
            match self.forward_changes(&publisher, &session_id, &mut after_seq, &sender).await {
                Ok(()) => {}
                Err(Error::NotFound(_)) => {
                    return drop(sender.send(Frame::from(&ServerMessage::Removed { session_id })).await);
                }
                Err(error) => {
                    tracing::warn!(%session_id, error = error.format_chain(), "failed to synchronize a watcher; retrying");
                    tokio::time::sleep(RETRY_DELAY).await;
                }
            }
        }
    }

    /// Returns when the watcher has lagged.
    async fn forward_changes(
        &self,
        publisher: &SessionPublisher,
        session_id: &SessionId,
        after_seq: &mut i64,
        sender: &mpsc::Sender<Frame>,
    ) -> Result<()> {
        let mut snapshot = publisher.subscribe().await?;
        let session = self.store.get_session(session_id).await?.session;
        let first_loaded = (snapshot.ended_turns + 1).saturating_sub(TURNS_PER_SYNC).max(1);
        let mut entries = self.store.list_entries(session_id, first_loaded..=snapshot.ended_turns).await?;
        let first_sent = match *after_seq {
            0 => find_first_visible_turn(&entries),
            seq => entries.iter().find(|entry| entry.seq > seq).map_or(u32::MAX, |entry| entry.turn),
        };
        entries.retain(|entry| entry.turn >= first_sent);
        let mut turns = render_turns(entries).await?;
        turns.extend(snapshot.open_turn);
        *after_seq = snapshot.seq;
        let sync = ServerMessage::Sync { session: session.clone(), seq: snapshot.seq, turns, queue: snapshot.queue };
        let _ = sender.send(Frame::from(&sync)).await;
        // The row above may be older than one that was published while the turns were loading.
        if self.store.get_session(session_id).await?.session != session {
            self.subscriptions.publish_session_update(session_id.clone());
        }
        while let Ok(frame) = snapshot.frames.recv().await
            && sender.send(frame).await.is_ok()
        {}
        Ok(())
    }
}

async fn render_turns(entries: Vec<Entry>) -> Result<Vec<Turn>> {
    Ok(tokio::task::spawn_blocking(move || view::render_turns(entries)).await?)
}

/// The newest turn from which the replies fill a screen, or 0.
fn find_first_visible_turn(entries: &[Entry]) -> u32 {
    let mut line_count = 0;
    let fills_screen = |entry: &&Entry| {
        if let Event::Replied { reply, .. } = &entry.event {
            line_count += reply.text.lines().count();
        }
        line_count >= LINES_PER_FIRST_SYNC
    };
    entries.iter().rev().find(fills_screen).map_or(0, |entry| entry.turn)
}
