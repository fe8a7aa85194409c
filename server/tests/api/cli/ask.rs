//! `switchback ask`.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Child;

use crate::support::*;

fn spawn(app: &TestApp, arguments: &[&str]) -> Child {
    let mut command = app.command(&[&["ask"], arguments].concat());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

async fn read_until(pipe: &mut Option<impl AsyncRead + Unpin>, part: &str) -> String {
    let mut read = Vec::new();
    while !read.ends_with(part.as_bytes()) {
        read.push(tokio::time::timeout(TIMEOUT, pipe.as_mut().unwrap().read_u8()).await.unwrap().unwrap());
    }
    String::from_utf8(read).unwrap()
}

async fn finish(child: Child) -> CommandOutput {
    tokio::time::timeout(TIMEOUT, child.wait_with_output()).await.unwrap().unwrap().into()
}

#[tokio::test]
async fn it_finds_the_server_and_its_token_and_works_in_the_current_directory() {
    let mut app = TestApp::unstarted(Db::Sqlite).await;
    app.env.remove("SWITCHBACK_TOKEN");
    app.start().await;
    app.mock.push(Scripted::text("写一下。").call("write", json!({ "path": "a.txt", "content": "x" })));
    app.mock.push(Scripted::text("Done."));
    let mut ask = app.command(&["ask", "Write", "it"]);
    ask.current_dir(app.path("home"));
    assert_eq!(run_command(ask).await.ok(), "写一下。\n\nDone.\n");
    assert!(app.path("home/a.txt").exists());

    app.mock.push(Scripted::error(400, "No thanks"));
    assert_contains(run(&app, &["ask", "Fail"]).await.failed(), "No thanks");
    assert_contains(run(&app, &["ask"]).await.failed(), "give a prompt");
    assert_contains(run(&app, &["ask", "--session", "abc", "Hi"]).await.failed(), "no such session");
    app.env.insert("SWITCHBACK_TOKEN", "wrong".into());
    assert_contains(run(&app, &["ask", "Hi"]).await.failed(), "refused the token");
}

#[tokio::test]
async fn it_queues_in_a_busy_session_and_prints_its_own_turn_as_json() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::text("Earlier").hold());
    app.mock.push(Scripted::text("Mine"));
    let session = app.session().await;
    session.send("Review\n\na diff").await;
    app.mock.wait_for_requests(1).await;
    let mut ask = spawn(&app, &["--json", "--session", &session.id, "--permission", "read-only", "Review", "-"]);
    ask.stdin.take().unwrap().write_all(b"a diff\n").await.unwrap();
    read_until(&mut ask.stderr, "queued behind").await;
    app.mock.release();

    let printed: Value = serde_json::from_str(&finish(ask).await.ok()).unwrap();
    assert_eq!((&printed["turn"], &printed["turn"]["reply"]), (&session.ended(2).await, &json!("Mine")));
    assert_eq!(printed["turn"]["prompt"], "Review\n\na diff");
    assert_eq!(session.get("").await.ok()["options"]["permission"], "read-only");
}

#[tokio::test]
async fn a_dropped_connection_leaves_no_gap_and_no_repeat() {
    let app = TestApp::new().await;
    let (proxy, server) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), app.url().replace("http://", ""));
    let url = format!("http://{}", proxy.local_addr().unwrap());
    let (cut, _) = tokio::sync::broadcast::channel::<()>(1);
    let cuts = cut.clone();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = proxy.accept().await {
            let (mut server, mut cut) = (TcpStream::connect(&server).await.unwrap(), cuts.subscribe());
            tokio::spawn(async move {
                tokio::select! { _ = tokio::io::copy_bidirectional(&mut client, &mut server) => {}, _ = cut.recv() => {} }
            });
        }
    });
    app.mock.push(Scripted::text("One.").call("glob", json!({ "pattern": "*" })).hold());
    app.mock.push(Scripted::text("Two.").call("glob", json!({ "pattern": "*" })).hold());
    app.mock.push(Scripted::text("Three."));
    let mut ask = spawn(&app, &["--url", &url, "Go"]);
    let mut printed = String::new();
    for part in ["One.", "Two."] {
        printed += &read_until(&mut ask.stdout, part).await;
        cut.send(()).unwrap();
        app.mock.release();
    }
    assert_eq!(printed + &finish(ask).await.ok(), "One.\n\nTwo.\n\nThree.\n");
}

#[tokio::test]
async fn a_retry_repeats_nothing_and_says_when_text_was_replaced() {
    let app = TestApp::new().await;
    for (second, expected) in [("A.\n\nB is here.", "A.\n\nB is here.\n"), ("A.\n\nB was.", "A.\n\nB is\n\nB was.\n")] {
        app.mock.push(Scripted::text("A.\n\nB is").disconnect());
        app.mock.push(Scripted::text(second).hold());
        let requests = app.mock.requests().len();
        let mut ask = spawn(&app, &["Go"]);
        read_until(&mut ask.stderr, "trying again").await;
        app.mock.wait_for_requests(requests + 2).await;
        app.mock.release();
        let ran = finish(ask).await;
        // The server may never have sent the end of the failed attempt.
        let was_replaced = ran.err.contains("discarded");
        assert_eq!(ran.ok(), if was_replaced { expected.to_owned() } else { format!("{second}\n") });
    }
}

#[tokio::test]
async fn a_waiting_turn_is_linked_and_ctrl_c_stops_it() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::calling(
        "do_a_survey",
        json!({ "mode": "inline", "questions": [{ "id": "q", "question": "Why?" }] }),
    ));
    let session = app.session().await;
    let mut ask = spawn(&app, &["--session", &session.id, "Go"]);
    read_until(&mut ask.stderr, &format!("waiting for you at {}/s/{}", app.url(), session.id)).await;
    kill_process(Pid::from_raw(ask.id().unwrap() as i32).unwrap(), Signal::INT).unwrap();
    let ran = finish(ask).await;
    assert_eq!(ran.code, Some(130));
    assert_contains(ran.err, "the turn was stopped");
    assert_eq!(session.ended(1).await["status"], "stopped");
}

#[tokio::test]
async fn a_closed_pipe_harms_nothing() {
    let app = TestApp::new().await;
    app.mock.push(Scripted::text("Unread."));
    let mut ask = spawn(&app, &["Go"]);
    (ask.stdout, ask.stderr) = (None, None);
    finish(ask).await.ok();
}
