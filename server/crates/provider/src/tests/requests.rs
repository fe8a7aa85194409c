//! What is sent.

use super::*;

#[tokio::test]
async fn a_plain_request_holds_nothing_optional() {
    let chat = json!({
        "model": MODEL, "stream": true, "stream_options": {"include_usage": true},
        "tools": [{"type": "function", "function": {"name": "read", "description": "Reads.", "parameters": {"type": "object"}}}],
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}],
    });
    let anthropic = json!({
        "model": MODEL, "stream": true, "max_tokens": 16_384, "cache_control": {"type": "ephemeral"},
        "tools": [{"name": "read", "description": "Reads.", "input_schema": {"type": "object"}}],
        "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}],
    });
    let responses = json!({
        "model": MODEL, "stream": true, "store": false, "instructions": "Be brief.",
        "reasoning": {"summary": "auto"}, "include": ["reasoning.encrypted_content"],
        "tools": [{"type": "function", "name": "read", "description": "Reads.", "parameters": {"type": "object"}, "strict": false}],
        "input": [{"type": "message", "role": "user", "content": "Hi"}],
    });
    for (dialect, expected) in [(Dialect::Chat, chat), (Dialect::Anthropic, anthropic), (Dialect::Responses, responses)]
    {
        assert_eq!(Session::new(dialect).await.next_body().await, expected);
    }
}

#[tokio::test]
async fn a_side_request_has_no_tools_and_is_not_cached() {
    for dialect in Dialect::ALL {
        let mut session = Session::new(dialect).await;
        session.tools.clear();
        assert_eq!(session.ask([]).await.unwrap().reply.text, "Mock title");
        let body = session.mock.wait_for_auxiliary_requests(1).await[0].to_string();
        assert!(!body.contains("tools") && !body.contains("cache_control"), "{body}");
    }
}

#[tokio::test]
async fn a_damaged_history_is_mended() {
    let mut session = Session::new(Dialect::Chat).await;
    session.messages = vec![
        result("orphan", "dropped"),
        calling(vec![call("a", r#"{"path": "sr"#), call("bad|id", "[1]"), call("c", r#"{"half": "\ud800"}"#)]),
        user("Wait"),
        Message::Assistant(Reply { reasoning: "stopped".into(), ..Reply::default() }),
        result("bad|id", " "),
        result("a", "first"),
        result("a", "second"),
        user(""),
        Message::Assistant(Reply { text: "Half".into(), ..Reply::default() }),
    ];
    let sent = |id| json!({"type": "function", "id": id, "function": {"name": "read", "arguments": "{}"}});
    let expected = json!([
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Continue."},
        {"role": "assistant", "content": "", "tool_calls": [sent("a"), sent("mended_1"), sent("c")]},
        {"role": "tool", "tool_call_id": "a", "content": "first"},
        {"role": "tool", "tool_call_id": "mended_1", "content": "(no output)"},
        {"role": "tool", "tool_call_id": "c", "content": "This call has no result: it was interrupted, and its outcome is unknown."},
        {"role": "user", "content": "Wait"},
        {"role": "assistant", "content": "Half"},
        {"role": "user", "content": "Continue."},
    ]);
    assert_eq!(session.next_body().await["messages"], expected);
}

#[tokio::test]
async fn images_are_sent_or_become_notes() {
    for dialect in Dialect::ALL {
        let mut session = Session::new(dialect).await;
        let shot = |id: &str, is_error| Message::Tool {
            call_id: id.into(),
            text: String::new(),
            is_error,
            images: vec![png()],
        };
        session.messages = vec![
            Message::User {
                text: String::new(),
                images: vec![png(), Image { media_type: "image/tiff".into(), ..png() }],
            },
            calling(vec![call("a", "{}"), call("b", "{}")]),
            shot("a", true),
            shot("b", false),
        ];
        for (images, expected) in [(None, [3, 1]), (Some(false), [0, 4])] {
            session.model.images = images;
            let body = session.next_body().await.to_string();
            assert_eq!(
                ["cG5n", "An image was left out"].map(|pattern| body.matches(pattern).count()),
                expected,
                "{body}"
            );
        }
    }
}

#[tokio::test]
async fn effort_is_put_in_each_dialects_words() {
    let adaptive = json!({"type": "adaptive", "display": "summarized"});
    let cases = [
        (Preset::Deepseek, Effort::Off, json!({"thinking": {"type": "disabled"}, "reasoning_effort": null})),
        (Preset::Deepseek, Effort::Medium, json!({"thinking": {"type": "enabled"}, "reasoning_effort": "high"})),
        (Preset::Deepseek, Effort::Max, json!({"reasoning_effort": "max"})),
        (Preset::Openrouter, Effort::Low, json!({"reasoning": {"effort": "low"}})),
        (Preset::Ollama, Effort::Off, json!({"reasoning_effort": "none"})),
        (Preset::LlamaCpp, Effort::Off, json!({"chat_template_kwargs": {"enable_thinking": false}})),
        (Preset::Compatible, Effort::High, json!({"reasoning_effort": "high"})),
        (Preset::Anthropic, Effort::Off, json!({"thinking": {"type": "disabled"}, "output_config": null})),
        (Preset::Anthropic, Effort::Max, json!({"thinking": adaptive, "output_config": {"effort": "max"}})),
        (Preset::Openai, Effort::Max, json!({"reasoning": {"effort": "xhigh", "summary": "auto"}})),
    ];
    for (preset, effort, expected) in cases {
        let mut session = match preset {
            Preset::Anthropic => Session::new(Dialect::Anthropic).await,
            Preset::Openai => Session::new(Dialect::Responses).await,
            _ => Session::chat(preset).await,
        };
        session.effort = Some(effort);
        let body = session.next_body().await;
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(&body[name], value, "{preset:?} {effort:?}");
        }
    }
}

#[tokio::test]
async fn deepseek_gets_reasoning_on_every_turn_and_a_cap_that_fits() {
    let mut session = Session::new(Dialect::Deepseek).await;
    (session.model.context_window, session.model.max_output) = (Some(300_000), Some(384_000));
    session.reply(Scripted::calling("read", json!({}))).await;
    let reply = session.reply(ok().reasoning("hm")).await;
    assert_eq!(serde_json::to_string(&reply).unwrap(), r#"{"text":"Done.","reasoning":"hm"}"#);
    assert_eq!(session.last_body()["max_tokens"], 256_000);
    session.messages.push(user(&"x".repeat(300_000)));
    let body = session.next_body().await;
    assert_eq!([2, 4].map(|at| &body["messages"][at]["reasoning_content"]), ["", "hm"]);
    assert!((190_000..200_000).contains(&body["max_tokens"].as_u64().unwrap()));
}

#[tokio::test]
async fn anthropic_gets_a_plain_schema_root_and_caching_through_openrouter() {
    let mut session = Session::new(Dialect::Anthropic).await;
    session.tools[0].parameters = json!({"anyOf": [], "properties": {}});
    assert_eq!(session.next_body().await["tools"][0]["input_schema"], json!({"type": "object", "properties": {}}));
    let mut session = Session::chat(Preset::Openrouter).await;
    session.model.id = "anthropic/claude".into();
    assert_eq!(session.next_body().await["cache_control"], json!({"type": "ephemeral"}));
}
