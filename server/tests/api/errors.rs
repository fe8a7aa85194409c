//! A failed read is retried or reported with its cause. It is never taken for an empty result.

use crate::support::*;

on_both_databases!(
    an_internal_error_has_its_cause_in_the_log_and_not_in_the_response,
    a_stop_takes_effect_after_a_failed_inbox_read,
    a_database_error_in_a_restore_is_not_reported_as_expired,
);

async fn wait_for_log(app: &TestApp, text: &str) {
    wait_until(text, async || app.log().contains(text).then_some(())).await;
}

async fn an_internal_error_has_its_cause_in_the_log_and_not_in_the_response(db: Db) {
    let app = TestApp::on(db).await;
    app.database.execute("ALTER TABLE blob_holds RENAME TO missing").await.unwrap();

    let response = app.upload("notes.txt", "text").await;

    assert_eq!(response.body["error"]["reason"]["code"], "internal_error");
    assert!(!response.body.to_string().contains("blob_holds"), "{}", response.body);
    response.refused(500);
    assert_contains(app.log(), "database query failed: ");
    assert_contains(app.log(), "blob_holds");
}

async fn a_stop_takes_effect_after_a_failed_inbox_read(db: Db) {
    let app = TestApp::scripted(db, [Scripted::text("Working").hold()]).await;
    let session = app.session().await;
    session.send("Go").await;
    session.turn_when(1, |turn| turn["reply"] == "Working").await;
    let insert_invalid =
        "INSERT INTO inbox (session_id, slot, command_id, body) SELECT id, 'x', 'x', '{' FROM sessions";
    app.database.execute(insert_invalid).await.unwrap();
    // This is the last notification that the runner receives.
    session.send("Queued").await;
    wait_for_log(&app, "failed to check for a stop").await;

    app.database.execute(r#"UPDATE inbox SET body = '{"stop":{"turn":1}}' WHERE slot = 'x'"#).await.unwrap();

    assert_eq!(session.ended(1).await["status"], "stopped");
}

#[tokio::test]
async fn a_session_update_is_sent_after_a_failed_read() {
    let app = TestApp::new().await;
    let session = app.session().await;
    let mut socket = session.watch(0).await;
    socket.next_of("sync").await;
    let corrupt_row =
        "CREATE TRIGGER corrupt AFTER UPDATE OF options ON sessions BEGIN UPDATE sessions SET sharing = '{'; END";
    app.database.execute(corrupt_row).await.unwrap();
    session.patch(json!({ "title": "Renamed" })).await.refused(500);
    wait_for_log(&app, "failed to read a changed session").await;

    app.database.execute("UPDATE sessions SET sharing = NULL").await.unwrap();

    while socket.next_of("session").await["title"] != "Renamed" {}
}

async fn a_database_error_in_a_restore_is_not_reported_as_expired(db: Db) {
    let app = TestApp::scripted(db, [bash("echo new > notes.md")]).await;
    app.write("notes.md", "old\n");
    let session = app.session().await;
    session.run("Go").await;
    let restore = async || session.post("/restores", json!({ "goal": { "before_turn": 1 } })).await;

    app.database.execute("ALTER TABLE blobs RENAME COLUMN data TO missing").await.unwrap();
    restore().await.refused(500);
    assert_eq!(app.read("notes.md").unwrap(), "new\n");

    app.database.execute("ALTER TABLE blobs RENAME COLUMN missing TO data").await.unwrap();
    restore().await.ok();
    assert_eq!(app.read("notes.md").unwrap(), "old\n");
}

#[tokio::test]
async fn the_model_receives_the_cause_of_an_unreadable_reference() {
    let app = TestApp::answering(Db::Sqlite).await;
    std::fs::write(app.path("home/private.txt"), "private content").unwrap();
    std::os::unix::fs::symlink(app.path("home/private.txt"), app.path("project/link.txt")).unwrap();

    app.session().await.run("Summarize @link.txt for @someone").await;

    let request = app.mock.requests()[0].to_string();
    assert_eq!(request.matches("This file could not be read").count(), 1, "{request}");
    assert!(!request.contains("private content"), "{request}");
}
