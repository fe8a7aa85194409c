//! Lists a service's models, with what it tells of their limits.

use std::time::Duration;

use protocol::messages;
use protocol::model::{Failure, FailureKind, ModelInfo, Preset};
use reqwest::Url;
use serde_json::Value;

use crate::Endpoint;
use crate::error::ProviderError;
use crate::http::{read_up_to, run_with_timeout};

const LIST_TIMEOUT: Duration = Duration::from_secs(20);
const DETAILS_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_LIST_BYTES: usize = 16 << 20;

/// Where Anthropic, OpenRouter, vLLM, llama.cpp and Groq list the context size.
const CONTEXT: &[&str] = &["/max_input_tokens", "/context_length", "/max_model_len", "/meta/n_ctx", "/context_window"];
const OUTPUT: &[&str] = &["/max_tokens", "/top_provider/max_completion_tokens", "/max_completion_tokens"];
/// OpenAI lists every kind of model together.
const NOT_FOR_CHAT: &[&str] =
    &["embedding", "whisper", "tts", "dall-e", "moderation", "transcribe", "realtime", "audio", "image", "sora"];

/// DeepSeek lists only ids. Each of these has the same limits, and does or does not take images.
const DEEPSEEK: &[(&str, bool)] = &[("deepseek-flash", true), ("deepseek-v4-flash", true), ("deepseek-v4-pro", false)];
const DEEPSEEK_CONTEXT: u32 = 1_000_000;
const DEEPSEEK_OUTPUT: u32 = 384_000;

impl Endpoint {
    /// Also the connection test: it fails on a wrong address or key.
    pub async fn models(&self) -> Result<Vec<ModelInfo>, Failure> {
        self.list().await.map_err(|error| self.to_failure(&error))
    }

    async fn list(&self) -> Result<Vec<ModelInfo>, ProviderError> {
        let mut url = self.url("models")?;
        match self.preset {
            Preset::Anthropic => drop(url.query_pairs_mut().append_pair("limit", "1000")),
            // Its list is public, so it would pass any key.
            Preset::Openrouter => match self.get(self.url("key")?, LIST_TIMEOUT).await {
                Err(error) if error.kind == FailureKind::Auth => return Err(error),
                _ => {}
            },
            _ => {}
        }
        let list = self.get(url, LIST_TIMEOUT).await?;
        let entries = if list.is_array() { &list } else { list.get("data").ok_or_else(not_a_list)? };
        let mut models: Vec<ModelInfo> = items(entries).filter_map(model).collect();
        if self.preset == Preset::Openai {
            models.retain(|model| !NOT_FOR_CHAT.iter().any(|pattern| model.id.contains(pattern)));
        }
        if models.iter().any(|model| model.context_window.is_none()) {
            self.add_details(&mut models).await;
        }
        Ok(models)
    }

    /// Local servers tell the context size that is really in force on routes of their own.
    async fn add_details(&self, models: &mut [ModelInfo]) {
        let path = match self.preset {
            Preset::Deepseek => return models.iter_mut().for_each(add_deepseek_limits),
            Preset::Ollama => "../api/ps",
            Preset::LlamaCpp => "../props",
            // LM Studio.
            Preset::Compatible => "../api/v1/models",
            _ => return,
        };
        let Ok(url) = self.url(path) else { return };
        let Ok(details) = self.get(url, DETAILS_TIMEOUT).await else { return };
        for model in models {
            let named = |entry: &&Value| entry["name"] == model.id || entry["key"] == model.id;
            let entry = items(&details["models"]).find(named).unwrap_or(&details);
            let pointers =
                ["/context_length", "/loaded_instances/0/config/context_length", "/default_generation_settings/n_ctx"];
            model.context_window = model.context_window.or(number(entry, &pointers));
            model.images =
                model.images.or(entry["capabilities"]["vision"].as_bool()).or(entry["modalities"]["vision"].as_bool());
        }
    }

    async fn get(&self, url: Url, limit: Duration) -> Result<Value, ProviderError> {
        let body =
            run_with_timeout(limit, async { read_up_to(&mut self.send(url, None).await?, MAX_LIST_BYTES).await })
                .await??;
        serde_json::from_slice(&body).map_err(|error| not_a_list().with_source(error))
    }
}

fn not_a_list() -> ProviderError {
    ProviderError::new(FailureKind::Refused, messages::model_list_invalid())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn number(entry: &Value, pointers: &[&str]) -> Option<u32> {
    pointers
        .iter()
        .find_map(|pointer| u32::try_from(entry.pointer(pointer)?.as_u64()?).ok().filter(|number| *number > 0))
}

fn model(entry: &Value) -> Option<ModelInfo> {
    let modalities = entry["architecture"]["input_modalities"].as_array();
    let images = modalities.map(|kinds| kinds.iter().any(|kind| kind == "image"));
    Some(ModelInfo {
        id: entry["id"].as_str()?.into(),
        context_window: number(entry, CONTEXT),
        max_output: number(entry, OUTPUT),
        images: images.or(entry["capabilities"]["image_input"]["supported"].as_bool()),
    })
}

fn add_deepseek_limits(model: &mut ModelInfo) {
    if let Some((_, images)) = DEEPSEEK.iter().find(|(prefix, _)| model.id.starts_with(prefix)) {
        model.context_window.get_or_insert(DEEPSEEK_CONTEXT);
        model.max_output.get_or_insert(DEEPSEEK_OUTPUT);
        model.images.get_or_insert(*images);
    }
}
