//! Upgrades: the current binary opens databases that a released binary wrote.

mod fixture;
pub mod generate_fixture;

use reqwest::Method;

use self::fixture::load_fixture;
use crate::search::places;
use crate::support::*;

/// Of every account in the fixtures.
const PASSWORD: &str = "correct horse battery";

on_both_databases!(
    format_1_sessions_open_whole,
    format_1_unfinished_turns_continue,
    format_1_checkpoints_are_restored,
    format_1_team_member_signs_in
);

/// The only provider is the stored one, and the mock accepts only its sealed API key.
async fn start_on_format_1(db: Db) -> TestApp {
    let mut app = TestApp::unstarted(db).await;
    load_fixture(&app, 1).await;
    app.env.retain(|name, _| !["OPENAI_BASE_URL", "SWITCHBACK_MODEL"].contains(name));
    app.mock.require_key("sk-test");
    app.mock.respond_with(|_| Scripted::text("Done."));
    app.start().await;
    app
}

async fn find_session(api: &Api, title: &str) -> Session {
    let sessions = api.sessions().await;
    let session = sessions.iter().find(|session| session["title"] == title);
    api.open(session.unwrap_or_else(|| panic!("no session has the title {title}"))["id"].as_str().unwrap())
}

async fn get_mcp_path(api: &Api) -> String {
    format!("/api/workspaces/{}/mcp", api.get("/api/bootstrap").await.ok()["workspaces"][0]["id"].as_str().unwrap())
}

/// Ends every unfinished turn, which a restore requires.
async fn finish_turns(app: &TestApp) {
    let survey = find_session(app, "Survey").await;
    let survey_id = survey.settled(3).await["survey"]["id"].take();
    let answers = json!([{ "id": "currency", "selected": ["Euros"] }]);
    survey.post("/answers", json!({ "survey_id": survey_id, "answers": answers })).await.ok();
    survey.ended(4).await;
    let approval = find_session(app, "Approval").await;
    approval.decide(&approval.settled(1).await, "allow", None).await;
    find_session(app, "Interrupted").await.ended(1).await;
}

async fn format_1_sessions_open_whole(db: Db) {
    let app = start_on_format_1(db).await;
    let session = find_session(&app, "Stored").await;

    let turns = session.turns().await;
    let statuses: Vec<_> = turns.iter().map(|turn| &turn["status"]).collect();
    assert_eq!(statuses, ["completed", "completed", "completed", "failed", "completed"]);
    assert_eq!(find_session(&app, "Stored (1)").await.turns().await, turns[..4]);
    assert_eq!((&turns[0]["prompt"], &turns[0]["reply"]), (&json!("Tidy @notes.md"), &json!("改好了")));
    assert_eq!(items("thinking", &turns[0]), ["Hmm."]);
    assert_contains(&items("survey", &turns[0])[0]["outcome"], "Tabs");
    assert_eq!((&turns[0]["chips"][0]["label"], &turns[0]["todos"][0]["text"]), (&json!("Add a test"), &json!("Edit")));
    assert_eq!(items("steer", &turns[1])[0]["text"], "Hand it over");
    assert_eq!(items("approval", &turns[1])[0]["verdict"]["decision"], "allow");
    let subagent = app.open(items("call", &turns[1])[0]["subagent"].as_str().unwrap());
    assert_eq!(subagent.ended(1).await["reply"], "It is made.");
    assert_contains(items("compaction", &turns[2])[0], "The gist.");
    assert_contains(&turns[3]["failure"]["message"], "No credit.");

    let get_attachment_path =
        |index: usize| format!("/api/attachments/{}", turns[0]["attachments"][index]["id"].as_str().unwrap());
    let image = app.request(Method::GET, &get_attachment_path(0)).send().await.unwrap();
    assert_eq!(image.bytes().await.unwrap(), PNG);
    assert_eq!(app.get(&get_attachment_path(1)).await.ok(), "Attached 字");

    let archived = app.get("/api/sessions?archived=true").await.ok()["sessions"].take();
    assert_eq!(app.open(archived[0]["id"].as_str().unwrap()).ended(1).await["reply"], "Inherited.");
    assert_eq!(places(&app, "改好").await, "Stored#1");
    assert_eq!(places(&app, "outlive").await, "Orphan#1");
    assert_eq!(session.get("/usage").await.ok()["rows"][0]["requests"], 10);

    let bootstrap = app.get("/api/bootstrap").await.ok();
    assert_eq!((&bootstrap["settings"]["max_chips"], &bootstrap["default_model"]["model"]), (&json!(3), &json!("m")));
    assert_eq!(bootstrap["workspaces"].as_array().unwrap().len(), 1);
    let mcp = app.get(&get_mcp_path(&app).await).await.ok();
    assert_contains(&mcp["servers"], "sealed-argument");
    assert_eq!(mcp["workspace_file"]["consented"], true);

    assert_eq!(session.run("Continue the upgraded session").await["reply"], "Done.");
    let request = &app.mock.requests()[0];
    assert_contains(request, "The gist.");
    assert_contains(request, "echo last > notes.md");
    assert_eq!(places(&app, "upgraded").await, "Stored#6");
}

async fn format_1_unfinished_turns_continue(db: Db) {
    let mut app = start_on_format_1(db).await;
    // The second start opens the migrated database.
    app.crash_and_restart().await;

    finish_turns(&app).await;

    let turns = find_session(&app, "Survey").await.turns().await;
    assert_eq!((&turns[2]["status"], &turns[2]["reply"]), (&json!("completed"), &json!("Done.")));
    assert_eq!((&turns[3]["prompt"], &turns[3]["reply"]), (&json!("Then add a test"), &json!("Done.")));
    let request = &app.mock.requests()[0];
    assert_eq!(get_messages_by_role("user", request), ["Pick a codename", "Change the total", "Format the total"]);
    assert_eq!(get_messages_by_role("assistant", request)[0], "The codename is Juniper.");
    assert_contains(get_messages_by_role("tool", request).last().unwrap(), "Euros");
    assert_eq!(app.read("approved.txt").unwrap(), "approved\n");
    let interrupted = find_session(&app, "Interrupted").await.ended(1).await;
    assert_eq!((&interrupted["status"], &interrupted["reply"]), (&json!("interrupted"), &json!("Halfway")));
}

async fn format_1_checkpoints_are_restored(db: Db) {
    let app = start_on_format_1(db).await;
    finish_turns(&app).await;
    assert_eq!(app.read("notes.md").unwrap(), "second\r\n");

    let restore_id = find_session(&app, "Stored (2)").await.get("/restores/latest").await.ok()["id"].take();
    app.post(&format!("/api/restores/{}/undo", restore_id.as_str().unwrap()), json!({})).await.ok();
    assert_eq!((app.read("notes.md").unwrap(), app.read("made.bin").unwrap()), ("last\n".into(), "a\0b".into()));

    find_session(&app, "Stored").await.post("/restores", json!({ "goal": { "before_turn": 1 } })).await.ok();
    assert_eq!((app.read("notes.md").unwrap().as_str(), app.read("made.bin")), ("first\r\n", None));
}

async fn format_1_team_member_signs_in(db: Db) {
    let mut app = TestApp::unstarted(db).await;
    load_fixture(&app, 1).await;
    app.env.insert("SWITCHBACK_TEAM", "1".into());
    app.start().await;
    let anonymous = app.with_token(None);

    let login = anonymous.post("/api/auth/sign-in", json!({ "name": "Member", "password": PASSWORD })).await;

    assert_eq!(login.status, 200, "{}", login.body);
    let cookie = login.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let token_request = anonymous.request(Method::POST, "/api/account/credentials").header("cookie", cookie);
    let token = Api::send(token_request.json(&json!({ "label": "tests" }))).await.ok()["secret"].take();
    let member = app.with_token(token.as_str());
    assert_eq!(member.sessions().await.len(), 1);
    let shared = find_session(&member, "Stored").await;
    assert_eq!(shared.ended(5).await["reply"], "Replaced.");
    shared.post("/prompts", json!({ "text": "A viewer cannot send this" })).await.refused(403);
}
