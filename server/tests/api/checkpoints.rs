//! Checkpoints and restores, through the API. The `checkpoint` crate has the property and crash-step tests.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

on_both_databases!(
    a_restore_takes_back_shell_changes_and_undo_returns_them,
    a_conflict_refuses_everything_until_each_file_has_a_choice,
    a_restore_that_a_crash_left_unfinished_is_rolled_back_at_the_next_start,
    expired_checkpoints_say_so_and_touch_nothing,
    deleting_the_family_leaves_no_file_contents,
);

/// A turn in which the agent runs one command.
async fn shell(app: &TestApp, session: &Session, command: &str) -> Value {
    app.mock.push(bash(command));
    app.mock.push(Scripted::text("Done."));
    let turn = session.run(command).await;
    assert_eq!(items("call", &turn)[0]["status"], "done", "{turn}");
    turn
}

async fn restore(session: &Session, before_turn: u32, choices: Value) -> Reply {
    session.post("/forks", json!({ "before_turn": before_turn, "restore_files": true, "choices": choices })).await
}

async fn undo(app: &TestApp, restored: &Value, choices: Value) -> Reply {
    app.post(&format!("/api/restores/{}/undo", restored["restore_id"].as_str().unwrap()), json!({ "choices": choices }))
        .await
}

/// Path, kind, lines added and lines removed.
fn listed(files: &Value) -> Vec<String> {
    let line = |file: &Value| {
        format!("{} {} +{} -{}", file["path"], file["kind"], file["added"], file["removed"]).replace('"', "")
    };
    files.as_array().unwrap().iter().map(|file| line(file.get("change").unwrap_or(file))).collect()
}

async fn a_restore_takes_back_shell_changes_and_undo_returns_them(db: Db) {
    let app = TestApp::on(db).await;
    let path = |name: &str| app.path("project").join(name);
    let mode = |name| std::fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
    app.write("crlf.txt", "one\r\ntwo\r\n");
    app.write("image.bin", [0, 159, 146, 150]);
    app.write("run.sh", "true\n");
    std::fs::set_permissions(path("run.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    let session = app.session().await;
    shell(&app, &session, "echo kept > first.txt").await;
    let turn =
        shell(&app, &session, "echo new > crlf.txt; rm image.bin; chmod 600 run.sh; mkdir -p a/b; echo made > a/b/c")
            .await;
    shell(&app, &session, "echo more >> crlf.txt").await;
    app.write("mine.txt", "the user's");

    assert_eq!(
        listed(&turn["files"]["files"]),
        ["a/b/c created +1 -0", "crlf.txt modified +1 -2", "image.bin deleted +0 -0", "run.sh modified +0 -0"]
    );
    assert_eq!(
        listed(&session.get("/changes").await.ok()["files"])[1..3],
        ["crlf.txt modified +2 -2", "first.txt created +1 -0"]
    );
    assert_eq!(session.get("/changes/diff?turn=2&path=run.sh").await.ok()["modes"], json!([0o755, 0o600]));
    let preview = session.get("/restores/preview?before_turn=2").await.ok();
    assert_eq!(
        listed(&preview["files"]),
        ["a/b/c deleted +0 -1", "crlf.txt modified +2 -2", "image.bin created +0 -0", "run.sh modified +0 -0"]
    );
    assert_contains(&session.get("/restores/preview/diff?before_turn=2&path=crlf.txt").await.ok()["html"], "more");
    assert_eq!(app.read("crlf.txt").unwrap(), "new\nmore\n");

    let restored = restore(&session, 2, json!([])).await.ok();

    assert_eq!(app.open(restored["id"].as_str().unwrap()).turns().await.len(), 1);
    assert_eq!(
        (app.read("crlf.txt").unwrap().as_str(), mode("run.sh"), path("a").exists()),
        ("one\r\ntwo\r\n", 0o755, false)
    );
    assert_eq!(std::fs::read(path("image.bin")).unwrap(), [0, 159, 146, 150]);
    assert_eq!([app.read("first.txt").unwrap(), app.read("mine.txt").unwrap()], ["kept\n", "the user's"]);
    assert_eq!(session.get("/restores/latest").await.ok()["files"], 4);

    assert_eq!(undo(&app, &restored, json!([])).await.ok()["session_id"], session.id);
    assert_eq!(
        (app.read("crlf.txt").unwrap().as_str(), mode("run.sh"), path("image.bin").exists()),
        ("new\nmore\n", 0o600, false)
    );
    assert_eq!(app.read("a/b/c").unwrap(), "made\n");
    assert_contains(undo(&app, &restored, json!([])).await.refused(409), "has been undone");
}

async fn a_conflict_refuses_everything_until_each_file_has_a_choice(db: Db) {
    let app = TestApp::on(db).await;
    let contents = || ["between", "clean", "since"].map(|name| app.read(name).unwrap_or_default());
    let session = app.session().await;
    shell(&app, &session, "for name in between clean since; do echo agent > $name; done").await;
    app.write("between", "agent\nuser\n");
    shell(&app, &session, "echo agent again >> between").await;
    app.write("since", "user\n");
    let before = contents();

    assert_contains(restore(&session, 1, json!([])).await.refused(409), "between, since");
    let files = session.get("/restores/preview?before_turn=1").await.ok()["files"].take();
    assert_eq!(
        [&files[0]["conflict"], &files[1]["conflict"], &files[2]["conflict"]],
        [&json!("in_between"), &json!(null), &json!("since")]
    );
    let choices = |files: &Value| json!([{ "path": "between" }, { "path": "since", "overwrite": files[2]["seen"] }]);
    restore(&session, 1, json!([{ "path": "between" }])).await.refused(409);
    assert_eq!((contents(), app.database.count("sessions").await), (before.clone(), 1));

    app.write("since", "saved after the preview\n");
    restore(&session, 1, choices(&files)).await.refused(409);
    let files = session.get("/restores/preview?before_turn=1").await.ok()["files"].take();
    let restored = restore(&session, 1, choices(&files)).await.ok();
    assert_eq!(contents(), [before[0].as_str(), "", ""]);

    app.write("clean", "typed after the restore");
    undo(&app, &restored, json!([])).await.refused(409);
    undo(&app, &restored, json!([{ "path": "clean" }])).await.ok();
    assert_eq!(contents(), [before[0].as_str(), "typed after the restore", "saved after the preview\n"]);
}

#[tokio::test]
async fn what_the_user_saves_while_the_agent_waits_is_not_the_agents() {
    let app = TestApp::new().await;
    let survey = json!({ "mode": "compact", "questions": [{ "id": "a", "question": "Go on?", "kind": "boolean" }] });
    app.mock.push(bash("touch one").call("do_a_survey", survey));
    app.mock.push(Scripted::text("Thinking").call("bash", json!({ "command": "touch two" })).hold());
    app.mock.push(Scripted::text("Done."));
    let session = app.session().await;
    let survey_id = session.run("Go").await["survey"]["id"].take();
    app.write("during the survey", "");
    session.post("/answers", json!({ "survey_id": survey_id })).await.ok();
    session.turn_when(1, |turn| turn["reply"] == "Thinking").await;
    app.write("during the thinking", "");
    app.mock.release();

    assert_eq!(listed(&session.ended(1).await["files"]["files"]), ["one created +0 -0", "two created +0 -0"]);
}

#[tokio::test]
async fn what_the_user_saves_while_a_command_runs_is_not_the_agents() {
    let app = TestApp::new().await;
    ["edited", "removed"].iter().for_each(|name| app.write(name, "old"));
    let command = "cat edited; touch started; until test -e new; do sleep 0.01; done";
    app.mock.push(bash(command));
    app.mock.push(Scripted::text("Done."));
    let session = app.session().await;
    session.send("Go").await;
    wait_until("the command", async || app.read("started")).await;
    std::fs::remove_file(app.path("project/removed")).unwrap();
    ["edited", "new"].iter().for_each(|name| app.write(name, "mine"));

    assert_eq!(listed(&session.ended(1).await["files"]["files"]), ["started created +0 -0"]);
    restore(&session, 1, json!([])).await.ok();
    let left = ["edited", "new", "removed", "started"].map(|name| app.read(name));
    assert_eq!(left, [Some("mine".into()), Some("mine".into()), None, None]);
}

#[tokio::test]
async fn a_file_that_the_agent_made_in_what_became_a_dependency_directory_is_not_deleted() {
    let app = TestApp::new().await;
    let session = app.session().await;
    shell(&app, &session, "mkdir env; echo made > env/local.toml; echo made > plain").await;
    app.write("env/pyvenv.cfg", "");

    let preview = session.get("/restores/preview?before_turn=1").await.ok();
    assert_eq!(listed(&preview["files"]), ["plain deleted +0 -1"]);
    assert_contains(&preview["gaps"], "env/local.toml");
    restore(&session, 1, json!([])).await.ok();
    assert_eq!([app.read("env/local.toml"), app.read("plain")], [Some("made\n".into()), None]);
}

#[tokio::test]
async fn credentials_in_the_workspace_never_reach_a_checkpoint() {
    let app = TestApp::new().await;
    std::fs::write(app.path("home/.netrc"), "password old").unwrap();
    let home = app.post("/api/workspaces", json!({ "path": app.path("home") })).await.ok();
    let session = app.new_session(json!({ "workspace_id": home["id"], "permission": "full" })).await;
    let turn = shell(&app, &session, "echo password new > .netrc; touch plain").await;
    assert_eq!(listed(&turn["files"]["files"]), ["plain created +0 -0"]);
}

#[tokio::test]
async fn another_sessions_change_is_a_conflict_and_its_running_turn_a_refusal() {
    let app = TestApp::new().await;
    let (ours, theirs) = (app.session().await, app.session().await);
    shell(&app, &ours, "echo ours > a; echo ours > b").await;
    shell(&app, &ours, "echo ours > c").await;
    shell(&app, &theirs, "echo theirs >> a").await;
    assert_eq!(restore(&ours, 1, json!([])).await.body["error"]["code"], "file_conflict");

    app.mock.push(Scripted::text("Busy").hold());
    theirs.send("Go").await;
    theirs.turn_when(2, |turn| turn["reply"] == "Busy").await;
    assert_eq!(ours.get("/restores/preview?before_turn=2").await.ok()["busy"], true);
    assert_contains(restore(&ours, 2, json!([])).await.refused(409), "A turn is running");
    assert!(app.read("c").is_some());
}

#[tokio::test]
async fn a_rerun_starts_on_the_restored_files_and_versions_bring_their_own() {
    let app = TestApp::new().await;
    app.write("a", "base\n");
    let first = app.session().await;
    shell(&app, &first, "echo shared > shared").await;
    shell(&app, &first, "echo first >> a; touch only-first").await;
    app.mock.push(bash("echo second >> a; touch only-second"));
    app.mock.push(Scripted::text("Done."));
    let state = || ["a", "shared", "only-first", "only-second"].map(|name| app.read(name).unwrap_or("none".into()));

    let second = first.fork(json!({ "before_turn": 2, "restore_files": true, "rerun": true })).await;
    second.ended(2).await;
    assert_eq!(state(), ["base\nsecond\n", "shared\n", "none", ""]);

    let switch =
        async |from: &Session, to: &Session| from.post("/restores", json!({ "goal": { "version": to.id } })).await;
    assert_eq!(switch(&second, &first).await.ok()["session_id"], first.id);
    assert_eq!(state(), ["base\nfirst\n", "shared\n", "", "none"]);
    switch(&first, &second).await.ok();
    assert_eq!(state(), ["base\nsecond\n", "shared\n", "none", ""]);
    switch(&first, &app.session().await).await.refused(404);

    second.post("/restores", json!({ "goal": { "before_turn": 1 } })).await.ok();
    assert_eq!((state(), second.turns().await.len()), (["base\n", "none", "none", "none"].map(String::from), 2));
    let members = first.get("/family").await.ok()["members"].take();
    assert_eq!(
        (&members[1]["parent_id"], &members[1]["opening"]),
        (&json!(first.id), &json!("echo first >> a; touch only-first"))
    );
}

#[tokio::test]
async fn what_is_not_covered_is_named_and_never_deleted() {
    let app = TestApp::new().await;
    app.write("notes.log", "there from the start");
    app.mock.push(Scripted::calling("write", json!({ "path": "node_modules/a.js", "content": "KEY=1" })));
    let session = app.session().await;
    let turn = shell(&app, &session, "echo '*.log' > .gitignore").await;
    assert!(
        turn["files"]["gaps"]
            .as_array()
            .unwrap()
            .contains(&json!({ "reason": "excluded", "path": "node_modules/a.js" })),
        "{turn}"
    );

    assert_contains(&session.get("/restores/preview?before_turn=1").await.ok()["gaps"], "node_modules/a.js");
    restore(&session, 1, json!([])).await.ok();

    assert_eq!(
        [app.read("node_modules/a.js"), app.read("notes.log"), app.read(".gitignore")],
        [Some("KEY=1".into()), Some("there from the start".into()), None]
    );
}

async fn a_restore_that_a_crash_left_unfinished_is_rolled_back_at_the_next_start(db: Db) {
    let mut app = TestApp::on(db).await;
    app.write("a", "old a");
    app.write("b", "old b");
    let session = app.session().await;
    shell(&app, &session, "printf 'new a' > a; printf 'new b' > b").await;
    session.post("/restores", json!({ "goal": { "before_turn": 1 } })).await.ok();
    // The state after a crash between the two renames.
    app.kill().await;
    app.write("b", "new b");
    app.database.execute("UPDATE restores SET state = 'applying'").await.unwrap();

    app.restart().await;

    assert_eq!([app.read("a").unwrap(), app.read("b").unwrap()], ["new a", "new b"]);
    assert_eq!(app.database.count("restores").await, 0);
    restore(&session, 1, json!([])).await.ok();
    assert_eq!(app.read("b").unwrap(), "old b");
}

async fn expired_checkpoints_say_so_and_touch_nothing(db: Db) {
    let mut app = TestApp::on(db).await;
    app.write("a", "old");
    let session = app.session().await;
    shell(&app, &session, "echo new > a; echo made > b").await;
    app.database.execute("UPDATE blob_holds SET created_at = 0").await.unwrap();
    app.crash_and_restart().await;
    wait_until("the contents to expire", async || (app.database.count("blobs").await == 0).then_some(())).await;

    assert_eq!(session.get("/restores/preview?before_turn=1").await.ok()["files"][0]["conflict"], "expired");
    assert_contains(session.get("/changes/diff?path=a").await.refused(409), "retention");
    assert_contains(restore(&session, 1, json!([])).await.refused(409), "has expired");
    assert_eq!([app.read("a").unwrap(), app.read("b").unwrap()], ["new\n", "made\n"]);
    restore(&session, 1, json!([{ "path": "a" }])).await.ok();
    assert_eq!([app.read("a"), app.read("b")], [Some("new\n".into()), None]);
}

async fn deleting_the_family_leaves_no_file_contents(db: Db) {
    let app = TestApp::on(db).await;
    let session = app.session().await;
    shell(&app, &session, "echo made > a").await;
    let restored = restore(&session, 1, json!([])).await.ok();
    let fork = app.open(restored["id"].as_str().unwrap());

    session.delete().await;
    assert_eq!(undo(&app, &restored, json!([])).await.ok()["session_id"], fork.id);
    assert_eq!(app.read("a").unwrap(), "made\n");

    fork.delete().await;
    assert_eq!((app.database.count("blobs").await, app.database.count("restores").await), (0, 0));
}
