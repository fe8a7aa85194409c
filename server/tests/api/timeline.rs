//! The timeline, and the exact request behind each step.

use crate::support::*;

on_both_databases!(every_request_is_shown_as_the_model_got_it);

async fn steps(session: &Session, turn: u64) -> Vec<Value> {
    let mut page = session.get(&format!("/timeline?before={}&limit=1", turn + 1)).await.ok();
    serde_json::from_value(page["turns"][0]["steps"].take()).unwrap()
}

async fn detail(session: &Session, turn: u64, step: &Value) -> Value {
    session.get(&format!("/timeline/{turn}/{}", step["seq"])).await.ok()
}

fn names(steps: &[Value]) -> Vec<String> {
    let name = |step: &Value| format!("{} {}", step["kind"], step["name"]).replace('"', "");
    steps.iter().map(|step| name(step).replace(mock_provider::MODEL, "").trim().to_owned()).collect()
}

fn texts(parts: &Value, roles: &[&str]) -> Vec<String> {
    let parts = parts.as_array().unwrap().iter().filter(|part| roles.iter().any(|role| part["role"] == *role));
    parts.map(|part| part["text"].as_str().unwrap().to_owned()).collect()
}

/// The wire format joins neighbouring user messages, so the texts are compared as one.
#[track_caller]
fn assert_shows(shown: &Value, sent: &Value) {
    let contents = sent["messages"].as_array().unwrap().iter().filter_map(|message| message["content"].as_str());
    let said = texts(shown, &["system", "user", "assistant", "result", "error"]);
    assert_eq!(said.concat().replace('\n', ""), contents.collect::<String>().replace('\n', ""));
    let definitions =
        texts(shown, &["definition"]).into_iter().map(|text| serde_json::from_str::<Value>(&text).unwrap());
    let offered = sent["tools"].as_array().into_iter().flatten().map(|tool| tool["function"].clone());
    assert_eq!(definitions.collect::<Vec<_>>(), offered.collect::<Vec<_>>());
}

async fn every_request_is_shown_as_the_model_got_it(db: Db) {
    let app = TestApp::on(db).await;
    app.write("notes.md", "Buy milk.");
    app.mock.push(Scripted::calling("read", json!({ "path": "notes.md" })).usage(900, 800, 7));
    app.mock.respond_with(|_| Scripted::text("Milk.").reasoning("Hm."));
    app.mock.respond_to_auxiliary_with(|_| Scripted::text("The gist."));
    let original = app.session().await;
    original.patch(json!({ "title": "Named" })).await.ok();
    original.run("What do I need?").await;
    let session = original.fork(json!({ "before_turn": 2 })).await;
    for prompt in ["And then?", "/compact keep the list", "And now?"] {
        session.run(prompt).await;
    }

    let first = steps(&session, 1).await;
    assert_eq!(names(&first), ["model", "tool read", "model"]);
    assert_eq!(first[0]["usage"], json!({ "input": 900, "cached": 800, "output": 7 }));
    assert_eq!(first[1]["target"], "notes.md");
    let read = detail(&session, 1, &first[1]).await;
    assert_eq!(texts(&read["request"], &["call"]), [r#"{"path":"notes.md"}"#]);
    assert_eq!(texts(&read["result"], &["result"]), get_messages_by_role("tool", &app.mock.requests()[1]));
    assert_eq!(texts(&detail(&session, 1, &first[2]).await["result"], &["reasoning", "assistant"]), ["Hm.", "Milk."]);

    for ((turn, index), sent) in [(1, 0), (1, 2), (2, 0), (4, 0)].into_iter().zip(app.mock.requests()) {
        assert_shows(&detail(&session, turn, &steps(&session, turn).await[index]).await["request"], &sent);
    }
    let compaction = steps(&session, 3).await;
    assert_eq!(names(&compaction), ["compaction"]);
    let compaction = detail(&session, 3, &compaction[0]).await;
    let sent = app.mock.auxiliary_requests().into_iter().find(|request| request.to_string().contains("keep the list"));
    assert_shows(&compaction["request"], &sent.unwrap());
    assert_eq!(texts(&compaction["result"], &["assistant"]), ["The gist."]);

    for (query, expected) in
        [("", vec![1, 2, 3, 4]), ("?limit=2", vec![3, 4]), ("?before=2", vec![1]), ("?before=0", vec![])]
    {
        let page = session.get(&format!("/timeline{query}")).await.ok();
        let numbers = page["turns"].as_array().unwrap().iter().map(|turn| turn["number"].as_u64().unwrap());
        assert_eq!(numbers.collect::<Vec<_>>(), expected);
    }
    for path in ["/timeline/1/1", "/timeline/0/0", "/timeline/9/5", "/timeline/1/999"] {
        session.get(path).await.refused(404);
    }
}

#[tokio::test]
async fn requests_around_an_automatic_compaction_are_exact() {
    let app = TestApp::new().await;
    app.mock.respond_with(|_| Scripted::text("word ".repeat(1_200)));
    app.mock.respond_to_auxiliary_with(|_| Scripted::text("The gist."));
    let model = app.add_provider("compatible", Dialect::Chat, json!({ "id": "m", "context_window": 12_000 })).await;
    let session = app.new_session(json!({ "model": model })).await;
    session.patch(json!({ "title": "No title request" })).await.ok();
    let mut compactions = 0;
    for turn in 1..=12 {
        session.run(&format!("Prompt {turn}")).await;
        for step in steps(&session, turn).await {
            let compacts = step["kind"] == "compaction";
            compactions += usize::from(compacts);
            let mut sent = if compacts { app.mock.auxiliary_requests() } else { app.mock.requests() };
            let shown = detail(&session, turn, &step).await;
            assert_shows(&shown["request"], &sent.pop().unwrap());
            assert!(!shown.to_string().contains("sk-test"));
        }
    }
    assert!(compactions > 0);
}

#[tokio::test]
async fn a_request_holds_attached_text_and_names_images_without_their_bytes() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::text("Seen."));
    let attachments = [app.upload("shot.png", PNG).await.ok(), app.upload("log.txt", "Attached 字").await.ok()];
    let session = app.session().await;
    session.post("/prompts", json!({ "text": "Look", "attachments": attachments })).await.ok();
    session.ended(1).await;

    let request = detail(&session, 1, &steps(&session, 1).await[0]).await["request"].take();
    assert_contains(texts(&request, &["user"]).pop().unwrap(), "Attached 字");
    assert_eq!(
        request.as_array().unwrap().last().unwrap(),
        &json!({ "role": "image", "name": "image/png", "text": "" })
    );
}

#[tokio::test]
async fn waits_denials_and_failed_requests_are_steps() {
    let app = TestApp::new().await;
    app.mock
        .push(Scripted::calling("bash", json!({ "command": "true", "outside_sandbox": true, "justification": "Why" })));
    app.mock.push(Scripted::error(400, "Not today."));
    let session = app.session().await;
    let turn = session.run("Go").await;
    let waiting = steps(&session, 1).await;
    assert_eq!(names(&waiting), ["model", "waiting approval"]);
    assert_eq!(detail(&session, 1, &waiting[1]).await["result"], json!([]));

    session.decide(&turn, "deny", Some("Too risky")).await;
    let all = steps(&session, 1).await;
    assert_eq!(names(&all), ["model", "waiting approval", "tool bash", "model"]);
    assert_eq!(all.iter().map(|step| step["failed"] == true).collect::<Vec<_>>(), [false, false, true, true]);
    let wait = detail(&session, 1, &all[1]).await;
    assert_contains(&wait["request"], "Why");
    assert_contains(&wait["result"], "Too risky");
    let failed = detail(&session, 1, &all[3]).await;
    assert_shows(&failed["request"], &app.mock.requests()[1]);
    assert_contains(&texts(&failed["result"], &["error"])[0], "Not today.");
}

#[tokio::test]
async fn a_subagent_is_one_step_with_a_timeline_of_its_own() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::calling("task", json!({ "description": "Look around", "prompt": "List it all." })));
    app.mock.respond_with(|_| Scripted::text("Done.").usage(100, 0, 10));
    let session = app.session().await;
    session.run("Go").await;

    let all = steps(&session, 1).await;
    assert_eq!(names(&all), ["model", "subagent task", "model"]);
    assert_eq!((&all[1]["target"], &all[1]["usage"]["input"]), (&json!("Look around"), &json!(100)));
    let child = app.open(all[1]["subagent"].as_str().unwrap());
    assert_shows(&detail(&child, 1, &steps(&child, 1).await[0]).await["request"], &app.mock.requests()[1]);
}
