//! Refusals that have a way out.

use super::*;

#[tokio::test]
async fn a_known_refusal_is_answered_at_once_and_remembered() {
    use Dialect::*;
    let budget = json!({"type": "enabled", "budget_tokens": 2000});
    let cases = [
        (
            Deepseek,
            "The `reasoning_content` in the thinking mode must be passed back",
            "/messages/2/reasoning_content",
            Some(json!(" ")),
        ),
        (
            Chat,
            "The `reasoning_content` in the thinking mode must be passed back",
            "/messages/2/reasoning_content",
            Some(json!("")),
        ),
        (
            Chat,
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            "/max_completion_tokens",
            Some(json!(4000)),
        ),
        (Chat, "Function tools with reasoning_effort are not supported", "/reasoning_effort", Some(json!("none"))),
        (Chat, "\"llama\" does not support thinking", "/reasoning_effort", None),
        (Chat, "Unknown field stream_options", "/stream_options", None),
        (Chat, "Conversation roles must alternate", "/messages/3/content", Some(json!("One\n\nTwo"))),
        (Anthropic, "adaptive thinking is not supported on this model", "/thinking", Some(budget)),
        (Anthropic, "cache_control: ExtraFields inputs are not permitted", "/cache_control", None),
        (Responses, "Unsupported parameter: 'reasoning.effort'", "/reasoning", None),
        (
            Responses,
            "Your organization must be verified to generate reasoning summaries",
            "/reasoning",
            Some(json!({"effort": "high"})),
        ),
    ];
    for (dialect, wording, pointer, expected) in cases {
        let mut session = Session::new(dialect).await;
        (session.effort, session.max_output, session.retry) = (Some(Effort::High), Some(4000), false);
        session.messages.extend([
            Message::Assistant(Reply { text: "Hello".into(), ..Reply::default() }),
            user("One"),
            user("Two"),
        ]);
        session.ask([Scripted::error(400, wording), ok()]).await.unwrap();
        session.next_body().await;
        let holds: Vec<_> =
            session.mock.requests().iter().map(|body| body.pointer(pointer) == expected.as_ref()).collect();
        assert_eq!(holds, [false, true, true], "{wording}");
    }
}

#[tokio::test]
async fn efforts_step_down_then_give_up_and_a_failure_teaches_nothing() {
    let mut session = Session::new(Dialect::Chat).await;
    session.effort = Some(Effort::Max);
    let refusals = vec![Scripted::error(400, "Bad reasoning_effort"); 3];
    assert_eq!(session.ask(refusals).await.unwrap_err().message, "Bad reasoning_effort (HTTP 400)");
    session.next_body().await;
    let efforts: Value = session.mock.requests().iter().map(|body| body["reasoning_effort"].clone()).collect();
    assert_eq!(efforts, json!(["xhigh", "high", null, "xhigh"]));
}

#[tokio::test]
async fn refusals_of_one_history_are_not_held_against_the_model() {
    let cases = [
        (Dialect::Chat, Scripted::error(500, "image input is not supported"), "cG5n"),
        (
            Dialect::Anthropic,
            Scripted::error(400, "A final `assistant` message must start with a thinking block"),
            "adaptive",
        ),
    ];
    for (dialect, refusal, pattern) in cases {
        let mut session = Session::new(dialect).await;
        (session.effort, session.messages) =
            (Some(Effort::Low), vec![Message::User { text: "See".into(), images: vec![png()] }]);
        session.ask([refusal, ok()]).await.unwrap();
        session.next_body().await;
        let holds: Vec<_> = session.mock.requests().iter().map(|body| body.to_string().contains(pattern)).collect();
        assert_eq!(holds, [true, false, true]);
    }
}

#[tokio::test]
async fn a_changed_prefix_costs_one_refusal_and_later_thinking_is_kept() {
    let mut session = Session::new(Dialect::Anthropic).await;
    session.reply(ok().reasoning("before")).await;
    session.system = "Changed.".into();
    session.reply(ok().reasoning("after")).await;
    let body = session.next_body().await.to_string();
    assert!(!body.contains("before") && body.contains("after"));
    assert!(matches!(&session.mock.refusals()[..], [only] if only.contains("bound to a different conversation")));
}
