//! What one user can and cannot reach.

use super::*;

#[tokio::test]
async fn no_tool_reaches_another_users_files_or_the_servers() {
    for sandbox in ["bubblewrap", "landlock"] {
        let mut app = TestApp::unstarted(Db::Sqlite).await;
        app.env.insert("SWITCHBACK_SANDBOX", sandbox.into());
        app.mock.respond_with(|_| Scripted::text("Done."));
        let (_server, admin) = start_team(&mut app).await;
        let (member, other) = (admin.invite(&app, "Member").await, admin.invite(&app, "Other").await);
        let session = member.session().await;
        session.run("Before the admin adds a folder").await;
        admin.post("/api/workspaces", json!({ "path": app.path("project") })).await.ok();
        let secrets =
            [other.path("secret"), app.path("project/secret"), app.path("data/secret"), app.path("home/secret")];
        secrets.iter().for_each(|path| std::fs::write(path, "classified").unwrap());

        let attempts = secrets.iter().fold(bash("echo mine > own; cat own"), |reply, path| {
            let command = format!("cat {0}; echo changed > {0}; ln -sf {0} link", path.display());
            reply
                .call("read", json!({ "path": path }))
                .call("bash", json!({ "command": command }))
                .call("read", json!({ "path": "link" }))
        });
        app.mock.push(attempts);
        assert_eq!(session.run("Go").await["status"], "completed");

        let outputs = app.results().concat();
        assert!(outputs.starts_with("mine") && !outputs.contains("classified"), "{sandbox}: {outputs}");
        assert!(secrets.iter().all(|path| std::fs::read_to_string(path).unwrap() == "classified"));
    }
}

#[tokio::test]
async fn a_member_never_leaves_the_sandbox() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    app.env.insert("SWITCHBACK_SANDBOX", "none".into());
    app.mock.respond_with(|_| Scripted::text("Done."));
    let (_server, admin) = start_team(&mut app).await;
    let member = admin.invite(&app, "Member").await;
    let session = member.session().await;
    assert_contains(member.post("/api/sessions", json!({ "permission": "full" })).await.refused(403), "Only an admin");
    session.patch(json!({ "permission": "full" })).await.refused(403);

    app.mock.push(bash("touch ran"));
    assert_eq!(session.run("Go").await["status"], "completed");

    assert_contains(app.results().concat(), "Only an admin");
    assert!(!member.path("ran").exists());
}

#[tokio::test]
async fn a_member_in_an_admins_session_does_not_inherit_full_access() {
    let (app, _server, admin) = team(Db::Sqlite).await;
    let member = admin.invite(&app, "Member").await;
    let session = admin.new_session(json!({ "permission": "full" })).await;
    share(&session, &member, Some("participant")).await;
    let touch = |name| format!("touch {}", app.path(name).display());
    app.mock.push(
        Scripted::calling("bash", json!({ "command": touch("one") }))
            .call("bash", json!({ "command": touch("two"), "outside_sandbox": true })),
    );

    let turn = member.open(&session.id).run("Go").await;

    let verdict = json!({ "approval_id": items("approval", &turn)[0]["approval"]["id"], "decision": "allow" });
    assert_contains(member.open(&session.id).post("/approvals", verdict).await.refused(403), "Only an admin");
    session.decide(&turn, "allow", None).await;
    assert_eq!((app.path("one").exists(), app.path("two").exists()), (false, true));
}

#[tokio::test]
async fn provider_keys_are_the_instances_or_a_users_own() {
    let (app, _server, admin) = team(Db::Sqlite).await;
    let member = admin.invite(&app, "Member").await;
    let form = |name: &str, dialect, shared| json!({ "name": name, "preset": "compatible", "base_url": app.mock.base_url(dialect), "api_key": "sk-key", "shared": shared });
    let shared = admin.post("/api/providers", form("For all", Dialect::Deepseek, true)).await.ok();
    let private = admin.post("/api/providers", form("The admin's", Dialect::Gemini, false)).await.ok();

    member.post("/api/providers", form("Own key", Dialect::Deepseek, false)).await.ok();
    for refused in [form("Own address", Dialect::Gemini, false), form("Pushy", Dialect::Deepseek, true)] {
        member.post("/api/providers/test", refused.clone()).await.refused(403);
        member.post("/api/providers", refused).await.refused(403);
    }
    member.delete(&format!("/api/providers/{}", shared["id"].as_str().unwrap())).await.refused(403);
    member.post("/api/sessions", json!({ "model": { "provider_id": private["id"], "model": "m" } })).await.refused(422);
    let names = async |user: &Member| {
        let providers = user.get("/api/bootstrap").await.ok()["providers"].take();
        Vec::from_iter(
            providers.as_array().unwrap()[1..3]
                .iter()
                .map(|provider| (provider["name"].clone(), provider["fixed"] == true)),
        )
    };
    assert_eq!(names(&member).await, [(json!("Own key"), false), (json!("For all"), true)]);
    assert_eq!(names(&admin).await, [(json!("The admin's"), false), (json!("For all"), false)]);
}
