//! A Postgres of one test's own, which it may crash.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use super::Db;

/// Runs each line of input, and answers with the URL. The end of input removes the cluster, however the test ends.
const KEEPER: &str = r#"set -eu
source ../scripts/lib/common.sh
source ../scripts/lib/postgres.sh
postgres_settings="-c synchronous_commit=on"
trap stop_postgres EXIT
while read -r step; do "$step" </dev/null >&2; echo "$SWITCHBACK_TEST_POSTGRES"; done"#;

pub struct Cluster {
    keeper: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Cluster {
    pub async fn start() -> (Self, Db) {
        let mut bash = Command::new("bash");
        bash.args(["-c", KEEPER]).current_dir(env!("CARGO_MANIFEST_DIR"));
        let mut keeper = bash.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut cluster = Self { answers: BufReader::new(keeper.stdout.take().unwrap()).lines(), keeper };
        let url = cluster.run("start_postgres").await;
        (cluster, Db::Postgres(url))
    }

    pub async fn crash(&mut self) {
        self.run("crash_postgres").await;
    }

    pub async fn resume(&mut self) {
        self.run("resume_postgres").await;
    }

    async fn run(&mut self, step: &str) -> String {
        self.keeper.stdin.as_mut().unwrap().write_all(format!("{step}\n").as_bytes()).await.unwrap();
        self.answers.next_line().await.unwrap().unwrap_or_else(|| panic!("{step} failed"))
    }
}
