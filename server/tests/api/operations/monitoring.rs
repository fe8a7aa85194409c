//! Logs and metrics.

use crate::support::*;

async fn started_with(variables: &[(&'static str, &str)]) -> TestApp {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    app.env.extend(variables.iter().map(|&(name, value)| (name, value.to_owned())));
    app.start().await;
    app.mock.respond_with(|_| Scripted::text("Done.").usage(100, 60, 7));
    app
}

#[tokio::test]
async fn a_healthy_server_logs_nothing_by_default() {
    let mut app = started_with(&[]).await;
    app.session().await.run("Go").await;
    app.shut_down().await;
    assert_eq!(app.log(), "");
}

#[tokio::test]
async fn request_lines_name_the_route_and_no_secret() {
    let app = started_with(&[("SWITCHBACK_LOG", "trace"), ("SWITCHBACK_LOG_FORMAT", "json")]).await;
    let session = app.session().await;
    session.run("A private prompt").await;
    session.watch(0).await.next_of("sync").await;
    for path in [
        &format!("/?token={TOKEN}"),
        "/?invite=private",
        "/api/bootstrap?q=private",
        "/api/sessions/private",
        "/private",
    ] {
        app.get(path).await;
    }

    let log = app.log();
    assert!(!log.contains("private") && !log.contains(TOKEN) && !log.contains(&session.id), "{log}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = lines.iter().find(|line| line["route"] == "/api/sessions/{id}/prompts").unwrap();
    assert_eq!((&line["level"], &line["method"], &line["status"]), (&json!("INFO"), &json!("POST"), &json!(202)));
    assert!(line["ms"].is_number() && line["timestamp"].is_string(), "{line}");
}

#[tokio::test]
async fn a_log_setting_that_makes_no_sense_is_refused() {
    let app = TestApp::unstarted(Db::Sqlite).await;
    for name in ["SWITCHBACK_LOG", "SWITCHBACK_LOG_FORMAT"] {
        let mut serve = app.command(&["serve"]);
        serve.env(name, "loud");
        let ran = run_command(serve).await;
        assert_eq!(ran.code, Some(2));
        assert_contains(ran.err, &format!("{name} must be"));
    }
}

#[tokio::test]
async fn metrics_need_a_credential_and_their_token_opens_nothing_else() {
    let app = started_with(&[("SWITCHBACK_METRICS_TOKEN", "for-prometheus")]).await;
    let scraper = app.with_token(Some("for-prometheus"));
    scraper.get("/metrics").await.ok();
    let in_lower_case = app.with_token(None).request(reqwest::Method::GET, "/metrics");
    Api::send(in_lower_case.header("authorization", "bearer for-prometheus")).await.ok();
    scraper.get("/api/bootstrap").await.refused(401);
    let unset = started_with(&[("SWITCHBACK_METRICS_TOKEN", "")]).await;
    for token in [None, Some(""), Some("wrong")] {
        app.with_token(token).get("/metrics").await.refused(401);
        unset.with_token(token).get("/metrics").await.refused(401);
    }
}

#[tokio::test]
async fn metrics_count_by_route_pattern() {
    let app = started_with(&[("SWITCHBACK_PUBLIC_URL", "http://localhost/prefix/")]).await;
    // The printed address is the public one, so the port comes from the data folder.
    let presence: Value = serde_json::from_slice(&std::fs::read(app.path("data/server.json")).unwrap()).unwrap();
    app.set_url(Api::url_in(presence[0].as_str().unwrap()));
    // This waits until counting has begun.
    app.get("/metrics").await.ok();
    let session = app.session().await;
    session.run("Go").await;
    app.mock.push(Scripted::text("Busy").hold());
    app.post(&format!("/prefix{}", session.path("/prompts")), json!({ "text": "Again" })).await.ok();
    app.call(reqwest::Method::from_bytes(b"INVENTED").unwrap(), "/api/bootstrap", json!({})).await.refused(405);
    let mut socket = session.watch(0).await;
    socket.reply_until("Busy").await;

    let metrics = app.get("/metrics").await.ok();

    let metrics = metrics.as_str().unwrap();
    for line in [
        r#"switchback_requests_total{method="POST",route="/api/sessions/{id}/prompts",status="202"} 2"#,
        r#"switchback_request_seconds_bucket{method="POST",route="/api/sessions/{id}/prompts",le="+Inf"} 2"#,
        r#"switchback_turns_total{status="completed"} 1"#,
        r#"switchback_tokens_total{kind="cached"} 60"#,
        "switchback_sessions_driven 1",
        "switchback_watchers 1",
    ] {
        assert_contains(metrics, &format!("{line}\n"));
    }
    assert!(!metrics.contains(&session.id) && !metrics.contains("INVENTED"), "{metrics}");
}
