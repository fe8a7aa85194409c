//! The mock refuses what the real services refuse. The provider crate's tests show what it accepts.

use serde_json::{Value, json};

use crate::{Dialect, anthropic, chat, responses};

#[track_caller]
fn assert_refused(verdict: Result<(), String>, wording: &str) {
    assert!(verdict.as_ref().is_err_and(|refusal| refusal.contains(wording)), "expected {wording:?}, got {verdict:?}");
}

#[test]
fn chat_refusals() {
    let user = json!({"role": "user", "content": "Hi"});
    let call = |arguments| json!({"role": "assistant", "content": "", "tool_calls": [{"id": "a", "function": {"name": "f", "arguments": arguments}}]});
    let result = json!({"role": "tool", "tool_call_id": "a", "content": "x"});
    let cases = [
        (Dialect::Chat, json!([user, call("{}"), user, result]), "must be followed by tool messages"),
        (Dialect::Chat, json!([user, result]), "must be a response to"),
        (Dialect::Chat, json!([user, call("{"), result]), "JSON object"),
        (Dialect::Chat, json!([user, call("{}"), result, call("{}"), result]), "unique"),
        (Dialect::Chat, json!([user, {"role": "assistant", "content": ""}]), "content or tool_calls"),
        (Dialect::Deepseek, json!([user, call("{}"), result]), "must be passed back"),
        (Dialect::Gemini, json!([user, call("{}"), result]), "thought_signature"),
    ];
    for (dialect, messages, wording) in cases {
        assert_refused(chat::check(dialect, &json!({"tools": [{}], "messages": messages})), wording);
    }
}

#[test]
fn anthropic_refusals() {
    let text = |text| json!({"type": "text", "text": text});
    let call = json!({"type": "tool_use", "id": "a", "name": "f", "input": {}});
    let result = json!({"type": "tool_result", "tool_use_id": "a"});
    let cases = [
        (json!([call]), json!([text("x"), result]), "without `tool_result` blocks"),
        (json!([text("x")]), json!([result]), "Unexpected `tool_use_id`"),
        (json!([text(" ")]), json!([text("x")]), "non-whitespace"),
        (json!([]), json!([text("x")]), "non-empty"),
        (
            json!([{"type": "thinking", "thinking": "", "signature": ""}, call]),
            json!([result]),
            "different conversation",
        ),
    ];
    for (assistant, user, wording) in cases {
        let messages = json!([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": assistant}, {"role": "user", "content": user}]);
        assert_refused(anthropic::check(&json!({"max_tokens": 9, "messages": messages})), wording);
    }
}

#[test]
fn responses_refusals() {
    let call = |id| json!({"type": "function_call", "id": id, "call_id": "a", "name": "f", "arguments": "{}"});
    let sealed = crate::rules::sign((Value::Null, "rs_1"));
    let cases = [
        (call("fc"), "No tool output found"),
        (call("fc_after_rs_1"), "required 'reasoning' item"),
        (json!({"type": "function_call_output", "call_id": "a"}), "No tool call found"),
        (json!({"type": "reasoning", "id": "rs_1"}), "not found"),
        (json!({"type": "reasoning", "id": "rs_1", "encrypted_content": sealed}), "required following item"),
    ];
    for (item, wording) in cases {
        assert_refused(responses::check(&json!({"store": false, "input": [item]})), wording);
    }
}
