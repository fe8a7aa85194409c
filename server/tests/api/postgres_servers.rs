//! Two real servers on one Postgres.

use rustix::process::Signal;
use tokio::process::Child;

use crate::support::*;

/// The app's own server is the first. A session begins there, and `watched` is the same one through the second.
struct Pair {
    app: TestApp,
    session: Session,
    watched: Session,
    _second: Child,
}

impl Pair {
    async fn on(db: Db) -> Self {
        let app = TestApp::on(db).await;
        app.mock.respond_with(|_| Scripted::text("Carrying on."));
        let (second, line) = app.spawn().await;
        let session = app.session().await;
        let watched = Api::new(Api::url_in(&line), Some(TOKEN)).open(&session.id);
        Self { app, session, watched, _second: second }
    }

    /// Starts a reply on the first server that goes no further, and returns a socket on the second that has seen it.
    async fn mid_reply(&self) -> Socket {
        self.app.mock.push(Scripted::text("So far so good").hold());
        let mut socket = self.watched.watch(0).await;
        socket.next_of("sync").await;
        self.session.send("One").await;
        assert_eq!(socket.reply_until("good").await, "So far so good");
        socket
    }

    async fn assert_taken_over(&self, mut socket: Socket) {
        let changes = socket.changes_until("ended").await;
        let ended = changes.iter().find_map(|change| change.get("ended")).unwrap();
        assert_eq!((&ended["status"], &ended["reply"]), (&json!("interrupted"), &json!("So far so good")));
        assert_eq!(self.watched.ended(2).await["reply"], "Carrying on.");
    }
}

async fn answer(session: &Session, survey: &Value) {
    let answers = json!([{ "id": "name", "custom": "Ada" }]);
    session.post("/answers", json!({ "survey_id": survey["id"], "answers": answers })).await.ok();
}

fn survey() -> Scripted {
    Scripted::calling("do_a_survey", json!({ "questions": [{ "id": "name", "question": "Name?" }] }))
}

#[tokio::test]
async fn one_server_drives_while_the_other_watches_answers_and_stops() {
    let db = Db::postgres();
    let pair = Pair::on(db).await;
    let mut socket = pair.mid_reply().await;

    pair.watched.stop().await;
    assert_eq!(socket.changes_until("ended").await.last().unwrap()["ended"]["status"], "stopped");
    pair.app.mock.wait_for_hangups(1).await;

    pair.app.mock.push(survey());
    pair.session.send("Ask me").await;
    answer(&pair.watched, &pair.watched.settled(2).await["survey"]).await;
    assert_eq!(socket.reply_until("on.").await, "Carrying on.");
    assert_contains(&get_messages_by_role("tool", &pair.app.mock.requests()[2])[0], "Ada");

    pair.session.delete().await;
    assert_eq!(socket.next_of("removed").await["session_id"], pair.session.id);
}

#[tokio::test]
async fn prompts_sent_to_both_at_once_each_get_one_turn() {
    let db = Db::postgres();
    let pair = Pair::on(db).await;
    let texts = |side: &str| (0..8).map(|number| format!("{side} {number}")).collect::<Vec<_>>();
    let send_all = async |session: &Session, side| {
        for text in texts(side) {
            session.send(&text).await;
        }
    };

    tokio::join!(send_all(&pair.session, "first"), send_all(&pair.watched, "second"));

    pair.watched.ended(16).await;
    let turns = pair.session.turns().await;
    for side in ["first", "second"] {
        let prompts = turns.iter().map(|turn| turn["prompt"].as_str().unwrap());
        assert_eq!(prompts.filter(|prompt| prompt.starts_with(side)).collect::<Vec<_>>(), texts(side));
    }
    assert_eq!(pair.app.mock.requests().len(), 16);
}

#[tokio::test]
async fn the_second_takes_over_from_a_killed_server() {
    let db = Db::postgres();
    let mut pair = Pair::on(db).await;
    pair.app.mock.push(survey());
    let waiting = pair.app.session().await;
    let asked = waiting.run("Ask me").await;
    let socket = pair.mid_reply().await;
    pair.session.send("Queued on the first").await;

    pair.app.kill().await;

    let waiting = pair.watched.api.open(&waiting.id);
    answer(&waiting, &asked["survey"]).await;
    pair.assert_taken_over(socket).await;
    assert_eq!(waiting.ended(1).await["status"], "completed");
}

#[tokio::test]
async fn a_server_that_shuts_down_hands_its_sessions_over() {
    let db = Db::postgres();
    let mut pair = Pair::on(db).await;
    let socket = pair.mid_reply().await;
    pair.session.send("Queued on the first").await;

    pair.app.shut_down().await;

    assert_eq!(pair.app.database.count("servers").await, 1);
    pair.assert_taken_over(socket).await;
}

#[tokio::test]
async fn a_frozen_server_that_lost_its_lease_appends_nothing_when_it_wakes() {
    let db = Db::postgres();
    let pair = Pair::on(db).await;
    let socket = pair.mid_reply().await;
    let mut on_the_frozen = pair.session.watch(0).await;
    on_the_frozen.next_of("sync").await;

    pair.app.freeze().await;
    // The rest of the reply now waits in the frozen server's connection.
    pair.app.mock.release();
    pair.watched.send("Two").await;
    pair.assert_taken_over(socket).await;
    let before = (pair.watched.turns().await, pair.app.database.count("events").await);
    pair.app.signal(Signal::CONT);

    let drives_nothing =
        async || pair.app.get("/metrics").await.ok().as_str()?.contains("switchback_sessions_driven 0").then_some(());
    wait_until("the first server's driver to give up", drives_nothing).await;
    assert_eq!((pair.session.turns().await, pair.app.database.count("events").await), before);
    assert_eq!(on_the_frozen.reply_until("on.").await, "Carrying on.");
    assert_eq!(pair.session.run("Three").await["status"], "completed");
}

#[tokio::test]
async fn a_server_that_lost_its_lease_stops_asking_the_model() {
    let db = Db::postgres();
    let pair = Pair::on(db).await;
    pair.mid_reply().await;

    pair.app.database.execute("UPDATE sessions SET lease = NULL").await.unwrap();

    pair.app.mock.wait_for_hangups(1).await;
}

#[tokio::test]
async fn a_postgres_crash_loses_nothing_and_interrupts_no_stream() {
    let (mut cluster, db) = Cluster::start().await;
    let pair = Pair::on(db).await;
    let before_the_crash = pair.mid_reply().await;
    pair.session.send("Acknowledged by the first").await;
    pair.watched.send("Acknowledged by the second").await;

    cluster.crash().await;
    // A refusal takes longer than a lease lasts, so afterwards each server's heartbeat looks dead to the other.
    let refused = async |session: &Session| session.post("/prompts", json!({ "text": "Refused" })).await.refused(500);
    tokio::join!(refused(&pair.session), refused(&pair.watched));
    cluster.resume().await;
    let both_beat = "servers WHERE seen_at > extract(epoch FROM pg_postmaster_start_time()) * 1000 + 3000";
    wait_until("heartbeats", async || (pair.app.database.count(both_beat).await == 2).then_some(())).await;
    // A server that may have missed a revocation closes its sockets. A page then opens another.
    before_the_crash.closed().await;
    let mut socket = pair.watched.watch(0).await;
    assert_eq!(socket.reply_until("good").await, "So far so good");
    pair.app.mock.release();

    assert_eq!(socket.reply_until("on.").await, "Carrying on.");
    pair.session.ended(3).await;
    let turns = pair.watched.turns().await;
    let outcomes: Vec<String> = turns.iter().map(|turn| format!("{} {}", turn["prompt"], turn["status"])).collect();
    let expected = ["One", "Acknowledged by the first", "Acknowledged by the second"];
    assert_eq!(outcomes, expected.map(|prompt| format!(r#""{prompt}" "completed""#)));
}

#[tokio::test]
async fn jobs_are_seen_and_killed_through_either_and_their_session_runs_beside_them() {
    let db = Db::postgres();
    let mut pair = Pair::on(db).await;
    let (app, watched) = (&pair.app, &pair.watched);
    let start = || Scripted::calling("bash", json!({ "command": "printf 'ready\\0'; sleep 600", "background": true }));
    app.mock.push(start());
    pair.session.run("Start").await;
    assert_eq!(watched.get("/jobs").await.ok()[0]["running"], true);
    wait_until("its output", async || watched.get("/jobs/1").await.ok().as_str()?.find("ready")).await;

    app.mock.push(start());
    watched.run("Through the other server").await;
    assert_eq!(app.last_result(), "Started as job 2.");

    watched.api.delete(&watched.path("/jobs/1")).await.ok();
    watched.api.delete(&watched.path("/jobs/3")).await.refused(404);
    for session in [&pair.session, watched] {
        let jobs = session.get("/jobs").await.ok();
        assert_eq!([&jobs[0]["running"], &jobs[1]["running"]], [false, true]);
    }

    pair.app.kill().await;
    assert_eq!(pair.watched.run("After the first has died").await["status"], "completed");
    assert_eq!(pair.watched.get("/jobs").await.ok(), json!([]));
}
