//! One test's directories, database, mock model and server.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::UNIX_EPOCH;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::{
    Api, Database, Db, Dialect, Mock, Scripted, Session, TIMEOUT, Value, get_messages_by_role, json, wait_until,
};

pub const TOKEN: &str = "the-owners-test-token";

/// `SWITCHBACK_BIN` names another one, such as a release build.
pub fn binary() -> String {
    std::env::var("SWITCHBACK_BIN").unwrap_or_else(|_| env!("CARGO_BIN_EXE_switchback").into())
}

/// A time zone in which it is about noon, since the model is told when the date changes.
fn noon_zone() -> String {
    let utc_hour = UNIX_EPOCH.elapsed().unwrap().as_secs() / 3_600 % 24;
    format!("NOON{}", utc_hour as i64 - 12)
}

pub struct TestApp {
    pub mock: Mock,
    pub database: Database,
    /// The server's whole environment at its next start.
    pub env: HashMap<&'static str, String>,
    pub api: Api,
    server: Option<Child>,
    root: TempDir,
}

/// Most tests talk to the server through its API.
impl std::ops::Deref for TestApp {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl TestApp {
    pub async fn new() -> Self {
        Self::on(Db::Sqlite).await
    }

    pub async fn on(db: Db) -> Self {
        let mut app = Self::unstarted(db).await;
        app.start().await;
        app
    }

    /// Its model says "Done." whenever nothing else is queued.
    pub async fn answering(db: Db) -> Self {
        Self::scripted(db, []).await
    }

    /// Its model gives these replies, and then says "Done."
    pub async fn scripted(db: Db, replies: impl IntoIterator<Item = Scripted>) -> Self {
        let app = Self::on(db).await;
        replies.into_iter().for_each(|reply| app.mock.push(reply));
        app.mock.respond_with(|_| Scripted::text("Done."));
        app
    }

    pub async fn unstarted(db: Db) -> Self {
        // Outside /tmp, which the sandbox replaces.
        let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        for directory in ["project", "home"] {
            std::fs::create_dir(root.path().join(directory)).unwrap();
        }
        let mock = Mock::start().await;
        let database = Database::create(&db, &root.path().join("data")).await;
        let mut env = HashMap::from([
            ("PATH", std::env::var("PATH").unwrap()),
            ("HOME", root.path().join("home").display().to_string()),
            ("TZ", noon_zone()),
            ("SWITCHBACK_DATA_DIR", root.path().join("data").display().to_string()),
            ("SWITCHBACK_PORT", "0".into()),
            ("SWITCHBACK_NO_OPEN", "1".into()),
            ("SWITCHBACK_TOKEN", TOKEN.into()),
            ("SWITCHBACK_MODEL", mock_provider::MODEL.into()),
            ("OPENAI_BASE_URL", mock.base_url(Dialect::Chat)),
        ]);
        env.extend(database.is_postgres().then(|| ("SWITCHBACK_DATABASE_URL", database.url.clone())));
        Self { mock, database, env, api: Api::new(String::new(), Some(TOKEN)), server: None, root }
    }

    /// The binary, with this app's environment, in its project directory.
    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(&binary(), arguments)
    }

    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(&self.env).current_dir(self.path("project")).kill_on_drop(true);
        command
    }

    /// Starts a server that the caller owns, and returns the line that it printed.
    pub async fn spawn(&self) -> (Child, String) {
        self.spawn_with(self.command(&["serve"])).await
    }

    async fn spawn_with(&self, mut command: Command) -> (Child, String) {
        let log = std::fs::File::options().create(true).append(true).open(self.path("server.log")).unwrap();
        let mut server = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let line = tokio::time::timeout(TIMEOUT, lines.next_line()).await.unwrap().unwrap();
        tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
        (server, line.unwrap_or_else(|| panic!("the server did not start: {}", self.log())))
    }

    pub async fn start(&mut self) {
        self.start_with(self.command(&["serve"])).await;
    }

    /// `command` must become the server, as with `exec`.
    pub async fn start_with(&mut self, command: Command) {
        let (server, line) = self.spawn_with(command).await;
        self.api.set_url(Api::url_in(&line));
        self.server = Some(server);
    }

    /// `kill -9`.
    pub async fn kill(&mut self) {
        self.server.take().unwrap().kill().await.unwrap();
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.server.as_ref().unwrap().id().unwrap() as i32).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// Returns once every thread has stopped, which can be well after the signal.
    pub async fn freeze(&self) {
        self.signal(Signal::STOP);
        let has_stopped = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG;
        wait_until("the server to stop", async || waitid(WaitId::Pid(self.pid()), has_stopped).unwrap()).await;
    }

    pub async fn shut_down(&mut self) {
        self.signal(Signal::TERM);
        assert!(self.server.take().unwrap().wait().await.unwrap().success(), "{}", self.log());
    }

    pub async fn crash_and_restart(&mut self) {
        self.kill().await;
        self.restart().await;
    }

    /// After `kill`.
    pub async fn restart(&mut self) {
        if self.database.is_postgres() {
            // Postgres still carries out what the dead server had sent, which may be a heartbeat.
            let others = "pg_stat_activity
                WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()";
            wait_until("its connections to end", async || (self.database.count(others).await == 0).then_some(())).await;
            // Saves waiting for the heartbeat to lapse. The tests of several servers do wait.
            self.database.execute("DELETE FROM servers").await.unwrap();
        }
        self.start().await;
    }

    pub async fn session(&self) -> Session {
        self.new_session(json!({})).await
    }

    /// A provider of `preset` on the mock, as a model choice.
    pub async fn add_provider(&self, preset: &str, dialect: Dialect, model: Value) -> Value {
        let form = json!({ "preset": preset, "base_url": self.mock.base_url(dialect), "api_key": "sk-test", "models": [model] });
        json!({ "provider_id": self.post("/api/providers", form).await.ok()["id"], "model": model["id"] })
    }

    /// The tool results in the model's latest request.
    pub fn results(&self) -> Vec<String> {
        self.mock.requests().last().map_or(Vec::new(), |request| get_messages_by_role("tool", request))
    }

    pub fn last_result(&self) -> String {
        self.results().pop().unwrap()
    }

    /// Under the app's root, beside `project`, `data` and `home`.
    pub fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path("project").join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// None when the project has no such file.
    pub fn read(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.path("project").join(path)).ok()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.path("server.log")).unwrap_or_default()
    }
}

impl Drop for TestApp {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("server log:\n{}\nrefusals: {:?}", self.log(), self.mock.refusals());
        }
    }
}
