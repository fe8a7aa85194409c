//! Reads a Responses stream. Deltas are for display; finished items are what counts.

use events::{ExtraFields, ReplayPart, ToolCall};
use protocol::model::Usage;
use serde::Deserialize;
use serde_json::Value;

use crate::error::ProviderError;
use crate::reply_builder::{Decoder, ReplyBuilder};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    r#type: String,
    delta: Value,
    item: Option<ExtraFields>,
    response: Value,
}

#[derive(Default)]
pub(crate) struct Stream {
    /// Where the open message's text begins.
    text_start: usize,
    /// A reasoning item came without its encrypted content, and the service will not know it again.
    unsealed: bool,
}

impl Stream {
    fn keep(&mut self, mut item: ExtraFields, builder: &mut ReplyBuilder<'_>) {
        let part = match item.get("type").and_then(Value::as_str) {
            Some("reasoning") => {
                self.unsealed |= !item.get("encrypted_content").is_some_and(Value::is_string);
                ReplayPart::Sealed(item.into())
            }
            Some("message") => {
                if builder.reply.text.len() == self.text_start {
                    let parts = item.get("content").and_then(Value::as_array).into_iter().flatten();
                    parts.filter_map(|part| part["text"].as_str()).for_each(|text| builder.text(text));
                }
                item.retain(|key, _| !matches!(key.as_str(), "type" | "role" | "content"));
                let span = (self.text_start, builder.reply.text.len());
                self.text_start = span.1;
                ReplayPart::Text { span, extra: item }
            }
            Some("function_call") => {
                let mut take = |key| match item.shift_remove(key) {
                    Some(Value::String(text)) => text,
                    _ => String::new(),
                };
                builder.reply.calls.push(ToolCall {
                    id: take("call_id").into(),
                    name: take("name"),
                    arguments: take("arguments"),
                });
                item.shift_remove("type");
                ReplayPart::Call(item)
            }
            _ => return,
        };
        builder.parts.push(part);
    }
}

impl Decoder for Stream {
    fn event(&mut self, data: &str, builder: &mut ReplyBuilder<'_>) -> Result<bool, ProviderError> {
        let event: Event = serde_json::from_str(data)?;
        let delta = event.delta.as_str().unwrap_or_default();
        match event.r#type.as_str() {
            "response.output_text.delta" | "response.refusal.delta" => builder.text(delta),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => builder.reasoning(delta),
            "response.reasoning_summary_part.added" => builder.reasoning_break(),
            "response.output_item.added" => {
                let is_message = event.item.is_some_and(|item| item.get("type").is_some_and(|kind| kind == "message"));
                if is_message && !builder.reply.text.is_empty() {
                    builder.text("\n\n");
                    self.text_start = builder.reply.text.len();
                }
            }
            "response.output_item.done" => {
                builder.other_bytes += data.len();
                self.keep(event.item.unwrap_or_default(), builder);
            }
            "response.completed" | "response.incomplete" => {
                if event.response["incomplete_details"]["reason"] == "content_filter" {
                    return Err(ProviderError::filtered());
                }
                builder.usage = usage(&event.response["usage"]);
                builder.cut_off = event.r#type == "response.incomplete";
                builder.finished = true;
            }
            "response.failed" => return Err(ProviderError::in_stream(&event.response["error"])),
            "error" | "" => return Err(ProviderError::in_stream(&serde_json::from_str(data)?)),
            _ => {}
        }
        Ok(builder.finished)
    }

    fn close(&mut self, builder: &mut ReplyBuilder<'_>) {
        // Reasoning is refused without the item that followed it.
        while builder.parts.pop_if(|part| matches!(part, ReplayPart::Sealed(_))).is_some() {}
        if self.unsealed {
            ReplayPart::remove_signatures(&mut builder.parts);
        }
    }
}

fn usage(usage: &Value) -> Option<Usage> {
    Some(Usage {
        input: usage["input_tokens"].as_u64()?,
        cached: usage["input_tokens_details"]["cached_tokens"].as_u64().unwrap_or(0),
        output: usage["output_tokens"].as_u64().unwrap_or(0),
    })
}
