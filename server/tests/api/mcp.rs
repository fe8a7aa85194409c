//! MCP servers, against the official reference server.

use std::process::Stdio;

use reqwest::Method;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::*;

on_both_databases!(a_tool_asks_once_per_session_and_its_server_keeps_its_secrets);

const REFERENCE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../end2end/node_modules/@modelcontextprotocol/server-everything/dist/index.js"
);
pub const SECRET: &str = "open-sesame-42";

/// The reference server over stdio. It leaves its process id in the app's `pid` file, and its input in `heard`.
pub fn reference(app: &TestApp) -> Value {
    assert!(std::fs::exists(REFERENCE).unwrap(), "run `npm ci` in end2end, or use scripts/test");
    let script = r#"echo $$ > "$0/pid"; exec node "$1" stdio < <(tee "$0/heard")"#;
    json!({ "command": "bash", "args": ["-c", script, app.path(""), REFERENCE], "env": { "GIVEN": SECRET } })
}

fn pid(app: &TestApp) -> Pid {
    Pid::from_raw(std::fs::read_to_string(app.path("pid")).unwrap().trim().parse().unwrap()).unwrap()
}

async fn ended(pid: Pid) {
    wait_until("the server's end", async || rustix::process::test_kill_process(pid).err()).await;
}

async fn paste(app: &TestApp, server: Value) {
    app.post("/api/mcp/servers", json!({ "text": json!({ "mcpServers": { "ref": server } }).to_string() })).await.ok();
    app.mock.respond_with(|_| Scripted::text("Done."));
}

async fn overview_path(app: &TestApp) -> String {
    format!("/api/workspaces/{}/mcp", app.get("/api/bootstrap").await.ok()["workspaces"][0]["id"].as_str().unwrap())
}

/// The first server, once it is no longer starting.
async fn started(app: &TestApp) -> Value {
    let path = overview_path(app).await;
    let first = async || Some(app.get(&path).await.ok()["servers"][0].take()).filter(|it| it["status"] != "starting");
    wait_until("the server", first).await
}

async fn ready(app: &TestApp, server: Value) -> Value {
    paste(app, server).await;
    let server = started(app).await;
    assert_eq!(server["status"], "ready");
    server
}

async fn with_full_access(app: &TestApp) -> Session {
    app.new_session(json!({ "permission": "full" })).await
}

/// What the model is told.
async fn call(app: &TestApp, session: &Session, tool: &str, arguments: Value) -> String {
    app.mock.push(Scripted::calling(&format!("mcp__ref__{tool}"), arguments));
    assert_eq!(session.run("Go").await["status"], "completed");
    app.last_result()
}

async fn a_tool_asks_once_per_session_and_its_server_keeps_its_secrets(db: Db) {
    let mut app = TestApp::unstarted(db).await;
    app.env.insert("UNRELATED", "not-for-children".into());
    app.start().await;
    let server = ready(&app, reference(&app)).await;
    assert_contains(&server["tools"], r#""name":"echo""#);
    assert!(!server.to_string().contains(SECRET));
    for file in std::fs::read_dir(app.path("data")).unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap_or_default()).contains(SECRET));
    }

    let session = app.session().await;
    app.mock.push(Scripted::calling("mcp__ref__get-env", json!({})));
    let turn = session.run("Go").await;
    assert_eq!(
        items("approval", &turn)[0]["approval"]["subject"],
        json!({ "mcp_tool": { "server": "ref", "tool": "get-env", "arguments": "{}" } })
    );
    session.decide(&turn, "allow_kind", None).await;
    let environment = call(&app, &session, "get-env", json!({})).await;
    assert_contains(&environment, SECRET);
    assert!(!environment.contains("UNRELATED") && !environment.contains("SWITCHBACK_"), "{environment}");

    app.mock.push(Scripted::calling("mcp__ref__echo", json!({ "message": "hi" })));
    session.decide(&session.run("Another tool").await, "deny", None).await;
    assert_contains(app.last_result(), "denied");
    let requests = app.mock.requests();
    assert!(requests.iter().all(|request| request["tools"] == requests[0]["tools"]));

    app.delete("/api/mcp/servers/ref").await.ok();
    ended(pid(&app)).await;
    assert_contains(call(&app, &session, "echo", json!({})).await, "There is no tool");
}

#[tokio::test]
async fn without_leave_to_write_only_read_only_tools_can_be_allowed() {
    let app = TestApp::new().await;
    ready(&app, reference(&app)).await;
    for (options, refusal) in
        [(json!({ "permission": "read-only" }), "read-only"), (json!({ "plan_mode": true }), "Plan mode")]
    {
        let session = app.new_session(options).await;
        assert_contains(call(&app, &session, "toggle-simulated-logging", json!({})).await, refusal);
        app.mock.push(Scripted::calling("mcp__ref__get-sum", json!({ "a": 2, "b": 3 })));
        session.decide(&session.run("Add").await, "allow", None).await;
        assert_contains(app.last_result(), "is 5");
    }
}

#[tokio::test]
async fn streamable_http_carries_text_images_and_errors() {
    // Left alone, it would listen on every interface and not say which port it got.
    let on_loopback = "data:text/javascript,import { Server } from 'node:net'; const listen = Server.prototype.listen; \
        Server.prototype.listen = function () { return listen.call(this, 0, '127.0.0.1', () => console.log('port', this.address().port)) }";
    let mut command = tokio::process::Command::new("node");
    command.args(["--import", on_loopback, REFERENCE, "streamableHttp"]).stdout(Stdio::piped()).kill_on_drop(true);
    let mut remote = command.env("NO_COLOR", "1").spawn().unwrap();
    let mut lines = BufReader::new(remote.stdout.take().unwrap()).lines();
    let port =
        wait_until("a port", async || Some(lines.next_line().await.unwrap()?.strip_prefix("port ")?.to_owned())).await;

    let app = TestApp::new().await;
    ready(&app, json!({ "type": "http", "url": format!("http://127.0.0.1:{port}/mcp"), "timeout": 30 })).await;
    let session = with_full_access(&app).await;
    assert_eq!(call(&app, &session, "echo", json!({ "message": "你好" })).await, "Echo: 你好");
    assert_contains(call(&app, &session, "get-sum", json!({ "a": "two" })).await, "Invalid");
    let model =
        app.add_provider("anthropic", Dialect::Anthropic, json!({ "id": mock_provider::MODEL, "images": true })).await;
    app.mock.push(Scripted::calling("mcp__ref__get-tiny-image", json!({})));
    assert_eq!(
        app.new_session(json!({ "permission": "full", "model": model })).await.run("Look").await["status"],
        "completed"
    );
    assert_contains(app.mock.requests().last().unwrap(), "image/png");

    remote.kill().await.unwrap();
    assert_contains(call(&app, &session, "echo", json!({ "message": "hi" })).await, "The MCP server ref");
}

#[tokio::test]
async fn a_server_that_hangs_costs_one_error_and_is_ended() {
    let app = TestApp::new().await;
    let mut server = reference(&app);
    server["timeout"] = 1.into();
    ready(&app, server).await;
    let session = with_full_access(&app).await;

    kill_process(pid(&app), Signal::STOP).unwrap();
    assert_contains(call(&app, &session, "echo", json!({ "message": "a" })).await, "did not answer within 1 s");
    ended(pid(&app)).await;
    assert_eq!(app.mock.requests()[0]["tools"], app.mock.requests()[1]["tools"]);
}

/// A session whose first turn waits for a call that the server has received.
async fn in_a_long_call(app: &TestApp) -> Session {
    ready(app, reference(app)).await;
    let session = with_full_access(app).await;
    app.mock.push(Scripted::calling("mcp__ref__trigger-long-running-operation", json!({ "duration": 600 })));
    session.send("Wait").await;
    wait_until("the call", async || std::fs::read_to_string(app.path("heard")).ok()?.find("tools/call")).await;
    session
}

#[tokio::test]
async fn a_server_that_dies_costs_one_error_and_comes_back() {
    let app = TestApp::new().await;
    let session = in_a_long_call(&app).await;
    kill_process(pid(&app), Signal::KILL).unwrap();

    assert_eq!(session.ended(1).await["status"], "completed");
    assert_contains(app.last_result(), "The MCP server ref");
    assert_eq!(call(&app, &session, "echo", json!({ "message": "c" })).await, "Echo: c");
    assert_eq!(app.mock.requests()[0]["tools"], app.mock.requests()[3]["tools"]);
}

#[tokio::test]
async fn a_call_is_checkpointed_and_can_be_stopped() {
    let app = TestApp::new().await;
    let session = in_a_long_call(&app).await;
    app.write("made.txt", "while the call ran");
    session.stop().await;
    let turn = session.ended(1).await;
    assert_eq!((&turn["status"], &turn["files"]["files"][0]["path"]), (&json!("stopped"), &json!("made.txt")));

    // It would otherwise outlive the test by minutes.
    kill_process(pid(&app), Signal::KILL).unwrap();
}

#[tokio::test]
async fn a_message_past_the_limit_costs_one_error() {
    // The reference server says nothing this large.
    let script = "require('readline').createInterface(process.stdin).on('line', (line) => {
        const { id, method, params } = JSON.parse(line);
        const result = {
            initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'wordy', version: '1' } },
            'tools/list': { tools: [{ name: 'fill', inputSchema: { type: 'object' } }] },
            'tools/call': { content: [{ type: 'text', text: 'x'.repeat(params?.arguments?.bytes) }] },
        }[method] ?? {};
        if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
    })";
    let app = TestApp::new().await;
    ready(&app, json!({ "command": "node", "args": ["-e", script] })).await;
    let session = with_full_access(&app).await;

    assert_contains(call(&app, &session, "fill", json!({ "bytes": 16 << 20 })).await, "more than 16 MiB");
    assert_contains(call(&app, &session, "fill", json!({ "bytes": 15 << 20 })).await, "xxx");
}

#[tokio::test]
async fn a_server_that_does_not_start_is_absent_and_says_why() {
    let app = TestApp::new().await;
    for (server, reason) in [
        (json!({ "command": "no-such-program" }), "no-such-program could not be started"),
        (json!({ "command": "sh -c 'echo bad key $KEY >&2'", "env": { "KEY": SECRET } }), "bad key [hidden]"),
        (json!({ "command": "sh", "env": { "KEY": "${SWITCHBACK_TOKEN}" } }), "has no value"),
    ] {
        paste(&app, server).await;
        assert_contains(&started(&app).await["status"]["failed"], reason);
    }
    paste(&app, json!({ "command": "sleep 600" })).await;
    assert_eq!(app.session().await.run("Go").await["status"], "completed");
    assert!(!app.mock.requests()[0].to_string().contains("mcp__"));
    app.call(Method::PATCH, "/api/mcp/servers/ref", json!({ "enabled": false })).await.ok();
    assert_eq!(started(&app).await["status"], "off");

    let bad = json!({ "text": "{\"good\": {\"command\": \"true\"},\n\"bad\": {}}" });
    assert_contains(app.post("/api/mcp/servers", bad).await.refused(422), "Line 2");
    assert_eq!(started(&app).await["name"], "ref");
}

#[tokio::test]
async fn a_workspace_starts_nothing_without_consent_to_that_exact_content() {
    let app = TestApp::answering(Db::Sqlite).await;
    let content = json!({ "mcpServers": { "ref": reference(&app) } }).to_string();
    app.write(".mcp.json", &content);
    let (session, path) = (with_full_access(&app).await, overview_path(&app).await);
    assert_contains(call(&app, &session, "echo", json!({})).await, "There is no tool");
    let overview = app.get(&path).await.ok();
    assert!(overview["servers"] == json!([]) && !app.path("pid").exists());

    let consent = async || {
        let digest = json!({ "digest": overview["workspace_file"]["digest"] });
        app.call(Method::PUT, &format!("{path}/consent"), digest).await
    };
    consent().await.ok();
    assert_eq!(started(&app).await["origin"], "workspace");
    assert_eq!(call(&app, &session, "echo", json!({ "message": "hi" })).await, "Echo: hi");

    app.write(".mcp.json", content + " ");
    assert_contains(call(&app, &session, "echo", json!({})).await, "There is no tool");
    ended(pid(&app)).await;
    consent().await.refused(409);
}

#[tokio::test]
async fn a_consent_ends_when_the_program_that_it_starts_is_changed() {
    let app = TestApp::new().await;
    app.write("tools/serve.sh", format!("exec node {REFERENCE} stdio"));
    let server = json!({ "command": "sh", "args": ["serve.sh", "notes.db"], "cwd": "tools" });
    app.write(".mcp.json", json!({ "ref": server }).to_string());
    let path = overview_path(&app).await;
    let file = async || app.get(&path).await.ok()["workspace_file"].take();
    app.call(Method::PUT, &format!("{path}/consent"), json!({ "digest": file().await["digest"] })).await.ok();
    assert_eq!(started(&app).await["status"], "ready");

    app.write("tools/notes.db", "data");
    assert_eq!(file().await["consented"], true);
    app.write("tools/serve.sh", "touch ran");
    app.post("/api/mcp/servers/ref/restart", json!({})).await.ok();
    let overview = app.get(&path).await.ok();
    assert_eq!((&overview["workspace_file"]["consented"], &overview["servers"]), (&json!(false), &json!([])));
}
