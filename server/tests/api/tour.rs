//! The guided tour, followed by its recommended chips.

use crate::support::*;

#[tokio::test]
async fn the_tour_drives_the_real_loop_in_both_languages() {
    let app = TestApp::new().await;
    for language in ["en", "zh"] {
        let session =
            app.open(app.post("/api/tour", json!({ "language": language })).await.ok()["id"].as_str().unwrap());
        let recommended = |turn: &Value| turn["chips"][0]["prompt"].as_str().unwrap().to_owned();

        let fixed = session.ended(1).await;
        assert!(items("call", &fixed).iter().all(|call| call["status"] == "done"), "{fixed}");
        assert_eq!(
            (&fixed["files"]["files"][0]["path"], &fixed["chips"][2]["risk"]),
            (&json!("greet.sh"), &json!("files"))
        );
        assert_eq!(session.run("Something unscripted").await["chips"], fixed["chips"]);

        session.send(&recommended(&fixed)).await;
        for mode in ["compact", "inline", "overlay", "grid"] {
            let survey = session.turn_when(3, |turn| turn["survey"]["mode"] == mode).await["survey"].take();
            session.post("/answers", json!({ "survey_id": survey["id"], "answers": [] })).await.ok();
        }
        let wrecked = session.run(&recommended(&session.ended(3).await)).await;
        assert_eq!(wrecked["files"]["files"].as_array().unwrap().len(), 2, "{wrecked}");
        assert_eq!(session.run(&recommended(&wrecked)).await["status"], "completed");
    }
    assert_eq!((app.mock.requests().len(), std::fs::read_dir(app.path("project")).unwrap().count()), (0, 0));
}
