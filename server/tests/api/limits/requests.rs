//! What a client sends.

use reqwest::Method;

use super::{MIB, OPEN_FILES, capped, letters};
use crate::support::*;

on_both_databases!(a_full_queue_refuses_more_and_keeps_what_it_has);

/// `send` is given `limit`, and then one more.
async fn check(limit: usize, status: u16, words: &str, send: impl AsyncFn(usize) -> Reply) {
    send(limit).await.ok();
    assert_contains(send(limit + 1).await.refused(status), words);
}

async fn busy_session(app: &TestApp) -> Session {
    app.mock.push(Scripted::text("Busy").hold());
    let session = app.session().await;
    session.send("Go").await;
    session.turn_when(1, |turn| turn["reply"] == "Busy").await;
    session
}

async fn queue(session: &Session) -> Vec<Value> {
    serde_json::from_value(session.watch(0).await.next_of("sync").await["queue"].take()).unwrap()
}

#[tokio::test]
async fn bodies_prompts_and_attachments() {
    let app = capped(Db::Sqlite).await;
    let session = busy_session(&app).await;
    let post = async |path: &str, body: String| Api::send(app.request(Method::POST, path).body(body)).await;
    check(10 * MIB, 413, "10 MiB", async |size| post("/api/sessions", " ".repeat(size - 2) + "{}").await).await;
    check(MIB, 413, "1 MiB", async |size| session.post("/prompts", json!({ "text": letters(size) })).await).await;
    let image = |size| [PNG, &vec![0; size - PNG.len()]].concat();
    check(10 * MIB, 413, "10 MiB", async |size| app.upload("a.png", image(size)).await).await;
    check(MIB, 413, "1 MiB", async |size| app.upload("a.txt", letters(size)).await).await;
    let file = app.upload(&letters(5_000), "Notes").await.ok();
    assert_eq!(file["name"].as_str().unwrap().chars().count(), 200);
    let attach = async |count| session.post("/prompts", json!({ "text": "", "attachments": vec![&file; count] })).await;
    check(20, 413, "20 attachments", attach).await;

    post("/api/sessions", format!(r#"{{"model": {}"#, "[".repeat(MIB))).await.refused(422);
    post("/api/sessions", format!(r#"{{"unknown": {}"#, r#"{"a":"#.repeat(100_000))).await.refused(422);
    assert!(app.post("/api/sessions", json!({ "permission": letters(MIB) })).await.refused(422).len() < 5_000);
    let queue = queue(&session).await;
    assert_eq!((queue.len(), &queue[0]["prompt"]["text"]), (2, &json!(letters(MIB))));
}

#[tokio::test]
async fn names_queries_and_settings() {
    let app = capped(Db::Sqlite).await;
    let session = app.session().await;
    check(200, 422, "200", async |size| session.patch(json!({ "title": "题".repeat(size) })).await).await;
    check(100, 422, "100", async |size| app.post("/api/workspaces", json!({ "name": letters(size) })).await).await;
    check(500, 422, "500", async |size| app.get(&format!("/api/search?q={}", "字".repeat(size))).await).await;
    check(1_024, 413, "most", async |size| app.get(&format!("/api/prompts?q={}", letters(size))).await).await;
    let set = async |settings| app.call(Method::PUT, "/api/settings", settings).await;
    check(12, 422, "12", async |count| set(json!({ "max_chips": count })).await).await;
    let choice = |size| json!({ "provider_id": "gone", "model": letters(size) });
    check(500, 422, "500", async |size| set(json!({ "default_model": choice(size) })).await).await;
}

#[tokio::test]
async fn providers() {
    let app = capped(Db::Sqlite).await;
    let address = app.mock.base_url(Dialect::Chat);
    let save = async |field: &str, value: Value| {
        let mut form = json!({ "preset": "compatible", "base_url": address });
        form[field] = value;
        app.post("/api/providers", form).await
    };
    let padded = |size: usize| format!("{address}{}", letters(size - address.len()));
    check(2_000, 422, "2000", async |size| save("base_url", padded(size).into()).await).await;
    check(16_000, 422, "16000", async |size| save("api_key", letters(size).into()).await).await;
    check(500, 422, "500", async |size| save("models", json!([{ "id": letters(size) }])).await).await;
    let last = save("name", "Fourth".into()).await.ok();
    for _ in 4..100 {
        save("name", "More".into()).await.ok();
    }
    assert_contains(save("name", "Too many".into()).await.refused(413), "100 providers");
    let edit = async |count| {
        let models = vec![json!({ "id": "m" }); count];
        let form = json!({ "id": last["id"], "preset": "compatible", "base_url": address, "models": models });
        app.post("/api/providers", form).await
    };
    check(5_000, 413, "5000", edit).await;
}

async fn a_full_queue_refuses_more_and_keeps_what_it_has(db: Db) {
    let app = capped(db).await;
    let (long, heavy) = (busy_session(&app).await, busy_session(&app).await);
    let send = async |session: &Session, key: &str, text: &str| {
        let request = app.request(Method::POST, &session.path("/prompts")).header("idempotency-key", key);
        Api::send(request.json(&json!({ "text": text }))).await
    };
    long.send("Again").await;
    // Far quicker than 998 more requests.
    let copies = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 998)
        INSERT INTO inbox (session_id, slot, command_id, body)
        SELECT session_id, slot || n, slot || n, body FROM inbox, numbers WHERE body IS NOT NULL";
    app.database.execute(copies).await.unwrap();
    send(&long, "last", "Last").await.ok();
    assert_contains(send(&long, "more", "More").await.refused(409), "queue is full");
    send(&long, "last", "Last").await.ok();
    let queued = queue(&long).await;
    assert_eq!((queued.len(), &queued[999]["prompt"]["text"]), (1_000, &json!("Last")));
    let first = long.path(&format!("/queue/{}", queued[0]["id"]));
    app.call(Method::PUT, &first, json!({ "text": "Edited" })).await.ok();
    app.delete(&first).await.ok();
    send(&long, "more", "More").await.ok();
    long.stop().await;
    assert_eq!(long.ended(2).await["reply"], "Fine.");
    long.delete().await;

    for key in ["a", "b", "c", "d"] {
        send(&heavy, key, &letters(MIB)).await.ok();
    }
    assert_contains(send(&heavy, "e", "More").await.refused(409), "4 MiB");
}

#[tokio::test]
async fn sockets() {
    let app = capped(Db::Sqlite).await;
    let mut open = Vec::new();
    for _ in 0..OPEN_FILES / 2 {
        open.push(Socket::open(&app).await);
    }
    assert_eq!(Socket::try_open(&app, &[]).await.err(), Some(409));
    assert_eq!(app.session().await.run("Still there?").await["reply"], "Fine.");

    let mut wordy = open.pop().unwrap();
    wordy.send(json!({ "unwatch": { "session_id": letters(4 << 10) } })).await;
    wordy.closed().await;
    let mut greedy = wait_until("a free place", async || Socket::try_open(&app, &[]).await.ok()).await;
    for watches in 1..=201 {
        greedy.send(json!({ "watch": { "session_id": app.session().await.id, "after_seq": 0 } })).await;
        if watches <= 200 {
            greedy.next_of("sync").await;
        }
    }
    while let Some(message) = greedy.next().await {
        assert!(message.get("sync").is_none());
    }
}
