//! A saved secret file can be restored in its own checkout, and is readable nowhere else.

use crate::support::*;

on_both_databases!(a_secret_file_is_restored_but_never_shown, a_copy_of_a_secret_file_stays_secret);

const OLD_SECRET: &str = "token=old-secret-value\n";

async fn run_command_turn(app: &TestApp, session: &Session, command: &str) -> Value {
    app.mock.push(bash(command));
    session.run("Go").await
}

async fn restore_first_turn(session: &Session) -> Reply {
    session.post("/restores", json!({ "goal": { "before_turn": 1 } })).await
}

/// Checks the blob table, the export, and every diff of `path`.
async fn assert_hidden(app: &TestApp, session: &Session, turn: &Value, path: &str) {
    for data in app.database.fetch_column::<Vec<u8>>("SELECT data FROM blobs").await {
        let content = zstd::decode_all(data.as_slice()).unwrap_or(data);
        assert!(!String::from_utf8_lossy(&content).contains("secret-value"));
    }
    let export = session.export().await;
    assert!(!export.contains("\"blob\"") && !export.contains(blake3::hash(OLD_SECRET.as_bytes()).to_hex().as_str()));
    let (number, call_id) = (&turn["number"], items("call", turn)[0]["id"].as_str().unwrap());
    for diff in [
        session.get(&format!("/changes/diff?turn={number}&path={path}")).await.ok(),
        session.get(&format!("/restores/preview/diff?before_turn={number}&path={path}")).await.ok(),
        session.get(&format!("/turns/{number}/calls/{call_id}")).await.ok()["diffs"][0].take(),
    ] {
        assert_eq!((&diff["secret"], &diff["html"]), (&json!(true), &json!("")), "{diff}");
    }
}

async fn a_secret_file_is_restored_but_never_shown(db: Db) {
    let app = TestApp::answering(db).await;
    app.write(".npmrc", OLD_SECRET);
    let session = app.session().await;
    let turn = run_command_turn(&app, &session, "sed -i s/old/new/ .npmrc").await;
    assert_hidden(&app, &session, &turn, ".npmrc").await;

    std::fs::create_dir(app.path("other")).unwrap();
    std::fs::copy(app.path("project/.npmrc"), app.path("other/.npmrc")).unwrap();
    let workspace_id = app.post("/api/workspaces", json!({ "path": app.path("other") })).await.ok()["id"].take();
    let fork = session.fork(json!({ "before_turn": 2, "workspace_id": workspace_id })).await;
    restore_first_turn(&fork).await;
    assert_eq!(std::fs::read_to_string(app.path("other/.npmrc")).unwrap(), "token=new-secret-value\n");

    let restore_id = restore_first_turn(&session).await.ok()["restore_id"].take();
    assert_eq!(app.read(".npmrc").unwrap(), OLD_SECRET);
    app.post(&format!("/api/restores/{}/undo", restore_id.as_str().unwrap()), json!({})).await.ok();
    assert_eq!(app.read(".npmrc").unwrap(), "token=new-secret-value\n");
    assert_hidden(&app, &session, &turn, ".npmrc").await;
    TestApp::new().await.import(&session.export().await).await.ok();

    fork.delete().await;
    session.delete().await;
    wait_until("the blobs to be purged", async || (app.database.count("blobs").await == 0).then_some(())).await;
}

async fn a_copy_of_a_secret_file_stays_secret(db: Db) {
    let app = TestApp::answering(db).await;
    app.write("server.key", OLD_SECRET);
    let session = app.session().await;
    run_command_turn(&app, &session, "mv server.key notes.txt").await;

    let turn = run_command_turn(&app, &session, "rm notes.txt").await;

    assert_hidden(&app, &session, &turn, "notes.txt").await;
    restore_first_turn(&session).await.ok();
    assert_eq!(app.read("server.key").unwrap(), OLD_SECRET);
}
