//! Tokens, cookies, hosts and origins.

use reqwest::Method;

use crate::support::*;

#[tokio::test]
async fn every_api_route_needs_the_token() {
    let app = TestApp::new().await;
    let document = app.get("/api/openapi.json").await.ok();
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/sessions/{id}/prompts"));
    for nobody in [app.with_token(None), app.with_token(Some("wrong"))] {
        for (path, operations) in paths.iter().filter(|(path, _)| !path.starts_with("/api/auth")) {
            for method in operations.as_object().unwrap().keys() {
                let reply =
                    nobody.call(method.to_uppercase().parse().unwrap(), &path.replace(['{', '}'], ""), json!({})).await;
                assert_contains(reply.refused(401), "token that the server printed");
            }
        }
        nobody.get("/api/openapi.json").await.refused(401);
        assert_eq!(Socket::try_open(&nobody, &[]).await.err(), Some(401));
        nobody.get("/healthz").await.ok();
    }
}

#[tokio::test]
async fn the_token_is_traded_for_a_cookie() {
    let app = TestApp::new().await;
    let nobody = app.with_token(None);
    assert!(!nobody.get("/?token=wrong").await.headers.contains_key("set-cookie"));

    let reply = nobody.get(&format!("/s/abc?token={TOKEN}")).await;

    assert_eq!((reply.status, reply.headers["location"].to_str().unwrap()), (303, "/s/abc"));
    let set_cookie = reply.headers["set-cookie"].to_str().unwrap();
    assert!(set_cookie.contains("HttpOnly") && set_cookie.contains("SameSite=Lax") && !set_cookie.contains(TOKEN));
    let cookie = set_cookie.split(';').next().unwrap();
    Api::send(nobody.request(Method::GET, "/api/bootstrap").header("cookie", cookie)).await.ok();
    assert!(Socket::try_open(&nobody, &[("cookie", cookie), ("origin", &app.url())]).await.is_ok());
}

#[tokio::test]
async fn foreign_origins_and_unknown_hosts_are_refused() {
    let app = TestApp::new().await;
    let foreign = [
        ("origin", "https://elsewhere.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("host", "elsewhere.example"),
        ("host", "localhost.elsewhere.example"),
        ("host", "192.0.2.1"),
    ];
    for (name, value) in foreign {
        Api::send(app.request(Method::POST, "/api/sessions").header(name, value)).await.refused(403);
        Api::send(app.request(Method::GET, "/").header(name, value)).await.refused(403);
        assert_eq!(Socket::try_open(&app, &[(name, value)]).await.err(), Some(403), "{value}");
    }
    for host in ["localhost:1234", "127.0.0.1", "[::1]:80"] {
        let request =
            app.request(Method::POST, "/api/sessions").header("host", host).header("origin", format!("http://{host}"));
        Api::send(request).await.ok();
    }
}

#[tokio::test]
async fn every_reply_is_under_the_content_security_policy() {
    let app = TestApp::new().await;
    for path in ["/", "/api/sessions", "/api/nothing"] {
        assert_contains(app.get(path).await.headers["content-security-policy"].to_str().unwrap(), "default-src 'none'");
    }
    app.get("/api/nothing").await.refused(404);
    app.delete("/api/bootstrap").await.refused(405);
}
