//! Model lists.

use super::*;

#[tokio::test]
async fn limits_are_read_from_wherever_each_service_keeps_them() {
    let bare = json!({"id": "m"});
    let anthropic = json!({"id": "m", "max_input_tokens": 9, "max_tokens": 3, "capabilities": {"image_input": {"supported": true}}});
    let openrouter = json!({"id": "m", "context_length": 9, "top_provider": {"max_completion_tokens": 3}, "architecture": {"input_modalities": ["text"]}});
    let props = json!({"default_generation_settings": {"n_ctx": 9}, "modalities": {"vision": false}});
    let studio = json!({"models": [{"key": "m", "loaded_instances": [{"config": {"context_length": 9}}]}]});
    let cases = [
        (Preset::Anthropic, anthropic, None, (Some(9), Some(3), Some(true))),
        (Preset::Openrouter, openrouter, None, (Some(9), Some(3), Some(false))),
        (Preset::Deepseek, json!({"id": "deepseek-v4-pro"}), None, (Some(1_000_000), Some(384_000), Some(false))),
        (Preset::Compatible, json!({"id": "m", "max_model_len": 9}), None, (Some(9), None, None)),
        (Preset::LlamaCpp, json!({"id": "m", "meta": {"n_ctx": 9, "n_ctx_train": 99}}), None, (Some(9), None, None)),
        (Preset::LlamaCpp, bare.clone(), Some(("props", props)), (Some(9), None, Some(false))),
        (
            Preset::Ollama,
            bare.clone(),
            Some(("api/ps", json!({"models": [{"name": "m", "context_length": 9}]}))),
            (Some(9), None, None),
        ),
        (Preset::Compatible, bare.clone(), Some(("api/v1/models", studio)), (Some(9), None, None)),
        (Preset::Compatible, bare, None, (None, None, None)),
    ];
    for (preset, entry, details, expected) in cases {
        let session = if preset == Preset::Anthropic {
            Session::new(Dialect::Anthropic).await
        } else {
            Session::chat(preset).await
        };
        for (path, page) in details.into_iter().chain([("v1/models", json!({"data": [entry, {"no": "id"}]}))]) {
            session.mock.serve(path, Scripted::raw(page.to_string()));
        }
        let models = session.endpoint.models().await.unwrap();
        let seen: Vec<_> = models.iter().map(|model| (model.context_window, model.max_output, model.images)).collect();
        assert_eq!(seen, [expected], "{preset:?}");
    }
}

#[tokio::test]
async fn the_connection_test_fails_on_a_web_page_and_on_a_key_that_a_public_list_would_pass() {
    let session = Session::chat(Preset::Openrouter).await;
    session.mock.serve("v1/models", Scripted::raw("<html>"));
    assert_eq!(session.endpoint.models().await.unwrap_err().kind, FailureKind::Refused);
    session.mock.serve("v1/key", Scripted::error(401, "No such key"));
    assert_eq!(session.endpoint.models().await.unwrap_err().kind, FailureKind::Auth);
}

#[tokio::test]
async fn openai_models_that_cannot_chat_are_left_out() {
    let session = Session::new(Dialect::Responses).await;
    session
        .mock
        .serve("v1/models", Scripted::raw(json!({"data": [{"id": "text-embedding-3"}, {"id": "gpt-6"}]}).to_string()));
    assert_eq!(session.endpoint.models().await.unwrap(), [ModelInfo { id: "gpt-6".into(), ..ModelInfo::default() }]);
}
