//! Calls to the JSON API. Paths are relative to `api/`, as in `get("sessions/ID/usage")`.

use std::fmt;

use gloo_net::http::{Method, RequestBuilder};
use leptos::prelude::{TextProp, window};
use protocol::error::ErrorBody;
use protocol::messages::Reason;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

use crate::browser;
use crate::i18n::{tr, translate_message};

/// The waits before a POST that got no reply is sent again.
const RETRY_DELAYS_MS: [i32; 2] = [300, 1_200];

pub type Result<T> = std::result::Result<T, ApiError>;

/// Displays as a sentence for the user.
#[derive(Debug, Clone, PartialEq)]
pub struct ApiError {
    /// 0 when no reply came.
    pub status: u16,
    pub message: String,
    pub reason: Option<Reason>,
}

impl fmt::Display for ApiError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let status = self.status;
        match status {
            0 => out.write_str(tr("The server cannot be reached.", "无法连接到服务器。")),
            401 => out.write_str(tr("You are signed out. Reload the page.", "登录已失效，请刷新页面。")),
            500 if self.reason.is_none() && !self.message.is_empty() => {
                out.write_str(&tf!("Something went wrong on the server: {}", "服务器出错：{}", self.message))
            }
            _ if !self.message.is_empty() => out.write_str(&translate_message(&self.message, self.reason.as_ref())),
            _ => out.write_str(&tf!(
                "The server's reply (status {status}) could not be read. Try reloading the page.",
                "无法读取服务器的响应（状态码 {status}），请尝试刷新页面。"
            )),
        }
    }
}

/// It follows the language for as long as it is shown.
impl From<ApiError> for TextProp {
    fn from(error: ApiError) -> Self {
        (move || error.to_string()).into()
    }
}

impl ApiError {
    fn bare(status: u16) -> Self {
        Self { status, message: String::new(), reason: None }
    }
}

/// For a `src` or an `href`.
pub fn url(path: &str) -> String {
    format!("api/{path}")
}

/// Escapes one path segment or query value.
pub fn encode(text: &str) -> String {
    js_sys::encode_uri_component(text).into()
}

pub async fn get<T: DeserializeOwned>(path: &str) -> Result<T> {
    send(Method::GET, path, None).await?.json()
}

pub async fn post<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> Result<T> {
    send(Method::POST, path, json(body)).await?.json()
}

/// A POST whose reply holds nothing of interest.
pub async fn command(path: &str, body: &impl Serialize) -> Result<()> {
    send(Method::POST, path, json(body)).await.map(drop)
}

pub async fn put(path: &str, body: &impl Serialize) -> Result<()> {
    send(Method::PUT, path, json(body)).await.map(drop)
}

pub async fn patch(path: &str, body: &impl Serialize) -> Result<()> {
    send(Method::PATCH, path, json(body)).await.map(drop)
}

pub async fn delete(path: &str) -> Result<()> {
    send(Method::DELETE, path, None).await.map(drop)
}

/// POSTs a file's bytes as they are.
pub async fn upload<T: DeserializeOwned>(path: &str, file: &web_sys::Blob) -> Result<T> {
    send(Method::POST, path, Some(file.into())).await?.json()
}

/// The body of a command that takes no arguments.
#[derive(Serialize)]
pub struct Empty {}

fn json(body: &impl Serialize) -> Option<JsValue> {
    Some(serde_json::to_string(body).expect("wire types serialize").into())
}

struct Reply {
    status: u16,
    text: String,
}

impl Reply {
    fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.text).map_err(|_| ApiError::bare(self.status))
    }
}

async fn send(method: Method, path: &str, body: Option<JsValue>) -> Result<Reply> {
    // The key lets the server tell a repeat from a second command.
    let key = (method == Method::POST).then(idempotency_key);
    let mut delays = RETRY_DELAYS_MS.into_iter().filter(|_| key.is_some());
    let reply = loop {
        match attempt(method.clone(), path, body.as_ref(), key.as_deref()).await {
            Some(reply) => break reply,
            None => browser::sleep(delays.next().ok_or(ApiError::bare(0))?).await,
        }
    };
    if reply.status < 400 {
        return Ok(reply);
    }
    let ErrorBody { error } = reply.json()?;
    Err(ApiError { status: reply.status, message: error.message, reason: error.reason })
}

async fn attempt(method: Method, path: &str, body: Option<&JsValue>, key: Option<&str>) -> Option<Reply> {
    let mut request = RequestBuilder::new(&url(path)).method(method);
    if let Some(key) = key {
        request = request.header("Idempotency-Key", key);
    }
    let request = match body {
        Some(body) if body.is_string() => request.header("Content-Type", "application/json").body(body),
        Some(body) => request.body(body),
        None => request.build(),
    };
    let response = request.ok()?.send().await.ok()?;
    Some(Reply { status: response.status(), text: response.text().await.ok()? })
}

/// `crypto.randomUUID` is missing on plain-http addresses.
fn idempotency_key() -> String {
    let mut bytes = [0; 16];
    _ = window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes));
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
