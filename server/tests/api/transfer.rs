//! Export, and import of exports. DeepSeek Harness logs are in `cli/import.rs`.

use reqwest::Method;

use crate::support::*;

on_both_databases!(an_export_imports_back_whole_and_only_once, only_new_turns_are_added_and_forks_are_linked);

async fn imported(api: &Api, export: &str) -> Session {
    let reply = api.import(export).await.ok();
    assert_eq!(reply["added"], true);
    api.open(reply["session_id"].as_str().unwrap())
}

/// An export of one turn, with `events` between its start and its end. They begin on line 4.
pub fn crafted(events: &[Value]) -> String {
    let started = json!({ "turn_started": { "text": "Go", "author": { "id": "someone", "name": "Someone" } } });
    let ended = json!({ "turn_ended": { "status": "completed" } });
    let entries = (1..).zip([started].iter().chain(events).chain([&ended]).cloned().collect::<Vec<_>>());
    let entries = entries.map(|(seq, event)| json!({ "entry": { "seq": seq, "turn": 1, "at": 1, "event": event } }));
    let header = json!({ "session": { "id": "crafted", "title": "T", "created_at": 1, "permission": "full" } });
    let lines =
        [json!({ "export": { "version": 1 } }), header].into_iter().chain(entries).chain([json!({ "end": {} })]);
    lines.map(|line| format!("{line}\n")).collect()
}

fn deleted(path: &str, hash: &Value) -> Value {
    let changes = json!([{ "path": path, "before": { "hash": hash, "mode": 0o644 } }]);
    json!({ "files_changed": { "call_id": "c", "changes": changes, "gaps": [], "totals": [] } })
}

#[tokio::test]
async fn a_subagent_comes_along_and_its_call_leads_to_the_copy() {
    let (from, to) = (TestApp::answering(Db::Sqlite).await, TestApp::answering(Db::Sqlite).await);
    from.mock.push(Scripted::calling("task", json!({ "description": "Count", "prompt": "Count the words." })));
    let session = from.session().await;
    session.run("Go").await;

    let turn = imported(&to, &session.export().await).await.ended(1).await;

    let subagent = to.open(items("call", &turn)[0]["subagent"].as_str().unwrap());
    assert_eq!(subagent.ended(1).await["prompt"], "Count the words.");
}

async fn an_export_imports_back_whole_and_only_once(db: Db) {
    let (from, to) = (TestApp::answering(db.clone()).await, TestApp::answering(db).await);
    let model = from.add_provider("compatible", Dialect::Chat, json!({ "id": mock_provider::MODEL })).await;
    from.write("a.txt", "old\n");
    let parent = from.new_session(json!({ "model": model })).await;
    let image = from.upload("shot.png", PNG).await.ok();
    parent.post("/prompts", json!({ "text": "看 @a.txt", "attachments": [image] })).await.ok();
    parent.ended(1).await;
    let session = parent.fork(json!({ "before_turn": 2 })).await;
    from.mock.push(Scripted::calling("write", json!({ "path": "a.txt", "content": "new\n" })));
    session.run("Change it").await;
    let file = session.export().await;
    assert!(!file.contains("sk-test") && !file.contains(TOKEN));

    to.write("a.txt", "new\n");
    let copy = imported(&to, &file).await;
    assert_eq!(copy.turns().await, session.turns().await);
    assert_eq!(to.import(&file).await.ok(), json!({ "session_id": copy.id, "added": false }));
    assert_eq!(from.import(&file).await.ok(), json!({ "session_id": session.id, "added": false }));
    assert_eq!((to.database.count("sessions").await, to.database.count("usage").await), (1, 0));

    assert_eq!(copy.run("More").await["status"], "completed");
    assert_contains(&to.mock.requests()[0], "data:image/png;base64,iVBOR");
    copy.fork(json!({ "before_turn": 2, "restore_files": true })).await;
    assert_eq!(to.read("a.txt").unwrap(), "old\n");
}

async fn only_new_turns_are_added_and_forks_are_linked(db: Db) {
    let (from, to) = (TestApp::answering(db.clone()).await, TestApp::answering(db).await);
    let session = from.session().await;
    session.run("One").await;
    let copy = imported(&to, &session.export().await).await;
    session.run("Two").await;
    assert_eq!(imported(&to, &session.export().await).await.id, copy.id);
    assert_eq!(copy.turns().await, session.turns().await);

    // Both sides go on, so the import becomes a version beside what was done here.
    copy.run("Three here").await;
    session.run("Three there").await;
    let fork = session.fork(json!({ "before_turn": 2 })).await;
    fork.run("Another two").await;
    for (original, inherited) in [(&session, 2), (&fork, 1)] {
        let file = original.export().await;
        let version = imported(&to, &file).await;
        let row = version.get("").await.ok();
        assert_eq!((&row["parent_id"], &row["inherited_turns"]), (&json!(copy.id), &json!(inherited)));
        assert_eq!(version.turns().await, original.turns().await);
        assert_eq!(to.import(&file).await.ok()["added"], false);
    }
    copy.delete().await;
    assert_eq!(to.import(&session.export().await).await.ok()["added"], false);
}

#[tokio::test]
async fn no_standing_approval_comes_along_and_an_open_turn_is_interrupted() {
    let (from, to) = (TestApp::answering(Db::Sqlite).await, TestApp::answering(Db::Sqlite).await);
    let hook = |name: &str| Scripted::calling("write", json!({ "path": format!(".git/hooks/{name}"), "content": "x" }));
    for app in [&from, &to] {
        app.write(".git/config", "");
    }
    let session = from.session().await;
    from.mock.push(hook("a"));
    session.decide(&session.run("Go").await, "allow_kind", None).await;
    let before_summary = session.export().await;
    session.run("/compact").await;
    from.mock.push(hook("b"));
    assert_eq!(session.run("Wait").await["status"], "waiting");
    session.patch(json!({ "permission": "full" })).await.ok();

    for (file, status) in [(before_summary, "completed"), (session.export().await, "interrupted")] {
        let copy = imported(&to, &file).await;
        assert_eq!(copy.turns().await.pop().unwrap()["status"], status);
        assert_eq!(copy.get("").await.ok()["options"]["permission"], "workspace");
        to.mock.push(hook("a"));
        assert_eq!(copy.run("Again").await["status"], "waiting");
        copy.delete().await;
    }
    assert_eq!(to.mock.refusals(), [""; 0]);
}

#[tokio::test]
async fn a_damaged_export_is_refused_by_its_line_and_leaves_nothing() {
    let app = TestApp::new().await;
    let good = crafted(&[json!({ "replied": { "reply": { "text": "Hi" }, "cut_off": false } })]);
    let answer = json!({ "answered": { "ask_id": "a", "response": { "survey": "cancelled" } } });
    let image = json!({ "call_finished": { "call_id": "c", "result": { "image": { "hash": "00", "media_type": "image/png" } } } });
    let cases = [
        (good.replace("\"version\":1", "\"version\":2"), "Line 1: the export has format 2"),
        ("# Notes".into(), "Line 1: this is not a Switchback export"),
        (good.replace("{\"end\":{}}\n", ""), "Line 5: the file stops here"),
        (good[..good.len() - 20].into(), "Line 5: it is cut off"),
        (good.repeat(2), "Line 7: the export has ended"),
        (good.replace("\"seq\":2", "\"seq\":3"), "Line 4: event 2 was expected"),
        (good.replace("\"seq\":2,\"turn\":1", "\"seq\":2,\"turn\":2"), "Line 4: the turn's number"),
        (good.replace("\"at\":1", "\"at\":-1"), "Line 3: a time"),
        (good.replace("replied", "invented"), "Line 4: unknown variant"),
        (good.replace("completed", "running"), "Line 5: unknown variant `running`"),
        (good.replace("{\"end\"", "{\"blob\":{\"hash\":\"00\",\"base64\":\"eA==\"}}\n{\"end\""), "Line 6: the content"),
        (crafted(&[answer]), "Line 4: it answers something"),
        (crafted(&[image]), "Line 4: it names an attachment"),
    ];
    let paths = ["../x", "/etc/x", "a/../../x", ".GIT/hooks/x", ""];
    let paths = paths.map(|path| (crafted(&[deleted(path, &json!("00"))]), "Line 4: the checkpoint names"));
    for (file, message) in cases.into_iter().chain(paths) {
        assert_contains(app.import(&file).await.refused(422), message);
    }
    // The data folder lies inside this workspace.
    let around = app.post("/api/workspaces", json!({ "path": app.path("") })).await.ok();
    let request = app.request(Method::POST, &format!("/api/imports?workspace_id={}", around["id"].as_str().unwrap()));
    Api::send(request.body(crafted(&[deleted("data/secret.key", &json!("00"))]))).await.refused(422);
    assert_eq!(app.database.count("sessions").await + app.database.count("blobs").await, 0);
    imported(&app, &format!("\u{feff}{}", good.replace('\n', "\r\n\r\n"))).await;
}

#[tokio::test]
async fn an_import_brings_no_markup_no_unmarked_risk_and_no_blob_that_it_does_not_hold() {
    let app = TestApp::new().await;
    let private = app.upload("private.txt", "private words").await.ok()["id"].take();
    let plan = json!({ "id": "a", "subject": { "plan": { "markdown": "Plan", "html": "<script>" } } });
    let option = json!({ "label": "l", "title": "t", "recommended": false, "title_html": "<script>", "description_html": "<script>" });
    let question = json!({ "id": "q", "kind": "single", "question": "Q", "options": [option], "question_html": "<script>", "header_html": "<script>" });
    let survey = json!({ "id": "s", "mode": "inline", "questions": [question], "expires_at": 1 });
    let chip =
        json!({ "label": "Tidy", "prompt": "Run `git push --force`.", "recommended": true, "new_session": false });
    let events = [
        json!({ "asked": { "ask": { "approval": plan } } }),
        json!({ "asked": { "ask": { "survey": survey } } }),
        json!({ "suggested": [chip] }),
        deleted("stolen.txt", &private),
    ];
    let session = imported(&app, &crafted(&events)).await;
    let turn = session.turns().await.remove(0);
    assert!(!turn.to_string().contains("<script>"), "{turn}");
    assert_eq!((&turn["chips"][0]["risk"], &turn["author"]["id"]), (&json!("git"), &json!("owner")));
    assert_contains(
        session.post("/forks", json!({ "before_turn": 1, "restore_files": true })).await.refused(409),
        "expired",
    );
    assert_eq!(app.read("stolen.txt"), None);
    assert!(!session.export().await.contains("\"blob\""));
}

#[tokio::test]
async fn markdown_is_a_download_that_reads_in_order() {
    let app = TestApp::new().await;
    app.write("a.md", "```\ncode\n```");
    app.mock.push(Scripted::text("Looking.").call("read", json!({ "path": "a.md" })));
    app.mock.push(Scripted::text("Cut:\n\n```rust\nfn"));
    let session = app.session().await;
    session.patch(json!({ "title": "笔记 <a>/b" })).await.ok();
    session.run("Read\nit").await;

    let reply = session.get("/export?format=markdown").await;
    assert_contains(reply.headers["content-disposition"].to_str().unwrap(), "''%E7%AC%94%E8%AE%B0-a-b.md");
    let mut rest = reply.body.as_str().unwrap();
    for part in
        ["# 笔记 \\<a\\>/b\n", "## Turn 1 (", "> Read\n> it\n", "Looking.", "**Tool: read**", "````text\n", "fn\n```\n"]
    {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is not in: {rest}")).1;
    }
    session.get("/export?format=pdf").await.refused(422);
}

#[tokio::test]
async fn an_image_that_could_not_be_attached_cannot_be_imported() {
    let hash = blake3::hash(b"BM\0\0\0\0").to_string();
    let blob = json!({ "blob": { "hash": hash, "base64": "Qk0AAAAA" } });
    let result = json!({ "image": { "hash": hash, "media_type": "image/bmp" } });
    let export = crafted(&[json!({ "call_finished": { "call_id": "c", "result": result } })]);
    let export = export.replacen("{\"entry\"", &format!("{blob}\n{{\"entry\""), 1);

    let app = TestApp::new().await;
    assert_contains(app.import(&export).await.refused(422), "Line 5: an image is not of the type");
}
