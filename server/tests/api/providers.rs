//! Setting up providers, and keeping their keys.

use crate::support::*;

const KEY: &str = "sk-a-key-that-must-stay-secret";

on_both_databases!(a_key_is_used_but_never_shown_or_stored_in_the_clear);

async fn without_providers(db: Db) -> TestApp {
    let mut app = TestApp::unstarted(db).await;
    app.env.retain(|name, _| !["OPENAI_BASE_URL", "SWITCHBACK_MODEL"].contains(name));
    app.start().await;
    app
}

async fn a_key_is_used_but_never_shown_or_stored_in_the_clear(db: Db) {
    let mut app = without_providers(db).await;
    app.mock.require_key(KEY);
    assert_eq!(app.get("/api/bootstrap").await.ok()["default_model"], json!(null));
    let session = app.session().await;
    assert_eq!(session.run("Anyone there?").await["failure"]["kind"], "no_model");

    let mut form =
        json!({ "preset": "deepseek", "base_url": app.mock.base_url(Dialect::Deepseek), "api_key": "sk-wrong" });
    app.post("/api/providers/test", form.clone()).await.refused(424);
    form["api_key"] = format!(" {KEY}\n").into();
    form["models"] = app.post("/api/providers/test", form.clone()).await.ok()["models"].take();
    let saved = app.post("/api/providers", form).await.ok();
    app.crash_and_restart().await;
    app.mock.push(Scripted::text("Here."));
    assert_eq!(session.run("And now?").await["reply"], "Here.");

    let bootstrap = app.get("/api/bootstrap").await.ok();
    assert_eq!(
        bootstrap["default_model"],
        json!({ "provider_id": saved["id"], "model": "mock-model", "effort": null })
    );
    assert!(saved["has_key"] == true && !format!("{saved}{bootstrap}{}", app.log()).contains(KEY));
    let sealed = if app.database.is_postgres() { "encode(sealed_key, 'escape')" } else { "CAST(sealed_key AS TEXT)" };
    assert_eq!(app.database.count(&format!("providers WHERE config || {sealed} LIKE '%must-stay%'")).await, 0);
}

#[tokio::test]
async fn a_stored_key_goes_only_to_its_own_address() {
    let app = without_providers(Db::Sqlite).await;
    app.mock.require_key(KEY);
    let form = json!({ "preset": "compatible", "base_url": app.mock.base_url(Dialect::Chat), "api_key": KEY });
    let id = app.post("/api/providers", form).await.ok()["id"].take();
    let edit = |base_url: String| json!({ "id": id, "preset": "compatible", "base_url": base_url });

    app.post("/api/providers/test", edit(app.mock.base_url(Dialect::Chat) + "/")).await.ok();
    let other = Mock::start().await;
    for route in ["/api/providers/test", "/api/providers"] {
        assert_contains(app.post(route, edit(other.base_url(Dialect::Chat))).await.refused(422), "enter the key again");
    }
    assert_contains(app.post("/api/providers", edit("localhost:8080".into())).await.refused(422), "http://");
}

#[tokio::test]
async fn a_changed_secret_key_asks_for_the_provider_key_again() {
    let mut app = without_providers(Db::Sqlite).await;
    let model = app.add_provider("compatible", Dialect::Chat, json!({ "id": "m" })).await;
    app.env.insert("SWITCHBACK_SECRET_KEY", "quite another secret key".into());
    app.crash_and_restart().await;
    assert_contains(&app.session().await.run("Go").await["failure"]["message"], "Enter it again");

    let base_url = app.mock.base_url(Dialect::Chat);
    let renamed = json!({ "id": model["provider_id"], "name": "New", "preset": "compatible", "base_url": base_url });
    assert_contains(app.post("/api/providers", renamed).await.refused(422), "Enter it again");
}

#[tokio::test]
async fn without_a_named_model_the_first_listed_one_is_the_default() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    app.env.remove("SWITCHBACK_MODEL");
    app.env.insert("OPENAI_API_KEY", KEY.into());
    app.mock.require_key(KEY);
    app.mock.push(Scripted::text("Here."));
    app.start().await;

    let default_model = async || app.get("/api/bootstrap").await.ok()["default_model"].get("model").cloned();
    assert_eq!(wait_until("the list", default_model).await, mock_provider::MODEL);
    assert_eq!(app.session().await.run("Go").await["reply"], "Here.");
    let providers = app.get("/api/bootstrap").await.ok()["providers"].take();
    assert_eq!(
        Vec::from_iter(providers.as_array().unwrap().iter().map(|provider| &provider["preset"])),
        ["compatible", "scripted"]
    );
}

#[tokio::test]
async fn ollama_dropping_the_prompt_in_silence_is_noticed() {
    let app = TestApp::new().await;
    let model = app.add_provider("ollama", Dialect::Chat, json!({ "id": "small" })).await;
    app.mock.push(Scripted::text("What?").usage(2048, 0, 2));
    let turn = app.new_session(json!({ "model": model })).await.run(&"many words ".repeat(10_000)).await;
    assert_eq!(turn["stats"]["prompt_cut"], true);
}
