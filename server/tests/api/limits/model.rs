//! What a model sends.

use super::{MIB, capped, letters};
use crate::support::*;

fn survey(questions: usize, options: usize) -> Scripted {
    let mut questions = Vec::from_iter((0..questions).map(|id| json!({ "id": id, "question": "Why?" })));
    questions[0]["options"] = (0..options).map(|label| format!("Option {label}")).collect();
    Scripted::calling("do_a_survey", json!({ "mode": "grid", "questions": questions }))
}

#[tokio::test]
async fn a_call_past_a_limit_is_explained_to_the_model() {
    let app = capped(Db::Sqlite).await;
    let session = app.session().await;
    let todos = vec![json!({ "text": "Do", "status": "done" }); 201];
    let nested = format!(r#"{{"path": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    for (call, words) in [
        (survey(501, 2), "500 questions"),
        (survey(1, 101), "100 options"),
        (Scripted::calling("todo", json!({ "items": todos })), "200 items"),
        (Scripted::default().raw_call("read", &nested), "JSON"),
    ] {
        app.mock.push(call);
        assert_eq!(session.run("Go").await["reply"], "Fine.");
        assert_contains(app.last_result(), words);
    }
}

#[tokio::test]
async fn the_largest_survey_waits_through_answers_that_are_too_large() {
    let app = capped(Db::Sqlite).await;
    app.mock.push(survey(500, 100));
    let session = app.session().await;
    let id = session.run("Ask").await["survey"]["id"].take();
    let answer = async |answers: Value| session.post("/answers", json!({ "survey_id": id, "answers": answers })).await;

    assert_contains(answer(json!([{ "id": "1", "custom": letters(100_001) }])).await.refused(422), "100000 bytes");
    assert_contains(answer(vec![json!({ "id": "x" }); 100_000].into()).await.refused(422), "fits no question");
    answer(json!([{ "id": "0", "selected": ["Option 99"] }, { "id": "1", "custom": letters(100_000) }])).await.ok();

    let turn = session.ended(1).await;
    assert_eq!(items("survey", &turn)[0]["outcome"]["answered"][1]["custom"], letters(100_000));
}

#[tokio::test]
async fn chips_are_capped_in_number_and_size() {
    let app = capped(Db::Sqlite).await;
    app.set_settings(json!({ "max_chips": 12 })).await;
    let mut actions =
        vec![json!({ "label": "Unsendable", "prompt": letters(MIB + 1) }), json!({ "label": letters(999) })];
    actions.extend((0..5_000).map(|number| json!({ "label": format!("Step {number}") })));
    app.mock.push(Scripted::text("Done.").call("suggest_actions", json!({ "actions": actions })));

    let chips = app.session().await.run("Go").await["chips"].take();

    assert_eq!(chips.as_array().unwrap().len(), 12);
    assert_eq!((&chips[0]["label"], &chips[0]["prompt"]), (&json!(letters(200) + "…"), &json!(letters(999))));
}

#[tokio::test]
async fn markdown_of_any_depth_keeps_its_text() {
    let app = capped(Db::Sqlite).await;
    let session = app.session().await;
    for (opening, closing) in [(">", ""), ("+ ", ""), ("*a _b ", "_*"), ("![", "](x)"), ("{color:red}", "{/color}")] {
        let reply = format!("{}deepest{}", opening.repeat(2_000), closing.repeat(2_000));
        app.mock.push(Scripted::text(&reply));
        let turn = session.run("Go").await;
        let html = items("text", &turn)[0].to_string();
        assert!(html.contains("deepest") && html.matches("</").count() < 200, "{html}");
        assert_eq!(turn["reply"], reply);
    }
}
