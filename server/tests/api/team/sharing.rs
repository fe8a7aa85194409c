//! Watching, taking part, and forking what a teammate has shared.

use super::*;

on_both_databases!(
    a_teammate_watches_then_takes_part_then_is_shut_out,
    a_viewer_forks_into_a_workspace_of_their_own,
    a_teammate_sees_only_the_restores_of_shared_sessions
);

async fn a_teammate_watches_then_takes_part_then_is_shut_out(db: Db) {
    let (app, _server, admin) = team(db).await;
    let (owner, teammate) = (admin.invite(&app, "Owner").await, admin.invite(&app, "Teammate").await);
    let session = owner.session().await;
    let theirs = teammate.open(&session.id);
    let listed = async || teammate.sessions().await.len();
    assert_eq!(listed().await, 0);

    share(&session, &teammate, Some("viewer")).await;
    let mut socket = theirs.watch(0).await;
    assert_eq!(
        (&socket.next_of("sync").await["session"]["sharing"]["owner"]["name"], listed().await),
        (&json!("Owner"), 1)
    );
    session.send("From the owner").await;
    assert_contains(json!(socket.changes_until("ended").await), "Done.");
    theirs.post("/prompts", json!({ "text": "Me too" })).await.refused(403);

    share(&session, &teammate, Some("participant")).await;
    app.mock.push(Scripted::calling(
        "do_a_survey",
        json!({ "mode": "compact", "questions": [{ "id": "a", "question": "?" }] }),
    ));
    let survey_id = theirs.run("From the teammate").await["survey"]["id"].take();
    theirs.post("/answers", json!({ "survey_id": survey_id })).await.ok();
    session.ended(2).await;
    assert_eq!(Vec::from_iter(session.turns().await.iter().map(|turn| &turn["author"]["name"])), ["Owner", "Teammate"]);

    share(&session, &teammate, None).await;
    socket.closed().await;
    theirs.get("/turns").await.refused(404);
    assert_eq!(listed().await, 0);
}

async fn a_viewer_forks_into_a_workspace_of_their_own(db: Db) {
    let (app, _server, admin) = team(db).await;
    let viewer = admin.invite(&app, "Viewer").await;
    let session = admin.new_session(json!({ "permission": "full" })).await;
    let attachment = admin.upload("notes.txt", "Attached").await.ok();
    app.mock.push(Scripted::calling("task", json!({ "description": "Look", "prompt": "Look around." })));
    session.post("/prompts", json!({ "text": "Shared", "attachments": [attachment] })).await.ok();
    session.ended(1).await;
    let version = session.fork(json!({ "before_turn": 2 })).await;
    version.run("Another version").await;
    let attachment = format!("/api/attachments/{}", attachment["id"].as_str().unwrap());
    viewer.get(&attachment).await.refused(404);
    share(&session, &viewer, Some("viewer")).await;
    let theirs = viewer.open(&session.id);

    theirs.post("/forks", json!({ "before_turn": 2, "workspace_id": admin.workspace["id"] })).await.refused(404);
    theirs
        .post("/forks", json!({ "before_turn": 1, "workspace_id": viewer.workspace["id"], "restore_files": true }))
        .await
        .refused(422);
    let fork = theirs.fork(json!({ "before_turn": 2, "workspace_id": viewer.workspace["id"] })).await;
    app.mock.push(Scripted::calling("write", json!({ "path": "made", "content": "" })));
    fork.run("The viewer's own").await;

    assert!(viewer.path("made").exists() && !admin.path("made").exists());
    assert_eq!(fork.get("").await.ok()["options"]["permission"], "workspace");
    admin.open(&fork.id).get("").await.refused(404);
    assert!(!session.get("/family").await.ok().to_string().contains("viewer's own"));
    assert_contains(fork.get("/family").await.ok(), "Another version");
    let later = session.fork(json!({ "before_turn": 2 })).await;
    viewer.open(&later.id).get("/turns").await.ok();
    share(&later, &viewer, None).await;
    theirs.get("/turns").await.refused(404);
    assert!(!fork.get("/family").await.ok().to_string().contains("Another version"));
    later.delete().await;
    session.delete().await;
    assert_eq!((fork.turns().await.len(), viewer.get(&attachment).await.ok()), (2, json!("Attached")));

    // The fork does not keep the owner from removing the workspace, or from adding it again.
    let workspace = format!("/api/workspaces/{}", admin.workspace["id"].as_str().unwrap());
    admin.delete(&workspace).await.refused(409);
    version.delete().await;
    admin.delete(&workspace).await.ok();
    admin.post("/api/sessions", json!({ "workspace_id": admin.workspace["id"] })).await.refused(404);
    assert_eq!(fork.run("And on").await["number"], 3);
    let lists_it =
        async || admin.get("/api/bootstrap").await.ok()["workspaces"].as_array().unwrap().contains(&admin.workspace);
    assert!(!lists_it().await);
    admin.post("/api/workspaces", json!({ "name": "work" })).await.ok();
    assert!(lists_it().await);
    admin.delete(&workspace).await.ok();
    fork.delete().await;
    wait_until("its row to go", async || (app.database.count("workspaces WHERE removed = 1").await == 0).then_some(()))
        .await;
}

#[tokio::test]
async fn a_shared_fork_shows_the_subagents_of_its_inherited_turns_and_no_others() {
    let (app, _server, owner) = team(Db::Sqlite).await;
    let viewer = owner.invite(&app, "Viewer").await;
    let private = owner.session().await;
    let mut subagents = Vec::new();
    for prompt in ["Inherited", "Private"] {
        app.mock.push(Scripted::calling("task", json!({ "description": "Look", "prompt": prompt })));
        subagents.push(viewer.open(items("call", &private.run(prompt).await)[0]["subagent"].as_str().unwrap()));
    }
    subagents[0].get("/turns").await.refused(404);

    // A fork in another workspace is a conversation of its own, and is shared separately.
    let workspace = owner.post("/api/workspaces", json!({ "name": "other" })).await.ok();
    let fork = private.fork(json!({ "before_turn": 2, "workspace_id": workspace["id"] })).await;
    share(&fork, &viewer, Some("viewer")).await;
    assert_eq!(subagents[0].ended(1).await["prompt"], "Inherited");
    subagents[1].get("/turns").await.refused(404);
}

async fn a_teammate_sees_only_the_restores_of_shared_sessions(db: Db) {
    let (app, _server, admin) = team(db).await;
    let viewer = admin.invite(&app, "Viewer").await;
    let (shared, private) = (admin.session().await, admin.session().await);
    share(&shared, &viewer, Some("viewer")).await;
    let body = json!({ "goal": { "before_turn": 1 } });
    let visible_id = shared.post("/restores", body.clone()).await.ok()["restore_id"].take();
    private.post("/restores", body).await.ok();
    let fork = shared.fork(json!({ "before_turn": 1, "restore_files": true })).await;

    let list_entries = async |session: &Session| {
        let history = session.get("/restores").await.ok();
        Vec::from_iter(history["restores"].as_array().unwrap().iter().map(|it| json!([it["id"], it["is_owner"]])))
    };
    assert_eq!(list_entries(&shared).await.len(), 3);
    assert_eq!(list_entries(&viewer.open(&shared.id)).await, [json!([fork.id, false]), json!([visible_id, false])]);
}
