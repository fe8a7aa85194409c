//! The `reason` of errors and failures, by which a client translates them.

use crate::support::*;

on_both_databases!(a_failed_turn_stores_its_reason_without_the_key);

const API_KEY: &str = "sk-a-key-that-must-stay-secret";

#[tokio::test]
async fn an_error_has_a_reason_with_its_parameters() {
    let app = TestApp::new().await;
    let expected = json!({
        "code": "not_found",
        "message": "There is no such session.",
        "reason": { "code": "not_found", "params": { "resource": "session" } },
    });
    assert_eq!(app.get("/api/sessions/missing").await.body["error"], expected);

    let session = app.session().await;
    let error = &session.post("/prompts", json!({ "text": " " })).await.body["error"];
    assert_eq!((&error["code"], &error["reason"]), (&json!("invalid"), &json!({ "code": "prompt_empty" })));

    // The JSON parser's text is not in the catalog.
    let error = &session.post("/prompts", json!({ "text": 1 })).await.body["error"];
    assert_eq!((&error["code"], error.get("reason")), (&json!("invalid"), None));
}

#[tokio::test]
async fn a_nested_message_is_the_cause() {
    let app = TestApp::new().await;
    let config = json!({ "empty": { "command": "" } }).to_string();
    let expected = json!({
        "code": "invalid",
        "message": "Line 1: The command is empty.",
        "reason": {
            "code": "mcp_config_line",
            "params": { "line": "1", "cause": "The command is empty." },
            "cause": { "code": "mcp_command_empty" },
        },
    });
    assert_eq!(app.post("/api/mcp/servers", json!({ "text": config })).await.body["error"], expected);

    let reason = &app.import(r#"{"export": {"version": 99}}"#).await.body["error"]["reason"];
    assert_eq!(reason["code"], "import_line");
    assert_eq!(reason["cause"]["code"], "import_version_unsupported");
    assert_eq!(reason["cause"]["params"]["found"], "99");
}

#[tokio::test]
async fn parameters_are_truncated_like_the_message() {
    let app = TestApp::new().await;
    let body = app.post("/api/workspaces", json!({ "path": "/x".repeat(100_000) })).await.body;
    assert_eq!(body["error"]["reason"]["code"], "directory_unreadable");
    assert!(body.to_string().len() < 10_000);
}

async fn a_failed_turn_stores_its_reason_without_the_key(db: Db) {
    let mut app = TestApp::unstarted(db).await;
    app.env.insert("OPENAI_API_KEY", API_KEY.into());
    app.start().await;
    app.mock.push(Scripted::error(401, format!("Revoked: {API_KEY}")));
    let session = app.session().await;
    session.run("Go").await;
    app.crash_and_restart().await;

    let expected = json!({
        "kind": "auth",
        "message": "Revoked: [key] (HTTP 401)",
        "reason": { "code": "provider_http_error", "params": { "detail": "Revoked: [key]", "status": "401" } },
    });
    assert_eq!(session.ended(1).await["failure"], expected);
}

#[tokio::test]
async fn an_import_keeps_a_failures_reason_unless_it_is_nested() {
    let app = TestApp::scripted(Db::Sqlite, [Scripted::error(402, "No credit.")]).await;
    let session = app.session().await;
    let reason = session.run("Go").await["failure"]["reason"].take();
    let export = session.export().await;
    let nested = export.replace(r#""reason":{"#, r#""reason":{"cause":{"code":"reply_empty"},"#);

    for (export, expected) in [(export, reason), (nested, Value::Null)] {
        let destination = TestApp::new().await;
        let imported = destination.import(&export).await.ok();
        let failure = &destination.open(imported["session_id"].as_str().unwrap()).ended(1).await["failure"];
        assert_eq!((&failure["message"], &failure["reason"]), (&json!("No credit. (HTTP 402)"), &expected));
    }
}

#[tokio::test]
async fn mcp_failures_have_a_reason_without_secrets() {
    let app = TestApp::new().await;
    app.write(".mcp.json", "{}");
    let server = json!({ "command": "sh", "args": ["-c", "echo $KEY >&2"], "env": { "KEY": API_KEY } });
    app.post("/api/mcp/servers", json!({ "text": json!({ "failing": server }).to_string() })).await.ok();
    let workspace_id = app.get("/api/bootstrap").await.ok()["workspaces"][0]["id"].take();
    let path = format!("/api/workspaces/{}/mcp", workspace_id.as_str().unwrap());
    let get_overview = async || Some(app.get(&path).await.ok()).filter(|it| it["servers"][0]["status"] != "starting");
    let overview = wait_until("the server to fail", get_overview).await;

    assert_eq!(overview["workspace_file"]["problem"], "Line 1: It names no server.");
    assert_eq!(overview["workspace_file"]["reason"]["cause"]["code"], "mcp_no_servers");
    let server = &overview["servers"][0];
    assert_eq!(server["status"]["failed"], "The server stopped before it answered.\n[hidden]");
    assert_eq!(server["reason"]["cause"]["code"], "mcp_exited_early");
    assert_eq!(server["reason"]["params"]["stderr"], "[hidden]");
}
