//! Keeping the conversation inside the model's window.

use crate::support::*;

on_both_databases!(compacting_on_request_keeps_the_history_readable_and_forkable);

async fn talkative(db: Db) -> TestApp {
    let app = TestApp::on(db).await;
    app.mock.respond_with(|_| Scripted::text("word ".repeat(1_200)));
    app.mock.respond_to_auxiliary_with(|_| Scripted::text("The gist."));
    app
}

fn compactions(turns: &[Value]) -> usize {
    turns.iter().map(|turn| items("compaction", turn).len()).sum()
}

async fn compacting_on_request_keeps_the_history_readable_and_forkable(db: Db) {
    let mut app = talkative(db).await;
    app.write("AGENTS.md", "Use tabs.");
    let session = app.session().await;
    assert_contains(&session.run("/compact").await["failure"]["message"], "nothing to summarise");
    session.run("Early prompt").await;

    let turn = session.run("/compact keep the paths").await;
    assert_eq!(turn["status"], "completed");
    assert_contains(items("compaction", &turn)[0], "The gist.");
    let summary_request = app.mock.auxiliary_requests().pop().unwrap().to_string();
    assert!(summary_request.contains("keep the paths") && summary_request.contains("Early prompt"));

    session.run("Late prompt").await;
    app.crash_and_restart().await;
    session.run("Later still").await;
    let requests = app.mock.requests();
    let request = requests[2].to_string();
    assert!(request.contains("The gist.") && !request.contains("Early prompt") && !request.contains("/compact"));
    assert_eq!(request.matches("Use tabs.").count(), 1);
    assert!(requests[2]["messages"].as_array().unwrap().starts_with(requests[1]["messages"].as_array().unwrap()));
    assert_eq!(session.ended(2).await["prompt"], "Early prompt");

    session.fork(json!({ "before_turn": 3 })).await.run("Before").await;
    assert_eq!(get_messages_by_role("user", &app.mock.requests()[3]), ["Early prompt", "Before"]);
    session.fork(json!({ "before_turn": 4, "rerun": true })).await.ended(4).await;
    assert_eq!(app.mock.requests()[4]["messages"], requests[1]["messages"]);
}

#[tokio::test]
async fn compaction_runs_before_a_known_window_fills() {
    let app = talkative(Db::Sqlite).await;
    app.mock.set_context_limit(12_000);
    let model = app.add_provider("compatible", Dialect::Chat, json!({ "id": "m", "context_window": 12_000 })).await;
    let session = app.new_session(json!({ "model": model })).await;
    for number in 1..=12 {
        let turn = session.run(&format!("Prompt {number}")).await;
        assert_eq!((&turn["status"], &turn["stats"]["context_window"]), (&json!("completed"), &json!(12_000)));
        assert_eq!(
            get_messages_by_role("user", app.mock.requests().last().unwrap()).pop().unwrap(),
            format!("Prompt {number}")
        );
    }
    assert!((1..=3).contains(&compactions(&session.turns().await)));
    assert_eq!(app.mock.refusals(), [""; 0]);
}

#[tokio::test]
async fn an_overflow_compacts_and_tries_again() {
    let app = talkative(Db::Sqlite).await;
    app.mock.set_context_limit(8_000);
    let session = app.session().await;
    for _ in 0..8 {
        assert_eq!(session.run("More").await["status"], "completed");
    }
    assert!(compactions(&session.turns().await) > 0 && !app.mock.refusals().is_empty());
}

#[tokio::test]
async fn a_prompt_larger_than_the_window_fails_but_does_not_end_the_session() {
    let app = talkative(Db::Sqlite).await;
    app.mock.set_context_limit(8_000);
    let session = app.session().await;
    assert_eq!(session.run(&"huge ".repeat(20_000)).await["failure"]["kind"], "overflow");
    assert_eq!(session.run("Something shorter").await["status"], "completed");
}
