//! Reads a chat-completions stream.

use events::{ExtraFields, ReasoningField, ReplayPart};
use protocol::messages;
use protocol::model::{FailureKind, Preset, Usage};
use serde::Deserialize;
use serde_json::Value;

use super::calls::{Calls, Fragment};
use super::think_tags::ThinkTags;
use crate::error::ProviderError;
use crate::reply_builder::{Decoder, ReplyBuilder};

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Value>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Delta {
    content: Option<Value>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    reasoning_details: Option<Vec<ExtraFields>>,
    tool_calls: Option<Vec<Fragment>>,
}

pub(crate) struct Stream {
    preset: Preset,
    tags: ThinkTags,
    calls: Calls,
}

impl Stream {
    pub fn new(preset: Preset) -> Self {
        Self { preset, tags: ThinkTags::default(), calls: Calls::default() }
    }

    fn delta(&mut self, delta: Delta, size: usize, builder: &mut ReplyBuilder<'_>) -> Result<(), ProviderError> {
        let fields =
            [(ReasoningField::ReasoningContent, delta.reasoning_content), (ReasoningField::Reasoning, delta.reasoning)];
        if let Some((field, Some(text))) =
            fields.iter().find(|(_, text)| text.as_ref().is_some_and(|text| !text.is_empty()))
        {
            // DeepSeek always gets its reasoning back, so its replies need no note of it.
            if self.preset != Preset::Deepseek {
                builder.field.get_or_insert(*field);
            }
            builder.reasoning(text);
        }
        for detail in delta.reasoning_details.into_iter().flatten() {
            add_detail(detail, size, builder);
        }
        match delta.content {
            Some(Value::String(text)) => self.tags.push(&text, builder),
            Some(Value::Array(parts)) => {
                parts.iter().filter_map(|part| part["text"].as_str()).for_each(|text| self.tags.push(text, builder))
            }
            _ => {}
        }
        if let Some(refusal) = delta.refusal {
            self.tags.push(&refusal, builder);
        }
        for fragment in delta.tool_calls.into_iter().flatten() {
            builder.other_bytes += self.calls.add(fragment, &mut builder.reply.calls);
            // Each fragment is compared with every call so far.
            builder.check_size()?;
        }
        Ok(())
    }
}

impl Decoder for Stream {
    fn event(&mut self, data: &str, builder: &mut ReplyBuilder<'_>) -> Result<bool, ProviderError> {
        if data.trim() == "[DONE]" {
            builder.finished = true;
            return Ok(true);
        }
        let chunk: Chunk = serde_json::from_str(data)?;
        if let Some(error) = chunk.error {
            return Err(ProviderError::in_stream(&error));
        }
        builder.usage = chunk.usage.as_ref().and_then(usage).or(builder.usage);
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(false) };
        if let Some(error) = choice.error {
            return Err(ProviderError::in_stream(&error));
        }
        if let Some(delta) = choice.delta {
            self.delta(delta, data.len(), builder)?;
        }
        match choice.finish_reason.as_deref() {
            None | Some("") => {}
            Some("error") => return Err(ProviderError::in_stream(&Value::Null)),
            Some("content_filter") => return Err(ProviderError::filtered()),
            Some("insufficient_system_resource") => {
                return Err(ProviderError::new(FailureKind::Overloaded, messages::provider_out_of_capacity()));
            }
            Some(reason) => {
                builder.finished = true;
                builder.cut_off |= reason == "length";
            }
        }
        Ok(false)
    }

    fn close(&mut self, builder: &mut ReplyBuilder<'_>) {
        self.tags.close(builder, self.preset != Preset::Deepseek);
        builder.parts.push(ReplayPart::Text { span: (0, builder.reply.text.len()), extra: ExtraFields::new() });
        builder.parts.extend(self.calls.take_extras().map(ReplayPart::Call));
    }
}

fn usage(usage: &Value) -> Option<Usage> {
    let cached = usage["prompt_cache_hit_tokens"].as_u64().or(usage["prompt_tokens_details"]["cached_tokens"].as_u64());
    Some(Usage {
        input: usage["prompt_tokens"].as_u64()?,
        cached: cached.unwrap_or(0),
        output: usage["completion_tokens"].as_u64().unwrap_or(0),
    })
}

/// OpenRouter streams each text or summary detail in pieces, and wants it back whole.
fn add_detail(detail: ExtraFields, event_size: usize, builder: &mut ReplyBuilder<'_>) {
    let growing = match detail.get("type").and_then(Value::as_str) {
        Some("reasoning.text") => Some("text"),
        Some("reasoning.summary") => Some("summary"),
        _ => None,
    };
    if let Some(growing) = growing
        && let Some(ReplayPart::Sealed(Value::Object(last))) = builder.parts.last_mut()
        && ["type", "index"].iter().all(|key| last.get(*key) == detail.get(*key))
    {
        for (key, value) in detail {
            match (last.get_mut(&key), value) {
                (Some(Value::String(text)), Value::String(more)) if key == growing => {
                    builder.other_bytes += more.len();
                    text.push_str(&more);
                }
                (Some(known), _) if !known.is_null() && known != "" => {}
                (_, value) if value.is_null() || value == "" => {}
                (_, value) => {
                    builder.other_bytes += event_size;
                    last.insert(key, value);
                }
            }
        }
    } else {
        builder.other_bytes += event_size;
        builder.parts.push(ReplayPart::Sealed(detail.into()));
    }
}
