//! Random sessions: whatever befalls the history, the next request is valid and the reply arrives intact.

use fastrand::Rng;

use super::*;

const TEXTS: [&str; 6] = ["", " \n", "plain words here", "你好 🙂 \"quoted\"\r\n", "data: [DONE]\n\n", "nul \0 \\ end"];
const ARGUMENTS: [&str; 7] =
    ["", "{}", " {\"path\": \"é\\u00e9\"}\n", "{\"path\": \"sr", "[]", "null", "{\"a\": \"\\udc00\"}"];
const IDS: [&str; 6] = ["a", "b", "", "mended_1", "call|odd", "0123456789012345678901234567890123456789x"];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn stray_message(rng: &mut Rng) -> Message {
    let (text, images) = (pick(rng, &TEXTS).into(), vec![png(); rng.usize(..2)]);
    match rng.u8(..3) {
        0 => Message::User { text, images },
        1 => Message::Tool { call_id: pick(rng, &IDS).into(), text, is_error: rng.bool(), images },
        _ => {
            let stray_call = |rng: &mut Rng| ToolCall {
                name: pick(rng, &["read", "", "a b"]).into(),
                ..call(pick(rng, &IDS), pick(rng, &ARGUMENTS))
            };
            let calls = (0..rng.usize(..3)).map(|_| stray_call(rng)).collect();
            Message::Assistant(Reply { text, reasoning: pick(rng, &TEXTS).into(), calls, replay: None })
        }
    }
}

/// Returns whether the next request must still start with the last one.
fn disturb(session: &mut Session, rng: &mut Rng) -> bool {
    let cut = rng.usize(..=session.messages.len());
    match rng.u8(..10) {
        // A fork, or a crash.
        0 => session.messages.truncate(cut),
        // A compaction that keeps recent messages.
        1 => {
            session.messages.splice(..cut, [user("Summary")]);
            for message in &mut session.messages {
                if let Message::Assistant(reply) = message {
                    reply.remove_signatures();
                }
            }
        }
        2 => session.switch_to(pick(rng, &Dialect::ALL)),
        3 => session.effort = pick(rng, &[None, Some(Effort::Low), Some(Effort::Max)]),
        _ => {
            session.messages.extend((0..rng.usize(..4)).map(|_| stray_message(rng)));
            return true;
        }
    }
    false
}

async fn step(session: &mut Session, rng: &mut Rng) {
    let (text, reasoning) = (pick(rng, &TEXTS), pick(rng, &TEXTS));
    let arguments: Vec<_> =
        (0..rng.usize(usize::from(text.trim().is_empty())..4)).map(|_| pick(rng, &ARGUMENTS)).collect();
    let answer =
        arguments.iter().fold(Scripted::text(text).reasoning(reasoning), |answer, raw| answer.raw_call("read", raw));
    let answer = answer.usage(9, 4, 2).chunked((0..5).map(|_| rng.usize(1..120)).collect());
    let Completion { reply, usage, .. } = session.ask([answer]).await.unwrap();
    assert_eq!((reply.text.as_str(), reply.reasoning.as_str()), (text, reasoning));
    assert_eq!((&session.shown.text, &session.shown.reasoning), (&reply.text, &reply.reasoning));
    assert_eq!(reply.calls.iter().map(|call| &call.arguments).collect::<Vec<_>>(), arguments);
    assert_eq!(usage, Some(Usage { input: 9, cached: 4, output: 2 }));
    // Some calls are stopped, and some denied.
    for call in reply.calls {
        if rng.u8(..4) > 0 {
            let text = pick(rng, &TEXTS).into();
            session.messages.push(Message::Tool { call_id: call.id, text, is_error: rng.bool(), images: Vec::new() });
        }
    }
}

#[tokio::test]
async fn any_history_makes_a_valid_request_that_extends_the_last() {
    for seed in 0..60 {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let mut session = Session::new(pick(rng, &Dialect::ALL)).await;
        session.model.images = pick(rng, &[None, Some(false)]);
        let mut before = Vec::new();
        for _ in 0..12 {
            let extends = disturb(&mut session, rng);
            step(&mut session, rng).await;
            let body = session.last_body();
            let sent: Vec<_> = body
                .get("input")
                .unwrap_or(&body["messages"])
                .as_array()
                .unwrap()
                .iter()
                .map(Value::to_string)
                .collect();
            assert!(!extends || sent.starts_with(&before), "{before:#?}\n{sent:#?}");
            before = sent;
        }
        assert_eq!(session.mock.refusals(), [""; 0]);
    }
}

#[tokio::test]
async fn a_garbled_stream_fails_in_words_or_gives_a_reply_that_can_be_sent_back() {
    for dialect in Dialect::ALL {
        let mut session = Session::new(dialect).await;
        for seed in 0..100 {
            println!("{dialect:?}, seed {seed}");
            (session.messages, session.retry) = (vec![user("Hi")], false);
            let answer = Scripted::text("你好 there").reasoning("Let me see").call("read", json!({"path": "a"}));
            match session.ask([answer.raw_call("read", "").garbled(seed)]).await {
                Err(failure) => assert!(!failure.message.is_empty() && failure.kind != FailureKind::Internal),
                Ok(Completion { reply, usage, .. }) => {
                    assert_eq!((&session.shown.text, &session.shown.reasoning), (&reply.text, &reply.reasoning));
                    assert!(usage.is_none_or(|usage| usage.input.checked_add(usage.output).is_some()));
                    session.messages.push(user("Go on"));
                    session.reply(ok()).await;
                }
            }
        }
    }
}

#[tokio::test]
async fn where_the_content_is_cut_never_changes_what_is_reasoning() {
    const PIECES: [&str; 10] = ["<think>", "<think>", "</think>", "</thi", "<", " ", "\n", "`", "word", "好"];
    let mut session = Session::new(Dialect::Chat).await;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let content = (0..rng.usize(..8)).map(|_| pick(rng, &PIECES)).collect::<String>() + "</think>\nEnd";
        let pieces: Vec<&str> = content.split_inclusive(|_| rng.u8(..3) == 0).collect();
        let mut replies = Vec::new();
        for pieces in [vec![content.as_str()], pieces] {
            session.messages.truncate(1);
            let reply = session.reply(deltas(pieces.into_iter().map(|piece| json!({ "content": piece })))).await;
            replies.push((reply.reasoning, reply.text));
        }
        assert_eq!(replies[0], replies[1], "{content:?}");
    }
}
