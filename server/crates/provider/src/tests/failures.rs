//! Errors, retries and limits.

use std::time::SystemTime;

use FailureKind::*;
use protocol::messages;

use super::*;
use crate::reply_builder::{MAX_PARTS, MAX_REPLY_BYTES};

#[tokio::test]
async fn errors_are_sorted_and_only_passing_ones_are_retried() {
    let error = Scripted::error;
    let in_stream = |error: Value| sse([delta(json!({"content": "x"})), json!({"error": error})]);
    let llama = json!({"code": 500, "type": "exceed_context_size_error", "message": "too big", "n_ctx": 4096});
    let cases = [
        (error(400, "Bad"), Refused, false),
        (error(400, "Bad").header("x-should-retry", "true"), Refused, false),
        (error(404, "Not yet").header("x-should-retry", "true"), Refused, true),
        (error(401, "Bad key"), Auth, false),
        (error(402, "Insufficient Balance"), Quota, false),
        (error(400, "Your credit balance is too low"), Quota, false),
        (error(403, "Forbidden"), Auth, false),
        (error(403, "Flagged by moderation"), Refused, false),
        (error(422, "Bad parameter"), Refused, false),
        (error(408, "Timeout"), Network, true),
        (error(409, "Conflict"), Overloaded, true),
        (error(429, "Rate limit: prompt is too long for this minute"), RateLimit, true),
        (error(429, "Quota exceeded for requests per minute"), RateLimit, true),
        (error(429, "You exceeded your current quota"), Quota, false),
        (error(429, "rate_limit_error: your balance is empty"), Quota, false),
        (error(429, "Slow down").header("retry-after", "3600"), RateLimit, false),
        (error(500, "Oops"), Overloaded, true),
        (error(529, "Overloaded").header("x-should-retry", "false"), Overloaded, false),
        (Scripted::raw_with_status(502, "<html>Bad gateway</html>"), Overloaded, true),
        (error(413, "request_too_large"), Overflow, false),
        (error(400, "Prompt too long"), Overflow, false),
        (error(400, "The number of tokens is greater than the context length"), Overflow, false),
        (error(500, "Context size has been exceeded"), Overflow, false),
        (Scripted::raw(format!("error: {llama}\n\n")), Overflow, false),
        (Scripted::raw(json!({"error": llama}).to_string()), Overflow, false),
        (in_stream(json!({"code": "context_length_exceeded"})), Overflow, false),
        (in_stream(json!({"code": 402, "message": "Pay"})), Quota, false),
        (in_stream(json!({"code": "429", "message": "Wait"})), RateLimit, true),
        (in_stream(json!({"code": null, "message": "Upstream"})), Overloaded, true),
        (in_stream(json!("plain words")), Overloaded, true),
        (sse([finish("error")]), Overloaded, true),
        (sse([finish("insufficient_system_resource")]), Overloaded, true),
        (sse([finish("content_filter")]), Refused, false),
        (sse([finish("stop")]), Overloaded, true),
        (Scripted::default().reasoning("Only thinking"), Overloaded, true),
        (Scripted::raw("data: {\"choices\": [\n\n"), Network, true),
        (Scripted::raw(*b"data: \xff\n\n"), Network, true),
        (Scripted::raw(""), Network, true),
        (Scripted::raw("<!doctype html>"), Refused, false),
    ];
    for (answer, kind, retried) in cases {
        let mut session = Session::new(Dialect::Chat).await;
        let outcome = session.ask([answer.clone(), ok()]).await;
        assert_eq!(outcome.is_ok(), retried, "{answer:?}");
        let failure = outcome.err().unwrap_or_else(|| session.retries[0].failure.clone());
        assert_eq!(failure.kind, kind, "{answer:?}");
        assert!(!failure.message.is_empty() && !failure.message.contains(['{', '<']), "{failure:?}");
    }
}

#[tokio::test]
async fn each_service_reports_overflow_and_a_wrong_key_without_the_key() {
    for dialect in Dialect::ALL {
        let mut session = Session::new(dialect).await;
        session.mock.set_context_limit(10);
        assert_eq!(session.ask([]).await.unwrap_err().kind, Overflow);
        session.mock.require_key("another");
        let failure = Failure::new(Auth, messages::provider_http_error("Incorrect API key provided: [key]", 401));
        assert_eq!(session.ask([]).await.unwrap_err(), failure);
        assert_eq!(session.endpoint.models().await.unwrap_err(), failure);
    }
}

#[tokio::test]
async fn an_empty_reply_to_an_overfull_prompt_is_an_overflow() {
    let mut session = Session::new(Dialect::Chat).await;
    (session.model.context_window, session.messages) = (Some(100), vec![user(&"word ".repeat(200))]);
    assert_eq!(session.ask([Scripted::raw("data: [DONE]\n\n")]).await.unwrap_err().kind, Overflow);
}

#[tokio::test]
async fn a_prompt_that_ollama_cut_is_noticed() {
    let mut session = Session::chat(Preset::Ollama).await;
    session.messages = vec![user(&"word ".repeat(20_000))];
    let was_cut = |input| session.endpoint.prompt_was_cut(&session.request(), Usage { input, ..Usage::default() });
    assert_eq!([was_cut(4096), was_cut(20_000)], [true, false]);
}

#[tokio::test]
async fn a_retry_replaces_the_output_of_a_dropped_stream() {
    for dialect in Dialect::ALL {
        let mut session = Session::new(dialect).await;
        let done = session.ask([Scripted::text("Half").call("read", json!({})).disconnect(), ok()]).await.unwrap();
        assert_eq!((session.shown.text.as_str(), done.reply.calls.len(), session.retries.len()), ("Done.", 0, 1));
    }
}

#[tokio::test]
async fn errors_after_the_200_count_in_every_format() {
    let cases = [
        (
            Dialect::Anthropic,
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}),
            Overloaded,
        ),
        (Dialect::Anthropic, json!({"type": "message_delta", "delta": {"stop_reason": "refusal"}}), Refused),
        (Dialect::Responses, json!({"type": "error", "code": "insufficient_quota", "message": "Pay"}), Quota),
        (
            Dialect::Responses,
            json!({"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded"}}}),
            RateLimit,
        ),
    ];
    for (dialect, event, kind) in cases {
        let mut session = Session::new(dialect).await;
        session.retry = false;
        assert_eq!(session.ask([sse([event]), ok()]).await.unwrap_err().kind, kind);
    }
}

#[tokio::test]
async fn retries_obey_the_service_and_end_after_five_attempts() {
    let busy = || Scripted::error(503, "Busy");
    let past = httpdate::fmt_http_date(SystemTime::UNIX_EPOCH);
    let answers = [
        busy().header("retry-after-ms", "7").header("retry-after", "60"),
        busy().header("retry-after", "0.02"),
        busy().header("retry-after", &past),
        busy().header("retry-after", "-1"),
        busy(),
    ];
    let mut session = Session::new(Dialect::Chat).await;
    assert_eq!(session.ask(answers).await.unwrap_err().message, "Busy (HTTP 503)");
    let seen: Vec<_> = session.retries.iter().map(|retry| (retry.attempt, retry.delay_ms)).collect();
    assert!(matches!(seen[..], [(2, 7), (3, 20), (4, 0), (5, 20..=27)]), "{seen:?}");
}

#[tokio::test]
async fn a_provider_that_stalls_or_never_ends_is_cut_off() {
    let brief = Duration::from_millis(50);
    let words = |count| Scripted::text("word ".repeat(count));
    let flood = deltas(vec![json!({"content": "x".repeat(MAX_REPLY_BYTES / 4)}); 5]);
    let many_calls = (0..=MAX_PARTS).fold(Scripted::default(), |reply, _| reply.call("read", json!({})));
    let calls_at_once = Vec::from_iter((0..100_000).map(|index| json!({"index": index, "id": "a"})));
    let cases = [
        (Limits { idle: brief, ..LIMITS }, ok().hold(), "sent nothing"),
        (Limits { between_events: brief, ..LIMITS }, Scripted::raw(": keep-alive\n\n").hold(), "sent nothing"),
        (Limits { whole_reply: brief, ..LIMITS }, ok().hold(), "time limit"),
        (
            Limits { event_bytes: 100, ..LIMITS },
            Scripted::raw("data: ".repeat(99)).chunked(vec![50]).hold(),
            "size limit",
        ),
        (Limits { stream_bytes: 1000, ..LIMITS }, words(100), "size limit"),
        (LIMITS, flood, "size limit"),
        (LIMITS, many_calls, "size limit"),
        (LIMITS, deltas([json!({"tool_calls": calls_at_once})]), "size limit"),
    ];
    for (limits, answer, words) in cases {
        let mut session = Session::new(Dialect::Chat).await;
        (session.limits, session.retry) = (limits, false);
        let failure = session.ask([answer]).await.unwrap_err();
        assert!(failure.message.contains(words), "{failure:?}");
    }
}

#[tokio::test]
async fn a_held_reply_streams_and_dropping_the_future_hangs_up() {
    let session = Session::new(Dialect::Chat).await;
    let (sender, mut shown) = tokio::sync::mpsc::channel(8);
    let mut watch = move |progress: Progress<'_>| sender.try_send(format!("{progress:?}")).unwrap();
    let request = session.request();
    session.mock.respond_with(|_| ok().hold());
    tokio::select! {
        outcome = session.endpoint.complete(&request, &mut watch) => panic!("not held: {outcome:?}"),
        first = shown.recv() => assert_eq!(first.unwrap(), "Text(\"Done.\")"),
    }
    session.mock.wait_for_hangups(1).await;
    let release = async {
        session.mock.wait_for_requests(2).await;
        session.mock.release();
    };
    assert!(tokio::join!(session.endpoint.complete(&request, &mut watch), release).0.is_ok());
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let (mut session, elsewhere) = (Session::new(Dialect::Anthropic).await, Mock::start().await);
    let target = format!("{}/messages", elsewhere.base_url(Dialect::Anthropic));
    let failure = session.ask([Scripted::error(307, "Moved").header("location", &target)]).await.unwrap_err();
    assert!(failure.message.contains("redirects") && elsewhere.requests().is_empty());
}

#[tokio::test]
async fn bad_settings_get_plain_errors() {
    let mut session = Session::new(Dialect::Chat).await;
    session.retry = false;
    session.endpoint.api_key = Some(format!(" {KEY}\n").into());
    session.endpoint.base_url += "/";
    session.reply(ok()).await;

    // The mock speaks no TLS.
    session.endpoint.base_url = session.endpoint.base_url.replace("http:", "https:") + "?key=hidden";
    let failure = session.ask([]).await.unwrap_err();
    assert!(
        failure.message.starts_with("Could not connect to https://127.0.0.1:") && !failure.message.contains("hidden"),
        "{failure:?}"
    );
    session.endpoint.api_key = Some("two\nlines".into());
    assert_eq!(session.ask([]).await.unwrap_err().kind, Auth);
    session.endpoint.base_url = "not an address".into();
    assert!(session.ask([]).await.unwrap_err().message.contains("http://"));
}

#[test]
fn loopback_addresses_are_known_so_that_they_bypass_proxies() {
    let local = |host: &str| crate::http::is_loopback(&format!("http://{host}/v1").parse().unwrap());
    assert!(["localhost:1", "127.0.0.2", "[::1]", "0.0.0.0", "llm.localhost"].into_iter().all(local));
    assert!(!["localhost.example", "192.0.2.1"].into_iter().any(local));
}
