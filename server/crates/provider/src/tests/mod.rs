//! The clients against the mock services, over real HTTP.

mod chat_stream;
mod failures;
mod models;
mod property;
mod requests;
mod signed;
mod workarounds;

use std::time::Duration;

use events::{Reply, ToolCall, ToolSpec};
use mock_provider::{Dialect, MODEL, Mock, Scripted};
use protocol::model::{Effort, Failure, FailureKind, ModelInfo, Preset, Usage};
use protocol::turn::Retry;
use serde_json::{Value, json};

use crate::http::{LIMITS, Limits};
use crate::{Completion, Endpoint, Image, Message, Progress, Request};

const KEY: &str = "sk-test-0123456789";

/// A conversation with a mock.
struct Session {
    mock: Mock,
    endpoint: Endpoint,
    model: ModelInfo,
    effort: Option<Effort>,
    max_output: Option<u32>,
    system: String,
    tools: Vec<ToolSpec>,
    messages: Vec<Message>,
    retry: bool,
    limits: Limits,
    /// What the latest request streamed, and its retries.
    shown: Reply,
    retries: Vec<Retry>,
}

impl Session {
    async fn new(dialect: Dialect) -> Self {
        let mock = Mock::start().await;
        mock.require_key(KEY);
        let mut session = Self {
            mock,
            endpoint: Endpoint { preset: Preset::Compatible, base_url: String::new(), api_key: Some(KEY.into()) },
            model: ModelInfo::default(),
            effort: None,
            max_output: None,
            system: "Be brief.".into(),
            tools: vec![ToolSpec {
                name: "read".into(),
                description: "Reads.".into(),
                parameters: json!({"type": "object"}),
            }],
            messages: vec![user("Hi")],
            retry: true,
            limits: Limits { first_backoff: Duration::from_millis(1), ..LIMITS },
            shown: Reply::default(),
            retries: Vec::new(),
        };
        session.switch_to(dialect);
        session
    }

    /// A chat-completions server under another preset.
    async fn chat(preset: Preset) -> Self {
        let mut session = Self::new(Dialect::Chat).await;
        session.endpoint.preset = preset;
        session
    }

    fn switch_to(&mut self, dialect: Dialect) {
        let (preset, model) = match dialect {
            Dialect::Chat => (Preset::Compatible, MODEL),
            Dialect::Deepseek => (Preset::Deepseek, "deepseek-flash"),
            Dialect::Gemini => (Preset::Compatible, "gemini-3"),
            Dialect::Anthropic => (Preset::Anthropic, MODEL),
            Dialect::Responses => (Preset::Openai, MODEL),
        };
        (self.endpoint.preset, self.model.id) = (preset, model.into());
        self.endpoint.base_url = self.mock.base_url(dialect);
    }

    fn request(&self) -> Request<'_> {
        let Self { model, system, tools, messages, .. } = self;
        Request { model, effort: self.effort, max_output: self.max_output, system, tools, messages, retry: self.retry }
    }

    /// Queues the answers, then makes one request. A reply joins the history by way of its stored form.
    async fn ask(&mut self, answers: impl IntoIterator<Item = Scripted>) -> Result<Completion, Failure> {
        answers.into_iter().for_each(|answer| self.mock.push(answer));
        let (mut shown, mut retries) = (Reply::default(), Vec::new());
        let mut watch = |progress: Progress<'_>| match progress {
            Progress::Text(text) => shown.text += text,
            Progress::Reasoning(text) => shown.reasoning += text,
            Progress::Retry(retry) => {
                shown = Reply::default();
                retries.push(retry);
            }
        };
        let outcome = self.endpoint.complete_with_limits(self.limits, &self.request(), &mut watch).await;
        (self.shown, self.retries) = (shown, retries);
        if let Ok(completion) = &outcome {
            let stored = serde_json::to_string(&completion.reply).unwrap();
            self.messages.push(Message::Assistant(serde_json::from_str(&stored).unwrap()));
        }
        outcome
    }

    async fn reply(&mut self, answer: Scripted) -> Reply {
        self.ask([answer]).await.unwrap().reply
    }

    /// The body of one more request.
    async fn next_body(&mut self) -> Value {
        self.reply(ok()).await;
        self.last_body()
    }

    fn last_body(&self) -> Value {
        self.mock.requests().pop().unwrap()
    }
}

fn ok() -> Scripted {
    Scripted::text("Done.")
}

fn user(text: &str) -> Message {
    Message::User { text: text.into(), images: Vec::new() }
}

fn result(call_id: &str, text: &str) -> Message {
    Message::Tool { call_id: call_id.into(), text: text.into(), is_error: false, images: Vec::new() }
}

fn call(id: &str, arguments: &str) -> ToolCall {
    ToolCall { id: id.into(), name: "read".into(), arguments: arguments.into() }
}

fn calling(calls: Vec<ToolCall>) -> Message {
    Message::Assistant(Reply { calls, ..Reply::default() })
}

fn png() -> Image {
    Image { media_type: "image/png".into(), bytes: b"png".as_slice().into() }
}

fn sse(events: impl IntoIterator<Item = Value>) -> Scripted {
    Scripted::raw(events.into_iter().map(|event| format!("data: {event}\n\n")).collect::<String>())
}

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"finish_reason": reason}]})
}

/// A whole chat stream of these deltas.
fn deltas(all: impl IntoIterator<Item = Value>) -> Scripted {
    sse(all.into_iter().map(delta).chain([finish("stop")]))
}
