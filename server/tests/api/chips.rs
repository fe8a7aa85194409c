//! Chips, through the loop. The `chips` and `risk` crates have the cases for their rules.

use crate::support::*;

fn suggesting() -> Scripted {
    let actions = json!([
        { "angle": "stop", "label": "Leave it" },
        { "angle": "bold", "label": "Start over", "prompt": "Run git reset --hard origin/main" },
        { "angle": "standard", "label": "Add a test", "prompt": "Add a test for the parser", "recommended": true },
    ]);
    Scripted::text("Fixed. Shall I update the docs?").call("suggest_actions", json!({ "actions": actions }))
}

fn labels(turn: &Value) -> Vec<&Value> {
    turn["chips"].as_array().unwrap().iter().map(|chip| &chip["label"]).collect()
}

#[tokio::test]
async fn the_call_ends_the_turn_and_its_chips_stay_with_it() {
    let mut app = TestApp::new().await;
    app.mock.push(suggesting());
    app.mock.push(Scripted::text("Added."));
    let session = app.session().await;

    let turn = session.run("Fix it").await;

    assert_eq!((turn["status"].as_str(), app.mock.requests().len()), (Some("completed"), 1));
    assert_eq!(labels(&turn), ["Add a test", "Start over", "Leave it"]);
    let risks: Vec<&Value> = turn["chips"].as_array().unwrap().iter().map(|chip| &chip["risk"]).collect();
    assert_eq!(risks, [&json!(null), &json!("git"), &json!(null)]);
    assert_eq!(turn["chips"][2]["prompt"], "Leave it");

    app.crash_and_restart().await;
    assert_eq!(session.run("Add a test for the parser").await["chips"], json!([]));
    assert_eq!(session.ended(1).await["chips"], turn["chips"]);
    assert_eq!(get_messages_by_role("tool", &app.mock.requests()[1]), ["The suggestions are shown to the user."]);
}

#[tokio::test]
async fn the_turn_goes_on_when_set_to_or_when_another_call_failed() {
    let app = TestApp::new().await;
    app.mock.push(suggesting().call("read", json!({ "path": "missing" })));
    app.mock.push(Scripted::text("It is missing."));
    let session = app.session().await;
    assert_contains(&session.run("One").await["reply"], "It is missing.");

    app.set_settings(json!({ "chips_end_turn": false, "max_chips": 2 })).await;
    app.mock.push(suggesting());
    app.mock.push(Scripted::text("A last word."));
    let turn = session.run("Two").await;
    assert_contains(&turn["reply"], "A last word.");
    assert_eq!(labels(&turn).len(), 2);
}

#[tokio::test]
async fn with_no_call_chips_come_from_the_reply_at_no_cost() {
    let app = TestApp::new().await;
    app.mock.respond_with(|_| Scripted::text("The tests pass. Shall I commit?"));
    let session = app.session().await;
    assert_contains(session.run("One").await["chips"][0]["prompt"].as_str().unwrap().to_lowercase(), "commit");
    assert_eq!(app.mock.requests().len(), 1);

    app.set_settings(json!({ "fallback_chips": false, "model_chips": false })).await;
    assert_eq!(session.run("Two").await["chips"], json!([]));
    assert!(!app.mock.requests()[1]["tools"].to_string().contains("suggest_actions"));
}

#[tokio::test]
async fn plan_mode_shows_no_chips() {
    let app = TestApp::new().await;
    app.mock.push(suggesting());
    app.mock.push(Scripted::text("Shall I commit?"));
    let turn = app.new_session(json!({ "plan_mode": true })).await.run("Plan it").await;
    assert_eq!((&turn["status"], &turn["chips"]), (&json!("completed"), &json!([])));
}
