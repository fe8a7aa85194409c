//! Forks: what they hold, and what deleting leaves.

use crate::support::*;

on_both_databases!(
    a_fork_holds_the_turns_before_its_cut_and_copies_nothing,
    deleting_keeps_forks_whole_and_purges_the_rest,
    a_long_session_is_purged_in_parts_also_after_a_crash
);

async fn echoing(db: Db, prompts: &[&str]) -> (TestApp, Session) {
    let app = TestApp::on(db).await;
    app.mock.respond_with(|request| Scripted::text(format!("Re: {}", get_messages_by_role("user", request).join(","))));
    let session = app.session().await;
    session.patch(json!({ "title": "Work" })).await.ok();
    for prompt in prompts {
        session.run(prompt).await;
    }
    (app, session)
}

async fn prompts(session: &Session) -> Vec<Value> {
    session.turns().await.into_iter().map(|turn| turn["prompt"].clone()).collect()
}

async fn a_fork_holds_the_turns_before_its_cut_and_copies_nothing(db: Db) {
    let (app, original) = echoing(db, &["a", "b", "c"]).await;
    let (turns, events) = (original.turns().await, app.database.count("events").await);

    let edited = original.fork(json!({ "before_turn": 3 })).await;
    let from_start = original.fork(json!({ "before_turn": 1 })).await;
    let branched = original.fork(json!({ "before_turn": 4 })).await;
    assert_eq!(app.database.count("events").await, events);
    assert_eq!(
        (edited.turns().await, from_start.turns().await, branched.turns().await),
        (turns[..2].to_vec(), vec![], turns.clone())
    );

    assert_eq!(edited.run("C").await["reply"], "Re: a,b,C");
    assert_eq!(from_start.run("A").await["reply"], "Re: A");
    let earlier_than_its_parents_cut = edited.fork(json!({ "before_turn": 2 })).await;
    assert_eq!(earlier_than_its_parents_cut.run("B").await["reply"], "Re: a,B");
    assert_eq!(original.turns().await, turns);

    for (fork, title, parent) in [
        (&edited, "Work (1)", &original),
        (&from_start, "Work (2)", &original),
        (&earlier_than_its_parents_cut, "Work (4)", &edited),
    ] {
        let fork = fork.get("").await.ok();
        assert_eq!(
            (&fork["title"], &fork["parent_id"], &fork["family_id"]),
            (&json!(title), &json!(parent.id), &json!(original.id))
        );
    }
    for before_turn in [0, 5] {
        assert_contains(
            original.post("/forks", json!({ "before_turn": before_turn })).await.refused(422),
            "between 1 and 4",
        );
    }
}

#[tokio::test]
async fn a_rerun_can_use_another_model_and_a_running_turn_is_never_half_inherited() {
    let (app, original) = echoing(Db::Sqlite, &["a"]).await;
    let model = app.add_provider("compatible", Dialect::Chat, json!({ "id": "other" })).await;
    app.mock.push(Scripted::text("Slow").hold());
    original.send("b").await;
    original.turn_when(2, |turn| turn["reply"] == "Slow").await;

    original.post("/forks", json!({ "before_turn": 3 })).await.refused(422);
    let rerun = original.fork(json!({ "before_turn": 2, "rerun": true, "model": model })).await.ended(2).await;

    assert_eq!((&rerun["reply"], &rerun["stats"]["model"]), (&json!("Re: a,b"), &json!("other")));
}

async fn deleting_keeps_forks_whole_and_purges_the_rest(db: Db) {
    let (app, original) = echoing(db, &["shared", "middle-only", "original-only"]).await;
    let middle = original.fork(json!({ "before_turn": 3 })).await;
    let leaf = middle.fork(json!({ "before_turn": 2 })).await;
    leaf.run("leaf-only").await;
    let stored = async |text: &str| {
        let in_files = ["", "-wal"].iter().any(|suffix| {
            String::from_utf8_lossy(
                &std::fs::read(app.path(&format!("data/switchback.db{suffix}"))).unwrap_or_default(),
            )
            .contains(text)
        });
        in_files || app.database.count(&format!("events WHERE body LIKE '%{text}%'")).await > 0
    };

    original.delete().await;
    assert_eq!(
        (stored("original-only").await, prompts(&middle).await),
        (false, vec![json!("shared"), json!("middle-only")])
    );
    original.get("/turns").await.refused(404);
    original.post("/forks", json!({ "before_turn": 1 })).await.refused(404);

    middle.delete().await;
    assert!(!stored("middle-only").await);
    assert_eq!(leaf.run("on").await["reply"], "Re: shared,leaf-only,on");

    leaf.delete().await;
    assert_eq!((app.database.count("events").await, app.database.count("sessions").await), (0, 0));
}

async fn a_long_session_is_purged_in_parts_also_after_a_crash(db: Db) {
    let (mut app, original) = echoing(db, &["first"]).await;
    let copy_first_turn = "INSERT INTO events
        WITH RECURSIVE later (turn) AS (SELECT 2 UNION ALL SELECT turn + 1 FROM later WHERE turn < 450)
        SELECT session_id, seq + (later.turn - 1) * (SELECT count(*) FROM events), later.turn, kind, at, body
        FROM later CROSS JOIN events ORDER BY 2;
        UPDATE sessions SET turns = 450";
    app.database.execute(copy_first_turn).await.unwrap();
    let fork = original.fork(json!({ "before_turn": 221 })).await;

    original.delete().await;
    assert_eq!(app.database.count("events WHERE kind = 'turn_started'").await, 220);
    assert_eq!(fork.run("last").await["number"], 221);

    app.kill().await;
    let only_marked = "UPDATE sessions SET deleted = 1; INSERT INTO purges SELECT DISTINCT family_id FROM sessions";
    app.database.execute(only_marked).await.unwrap();
    app.restart().await;
    wait_until("the purge", async || (app.database.count("purges").await == 0).then_some(())).await;
    assert_eq!((app.database.count("events").await, app.database.count("sessions").await), (0, 0));
}
