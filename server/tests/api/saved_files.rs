//! Whatever a call or a job destroys is saved first, and is attributed to the session that was observed to write it.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::support::*;

on_both_databases!(
    ignored_secret_and_large_files_are_restored,
    a_crash_during_a_command_leaves_a_complete_checkpoint,
    a_jobs_changes_between_turns_are_restored,
);

/// Naming a setuid program makes an unconfined command unobserved.
const UNOBSERVED: &str = ": sudo;";
const SECRET: &str = "TOKEN=Zk3vQ9";

async fn create_session(app: &TestApp, permission: &str) -> Session {
    app.new_session(json!({ "permission": permission })).await
}

async fn run_commands(app: &TestApp, session: &Session, commands: &[&str]) -> Value {
    commands.iter().for_each(|command| app.mock.push(bash(command)));
    let mut turn = session.run("Go").await;
    while turn["status"] == "waiting" {
        turn = session.decide(&turn, "allow", None).await;
    }
    assert!(items("call", &turn).iter().all(|call| call["status"] == "done"), "{:?}", app.results());
    turn
}

async fn start_job(app: &TestApp, session: &Session, command: &str) {
    app.mock.push(Scripted::calling("bash", json!({ "command": command, "background": true })));
    assert_eq!(session.run("Start").await["status"], "completed");
}

async fn restore_files(session: &Session, before_turn: u32) {
    session.post("/restores", json!({ "goal": { "before_turn": before_turn } })).await.ok();
}

/// A shell command that blocks until the test creates `name`.
fn wait_for_file(name: &str) -> String {
    format!("until test -e {name}; do sleep 0.01; done")
}

fn list_paths(changed_files: &Value) -> Vec<&str> {
    changed_files["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect()
}

/// The path of each change in the session's log, and whether it is unattributed.
async fn list_recorded(session: &Session) -> Vec<(String, bool)> {
    let export = session.export().await;
    let lines = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let changes =
        lines.flat_map(|line| line["entry"]["event"]["files_changed"]["changes"].as_array().cloned()).flatten();
    changes.map(|change| (change["path"].as_str().unwrap().into(), change["is_unattributed"] == true)).collect()
}

fn run_as_user(app: &TestApp, script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).current_dir(app.path("project")).status().unwrap().success());
}

/// Content this short is stored verbatim by zstd.
fn contains_secret(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| contains_secret(&entry.path())),
        Err(_) => fs::read(path).is_ok_and(|bytes| bytes.windows(SECRET.len()).any(|part| part == SECRET.as_bytes())),
    }
}

async fn ignored_secret_and_large_files_are_restored(db: Db) {
    let app = TestApp::answering(db).await;
    let dump = "\0".repeat(17 << 20);
    let files = [
        (".gitignore", "data/\n.env*\n"),
        ("data/raw/survey.csv", "answers"),
        ("data/removed.csv", "rows"),
        ("dump.sql", dump.as_str()),
        (".env", SECRET),
        (".env.example", "TOKEN="),
        (".env.local", "LOCAL=1"),
        (".env.test", "TEST=1"),
    ];
    files.iter().for_each(|(path, content)| app.write(path, content));
    let session = app.session().await;
    let write = json!({ "path": ".env.test", "content": "TEST=2" });
    app.mock.push(Scripted::calling("read", json!({ "path": ".env.test" })).call("write", write));
    let command = "mv data/raw/survey.csv .; gzip -1 dump.sql; cp .env.example .env; rm -r .env.local data";
    run_commands(&app, &session, &[command]).await;

    restore_files(&session, 1).await;

    for (path, content) in files {
        assert!(app.read(path).as_deref() == Some(content), "{path}");
    }
    assert!(!app.path("project/survey.csv").exists() && !app.path("project/dump.sql.gz").exists());
    assert!(!contains_secret(&app.path("data")));
}

#[tokio::test]
async fn tracked_files_are_restored_whatever_the_rules_say() {
    for prefix in ["", UNOBSERVED] {
        let app = TestApp::answering(Db::Sqlite).await;
        let tracked = [".env.example", "node_modules/patched/index.js", "settings.local"];
        tracked.iter().for_each(|path| app.write(path, "old\n"));
        app.write("node_modules/other/index.js", "old\n");
        app.write(".gitignore", "*.local\nnode_modules\n");
        run_as_user(&app, &format!("git init -q; git add -f {}", tracked.join(" ")));
        let session = create_session(&app, "full").await;
        let command = format!("{prefix} echo new | tee {} node_modules/other/index.js", tracked.join(" "));

        assert_eq!(list_paths(&run_commands(&app, &session, &[&command]).await["files"]), tracked);
        assert_contains(&session.get("/changes/diff?path=.env.example").await.ok()["html"], "new");
        if prefix.is_empty() {
            restore_files(&session, 1).await;
            assert_eq!(tracked.map(|path| app.read(path).unwrap()), ["old\n"; 3]);
        }
    }
}

#[tokio::test]
async fn a_renamed_directory_is_restored_whole() {
    let app = TestApp::answering(Db::Sqlite).await;
    let paths = ["api/main.py", "api/.env", "api/dev.db", "api/uploads/a/photo"];
    paths.iter().for_each(|path| app.write(path, path));
    app.write(".gitignore", ".env\n*.db\nuploads/\n");
    run_as_user(&app, "git init -q; git add .");
    let session = app.session().await;
    run_commands(&app, &session, &["git mv api backend && echo changed > backend/dev.db"]).await;

    restore_files(&session, 1).await;

    assert_eq!(paths.map(|path| app.read(path).unwrap()), paths);
    assert!(!app.path("project/backend").exists());
}

#[tokio::test]
async fn writes_through_links_and_open_descriptors_are_restored() {
    let app = TestApp::answering(Db::Sqlite).await;
    let paths = ["linked", "target", "truncated"];
    paths.iter().for_each(|path| app.write(path, path));
    run_as_user(&app, "ln linked hard; ln -s target soft");
    let session = app.session().await;
    run_commands(&app, &session, &["echo 1 > hard; echo 2 > soft; python3 -c \"open('truncated', 'a').truncate(0)\""])
        .await;

    restore_files(&session, 1).await;

    assert_eq!(paths.map(|path| app.read(path).unwrap()), paths);
}

#[tokio::test]
async fn a_file_over_the_size_limit_cannot_be_destroyed() {
    let app = TestApp::answering(Db::Sqlite).await;
    app.write("data/large", "");
    let (path, size) = (app.path("project/data/large"), (256 << 20) + 1);
    File::options().write(true).open(&path).unwrap().set_len(size).unwrap();
    for permission in ["workspace", "full"] {
        app.mock.push(bash("rm data/large || echo > data/large || mv data moved"));
        create_session(&app, permission).await.run("Go").await;
        assert_contains(app.last_result(), "data/large, because no checkpoint could restore it: it is larger than 256");
        assert_eq!(path.metadata().unwrap().len(), size);
    }
}

#[tokio::test]
async fn a_full_data_disk_fails_the_write() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    fs::create_dir(app.path("data")).unwrap();
    let mount = r#"mount -t tmpfs -o size=8m tmpfs "$SWITCHBACK_DATA_DIR" && exec "$0" serve"#;
    app.start_with(app.program("unshare", &["--map-root-user", "--mount", "sh", "-c", mount, &binary()])).await;
    let content = Vec::from_iter(std::iter::repeat_with(|| fastrand::u64(..).to_le_bytes()).take(9 << 17).flatten());
    app.write("incompressible", &content);
    app.mock.push(bash("echo new > incompressible"));
    app.mock.push(Scripted::text("Done."));

    create_session(&app, "full").await.run("Go").await;

    assert_contains(app.last_result(), "No space left on device");
    assert!(fs::read(app.path("project/incompressible")).unwrap() == content);
}

async fn a_crash_during_a_command_leaves_a_complete_checkpoint(db: Db) {
    let mut app = TestApp::answering(db).await;
    for (permission, prefix) in [("workspace", ""), ("full", UNOBSERVED)] {
        [("edited", "old"), ("removed", "old"), (".env", SECRET)].iter().for_each(|(path, text)| app.write(path, text));
        let session = create_session(&app, permission).await;
        app.mock.push(bash(&format!("{prefix} echo new > edited; rm removed .env; touch started; sleep 600")));
        session.send("Go").await;
        wait_until("the command", async || app.read("started")).await;
        app.kill().await;
        assert!(!contains_secret(&app.path("data")));
        app.restart().await;

        let turn = session.ended(1).await;
        assert_eq!(list_paths(&turn["files"]), [".env", "edited", "removed", "started"]);
        assert_eq!((&turn["status"], &turn["files"]["gaps"]), (&json!("interrupted"), &json!([])));
        let files = session.get("/restores/preview?before_turn=1").await.ok()["files"].take();
        let choose = |file: &Value| json!({ "path": file["change"]["path"], "overwrite": file["seen"] });
        let choices = Vec::from_iter(files.as_array().unwrap().iter().filter(|_| prefix == UNOBSERVED).map(choose));
        session.post("/restores", json!({ "goal": { "before_turn": 1 }, "choices": choices })).await.ok();
        assert_eq!(["edited", "removed", ".env"].map(|path| app.read(path).unwrap()), ["old", "old", SECRET]);
        assert_eq!(app.read("started"), None);
    }
}

async fn a_jobs_changes_between_turns_are_restored(db: Db) {
    let mut app = TestApp::answering(db).await;
    let paths = ["first", "second", "third"];
    paths.iter().for_each(|path| app.write(path, path));
    let session = app.session().await;
    let steps = paths.map(|path| format!("{}; rm {path}", wait_for_file(&format!("remove-{path}"))));
    start_job(&app, &session, &format!("{}; sleep 600", steps.join("; "))).await;
    let trigger_removal = async |app: &TestApp, path: &str| {
        app.write(&format!("remove-{path}"), "");
        wait_until("the removal", async || app.read(path).is_none().then_some(())).await;
    };

    trigger_removal(&app, "first").await;
    assert_eq!(list_paths(&session.get("/changes").await.ok()), ["first"]);
    trigger_removal(&app, "second").await;
    assert_eq!(list_paths(&session.run("Talk").await["files"]), [""; 0]);
    trigger_removal(&app, "third").await;
    app.crash_and_restart().await;

    restore_files(&session, 2).await;
    assert_eq!(paths.map(|path| app.read(path).is_some()), [false, false, true]);
    let fork = session.fork(json!({ "before_turn": 2 })).await;
    assert_eq!(list_paths(&fork.get("/changes").await.ok()), ["first", "second"]);
    restore_files(&fork, 1).await;
    assert_eq!(paths.map(|path| app.read(path).unwrap()), paths);
    session.delete().await;
    fork.delete().await;
    assert_eq!((app.database.count("job_checkpoints").await, app.database.count("blobs").await), (0, 0));
}

#[tokio::test]
async fn versions_share_jobs_but_not_their_records() {
    let app = TestApp::answering(Db::Sqlite).await;
    let session = app.session().await;
    start_job(&app, &session, &format!("{}; touch by-job; sleep 600", wait_for_file("proceed"))).await;
    let fork = session.fork(json!({ "before_turn": 2 })).await;

    let turn = run_commands(&app, &fork, &[&format!("touch proceed; {}", wait_for_file("by-job"))]).await;

    assert_eq!(fork.get("/jobs").await.ok()[0]["running"], true);
    assert_eq!(list_paths(&turn["files"]), ["proceed"]);
    assert_eq!(list_paths(&session.get("/changes").await.ok()), ["by-job"]);
}

#[tokio::test]
async fn a_job_that_holds_a_file_open_is_recorded_in_each_turn() {
    let app = TestApp::answering(Db::Sqlite).await;
    let session = app.session().await;
    start_job(&app, &session, &format!("exec > output; echo 1; {}; echo 2; sleep 600", wait_for_file("proceed"))).await;
    wait_until("the first line", async || app.read("output").filter(|text| text == "1\n")).await;

    let turn = run_commands(&app, &session, &["touch proceed; until grep -q 2 output; do sleep 0.01; done"]).await;

    assert_eq!(list_paths(&turn["files"]), ["output", "proceed"]);
    app.delete(&session.path("/jobs/1")).await.ok();
    restore_files(&session, 2).await;
    assert_eq!(app.read("output").unwrap(), "1\n");
}

#[tokio::test]
async fn logs_and_databases_are_stored_once_per_turn_at_most() {
    let app = TestApp::answering(Db::Sqlite).await;
    let content = "x".repeat(100_000);
    // As in git, the byte order mark is not part of the first pattern, and braces are literal.
    app.write(".gitignore", "\u{feff}*.log\n*.db\n*.{txt,md}\n");
    ["server.log", "dev.db", "notes.txt"].iter().for_each(|path| app.write(path, &content));
    let session = app.session().await;
    let command = "echo line >> server.log; date +%N 1<> dev.db";
    run_commands(&app, &session, &[command, command, command, "echo line >> notes.txt"]).await;

    assert_eq!(list_recorded(&session).await, [("notes.txt".into(), false), ("dev.db".into(), false)]);
    restore_files(&session, 1).await;
    assert!(app.read("dev.db") == Some(content));
}

#[tokio::test]
async fn in_full_access_only_the_commands_own_writes_are_recorded() {
    let app = TestApp::answering(Db::Sqlite).await;
    let (session, other) = (create_session(&app, "full").await, create_session(&app, "full").await);
    app.mock.push(bash(&format!("echo own > shared; touch started; {}", wait_for_file("saved-by-user"))));
    session.send("Go").await;
    wait_until("the command", async || app.read("started")).await;
    run_commands(&app, &other, &["echo other > shared; touch other"]).await;
    app.write("saved-by-user", "mine");
    session.ended(1).await;

    assert_eq!(list_recorded(&session).await, [("shared".into(), false), ("started".into(), false)]);
    restore_files(&other, 1).await;
    assert_eq!(app.read("shared").unwrap(), "own\n");
    restore_files(&session, 1).await;
    assert_eq!([app.read("shared"), app.read("saved-by-user")], [None, Some("mine".into())]);
}

#[tokio::test]
async fn an_unobserved_commands_changes_are_unattributed_and_exclude_other_sessions() {
    let app = TestApp::answering(Db::Sqlite).await;
    let (session, other) = (create_session(&app, "full").await, app.session().await);
    app.mock.push(bash(&format!("{UNOBSERVED} touch started; {}", wait_for_file("saved-by-user"))));
    session.send("Go").await;
    wait_until("the command", async || app.read("started")).await;
    run_commands(&app, &other, &["mkdir other; touch other/file"]).await;
    app.write("saved-by-user", "mine");
    session.ended(1).await;

    assert_eq!(list_recorded(&session).await, [("saved-by-user".into(), true), ("started".into(), true)]);
}

#[tokio::test]
async fn what_a_daemon_destroys_for_a_command_is_saved() {
    let app = TestApp::answering(Db::Sqlite).await;
    app.write("removed", "old");
    let directory = tempfile::tempdir().unwrap();
    let socket_path = directory.path().join("daemon.sock");
    let listener = tokio::net::UnixListener::bind(&socket_path).unwrap();
    let session = create_session(&app, "full").await;
    let client = format!("import socket; s = socket.socket(socket.AF_UNIX); s.connect({socket_path:?}); s.recv(1)");
    let commands = [&*format!("touch own; python3 -c '{client}'")];
    let serve = async {
        let _connection = listener.accept().await.unwrap();
        fs::remove_file(app.path("project/removed")).unwrap();
    };

    tokio::join!(run_commands(&app, &session, &commands), serve);

    assert_eq!(list_recorded(&session).await, [("removed".into(), true), ("own".into(), false)]);
}
