//! The main job: a prompt, a streamed reply, tools, and a log that keeps it all.

use crate::support::*;

on_both_databases!(
    the_agent_reads_and_edits_and_it_is_all_there_after_a_restart,
    queued_prompts_each_get_a_turn,
    any_text_is_stored_as_it_is,
    stop_keeps_the_partial_text,
    a_retried_command_takes_effect_once,
    old_turns_come_in_pages
);

async fn the_agent_reads_and_edits_and_it_is_all_there_after_a_restart(db: Db) {
    let mut app = TestApp::on(db).await;
    app.write("greet.txt", "Hello, wrold\n");
    app.mock.push(Scripted::text("Let me look.").reasoning("A typo.").call("read", json!({ "path": "greet.txt" })));
    app.mock.push(Scripted::calling("edit", json!({ "path": "greet.txt", "old_text": "wrold", "new_text": "world" })));
    app.mock.push(Scripted::text("Fixed **it**.").usage(900, 700, 20));
    let session = app.session().await;

    let turn = session.run("Fix the typo").await;

    assert_eq!(app.read("greet.txt").unwrap(), "Hello, world\n");
    assert_eq!((&turn["status"], &turn["prompt"]), (&json!("completed"), &json!("Fix the typo")));
    assert_eq!(
        (&turn["reply"], &turn["survey"], &turn["chips"]),
        (&json!("Let me look.\n\nFixed **it**."), &json!(null), &json!([]))
    );
    assert_eq!(items("thinking", &turn), [&json!("A typo.")]);
    assert_contains(items("text", &turn)[1], "<strong>it</strong>");
    assert_eq!(
        turn["files"]["files"],
        json!([{ "path": "greet.txt", "kind": "modified", "added": 1, "removed": 1, "binary": false }])
    );
    assert_eq!((&turn["stats"]["requests"], &turn["stats"]["context_tokens"]), (&json!(3), &json!(920)));
    let edit = items("call", &turn)[1];
    assert_eq!(
        (&edit["tool"], &edit["target"], &edit["status"]),
        (&json!("edit"), &json!("greet.txt"), &json!("done"))
    );
    let detail = session.get(&format!("/turns/1/calls/{}", edit["id"].as_str().unwrap())).await.ok();
    assert_contains(&detail["diffs"][0]["html"], "wrold");

    let stored = session.turns().await;
    app.shut_down().await;
    app.start().await;
    assert_eq!(session.turns().await, stored);
}

#[tokio::test]
async fn each_request_starts_with_the_whole_of_the_one_before() {
    let mut app = TestApp::new().await;
    app.mock.push(Scripted::calling("glob", json!({ "pattern": "*" })));
    app.mock.respond_with(|_| Scripted::text("Done."));
    let session = app.session().await;
    session.run("One").await;
    session.patch(json!({ "plan_mode": true })).await.ok();
    app.write("AGENTS.md", "Use tabs.");
    app.crash_and_restart().await;
    session.run("Two").await;

    let requests = app.mock.requests();
    assert_eq!(requests.len(), 3);
    for pair in requests.windows(2) {
        assert_eq!(pair[0]["tools"], pair[1]["tools"]);
        assert!(pair[1]["messages"].as_array().unwrap().starts_with(pair[0]["messages"].as_array().unwrap()));
    }
    assert_contains(&requests[2], "Plan mode is on");
    assert_contains(&requests[2], "Use tabs.");
    assert_eq!(get_messages_by_role("user", &requests[2]), ["One", "Two"]);
}

async fn queued_prompts_each_get_a_turn(db: Db) {
    let app = TestApp::on(db).await;
    app.mock.push(Scripted::text("First").hold());
    app.mock.respond_with(|request| {
        Scripted::text(format!("Re: {}", get_messages_by_role("user", request).pop().unwrap()))
    });
    let session = app.session().await;
    for text in ["a", "b", "c"] {
        session.send(text).await;
    }
    session.turn_when(1, |turn| turn["reply"] == "First").await;
    assert_eq!(session.turns().await.len(), 1);
    app.mock.release();
    session.ended(3).await;

    let replies: Vec<Value> = session.turns().await.into_iter().map(|turn| turn["reply"].clone()).collect();
    assert_eq!(replies, ["First", "Re: b", "Re: c"]);
}

async fn any_text_is_stored_as_it_is(db: Db) {
    let app = TestApp::on(db).await;
    let text = "NUL \0, quotes ' \" \\, $1 %, 你好 😀 <script>alert(1)</script>";
    app.mock.push(Scripted::text(text));
    let turn = app.session().await.run(text).await;
    assert_eq!((&turn["prompt"], &turn["reply"]), (&json!(text), &json!(text)));
    assert!(!turn["items"].to_string().contains("<script"));
}

async fn stop_keeps_the_partial_text(db: Db) {
    let app = TestApp::on(db).await;
    app.mock.push(Scripted::text("Half a thought").hold());
    app.mock.push(Scripted::text("Next."));
    let session = app.session().await;
    session.send("Go").await;
    session.turn_when(1, |turn| turn["reply"] == "Half a thought").await;

    session.stop().await;

    let turn = session.ended(1).await;
    assert_eq!((&turn["status"], &turn["reply"]), (&json!("stopped"), &json!("Half a thought")));
    app.mock.wait_for_hangups(1).await;
    // A stop with nothing to stop must not reach the next turn.
    session.stop().await;
    assert_eq!(session.run("Again").await["status"], "completed");
    assert_eq!(get_messages_by_role("assistant", &app.mock.requests()[1]), ["Half a thought"]);
}

#[tokio::test]
async fn a_stop_right_after_the_prompt_stops_that_turn() {
    let app = TestApp::new().await;
    app.mock.respond_with(|_| Scripted::text("Never ending").hold());
    let session = app.session().await;
    for number in 1..=10 {
        session.send("Go").await;
        session.stop().await;
        assert_eq!(session.ended(number).await["status"], "stopped");
    }
}

async fn a_retried_command_takes_effect_once(db: Db) {
    let app = TestApp::answering(db).await;
    let twice = async |path: &str, body: Value| {
        let send = || Api::send(app.request(reqwest::Method::POST, path).header("idempotency-key", "k").json(&body));
        let (first, second) = tokio::join!(send(), send());
        let (first, second) = (first.ok(), second.ok());
        assert_eq!(first["id"], second["id"]);
        assert_eq!(send().await.ok()["id"], first["id"]);
        first
    };
    let session = app.open(twice("/api/sessions", json!({})).await["id"].as_str().unwrap());
    twice(&session.path("/prompts"), json!({ "text": "Once" })).await;
    session.ended(1).await;
    let fork = twice(&session.path("/forks"), json!({ "before_turn": 1, "rerun": true })).await;

    for session in [&session, &app.open(fork["id"].as_str().unwrap())] {
        session.send("Last").await;
        assert_eq!(session.ended(2).await["prompt"], "Last");
    }
    assert_eq!(app.sessions().await.len(), 2);
}

async fn old_turns_come_in_pages(db: Db) {
    let app = TestApp::answering(db).await;
    let session = app.session().await;
    for number in 1..=43 {
        session.send(&format!("Step {number}")).await;
    }
    session.ended(43).await;

    let numbers = async |query: &str| -> Vec<u64> {
        let page = session.get(&format!("/turns{query}")).await.ok();
        page["turns"].as_array().unwrap().iter().map(|turn| turn["number"].as_u64().unwrap()).collect()
    };
    assert_eq!(numbers("").await, Vec::from_iter(4..=43));
    assert_eq!(numbers("?before=4").await, [1, 2, 3]);
    assert_eq!(numbers("?before=10&limit=2").await, [8, 9]);
    assert_eq!(numbers("?before=1").await, [0; 0]);
}

#[tokio::test]
async fn a_retry_is_shown_and_replaces_the_failed_attempt() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::text("Lost words").disconnect());
    app.mock.push(Scripted::error(503, "Busy").header("retry-after-ms", "0"));
    app.mock.push(Scripted::text("Kept words").hold());
    let session = app.session().await;
    let mut socket = session.watch(0).await;
    socket.next_of("sync").await;
    session.send("Go").await;

    let is_overloaded = |change: &Value| change["retry"]["failure"]["kind"] == "overloaded";
    while !socket.changes_until("retry").await.iter().any(is_overloaded) {}
    app.mock.wait_for_requests(3).await;
    app.mock.release();
    let turn = session.ended(1).await;
    assert_eq!((&turn["reply"], &turn["retry"]), (&json!("Kept words"), &json!(null)));
}

#[tokio::test]
async fn a_refusal_is_explained_and_the_session_continues() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::error(402, "Insufficient balance"));
    app.mock.push(Scripted::text("Paid up."));
    let session = app.session().await;

    let turn = session.run("Go").await;
    assert_eq!((&turn["status"], &turn["failure"]["kind"]), (&json!("failed"), &json!("quota")));
    assert_contains(&turn["failure"]["message"], "Insufficient balance");
    assert_eq!(session.run("Again").await["reply"], "Paid up.");
}

#[tokio::test]
async fn bad_prompts_are_refused_clearly() {
    let app = TestApp::new().await;
    let session = app.session().await;
    assert_contains(session.post("/prompts", json!({ "text": " \n" })).await.refused(422), "empty");
    assert_contains(session.post("/prompts", json!({ "txt": "a" })).await.refused(422), "text");
    assert_contains(session.post("/prompts", json!({ "text": "a".repeat(2 << 20) })).await.refused(413), "1 MiB");
    app.open("nope").post("/prompts", json!({ "text": "a" })).await.refused(404);
    assert_eq!(session.turns().await, [json!(null); 0]);
}

#[tokio::test]
async fn a_workspace_that_has_vanished_fails_the_turn_in_words() {
    let app = TestApp::new().await;
    let session = app.session().await;
    std::fs::remove_dir(app.path("project")).unwrap();
    assert_contains(&session.run("Go").await["failure"]["message"], "cannot be opened");
}
