//! Following a session over the WebSocket.

use crate::support::*;

on_both_databases!(a_late_watcher_gets_every_word_once);

fn streamed_text(changes: &[Value]) -> String {
    changes.iter().filter_map(|change| change["text"]["markdown"].as_str()).collect()
}

async fn a_late_watcher_gets_every_word_once(db: Db) {
    let app = TestApp::on(db).await;
    app.mock.push(Scripted::text("One two.").call("glob", json!({ "pattern": "*" })).hold());
    app.mock.push(Scripted::text("Three four."));
    let session = app.session().await;
    let mut early = session.watch(0).await;
    assert_eq!(early.next_of("sync").await["turns"], json!([]));
    session.send("Count").await;
    session.turn_when(1, |turn| turn["reply"] == "One two.").await;

    let mut late = session.watch(0).await;
    let sync = late.next_of("sync").await;
    app.mock.release();

    assert_eq!((&sync["turns"][0]["reply"], &sync["turns"][0]["status"]), (&json!("One two."), &json!("running")));
    assert_eq!(streamed_text(&late.changes_until("ended").await), "Three four.");
    assert_eq!(streamed_text(&early.changes_until("ended").await), "One two.Three four.");
}

#[tokio::test]
async fn a_watch_resumes_from_the_last_event_seen() {
    let app = TestApp::answering(Db::Sqlite).await;
    let session = app.session().await;
    session.run("Seen").await;
    let seq = session.watch(0).await.next_of("sync").await["seq"].as_i64().unwrap();
    assert_eq!(session.watch(seq).await.next_of("sync").await["turns"], json!([]));

    session.run("Missed").await;

    let turns = session.watch(seq).await.next_of("sync").await["turns"].take();
    assert_eq!(turns, json!([session.ended(2).await]));
}

#[tokio::test]
async fn a_first_sync_holds_one_screenful_and_a_later_one_all_that_was_missed() {
    let app = TestApp::new().await;
    app.mock.respond_with(|_| Scripted::text("- A line\n".repeat(50)));
    let session = app.session().await;
    for prompt in ["a", "b", "c"] {
        session.run(prompt).await;
    }
    for (after_seq, count) in [(0, 2), (1, 3)] {
        let turns = session.watch(after_seq).await.next_of("sync").await["turns"].take();
        assert_eq!(turns, json!(session.turns().await[3 - count..]));
    }
}

#[tokio::test]
async fn a_long_reply_costs_about_its_own_size() {
    let app = TestApp::new().await;
    let reply = "A paragraph of plain words that goes on for a while.\n\n".repeat(1000);
    app.mock.push(Scripted::text(&reply));
    let session = app.session().await;
    let mut socket = session.watch(0).await;
    socket.next_of("sync").await;
    session.send("Go").await;

    let changes = socket.changes_until("ended").await;

    assert_eq!(streamed_text(&changes), reply);
    assert!(json!(changes).to_string().len() < reply.len() * 5);
}

#[tokio::test]
async fn every_socket_hears_of_sessions_coming_and_going() {
    let app = TestApp::new().await;
    let mut socket = Socket::open(&app).await;
    socket.send(json!("ping")).await;
    while socket.next().await.unwrap() != "pong" {}

    let session = app.session().await;
    assert_eq!(socket.next_of("session").await["id"], session.id);
    session.delete().await;
    assert_eq!(socket.next_of("removed").await["session_id"], session.id);
    assert_eq!(session.watch(0).await.next_of("removed").await["session_id"], session.id);
}
