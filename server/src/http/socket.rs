//! The one WebSocket, which carries turn events and session updates to a client.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Once};
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures_util::{SinkExt, Stream, StreamExt, stream};
use ids::SessionId;
use protocol::messages;
use protocol::settings::User;
use protocol::socket::{ClientMessage, ServerMessage};
use protocol::team::Role;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc};
use tokio_util::task::AbortOnDropHandle;

use super::extract::SignedIn;
use super::{AppState, Routes, State};
use crate::error::{ConflictCode, Error};
use crate::runtime::Frame;

/// The page watches each subagent whose steps are unfolded.
const MAX_WATCHES: usize = 200;
const MAX_MESSAGE_BYTES: usize = 4 << 10;
/// Frames on their way to one client. Past this it falls behind its publishers, and is resynchronised.
const OUTBOX_FRAMES: usize = 8;
/// Frames that have accumulated go out in one write. Each socket keeps a buffer as large as its largest.
const FRAMES_PER_WRITE: usize = 32;
/// A client that takes nothing for this long is dropped.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
/// Keeps proxies from shutdown a quiet connection, and finds vanished clients and expired logins.
const PING_INTERVAL: Duration = Duration::from_secs(25);

pub(super) fn routes() -> Routes {
    routes![open_socket]
}

/// A WebSocket that takes `ClientMessage`s and sends `ServerMessage`s.
#[utoipa::path(get, path = "/api/socket", responses((status = SWITCHING_PROTOCOLS)))]
async fn open_socket(app: State, signed_in: SignedIn, upgrade: WebSocketUpgrade) -> Result<Response, Error> {
    let permit = app
        .sockets
        .clone()
        .try_acquire_owned()
        .map_err(|_| Error::Conflict(ConflictCode::TooManySockets, messages::too_many_sockets()))?;
    // Someone is about to read a reply. Not at start, so that an idle server stays small.
    static WARM_UP: Once = Once::new();
    WARM_UP.call_once(|| {
        tokio::task::spawn_blocking(|| {
            render::warm_up();
            chips::warm_up();
        });
    });
    let upgrade = upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(MAX_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        app.shutdown.run_until_cancelled(serve(&app, signed_in, socket)).await;
        drop(permit);
    }))
}

/// Returns None when the connection is over.
async fn serve(app: &Arc<AppState>, SignedIn { account, secret }: SignedIn, mut socket: WebSocket) -> Option<()> {
    let user = account.user;
    let mut user_frames =
        pin!(stream_user_frames(app.transcripts.subscribe_user(&user.id)).ready_chunks(FRAMES_PER_WRITE));
    // Again, now that a revocation would reach this socket.
    app.accounts.authenticate(&secret).await.ok()?;
    let (outbox, mut watched) = mpsc::channel(OUTBOX_FRAMES);
    let mut client = Client { app, user, outbox, watches: HashMap::new() };
    let mut pings = tokio::time::interval_at(tokio::time::Instant::now() + PING_INTERVAL, PING_INTERVAL);
    loop {
        let frames = tokio::select! {
            incoming = socket.recv() => match incoming?.ok()? {
                Message::Text(json) => client.handle(serde_json::from_str(&json).ok()?).await?.iter().map(Frame::from).collect(),
                _ => continue,
            },
            frame = watched.recv() => vec![frame?],
            // A `Sync` that waits holds its session's row, and must not arrive after a newer one.
            user_frames = user_frames.next() => (0..watched.len()).map_while(|_| watched.try_recv().ok()).chain(user_frames?).collect(),
            _ = pings.tick() => {
                app.accounts.authenticate(&secret).await.ok()?;
                send(&mut socket, [Message::Ping(Default::default())]).await?;
                continue;
            }
        };
        let to_message = |frame: Frame| Message::Text(frame.0.try_into().expect("JSON is UTF-8"));
        send(&mut socket, frames.into_iter().map(to_message)).await?;
    }
}

/// Ends when the user's sockets are disconnected.
fn stream_user_frames(receiver: broadcast::Receiver<Frame>) -> impl Stream<Item = Frame> {
    stream::unfold(receiver, async |mut receiver| match receiver.recv().await {
        Ok(frame) => Some((frame, receiver)),
        Err(RecvError::Lagged(_)) => Some((Frame::from(&ServerMessage::Missed), receiver)),
        Err(RecvError::Closed) => None,
    })
}

async fn send(socket: &mut WebSocket, messages: impl IntoIterator<Item = Message>) -> Option<()> {
    tokio::time::timeout(SEND_TIMEOUT, socket.send_all(&mut stream::iter(messages).map(Ok))).await.ok()?.ok()
}

struct Client<'a> {
    app: &'a Arc<AppState>,
    user: User,
    outbox: mpsc::Sender<Frame>,
    watches: HashMap<SessionId, AbortOnDropHandle<()>>,
}

impl Client<'_> {
    /// The reply, if there is one. The outer None ends the connection, after which a client starts afresh.
    async fn handle(&mut self, message: ClientMessage) -> Option<Option<ServerMessage>> {
        match message {
            ClientMessage::Ping => return Some(Some(ServerMessage::Pong)),
            ClientMessage::Unwatch { session_id } => drop(self.watches.remove(&session_id)),
            ClientMessage::Watch { session_id, after_seq } => {
                self.watches.remove(&session_id);
                match self.app.access.authorize_session(&self.user.id, &session_id, Role::Viewer).await {
                    Err(Error::NotFound(_)) => return Some(Some(ServerMessage::Removed { session_id })),
                    Ok(_) if self.watches.len() < MAX_WATCHES => {
                        let watch = self.app.transcripts.clone().watch_session(
                            session_id.clone(),
                            after_seq,
                            self.outbox.clone(),
                        );
                        self.watches.insert(session_id, AbortOnDropHandle::new(tokio::spawn(watch)));
                    }
                    _ => return None,
                }
            }
        }
        Some(None)
    }
}
