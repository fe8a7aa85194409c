//! The queue, steers, and loops that run away.

use reqwest::Method;

use crate::support::*;

on_both_databases!(a_queued_prompt_can_be_edited_or_removed_until_it_is_taken);

async fn a_queued_prompt_can_be_edited_or_removed_until_it_is_taken(db: Db) {
    let app = TestApp::on(db).await;
    app.mock.push(Scripted::text("Busy").hold());
    app.mock.respond_with(|_| Scripted::text("Done."));
    let session = app.session().await;
    for text in ["Running", "Unwanted", "Tpyo"] {
        session.send(text).await;
    }
    session.turn_when(1, |turn| turn["reply"] == "Busy").await;
    let mut socket = session.watch(0).await;
    let queue = socket.next_of("sync").await["queue"].take();
    let path = |index: usize| session.path(&format!("/queue/{}", queue[index]["id"]));

    app.delete(&path(0)).await.ok();
    assert_eq!(socket.next_of("queue").await["queue"], json!([queue[1]]));
    app.call(Method::PUT, &path(1), json!({ "text": "Typo" })).await.ok();
    app.mock.release();

    assert_eq!(session.ended(2).await["prompt"], "Typo");
    app.delete(&path(1)).await.refused(409);
    assert_eq!(session.run("Last").await["number"], 3);
}

#[tokio::test]
async fn a_steer_joins_the_turn_and_a_rerun_starts_from_the_opening_prompt() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::text("Looking").call("glob", json!({ "pattern": "*" })).hold());
    app.mock.respond_with(|_| Scripted::text("Done."));
    let session = app.session().await;
    session.send("Open").await;
    session.turn_when(1, |turn| turn["reply"] == "Looking").await;

    session.post("/prompts", json!({ "text": "Use tabs", "steer": true })).await.ok();
    app.mock.release();

    let turn = session.ended(1).await;
    assert_eq!((items("steer", &turn)[0]["text"].as_str(), session.turns().await.len()), (Some("Use tabs"), 1));
    assert_eq!(app.mock.requests()[1]["messages"].as_array().unwrap().last().unwrap()["content"], "Use tabs");

    session.fork(json!({ "before_turn": 1, "rerun": true })).await.ended(1).await;
    assert_eq!(get_messages_by_role("user", &app.mock.requests()[2]), ["Open"]);
}

#[tokio::test]
async fn a_steer_during_the_last_reply_gets_another_request() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::text("All done.").hold());
    app.mock.push(Scripted::text("That too."));
    let session = app.session().await;
    session.send("Open").await;
    session.turn_when(1, |turn| turn["reply"] == "All done.").await;
    session.post("/prompts", json!({ "text": "One more thing", "steer": true })).await.ok();
    app.mock.release();
    assert_eq!(session.ended(1).await["reply"], "All done.\n\nThat too.");
}

#[tokio::test]
async fn the_same_failing_call_pauses_the_turn() {
    let app = TestApp::new().await;
    app.mock.respond_with(|_| Scripted::calling("read", json!({ "path": "missing" })));
    let session = app.session().await;

    let turn = session.run("Go").await;
    assert_eq!(
        items("approval", &turn)[0]["approval"]["subject"],
        json!({ "repeating": { "tool": "read", "times": 3 } })
    );
    let turn = session.decide(&turn, "allow", Some("Try src/")).await;
    assert_eq!((turn["status"].as_str(), app.mock.requests().len()), (Some("waiting"), 6));
    assert_eq!(get_messages_by_role("user", &app.mock.requests()[3]), ["Go", "Try src/"]);

    assert_eq!(session.decide(&turn, "deny", None).await["status"], "stopped");
    assert_eq!(app.mock.requests().len(), 6);
}

#[tokio::test]
async fn the_step_limit_pauses_the_turn() {
    let app = TestApp::new().await;
    app.set_settings(json!({ "step_limit": 4 })).await;
    app.mock.respond_with(|_| Scripted::calling("glob", json!({ "pattern": "*" })));
    let turn = app.session().await.run("Go").await;
    assert_eq!(items("approval", &turn)[0]["approval"]["subject"], json!({ "step_limit": { "steps": 4 } }));
    app.call(Method::PUT, "/api/settings", json!({ "step_limit": 0 })).await.refused(422);
}
