//! `switchback import`. DeepSeek Harness 0.1.0-rc.8 wrote the fixtures; its paths and prompt texts were replaced.

use crate::support::*;

pub const FIRST: &str = include_str!("../fixtures/dsh/first.jsonl");
const FORK: &str = include_str!("../fixtures/dsh/fork.jsonl");
const SUBAGENT: &str = include_str!("../fixtures/dsh/subagent.jsonl");

on_both_databases!(a_whole_home_is_imported_once_with_its_fork_and_subagent);

/// As that program writes it: many frames, end to end.
fn compressed(log: &str) -> Vec<u8> {
    log.split_inclusive('\n').flat_map(|line| zstd::encode_all(line.as_bytes(), 0).unwrap()).collect()
}

async fn column(session: &Session, field: &str) -> Vec<Value> {
    session.turns().await.into_iter().map(|mut turn| turn[field].take()).collect()
}

async fn a_whole_home_is_imported_once_with_its_fork_and_subagent(db: Db) {
    let mut app = TestApp::unstarted(db).await;
    for (name, log) in [("a", SUBAGENT), ("b", FORK), ("c", FIRST)] {
        app.write(&format!("dsh/sessions/project/{name}/session.jsonl.zstd"), compressed(log));
    }
    let ran = run(&app, &["import", "dsh"]).await;
    assert_eq!((ran.out.as_str(), ran.err.as_str()), ("Sessions: 2 imported.\n", ""));
    app.start().await;
    assert_eq!(run(&app, &["import", "dsh"]).await.ok(), "Sessions: 0 imported, 2 already here.\n");

    let [first, fork] = &app.sessions().await[..] else { panic!("two sessions were expected") };
    assert_eq!((&first["title"], &fork["parent_id"]), (&json!("Reading the notes"), &first["id"]));
    assert_eq!((&fork["inherited_turns"], app.database.count("usage").await), (&json!(2), 0));
    let [first, fork] = [first, fork].map(|row| app.open(row["id"].as_str().unwrap()));
    assert_eq!(column(&first, "status").await, ["completed", "completed", "stopped", "failed", "completed", "failed"]);
    let replies =
        ["Let me look.\n\nThe notes list **alpha** and beta.", "好的，一共两行。", "The helper counted two words."];
    assert_eq!(column(&fork, "reply").await, replies);

    app.mock.respond_with(|_| Scripted::text("Fine."));
    assert_eq!(first.run("Next").await["status"], "completed");
    let said = get_messages_by_role("user", &app.mock.requests()[0]);
    assert_contains(&said[0], "which has two lines");
    assert_eq!(said[1..], ["This one fails.", "Read it again.", "Next"]);
    assert_eq!(fork.run("Next").await["status"], "completed");

    // A fork of the fork inherits the subagent, and takes it along to another server.
    app.write("out.jsonl", fork.fork(json!({ "before_turn": 4 })).await.export().await);
    let other = TestApp::new().await;
    run(&other, &["import", app.path("project/out.jsonl").to_str().unwrap()]).await.ok();
    for app in [&app, &other] {
        assert_eq!(app.database.count("sessions WHERE delegator_turn = 3 AND turns = 1").await, 1);
    }
}

#[tokio::test]
async fn a_damaged_log_names_its_line_and_a_torn_one_is_read_up_to_the_tear() {
    let app = TestApp::new().await;
    app.write("bad.jsonl", FIRST.replacen("\"seq\":26,", "\"seq\":26", 1));
    app.write("newer.jsonl", FIRST.replacen("\"version\":0", "\"version\":5", 1));
    let line = FIRST.lines().position(|line| line.contains("\"seq\":26,")).unwrap() + 1;
    let printed = run(&app, &["import", "bad.jsonl", "newer.jsonl", "absent"]).await.failed();
    for part in
        [&format!("bad.jsonl: Line {line}: "), "newer.jsonl: Line 1: the log has format 5", "absent: ", "3 failed"]
    {
        assert_contains(&printed, part);
    }
    assert_eq!(app.database.count("sessions").await, 0);

    // It ends in a call that has no result.
    let torn = compressed(&FIRST.split_inclusive('\n').take(line + 1).collect::<String>());
    app.write("torn/session.jsonl.zstd", &torn[..torn.len() - 9]);
    assert_contains(run(&app, &["import", "torn"]).await.err, "its end is torn");
    let session = app.open(app.sessions().await[0]["id"].as_str().unwrap());
    app.mock.push(Scripted::text("Fine."));
    session.run("Next").await;
    assert_eq!(column(&session, "status").await, ["interrupted", "completed"]);
}

/// Written from the format's description, since the program at hand writes format 0.
#[tokio::test]
async fn format_4_is_preferred_and_its_images_come_along() {
    let app = TestApp::new().await;
    let image = json!({ "type": "image", "attachment": { "attachmentId": "sha256:abcd", "mediaType": "image/png" } });
    let call = json!({ "type": "tool-call", "id": "c", "name": "bash", "arguments": "{}" });
    let rows = [
        ("user/message", json!({ "content": [image], "source": { "kind": "user" } })),
        ("assistant/message", json!({ "message": { "content": [call] } })),
        ("tool/result", json!({ "message": { "role": "tool", "toolCallId": "c", "isError": true, "content": [] } })),
        ("weather/report", json!({})),
        ("turn/end", json!({ "reason": { "kind": "completed" } })),
    ];
    let header = json!({ "type": "session", "version": 4, "id": "s", "createdAt": 1, "cwd": app.path("home") });
    let rows = (0..).zip(rows).map(|(seq, (kind, data))| json!({ "type": kind, "seq": seq, "time": 2, "data": data }));
    app.write(
        "dsh/sessions/p/s/session.v4.jsonl",
        [header].into_iter().chain(rows).map(|row| format!("{row}\n")).collect::<String>(),
    );
    app.write("dsh/sessions/p/s/session.jsonl", FIRST);
    app.write("dsh/attachments/v1/objects/ab/abcd", PNG);
    assert_contains(run(&app, &["import", "dsh"]).await.err, "left out: events of type weather/report (1)");

    let [row] = &app.sessions().await[..] else { panic!("one session was expected") };
    assert_eq!(row["workspace_id"], app.post("/api/workspaces", json!({ "path": app.path("home") })).await.ok()["id"]);
    let turn = app.open(row["id"].as_str().unwrap()).ended(1).await;
    assert_eq!(items("call", &turn)[0]["status"], "failed");
    app.get(&format!("/api/attachments/{}", turn["attachments"][0]["id"].as_str().unwrap())).await.ok();
}

#[tokio::test]
async fn with_no_server_running_the_servers_own_directories_are_still_no_workspace() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    app.env.insert("SWITCHBACK_WORKSPACES_DIR", app.path("roots").display().to_string());
    app.write("log.jsonl", FIRST);
    for directory in ["../data", "../roots/someone"] {
        std::fs::create_dir_all(app.path("project").join(directory)).unwrap();
        let printed = run(&app, &["import", "--workspace", directory, "log.jsonl"]).await.failed();
        assert_contains(printed, "is inside the server's data folder");
    }
    assert_eq!(app.database.count("workspaces").await, 0);
}
