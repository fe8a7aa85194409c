//! The commands other than `serve`, and the API's description.

mod ask;
pub mod import;

use crate::support::*;

on_both_databases!(doctor_reports_before_beside_and_after_a_server);

async fn doctor_reports_before_beside_and_after_a_server(db: Db) {
    let mut app = TestApp::unstarted(db).await;
    app.env.insert("SWITCHBACK_SANDBOX", "none".into());
    assert_contains(run(&app, &["doctor"]).await.ok(), "to be set up at the first start");
    assert!(!app.path("data").exists());

    app.start().await;
    app.session().await;
    app.add_provider("anthropic", Dialect::Anthropic, json!({ "id": "m" })).await;
    let report = run(&app, &["doctor"]).await.ok();
    for part in
        ["sessions: 1", &format!("running at {}", app.url()), "OpenAI-compatible at", "Anthropic at", "turned off"]
    {
        assert_contains(&report, part);
    }

    app.shut_down().await;
    let files = || {
        let files = std::fs::read_dir(app.path("data")).unwrap().flatten();
        Vec::from_iter(files.map(|file| (file.path(), std::fs::read(file.path()).ok())))
    };
    let before = files();
    app.mock.require_key("another");
    let report = run(&app, &["doctor"]).await.failed();
    assert_contains(&report, "PROBLEM provider  Anthropic");
    assert!(!report.contains("sk-test") && files() == before);

    if !app.database.is_postgres() {
        std::fs::write(app.path("data/switchback.db"), "not a database".repeat(100)).unwrap();
        assert_contains(run(&app, &["doctor"]).await.failed(), "PROBLEM database");
    }
}

#[tokio::test]
async fn an_invalid_sandbox_setting_stops_the_server_and_is_reported_by_doctor() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    app.env.insert("SWITCHBACK_SANDBOX", "bwrap".into());
    let expected = r#"SWITCHBACK_SANDBOX is "bwrap"; set it to bubblewrap, landlock, seatbelt or none"#;
    assert_contains(run(&app, &["serve", "--port", "0"]).await.failed(), expected);
    assert!(!app.path("data").exists());
    assert_contains(run(&app, &["doctor"]).await.failed(), &format!("PROBLEM sandbox   {expected}"));
}

#[tokio::test]
async fn completions_know_the_commands_and_their_flags() {
    let app = TestApp::unstarted(Db::Sqlite).await;
    for shell in ["bash", "zsh", "fish"] {
        let script = run(&app, &["completions", shell]).await.ok();
        assert!(["doctor", "data-dir", "read-only"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

/// After an intended change, run the test with `INSTA_UPDATE=always` and review the diff of the snapshot.
#[tokio::test]
async fn the_openapi_document_matches_its_snapshot() {
    let mut document = TestApp::new().await.get("/api/openapi.json").await.ok();
    assert_eq!(document["info"]["version"].take(), env!("CARGO_PKG_VERSION"));
    insta::assert_json_snapshot!("openapi", document);
}

#[tokio::test]
async fn the_openapi_document_is_valid() {
    let document = TestApp::new().await.get("/api/openapi.json").await.ok();
    let mut problems = Vec::new();
    let mut ids = std::collections::HashSet::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let named: Vec<&str> = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')).collect();
        for (method, operation) in methods.as_object().unwrap() {
            let parameters = operation["parameters"].as_array().unwrap().iter();
            let in_path = parameters.filter(|parameter| parameter["in"] == "path" && parameter["required"] == true);
            if !in_path.map(|parameter| parameter["name"].as_str().unwrap()).eq(named.iter().copied()) {
                problems.push(format!("{method} {path}: path parameters"));
            }
            if !operation["responses"].as_object().unwrap().values().all(|it| it["description"].is_string()) {
                problems.push(format!("{method} {path}: response descriptions"));
            }
            if !ids.insert(operation["operationId"].as_str().unwrap()) {
                problems.push(format!("{method} {path}: repeated id"));
            }
        }
    }
    let text = document.to_string();
    let references = text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap());
    problems
        .extend(references.filter(|target| document.pointer(target).is_none()).map(|target| format!("no {target}")));
    assert_eq!(problems, [""; 0]);
    assert_eq!(document["components"]["securitySchemes"]["token"], json!({ "type": "http", "scheme": "bearer" }));
    assert_eq!(document["security"], json!([{ "token": [] }]));
}

#[tokio::test]
async fn path_parameters_have_the_type_that_their_route_takes() {
    let app = TestApp::new().await;
    let id = app.post("/api/sessions", json!({})).await.ok()["id"].take();
    let document = app.get("/api/openapi.json").await.ok();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let Some(rest) = path.strip_prefix("/api/sessions/{id}/").filter(|rest| rest.contains('{')) else { continue };
        for (method, operation) in methods.as_object().unwrap() {
            let mut filled = format!("/api/sessions/{}/{rest}", id.as_str().unwrap());
            for parameter in operation["parameters"].as_array().unwrap() {
                let value = if parameter["schema"]["type"] == "integer" { "1" } else { "word" };
                filled = filled.replace(&format!("{{{}}}", parameter["name"].as_str().unwrap()), value);
            }
            let reply = app.call(method.to_uppercase().parse().unwrap(), &filled, json!({ "text": "Hi" })).await;
            assert_ne!(reply.status, 422, "{method} {path}");
        }
    }
}
