//! MCP servers and skills in a team.

use super::*;
use crate::mcp::{SECRET, reference};

on_both_databases!(only_an_admin_lets_an_mcp_tool_run);

async fn add_servers(admin: &Member, servers: Value) {
    admin.post("/api/mcp/servers", json!({ "text": servers.to_string() })).await.ok();
}

/// The servers of Settings, once the first is running.
async fn listed(user: &Member) -> Value {
    let servers =
        async || Some(user.get("/api/mcp").await.ok()["servers"].take()).filter(|it| it[0]["status"] == "ready");
    wait_until("the server", servers).await
}

async fn only_an_admin_lets_an_mcp_tool_run(db: Db) {
    let (app, _server, admin) = team(db).await;
    let member = admin.invite(&app, "Member").await;
    let session = member.session().await;
    session.run("Before there is any server").await;
    add_servers(&admin, json!({ "ref": reference(&app) })).await;
    listed(&admin).await;
    let echo = || app.mock.push(Scripted::calling("mcp__ref__echo", json!({ "message": "hi" })));

    echo();
    assert_eq!(session.run("Alone").await["status"], "completed");
    assert_contains(app.last_result(), "Only an admin");

    share(&session, &admin, Some("participant")).await;
    for _ in 0..2 {
        echo();
        let turn = session.run("With an admin").await;
        let verdict =
            |decision| json!({ "approval_id": items("approval", &turn)[0]["approval"]["id"], "decision": decision });
        session.post("/approvals", verdict("allow")).await.refused(403);
        admin.open(&session.id).post("/approvals", verdict("allow_kind")).await.refused(422);
        admin.open(&session.id).decide(&turn, "allow", None).await;
        assert_eq!(app.last_result(), "Echo: hi");
    }
}

#[tokio::test]
async fn servers_and_skills_are_listed_without_a_workspace() {
    let (app, _server, admin) = team(Db::Sqlite).await;
    let member = admin.invite(&app, "Member").await;
    member.delete(&format!("/api/workspaces/{}", member.workspace["id"].as_str().unwrap())).await.ok();
    let local = json!({ "command": "true", "args": ["${workspaceFolder}"] });
    add_servers(&admin, json!({ "a": reference(&app), "b": local })).await;

    let servers = listed(&member).await;
    assert_eq!((&servers[0]["target"], &servers[1]["status"]), (&json!(""), &json!("needs_workspace")));
    assert_contains(&servers[0]["tools"], "echo");
    assert!(!listed(&admin).await.to_string().contains(SECRET));

    let own_folder = member.get("/api/commands").await.ok()["own_folder"].take();
    let directory = std::path::Path::new(own_folder.as_str().unwrap()).join("commands");
    std::fs::create_dir_all(&directory).unwrap();
    std::fs::write(directory.join("mine.md"), "Do it").unwrap();
    assert_eq!(member.get("/api/commands").await.ok()["commands"][0]["name"], "mine");
    assert_eq!(admin.get("/api/commands").await.ok()["commands"], json!([]));
}

#[tokio::test]
async fn only_an_admin_sees_why_a_server_failed() {
    let (app, _server, admin) = team(Db::Sqlite).await;
    let member = admin.invite(&app, "Member").await;
    add_servers(&admin, json!({ "failing": { "command": "${UNSET_VARIABLE}" } })).await;

    let server = &admin.get("/api/mcp").await.ok()["servers"][0];
    assert_eq!(server["reason"], json!({ "code": "mcp_variable_unset", "params": { "name": "UNSET_VARIABLE" } }));
    let server = &member.get("/api/mcp").await.ok()["servers"][0];
    assert_eq!((&server["status"], server.get("reason")), (&json!({ "failed": "" }), None));
}

#[tokio::test]
async fn a_server_that_works_in_the_workspace_never_starts_in_a_members() {
    let (app, _server, admin) = team(Db::Sqlite).await;
    let member = admin.invite(&app, "Member").await;
    add_servers(&admin, json!({ "local": { "command": "sleep 600", "cwd": "${workspaceFolder}" } })).await;
    for (user, status) in [(&member, "off"), (&admin, "starting")] {
        let path = format!("/api/workspaces/{}/mcp", user.workspace["id"].as_str().unwrap());
        assert_eq!(user.get(&path).await.ok()["servers"][0]["status"], status);
    }
    admin.delete("/api/mcp/servers/local").await.ok();
}
