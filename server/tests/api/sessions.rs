//! Titles, lists, workspaces and usage.

use crate::support::*;

on_both_databases!(sessions_are_listed_in_pages_and_archived, a_title_is_generated_and_counted);

async fn a_title_is_generated_and_counted(db: Db) {
    let app = TestApp::on(db).await;
    app.mock.push(Scripted::text("Done.").usage(100, 60, 5));
    app.mock.push_auxiliary_response(Scripted::text("\"Parser cleanup.\"\n").usage(30, 0, 3));
    let session = app.session().await;
    session.run("Please tidy\nthe parser").await;

    wait_until("the title", async || (session.get("").await.ok()["title"] == "Parser cleanup").then_some(())).await;
    let usage = |purpose, input, cached, output| json!({ "purpose": purpose, "model": "mock-model", "requests": 1, "usage": { "input": input, "cached": cached, "output": output } });
    let mut rows = session.get("/usage").await.ok()["rows"].as_array().unwrap().clone();
    rows.sort_by_key(|row| row["purpose"].to_string());
    assert_eq!(rows, [usage("title", 30, 0, 3), usage("turn", 100, 60, 5)]);
}

#[tokio::test]
async fn a_title_from_the_user_beats_a_late_generated_one() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::text("Done."));
    app.mock.push_auxiliary_response(Scripted::text("Generated").hold());
    let session = app.session().await;
    session.run("Please tidy\nthe parser").await;
    assert_eq!(session.get("").await.ok()["title"], "Please tidy the parser");
    app.mock.wait_for_auxiliary_requests(1).await;

    session.patch(json!({ "title": " Mine " })).await.ok();
    session.patch(json!({ "title": " " })).await.refused(422);
    wait_until("the title request to end", async || {
        app.mock.release();
        session.get("/usage").await.ok()["rows"].get(1).map(drop)
    })
    .await;

    assert_eq!(session.get("").await.ok()["title"], "Mine");
}

async fn sessions_are_listed_in_pages_and_archived(db: Db) {
    let app = TestApp::on(db).await;
    let mut made = Vec::new();
    for _ in 0..103 {
        made.push(app.session().await.id);
    }
    let archived = made.pop().unwrap();
    app.open(&archived).patch(json!({ "archived": true })).await.ok();

    let ids = |page: &Value| {
        Vec::from_iter(
            page["sessions"].as_array().unwrap().iter().map(|session| session["id"].as_str().unwrap().to_owned()),
        )
    };
    let first = app.get("/api/sessions").await.ok();
    let second = app.get(&format!("/api/sessions?cursor={}", first["next_cursor"].as_str().unwrap())).await.ok();
    let mut listed = [ids(&first), ids(&second)].concat();
    listed.sort();
    made.sort();
    assert_eq!((listed, &second["next_cursor"]), (made, &json!(null)));
    assert_eq!(ids(&app.get("/api/sessions?archived=true").await.ok()), [archived]);
    app.get("/api/sessions?cursor=nonsense").await.refused(422);
}

#[tokio::test]
async fn a_directory_is_picked_and_becomes_a_workspace() {
    let app = TestApp::new().await;
    for directory in ["home/b", "home/A", "home/.hidden"] {
        std::fs::create_dir(app.path(directory)).unwrap();
    }
    let listing = app.get("/api/folders").await.ok();
    let directories = listing["folders"].as_array().unwrap();
    assert_eq!(Vec::from_iter(directories.iter().map(|directory| &directory["name"])), ["A", "b"]);

    let workspace = app.post("/api/workspaces", json!({ "path": "~/b" })).await.ok();
    assert_eq!(app.post("/api/workspaces", json!({ "path": directories[1]["path"] })).await.ok(), workspace);
    app.mock.push(Scripted::calling("write", json!({ "path": "here", "content": "x" })));
    app.mock.push(Scripted::text("Done."));
    let session = app.new_session(json!({ "workspace_id": workspace["id"] })).await;
    session.run("Go").await;
    assert!(app.path("home/b/here").exists());

    let path = format!("/api/workspaces/{}", workspace["id"].as_str().unwrap());
    app.delete(&path).await.refused(409);
    session.delete().await;
    app.delete(&path).await.ok();
    assert!(app.path("home/b/here").exists());
    assert_contains(app.post("/api/workspaces", json!({ "path": app.path("data") })).await.refused(422), "data folder");
    assert_contains(app.post("/api/workspaces", json!({ "path": "~/nope" })).await.refused(422), "cannot be opened");
}

#[tokio::test]
async fn deleting_a_running_session_ends_its_request() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::text("Going").hold());
    let session = app.session().await;
    session.send("Go").await;
    session.turn_when(1, |turn| turn["reply"] == "Going").await;

    session.delete().await;

    app.mock.wait_for_hangups(1).await;
    session.get("/turns").await.refused(404);
    assert_eq!(app.database.count("events").await, 0);
}
