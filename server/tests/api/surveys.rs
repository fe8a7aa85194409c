//! Surveys: what the model may ask, what the user may answer, and what survives.

use crate::support::*;

on_both_databases!(a_waiting_survey_survives_a_crash_and_the_first_answer_wins);

fn every_type() -> Scripted {
    let questions = json!([
        { "id": "single", "header": "Runtime", "question": "Which **runtime**?", "options": [{ "label": "Node (Recommended)", "description": "`lts`" }, { "label": "Bun" }] },
        { "id": "multi", "question": "Where?", "multi_select": true, "options": [{ "label": "Web（推荐）" }, "CLI", { "label": "API" }] },
        { "id": "boolean", "question": "Behind a flag?", "kind": "boolean" },
        { "id": "compare", "question": "Which?", "compare": { "left": { "title": "A", "text": "a" }, "right": { "title": "B", "text": "b" } } },
        { "id": "open", "question": "Notes?" },
        { "id": 6, "question": "Unanswered?" },
    ]);
    Scripted::calling("do_a_survey", json!({ "mode": "compact", "questions": questions }))
}

async fn waiting(db: Db) -> (TestApp, Session, Value) {
    let app = TestApp::on(db).await;
    app.mock.push(every_type());
    app.mock.respond_with(|_| Scripted::text("Thanks."));
    let session = app.session().await;
    let survey = session.run("Ask me").await["survey"].take();
    (app, session, survey)
}

#[tokio::test]
async fn the_model_gets_the_answers_as_data_in_question_order() {
    let (app, session, survey) = waiting(Db::Sqlite).await;
    assert_eq!(survey["mode"], "inline");
    let kinds: Vec<&Value> = survey["questions"].as_array().unwrap().iter().map(|question| &question["kind"]).collect();
    assert_eq!(kinds, ["single", "multi", "boolean", "compare", "open", "open"]);
    let node = &survey["questions"][0]["options"][0];
    assert_eq!((&node["title_html"], &node["recommended"]), (&json!("Node"), &json!(true)));
    assert_contains(&survey["questions"][0]["question_html"], "<strong>runtime</strong>");

    let answers = json!([
        { "id": "open", "custom": "Be brief" },
        { "id": "multi", "selected": ["API", "Web"], "custom": "Desktop" },
        { "id": "single", "selected": ["Node (Recommended)"] },
        { "id": "compare", "selected": ["right"] },
        { "id": "boolean", "selected": ["yes"], "skipped": true },
    ]);
    session.post("/answers", json!({ "survey_id": survey["id"], "answers": answers })).await.ok();

    let turn = session.ended(1).await;
    let expected = json!([
        { "id": "single", "selected": ["Node (Recommended)"] },
        { "id": "multi", "selected": ["Web（推荐）", "API"], "custom": "Desktop" },
        { "id": "boolean", "selected": [], "skipped": true },
        { "id": "compare", "selected": ["right"] },
        { "id": "open", "selected": [], "custom": "Be brief" },
        { "id": "6", "selected": [], "skipped": true },
    ]);
    assert_eq!(app.last_result(), json!({ "answers": expected }).to_string());
    assert_eq!(
        (&turn["survey"], &items("survey", &turn)[0]["outcome"]),
        (&json!(null), &json!({ "answered": expected }))
    );
}

#[tokio::test]
async fn answers_that_do_not_fit_are_refused_and_the_survey_keeps_waiting() {
    let (_world, session, survey) = waiting(Db::Sqlite).await;
    let misfits = [
        json!([{ "id": "nope", "selected": [] }]),
        json!([{ "id": "single", "selected": ["Deno"] }]),
        json!([{ "id": "single", "selected": ["Node", "Bun"] }]),
        json!([{ "id": "boolean", "selected": ["是"] }]),
        json!([{ "id": "compare", "selected": ["A"] }]),
        json!([{ "id": "open", "selected": ["text"] }]),
        json!([{ "id": "open", "custom": "a" }, { "id": "open", "custom": "b" }]),
        json!([{ "id": "open", "custom": "a".repeat(100_001) }]),
        json!("all of them"),
    ];
    for answers in misfits {
        session.post("/answers", json!({ "survey_id": survey["id"], "answers": answers })).await.refused(422);
    }
    session.post("/answers", json!({ "survey_id": "another", "answers": [] })).await.refused(409);
    assert_eq!(session.settled(1).await["survey"], survey);
}

#[tokio::test]
async fn a_malformed_survey_gives_the_model_an_error_to_act_on() {
    let app = TestApp::new().await;
    let cases = [
        (json!([]), "between 1 and 500"),
        (json!(vec![json!({ "id": "a", "question": "?" }); 501]), "between 1 and 500"),
        (json!([{ "question": "?" }]), "Question 1 has no `id`"),
        (json!([{ "id": "a", "question": "?" }, { "id": "a", "question": "?" }]), "Question 2 repeats the id"),
        (json!([{ "id": "a" }]), "no `question`"),
        (
            json!([{ "id": "a", "question": "?", "kind": "compare", "compare": { "left": { "title": "A" } } }]),
            "`compare.right`",
        ),
        (json!([{ "id": "a", "question": "?", "options": ["x", "x"] }]), "repeated option"),
    ];
    let reply = cases.iter().fold(Scripted::text(""), |reply, (questions, _)| {
        reply.call("do_a_survey", json!({ "mode": "inline", "questions": questions }))
    });
    app.mock.push(reply);
    app.mock.push(Scripted::text("Sorry."));

    assert_eq!(app.session().await.run("Ask me").await["status"], "completed");

    let results = get_messages_by_role("tool", &app.mock.requests()[1]);
    assert_eq!(results.len(), cases.len());
    results.iter().zip(cases).for_each(|(result, (_, expected))| assert_contains(result, expected));
}

async fn a_waiting_survey_survives_a_crash_and_the_first_answer_wins(db: Db) {
    let (mut app, session, survey) = waiting(db).await;
    app.crash_and_restart().await;
    app.shut_down().await;
    app.start().await;
    assert_eq!(session.settled(1).await["survey"], survey);

    let submit = |text: &str| {
        session.post("/answers", json!({ "survey_id": survey["id"], "answers": [{ "id": "open", "custom": text }] }))
    };
    let (phone, laptop) = tokio::join!(submit("phone"), submit("laptop"));

    let (winner, loser) = if phone.status == 409 { ("laptop", phone) } else { ("phone", laptop) };
    loser.refused(409);
    assert_eq!(session.ended(1).await["reply"], "Thanks.");
    assert_contains(app.last_result(), winner);
    submit("late").await.refused(409);
}

#[tokio::test]
async fn cancelling_tells_the_model() {
    let (app, session, survey) = waiting(Db::Sqlite).await;
    session.post("/answers", json!({ "survey_id": survey["id"], "cancel": true })).await.ok();
    assert_eq!(items("survey", &session.ended(1).await)[0]["outcome"], "cancelled");
    assert_contains(app.last_result(), "cancelled");
}

#[tokio::test]
async fn stop_releases_it() {
    let (_world, session, survey) = waiting(Db::Sqlite).await;
    session.stop().await;
    let turn = session.ended(1).await;
    assert_eq!((&turn["status"], &turn["survey"]), (&json!("stopped"), &json!(null)));
    assert_eq!(items("survey", &turn)[0]["outcome"], "released");
    session.post("/answers", json!({ "survey_id": survey["id"], "answers": [] })).await.refused(409);
    assert_eq!(session.run("Never mind").await["reply"], "Thanks.");
}

#[tokio::test]
async fn it_times_out() {
    let app = TestApp::new().await;
    app.set_settings(json!({ "survey_timeout_secs": 1 })).await;
    app.mock.push(every_type());
    app.mock.push(Scripted::text("No answer."));
    let session = app.session().await;
    session.send("Ask me").await;
    assert_eq!(items("survey", &session.ended(1).await)[0]["outcome"], "timed_out");
    assert_contains(app.last_result(), "timed out");
}
