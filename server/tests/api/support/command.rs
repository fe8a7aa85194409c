//! Running the binary to its end.

use std::process::{Output, Stdio};

use tokio::process::Command;

use super::{TIMEOUT, TestApp};

pub struct CommandOutput {
    /// None when a signal ended it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for CommandOutput {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl CommandOutput {
    /// Its standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.code == Some(0), "{}{}", self.out, self.err);
        self.out
    }

    /// All that it printed.
    #[track_caller]
    pub fn failed(self) -> String {
        assert!(self.code == Some(1) && !self.err.contains("panicked"), "{}{}", self.out, self.err);
        self.out + &self.err
    }
}

pub async fn run(app: &TestApp, arguments: &[&str]) -> CommandOutput {
    run_command(app.command(arguments)).await
}

pub async fn run_command(mut command: Command) -> CommandOutput {
    let output = command.stdin(Stdio::null()).output();
    tokio::time::timeout(TIMEOUT, output).await.unwrap().unwrap().into()
}
