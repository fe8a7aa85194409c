//! Sending one prompt and following its turn over the socket, to its end.
//!
//! Whenever something is unclear, it watches the session anew: a `Sync` has the whole truth.

use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use futures_util::{SinkExt, StreamExt};
use ids::SessionId;
use protocol::model::Failure;
use protocol::prompt::{NewPrompt, QueuedPrompt};
use protocol::socket::{ClientMessage, ServerMessage};
use protocol::turn::{Change, Item, Turn, TurnStatus};
use reqwest::Method;
use serde::de::IgnoredAny;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio_tungstenite::tungstenite::Message;

use super::notice;
use super::printer::Printer;
use crate::cli::client::{Client, Socket};

/// After this much silence the server is asked, and after as much again the connection counts as dead.
const QUIET_LIMIT: Duration = Duration::from_secs(5);
const RECONNECT_LIMIT: Duration = Duration::from_secs(30);
const RECONNECT_DELAY: Duration = Duration::from_millis(200);

pub(super) struct Ended {
    pub number: u32,
    pub status: TurnStatus,
    pub failure: Option<Failure>,
}

#[derive(PartialEq)]
enum Stage {
    Unsent,
    /// Its turn comes after turn `after`, and after `twins` more with the same text.
    Queued {
        after: u32,
        twins: usize,
    },
    Turn(u32),
}

pub(super) struct Follower<'a> {
    client: &'a Client,
    session_id: &'a SessionId,
    prompt: String,
    printer: &'a mut Printer,
    stage: Stage,
    /// Changes are ignored from a watch until its `Sync`.
    is_synced: bool,
    needs_watch: bool,
    is_waiting: bool,
    /// The last `Sync` had the prompt neither in the queue nor as a turn.
    was_missing: bool,
    ended: Option<Ended>,
}

impl<'a> Follower<'a> {
    pub(super) fn new(client: &'a Client, session_id: &'a SessionId, prompt: String, printer: &'a mut Printer) -> Self {
        let (stage, ended) = (Stage::Unsent, None);
        let (is_synced, needs_watch, is_waiting, was_missing) = (false, true, false, false);
        Self { client, session_id, prompt, printer, stage, is_synced, needs_watch, is_waiting, was_missing, ended }
    }

    /// The first Ctrl+C sets `stop`, stops the turn and waits for its end. The second leaves at once.
    pub(super) async fn run(mut self, stop: &watch::Sender<bool>) -> anyhow::Result<Ended> {
        let mut interrupts = signal(SignalKind::interrupt())?;
        let mut stopping = stop.subscribe();
        let interrupted_twice = async {
            interrupts.recv().await;
            stop.send_replace(true);
            interrupts.recv().await;
        };
        let link = self.client.link(self.session_id);
        tokio::select! {
            ended = self.follow(&mut stopping) => ended,
            () = interrupted_twice => bail!("left before the turn had ended ({link})"),
        }
    }

    async fn follow(&mut self, stopping: &mut watch::Receiver<bool>) -> anyhow::Result<Ended> {
        let mut socket = self.client.socket().await.context("cannot open the server's WebSocket")?;
        let (mut is_probing, mut has_stopped) = (false, false);
        loop {
            if let Some(ended) = self.ended.take() {
                return Ok(ended);
            }
            if *stopping.borrow() && self.is_synced && matches!(self.stage, Stage::Turn(_)) && !has_stopped {
                self.command(Method::POST, "stop", &serde_json::json!({})).await?;
                has_stopped = true;
            }
            if std::mem::take(&mut self.needs_watch) {
                self.is_synced = false;
                send(&mut socket, ClientMessage::Watch { session_id: self.session_id.clone(), after_seq: 0 }).await;
            }
            let received = tokio::select! {
                received = tokio::time::timeout(QUIET_LIMIT, socket.next()) => received,
                _ = stopping.changed() => {
                    self.needs_watch = true;
                    continue;
                }
            };
            match received {
                Ok(Some(Ok(message))) => {
                    is_probing = false;
                    if let Message::Text(json) = message {
                        let message = serde_json::from_str(&json).context("the server is of another version")?;
                        let is_stopping = *stopping.borrow();
                        self.handle(message, is_stopping).await?;
                    }
                }
                Err(_quiet) if !is_probing => {
                    is_probing = true;
                    self.needs_watch = self.is_synced && matches!(self.stage, Stage::Queued { .. });
                    send(&mut socket, ClientMessage::Ping).await;
                }
                _ => (socket, is_probing, self.needs_watch) = (self.reconnect().await?, false, true),
            }
        }
    }

    async fn reconnect(&self) -> anyhow::Result<Socket> {
        let began = Instant::now();
        loop {
            tokio::time::sleep(RECONNECT_DELAY).await;
            match self.client.socket().await {
                Err(_) if began.elapsed() < RECONNECT_LIMIT => {}
                socket => {
                    return socket.with_context(|| format!("lost the server ({})", self.client.link(self.session_id)));
                }
            }
        }
    }

    async fn handle(&mut self, message: ServerMessage, is_stopping: bool) -> anyhow::Result<()> {
        match message {
            ServerMessage::Sync { .. } if self.stage == Stage::Unsent && is_stopping => bail!("nothing was sent"),
            ServerMessage::Sync { session, turns, queue, .. } if self.stage == Stage::Unsent => {
                let twins = queue.iter().filter(|queued| self.is_ours(&queued.prompt.text)).count();
                self.stage = Stage::Queued { after: turns.last().map_or(session.turns, |turn| turn.number), twins };
                self.is_synced = true;
                self.command(Method::POST, "prompts", &NewPrompt { text: self.prompt.clone(), ..Default::default() })
                    .await?;
                if turns.last().is_some_and(|turn| !turn.status.has_ended()) {
                    notice(&format!("queued behind another turn: {}", self.client.link(self.session_id)));
                }
            }
            ServerMessage::Sync { turns, queue, .. } => {
                self.is_synced = true;
                turns.into_iter().for_each(|turn| self.see(turn));
                if matches!(self.stage, Stage::Queued { .. }) {
                    self.check_queue(&queue, is_stopping).await?;
                }
            }
            ServerMessage::Changes { changes, .. } => changes.into_iter().for_each(|change| self.apply(change)),
            ServerMessage::Removed { session_id } if session_id == *self.session_id => bail!("the session was deleted"),
            _ => {}
        }
        Ok(())
    }

    async fn check_queue(&mut self, queue: &[QueuedPrompt], is_stopping: bool) -> anyhow::Result<()> {
        let queued = queue.iter().rfind(|queued| self.is_ours(&queued.prompt.text));
        // Once, it may only have been on its way from the queue to its turn.
        if std::mem::replace(&mut self.was_missing, queued.is_none()) && queued.is_none() {
            bail!("the prompt was edited or removed in the queue ({})", self.client.link(self.session_id));
        }
        // When this fails it has become a turn, which is then stopped.
        if let Some(queued) = queued.filter(|_| is_stopping)
            && self.command(Method::DELETE, &format!("queue/{}", queued.id), &()).await.is_ok()
        {
            bail!("the prompt was taken out of the queue");
        }
        Ok(())
    }

    fn see(&mut self, turn: Turn) {
        if let Stage::Queued { after, twins } = self.stage
            && turn.number > after
        {
            self.stage = match (self.is_ours(&turn.prompt), twins) {
                (true, 0) => Stage::Turn(turn.number),
                (is_twin, _) => Stage::Queued { after: turn.number, twins: twins - usize::from(is_twin) },
            };
        }
        if self.stage == Stage::Turn(turn.number) {
            self.printer.replace(&turn.reply);
            self.set_status(turn.number, turn.status, turn.failure);
        }
    }

    fn apply(&mut self, change: Change) {
        if let (Change::Retry(Some(retry)), Stage::Turn(_)) = (&change, &self.stage) {
            notice(&format!("trying again: {}", retry.failure.message));
        }
        if !self.is_synced || self.needs_watch || self.ended.is_some() {
            return;
        }
        match (change, &self.stage) {
            (Change::Started(turn), _) => self.see(*turn),
            (_, Stage::Unsent | Stage::Queued { .. }) => {}
            (Change::Item { item: Item::Text(_), .. }, _) => self.printer.begin_text(),
            (Change::Text { markdown, .. }, _) => self.printer.push(&markdown),
            (Change::Truncate(_), _) => self.needs_watch = true,
            (Change::Status(status), &Stage::Turn(number)) => self.set_status(number, status, None),
            (Change::Ended { status, failure, reply, .. }, &Stage::Turn(number)) => {
                self.printer.replace(&reply);
                self.set_status(number, status, failure);
            }
            _ => {}
        }
    }

    fn set_status(&mut self, number: u32, status: TurnStatus, failure: Option<Failure>) {
        let was_waiting = std::mem::replace(&mut self.is_waiting, status == TurnStatus::Waiting);
        if self.is_waiting && !was_waiting {
            notice(&format!("the turn is waiting for you at {}", self.client.link(self.session_id)));
        }
        self.ended = status.has_ended().then_some(Ended { number, status, failure });
    }

    fn is_ours(&self, text: &str) -> bool {
        text.trim() == self.prompt.trim()
    }

    async fn command(&self, method: Method, path: &str, body: &impl serde::Serialize) -> anyhow::Result<()> {
        self.client.call::<IgnoredAny>(method, &format!("sessions/{}/{path}", self.session_id), body).await.map(drop)
    }
}

/// A failure shows at the next read.
async fn send(socket: &mut Socket, message: ClientMessage) {
    let _ = socket.send(Message::text(serde_json::to_string(&message).expect("a message is plain data"))).await;
}
