//! Restores as three-way merges, their history, and what they do about jobs and other sessions.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

on_both_databases!(
    distant_edits_survive_a_restore_and_its_undo,
    overlapping_edits_are_resolved_per_hunk,
    an_overwritten_edit_stays_reachable_after_later_switches,
    running_jobs_are_named_and_stopped_before_files_change,
    a_waiting_session_does_not_block_a_restore_and_a_running_one_is_named,
    an_unattributed_change_needs_a_choice,
    the_history_is_paged_newest_first,
    a_secret_file_is_resolved_whole_and_never_shown,
);

async fn run_command(app: &TestApp, session: &Session, command: &str) {
    app.mock.push(bash(command));
    app.mock.push(Scripted::text("Done."));
    let turn = session.run(command).await;
    assert_eq!(items("call", &turn)[0]["status"], "done", "{turn}");
}

async fn restore_files(session: &Session, before_turn: u32, choices: Value) -> Reply {
    session.post("/restores", json!({ "goal": { "before_turn": before_turn }, "choices": choices })).await
}

async fn get_preview(session: &Session) -> Value {
    session.get("/restores/preview?before_turn=1").await.ok()
}

fn get_restore_path(restored: &Value, suffix: &str) -> String {
    format!("/api/restores/{}/{suffix}", restored["restore_id"].as_str().unwrap())
}

fn replace_text(app: &TestApp, path: &str, old: &str, new: &str) {
    app.write(path, app.read(path).unwrap().replacen(old, new, 1));
}

async fn distant_edits_survive_a_restore_and_its_undo(db: Db) {
    let app = TestApp::on(db).await;
    let path = app.path("project/legacy.txt");
    // Latin-1, CRLF and no final newline.
    let build_content = |[first, middle, last]: [&str; 3]| {
        let filler = b"\r\ncaf\xe9".repeat(200);
        [first.as_bytes(), &filler, b"\r\n", middle.as_bytes(), &filler, b"\r\n", last.as_bytes()].concat()
    };
    app.write("legacy.txt", build_content(["first", "middle", "last"]));
    let session = app.session().await;
    run_command(&app, &session, "LC_ALL=C sed -i s/first/agent/ legacy.txt").await;
    app.write("legacy.txt", build_content(["agent", "between", "last"]));
    run_command(&app, &session, "LC_ALL=C sed -i s/agent/again/ legacy.txt").await;
    app.write("legacy.txt", build_content(["again", "between", "after"]));
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o750)).unwrap();

    let file = get_preview(&session).await["files"][0].take();
    assert_eq!(json!([file["conflict"], file["is_merged"], file["change"]["added"]]), json!([null, true, 1]));
    let diff = session.get("/restores/preview/diff?before_turn=1&path=legacy.txt").await.ok()["html"].to_string();
    assert!(diff.contains("first") && !diff.contains("between"), "{diff}");
    let restored = restore_files(&session, 1, json!([])).await.ok();
    assert_eq!(std::fs::read(&path).unwrap(), build_content(["first", "between", "after"]));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);

    app.write("legacy.txt", build_content(["first", "between", "later"]));
    app.post(&get_restore_path(&restored, "undo"), json!({})).await.ok();
    assert_eq!(std::fs::read(&path).unwrap(), build_content(["again", "between", "later"]));
}

async fn overlapping_edits_are_resolved_per_hunk(db: Db) {
    let app = TestApp::on(db).await;
    app.write("f", "1\n2\n3\n4\n5\n6\n7\n");
    let session = app.session().await;
    run_command(&app, &session, "sed -i 's/1/one/; s/3/three/; s/5/five/' f").await;
    let edited = "mine 1\n2\nmine 3\n4\nfive\n6\nmine 7\n";
    app.write("f", edited);

    let file = get_preview(&session).await["files"][0].take();
    let ids = [0, 1].map(|index| &file["hunks"][index]["id"]);
    let expected = json!([
        { "id": ids[0], "line_number": 1, "context_before": "", "kept": "mine 1\n", "restored": "1\n", "context_after": "2\nmine 3\n" },
        { "id": ids[1], "line_number": 3, "context_before": "mine 1\n2\n", "kept": "mine 3\n", "restored": "3\n", "context_after": "4\n5\n" },
    ]);
    assert_eq!((&file["conflict"], &file["hunks"]), (&json!("since"), &expected));
    let hunks = json!([{ "id": ids[0], "overwrite": false }, { "id": ids[1], "overwrite": true }]);
    restore_files(&session, 1, json!([])).await.refused(409);
    restore_files(&session, 1, json!([{ "path": "f", "hunks": [hunks[0]] }])).await.refused(409);
    restore_files(&session, 1, json!([{ "path": "f", "hunks": hunks, "overwrite": file["seen"] }])).await.refused(422);
    replace_text(&app, "f", "mine 3", "saved after the preview");
    restore_files(&session, 1, json!([{ "path": "f", "hunks": hunks }])).await.refused(409);
    app.write("f", edited);

    let restored = restore_files(&session, 1, json!([{ "path": "f", "hunks": hunks }])).await.ok();
    assert_eq!(app.read("f").unwrap(), "mine 1\n2\n3\n4\n5\n6\nmine 7\n");
    app.post(&get_restore_path(&restored, "undo"), json!({})).await.ok();
    assert_eq!(app.read("f").unwrap(), edited);
}

async fn an_overwritten_edit_stays_reachable_after_later_switches(db: Db) {
    let app = TestApp::on(db).await;
    app.write("f", "original\n");
    let first = app.session().await;
    run_command(&app, &first, "echo agent > f").await;
    app.write("f", "irreplaceable\n");
    let choices = json!([{ "path": "f", "overwrite": get_preview(&first).await["files"][0]["seen"] }]);
    let restored =
        first.post("/forks", json!({ "before_turn": 1, "restore_files": true, "choices": choices })).await.ok();
    let second = app.open(restored["id"].as_str().unwrap());
    run_command(&app, &second, "echo second > later.txt").await;
    let switched = second.post("/restores", json!({ "goal": { "version": first.id } })).await.ok();
    let returned = first.post("/restores", json!({ "goal": { "version": second.id } })).await.ok();
    assert_eq!(app.read("f").unwrap(), "original\n");

    // The history belongs to the checkout, so any of its sessions lists and undoes every entry.
    let other = app.session().await;
    let history = other.get("/restores").await.ok()["restores"].take();
    let summarize = |entry: &Value| json!([entry["id"], entry["overwritten_count"]]);
    assert_eq!(
        Vec::from_iter(history.as_array().unwrap().iter().map(summarize)),
        [(&returned, 0), (&switched, 0), (&restored, 1)].map(|(reply, count)| json!([reply["restore_id"], count]))
    );
    let files = app.get(&get_restore_path(&restored, "files")).await.ok();
    assert_eq!((&files["files"][0]["path"], &files["overwritten_paths"]), (&json!("f"), &json!(["f"])));
    assert_contains(&app.get(&get_restore_path(&restored, "diff?path=f")).await.ok()["html"], "irreplaceable");
    app.get(&get_restore_path(&restored, "diff?path=later.txt")).await.refused(404);

    let undone = other.post("/restores", json!({ "goal": { "undo": restored["restore_id"] } })).await.ok();
    assert_eq!(undone["session_id"], first.id);
    assert_eq!([app.read("f"), app.read("later.txt")], [Some("irreplaceable\n".into()), None]);
    assert_eq!(other.get("/restores").await.ok()["restores"][3]["is_undone"], true);
}

async fn running_jobs_are_named_and_stopped_before_files_change(db: Db) {
    let app = TestApp::on(db).await;
    app.write("f", "original\n");
    let (session, other) = (app.session().await, app.session().await);
    run_command(&app, &session, "echo agent > f").await;
    let command = "while true; do grep -q original f && touch observed; sleep 0.01; done";
    app.mock.push(Scripted::calling("bash", json!({ "command": command, "background": true })));
    app.mock.push(Scripted::text("Started."));
    other.run("Watch the file").await;
    let is_running = async || other.get("/jobs").await.ok()[0]["running"] == true;

    assert_eq!(get_preview(&session).await["jobs"], json!([{ "session_id": other.id, "id": 1, "command": command }]));
    restore_files(&session, 2, json!([])).await.ok();
    app.write("f", "conflicting\n");
    restore_files(&session, 1, json!([])).await.refused(409);
    assert!(is_running().await, "a restore that changes nothing must not stop jobs");

    app.write("f", "agent\n");
    restore_files(&session, 1, json!([])).await.ok();
    assert!(!is_running().await);
    assert_eq!([app.read("f"), app.read("observed")], [Some("original\n".into()), None]);
}

async fn a_waiting_session_does_not_block_a_restore_and_a_running_one_is_named(db: Db) {
    let app = TestApp::on(db).await;
    let (session, other) = (app.session().await, app.session().await);
    run_command(&app, &session, "touch a").await;
    run_command(&app, &session, "touch b").await;
    app.mock.push(outside_sandbox("true"));
    app.mock.push(Scripted::text("Busy").hold());
    let waiting = other.run("Other work").await;
    assert_eq!(json!([waiting["status"], get_preview(&session).await["busy"]]), json!(["waiting", false]));
    restore_files(&session, 2, json!([])).await.ok();
    assert_eq!(app.read("b"), None);

    // An approval that arrives during a restore takes effect after it.
    app.database.execute("UPDATE restores SET state = 'applying'").await.unwrap();
    let approval_id = &items("approval", &waiting)[0]["approval"]["id"];
    other.post("/approvals", json!({ "approval_id": approval_id, "decision": "allow" })).await.ok();
    assert_eq!(get_preview(&session).await["busy"], false);
    app.database.execute("UPDATE restores SET state = 'done'").await.unwrap();
    other.turn_when(1, |turn| turn["reply"] == "Busy").await;

    assert_eq!(get_preview(&session).await["busy_session"], json!({ "id": other.id, "title": "Other work" }));
    assert_contains(restore_files(&session, 1, json!([])).await.refused(409), "“Other work”");
    assert!(app.read("a").is_some());
}

async fn an_unattributed_change_needs_a_choice(db: Db) {
    // The flag is set in an export, because whether the recorder sets it depends on the operating system.
    let source = TestApp::new().await;
    let recorded = source.session().await;
    run_command(&source, &recorded, "touch agent kept removed").await;
    let export = ["kept", "removed"].iter().fold(recorded.export().await, |export, path| {
        export.replace(
            &format!(r#""path":"{path}","after""#),
            &format!(r#""path":"{path}","is_unattributed":true,"after""#),
        )
    });
    let app = TestApp::on(db).await;
    for path in ["agent", "kept", "removed"] {
        std::fs::copy(source.path("project").join(path), app.path("project").join(path)).unwrap();
    }
    let session = app.open(app.import(&export).await.ok()["session_id"].as_str().unwrap());

    let files = get_preview(&session).await["files"].take();
    assert_eq!(
        [0, 1, 2].map(|index| files[index]["conflict"].as_str()),
        [None, Some("unattributed"), Some("unattributed")]
    );
    assert_contains(restore_files(&session, 1, json!([])).await.refused(409), "kept, removed");
    restore_files(&session, 1, json!([{ "path": "kept" }, { "path": "removed", "overwrite": files[2]["seen"] }]))
        .await
        .ok();
    assert_eq!(["agent", "kept", "removed"].map(|path| app.read(path).is_some()), [false, true, false]);
}

async fn the_history_is_paged_newest_first(db: Db) {
    let app = TestApp::on(db).await;
    let session = app.session().await;
    run_command(&app, &session, "touch a").await;
    let (mut expected, mut goal) = (Vec::new(), json!({ "before_turn": 1 }));
    for _ in 0..52 {
        expected.insert(0, session.post("/restores", json!({ "goal": goal })).await.ok()["restore_id"].take());
        goal = json!({ "undo": expected[0] });
    }

    let first = session.get("/restores").await.ok();
    let second = session.get(&format!("/restores?before={}", first["next_before"].as_str().unwrap())).await.ok();
    let entries = [&first, &second].into_iter().flat_map(|page| page["restores"].as_array().unwrap());
    assert_eq!(Vec::from_iter(entries.map(|entry| entry["id"].clone())), expected);
    assert_eq!(second["next_before"], Value::Null);
}

async fn a_secret_file_is_resolved_whole_and_never_shown(db: Db) {
    let app = TestApp::on(db).await;
    app.write(".npmrc", "token=first-value\n");
    let session = app.session().await;
    run_command(&app, &session, "sed -i s/first/second/ .npmrc").await;
    app.write(".npmrc", "token=third-value\n");

    let preview = get_preview(&session).await;
    let file = &preview["files"][0];
    assert_eq!(json!([file["conflict"], file["hunks"]]), json!(["since", []]));
    let restored = restore_files(&session, 1, json!([{ "path": ".npmrc", "overwrite": file["seen"] }])).await.ok();
    let diff = app.get(&get_restore_path(&restored, "diff?path=.npmrc")).await.ok();
    assert!(!json!([preview, diff]).to_string().contains("-value"), "{preview} {diff}");
    app.post(&get_restore_path(&restored, "undo"), json!({})).await.ok();
    assert_eq!(app.read(".npmrc").unwrap(), "token=third-value\n");
}
