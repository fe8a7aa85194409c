//! Crashes, restarts, and what the database itself enforces.

use crate::support::*;

on_both_databases!(
    a_crash_mid_reply_keeps_the_partial_text,
    a_crash_during_a_command_leaves_a_valid_history,
    a_checkpoint_is_durable_before_the_next_reply_is,
    the_database_keeps_the_log_whole,
    newer_data_is_refused_untouched,
    shutting_down_interrupts_the_turn_and_keeps_the_queue
);

async fn a_crash_mid_reply_keeps_the_partial_text(db: Db) {
    let mut app = TestApp::on(db).await;
    app.mock.push(Scripted::text("So far so good").reasoning("Hmm.").hold());
    app.mock.push(Scripted::text("And the rest."));
    let session = app.session().await;
    session.send("Go").await;
    wait_until("the text to be saved", async || {
        (app.database.count("partials WHERE deltas LIKE '%good%'").await > 0).then_some(())
    })
    .await;

    app.crash_and_restart().await;

    let turn = session.ended(1).await;
    assert_eq!((&turn["status"], &turn["reply"]), (&json!("interrupted"), &json!("So far so good")));
    assert_eq!(items("thinking", &turn), [&json!("Hmm.")]);
    assert_eq!(session.run("Continue").await["reply"], "And the rest.");
    assert_eq!(get_messages_by_role("assistant", &app.mock.requests()[1]), ["So far so good"]);
    assert_eq!(app.database.count("partials").await, 0);
}

async fn a_crash_during_a_command_leaves_a_valid_history(db: Db) {
    let mut app = TestApp::on(db).await;
    app.mock.push(bash("touch began; sleep 600").call("glob", json!({ "pattern": "*" })));
    app.mock.push(Scripted::text("Back again."));
    let session = app.session().await;
    session.send("Go").await;
    session.send("Queued before the crash").await;
    wait_until("the command to begin", async || app.read("began")).await;

    app.kill().await;
    // As when a server with another data directory takes the turn over.
    std::fs::remove_dir_all(app.path("data/journals")).unwrap();
    app.restart().await;

    assert_eq!(session.ended(2).await["reply"], "Back again.");
    let turn = session.ended(1).await;
    assert_eq!(
        (&turn["status"], &turn["files"]["gaps"]),
        (&json!("interrupted"), &json!([{ "reason": "failed", "path": null }]))
    );
    let results = get_messages_by_role("tool", &app.mock.requests()[1]);
    assert_contains(&results[0], "outcome is unknown");
    assert_contains(&results[1], "Not run");
}

async fn a_checkpoint_is_durable_before_the_next_reply_is(db: Db) {
    let mut app = TestApp::on(db).await;
    app.mock.push(bash("echo one > made.txt"));
    app.mock.push(Scripted::text("Finished").hold());
    let session = app.session().await;
    session.send("Go").await;
    wait_until("the text to be saved", async || {
        (app.database.count("partials WHERE deltas LIKE '%Finished%'").await > 0).then_some(())
    })
    .await;

    app.crash_and_restart().await;

    let turn = session.ended(1).await;
    assert_eq!((&turn["reply"], &items("call", &turn)[0]["status"]), (&json!("Finished"), &json!("done")));
    assert_eq!((&turn["files"]["files"][0]["path"], &turn["files"]["gaps"]), (&json!("made.txt"), &json!([])));
}

async fn shutting_down_interrupts_the_turn_and_keeps_the_queue(db: Db) {
    let mut app = TestApp::on(db).await;
    app.mock.push(Scripted::text("Every last word").hold());
    app.mock.push(Scripted::text("Second."));
    let session = app.session().await;
    session.send("One").await;
    session.send("Two").await;
    session.turn_when(1, |turn| turn["reply"] == "Every last word").await;

    app.shut_down().await;
    app.start().await;

    assert_eq!(session.ended(2).await["reply"], "Second.");
    let turn = session.ended(1).await;
    assert_eq!((&turn["status"], &turn["reply"]), (&json!("interrupted"), &json!("Every last word")));
}

async fn the_database_keeps_the_log_whole(db: Db) {
    let app = TestApp::on(db).await;
    app.mock.push(Scripted::text("Done."));
    app.session().await.run("Go").await;

    let refusal = async |statement: &str| app.database.execute(statement).await.unwrap_err().to_string();
    let insert = |seq: &str| format!("INSERT INTO events SELECT id, {seq}, 1, 'news', 0, '{{}}' FROM sessions");
    assert_contains(refusal(&insert("head_seq + 2")).await, "must follow the last one");
    assert_contains(refusal(&insert("head_seq")).await, "must follow the last one");
    assert_contains(refusal("UPDATE events SET body = ''").await, "append-only");
    assert_contains(refusal("DELETE FROM events").await, "append-only");
}

async fn newer_data_is_refused_untouched(db: Db) {
    let mut app = TestApp::on(db).await;
    app.session().await;
    app.shut_down().await;
    let from_the_future = match app.database.is_postgres() {
        true => "INSERT INTO _sqlx_migrations VALUES (999, 'future', now(), true, '', 0)",
        false => "PRAGMA user_version = 999",
    };
    app.database.execute(from_the_future).await.unwrap();
    app.database.execute("PRAGMA wal_checkpoint(TRUNCATE)").await.ok();
    let file = || std::fs::read(app.path("data/switchback.db")).ok();
    let before = file();

    assert_contains(run(&app, &["serve"]).await.failed(), "database schema version 999 exceeds supported version");
    assert!(file() == before);
    assert_eq!((app.database.count("sessions").await, app.database.count("servers").await), (1, 0));
}
