//! Workspaces that the server clones for a user.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::Path;
use axum::response::Redirect;
use axum::routing::get;

use super::*;

/// Serves the app's project as `/tool.git` on loopback, sends `/moved.git` on to `elsewhere`, and counts requests.
async fn git_server(app: &TestApp, elsewhere: Option<SocketAddr>) -> (SocketAddr, Arc<AtomicUsize>) {
    app.write("README.md", "Cloned");
    let commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.org commit -qm t --allow-empty \
                  && git update-server-info";
    assert!(app.program("sh", &["-c", commit]).status().await.unwrap().success());
    let (repository, requests) = (app.path("project/.git"), Arc::<AtomicUsize>::default());
    let counter = requests.clone();
    let serve = move |Path(path): Path<String>| {
        counter.fetch_add(1, Ordering::SeqCst);
        std::future::ready(std::fs::read(repository.join(path)).map_err(|_| axum::http::StatusCode::NOT_FOUND))
    };
    let redirect = move |uri: axum::http::Uri| {
        let moved = uri.to_string().replace("moved", "tool");
        std::future::ready(Redirect::temporary(&format!("http://{}{moved}", elsewhere.unwrap())))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let routes = axum::Router::new().route("/tool.git/{*path}", get(serve)).route("/moved.git/{*path}", get(redirect));
    tokio::spawn(axum::serve(listener, routes).into_future());
    (address, requests)
}

#[tokio::test]
async fn a_member_clones_only_from_public_and_listed_hosts_and_no_password_is_kept() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    let (internal, requests) = git_server(&app, None).await;
    let (listed, _) = git_server(&app, Some(internal)).await;
    app.env.insert("SWITCHBACK_GIT_HOSTS", listed.to_string());
    let (_server, admin) = start_team(&mut app).await;
    let member = admin.invite(&app, "Member").await;
    let clone = async |user: &Member, url: String| user.post("/api/workspaces", json!({ "git_url": url })).await;

    for host in ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"] {
        let refusal = clone(&member, format!("http://{host}:{}/tool.git", internal.port())).await.refused(403);
        assert_contains(refusal, "no public address");
    }
    assert_contains(clone(&member, format!("http://{listed}/moved.git")).await.refused(422), "redirects");
    assert_eq!(requests.load(Ordering::SeqCst), 0);
    clone(&admin, format!("http://{listed}/moved.git")).await.ok();

    let cloned = clone(&member, format!("http://me:hunter2@{listed}/tool.git")).await.ok();
    let read = |name| std::fs::read_to_string(PathBuf::from(cloned["path"].as_str().unwrap()).join(name)).unwrap();
    assert_eq!((cloned["name"].as_str(), read("README.md").as_str()), (Some("tool"), "Cloned"));
    assert!(!read(".git/config").contains("hunter2"));
    let failure = clone(&member, format!("http://me:hunter2@{listed}/missing.git")).await.refused(422);
    assert!(failure.contains("could not be cloned") && !failure.contains("hunter2"), "{failure}");
}

#[tokio::test]
async fn a_members_workspace_is_never_a_local_path() {
    let (app, _server, admin) = team(Db::Sqlite).await;
    let member = admin.invite(&app, "Member").await;
    let add = async |body| member.post("/api/workspaces", body).await;
    let local = app.path("project").display().to_string();
    for git_url in [local.clone(), format!("file://{local}"), "ext::true".into(), "--upload-pack=true".into()] {
        assert_contains(add(json!({ "name": "x", "git_url": git_url })).await.refused(422), "http://");
    }
    for name in ["..", "a/b", ".tour", " "] {
        add(json!({ "name": name })).await.refused(422);
    }
    add(json!({ "path": local })).await.refused(403);
}
