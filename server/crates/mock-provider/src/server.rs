//! The HTTP side: keys, context limits, errors, and sending a script's bytes.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{self, DefaultBodyLimit, Path};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::serve::ListenerExt;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::rules::{list, require};
use crate::script::{Events, Pause, Tokens, Turn};
use crate::{Dialect, MODEL, ResponseQueue, Scripted, Shared, State, anthropic, chat, garble, responses};

const BYTES_PER_TOKEN: usize = 4;

/// A status and its wording.
type Refusal = (u16, String);

pub(crate) async fn serve(listener: TcpListener, shared: Arc<Shared>) {
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let routes = Router::new().route("/{mock}/{dialect}/{*path}", any(handle)).layer(DefaultBodyLimit::disable());
    axum::serve(listener, routes.with_state(shared)).await.expect("serving never ends");
}

async fn handle(
    extract::State(shared): extract::State<Arc<Shared>>,
    Path((_, dialect, path)): Path<(String, String, String)>,
    method: Method,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let Some(dialect) = Dialect::ALL.into_iter().find(|known| format!("{known:?}") == dialect) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let input = body.len() / BYTES_PER_TOKEN;
    let verdict = check_key(&shared.state.lock(), dialect, &headers);
    let script = match method {
        Method::POST => verdict
            .and_then(|()| check(&shared, dialect, &path, &request, input))
            .and_then(|()| next_script(&shared, &request)),
        _ => verdict.map(|()| page(&shared.state.lock(), &path)),
    };
    // All in one step, so that a test which has seen the request can release its reply.
    let (script, number, hold) = shared.update(|state| {
        let script = script.unwrap_or_else(|(status, wording)| {
            state.refusals.push(wording.clone());
            Scripted::error(status, wording)
        });
        if method == Method::POST {
            select_queue(state, &request).requests.push(request.clone());
        }
        state.replies += 1;
        state.holds += usize::from(matches!(script.pause, Some(Pause::Hold | Pause::Repeat)));
        (script, state.replies, state.holds)
    });
    let output = (script.text.len() + script.reasoning.len()) / BYTES_PER_TOKEN + 1;
    let turn = Turn {
        script: &script,
        request: &request,
        number,
        tokens: script.usage.unwrap_or(Tokens { input, cached: 0, output }),
    };
    let whole = |bytes: Vec<u8>| Events { pause_at: bytes.len(), bytes };
    let (status, events) = match (&script.error, &script.raw, dialect) {
        (Some((status, wording)), ..) => (*status, whole(error_body(dialect, *status, wording).to_string().into())),
        (_, Some((status, bytes)), _) => (*status, whole(bytes.clone())),
        (.., Dialect::Anthropic) => (200, anthropic::reply(&turn)),
        (.., Dialect::Responses) => (200, responses::reply(&turn)),
        _ => (200, chat::reply(dialect, &turn)),
    };
    let events = match script.garble_seed {
        Some(seed) => whole(garble(&String::from_utf8_lossy(&events.bytes), seed).into()),
        None => events,
    };
    let kind = if status == 200 && method == Method::POST { "text/event-stream" } else { "application/json" };
    let response = Response::builder().status(status).header("content-type", kind);
    let response = script.headers.iter().fold(response, |response, (name, value)| response.header(name, value));
    response
        .body(send(events, &script, Hold { shared, number: hold }))
        .expect("the script's status and headers are valid")
}

fn check_key(state: &State, dialect: Dialect, headers: &HeaderMap) -> Result<(), Refusal> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let given = match dialect {
        Dialect::Anthropic if header("anthropic-version").is_none() => {
            return Err((400, "anthropic-version: header is required".into()));
        }
        Dialect::Anthropic => header("x-api-key"),
        _ => header("authorization").and_then(|value| value.strip_prefix("Bearer ")),
    };
    match &state.key {
        Some(key) if given != Some(key) => {
            Err((401, format!("Incorrect API key provided: {}", given.unwrap_or_default())))
        }
        _ => Ok(()),
    }
}

fn check(shared: &Shared, dialect: Dialect, path: &str, request: &Value, tokens: usize) -> Result<(), Refusal> {
    let (route, verdict) = match dialect {
        Dialect::Anthropic => ("v1/messages", anthropic::check(request)),
        Dialect::Responses => ("v1/responses", responses::check(request)),
        _ => ("v1/chat/completions", chat::check(dialect, request)),
    };
    require(path == route, "No such route").map_err(|wording| (404, wording))?;
    let streams =
        require(request["model"].is_string() && request["stream"] == true, "This mock needs `model` and `stream`");
    streams.and(verdict).map_err(|wording| (400, wording))?;
    let Some(limit) = shared.state.lock().context_limit.filter(|limit| tokens > *limit) else { return Ok(()) };
    let wording = match dialect {
        Dialect::Anthropic => format!("prompt is too long: {tokens} tokens > {limit} maximum"),
        Dialect::Responses => "Your input exceeds the context window of this model.".into(),
        Dialect::Gemini => {
            format!("The input token count ({tokens}) exceeds the maximum number of tokens allowed ({limit}).")
        }
        _ => format!("This model's maximum context length is {limit} tokens. However, you requested {tokens} tokens."),
    };
    Err((400, wording))
}

fn is_auxiliary(request: &Value) -> bool {
    list(&request["tools"]).is_empty()
}

fn select_queue<'a>(state: &'a mut State, request: &Value) -> &'a mut ResponseQueue {
    if is_auxiliary(request) { &mut state.auxiliary } else { &mut state.main }
}

fn next_script(shared: &Shared, request: &Value) -> Result<Scripted, Refusal> {
    let (queued, responder) = shared.update(|state| {
        let queue = select_queue(state, request);
        (queue.scripts.pop_front(), queue.responder.clone())
    });
    queued
        .or_else(|| responder.map(|responder| responder(request)))
        .or_else(|| is_auxiliary(request).then(|| Scripted::text("Mock title")))
        .ok_or_else(|| (400, "The mock's script has run out".into()))
}

fn page(state: &State, path: &str) -> Scripted {
    match state.pages.get(path) {
        Some(page) => page.clone(),
        None if path == "v1/models" => Scripted::raw(json!({"data": [{"id": MODEL}]}).to_string()),
        None => Scripted::error(404, "No such route"),
    }
}

fn error_body(dialect: Dialect, status: u16, message: &str) -> Value {
    let kind = match status {
        401 => "authentication_error",
        400..429 => "invalid_request_error",
        529 => "overloaded_error",
        _ => "api_error",
    };
    match dialect {
        Dialect::Anthropic => json!({"type": "error", "error": {"type": kind, "message": message}}),
        Dialect::Gemini => json!([{"error": {"code": status, "message": message}}]),
        _ => json!({"error": {"message": message, "type": kind, "param": null, "code": null}}),
    }
}

struct Hold {
    shared: Arc<Shared>,
    number: usize,
}

/// Counts a hangup if it is dropped before its release.
struct Waiting(Hold);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.shared.update(|state| state.hangups += usize::from(state.released < self.0.number));
    }
}

fn send(events: Events, script: &Scripted, hold: Hold) -> Body {
    let chunks = |mut bytes: Bytes| {
        let mut sizes = script.chunk_sizes.clone().into_iter().cycle();
        stream::iter(std::iter::from_fn(move || {
            let size = sizes.next().unwrap_or(usize::MAX).max(1).min(bytes.len());
            (size > 0).then(|| bytes.split_to(size))
        }))
    };
    let mut before = Bytes::from(events.bytes);
    let after = before.split_off(events.pause_at);
    if script.pause == Some(Pause::Repeat) {
        let again = |state: (Bytes, Waiting)| async { Some((Ok::<_, Infallible>(state.0.clone()), state)) };
        return Body::from_stream(stream::unfold((before, Waiting(hold)), again));
    }
    let after = chunks(if script.pause == Some(Pause::Disconnect) { Bytes::new() } else { after });
    let waiting = (script.pause == Some(Pause::Hold)).then(|| Waiting(hold));
    let after = stream::once(async move {
        if let Some(Waiting(hold)) = &waiting {
            hold.shared.wait_until(|state| state.released >= hold.number).await;
        }
        after
    });
    Body::from_stream(chunks(before).chain(after.flatten()).map(Ok::<_, Infallible>))
}
