//! The oddities of chat-completions streams.

use super::*;

#[tokio::test]
async fn fragments_join_into_calls_however_they_are_labelled() {
    let part = |index: Value, id: Value, name: Value, arguments: Value| json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    let (a, b) = (r#"{"p":1}"#, r#"{"p":2}"#);
    let cases = json!({
        "interleaved, by sparse index": [[7, "a", "read", "{\"p\""], [900, "b", "read", "{\"p\""], [7, null, null, ":1}"], [900, null, null, ":2}"]],
        "no index": [[null, "a", "read", "{\"p\""], [null, "b", "read", b], [null, "a", null, ":1}"]],
        "no index or id": [[null, null, "read", "{\"p\""], [null, null, "read", ":1}"], [null, null, "read", ""], [null, null, null, b]],
        "all at index 0": [[0, "a", "read", a], [0, "b", "read", "{\"p\""], [0, null, null, ":2}"]],
        "blank or repeated labels": [[0, "a", "read", ""], [0, "", "", "{\"p\""], [0, "a", "read", ":1}"], [0, "a", "read", ""], [1, "b", "read", b], [2, "", "", ""]],
        "late labels": [[0, null, null, "{\"p\""], [0, "a", "read", ":1}"], [1, "b", "read", b]],
        "one id for both": [[0, "a", "read", a], [1, "a", "read", b]],
        "one id and index for both": [[0, "a", "read", a], [0, "a", "read", b]],
        "objects, and an unsafe id": [[0, "functions.read:0", "read", {"p": 1}], [1, null, "read", {"p": 2}]],
    });
    for (case, fragments) in cases.as_object().unwrap() {
        let fragments =
            fragments.as_array().unwrap().iter().map(|f| part(f[0].clone(), f[1].clone(), f[2].clone(), f[3].clone()));
        let mut session = Session::new(Dialect::Chat).await;
        let calls = session.reply(deltas(fragments.map(|fragment| json!({"tool_calls": [fragment]})))).await.calls;
        let seen: Vec<_> = calls.iter().map(|call| (call.name.as_str(), call.arguments.as_str())).collect();
        assert_eq!(seen, [("read", a), ("read", b)], "{case}");
        assert!(calls[0].id != calls[1].id && calls.iter().all(|call| crate::history::is_safe_id(&call.id)), "{case}");
    }
}

#[tokio::test]
async fn an_id_from_an_earlier_turn_is_replaced_and_absent_arguments_are_empty() {
    let mut session = Session::new(Dialect::Chat).await;
    let answer = deltas([json!({"tool_calls": [{"index": 0, "id": "call_0", "function": {"name": "read"}}]})]);
    let first = session.reply(answer.clone()).await.calls.remove(0);
    assert_eq!((first.id.as_str(), first.parse_arguments()), ("call_0", Ok(Default::default())));
    assert_ne!(session.reply(answer).await.calls[0].id.as_str(), "call_0");
}

#[tokio::test]
async fn a_call_cut_off_by_the_output_limit_cannot_run() {
    for dialect in Dialect::ALL {
        for arguments in ["", r#"{"path": "sr"#] {
            let mut session = Session::new(dialect).await;
            let done = session.ask([Scripted::default().raw_call("read", arguments).cut_off()]).await.unwrap();
            assert!(done.cut_off);
            assert!(done.reply.calls[0].parse_arguments().unwrap_err().contains("cut off"));
            session.next_body().await;
        }
    }
}

#[tokio::test]
async fn every_field_of_every_chunk_is_read() {
    let all_at_once = json!({"novel": 1, "usage": {"prompt_tokens": 1}, "choices": [{"finish_reason": "novel", "delta": {
        "content": "One", "tool_calls": [{"id": "a", "function": {"name": "read", "arguments": "{}"}}]}}]});
    let usage =
        json!({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 2, "prompt_cache_hit_tokens": 4}});
    let late = delta(json!({"content": [{"type": "text", "text": " more"}]}));
    let mut session = Session::new(Dialect::Chat).await;
    let done = session.ask([sse([all_at_once, late, usage, json!({"usage": null})])]).await.unwrap();
    let reply = Reply { text: "One more".into(), calls: vec![call("a", "{}")], ..Reply::default() };
    assert_eq!(done, Completion { reply, usage: Some(Usage { input: 9, cached: 4, output: 2 }), cut_off: false });
    assert_eq!(session.ask([deltas([json!({"content": "x"})])]).await.unwrap().usage, None);
}

#[tokio::test]
async fn framing_survives_marks_comments_crlf_and_a_missing_last_blank_line() {
    let bytes = format!(
        "\u{feff}: OPENROUTER PROCESSING\r\n\r\ndata:\r\n\r\ndata:{}\r\n\r\ndata: [DONE]",
        delta(json!({"content": "你好"}))
    );
    let mut session = Session::new(Dialect::Chat).await;
    assert_eq!(session.reply(Scripted::raw(bytes).chunked(vec![1])).await.text, "你好");
}

#[tokio::test]
async fn the_end_marker_ends_a_reply_whose_connection_stays_open() {
    let bytes = format!("data: {}\n\ndata: [DONE]\n\n", delta(json!({"content": "x"})));
    assert_eq!(Session::new(Dialect::Chat).await.reply(Scripted::raw(bytes).hold()).await.text, "x");
}

#[tokio::test]
async fn reasoning_goes_back_once_under_the_name_it_came_in() {
    let cases = [
        (json!({"reasoning_content": "hm", "reasoning": "hm"}), "reasoning_content"),
        (json!({"reasoning_content": "", "reasoning": "hm"}), "reasoning"),
    ];
    for (thought, name) in cases {
        let mut session = Session::new(Dialect::Chat).await;
        session.reply(deltas([thought, json!({"content": "x"})])).await;
        assert_eq!(session.next_body().await["messages"][2], json!({"role": "assistant", "content": "x", name: "hm"}));
        session.model.id = "another".into();
        assert_eq!(session.next_body().await["messages"][2], json!({"role": "assistant", "content": "x"}));
    }
}

#[tokio::test]
async fn think_tags_are_markup_only_at_the_start() {
    let cases = [
        ("<think>\na < b</think>\n\nYes <think>", "a < b", "Yes <think>"),
        ("\n<think>cut </thi", "cut </thi", ""),
        ("<thing> stays", "", "<thing> stays"),
        ("<thi", "", "<thi"),
        ("Use <think>x</think>\nso", "", "Use <think>x</think>\nso"),
        ("It ends at </think> here", "", "It ends at </think> here"),
        ("```\n</think>\n```", "", "```\n</think>\n```"),
    ];
    let mut session = Session::chat(Preset::LlamaCpp).await;
    for (content, reasoning, text) in cases {
        for size in [1, 3, 100] {
            let pieces =
                content.as_bytes().chunks(size).map(|piece| delta(json!({"content": str::from_utf8(piece).unwrap()})));
            let reply = session.reply(sse(pieces.chain([finish("length")]))).await;
            assert_eq!(reply, Reply { reasoning: reasoning.into(), text: text.into(), ..Reply::default() });
            assert_eq!(session.shown, reply);
        }
    }
    let reply = session.reply(Scripted::text("No opening tag.\n</think>\n\nYes")).await;
    assert_eq!((reply.reasoning.as_str(), reply.text.as_str()), ("No opening tag.", "Yes"));
}
