//! A client of the JSON API.

use std::sync::{Arc, RwLock};

use reqwest::{Method, RequestBuilder};

use super::{Socket, Value, json, wait_until};

#[derive(Clone)]
pub struct Api {
    /// Shared with its sessions, which so follow a restart to a new port.
    url: Arc<RwLock<String>>,
    pub token: Option<String>,
    client: reqwest::Client,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: reqwest::header::HeaderMap,
    /// A body that is not JSON is a string.
    pub body: Value,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{} {}", self.status, self.body);
        self.body
    }

    /// The error's message.
    #[track_caller]
    pub fn refused(self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.body);
        assert!(self.body["error"]["code"].is_string(), "{}", self.body);
        self.body["error"]["message"].as_str().unwrap().to_owned()
    }
}

impl Api {
    pub fn new(url: String, token: Option<&str>) -> Self {
        let builder = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        Self {
            url: Arc::new(url.into()),
            token: token.map(str::to_owned),
            client: builder.tls_certs_only([]).build().unwrap(),
        }
    }

    /// The address in the line that a server prints, without its path and query.
    pub fn url_in(line: &str) -> String {
        let address = line.split_whitespace().find(|word| word.starts_with("http")).unwrap();
        reqwest::Url::parse(address).unwrap().origin().ascii_serialization()
    }

    pub fn url(&self) -> String {
        self.url.read().unwrap().clone()
    }

    pub fn set_url(&self, url: String) {
        *self.url.write().unwrap() = url;
    }

    pub fn with_token(&self, token: Option<&str>) -> Self {
        Self { token: token.map(str::to_owned), ..self.clone() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, self.url() + path);
        self.token.iter().fold(request, |request, token| request.bearer_auth(token))
    }

    pub async fn send(request: RequestBuilder) -> Reply {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.unwrap();
        Reply { status, headers, body: serde_json::from_str(&text).unwrap_or(text.into()) }
    }

    pub async fn call(&self, method: Method, path: &str, body: Value) -> Reply {
        Self::send(self.request(method, path).json(&body)).await
    }

    pub async fn get(&self, path: &str) -> Reply {
        Self::send(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.call(Method::POST, path, body).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Self::send(self.request(Method::DELETE, path)).await
    }

    pub async fn upload(&self, name: &str, bytes: impl Into<Vec<u8>>) -> Reply {
        Self::send(self.request(Method::POST, &format!("/api/attachments?name={name}")).body(bytes.into())).await
    }

    pub async fn import(&self, export: &str) -> Reply {
        Self::send(self.request(Method::POST, "/api/imports").body(export.to_owned())).await
    }

    /// The first page.
    pub async fn sessions(&self) -> Vec<Value> {
        serde_json::from_value(self.get("/api/sessions").await.ok()["sessions"].take()).unwrap()
    }

    /// What is left out has its default.
    pub async fn set_settings(&self, settings: Value) {
        self.call(Method::PUT, "/api/settings", settings).await.ok();
    }

    pub async fn new_session(&self, options: Value) -> Session {
        self.open(self.post("/api/sessions", options).await.ok()["id"].as_str().unwrap())
    }

    pub fn open(&self, id: &str) -> Session {
        Session { api: self.clone(), id: id.to_owned() }
    }
}

#[derive(Clone)]
pub struct Session {
    pub api: Api,
    pub id: String,
}

impl Session {
    /// `rest` is empty, or starts with a slash.
    pub fn path(&self, rest: &str) -> String {
        format!("/api/sessions/{}{rest}", self.id)
    }

    pub async fn get(&self, rest: &str) -> Reply {
        self.api.get(&self.path(rest)).await
    }

    pub async fn post(&self, rest: &str, body: Value) -> Reply {
        self.api.post(&self.path(rest), body).await
    }

    pub async fn patch(&self, body: Value) -> Reply {
        self.api.call(Method::PATCH, &self.path(""), body).await
    }

    pub async fn delete(&self) {
        self.api.delete(&self.path("")).await.ok();
    }

    pub async fn send(&self, text: &str) {
        assert_eq!(self.post("/prompts", json!({ "text": text })).await.status, 202);
    }

    pub async fn stop(&self) {
        self.post("/stop", json!({})).await.ok();
    }

    pub async fn turns(&self) -> Vec<Value> {
        serde_json::from_value(self.get("/turns").await.ok()["turns"].take()).unwrap()
    }

    pub async fn turn_when(&self, number: u64, is_ready: impl Fn(&Value) -> bool) -> Value {
        let find = async || self.turns().await.into_iter().find(|turn| turn["number"] == number && is_ready(turn));
        wait_until(&format!("turn {number}"), find).await
    }

    /// Waits until the turn has ended or needs the user.
    pub async fn settled(&self, number: u64) -> Value {
        self.turn_when(number, |turn| turn["status"] != "running").await
    }

    pub async fn ended(&self, number: u64) -> Value {
        self.turn_when(number, |turn| !turn["ended_at"].is_null()).await
    }

    /// Sends a prompt to an idle session, and waits until its turn has ended or needs the user.
    pub async fn run(&self, text: &str) -> Value {
        let number = self.get("").await.ok()["turns"].as_u64().unwrap() + 1;
        self.send(text).await;
        self.settled(number).await
    }

    /// Decides the approval that `turn` waits for, and waits until the turn has ended or needs the user again.
    pub async fn decide(&self, turn: &Value, decision: &str, note: Option<&str>) -> Value {
        let asked = super::items("approval", turn);
        let approval_id = &asked.last().unwrap()["approval"]["id"];
        self.post("/approvals", json!({ "approval_id": approval_id, "decision": decision, "note": note })).await.ok();
        let is_past = |turn: &Value| {
            turn["status"] != "running" && !super::items("approval", turn)[asked.len() - 1]["verdict"].is_null()
        };
        self.turn_when(turn["number"].as_u64().unwrap(), is_past).await
    }

    pub async fn fork(&self, body: Value) -> Session {
        self.api.open(self.post("/forks", body).await.ok()["id"].as_str().unwrap())
    }

    pub async fn export(&self) -> String {
        self.get("/export?format=jsonl").await.ok().as_str().unwrap().to_owned()
    }

    /// A socket that has asked to watch this session.
    pub async fn watch(&self, after_seq: i64) -> Socket {
        let mut socket = Socket::open(&self.api).await;
        socket.send(json!({ "watch": { "session_id": self.id, "after_seq": after_seq } })).await;
        socket
    }
}
