//! Runs a session's commands.

pub mod environment;
mod jobs;
pub mod observation;
mod output;
mod process;
pub mod supervisor;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use files::{Root, WriteObserver};
use jobs::Jobs;
use output::Output;
pub use output::strip_ansi;
use parking_lot::Mutex;
use process::Process;
use protocol::workspace::{Job, Sandbox};
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::policy::SessionDirectory;
use crate::{Confinement, Error, Result};

/// Just below Linux's limit for one argument, `MAX_ARG_STRLEN`.
const MAX_COMMAND_BYTES: usize = 128_000;
/// How long a shell's remaining processes have to exit before they become a background job. They include the
/// sandbox's own processes, which exit slowly on a loaded machine.
const LINGER_TIMEOUT: Duration = Duration::from_secs(1);

type ObserverFactory = dyn Fn() -> Option<Box<dyn WriteObserver>> + Send + Sync;

/// Clones share the jobs and the temporary directory. Dropping the last kills the jobs and removes the directory.
#[derive(Clone)]
pub struct Shell {
    workspace: Root,
    /// `None` uses [`crate::get_backend`].
    sandbox: Option<Sandbox>,
    session_directory: Arc<Mutex<Option<Arc<SessionDirectory>>>>,
    jobs: Arc<Jobs>,
    create_observer: Option<Arc<ObserverFactory>>,
    dropped: CancellationToken,
    _drop_guard: Arc<DropGuard>,
}

#[derive(Debug)]
pub struct Outcome {
    /// Standard output and error as they interleaved, with escape sequences, and cut in the middle if long.
    pub output: String,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled,
    TimedOut,
    Cancelled,
}

impl Shell {
    /// Does no I/O until the first command.
    pub fn new(workspace: Root) -> Self {
        let (session_directory, jobs) = Default::default();
        let dropped = CancellationToken::new();
        let _drop_guard = Arc::new(dropped.clone().drop_guard());
        Self { workspace, sandbox: None, session_directory, jobs, create_observer: None, dropped, _drop_guard }
    }

    pub fn with_sandbox(workspace: Root, sandbox: Sandbox) -> Self {
        let mut shell = Self::new(workspace);
        shell.sandbox = Some(sandbox);
        shell
    }

    /// `create_observer` is called for each command that this clone starts and that can write to the workspace.
    pub fn with_observer(
        mut self,
        create_observer: impl Fn() -> Option<Box<dyn WriteObserver>> + Send + Sync + 'static,
    ) -> Self {
        self.create_observer = Some(Arc::new(create_observer));
        self
    }

    /// Returns when the shell exits. Its remaining processes become a job, which the output reports.
    /// `on_output` receives all output as it arrives, without truncation.
    pub async fn run(
        &self,
        command: &str,
        confinement: Confinement,
        timeout: Duration,
        cancel: &CancellationToken,
        mut on_output: impl FnMut(&str),
    ) -> Result<Outcome> {
        if cancel.is_cancelled() {
            return Ok(Outcome { output: String::new(), ending: Ending::Cancelled });
        }
        let mut process = self.spawn(command, confinement).await?;
        let mut output = Output::default();
        let mut emit = |text: &str| {
            output.push(text);
            on_output(text);
        };
        let interrupt =
            async { cancel.run_until_cancelled(sleep(timeout)).await.map_or(Ending::Cancelled, |()| Ending::TimedOut) };
        let interrupted = process.stream_output(|process| process.ending.is_some(), interrupt, &mut emit).await;
        if interrupted.is_some() {
            process.kill(&mut emit).await;
        }
        process.stream_output(|_| false, sleep(LINGER_TIMEOUT), &mut emit).await;
        process.drain_output(&mut emit).await;
        let ending = interrupted.or(process.ending).unwrap_or(Ending::Signalled);
        if !process.has_exited {
            self.move_to_background(command, process, &mut emit).await;
        }
        Ok(Outcome { output: output.text(), ending })
    }

    async fn move_to_background(&self, command: &str, mut process: Process, emit: &mut impl FnMut(&str)) {
        if let Err(error) = self.jobs.check_capacity() {
            process.kill(emit).await;
            process.drain_output(emit).await;
            return emit(&format!("\n[What the command left running was killed. {error}]\n"));
        }
        let id = self.jobs.register(command, process, self.dropped.child_token());
        emit(&format!("\n[What the command left running goes on as background job {id}.]\n"));
    }

    /// Returns the job's id.
    pub async fn start_job(&self, command: &str, confinement: Confinement) -> Result<u32> {
        self.jobs.check_capacity()?;
        Ok(self.jobs.register(command, self.spawn(command, confinement).await?, self.dropped.child_token()))
    }

    /// Oldest first.
    pub fn jobs(&self) -> Vec<Job> {
        self.jobs.list()
    }

    /// The job's state and its output so far, capped like a command's.
    pub fn job_output(&self, id: u32) -> Result<(Job, String)> {
        self.jobs.output(id)
    }

    /// Returns when all of the job's processes are gone.
    pub async fn kill_job(&self, id: u32) -> Result<()> {
        self.jobs.kill(id).await
    }

    async fn spawn(&self, command: &str, confinement: Confinement) -> Result<Process> {
        if command.len() > MAX_COMMAND_BYTES {
            return Err(Error::CommandTooLong(MAX_COMMAND_BYTES));
        }
        let sandbox = match (confinement, self.sandbox) {
            (Confinement::None, _) => Sandbox::None,
            (_, Some(chosen)) => chosen,
            (_, None) => crate::get_backend().await,
        };
        if sandbox == Sandbox::None && confinement != Confinement::None {
            return Err(Error::NoSandbox);
        }
        let (workspace, command) = (self.workspace.clone(), command.to_owned());
        let session_directory = self.ensure_session_directory().map_err(Error::Spawn)?;
        let create_observer = self.create_observer.as_ref().filter(|_| confinement != Confinement::ReadOnly);
        let observer = create_observer.and_then(|create_observer| create_observer());
        let spawn = move || Process::spawn(&workspace, session_directory, &command, confinement, sandbox, observer);
        tokio::task::spawn_blocking(spawn).await.map_err(io::Error::other).flatten().map_err(Error::Spawn)
    }

    fn ensure_session_directory(&self) -> io::Result<Arc<SessionDirectory>> {
        let mut session_directory = self.session_directory.lock();
        match session_directory.clone().filter(|session_directory| session_directory.is_intact()) {
            Some(intact) => Ok(intact),
            None => Ok(session_directory.insert(Arc::new(SessionDirectory::new()?)).clone()),
        }
    }
}
