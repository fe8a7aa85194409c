//! A model, ready to be asked.

use std::sync::Arc;

use async_trait::async_trait;
use protocol::model::{Effort, Failure, ModelInfo, Usage};
use provider::{Completion, Endpoint, Message, Progress, Request};

/// What answers a request: a provider, or the tour's script.
#[async_trait]
pub trait Responder: Send + Sync {
    async fn respond(
        &self,
        request: &Request<'_>,
        progress: &mut (dyn for<'p> FnMut(Progress<'p>) + Send),
    ) -> Result<Completion, Failure>;

    /// Whether the usage suggests that part of the prompt was dropped without an error.
    fn prompt_was_cut(&self, _request: &Request, _usage: Usage) -> bool {
        false
    }
}

#[async_trait]
impl Responder for Endpoint {
    async fn respond(
        &self,
        request: &Request<'_>,
        progress: &mut (dyn for<'p> FnMut(Progress<'p>) + Send),
    ) -> Result<Completion, Failure> {
        self.complete(request, progress).await
    }

    fn prompt_was_cut(&self, request: &Request, usage: Usage) -> bool {
        Endpoint::prompt_was_cut(self, request, usage)
    }
}

#[derive(Clone)]
pub struct Model {
    pub info: ModelInfo,
    pub effort: Option<Effort>,
    pub responder: Arc<dyn Responder>,
}

impl Model {
    pub fn without_thinking(self) -> Self {
        Self { effort: Some(Effort::Off), ..self }
    }

    /// A request outside the conversation: one message, no tools, no streaming.
    pub async fn complete_text(
        &self,
        system: &str,
        text: String,
        max_output: u32,
        retry: bool,
    ) -> Result<Completion, Failure> {
        let messages = [Message::User { text, images: Vec::new() }];
        let request = Request {
            model: &self.info,
            effort: self.effort,
            max_output: Some(max_output),
            system,
            tools: &[],
            messages: &messages,
            retry,
        };
        self.responder.respond(&request, &mut |_| {}).await
    }
}
