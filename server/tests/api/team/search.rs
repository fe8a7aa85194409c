//! Search in a team.

use super::*;
use crate::search::{places, titled};

on_both_databases!(a_teammate_finds_only_what_they_can_open);

async fn a_teammate_finds_only_what_they_can_open(db: Db) {
    let (app, _server, owner) = team(db).await;
    let teammate = owner.invite(&app, "Teammate").await;
    let private = titled(&owner, "Plum private").await;
    for prompt in ["Plum inherited", "Plum secret"] {
        private.run(prompt).await;
    }
    // A fork in another workspace is renamed and shared separately.
    let workspace = owner.post("/api/workspaces", json!({ "name": "other" })).await.ok();
    let shared = private.fork(json!({ "before_turn": 2, "workspace_id": workspace["id"] })).await;
    shared.patch(json!({ "title": "Plum shared" })).await.ok();
    shared.run("Plum open").await;
    assert_eq!(places(&teammate, "plum").await, "");

    share(&shared, &teammate, Some("viewer")).await;
    assert_eq!(places(&teammate, "plum").await, "Plum shared#2, Plum shared#1, Plum shared");
    let workspace_id = &teammate.workspace["id"];
    let own = teammate.open(&shared.id).fork(json!({ "before_turn": 2, "workspace_id": workspace_id })).await;
    own.patch(json!({ "title": "Own" })).await.ok();
    own.run("Pear").await;
    assert_eq!(places(&owner, "pear").await, "");

    share(&shared, &teammate, None).await;
    assert_eq!(places(&teammate, "plum").await, "Own#1");
    private.delete().await;
    shared.delete().await;
    assert_eq!([places(&owner, "plum").await, places(&teammate, "plum").await], ["", "Own#1"]);
}
