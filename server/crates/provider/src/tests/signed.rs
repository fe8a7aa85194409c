//! Signed and encrypted reasoning, out and back.

use super::*;

fn block(index: u64, block: Value, deltas: &[Value]) -> Vec<Value> {
    let deltas = deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta}));
    [json!({"type": "content_block_start", "index": index, "content_block": block})].into_iter().chain(deltas).collect()
}

#[tokio::test]
async fn anthropic_blocks_go_back_unchanged_and_in_order() {
    let thinking = json!({"type": "thinking", "thinking": ""});
    let redacted = json!({"type": "redacted_thinking", "data": "opaque"});
    let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 10, "cache_read_input_tokens": 100});
    let events = [
        vec![json!({"type": "message_start", "message": {"usage": usage}}), json!({"type": "novel"})],
        block(0, thinking.clone(), &[json!({"signature": "s0"})]),
        block(1, redacted.clone(), &[]),
        block(2, json!({"type": "text", "text": "Lo"}), &[json!({"text": "ok"})]),
        block(3, thinking.clone(), &[json!({"thinking": "unsigned"})]),
        block(4, thinking, &[json!({"thinking": "é"}), json!({"signature": "s"}), json!({"signature": "4"})]),
        block(5, json!({"type": "tool_use", "id": "t", "name": "read", "input": {}}), &[json!({"partial_json": ""})]),
        vec![
            json!({"type": "message_delta", "delta": {"stop_reason": "novel"}, "usage": {"output_tokens": 5}}),
            json!({"type": "message_stop"}),
        ],
    ];
    let mut session = Session::new(Dialect::Anthropic).await;
    let done = session.ask([sse(events.concat())]).await.unwrap();
    assert_eq!(done.usage, Some(Usage { input: 111, cached: 100, output: 5 }));
    // The mock refuses these signatures, so the request that holds them is not the last.
    session.next_body().await;
    let expected = json!([
        {"type": "thinking", "thinking": "", "signature": "s0"},
        redacted,
        {"type": "text", "text": "Look"},
        {"type": "thinking", "thinking": "é", "signature": "s4"},
        {"type": "tool_use", "id": "t", "name": "read", "input": {}},
    ]);
    assert_eq!(session.mock.requests()[1]["messages"][1]["content"], expected);
}

#[tokio::test]
async fn signatures_go_only_to_their_model_and_only_until_forgotten() {
    let patterns =
        [(Dialect::Anthropic, "\"signature\""), (Dialect::Responses, "\"rs_"), (Dialect::Gemini, "thought_signature")];
    for (dialect, pattern) in patterns {
        let mut session = Session::new(dialect).await;
        let signed = |body: Value| body.to_string().contains(pattern) && !body.to_string().contains("skip_thought");
        session.reply(ok().reasoning("hm").call("read", json!({}))).await;
        assert!(signed(session.next_body().await));
        session.model.id.push('2');
        assert!(!signed(session.next_body().await));
        session.model.id.pop();
        let Message::Assistant(reply) = &mut session.messages[1] else { unreachable!() };
        reply.remove_signatures();
        assert!(!signed(session.next_body().await));
        assert_eq!(session.mock.refusals(), [""; 0]);
    }
}

#[tokio::test]
async fn an_edited_reply_is_sent_as_edited() {
    let mut session = Session::new(Dialect::Anthropic).await;
    session.reply(ok().reasoning("hm")).await;
    let Message::Assistant(reply) = &mut session.messages[1] else { unreachable!() };
    reply.text += " More.";
    assert_eq!(session.next_body().await["messages"][1]["content"], json!([{"type": "text", "text": "Done. More."}]));
}

#[tokio::test]
async fn responses_items_go_back_whole() {
    let mut session = Session::new(Dialect::Responses).await;
    session.reply(ok().reasoning("hm").call("read", json!({}))).await;
    let input = &session.next_body().await["input"];
    assert_eq!(input[1]["summary"][0]["text"], "hm");
    let message = json!({"type": "message", "role": "assistant", "id": "msg_1_after_rs_1", "status": "completed",
        "phase": "commentary", "content": [{"type": "output_text", "text": "Done.", "annotations": []}]});
    let call = json!({"type": "function_call", "id": "fc_call_1_0_after_rs_1", "status": "completed",
        "call_id": "call_1_0", "name": "read", "arguments": "{}"});
    assert_eq!([&input[2], &input[3]], [&message, &call]);
}

#[tokio::test]
async fn responses_items_that_are_unfinished_or_unsealed_are_dropped() {
    let done = |item| json!({"type": "response.output_item.done", "item": item});
    let events = [
        done(json!({"type": "reasoning", "id": "rs_1"})),
        done(
            json!({"type": "function_call", "id": "fc_after_rs_1", "call_id": "a", "name": "read", "arguments": "{}"}),
        ),
        done(json!({"type": "reasoning", "id": "rs_2", "encrypted_content": "x"})),
        json!({"type": "response.output_item.added", "item": {"type": "function_call", "call_id": "b", "name": "read"}}),
        json!({"type": "response.incomplete", "response": {}}),
    ];
    let mut session = Session::new(Dialect::Responses).await;
    assert_eq!(session.reply(sse(events)).await, Reply { calls: vec![call("a", "{}")], ..Reply::default() });
}

#[tokio::test]
async fn openrouter_details_are_merged_and_returned_in_order() {
    let text = |index, text, signature| json!({"type": "reasoning.text", "index": index, "text": text, "signature": signature});
    let sealed = json!({"type": "reasoning.encrypted", "index": 1, "data": "x"});
    let pieces =
        [text(0, "a", ""), text(0, "b", ""), text(0, "", "sig"), text(1, "c", ""), sealed.clone(), sealed.clone()];
    let pieces = pieces.map(|piece| json!({"reasoning": piece["text"], "reasoning_details": [piece]}));
    let mut session = Session::chat(Preset::Openrouter).await;
    assert_eq!(session.reply(deltas(pieces.into_iter().chain([json!({"content": "x"})]))).await.reasoning, "abc");
    let expected = json!([text(0, "ab", "sig"), text(1, "c", ""), sealed, sealed]);
    assert_eq!(session.next_body().await["messages"][2]["reasoning_details"], expected);
}
