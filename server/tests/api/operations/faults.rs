//! A full disk, a provider that misbehaves, and a client that never reads.

use std::path::PathBuf;

use crate::support::*;

on_both_databases!(
    a_full_disk_refuses_new_work_and_loses_none,
    a_provider_that_drips_and_stalls_holds_up_nobody_else,
    a_provider_that_never_ends_is_cut_off_and_the_queue_goes_on,
    a_client_that_never_reads_holds_up_nobody_and_catches_up,
    shutting_down_does_not_wait_for_clients_that_hang,
);

/// On SQLite a real disk fills. On Postgres, writes fail with the error that it gives for one.
enum Disk {
    Tmpfs { ballast: PathBuf },
    Postgres(Database),
}

impl Disk {
    async fn start_server(app: &mut TestApp) -> Self {
        if app.database.is_postgres() {
            app.start().await;
            return Self::Postgres(app.database.clone());
        }
        std::fs::create_dir(app.path("data")).unwrap();
        let mount = r#"mount -t tmpfs -o size=16m tmpfs "$SWITCHBACK_DATA_DIR" && exec "$0" serve"#;
        app.start_with(app.program("unshare", &["--map-root-user", "--mount", "sh", "-c", mount, &binary()])).await;
        Self::Tmpfs { ballast: format!("/proc/{}/root{}", app.pid(), app.path("data/ballast").display()).into() }
    }

    async fn fill(&self) {
        match self {
            Self::Tmpfs { ballast } => {
                assert_eq!(
                    std::fs::write(ballast, vec![1; 16 << 20]).unwrap_err().kind(),
                    std::io::ErrorKind::StorageFull
                );
            }
            Self::Postgres(database) => {
                let triggers = ["events", "inbox", "partials"]
                    .map(|table| format!("CREATE TRIGGER no_room BEFORE INSERT ON {table} EXECUTE FUNCTION no_room()"));
                let function = "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
                    AS $$ BEGIN RAISE disk_full USING MESSAGE = 'the disk is full'; END $$";
                database.execute(function).await.unwrap();
                for trigger in triggers {
                    database.execute(&trigger).await.unwrap();
                }
            }
        }
    }

    async fn make_room(&self) {
        match self {
            Self::Tmpfs { ballast } => std::fs::remove_file(ballast).unwrap(),
            // It can deadlock with a writer, which then fails as it would have anyway.
            Self::Postgres(database) => {
                wait_until("room", async || database.execute("DROP FUNCTION no_room CASCADE").await.ok()).await;
            }
        }
    }
}

async fn a_full_disk_refuses_new_work_and_loses_none(db: Db) {
    let mut app = TestApp::unstarted(db).await;
    let disk = Disk::start_server(&mut app).await;
    app.mock.push(Scripted::text("Every last word").hold());
    app.mock.respond_with(|_| Scripted::text("Fine."));
    let session = app.session().await;
    session.send("One").await;
    session.send("Two").await;
    session.turn_when(1, |turn| turn["reply"] == "Every last word").await;

    disk.fill().await;
    assert_contains(session.post("/prompts", json!({ "text": "Refused" })).await.refused(500), "full");
    app.mock.release();
    wait_until("the reply to find no room", async || app.log().contains("session runner failed").then_some(())).await;
    assert_eq!(session.turns().await[0]["reply"], "Every last word");
    disk.make_room().await;

    assert_eq!(session.ended(2).await["reply"], "Fine.");
    assert_eq!(session.ended(1).await["reply"], "Every last word");
    assert_eq!(session.run("Three").await["number"], 3);
}

async fn a_provider_that_drips_and_stalls_holds_up_nobody_else(db: Db) {
    let app = TestApp::on(db).await;
    app.mock.push(Scripted::text("").hold());
    app.mock.push(Scripted::text("一滴 一滴 地 来").chunked(vec![1]).hold());
    app.mock.respond_with(|_| Scripted::text("Fine."));
    let (silent, dripping) = (app.session().await, app.session().await);
    silent.send("Go").await;
    app.mock.wait_for_requests(1).await;
    dripping.send("Go").await;
    assert_eq!(dripping.watch(0).await.reply_until("来").await, "一滴 一滴 地 来");

    assert_eq!(app.session().await.run("Meanwhile").await["reply"], "Fine.");

    for (session, kept) in [(silent, ""), (dripping, "一滴 一滴 地 来")] {
        session.stop().await;
        let turn = session.ended(1).await;
        assert_eq!((&turn["status"], &turn["reply"]), (&json!("stopped"), &json!(kept)));
        assert_eq!(session.run("Again").await["reply"], "Fine.");
    }
    app.mock.wait_for_hangups(2).await;
}

async fn a_provider_that_never_ends_is_cut_off_and_the_queue_goes_on(db: Db) {
    let app = crate::limits::capped(db).await;
    let call = json!({ "index": 0, "function": { "arguments": "x".repeat(100_000) } });
    let event = json!({ "choices": [{ "delta": { "content": "On. ", "tool_calls": [call] } }] });
    app.mock.push(Scripted::raw(format!("data: {event}\n\n")).endless());
    app.mock.push(Scripted::raw("a line with no end ".repeat(1_000)).endless());
    app.mock.push(Scripted::raw(": keep-alive\n\n").endless());
    let session = app.session().await;
    for prompt in ["One", "Two", "Three", "Four"] {
        session.send(prompt).await;
    }

    for number in [1, 2] {
        assert_contains(&session.ended(number).await["failure"]["message"], "size limit");
    }
    assert_contains(&session.ended(1).await["reply"], &"On. ".repeat(80));
    app.mock.wait_for_requests(3).await;
    session.stop().await;
    assert_eq!(session.ended(3).await["status"], "stopped");
    assert_eq!(session.ended(4).await["reply"], "Fine.");
    app.mock.wait_for_hangups(3).await;
}

/// A watcher that has been sent more than the kernel's buffers and the server's own backlog hold.
async fn flooded(app: &TestApp) -> (Session, Socket) {
    app.mock.respond_with(|_| Scripted::text("Fine."));
    let session = app.session().await;
    let mut deaf = session.watch(0).await;
    deaf.next_of("sync").await;
    app.mock.push(Scripted::text("Busy").hold());
    session.send("Go").await;
    session.turn_when(1, |turn| turn["reply"] == "Busy").await;
    let mut reader = session.watch(0).await;
    reader.next_of("sync").await;
    session.send("Queued").await;
    let queued = reader.next_of("queue").await["queue"][0]["id"].take();
    // Each edit of a queued prompt is one large frame.
    for edit in 0..250 {
        let prompt = json!({ "text": format!("{edit} {}", "x".repeat(100_000)) });
        app.call(reqwest::Method::PUT, &session.path(&format!("/queue/{queued}")), prompt).await.ok();
        reader.next_of("queue").await;
    }
    app.delete(&session.path(&format!("/queue/{queued}"))).await.ok();
    (session, deaf)
}

async fn a_client_that_never_reads_holds_up_nobody_and_catches_up(db: Db) {
    let app = TestApp::on(db).await;
    let (session, mut deaf) = flooded(&app).await;
    app.mock.release();
    assert_eq!(session.ended(1).await["status"], "completed");

    // It is given the present state in place of what it missed, or, on a slow machine, has been dropped by now.
    while let Some(message) = deaf.next().await {
        assert!(!message.to_string().contains("249 x"), "every frame was kept for it");
        if let Some(sync) = message.get("sync") {
            assert_eq!((&sync["turns"][0]["status"], &sync["queue"]), (&json!("completed"), &json!([])));
            break;
        }
    }
    assert_eq!(session.run("Again").await["reply"], "Fine.");
}

async fn shutting_down_does_not_wait_for_clients_that_hang(db: Db) {
    let mut app = TestApp::on(db).await;
    let session = app.session().await;
    let mut socket = session.watch(0).await;
    socket.next_of("sync").await;
    let mut unfinished = tokio::net::TcpStream::connect(app.url().trim_start_matches("http://")).await.unwrap();
    let head = format!(
        "POST /api/sessions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: 9\r\n\r\n"
    );
    tokio::io::AsyncWriteExt::write_all(&mut unfinished, head.as_bytes()).await.unwrap();
    app.get("/healthz").await.ok();

    tokio::time::timeout(TIMEOUT, app.shut_down()).await.unwrap();

    socket.closed().await;
    assert_eq!(app.database.count("servers").await, 0);
}
