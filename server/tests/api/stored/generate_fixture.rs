//! Writes the fixtures by driving a server through its API. Run it once per schema version, with the released binary:
//!
//! `SWITCHBACK_BIN=/path/to/switchback scripts/test rust --test api generate_fixture -- --ignored`

use reqwest::Method;

use super::PASSWORD;
use super::fixture::save_fixture;
use crate::search::places;
use crate::support::*;

const EVENT_KIND_COUNT: i64 = 15;

#[tokio::test]
#[ignore = "writes the fixtures of the binary's schema version"]
async fn generate_fixture() {
    generate_for_database(Db::Sqlite).await;
    generate_for_database(Db::postgres()).await;
}

async fn generate_for_database(db: Db) {
    let mut app = TestApp::unstarted(db).await;
    // The server stores the workspace's canonical path, which must say nothing about this machine.
    let workspace = tempfile::Builder::new().prefix("switchback-fixture-").tempdir_in("/tmp").unwrap();
    std::fs::remove_dir(app.path("project")).unwrap();
    std::fs::create_dir(workspace.path().join("project")).unwrap();
    std::os::unix::fs::symlink(workspace.path().join("project"), app.path("project")).unwrap();
    app.write("AGENTS.md", "Use tabs.");
    app.write("notes.md", "first\r\n");
    app.write("src/cart.py", "total = sum(items)\n");
    app.mock.respond_to_auxiliary_with(|_| Scripted::text("The gist."));
    app.start().await;

    let model = app.add_provider("compatible", Dialect::Chat, json!({ "id": "m", "images": true })).await;
    let create_session = async |app: &TestApp, title: &str| {
        let session = app.new_session(json!({ "model": model })).await;
        session.patch(json!({ "title": title })).await.ok();
        session
    };
    let stored = create_session(&app, "Stored").await;
    write_history(&app, &stored).await;
    fork_and_delete(&app, &create_session(&app, "Deleted").await).await;
    add_team(&mut app, &stored).await;
    leave_survey_waiting(&app, &create_session(&app, "Survey").await).await;
    leave_approval_waiting(&app, &create_session(&app, "Approval").await).await;
    leave_reply_streaming(&app, &create_session(&app, "Interrupted").await).await;
    add_mcp_servers(&app).await;
    app.set_settings(json!({ "max_chips": 3, "default_model": model })).await;
    // A search brings the index up to date.
    assert_eq!(places(&app, "改好").await, "Stored#1");

    // A crash leaves more behind than a shutdown: leases, partial output and jobs.
    app.kill().await;
    assert_coverage(&app.database).await;
    save_fixture(&app).await;
}

/// Five turns, a restore that was undone, and a restore that can still be undone.
async fn write_history(app: &TestApp, session: &Session) {
    ask_and_suggest(app, session).await;
    steer_and_delegate(app, session).await;
    session.run("/compact").await;
    app.mock.push(Scripted::error(402, "No credit."));
    session.run("Fail").await;
    app.mock.push(bash("echo last > notes.md"));
    app.mock.push(Scripted::text("Replaced."));
    session.run("Replace the notes").await;

    let restore = json!({ "before_turn": 5, "restore_files": true });
    let restore_id = session.fork(restore.clone()).await.get("/restores/latest").await.ok()["id"].take();
    app.post(&format!("/api/restores/{}/undo", restore_id.as_str().unwrap()), json!({})).await.ok();
    session.fork(restore).await;
}

pub async fn ask_and_suggest(app: &TestApp, session: &Session) {
    let questions =
        json!([{ "id": "style", "question": "Which?", "options": [{ "label": "Tabs" }, { "label": "Spaces" }] }]);
    let actions = json!([{ "angle": "standard", "label": "Add a test", "recommended": true }]);
    app.mock.push(Scripted::calling("do_a_survey", json!({ "mode": "compact", "questions": questions })));
    app.mock.push(
        Scripted::calling("todo", json!({ "items": [{ "text": "Edit", "status": "done" }] }))
            .call("edit", json!({ "path": "notes.md", "old_text": "first", "new_text": "second" })),
    );
    app.mock.push(Scripted::text("改好了").reasoning("Hmm.").call("suggest_actions", json!({ "actions": actions })));
    let attachments = [app.upload("shot.png", PNG).await.ok(), app.upload("log.txt", "Attached 字").await.ok()];
    session.post("/prompts", json!({ "text": "Tidy @notes.md", "attachments": attachments })).await.ok();
    let survey_id = session.settled(1).await["survey"]["id"].take();
    let answers = json!([{ "id": "style", "selected": ["Tabs"] }]);
    session.post("/answers", json!({ "survey_id": survey_id, "answers": answers })).await.ok();
    session.ended(1).await;
}

pub async fn steer_and_delegate(app: &TestApp, session: &Session) {
    app.mock.push(Scripted::text("Looking").hold());
    app.mock.push(Scripted::calling("task", json!({ "description": "Make it", "prompt": "Make the file." })));
    app.mock
        .push(Scripted::calling("bash", json!({ "command": "printf 'a\\0b' > made.bin", "outside_sandbox": true })));
    app.mock.push(Scripted::text("It is made."));
    app.mock.push(Scripted::text("word ".repeat(1_200)));
    session.send("Look around").await;
    session.turn_when(2, |turn| turn["reply"] == "Looking").await;
    session.post("/prompts", json!({ "text": "Hand it over", "steer": true })).await.ok();
    app.mock.release();
    session.decide(&session.settled(2).await, "allow", None).await;
}

/// Leaves an archived fork whose only turn is stored in a deleted session.
async fn fork_and_delete(app: &TestApp, session: &Session) {
    app.mock.push(Scripted::text("Inherited."));
    session.run("Outlive the parent").await;
    let fork = session.fork(json!({ "before_turn": 2 })).await;
    fork.patch(json!({ "title": "Orphan", "archived": true })).await.ok();
    session.delete().await;
}

/// Restarts the server with `--team` to add an admin, a member who can read `shared`, and an unused invite.
async fn add_team(app: &mut TestApp, shared: &Session) {
    app.shut_down().await;
    app.env.insert("SWITCHBACK_TEAM", "1".into());
    let (mut server, line) = app.spawn().await;
    app.set_url(Api::url_in(&line));
    let join = async |code: &str, name: &str| {
        let form = json!({ "code": code, "name": name, "password": PASSWORD });
        app.with_token(None).post("/api/auth/join", form).await.ok();
    };
    let create_invite = async || app.post("/api/team/invites", json!({})).await.ok()["secret"].take();

    join(line.split_once("/?invite=").unwrap().1.split(' ').next().unwrap(), "Admin").await;
    join(create_invite().await.as_str().unwrap(), "Member").await;
    create_invite().await;
    let member_id: String = app.database.fetch_column("SELECT id FROM users WHERE name = 'Member'").await.remove(0);
    shared.post("/shares", json!({ "user_id": member_id, "role": "viewer" })).await.ok();

    server.kill().await.unwrap();
    app.env.remove("SWITCHBACK_TEAM");
    app.restart().await;
}

/// Turn 2 has a checkpoint, turn 3 waits for a survey, and a prompt is queued behind it.
async fn leave_survey_waiting(app: &TestApp, session: &Session) {
    app.mock.push(Scripted::text("The codename is Juniper."));
    session.run("Pick a codename").await;
    app.mock.push(Scripted::calling("edit", json!({ "path": "src/cart.py", "old_text": "sum", "new_text": "max" })));
    app.mock.push(Scripted::text("Edited."));
    session.run("Change the total").await;

    // The API allows 30 days, but the survey must stay answerable for as long as the fixture is used. Setting the
    // largest storable timeout (136 years) makes the server itself write that expiry, so the log is never edited.
    let settings = json!({ "survey_timeout_secs": u32::MAX });
    app.database.execute(&format!("UPDATE users SET settings = '{settings}' WHERE id = 'owner'")).await.unwrap();
    let options = json!([{ "label": "Euros" }, { "label": "Dollars" }]);
    let questions = json!([{ "id": "currency", "question": "Which currency?", "options": options }]);
    app.mock.push(Scripted::calling("do_a_survey", json!({ "mode": "inline", "questions": questions })));
    let expires_at = session.run("Format the total").await["survey"]["expires_at"].as_i64().unwrap();
    assert!(expires_at > i64::from(u32::MAX) * 1_000, "the server shortened the survey timeout");
    session.send("Then add a test").await;
}

async fn leave_approval_waiting(app: &TestApp, session: &Session) {
    app.mock.push(outside_sandbox("echo approved > approved.txt"));
    assert_eq!(session.run("Leave the sandbox").await["status"], "waiting");
}

/// Also starts a background job.
async fn leave_reply_streaming(app: &TestApp, session: &Session) {
    app.mock.push(Scripted::calling("bash", json!({ "command": "sleep 60", "background": true })));
    app.mock.push(Scripted::text("Halfway").hold());
    session.send("Start a job").await;
    let is_saved = async || (app.database.count("partials WHERE deltas LIKE '%Halfway%'").await > 0).then_some(());
    wait_until("the partial reply to be saved", is_saved).await;
}

/// Adds a disabled server in Settings, and consents to the workspace's `.mcp.json`.
async fn add_mcp_servers(app: &TestApp) {
    let servers = json!({ "mcpServers": { "notes": { "command": "false", "args": ["sealed-argument"] } } });
    app.post("/api/mcp/servers", json!({ "text": servers.to_string() })).await.ok();
    app.call(Method::PATCH, "/api/mcp/servers/notes", json!({ "enabled": false })).await.ok();

    app.write(".mcp.json", json!({ "mcpServers": { "local": { "command": "false" } } }).to_string());
    let path = super::get_mcp_path(app).await;
    let digest = app.get(&path).await.ok()["workspace_file"]["digest"].take();
    app.call(Method::PUT, &format!("{path}/consent"), json!({ "digest": digest })).await.ok();
}

/// Fails unless the database has every event kind, and a row in every table that can keep one.
async fn assert_coverage(database: &Database) {
    assert_eq!(database.count("(SELECT DISTINCT kind FROM events) AS kinds").await, EVENT_KIND_COUNT);
    // `purges` and `search_scrubs` have rows only during a deletion, and only Postgres uses `jobs`.
    let tables_query = if database.is_postgres() {
        "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema() AND tablename <> 'purges'"
    } else {
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('purges', 'search_scrubs', 'jobs')"
    };
    for table in database.fetch_column::<String>(tables_query).await {
        assert!(database.count(&table).await > 0, "table {table} is empty");
    }
}
