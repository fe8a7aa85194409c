//! The tools, through the loop. The `workspace` crate has the cases for files and the shell themselves.

use crate::support::*;

/// What the model receives after making these calls in one reply.
async fn results(app: &TestApp, session: &Session, calls: Scripted) -> Vec<String> {
    let earlier = app.results().len();
    app.mock.push(calls);
    app.mock.push(Scripted::text("Done."));
    assert_eq!(session.run("Go").await["status"], "completed");
    app.results().split_off(earlier)
}

#[tokio::test]
async fn the_prefix_is_small() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::text("Done."));
    app.session().await.run("Go").await;
    let request = &app.mock.requests()[0];
    let schema = |name: &str| {
        request["tools"].as_array().unwrap().iter().find(|tool| tool["function"]["name"] == name).unwrap().to_string()
    };

    assert!(get_messages_by_role("system", request)[0].len() + request["tools"].to_string().len() < 10_000);
    assert!(schema("suggest_actions").len() <= 1_200);
    assert!(schema("do_a_survey").len() <= 2_000);
}

#[tokio::test]
async fn parallel_calls_answer_in_call_order_and_see_earlier_writes() {
    let app = TestApp::new().await;
    app.write("src/a.rs", "fn alpha() {}\n");
    let calls = Scripted::calling("grep", json!({ "pattern": "alpha" }))
        .call("glob", json!({ "pattern": "**/*.rs" }))
        .call("write", json!({ "path": "new/b.txt", "content": "beta\n" }))
        .call("read", json!({ "path": "new/b.txt" }));

    let outputs = results(&app, &app.session().await, calls).await;

    for (result, expected) in outputs.iter().zip(["fn alpha", "src/a.rs", "Wrote new/b.txt", "beta"]) {
        assert_contains(result, expected);
    }
    assert_eq!(outputs.len(), 4);
}

#[tokio::test]
async fn a_bad_call_is_not_run_and_the_model_receives_the_cause() {
    let app = TestApp::new().await;
    let calls = Scripted::calling("teleport", json!({}))
        .call("read", json!({ "file": "a" }))
        .raw_call("write", r#"{"path": "a.txt", "content": "cut o"#)
        .call("write", json!({ "path": "b.txt", "content": "maybe whole" }))
        .cut_off();

    let outputs = results(&app, &app.session().await, calls).await;

    for (result, expected) in
        outputs.iter().zip(["no tool \"teleport\"", "missing field `path`", "cut off", "output limit"])
    {
        assert_contains(result, expected);
    }
    assert_eq!((outputs.len(), app.read("a.txt"), app.read("b.txt")), (4, None, None));
}

#[tokio::test]
async fn a_file_that_changed_since_it_was_read_is_refused_even_after_a_restart() {
    let mut app = TestApp::new().await;
    app.write("a.txt", "one\n");
    let session = app.session().await;
    results(&app, &session, Scripted::calling("read", json!({ "path": "a.txt" }))).await;
    app.write("a.txt", "one\nthe user's line\n");
    app.crash_and_restart().await;

    let overwrite = || Scripted::calling("write", json!({ "path": "./a.txt", "content": "two\n" }));
    assert_contains(&results(&app, &session, overwrite()).await[0], "changed");
    assert_eq!(app.read("a.txt").unwrap(), "one\nthe user's line\n");

    results(&app, &session, Scripted::calling("read", json!({ "path": "a.txt" }))).await;
    results(&app, &session, overwrite()).await;
    assert_eq!(app.read("a.txt").unwrap(), "two\n");
}

#[tokio::test]
async fn no_tool_reaches_the_data_directory_inside_the_workspace() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    app.env.insert("SWITCHBACK_DATA_DIR", app.path("project/data").display().to_string());
    app.start().await;
    let key = app.read("data/secret.key").unwrap();
    let calls = Scripted::calling("read", json!({ "path": "data/secret.key" }))
        .call("grep", json!({ "pattern": "^[0-9a-f]{64}$" }))
        .call("write", json!({ "path": "data/secret.key", "content": "mine" }))
        .call("write", json!({ "path": "../outside.txt", "content": "mine" }))
        .call("bash", json!({ "command": "cat data/*" }));

    let outputs = results(&app, &app.session().await, calls).await;

    assert!(!outputs.concat().contains(key.trim()), "{outputs:?}");
    assert_eq!(app.read("data/secret.key").unwrap(), key);
    assert!(!app.path("outside.txt").exists());
}

#[tokio::test]
async fn a_command_shows_coloured_output_live_and_stop_ends_it() {
    let app = TestApp::new().await;
    app.mock.push(bash(r"printf '\033[31mred\033[0m\n'; touch made; sleep 600"));
    app.mock.push(Scripted::text("Done."));
    let session = app.session().await;
    session.send("Go").await;
    let live =
        |turn: &Value| items("call", turn).first().map(|call| call["live_output"].to_string()).unwrap_or_default();
    let running = session.turn_when(1, |turn| live(turn).contains("red")).await;
    assert_contains(live(&running), "<span");
    wait_until("the file", async || app.read("made")).await;

    session.stop().await;

    let turn = session.ended(1).await;
    assert_eq!((&turn["status"], &turn["files"]["files"][0]["path"]), (&json!("stopped"), &json!("made")));
    session.run("Again").await;
    assert_eq!(get_messages_by_role("tool", &app.mock.requests()[1]), ["red\n[stopped by the user]"]);
}

#[tokio::test]
async fn a_command_reports_how_it_ended() {
    let app = TestApp::new().await;
    let calls = bash("echo oops >&2; exit 3").call("bash", json!({ "command": "sleep 600", "timeout_secs": 1 }));
    let outputs = results(&app, &app.session().await, calls).await;
    assert_eq!(outputs[0], "oops\n[exit code 3]");
    assert_contains(&outputs[1], "timed out after 1 s");
}

#[tokio::test]
async fn a_job_outlives_its_turn_and_can_be_read_and_killed() {
    let app = TestApp::new().await;
    let session = app.session().await;
    let start = || Scripted::calling("bash", json!({ "command": "echo ready; sleep 600", "background": true }));
    assert_eq!(results(&app, &session, start()).await, ["Started as job 1."]);
    wait_until("its output", async || session.get("/jobs/1").await.ok().as_str()?.find("ready")).await;

    let job = |action| json!({ "action": action, "id": 1 });
    let outputs = results(
        &app,
        &session,
        Scripted::calling("job", job("read")).call("job", job("kill")).call("job", job("list")),
    )
    .await;
    assert_eq!(outputs[0], "ready\n[job 1 is running]");
    assert!(!outputs[2].contains("is running"), "{outputs:?}");

    results(&app, &session, start()).await;
    app.delete(&session.path("/jobs/2")).await.ok();
    assert_eq!(session.get("/jobs").await.ok()[1]["running"], false);
    session.get("/jobs/9").await.refused(404);
}

#[tokio::test]
async fn the_checklist_shows_and_its_call_is_no_step() {
    let app = TestApp::new().await;
    let session = app.session().await;
    let todos = json!([{ "text": "Look", "status": "done" }, { "text": "Fix", "status": "in_progress" }]);
    assert_eq!(results(&app, &session, Scripted::calling("todo", json!({ "items": todos }))).await, ["1 of 2 done."]);
    let turn = session.ended(1).await;
    assert_eq!((&turn["todos"], items("call", &turn).len()), (&todos, 0));
}

#[tokio::test]
async fn a_file_that_no_checkpoint_covers_is_not_overwritten_unread() {
    let app = TestApp::new().await;
    let session = app.session().await;
    app.write(".env", "KEY=the only copy");
    let write = json!({ "path": ".env", "content": "PORT=1" });
    assert_contains(&results(&app, &session, Scripted::calling("write", write.clone())).await[0], "Read it first");
    assert_eq!(app.read(".env").unwrap(), "KEY=the only copy");
    results(&app, &session, Scripted::calling("read", json!({ "path": ".env" })).call("write", write)).await;
    assert_eq!(app.read(".env").unwrap(), "PORT=1");
}
