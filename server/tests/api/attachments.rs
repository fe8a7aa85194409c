//! Attachments and `@` references.

use crate::support::*;

on_both_databases!(attachments_reach_the_model_and_come_along_in_a_rerun);

async fn attachments_reach_the_model_and_come_along_in_a_rerun(db: Db) {
    let app = TestApp::on(db).await;
    app.mock.respond_with(|_| Scripted::text("Seen."));
    app.write("my notes.md", "Referenced words");
    let image = app.upload("shot.txt", PNG).await.ok();
    let utf16: Vec<u8> = "\u{feff}Attached 字".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let text = app.upload("log.png", utf16).await.ok();
    assert_eq!((&image["media_type"], &text["media_type"]), (&json!("image/png"), &json!("text/plain")));
    let session = app.session().await;

    let prompt = json!({ "text": "See @\"my notes.md\", ask @nobody", "attachments": [image, text] });
    session.post("/prompts", prompt.clone()).await.ok();
    assert_eq!(session.ended(1).await["attachments"], prompt["attachments"]);
    let fork = session.fork(json!({ "before_turn": 1, "rerun": true })).await;
    assert_eq!(fork.ended(1).await["prompt"], prompt["text"]);

    for request in app.mock.requests() {
        for part in ["data:image/png;base64,iVBOR", "Attached 字", "Referenced words"] {
            assert_contains(&request, part);
        }
    }
    let path = format!("/api/attachments/{}", text["id"].as_str().unwrap());
    session.delete().await;
    assert_eq!(app.get(&path).await.ok(), "Attached 字");
    fork.delete().await;
    app.get(&path).await.refused(404);
    assert_eq!(app.database.count("blobs").await, 0);
}

#[tokio::test]
async fn what_cannot_be_attached_is_refused_before_sending() {
    let app = TestApp::new().await;
    assert_contains(app.upload("a.zip", *b"PK\x03\x04\0\0").await.refused(422), "neither");
    assert_contains(app.upload("a.log", "a".repeat(2 << 20)).await.refused(413), "1 MiB");
    let page = app.upload("a.html", "<script>alert(1)</script>").await.ok();
    let shown = app.get(&format!("/api/attachments/{}", page["id"].as_str().unwrap())).await;
    assert_eq!(shown.headers["content-type"], "text/plain; charset=utf-8");

    let model = app.add_provider("compatible", Dialect::Chat, json!({ "id": "blind", "images": false })).await;
    let session = app.new_session(json!({ "model": model })).await;
    let mut image = app.upload("a.png", PNG).await.ok();
    let send =
        async |attachment: &Value| session.post("/prompts", json!({ "text": "", "attachments": [attachment] })).await;
    assert_contains(send(&image).await.refused(422), "blind cannot read images");
    image["id"] = "0".repeat(64).into();
    assert_contains(send(&image).await.refused(422), "Attach it again");
}

#[tokio::test]
async fn file_names_are_found_fuzzily_and_references_can_be_switched_off() {
    let app = TestApp::new().await;
    app.write("src/parser/lexer.rs", "fn lex() {}");
    app.write("README.md", "");
    let session = app.session().await;
    let workspace = session.get("").await.ok()["workspace_id"].take();
    let found = app.get(&format!("/api/workspaces/{}/files?q=prslex", workspace.as_str().unwrap())).await.ok();
    assert_eq!(found["paths"], json!(["src/parser/lexer.rs"]));

    app.set_settings(json!({ "references": false })).await;
    app.mock.push(Scripted::text("Seen."));
    session.run("See @src/parser/lexer.rs").await;
    assert_eq!(get_messages_by_role("user", &app.mock.requests()[0]), ["See @src/parser/lexer.rs"]);
}
