//! `kill -9` at random moments of mixed work. `SWITCHBACK_KILL_ROUNDS` and `SWITCHBACK_KILL_SEED` change the run.

use std::path::PathBuf;
use std::time::Duration;

use reqwest::Method;

use crate::support::*;

on_both_databases!(nothing_acknowledged_is_lost_and_restores_are_whole);

const FILES: usize = 60;
/// Each round's turns must fit in one page.
const MAX_TURNS: usize = 30;

/// The same `key` is the same command, so one that was in flight at a crash can be sent again.
async fn command(api: &Api, path: &str, key: &str, body: Value) -> Value {
    Api::send(api.request(Method::POST, path).header("idempotency-key", key).json(&body)).await.ok()
}

fn model(request: &Value) -> Scripted {
    let prompt = get_messages_by_role("user", request).pop().unwrap();
    let has_result = request["messages"].as_array().unwrap().last().unwrap()["role"] == "tool";
    match prompt.split(' ').next().unwrap() {
        "write" if !has_result => Scripted::calling("write", json!({ "path": prompt, "content": prompt })),
        "run" if !has_result => Scripted::calling("bash", json!({ "command": format!("echo {prompt} >> log.txt") })),
        "ask" if !has_result => {
            Scripted::calling("do_a_survey", json!({ "questions": [{ "id": "q", "question": "?" }] }))
        }
        _ => Scripted::text(format!("{}{prompt}", "word ".repeat(200))),
    }
}

/// A user who talks, and remembers what they were told.
struct Talker {
    session: Session,
    prompts: Vec<String>,
    is_acknowledged: bool,
    is_answered: bool,
    /// The turns that were seen to end.
    ended: Vec<Value>,
}

impl Talker {
    async fn work(&mut self, mut random: fastrand::Rng) {
        while self.prompts.len() < MAX_TURNS {
            let kind = random.choice(["say", "write", "run", "ask"]).unwrap();
            self.prompts.push(format!("{kind} {}", random.u64(..)));
            (self.is_acknowledged, self.is_answered) = (false, false);
            self.finish_turn().await;
        }
    }

    /// Sends again only what was not acknowledged.
    async fn finish_turn(&mut self) {
        let (session, number) = (&self.session, self.prompts.len());
        let Some(prompt) = self.prompts.get(self.ended.len()) else { return };
        if !self.is_acknowledged {
            command(&session.api, &session.path("/prompts"), prompt, json!({ "text": prompt })).await;
            self.is_acknowledged = true;
        }
        let survey = session.settled(number as u64).await["survey"].take();
        if !survey.is_null() && !self.is_answered {
            let body = json!({ "survey_id": survey["id"], "answers": [{ "id": "q", "custom": prompt }] });
            command(&session.api, &session.path("/answers"), prompt, body).await;
            self.is_answered = true;
        }
        let turn = session.ended(number as u64).await;
        assert_eq!(&turn["prompt"], prompt);
        assert!(turn["status"] == "completed" || turn["status"] == "interrupted", "{turn}");
        if self.is_answered {
            assert_contains(&items("survey", &turn)[0]["outcome"], prompt);
        }
        self.ended.push(turn);
    }

    async fn check(&mut self) {
        self.finish_turn().await;
        assert_eq!(self.session.turns().await, self.ended);
        assert_eq!(self.session.run("say more").await["status"], "completed");
    }
}

/// A user who takes one turn's files back and forth.
struct Restorer {
    session: Session,
    directory: PathBuf,
    commands: usize,
    /// The restore to undo next. The files are old while there is one.
    in_force: Option<String>,
}

impl Restorer {
    async fn new(app: &TestApp) -> Self {
        let directory = app.path("restored");
        std::fs::create_dir(&directory).unwrap();
        (0..FILES).for_each(|name| std::fs::write(directory.join(name.to_string()), "old").unwrap());
        let workspace = app.post("/api/workspaces", json!({ "path": directory })).await.ok();
        let session = app.new_session(json!({ "workspace_id": workspace["id"], "permission": "full" })).await;
        app.mock.push(bash("for name in *; do printf new > $name; done"));
        assert_eq!(session.run("Renew").await["status"], "completed");
        Self { session, directory, commands: 0, in_force: None }
    }

    async fn toggle(&mut self) {
        let (path, body) = match &self.in_force {
            Some(id) => (format!("/api/restores/{id}/undo"), json!({})),
            None => (self.session.path("/forks"), json!({ "before_turn": 1, "restore_files": true })),
        };
        let done = command(&self.session.api, &path, &self.commands.to_string(), body).await;
        self.in_force = self.in_force.is_none().then(|| done["restore_id"].as_str().unwrap().to_owned());
        self.commands += 1;
        assert_eq!(self.contents(), [if self.in_force.is_some() { "old" } else { "new" }; FILES]);
    }

    fn contents(&self) -> Vec<String> {
        let files = std::fs::read_dir(&self.directory).unwrap();
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
    }

    fn is_whole(&self) -> bool {
        ["old", "new"].iter().any(|content| self.contents() == [*content; FILES])
    }
}

async fn nothing_acknowledged_is_lost_and_restores_are_whole(db: Db) {
    let mut random = fastrand::Rng::with_seed(read_setting("SWITCHBACK_KILL_SEED", 1));
    let mut app = TestApp::on(db).await;
    app.mock.respond_with(model);
    let mut restorer = Restorer::new(&app).await;
    let (mut cut_turns, mut cut_restores) = (0, 0);
    let rounds = read_setting("SWITCHBACK_KILL_ROUNDS", 5);
    for round in 0..rounds {
        let new_talker = async || {
            let session = app.new_session(json!({ "permission": "full" })).await;
            Talker { session, prompts: Vec::new(), is_acknowledged: false, is_answered: false, ended: Vec::new() }
        };
        let mut talkers = [new_talker().await, new_talker().await];
        let talking = futures_util::future::join_all(talkers.iter_mut().map(|talker| talker.work(random.fork())));
        let restoring = async {
            loop {
                restorer.toggle().await;
            }
        };
        let lifetime = Duration::from_millis(random.u64(..600));
        let _ = tokio::time::timeout(lifetime, async { tokio::join!(talking, restoring) }).await;

        app.kill().await;
        cut_restores += usize::from(!restorer.is_whole());
        app.restart().await;

        assert!(restorer.is_whole(), "round {round}: {:?}", restorer.contents());
        restorer.toggle().await;
        for talker in &mut talkers {
            talker.check().await;
            cut_turns += talker.ended.iter().filter(|turn| turn["status"] == "interrupted").count();
        }
    }
    assert_eq!(app.mock.refusals(), [""; 0]);
    eprintln!("{rounds} rounds cut {cut_turns} turns short, and {cut_restores} restores halfway through their files");
}
