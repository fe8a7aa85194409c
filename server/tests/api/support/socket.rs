//! A client of the WebSocket.

use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use super::{Api, TIMEOUT, Value};

pub struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    pub async fn open(api: &Api) -> Self {
        Self::try_open(api, &[]).await.unwrap()
    }

    /// The error is the HTTP status of the refusal.
    pub async fn try_open(api: &Api, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let mut request = format!("{}/api/socket", api.url().replacen("http", "ws", 1)).into_client_request().unwrap();
        let bearer = api.token.as_ref().map(|token| format!("Bearer {token}"));
        for (name, value) in bearer.as_deref().map(|bearer| ("authorization", bearer)).iter().chain(headers) {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        match connect_async(request).await {
            Ok((stream, _)) => Ok(Self(stream)),
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(other) => panic!("{other}"),
        }
    }

    pub async fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    /// None once the server has closed it.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            if let Message::Text(text) = tokio::time::timeout(TIMEOUT, self.0.next()).await.expect("a message")?.ok()? {
                return Some(serde_json::from_str(&text).unwrap());
            }
        }
    }

    /// Reads on until the server has closed it.
    pub async fn closed(mut self) {
        while self.next().await.is_some() {}
    }

    /// The body of the next message of this kind, such as `sync`.
    pub async fn next_of(&mut self, kind: &str) -> Value {
        loop {
            if let Some(body) = self.next().await.expect("an open socket").get_mut(kind) {
                return body.take();
            }
        }
    }

    /// Reads on until the newest turn's reply, as a page would have built it, ends with `end`. Returns that reply.
    pub async fn reply_until(&mut self, end: &str) -> String {
        let mut reply = String::new();
        while !reply.ends_with(end) {
            let message = self.next().await.expect("an open socket");
            if let Some(turn) = message["sync"]["turns"].as_array().and_then(|turns| turns.last()) {
                reply = turn["reply"].as_str().unwrap().to_owned();
            }
            for change in message["changes"]["changes"].as_array().into_iter().flatten() {
                match change["started"]["reply"].as_str() {
                    Some(so_far) => reply = so_far.to_owned(),
                    None => reply += change["text"]["markdown"].as_str().unwrap_or_default(),
                }
            }
        }
        reply
    }

    /// Every change up to the first batch that holds one of this kind, such as `ended`.
    pub async fn changes_until(&mut self, kind: &str) -> Vec<Value> {
        let mut changes: Vec<Value> = Vec::new();
        while !changes.iter().any(|change| change.get(kind).is_some()) {
            changes.append(self.next_of("changes").await["changes"].as_array_mut().unwrap());
        }
        changes
    }
}
