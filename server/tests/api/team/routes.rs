//! Every route, as its owner, a participant, a viewer, a stranger and nobody. None of them is an admin.

use std::collections::BTreeSet;

use super::*;

/// Who gets past the access check. Each also admits those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Open {
    Admin,
    Owner,
    Participant,
    Viewer,
    /// Anyone who is signed in, for what is their own.
    Member,
    Public,
}

use Open::*;

/// Those that use something up come last.
const ROUTES: &[(&str, Open)] = &[
    ("GET /api/auth", Public),
    ("POST /api/auth/sign-in", Public),
    ("POST /api/auth/join", Public),
    ("GET /api/auth/invites/{code}", Public),
    ("GET /api/auth/oidc", Public),
    ("GET /api/auth/oidc/callback", Public),
    ("GET /api/bootstrap", Member),
    ("GET /api/socket", Member),
    ("GET /metrics", Admin),
    ("PUT /api/settings", Member),
    ("GET /api/usage", Member),
    ("GET /api/prompts", Member),
    ("GET /api/search", Member),
    ("POST /api/search/rebuild", Member),
    ("GET /api/sessions/{id}/timeline", Viewer),
    ("GET /api/sessions/{id}/timeline/{turn}/{seq}", Viewer),
    ("POST /api/optimize", Member),
    ("POST /api/tour", Member),
    ("POST /api/imports", Member),
    ("GET /api/sessions/{id}/export", Viewer),
    ("POST /api/account/password", Member),
    ("GET /api/account/credentials", Member),
    ("POST /api/account/credentials", Member),
    ("GET /api/team/users", Member),
    ("PATCH /api/team/users/{id}", Admin),
    ("GET /api/team/invites", Admin),
    ("POST /api/team/invites", Admin),
    ("DELETE /api/team/invites/{id}", Admin),
    ("GET /api/folders", Admin),
    ("GET /api/commands", Member),
    ("GET /api/mcp", Member),
    ("GET /api/workspaces/{id}/commands", Participant),
    ("GET /api/workspaces/{id}/mcp", Owner),
    ("PUT /api/workspaces/{id}/mcp/consent", Admin),
    ("POST /api/mcp/servers", Admin),
    ("PATCH /api/mcp/servers/{name}", Admin),
    ("POST /api/mcp/servers/{name}/restart", Admin),
    ("DELETE /api/mcp/servers/{name}", Admin),
    ("POST /api/providers", Member),
    ("POST /api/providers/test", Member),
    ("POST /api/workspaces", Member),
    ("GET /api/workspaces/{id}/files", Participant),
    ("POST /api/attachments", Member),
    ("GET /api/attachments/{id}", Viewer),
    ("GET /api/sessions", Member),
    ("POST /api/sessions", Member),
    ("GET /api/sessions/{id}", Viewer),
    ("PATCH /api/sessions/{id}", Owner),
    ("POST /api/sessions/{id}/shares", Owner),
    ("GET /api/sessions/{id}/usage", Viewer),
    ("GET /api/sessions/{id}/turns", Viewer),
    ("GET /api/sessions/{id}/turns/{turn}/calls/{call_id}", Viewer),
    ("POST /api/sessions/{id}/turns/{turn}/prediction", Participant),
    ("POST /api/sessions/{id}/prompts", Participant),
    ("PUT /api/sessions/{id}/queue/{prompt_id}", Participant),
    ("DELETE /api/sessions/{id}/queue/{prompt_id}", Participant),
    ("POST /api/sessions/{id}/stop", Participant),
    ("POST /api/sessions/{id}/answers", Participant),
    ("POST /api/sessions/{id}/approvals", Participant),
    ("GET /api/sessions/{id}/jobs", Viewer),
    ("GET /api/sessions/{id}/jobs/{job}", Viewer),
    ("DELETE /api/sessions/{id}/jobs/{job}", Owner),
    ("POST /api/sessions/{id}/forks", Viewer),
    ("GET /api/sessions/{id}/family", Viewer),
    ("GET /api/sessions/{id}/file-status", Viewer),
    ("GET /api/sessions/{id}/changes", Viewer),
    ("GET /api/sessions/{id}/changes/diff", Viewer),
    ("GET /api/sessions/{id}/restores", Viewer),
    ("GET /api/sessions/{id}/restores/latest", Viewer),
    ("GET /api/sessions/{id}/restores/preview", Owner),
    ("GET /api/sessions/{id}/restores/preview/diff", Owner),
    ("POST /api/sessions/{id}/restores", Owner),
    ("GET /api/restores/{id}/files", Owner),
    ("GET /api/restores/{id}/diff", Owner),
    ("POST /api/restores/{id}/undo", Owner),
    ("DELETE /api/providers/{id}", Owner),
    ("DELETE /api/account/credentials/{id}", Owner),
    ("DELETE /api/workspaces/{id}", Owner),
    ("DELETE /api/sessions/{id}", Owner),
    ("POST /api/auth/sign-out", Member),
];

#[tokio::test]
async fn every_route_admits_exactly_whom_it_should() {
    let (app, _server, admin) = team(Db::Sqlite).await;
    let document = admin.get("/api/openapi.json").await.ok();
    let operations = document["paths"].as_object().unwrap().iter().flat_map(|(path, item)| {
        item.as_object().unwrap().keys().map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    let (served, listed) =
        (BTreeSet::from_iter(operations), BTreeSet::from_iter(ROUTES.iter().map(|(route, _)| route.to_string())));
    assert_eq!(
        Vec::from_iter(served.symmetric_difference(&listed)),
        [""; 0],
        "these routes are missing from the table, or gone"
    );

    let (owner, participant) = (admin.invite(&app, "Owner").await, admin.invite(&app, "Participant").await);
    let (viewer, stranger) = (admin.invite(&app, "Viewer").await, admin.invite(&app, "Stranger").await);
    let session = owner.session().await;
    share(&session, &participant, Some("participant")).await;
    share(&session, &viewer, Some("viewer")).await;
    let attachment = owner.upload("a.txt", "Attached").await.ok();
    app.mock.push(Scripted::calling("bash", json!({ "command": "sleep 600", "background": true })));
    session.post("/prompts", json!({ "text": "Go", "attachments": [attachment] })).await.ok();
    let call_id = items("call", &session.ended(1).await)[0]["id"].clone();
    let invite = admin.post("/api/team/invites", json!({})).await.ok();
    let provider = json!({ "preset": "compatible", "base_url": app.mock.base_url(Dialect::Chat) });
    let timeline = session.get("/timeline").await.ok();
    let ids = [
        ("sessions/{id}", json!(session.id)),
        ("workspaces/{id}", owner.workspace["id"].clone()),
        ("attachments/{id}", attachment["id"].clone()),
        (
            "restores/{id}",
            session.post("/restores", json!({ "goal": { "before_turn": 1 } })).await.ok()["restore_id"].take(),
        ),
        ("providers/{id}", owner.post("/api/providers", provider).await.ok()["id"].take()),
        (
            "credentials/{id}",
            owner.post("/api/account/credentials", json!({ "label": "spare" })).await.ok()["id"].take(),
        ),
        ("users/{id}", json!(stranger.id)),
        ("invites/{id}", invite["id"].clone()),
        ("invites/{code}", invite["secret"].clone()),
        ("calls/{call_id}", call_id),
        ("timeline/{turn}/{seq}", json!(format!("1/{}", timeline["turns"][0]["steps"][0]["seq"]))),
    ];
    let nobody = app.with_token(None);
    let callers = [
        ("nobody", &nobody, Public),
        ("stranger", &stranger.api, Member),
        ("viewer", &viewer.api, Viewer),
        ("participant", &participant.api, Participant),
        ("owner", &owner.api, Owner),
    ];

    for (name, api, standing) in callers {
        let answer = match Socket::try_open(api, &[]).await {
            Ok(mut socket) => {
                socket.send(json!({ "watch": { "session_id": session.id, "after_seq": 0 } })).await;
                wait_until("an answer", async || {
                    socket
                        .next()
                        .await
                        .unwrap()
                        .as_object()?
                        .keys()
                        .find(|kind| ["sync", "removed"].contains(&kind.as_str()))
                        .cloned()
                })
                .await
            }
            Err(status) => status.to_string(),
        };
        assert_eq!(
            answer,
            if standing <= Viewer {
                "sync"
            } else if standing == Member {
                "removed"
            } else {
                "401"
            },
            "{name}"
        );
    }
    for &(route, open) in ROUTES {
        let (method, path) = route.split_once(' ').unwrap();
        let path = ids.iter().fold(path.to_owned(), |path, (slot, id)| {
            path.replace(slot, &format!("{}/{}", slot.split('/').next().unwrap(), id.as_str().unwrap()))
        });
        let path =
            path.split('/').map(|part| if part.starts_with('{') { "1" } else { part }).collect::<Vec<_>>().join("/");
        for (name, api, standing) in callers.into_iter().chain((open == Admin).then_some(("admin", &admin.api, Admin)))
        {
            let status = api.call(method.parse().unwrap(), &path, json!({})).await.status;
            let expected = match standing {
                _ if standing <= open => ![401, 403, 404].contains(&status) && status < 500,
                Public => status == 401,
                _ => [403, 404].contains(&status),
            };
            assert!(expected, "{route} gave {name} {status}");
        }
    }
}
