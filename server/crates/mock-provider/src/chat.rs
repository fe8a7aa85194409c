//! Chat completions, plain and as DeepSeek and Gemini speak it.

use serde_json::{Value, json};

use crate::Dialect;
use crate::rules::{Pairs, Verdict, check_arguments, list, require, sign, text};
use crate::script::{Events, Turn, halves, words};

pub(crate) fn check(dialect: Dialect, request: &Value) -> Verdict {
    let unanswered = match dialect {
        Dialect::Gemini => {
            "Please ensure that the number of function response parts is equal to the number of function call parts"
        }
        _ => {
            "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'"
        }
    };
    let passback =
        dialect == Dialect::Deepseek && request["thinking"]["type"] != "disabled" && request["tools"].is_array();
    let messages = list(&request["messages"]);
    require(messages.iter().any(|message| message["role"] == "user"), "'messages' must hold a user message")?;
    require(request["tools"] != json!([]), "Invalid 'tools': empty array")?;
    let mut pairs = Pairs::default();
    for message in messages {
        let content = &message["content"];
        if message["role"] == "tool" {
            require(
                pairs.result(&message["tool_call_id"]),
                "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'",
            )?;
            require(!text(content).is_empty(), "The content of a tool message must be a string that is not empty")?;
            continue;
        }
        require(pairs.all_answered(), unanswered)?;
        let calls = list(&message["tool_calls"]);
        require(
            !text(content).is_empty() || !list(content).is_empty() || !calls.is_empty(),
            "Invalid message: content or tool_calls must be set",
        )?;
        require(message["tool_calls"] != json!([]), "Invalid 'tool_calls': empty array")?;
        if passback && message["role"] == "assistant" {
            require(
                message["reasoning_content"].is_string(),
                "The `reasoning_content` in the thinking mode must be passed back to the API",
            )?;
            require(content.is_string(), "Invalid assistant message: content must be a string")?;
        }
        for call in calls {
            pairs.call(&call["id"], &call["function"]["name"])?;
            check_arguments(&call["function"]["arguments"])?;
        }
        if let Some(call) = calls.first() {
            let signature = text(&call["extra_content"]["google"]["thought_signature"]);
            if dialect == Dialect::Gemini {
                let valid = signature == "skip_thought_signature_validator" || signature == sign(&request["model"]);
                require(valid, "Function call is missing a thought_signature")?;
            } else {
                require(signature.is_empty(), "Unknown field 'extra_content'")?;
            }
        }
    }
    require(pairs.all_answered(), unanswered)
}

pub(crate) fn reply(dialect: Dialect, turn: &Turn<'_>) -> Events {
    let chunk = |delta: Value| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}], "usage": null});
    let mut events = Events::default();
    events.bytes.extend(b": keep-alive\n\n");
    events.send(chunk(json!({"role": "assistant", "content": null, "reasoning_content": ""})));
    words(&turn.script.reasoning).for_each(|word| events.send(chunk(json!({"reasoning_content": word}))));
    words(&turn.script.text).for_each(|word| events.send(chunk(json!({"content": word}))));
    events.mark_pause();
    for (index, (id, name, arguments)) in turn.calls().enumerate() {
        let mut send = |fragment: Value| events.send(chunk(json!({"tool_calls": [fragment]})));
        if dialect == Dialect::Gemini {
            send(json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}));
            if index == 0 {
                send(json!({"extra_content": {"google": {"thought_signature": sign(&turn.request["model"])}}}));
            }
        } else {
            send(json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": ""}}));
            for half in halves(arguments) {
                send(json!({"index": index, "function": {"arguments": half}}));
            }
        }
    }
    let reason = match turn.script.cut_off {
        true => "length",
        false if turn.script.calls.is_empty() || dialect == Dialect::Gemini => "stop",
        false => "tool_calls",
    };
    events.send(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}));
    if turn.request["stream_options"]["include_usage"] == true {
        let mut usage = json!({"prompt_tokens": turn.tokens.input, "completion_tokens": turn.tokens.output});
        match dialect {
            Dialect::Deepseek => usage["prompt_cache_hit_tokens"] = turn.tokens.cached.into(),
            _ => usage["prompt_tokens_details"] = json!({"cached_tokens": turn.tokens.cached}),
        }
        events.send(json!({"choices": [], "usage": usage}));
    }
    events.bytes.extend(b"data: [DONE]\n\n");
    events
}
