//! Starting the server, and failing to.

use crate::support::*;

/// What a start with these arguments prints as it fails.
async fn one_line(app: &TestApp, arguments: &[&str]) -> String {
    let ran = run(app, &[&["serve"], arguments].concat()).await;
    assert_eq!((ran.out.as_str(), ran.err.lines().count()), ("", 1), "{}", ran.err);
    ran.failed()
}

#[tokio::test]
async fn each_failure_to_start_is_one_clear_line() {
    let app = TestApp::unstarted(Db::Sqlite).await;
    let busy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = busy.local_addr().unwrap().port().to_string();
    assert_contains(one_line(&app, &["--port", &port]).await, &format!("port {port} is already in use"));

    app.write("file", "");
    assert_contains(one_line(&app, &["--data-dir", "file/data"]).await, "cannot write to the data folder file/data");
    assert_contains(one_line(&app, &["missing"]).await, "The folder missing cannot be opened");
    assert_contains(one_line(&app, &["--database-url", "mysql://db"]).await, "must start with sqlite: or postgres://");
    assert_contains(one_line(&app, &["--database-url", "sqlite:no/such/folder/db"]).await, "cannot open the database");

    // Bound but not listening, so the port is this test's own and refuses at once.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("postgres://user:hunter2@{}/db", closed.local_addr().unwrap());
    let error = one_line(&app, &["--database-url", &url]).await;
    assert_contains(&error, "cannot open the Postgres database");
    assert!(!error.contains("hunter2"));
}

#[tokio::test]
async fn a_second_server_on_the_same_sqlite_file_is_refused() {
    let app = TestApp::new().await;
    assert_contains(one_line(&app, &[]).await, "another Switchback server is using it");
}

#[tokio::test]
async fn the_printed_token_works_and_stays_the_same() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    app.env.remove("SWITCHBACK_TOKEN");
    let mut tokens = Vec::new();
    for _ in 0..2 {
        let (mut server, line) = app.spawn().await;
        let token = line.split_once("/?token=").unwrap().1.to_owned();
        Api::new(Api::url_in(&line), Some(&token)).get("/api/sessions").await.ok();
        server.kill().await.unwrap();
        tokens.push(token);
    }
    assert_eq!(tokens[0], tokens[1]);
    assert!(tokens[0].len() >= 32);
}

#[tokio::test]
async fn the_data_directory_and_key_are_private() {
    use std::os::unix::fs::PermissionsExt;
    let app = TestApp::new().await;
    let mode = |path| std::fs::metadata(app.path(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("data"), mode("data/secret.key")), (0o700, 0o600));
}

#[tokio::test]
async fn a_postgres_url_leaves_the_command_line() {
    let db = Db::postgres();
    let mut app = TestApp::unstarted(db).await;
    let url = app.env.remove("SWITCHBACK_DATABASE_URL").unwrap();
    for (sessions, flag) in [(1, vec!["--database-url", &url]), (2, vec![&format!("--database-url={url}")])] {
        app.start_with(app.command(&[&["serve"], &flag[..], &["."]].concat())).await;
        app.session().await;
        assert_eq!(app.database.count("sessions").await, sessions);
        let listed = std::fs::read_to_string(format!("/proc/{}/cmdline", app.pid())).unwrap();
        assert!(listed.ends_with("\0serve\0.\0"), "{listed}");
        app.shut_down().await;
    }
}
