//! Prompt history, Optimize and prediction.

use crate::support::*;

on_both_databases!(history_is_searched_in_one_session_or_in_all, history_follows_forks_and_forgets_deleted_sessions);

const DRAFT_TAG: &str = "<draft>";
const PREDICT_TAG: &str = "Predict the next message";

async fn history(app: &TestApp, query: &str) -> Value {
    app.get(&format!("/api/prompts?{query}")).await.ok()["prompts"].take()
}

/// Side requests that contain `tag` get `answer`. Those for titles can come at any time.
fn answer_side(app: &TestApp, tag: &'static str, answer: Scripted) {
    let responder = move |request: &Value| match request.to_string().contains(tag) {
        true => answer.clone(),
        false => Scripted::text("A title"),
    };
    app.mock.respond_to_auxiliary_with(responder);
}

fn auxiliary_requests(app: &TestApp, tag: &str) -> Vec<Value> {
    app.mock.auxiliary_requests().into_iter().filter(|request| request.to_string().contains(tag)).collect()
}

fn token_cap(request: &Value) -> &Value {
    request.get("max_tokens").unwrap_or(&request["max_completion_tokens"])
}

async fn requests_for(purpose: &str, session: &Session) -> Value {
    let usage = session.get("/usage").await.ok();
    let row = usage["rows"].as_array().unwrap().iter().find(|row| row["purpose"] == purpose).unwrap();
    assert!(row["usage"]["output"].as_u64().unwrap() > 0, "{row}");
    row["requests"].clone()
}

async fn prediction(session: &Session, turn: u64) -> Value {
    session.post(&format!("/turns/{turn}/prediction"), json!({})).await.ok()["text"].take()
}

async fn history_is_searched_in_one_session_or_in_all(db: Db) {
    let app = TestApp::answering(db).await;
    let (first, second) = (app.session().await, app.session().await);
    for prompt in ["Fix the ÉCOLE parser", "修复解析器的错误", "100% of a_b", "Fix the ÉCOLE parser"] {
        first.run(prompt).await;
    }
    second.run("Write the parser docs").await;
    // More than one batch of sessions now comes before those that have prompts.
    for _ in 0..55 {
        app.session().await;
    }

    let in_first = format!("session_id={}", first.id);
    assert_eq!(history(&app, &in_first).await, json!(["Fix the ÉCOLE parser", "100% of a_b", "修复解析器的错误"]));
    assert_eq!(history(&app, &format!("{in_first}&q=PARSER")).await, json!(["Fix the ÉCOLE parser"]));
    assert_eq!(history(&app, "q=PARSER").await, json!(["Write the parser docs", "Fix the ÉCOLE parser"]));
    assert_eq!(history(&app, "q=école fix").await, json!(["Fix the ÉCOLE parser"]));
    assert_eq!(history(&app, "q=解析").await, json!(["修复解析器的错误"]));
    assert_eq!(history(&app, "q=%25").await, json!(["100% of a_b"]));
    assert_eq!(history(&app, "q=Done").await, json!([]));
    app.get("/api/prompts?session_id=unknown").await.refused(404);
    app.get(&format!("/api/prompts?q={}", "a".repeat(2000))).await.refused(413);
    app.with_token(None).get("/api/prompts").await.refused(401);
}

async fn history_follows_forks_and_forgets_deleted_sessions(db: Db) {
    let app = TestApp::answering(db).await;
    let parent = app.session().await;
    parent.run("shared").await;
    parent.run("only in the parent").await;
    let fork = parent.fork(json!({ "before_turn": 2 })).await;
    app.mock.push(Scripted::text("Working").hold());
    fork.send("only in the fork").await;
    app.mock.wait_for_requests(3).await;
    fork.post("/prompts", json!({ "text": "a steer", "steer": true })).await.ok();
    app.mock.release();
    fork.ended(2).await;

    let expected = json!(["a steer", "only in the fork", "shared"]);
    assert_eq!(history(&app, &format!("session_id={}", fork.id)).await, expected);
    parent.delete().await;
    assert_eq!(history(&app, "").await, expected);
}

#[tokio::test]
async fn optimize_sends_only_the_draft_and_the_latest_turn() {
    let app = TestApp::answering(Db::Sqlite).await;
    app.write("a.rs", "the content of a");
    let session = app.session().await;
    session.run("an older prompt").await;
    session.run("the latest prompt").await;
    answer_side(&app, DRAFT_TAG, Scripted::text("<draft>\nCompare [[REF_1]] with [[REF_2]].\n</draft>"));

    let body = json!({ "text": "diff @a.rs @\"b c.md\"", "session_id": session.id });
    assert_eq!(app.post("/api/optimize", body).await.ok(), json!({ "text": "Compare @a.rs with @\"b c.md\"." }));
    let request = &auxiliary_requests(&app, DRAFT_TAG)[0];
    let sent = "<last_prompt>\nthe latest prompt\n</last_prompt>\n<last_reply>\nDone.\n</last_reply>\n\
                <draft>\ndiff [[REF_1]] [[REF_2]]\n</draft>";
    assert_eq!(get_messages_by_role("user", request), [sent]);
    assert_eq!(token_cap(request), 1200);
    assert_eq!(requests_for("optimize", &session).await, 1);
}

#[tokio::test]
async fn optimize_follows_the_new_sessions_model_without_thinking_unless_it_has_its_own() {
    let app = TestApp::new().await;
    let mut followed = app.add_provider("deepseek", Dialect::Deepseek, json!({ "id": "followed" })).await;
    let mut own = app.add_provider("deepseek", Dialect::Deepseek, json!({ "id": "own" })).await;
    (followed["effort"], own["effort"]) = (json!("high"), json!("high"));
    let body = json!({ "text": "fix it", "model": followed });

    app.post("/api/optimize", body.clone()).await.ok();
    app.set_settings(json!({ "optimize_model": own })).await;
    app.post("/api/optimize", body).await.ok();
    let used = |request: &Value| json!([request["model"], request["thinking"]["type"]]);
    let used: Vec<Value> = auxiliary_requests(&app, DRAFT_TAG).iter().map(used).collect();
    assert_eq!(used, [json!(["followed", "disabled"]), json!(["own", "enabled"])]);
}

#[tokio::test]
async fn a_bad_rewrite_or_a_bad_draft_is_refused() {
    let app = TestApp::new().await;
    let optimize = async |text: &str| app.post("/api/optimize", json!({ "text": text })).await;
    for (answer, code) in [
        (Scripted::text("[[REF_2]] before [[REF_1]]"), "references_changed"),
        (Scripted::text("Only [[REF_1]]"), "references_changed"),
        (Scripted::text("[[REF_1]] and [[REF_2]], and then").cut_off(), "rewrite_incomplete"),
        (Scripted::text("<draft></draft>"), "rewrite_incomplete"),
        (Scripted::error(401, "bad key"), "provider"),
    ] {
        app.mock.push_auxiliary_response(answer);
        assert_eq!(optimize("@a and @b").await.body["error"]["code"], code);
    }

    optimize(" \n").await.refused(422);
    optimize(&"a".repeat(5000)).await.refused(413);
    app.post("/api/optimize", json!({ "text": "fix", "session_id": "unknown" })).await.refused(404);
    app.set_settings(json!({ "optimize": false })).await;
    optimize("fix").await.refused(409);
    assert_eq!(app.mock.auxiliary_requests().len(), 5);
}

#[tokio::test]
async fn no_prediction_is_requested_unless_the_setting_is_model() {
    let app = TestApp::answering(Db::Sqlite).await;
    let session = app.session().await;
    session.run("hello").await;
    assert_eq!(prediction(&session, 1).await, Value::Null);
    app.set_settings(json!({ "prediction": "off" })).await;
    assert_eq!(prediction(&session, 1).await, Value::Null);
    assert_eq!(auxiliary_requests(&app, PREDICT_TAG), [] as [Value; 0]);
}

#[tokio::test]
async fn one_capped_request_predicts_the_newest_turn_for_all_who_ask() {
    let app = TestApp::answering(Db::Sqlite).await;
    app.set_settings(json!({ "prediction": "model", "predict_timeout_secs": 60 })).await;
    let session = app.session().await;
    session.run("an older prompt").await;
    app.mock.push(Scripted::text(format!("{}{}", "early ".repeat(500), "z".repeat(2048))));
    session.run(&format!("{}{}", "a".repeat(2048), " late".repeat(500))).await;
    answer_side(&app, PREDICT_TAG, Scripted::text("Run the tests\nand more"));

    let together = tokio::join!(prediction(&session, 2), prediction(&session, 2));
    assert_eq!(together, (json!("Run the tests"), json!("Run the tests")));
    let again = session.post("/turns/2/prediction", json!({})).await.ok();
    assert_eq!(again["text"], "Run the tests");
    assert!((1..=300_000).contains(&again["lifetime_ms"].as_u64().unwrap()), "{again}");
    assert_eq!(prediction(&session, 1).await, Value::Null);

    let [request] = &auxiliary_requests(&app, PREDICT_TAG)[..] else { panic!("one request") };
    let (prompt, reply) = ("a".repeat(2048), "z".repeat(2048));
    let sent = format!("<last_prompt>\n{prompt}\n</last_prompt>\n<last_reply>\n{reply}\n</last_reply>\n");
    assert_eq!(get_messages_by_role("user", request), [sent]);
    assert_eq!(token_cap(request), 128);
    assert_eq!(requests_for("predict", &session).await, 1);
}

#[tokio::test]
async fn a_risky_empty_or_failed_prediction_is_none_and_is_not_asked_for_again() {
    let app = TestApp::answering(Db::Sqlite).await;
    app.set_settings(json!({ "prediction": "model", "predict_timeout_secs": 60 })).await;
    let session = app.session().await;
    let answers = [
        Scripted::text("Now run rm -rf ~/projects"),
        Scripted::text("NONE"),
        Scripted::text("Run the").cut_off(),
        Scripted::error(500, "broken"),
    ];
    for (turn, answer) in (1..).zip(answers) {
        answer_side(&app, PREDICT_TAG, answer);
        session.run("go on").await;
        assert_eq!((prediction(&session, turn).await, prediction(&session, turn).await), (Value::Null, Value::Null));
        assert_eq!(auxiliary_requests(&app, PREDICT_TAG).len() as u64, turn);
    }
}

#[tokio::test]
async fn a_slow_prediction_is_none() {
    let app = TestApp::answering(Db::Sqlite).await;
    app.set_settings(json!({ "prediction": "model", "predict_timeout_secs": 1 })).await;
    answer_side(&app, PREDICT_TAG, Scripted::text("Too slow").hold());
    let session = app.session().await;
    session.run("go on").await;
    assert_eq!(prediction(&session, 1).await, Value::Null);
}
