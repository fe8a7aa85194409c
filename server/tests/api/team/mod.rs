//! A team instance.

mod accounts;
mod cloning;
mod extensions;
mod isolation;
mod routes;
mod search;
mod sharing;

use reqwest::Method;

use crate::support::*;

const PASSWORD: &str = "correct horse battery";

/// A signed-in user, with an API token and a workspace of their own.
struct Member {
    api: Api,
    id: String,
    cookie: String,
    workspace: Value,
}

impl std::ops::Deref for Member {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Member {
    async fn join(app: &TestApp, code: &str, name: &str) -> Self {
        let nobody = app.with_token(None);
        let cookie =
            cookie_of(nobody.post("/api/auth/join", json!({ "code": code, "name": name, "password": PASSWORD })).await);
        let token = Api::send(
            nobody
                .request(Method::POST, "/api/account/credentials")
                .header("cookie", &cookie)
                .json(&json!({ "label": "tests" })),
        );
        let api = app.with_token(token.await.ok()["secret"].as_str());
        let id = api.get("/api/bootstrap").await.ok()["account"]["user"]["id"].as_str().unwrap().to_owned();
        let workspace = api.post("/api/workspaces", json!({ "name": "work" })).await.ok();
        Self { api, id, cookie, workspace }
    }

    async fn invite(&self, app: &TestApp, name: &str) -> Self {
        Self::join(app, self.post("/api/team/invites", json!({})).await.ok()["secret"].as_str().unwrap(), name).await
    }

    async fn session(&self) -> Session {
        self.new_session(json!({ "workspace_id": self.workspace["id"] })).await
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        std::path::Path::new(self.workspace["path"].as_str().unwrap()).join(name)
    }
}

fn cookie_of(reply: Reply) -> String {
    assert_eq!(reply.status, 200, "{}", reply.body);
    reply.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
}

/// Starts `app` as a team and makes its first admin. The server runs until the child is dropped.
async fn start_team(app: &mut TestApp) -> (tokio::process::Child, Member) {
    app.env.remove("SWITCHBACK_TOKEN");
    app.env.insert("SWITCHBACK_TEAM", "1".into());
    let (server, line) = app.spawn().await;
    app.set_url(Api::url_in(&line));
    let code = line.split_once("/?invite=").unwrap().1.split(' ').next().unwrap();
    (server, Member::join(app, code, "Admin").await)
}

async fn team(db: Db) -> (TestApp, tokio::process::Child, Member) {
    let mut app = TestApp::unstarted(db).await;
    app.mock.respond_with(|_| Scripted::text("Done.").usage(700, 0, 300));
    let (server, admin) = start_team(&mut app).await;
    (app, server, admin)
}

async fn share(session: &Session, with: &Member, role: Option<&str>) {
    session.post("/shares", json!({ "user_id": with.id, "role": role })).await.ok();
}
