//! Subagents.

use crate::support::*;

on_both_databases!(
    a_subagent_works_in_a_fresh_context_and_its_changes_and_usage_are_the_parents,
    its_approval_is_answered_in_the_parent_also_after_a_crash,
    a_crash_interrupts_both_and_keeps_its_changes_restorable,
    it_opens_for_as_long_as_a_fork_holds_its_turn,
);

fn task() -> Scripted {
    Scripted::calling("task", json!({ "description": "Take notes", "prompt": "Write the notes." }))
}

fn write(path: &str) -> Scripted {
    Scripted::calling("write", json!({ "path": path, "content": "noted\n" }))
}

async fn scripted(db: Db, replies: impl IntoIterator<Item = Scripted>) -> (TestApp, Session) {
    let app = TestApp::scripted(db, replies).await;
    let session = app.session().await;
    (app, session)
}

fn child(app: &TestApp, turn: &Value) -> Session {
    app.open(items("call", turn)[0]["subagent"].as_str().unwrap())
}

async fn a_subagent_works_in_a_fresh_context_and_its_changes_and_usage_are_the_parents(db: Db) {
    let replies = [task(), write("notes.md"), Scripted::text("It is written."), Scripted::text("All set.")];
    let (app, session) = scripted(db, replies.map(|reply| reply.usage(100, 0, 10))).await;
    let turn = session.run("Only the parent hears this").await;
    assert_eq!((&turn["reply"], app.last_result()), (&json!("All set."), "It is written.".into()));
    let request = &app.mock.requests()[1];
    assert_eq!(get_messages_by_role("user", request), ["Write the notes."]);
    let tools: Vec<_> = request["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]["name"]).collect();
    assert_eq!(json!(tools), json!(["read", "write", "edit", "grep", "glob", "bash", "job", "skill"]));
    assert!(!request.to_string().contains("do_a_survey"));

    assert_eq!((&turn["stats"]["requests"], &turn["stats"]["usage"]["input"]), (&json!(4), &json!(400)));
    assert_eq!(session.get("/usage").await.ok()["rows"][0]["requests"], 4);
    assert_eq!(app.sessions().await.len(), 1);
    let child = child(&app, &turn);
    child.post("/prompts", json!({ "text": "Do more" })).await.refused(403);

    assert_eq!(turn["files"]["files"][0]["added"], 1);
    session.post("/restores", json!({ "goal": { "before_turn": 1 } })).await.ok();
    assert_eq!(app.read("notes.md"), None);
    session.delete().await;
    child.get("").await.refused(404);
}

async fn its_approval_is_answered_in_the_parent_also_after_a_crash(db: Db) {
    let (mut app, session) = scripted(db, [task(), write("a.md"), outside_sandbox("touch ../first")]).await;
    let turn = session.run("Go").await;
    assert_eq!(session.get("").await.ok()["activity"], "waiting");
    app.crash_and_restart().await;
    let turn = session.decide(&turn, "allow_kind", None).await;
    assert_eq!((&turn["status"], items("approval", &turn).len()), (&json!("completed"), 1));
    std::fs::remove_file(app.path("first")).unwrap();

    // What was allowed for the session holds for its next subagent too.
    [task(), outside_sandbox("touch ../first")].into_iter().for_each(|reply| app.mock.push(reply));
    assert_eq!(session.run("Again").await["status"], "completed");
    assert!(app.path("first").exists());
}

async fn a_crash_interrupts_both_and_keeps_its_changes_restorable(db: Db) {
    let (mut app, session) = scripted(db, [task(), write("notes.md"), Scripted::text("Half").hold()]).await;
    session.send("Go").await;
    app.mock.wait_for_requests(3).await;
    app.crash_and_restart().await;
    let turn = session.ended(1).await;
    assert_eq!(turn["status"], "interrupted");
    assert_eq!(child(&app, &turn).ended(1).await["status"], "interrupted");
    assert_eq!(session.run("Carry on").await["status"], "completed");
    assert_contains(app.last_result(), "The server stopped");
    session.post("/restores", json!({ "goal": { "before_turn": 1 } })).await.ok();
    assert_eq!(app.read("notes.md"), None);
}

async fn it_opens_for_as_long_as_a_fork_holds_its_turn(db: Db) {
    let (app, session) = scripted(db, [task(), Scripted::text("Noted.")]).await;
    let child = child(&app, &session.run("Go").await);
    let fork = session.fork(json!({ "before_turn": 2 })).await;

    session.delete().await;
    assert_eq!(child.ended(1).await["reply"], "Noted.");
    fork.delete().await;
    child.get("").await.refused(404);
}

#[tokio::test]
async fn it_is_stopped_with_its_parent_whether_it_works_or_waits() {
    for (reply, status) in [(Scripted::text("Half").hold(), "running"), (outside_sandbox("touch ../never"), "waiting")]
    {
        let (app, session) = scripted(Db::Sqlite, [task(), reply]).await;
        session.send("Go").await;
        app.mock.wait_for_requests(2).await;
        session.turn_when(1, |turn| turn["status"] == status).await;
        session.stop().await;
        let turn = session.ended(1).await;
        assert_eq!(
            (&turn["status"], &child(&app, &turn).turns().await[0]["status"]),
            (&json!("stopped"), &json!("stopped"))
        );
        assert_eq!(session.run("Next").await["status"], "completed");
    }
}

#[tokio::test]
async fn deleting_the_parent_or_shutting_down_ends_it() {
    let held = || [task(), Scripted::text("Half").hold()];
    let (mut app, session) = scripted(Db::Sqlite, held().into_iter().chain(held())).await;
    session.send("Go").await;
    app.mock.wait_for_requests(2).await;
    session.delete().await;
    app.mock.wait_for_hangups(1).await;

    let session = app.session().await;
    session.send("Go").await;
    app.mock.wait_for_requests(4).await;
    app.shut_down().await;
    app.start().await;
    assert_eq!(session.ended(1).await["status"], "interrupted");
}

#[tokio::test]
async fn it_follows_the_parents_permissions_as_they_change() {
    for patch in [json!({ "permission": "read-only" }), json!({ "plan_mode": true })] {
        let (app, session) = scripted(Db::Sqlite, [task(), write("late.md").hold()]).await;
        session.send("Go").await;
        app.mock.wait_for_requests(2).await;
        session.patch(patch).await.ok();
        app.mock.release();
        assert_eq!(session.ended(1).await["status"], "completed");
        assert_contains(&get_messages_by_role("tool", &app.mock.requests()[2])[0], "read-only");
        assert_eq!(app.read("late.md"), None);
    }
}

#[tokio::test]
async fn its_failure_is_one_tool_error() {
    let (app, session) = scripted(Db::Sqlite, [task(), Scripted::error(400, "No such luck")]).await;
    let turn = session.run("Go").await;
    assert_eq!((&turn["status"], &items("call", &turn)[0]["status"]), (&json!("completed"), &json!("failed")));
    assert_contains(app.last_result(), "No such luck");
}
