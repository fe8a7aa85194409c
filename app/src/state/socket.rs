//! The WebSocket transport. It detects a dead connection and reconnects with backoff.

use std::rc::Rc;
use std::time::Duration;

use leptos::prelude::*;
use protocol::socket::{ClientMessage, ServerMessage};
use wasm_bindgen::JsCast;
use web_sys::{Event, MessageEvent, WebSocket};

use crate::browser::{self, Listener};
use crate::signals::set_changed;

const PING_INTERVAL: Duration = Duration::from_secs(10);
/// For a ping, and for a connection attempt.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(5);
/// The delays between attempts. The last one repeats.
const BACKOFF_MS: [u64; 6] = [0, 250, 500, 1_000, 2_000, 4_000];

#[derive(Clone, Copy, PartialEq)]
pub enum Connection {
    /// The first attempt, or the first after a disconnection. The user is not told.
    Connecting,
    Online,
    Offline,
}

pub(super) trait SocketHandler {
    fn should_connect(&self) -> bool;
    fn handle_open(&self);
    /// Called for each failed attempt except the first.
    fn handle_failure(&self);
    fn handle_message(&self, message: ServerMessage);
}

#[derive(Clone, Copy)]
pub struct Socket {
    pub connection: RwSignal<Connection>,
    client: StoredValue<Client, LocalStorage>,
}

#[derive(Default)]
struct Client {
    link: Option<Link>,
    failure_count: usize,
    /// The response timeout of `link`, or the backoff delay while there is no link.
    timer: Option<TimeoutHandle>,
    handler: Option<Rc<dyn SocketHandler>>,
}

struct Link {
    socket: WebSocket,
    _listeners: [Listener; 3],
}

impl Socket {
    pub(super) fn new() -> Self {
        Self { connection: RwSignal::new(Connection::Connecting), client: StoredValue::new_local(Client::default()) }
    }

    pub(super) fn start(self, handler: impl SocketHandler + 'static) {
        self.client.write_value().handler = Some(Rc::new(handler));
        self.connect();
        set_interval(move || self.send_ping(), PING_INTERVAL);

        // A connection that died while the tab slept, or with the network, raises no event of its own.
        let check_connection = move |_: Event| {
            let has_link = self.client.read_value().link.is_some();
            match (document().hidden(), has_link) {
                (true, _) => {}
                (false, true) => self.send_ping(),
                (false, false) => self.connect(),
            }
        };
        browser::listen(&document(), "visibilitychange", check_connection);
        browser::listen(&window(), "online", check_connection);
        browser::listen(&window(), "offline", check_connection);
    }

    /// Connects at once, cancelling any backoff delay.
    pub fn connect(self) {
        self.disconnect();
        if !self.handler().should_connect() {
            return;
        }
        let url = format!("{}api/socket", browser::base_url()).replacen("http", "ws", 1);
        let Ok(socket) = WebSocket::new(&url) else { return self.handle_close() };
        let _listeners = [
            Listener::new(&socket, "open", move |_| self.handle_open()),
            Listener::new(&socket, "message", move |event| self.handle_message(event.unchecked_ref())),
            Listener::new(&socket, "close", move |_| self.handle_close()),
        ];
        self.client.write_value().link = Some(Link { socket, _listeners });
        self.set_timer(RESPONSE_TIMEOUT, Self::handle_close);
    }

    /// Returns false, and drops `message`, if the socket is not open.
    pub(super) fn send(self, message: &ClientMessage) -> bool {
        let text = serde_json::to_string(message).expect("wire types serialize");
        let client = self.client.read_value();
        let open_link = client.link.as_ref().filter(|link| link.socket.ready_state() == WebSocket::OPEN);
        open_link.is_some_and(|link| link.socket.send_with_str(&text).is_ok())
    }

    /// A clone, so that the handler can call back into the socket.
    fn handler(self) -> Rc<dyn SocketHandler> {
        self.client.read_value().handler.clone().expect("the socket has been started")
    }

    fn handle_open(self) {
        self.clear_timer();
        set_changed(self.connection, Connection::Online);
        // The pong proves that the link works, which resets the backoff.
        self.send_ping();
        self.handler().handle_open();
    }

    fn handle_message(self, event: &MessageEvent) {
        self.clear_timer();
        match serde_json::from_str(&event.data().as_string().unwrap_or_default()) {
            Ok(ServerMessage::Pong) => self.client.write_value().failure_count = 0,
            Ok(message) => self.handler().handle_message(message),
            Err(error) => leptos::logging::error!("failed to parse a server message: {error}"),
        }
    }

    fn handle_close(self) {
        self.disconnect();
        let failure_count = self.client.read_value().failure_count;
        self.client.write_value().failure_count += 1;
        set_changed(self.connection, if failure_count == 0 { Connection::Connecting } else { Connection::Offline });
        if failure_count > 0 {
            self.handler().handle_failure();
        }
        let delay_ms = BACKOFF_MS[failure_count.min(BACKOFF_MS.len() - 1)];
        self.set_timer(Duration::from_millis(delay_ms), Self::connect);
    }

    fn disconnect(self) {
        self.clear_timer();
        if let Some(link) = self.client.write_value().link.take() {
            _ = link.socket.close();
        }
    }

    fn send_ping(self) {
        if self.client.read_value().timer.is_none() && self.send(&ClientMessage::Ping) {
            self.set_timer(RESPONSE_TIMEOUT, Self::handle_close);
        }
    }

    fn set_timer(self, delay: Duration, on_timeout: fn(Self)) {
        self.client.write_value().timer = set_timeout_with_handle(move || on_timeout(self), delay).ok();
    }

    fn clear_timer(self) {
        if let Some(timer) = self.client.write_value().timer.take() {
            timer.clear();
        }
    }
}
