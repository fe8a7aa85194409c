//! Modes, the sandbox and approvals.

use crate::support::*;

on_both_databases!(a_waiting_approval_survives_a_crash);

fn subject(turn: &Value) -> &Value {
    assert_eq!(turn["status"], "waiting", "{turn}");
    &items("approval", turn).last().unwrap()["approval"]["subject"]
}

#[tokio::test]
async fn in_workspace_mode_commands_run_confined_without_asking() {
    let app = TestApp::scripted(Db::Sqlite, [bash("touch inside; touch ../outside")]).await;
    assert_eq!(app.session().await.run("Go").await["status"], "completed");
    assert!(app.read("inside").is_some() && !app.path("outside").exists());
}

#[tokio::test]
async fn full_mode_never_asks_and_still_hides_the_servers_keys() {
    let mut app = TestApp::scripted(Db::Sqlite, [bash("touch ../outside; rm -rf src; env")]).await;
    app.env.insert("OPENAI_API_KEY", "sk-from-the-environment".into());
    app.crash_and_restart().await;
    app.write("src/a", "");

    assert_eq!(app.new_session(json!({ "permission": "full" })).await.run("Go").await["status"], "completed");

    assert!(app.path("outside").exists() && app.read("src/a").is_none());
    let environment = app.last_result();
    assert!(
        environment.contains("PATH=") && !environment.contains("sk-from") && !environment.contains(TOKEN),
        "{environment}"
    );
}

#[tokio::test]
async fn read_only_mode_changes_nothing() {
    let calls = bash("cat a.txt; touch b").call("write", json!({ "path": "c", "content": "" }));
    let app = TestApp::scripted(Db::Sqlite, [calls, outside_sandbox("touch d")]).await;
    app.write("a.txt", "readable");

    assert_eq!(app.new_session(json!({ "permission": "read-only" })).await.run("Go").await["status"], "completed");

    let outputs = app.results();
    assert!(
        outputs[0].contains("readable") && outputs[1].contains("read-only") && outputs[2].contains("read-only"),
        "{outputs:?}"
    );
    assert_eq!(["b", "c", "d"].map(|name| app.read(name)), [None, None, None]);
}

#[tokio::test]
async fn a_risky_command_asks_and_a_denial_carries_its_note() {
    let app = TestApp::scripted(Db::Sqlite, [bash("rm -rf src")]).await;
    app.write("src/a", "kept");
    let session = app.session().await;

    let turn = session.run("Go").await;
    assert_eq!(
        (&subject(&turn)["command"]["risk"], &subject(&turn)["command"]["unsandboxed"]),
        (&json!("files"), &json!(false))
    );
    assert_eq!(session.get("").await.ok()["activity"], "waiting");

    assert_eq!(session.decide(&turn, "deny", Some("Archive it instead")).await["status"], "completed");
    assert_eq!(app.last_result(), "The user denied this call. Their note: Archive it instead");
    assert_eq!(app.read("src/a").unwrap(), "kept");
}

#[tokio::test]
async fn allowing_a_kind_lasts_for_the_session_and_covers_nothing_else() {
    let mut app = TestApp::scripted(
        Db::Sqlite,
        [outside_sandbox("git init ../one"), outside_sandbox("git init ../two"), Scripted::text("Done.")],
    )
    .await;
    let session = app.session().await;
    let turn = session.run("Go").await;
    assert_eq!(subject(&turn)["command"]["justification"], "It has to.");
    assert_eq!(session.decide(&turn, "allow_kind", None).await["status"], "completed");
    assert!(app.path("one").exists() && app.path("two").exists());

    session.run("/compact").await;
    app.crash_and_restart().await;
    app.mock.push(outside_sandbox("git init ../three"));
    app.mock.push(outside_sandbox("git init ../four; mkdir ../five"));
    let turn = session.run("More").await;
    assert_eq!(subject(&turn)["command"]["command"], "git init ../four; mkdir ../five");
    assert!(app.path("three").exists() && !app.path("four").exists());
    let approval_id = &items("approval", &turn)[0]["approval"]["id"];
    session.post("/approvals", json!({ "approval_id": approval_id, "decision": "allow_kind" })).await.refused(422);

    app.mock.push(outside_sandbox("git init ../six"));
    assert_eq!(app.session().await.run("Elsewhere").await["status"], "waiting");
}

async fn a_waiting_approval_survives_a_crash(db: Db) {
    let mut app = TestApp::on(db).await;
    app.write(".git/config", "");
    app.mock.push(Scripted::calling("write", json!({ "path": ".git/hooks/pre-commit", "content": "lint" })));
    app.mock.push(Scripted::text("Done."));
    let session = app.session().await;
    let turn = session.run("Go").await;
    assert_eq!(subject(&turn)["protected_write"], json!({ "path": ".git/hooks/pre-commit", "content": "lint" }));

    app.crash_and_restart().await;
    assert_eq!((session.settled(1).await, app.read(".git/hooks/pre-commit")), (turn.clone(), None));

    assert_eq!(session.decide(&turn, "allow", None).await["status"], "completed");
    assert_eq!(app.read(".git/hooks/pre-commit").unwrap(), "lint");
}

#[tokio::test]
async fn with_no_sandbox_every_command_asks_and_an_older_approval_does_not_carry_over() {
    let mut app = TestApp::scripted(Db::Sqlite, [bash("rm -rf src"), bash("ls")]).await;
    let session = app.session().await;
    let turn = session.run("Go").await;
    app.env.insert("SWITCHBACK_SANDBOX", "none".into());
    app.crash_and_restart().await;
    assert_eq!(app.get("/api/bootstrap").await.ok()["sandbox"], "none");

    let turn = session.decide(&turn, "allow", None).await;
    assert_eq!(
        (&subject(&turn)["command"]["command"], &subject(&turn)["command"]["unsandboxed"]),
        (&json!("rm -rf src"), &json!(true))
    );
    let turn = session.decide(&turn, "allow", None).await;
    assert_eq!(subject(&turn)["command"]["command"], "ls");
}

#[tokio::test]
async fn plan_mode_changes_nothing_until_the_plan_is_approved() {
    let write = || Scripted::calling("write", json!({ "path": "a", "content": "done" }));
    let plan = |text: &str| Scripted::calling("present_plan", json!({ "plan": text }));
    let app = TestApp::scripted(
        Db::Sqlite,
        [write().call("bash", json!({ "command": "touch b" })), plan("1. **Write** a"), plan("Better"), write()],
    )
    .await;
    let session = app.new_session(json!({ "plan_mode": true, "permission": "full" })).await;

    let turn = session.run("Go").await;
    assert_contains(&subject(&turn)["plan"]["html"], "<strong>Write</strong>");
    let turn = session.decide(&turn, "deny", Some("Think again")).await;
    assert_contains(app.last_result(), "Think again");
    assert_eq!((app.read("a"), app.read("b")), (None, None));

    assert_eq!(session.decide(&turn, "allow", None).await["status"], "completed");
    assert_eq!(
        (app.read("a").as_deref(), &session.get("").await.ok()["options"]["plan_mode"]),
        (Some("done"), &json!(false))
    );
}
