//! Joining, signing in, and losing access.

use super::*;

on_both_databases!(
    a_single_user_directory_becomes_a_team_with_nothing_lost,
    invitations_work_once,
    disabling_a_user_ends_their_sockets,
    usage_is_reported_and_limited
);

async fn sign_in(app: &TestApp, name: &str, password: &str) -> Reply {
    app.with_token(None).post("/api/auth/sign-in", json!({ "name": name, "password": password })).await
}

async fn status_with(app: &TestApp, cookie: &str) -> u16 {
    Api::send(app.with_token(None).request(Method::GET, "/api/sessions").header("cookie", cookie)).await.status
}

async fn a_single_user_directory_becomes_a_team_with_nothing_lost(db: Db) {
    let mut app = TestApp::answering(db).await;
    let model = app.add_provider("compatible", Dialect::Chat, json!({ "id": "mine" })).await;
    let session = app.new_session(json!({ "model": model })).await;
    let turn = session.run("Before").await;
    app.shut_down().await;

    let (mut server, admin) = start_team(&mut app).await;

    assert_eq!(admin.open(&session.id).turns().await, [turn]);
    assert_eq!(admin.open(&session.id).run("After").await["author"]["name"], "Admin");
    assert_contains(session.get("").await.refused(401), "Sign in");
    server.kill().await.unwrap();
    assert!(!app.spawn().await.1.contains("invite"));
}

async fn invitations_work_once(db: Db) {
    let (app, _server, admin) = team(db).await;
    let invite = async || admin.post("/api/team/invites", json!({})).await.ok();
    let nobody = app.with_token(None);
    let join = async |code: &Value, name: &str, password: &str| {
        nobody.post("/api/auth/join", json!({ "code": code["secret"], "name": name, "password": password })).await
    };
    let (code, withdrawn) = (invite().await, invite().await);
    admin.delete(&format!("/api/team/invites/{}", withdrawn["id"].as_str().unwrap())).await.ok();

    join(&withdrawn, "Member", PASSWORD).await.refused(404);
    assert_contains(join(&code, "Member", "short").await.refused(422), "at least 10");
    assert_contains(join(&code, "ADMIN", PASSWORD).await.refused(409), "is taken");
    assert_eq!(status_with(&app, &cookie_of(join(&code, " Member ", PASSWORD).await)).await, 200);
    join(&code, "Another", PASSWORD).await.refused(404);

    assert_eq!(status_with(&app, &cookie_of(sign_in(&app, "member", PASSWORD).await)).await, 200);
    assert_eq!(app.database.count("users WHERE password_hash LIKE '$argon2id$%'").await, 2);
}

#[tokio::test]
async fn guessing_is_refused_alike_for_any_name_and_then_limited() {
    let (app, _server, _admin) = team(Db::Sqlite).await;
    let wrong = sign_in(&app, "Admin", "a guess").await.refused(403);
    assert_eq!(sign_in(&app, "Nobody", "a guess").await.refused(403), wrong);

    let guesses = futures_util::future::join_all((0..20).map(|_| sign_in(&app, "admin", "a guess"))).await;

    assert!(guesses.iter().filter(|guess| guess.status == 429).count() >= 8);
    sign_in(&app, "Nobody", "a guess").await.refused(403);
}

async fn disabling_a_user_ends_their_sockets(db: Db) {
    let (app, _server, admin) = team(db).await;
    let member = admin.invite(&app, "Member").await;
    let mut socket = member.session().await.watch(0).await;
    socket.next_of("sync").await;
    let patch =
        async |user: &Member, body| admin.call(Method::PATCH, &format!("/api/team/users/{}", user.id), body).await;

    patch(&member, json!({ "disabled": true })).await.ok();

    socket.closed().await;
    member.get("/api/sessions").await.refused(401);
    assert_eq!((status_with(&app, &member.cookie).await, Socket::try_open(&member, &[]).await.err()), (401, Some(401)));
    sign_in(&app, "Member", PASSWORD).await.refused(403);
    assert_contains(patch(&admin, json!({ "admin": false })).await.refused(409), "at least one admin");
    patch(&member, json!({ "disabled": false })).await.ok();
    member.get("/api/sessions").await.ok();
}

#[tokio::test]
async fn logins_and_tokens_can_be_revoked() {
    let (app, _server, admin) = team(Db::Sqlite).await;
    let made = admin.post("/api/account/credentials", json!({ "label": "ci" })).await.ok();
    let script = app.with_token(made["secret"].as_str());
    let socket = Socket::open(&script).await;
    let listed = admin.get("/api/account/credentials").await.ok();
    assert_eq!(
        Vec::from_iter(listed.as_array().unwrap().iter().map(|credential| &credential["kind"])),
        ["login", "token", "token"]
    );
    assert!(!listed.to_string().contains(made["secret"].as_str().unwrap()));

    admin.delete(&format!("/api/account/credentials/{}", made["id"].as_str().unwrap())).await.ok();
    socket.closed().await;
    script.get("/api/sessions").await.refused(401);

    admin.post("/api/account/password", json!({ "current": "not it", "new": "another long one" })).await.refused(403);
    admin.post("/api/account/password", json!({ "current": PASSWORD, "new": "another long one" })).await.ok();
    assert_eq!(status_with(&app, &admin.cookie).await, 401);
    let cookie = cookie_of(sign_in(&app, "Admin", "another long one").await);
    Api::send(app.with_token(None).request(Method::POST, "/api/auth/sign-out").header("cookie", &cookie)).await.ok();
    assert_eq!(status_with(&app, &cookie).await, 401);
}

#[tokio::test]
async fn a_reset_locks_the_account_until_its_link_is_used() {
    let (app, _server, admin) = team(Db::Sqlite).await;
    let member = admin.invite(&app, "Member").await;
    let session = member.session().await;

    let code = admin.post("/api/team/invites", json!({ "reset_user_id": member.id })).await.ok()["secret"].take();

    member.get("/api/sessions").await.refused(401);
    sign_in(&app, "Member", PASSWORD).await.refused(403);
    let back = Member::join(&app, code.as_str().unwrap(), "ignored").await;
    assert_eq!(
        back.get("/api/bootstrap").await.ok()["account"],
        json!({ "user": { "id": member.id, "name": "Member" }, "admin": false, "disabled": false, "monthly_tokens": null })
    );
    back.open(&session.id).get("").await.ok();
}

async fn usage_is_reported_and_limited(db: Db) {
    let (app, _server, admin) = team(db).await;
    let member = admin.invite(&app, "Member").await;
    let limit = async |tokens: u64| {
        admin
            .call(Method::PATCH, &format!("/api/team/users/{}", member.id), json!({ "monthly_tokens": tokens }))
            .await
            .ok()
    };
    limit(1_500).await;
    let (session, admins) = (member.session().await, admin.session().await);
    for session in [&session, &admins] {
        session.patch(json!({ "title": "No title request" })).await.ok();
        session.run("One").await;
    }
    session.run("Two").await;

    let failure = &session.run("Three").await["failure"];
    assert_eq!(failure["kind"], "account");
    assert_contains(&failure["message"], "monthly limit of 1500");
    let report = member.get("/api/usage").await.ok();
    assert_eq!(report["month_tokens"], 2_000);
    assert!(
        report["rows"].as_array().unwrap().iter().all(|row| row["user"] == "Member" && row["model"] == "mock-model")
    );
    assert_contains(&admin.get("/api/usage").await.ok()["rows"], "Member");
    limit(0).await;
    assert_eq!(session.run("Four").await["status"], "completed");
}
