//! A workspace with neighbours, and ways to run things in it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use files::Root;
use protocol::workspace::Sandbox;
use sandbox::{Confinement, Ending, Outcome, Shell};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

pub const TIMEOUT: Duration = Duration::from_secs(60);
const CHILD_DIRECTORY: &str = "TEST_CHILD_DIRECTORY";

/// `project` is the workspace. `data`, `project/var/state` and `project/app.db` are hidden.
pub struct Fixture {
    pub base: PathBuf,
    pub workspace: Root,
    _directory: Option<TempDir>,
}

impl Fixture {
    pub fn new() -> Self {
        // Not in /tmp, which the sandboxes hide as a whole.
        let directory = tempfile::tempdir_in("/var/tmp").unwrap();
        Self::at(directory.path().canonicalize().unwrap(), Some(directory))
    }

    fn at(base: PathBuf, directory: Option<TempDir>) -> Self {
        fs::create_dir_all(base.join("project")).unwrap();
        let hidden = ["data", "project/var/state", "project/app.db"].map(|name| base.join(name));
        Self { workspace: Root::open(base.join("project"), hidden.into()).unwrap(), base, _directory: directory }
    }

    /// In the process that [`Self::build_child_command`] started, the parent's fixture.
    pub fn from_parent() -> Option<Self> {
        env::var_os(CHILD_DIRECTORY).map(|base| Self::at(base.into(), None))
    }

    /// Runs the current test again as a process of its own, whose home directory is `home` beside the workspace.
    pub fn build_child_command(&self) -> Command {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", thread::current().name().unwrap()]);
        command.env(CHILD_DIRECTORY, &self.base).env("HOME", self.base.join("home"));
        command
    }

    pub fn get_absolute_path(&self, name: &str) -> PathBuf {
        self.workspace.root().join(name)
    }

    pub fn create_file(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.get_absolute_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn create_symlink(&self, name: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.get_absolute_path(name)).unwrap();
    }

    pub fn read_bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.get_absolute_path(name)).unwrap()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.get_absolute_path(name).exists()
    }

    pub fn create_session(&self, sandbox: Sandbox) -> Session {
        let confinement = if sandbox == Sandbox::None { Confinement::None } else { Confinement::Workspace };
        Session { shell: Shell::with_sandbox(self.workspace.clone(), sandbox), confinement }
    }

    /// A repository with one commit, made outside any sandbox.
    pub async fn init_repository(&self) {
        let script = "git init -qb main && git config user.name Test && git config user.email test@example.com \
                      && mkdir -p .git/hooks && git commit -q --allow-empty -m first";
        self.create_session(Sandbox::None).run_ok(script).await;
    }
}

pub struct Session {
    pub shell: Shell,
    pub confinement: Confinement,
}

impl Session {
    pub async fn run(&self, command: &str) -> Outcome {
        self.shell.run(command, self.confinement, TIMEOUT, &CancellationToken::new(), |_| {}).await.unwrap()
    }

    pub async fn run_ok(&self, command: &str) -> String {
        let outcome = self.run(command).await;
        assert_eq!(outcome.ending, Ending::Exited(0), "{command}\n{}", outcome.output);
        outcome.output
    }

    pub async fn run_failing(&self, command: &str) -> String {
        let outcome = self.run(command).await;
        assert!(matches!(outcome.ending, Ending::Exited(1..126 | 128)), "{command}\n{outcome:?}");
        outcome.output
    }
}

pub fn assert_child_passes(child: &mut Command) {
    let output = child.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
}

pub async fn wait_until(mut condition: impl FnMut() -> bool) {
    let start_time = Instant::now();
    while !condition() {
        assert!(start_time.elapsed() < TIMEOUT, "the condition never held");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// Makes a test of each function for each of the sandboxes.
macro_rules! test_each_backend {
    ($sandboxes:tt: $($test:ident),+ $(,)?) => { $($crate::fixture::test_each_backend!(@one $test $sandboxes);)+ };
    (@one $test:ident [$($sandbox:ident),+]) => {
        #[allow(non_snake_case)]
        mod $test {
            $(
                #[tokio::test]
                #[cfg_attr(not(target_os = "linux"), ignore)]
                async fn $sandbox() {
                    super::$test(protocol::workspace::Sandbox::$sandbox).await
                }
            )+
        }
    };
}
pub(crate) use test_each_backend;
