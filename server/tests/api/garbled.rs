//! Randomly damaged imports: each is refused by its line, or becomes a session that opens and goes on.

use mock_provider::garble;

use crate::cli::import::FIRST;
use crate::stored::generate_fixture;
use crate::support::*;

on_both_databases!(a_garbled_export_is_refused_or_usable);

async fn assert_usable(app: &TestApp, session: &Session) {
    for view in ["/turns", "/timeline", "/changes", "/family", "/export?format=markdown"] {
        session.get(view).await.ok();
    }
    app.import(&session.export().await).await.ok();
    assert_eq!(session.run("Go on").await["reply"], "Fine.");
    assert_eq!(app.mock.refusals(), [""; 0]);
}

async fn a_garbled_export_is_refused_or_usable(db: Db) {
    let app = TestApp::on(db).await;
    app.write("notes.md", "first\n");
    let original = app.session().await;
    generate_fixture::ask_and_suggest(&app, &original).await;
    generate_fixture::steer_and_delegate(&app, &original).await;
    let file = original.export().await;
    app.mock.respond_with(|_| Scripted::text("Fine."));
    for seed in 0..40 {
        println!("seed {seed}");
        let before = app.database.count("events").await;
        let reply = app.import(&garble(&file.replace(&original.id, &format!("copy{seed}")), seed)).await;
        if reply.status == 200 {
            assert_usable(&app, &app.open(reply.body["session_id"].as_str().unwrap())).await;
        } else {
            assert_contains(reply.refused(422), "Line ");
            assert_eq!(app.database.count("events").await, before);
        }
    }
}

#[tokio::test]
async fn a_garbled_deepseek_harness_log_is_refused_or_usable() {
    let app = TestApp::new().await;
    app.mock.respond_with(|_| Scripted::text("Fine."));
    let (opening, rows) = FIRST.split_once('\n').unwrap();
    let mut opening: Value = serde_json::from_str(opening).unwrap();
    for seed in 0..20 {
        opening["id"] = format!("copy{seed}").into();
        app.write(&format!("logs/{seed}/session.jsonl"), format!("{opening}\n{}", garble(rows, seed)));
    }

    let printed = run(&app, &["import", "logs"]).await.failed();

    for line in printed.lines().filter(|line| line.starts_with("logs/")) {
        assert!(line.contains(": Line ") || line.contains(": left out: ") || line.contains("torn"), "{line}");
    }
    let imported = app.sessions().await;
    assert!(!imported.is_empty());
    for row in imported {
        assert_usable(&app, &app.open(row["id"].as_str().unwrap())).await;
    }
}
