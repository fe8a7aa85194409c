//! `switchback backup`, and the way back.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

on_both_databases!(a_backup_of_a_running_server_comes_back_whole, a_restore_overwrites_nothing);

async fn backup(app: &TestApp, arguments: &[&str]) -> CommandOutput {
    run(app, &[&["backup"], arguments].concat()).await
}

/// Points the app at a data folder and a database that hold nothing.
async fn move_house(app: &mut TestApp, db: &Db) {
    app.database = Database::create(db, &app.path("new-data")).await;
    app.env.insert("SWITCHBACK_DATA_DIR", app.path("new-data").display().to_string());
    app.env.insert("SWITCHBACK_DATABASE_URL", app.database.url.clone());
}

async fn a_backup_of_a_running_server_comes_back_whole(db: Db) {
    let mut app = TestApp::on(db.clone()).await;
    let model = app.add_provider("openai", Dialect::Responses, json!({ "id": "saved" })).await;
    app.mock.require_key("sk-test");
    app.mock.push(Scripted::calling("write", json!({ "path": "new.txt", "content": "new" })));
    app.mock.push(Scripted::text("Written."));
    app.mock.push(Scripted::text("Halfway").hold());
    app.mock.respond_with(|_| Scripted::text("Back again."));
    let session = app.new_session(json!({ "model": model })).await;
    let first = session.run("Write").await;
    session.send("Talk").await;
    session.send("Queued").await;
    app.mock.wait_for_requests(3).await;

    let said = backup(&app, &["../saved"]).await.ok();

    assert_contains(&said, "It holds the secret key");
    assert_contains(&said, "workspaces are not in it");
    let mode = |path: std::path::PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    let files = std::fs::read_dir(app.path("saved")).unwrap().map(|file| mode(file.unwrap().path()));
    assert_eq!((mode(app.path("saved")), files.collect()), (0o700, vec![0o600; 2]));

    session.delete().await;
    app.kill().await;
    move_house(&mut app, &db).await;
    backup(&app, &["--restore", "../saved"]).await.ok();
    app.restart().await;

    assert_eq!(session.ended(3).await["reply"], "Back again.", "the saved API key opens");
    assert_eq!(session.turns().await[0], first);
    assert_eq!(session.ended(2).await["status"], "interrupted");
    assert_eq!(session.run("New").await["number"], 4);
    session.fork(json!({ "before_turn": 1, "restore_files": true })).await;
    assert_eq!(app.read("new.txt"), None);
    assert_contains(app.database.execute("DELETE FROM events").await.unwrap_err(), "append-only");
}

async fn a_restore_overwrites_nothing(db: Db) {
    let mut app = TestApp::on(db.clone()).await;
    backup(&app, &["../saved"]).await.ok();
    let session = app.session().await;

    assert_contains(backup(&app, &["../saved"]).await.failed(), "already exists");
    assert_contains(backup(&app, &["--restore", "../saved"]).await.failed(), "already holds data");
    session.get("").await.ok();

    move_house(&mut app, &db).await;
    assert_contains(backup(&app, &["../empty"]).await.failed(), "holds no data");
    assert_contains(backup(&app, &["--restore", "../home"]).await.failed(), "is not a backup");
    assert!(!app.path("empty").exists() && !app.path("new-data").exists());

    std::fs::create_dir(app.path("new-data")).unwrap();
    std::fs::write(app.path("new-data/secret.key"), "the key of some other server").unwrap();
    assert_contains(backup(&app, &["--restore", "../saved"]).await.failed(), "another key");
    std::fs::remove_file(app.path("new-data/secret.key")).unwrap();

    let name = if app.database.is_postgres() { "postgres.dump" } else { "switchback.db" };
    let whole = std::fs::read(app.path("saved").join(name)).unwrap();
    std::fs::write(app.path("saved").join(name), &whole[..whole.len() / 2]).unwrap();
    assert_contains(backup(&app, &["--restore", "../saved"]).await.failed(), "nothing was restored");
    std::fs::write(app.path("saved").join(name), whole).unwrap();
    backup(&app, &["--restore", "../saved"]).await.ok();
}

#[tokio::test]
async fn a_backup_says_when_it_has_no_key() {
    let mut app = TestApp::new().await;
    app.shut_down().await;
    assert_contains(backup(&app, &["--without-key", "../asked"]).await.ok(), "keep the server's secret.key");
    app.env.insert("SWITCHBACK_SECRET_KEY", "a key from the environment".into());
    assert_contains(backup(&app, &["../given"]).await.ok(), "keep the value of SWITCHBACK_SECRET_KEY");
    assert!(!app.path("asked/secret.key").exists() && !app.path("given/secret.key").exists());

    move_house(&mut app, &Db::Sqlite).await;
    assert_contains(backup(&app, &["--restore", "../asked"]).await.ok(), "It had no secret key");
}
