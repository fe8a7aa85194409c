//! Every version of a conversation runs on its own files.

use crate::support::*;

on_both_databases!(
    a_prompt_restores_its_versions_files_and_undo_reverts_the_turn_too,
    a_branch_runs_on_its_own_files_unless_the_user_keeps_the_current_ones,
    a_files_only_restore_is_recorded_and_reported_to_the_model,
    a_conflict_waits_for_approval_across_a_crash,
    a_running_turn_makes_another_version_ask_and_wait,
    turns_from_format_1_move_unasked_only_if_the_files_match,
    rename_and_archive_apply_to_all_versions,
    a_job_is_shared_by_the_versions_and_ends_with_the_last,
);

/// Runs a turn in which the agent executes `command`.
async fn run_command_turn(app: &TestApp, session: &Session, command: &str) -> Value {
    app.mock.push(bash(command));
    let turn = session.run(command).await;
    assert_eq!(turn["status"], "completed", "{turn}");
    turn
}

/// Returns two versions that wrote `A` and `B` to `f` in their second turn. The files are the second one's.
async fn create_two_versions(db: Db) -> (TestApp, Session, Session) {
    let app = TestApp::answering(db).await;
    let first = app.session().await;
    run_command_turn(&app, &first, "echo base > f").await;
    run_command_turn(&app, &first, "echo A > f; touch only-a").await;
    let second = first.fork(json!({ "before_turn": 2, "restore_files": true })).await;
    run_command_turn(&app, &second, "echo B > f; touch only-b").await;
    (app, first, second)
}

/// The content of `f`, and whether `only-a` and `only-b` exist.
fn read_files(app: &TestApp) -> (String, bool, bool) {
    (app.read("f").unwrap_or_default().trim().into(), app.read("only-a").is_some(), app.read("only-b").is_some())
}

fn get_last_request(app: &TestApp) -> String {
    app.mock.requests().last().unwrap().to_string()
}

fn get_file_switch(turn: &Value) -> &Value {
    assert_eq!(turn["status"], "waiting", "{turn}");
    &items("approval", turn).pop().unwrap()["approval"]["subject"]["version_files"]
}

async fn undo_latest_restore(app: &TestApp, session: &Session) -> Value {
    let restore_id = session.get("/restores/latest").await.ok()["id"].take();
    app.post(&format!("/api/restores/{}/undo", restore_id.as_str().unwrap()), json!({})).await.ok()
}

async fn list_changed_paths(session: &Session) -> Vec<Value> {
    session.get("/changes").await.ok()["files"].as_array().unwrap().iter().map(|file| file["path"].clone()).collect()
}

async fn a_prompt_restores_its_versions_files_and_undo_reverts_the_turn_too(db: Db) {
    let (app, first, second) = create_two_versions(db).await;
    assert_eq!(first.get("/file-status").await.ok(), json!({ "differing_files": 3, "version_id": second.id }));
    assert_eq!(second.get("/file-status").await.ok(), json!({ "differing_files": 0, "version_id": null }));
    assert_eq!(read_files(&app), ("B".into(), false, true));

    run_command_turn(&app, &first, "cat f; echo A2 > f").await;
    assert_eq!(app.last_result().trim(), "A");
    assert_eq!(read_files(&app), ("A2".into(), true, false));

    assert_eq!(undo_latest_restore(&app, &first).await["session_id"], second.id);
    assert_eq!(read_files(&app), ("B".into(), false, true));

    first.run("Explain @f").await;
    assert_eq!(read_files(&app), ("A2".into(), true, false));
    assert_contains(get_messages_by_role("user", app.mock.requests().last().unwrap()).pop().unwrap(), "A2");
}

async fn a_branch_runs_on_its_own_files_unless_the_user_keeps_the_current_ones(db: Db) {
    let (app, first, second) = create_two_versions(db).await;
    let keeping = first.fork(json!({ "before_turn": 2, "restore_files": false })).await;
    run_command_turn(&app, &keeping, "echo kept >> f").await;
    assert_eq!(read_files(&app), ("B\nkept".into(), false, true));
    assert_contains(get_last_request(&app), "kept changes from another version");
    assert_contains(get_last_request(&app), "only-b");

    let branch = first.fork(json!({ "before_turn": 2 })).await;
    assert_eq!(read_files(&app), ("B\nkept".into(), false, true));
    branch.run("Go").await;
    assert_eq!(read_files(&app), ("base".into(), false, false));

    keeping.run("Go").await;
    assert_eq!(read_files(&app), ("B\nkept".into(), false, true));
    keeping.fork(json!({ "before_turn": 2 })).await.run("Go").await;
    assert_eq!(read_files(&app), ("B".into(), false, true));
    assert_eq!(second.get("/file-status").await.ok()["differing_files"], 0);
}

async fn a_files_only_restore_is_recorded_and_reported_to_the_model(db: Db) {
    let app = TestApp::answering(db).await;
    let session = app.session().await;
    run_command_turn(&app, &session, "echo base > f").await;
    run_command_turn(&app, &session, "echo A > f; touch only-a").await;
    let previous_messages = app.mock.requests().last().unwrap()["messages"].as_array().unwrap().clone();

    session.post("/restores", json!({ "goal": { "before_turn": 2 } })).await.ok();
    assert_eq!(list_changed_paths(&session).await, ["f"]);
    undo_latest_restore(&app, &session).await;
    assert_eq!(list_changed_paths(&session).await, ["f", "only-a"]);
    session.post("/restores", json!({ "goal": { "before_turn": 2 } })).await.ok();

    run_command_turn(&app, &session, "echo more >> f").await;
    assert_eq!(read_files(&app), ("base\nmore".into(), false, false));
    assert!(app.mock.requests().last().unwrap()["messages"].as_array().unwrap().starts_with(&previous_messages));
    session.run("Go").await;
    for notice in ["were restored from checkpoints", "are not on disk"] {
        assert_eq!(get_last_request(&app).matches(notice).count(), 1, "{notice}");
    }

    session.post("/restores", json!({ "goal": { "before_turn": 1 } })).await.ok();
    assert_eq!((app.read("f"), list_changed_paths(&session).await), (None, vec![]));
}

#[tokio::test]
async fn the_model_is_notified_of_another_sessions_restore() {
    let app = TestApp::answering(Db::Sqlite).await;
    let (writer, reader) = (app.session().await, app.session().await);
    run_command_turn(&app, &writer, "echo text > shared.txt").await;
    reader.run("Look").await;
    writer.post("/restores", json!({ "goal": { "before_turn": 1 } })).await.ok();
    reader.run("Go").await;
    assert_contains(get_last_request(&app), "shared.txt");
}

async fn a_conflict_waits_for_approval_across_a_crash(db: Db) {
    let (mut app, first, _) = create_two_versions(db).await;
    app.write("f", "mine\n");
    let request_count = app.mock.requests().len();
    let turn = first.run("Go").await;
    assert_eq!(get_file_switch(&turn)["conflicts"], json!(["f"]));

    app.crash_and_restart().await;
    assert_eq!((read_files(&app), app.mock.requests().len()), (("mine".into(), false, true), request_count));
    assert_eq!(first.decide(&turn, "allow", None).await["status"], "completed");
    assert_eq!(read_files(&app), ("A".into(), true, false));

    undo_latest_restore(&app, &first).await;
    assert_eq!(read_files(&app), ("mine".into(), false, true));
}

#[tokio::test]
async fn denying_keeps_the_current_files_for_later_turns_and_stopping_decides_nothing() {
    let (app, first, _) = create_two_versions(Db::Sqlite).await;
    app.write("f", "mine\n");
    get_file_switch(&first.run("Go").await);
    first.stop().await;
    assert_eq!(first.ended(3).await["status"], "stopped");

    let turn = first.run("Go").await;
    assert_eq!(first.decide(&turn, "deny", None).await["status"], "completed");
    assert_contains(get_last_request(&app), "kept changes from another version");
    assert_eq!(first.run("Again").await["status"], "completed");
    assert_eq!(read_files(&app), ("mine".into(), false, true));
}

async fn a_running_turn_makes_another_version_ask_and_wait(db: Db) {
    let (app, first, second) = create_two_versions(db).await;
    app.mock.push(bash("touch started; until test -e proceed; do sleep 0.01; done; echo B2 > f"));
    second.send("Go").await;
    wait_until("the command", async || app.read("started")).await;

    let turn = first.run("Go").await;
    assert_eq!(get_file_switch(&turn)["busy"], true);
    let approval_id = &items("approval", &turn)[0]["approval"]["id"];
    first.post("/approvals", json!({ "approval_id": approval_id, "decision": "allow" })).await.ok();
    first.turn_when(3, |turn| turn["status"] == "running").await;
    assert_eq!(read_files(&app), ("B".into(), false, true));

    app.write("proceed", "");
    assert_eq!(first.ended(3).await["status"], "completed");
    assert_eq!(read_files(&app), ("A".into(), true, false));
    second.run("Go").await;
    assert_eq!(read_files(&app), ("B2".into(), false, true));
}

async fn turns_from_format_1_move_unasked_only_if_the_files_match(db: Db) {
    let app = TestApp::answering(db).await;
    app.write("f", "1\n2\n3\n4\n5\n");
    let first = app.session().await;
    run_command_turn(&app, &first, "sed -i s/1/A/ f").await;
    let second = first.fork(json!({ "before_turn": 1, "restore_files": true })).await;
    run_command_turn(&app, &second, "sed -i s/1/B/ f").await;
    let as_migrated = format!(
        "UPDATE sessions SET estimated_turns = turns; UPDATE restores SET effect = NULL;
         UPDATE turn_ledgers SET reverted_turns = NULL, initial_session_id = '{}'",
        second.id
    );
    app.database.execute(&as_migrated).await.unwrap();
    assert_eq!(first.run("Go").await["status"], "completed");

    app.write("f", "A\n2\n3\n4\nmine\n");
    let turn = second.run("Go").await;
    assert_eq!(get_file_switch(&turn)["untracked"], true);
    second.decide(&turn, "allow", None).await;
    assert_eq!(app.read("f").unwrap(), "B\n2\n3\n4\nmine\n");
}

#[tokio::test]
async fn an_imported_log_moves_no_file_unasked() {
    let source = TestApp::answering(Db::Sqlite).await;
    source.write("f", "from the export\n");
    let exported = source.session().await;
    run_command_turn(&source, &exported, "rm f").await;

    let app = TestApp::answering(Db::Sqlite).await;
    let imported = app.open(app.import(&exported.export().await).await.ok()["session_id"].as_str().unwrap());
    let turn = imported.fork(json!({ "before_turn": 1 })).await.run("Go").await;
    assert_eq!((&get_file_switch(&turn)["paths"], app.read("f")), (&json!(["f"]), None));
}

#[tokio::test]
async fn the_command_line_restores_the_versions_files() {
    let (app, first, _) = create_two_versions(Db::Sqlite).await;
    run(&app, &["ask", "--session", &first.id, "Go"]).await.ok();
    assert_eq!(read_files(&app), ("A".into(), true, false));
}

#[tokio::test]
async fn a_rerun_has_its_turns_options_but_no_more_access_than_the_session() {
    let app = TestApp::answering(Db::Sqlite).await;
    let session = app.new_session(json!({ "plan_mode": true, "permission": "full" })).await;
    let original_model = session.get("").await.ok()["options"]["model"].take();
    session.run("Plan it").await;
    let model = app.add_provider("compatible", Dialect::Chat, json!({ "id": "other" })).await;
    session.patch(json!({ "plan_mode": false, "permission": "workspace", "model": model })).await.ok();

    app.mock.push(Scripted::calling("write", json!({ "path": "f", "content": "" })));
    let rerun = session.fork(json!({ "before_turn": 1, "rerun": true })).await;
    let expected = json!({ "model": original_model, "permission": "workspace", "plan_mode": true });
    assert_eq!((&rerun.ended(1).await["options"], app.read("f")), (&expected, None));
    let branch = session.fork(json!({ "before_turn": 2 })).await;
    assert_eq!(branch.get("").await.ok()["options"]["plan_mode"], false);
}

async fn rename_and_archive_apply_to_all_versions(db: Db) {
    let (app, first, second) = create_two_versions(db).await;
    let unrelated = app.session().await;
    second.patch(json!({ "title": "Parser", "archived": true, "plan_mode": true })).await.ok();

    let original = first.get("").await.ok();
    assert_eq!((&original["title"], &original["options"]["plan_mode"]), (&json!("Parser"), &json!(false)));
    assert_eq!(Vec::from_iter(app.sessions().await.iter().map(|session| &session["id"])), [&json!(unrelated.id)]);
}

#[tokio::test]
async fn a_restore_leaves_no_empty_version_behind() {
    let (app, first, second) = create_two_versions(Db::Sqlite).await;
    let list_parents = async || {
        let members = first.get("/family").await.ok()["members"].take();
        Vec::from_iter(members.as_array().unwrap().iter().map(|member| member["parent_id"].clone()))
    };
    let restored = second.fork(json!({ "before_turn": 2, "restore_files": true })).await;
    let earlier = restored.fork(json!({ "before_turn": 1, "restore_files": true })).await;
    assert_eq!(list_parents().await, [json!(null), json!(first.id), json!(second.id)]);

    undo_latest_restore(&app, &earlier).await;
    second.run("Go").await;
    assert_eq!(list_parents().await, [json!(null), json!(first.id)]);
}

async fn a_job_is_shared_by_the_versions_and_ends_with_the_last(db: Db) {
    let app = TestApp::answering(db).await;
    let first = app.session().await;
    app.mock.push(Scripted::calling("bash", json!({ "command": "echo serving; sleep 987.65", "background": true })));
    first.run("Start the server").await;
    first.run("Check it").await;
    let rerun = first.fork(json!({ "before_turn": 2, "rerun": true })).await;
    rerun.ended(2).await;
    first.delete().await;

    assert_eq!(rerun.get("/jobs").await.ok()[0]["running"], true);
    app.mock.push(Scripted::calling("job", json!({ "id": 1, "action": "read" })));
    rerun.run("Read its output").await;
    assert_eq!(items("call", &rerun.ended(3).await)[0]["status"], "done");

    rerun.delete().await;
    let is_running = || {
        let commands = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        commands
            .filter(|entry| std::fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd == app.path("project")))
            .any(|entry| std::fs::read(entry.path().join("cmdline")).is_ok_and(|line| line.ends_with(b"987.65\0")))
    };
    wait_until("the job to end", async || (!is_running()).then_some(())).await;
}

#[tokio::test]
async fn a_turn_that_waited_resumes_on_its_own_files() {
    let (app, first, second) = create_two_versions(Db::Sqlite).await;
    app.mock.push(bash("echo B2 > f"));
    app.mock.push(outside_sandbox("cat f"));
    let waiting = second.run("Go").await;
    assert_eq!(first.run("Go").await["status"], "completed");
    assert_eq!(read_files(&app), ("A".into(), true, false));

    assert_eq!(second.decide(&waiting, "allow", None).await["status"], "completed");
    assert_eq!((app.last_result().trim(), read_files(&app)), ("B2", ("B2".into(), false, true)));
}

#[tokio::test]
async fn another_conversations_job_is_stopped_only_after_approval() {
    let (app, first, _) = create_two_versions(Db::Sqlite).await;
    let other = app.session().await;
    app.mock.push(Scripted::calling("bash", json!({ "command": "sleep 600", "background": true })));
    other.run("Start the server").await;

    let turn = first.run("Go").await;
    assert_eq!(get_file_switch(&turn)["job_count"], 1);
    first.decide(&turn, "allow", None).await;
    assert_eq!(other.get("/jobs").await.ok()[0]["running"], false);
    assert_contains(get_last_request(&app), "jobs were stopped");
}

#[tokio::test]
async fn undoing_a_files_only_restore_keeps_the_later_turns() {
    let app = TestApp::answering(Db::Sqlite).await;
    let session = app.session().await;
    run_command_turn(&app, &session, "touch only-a").await;
    session.post("/restores", json!({ "goal": { "before_turn": 1 } })).await.ok();
    run_command_turn(&app, &session, "touch only-b").await;

    undo_latest_restore(&app, &session).await;
    session.run("Go").await;
    assert_eq!(read_files(&app), (String::new(), true, true));
    assert_eq!(list_changed_paths(&session).await, ["only-a", "only-b"]);
    assert_contains(get_last_request(&app), "The files match this conversation again.");
}
