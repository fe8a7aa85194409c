//! The server's end of one supervised command: its output, its shell's status, and the end of its process tree.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use encoding_rs::{Decoder, UTF_8};
use files::{Root, WriteLog, WriteObserver, home};
use git::Guard;
use protocol::workspace::Sandbox;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};

use super::{Ending, environment, observation, supervisor};
use crate::policy::{Policy, SessionDirectory};
use crate::{Confinement, backends, helper};

const CHUNK_BYTES: usize = 64 << 10;
/// A pipe holds at most a megabyte, so anything beyond was written after the moment in question.
const MAX_BUFFERED_CHUNKS: usize = 16;
const GUARD_INTERVAL: Duration = Duration::from_secs(2);

/// Dropping it kills the whole tree.
pub struct Process {
    supervisor: Option<Child>,
    control_socket: UnixStream,
    pipe: Option<Receiver>,
    buffer: Vec<u8>,
    decoder: Decoder,
    guard: Option<Arc<Guard>>,
    next_check: Instant,
    /// The shell's exit status, or `None` while it runs.
    pub ending: Option<Ending>,
    /// Whether every process in the tree has exited.
    pub has_exited: bool,
    write_log: Arc<WriteLog>,
    observer_finished: Option<oneshot::Receiver<()>>,
    _session_directory: Arc<SessionDirectory>,
}

impl Process {
    /// Blocks while it scans `workspace` for protected paths.
    pub fn spawn(
        workspace: &Root,
        session_directory: Arc<SessionDirectory>,
        command: &str,
        confinement: Confinement,
        sandbox: Sandbox,
        observer: Option<Box<dyn WriteObserver>>,
    ) -> io::Result<Self> {
        let (mut locked, mut missing_paths) = (Vec::new(), Vec::new());
        if confinement == Confinement::Workspace {
            let startup_files = home::startup_files().into_iter().filter(|path| path.starts_with(workspace.root()));
            (locked, missing_paths) = startup_files.partition(|path| path.exists());
            // Under Landlock, a read-only file makes its ancestors read-only too, and git has to write in those.
            if sandbox != Sandbox::Landlock {
                locked.extend(git::find_lockable_paths(workspace));
            }
        }
        let confined = confinement != Confinement::None;
        let mut arguments: Vec<OsString> = Vec::new();
        if confined {
            arguments =
                backends::build_wrapper(sandbox, &Policy::new(workspace, &session_directory, confinement, &locked))?;
        }
        let guard = (confinement == Confinement::Workspace).then(|| Guard::watch(workspace, locked, missing_paths));
        let write_log = Arc::new(
            (confined && cfg!(target_os = "linux")).then(|| session_directory.create_private_file()).transpose()?,
        );
        guard.iter().for_each(|guard| guard.write_logs.add(&write_log));

        let (reader, writer) = io::pipe()?;
        let (control_socket, supervisor_socket) = std::os::unix::net::UnixStream::pair()?;
        control_socket.set_nonblocking(true)?;
        let (observer_socket, reporter_socket) = std::os::unix::net::UnixStream::pair()?;
        let reporting = match observer {
            None => "",
            Some(_) if !confined && observation::needs_privileges(command) => supervisor::ANNOUNCE,
            Some(_) => supervisor::OBSERVE,
        };
        let supervisor = Command::new(helper::get_executable()?)
            .arg(helper::SUPERVISE)
            .arg(reporting)
            .arg(write_log.as_deref().unwrap_or(Path::new("")))
            .args(arguments)
            .args([find_shell(), "-c", "--", command])
            .current_dir(workspace.root())
            .env_clear()
            .envs(environment::build_for_command(&session_directory.temp(), confined))
            .stdin(OwnedFd::from(supervisor_socket))
            .stdout(OwnedFd::from(reporter_socket))
            .stderr(writer)
            .spawn()?;
        let observer_finished = (observer.zip(supervisor.id()))
            .map(|(observer, supervisor_id)| observation::spawn_observer(observer_socket, supervisor_id, observer))
            .transpose()?;
        Ok(Self {
            supervisor: Some(supervisor),
            control_socket: UnixStream::from_std(control_socket)?,
            pipe: Some(Receiver::from_owned_fd(reader.into())?),
            buffer: vec![0; CHUNK_BYTES],
            decoder: UTF_8.new_decoder_without_bom_handling(),
            guard,
            next_check: Instant::now() + GUARD_INTERVAL,
            ending: None,
            has_exited: false,
            write_log,
            observer_finished,
            _session_directory: session_directory,
        })
    }

    /// Calls `emit` with output until `done` is true, the tree exits, or `interrupt` resolves. Returns its value, if any.
    pub async fn stream_output<T>(
        &mut self,
        done: impl Fn(&Self) -> bool,
        interrupt: impl Future<Output = T>,
        emit: &mut impl FnMut(&str),
    ) -> Option<T> {
        tokio::pin!(interrupt);
        let mut status = [0; 4];
        while !self.has_exited && !done(self) {
            tokio::select! {
                value = &mut interrupt => return Some(value),
                length = read_output(&mut self.pipe, &mut self.buffer) => self.decode(length, emit),
                length = self.control_socket.read(&mut status) => match length {
                    Ok(4) => {
                        let code = ExitStatus::from_raw(i32::from_ne_bytes(status)).code();
                        self.ending = Some(code.map_or(Ending::Signalled, Ending::Exited));
                    }
                    _ => self.has_exited = true,
                },
                () = sleep_until(self.next_check), if self.guard.is_some() => self.check_guard(emit).await,
            }
        }
        None
    }

    /// Returns when every process is gone.
    pub async fn kill(&mut self, emit: &mut impl FnMut(&str)) {
        self.control_socket.shutdown().await.ok();
        self.stream_output(|_| false, std::future::pending::<()>(), emit).await;
    }

    /// Emits the buffered output and the guard's report.
    pub async fn drain_output(&mut self, emit: &mut impl FnMut(&str)) {
        for _ in 0..MAX_BUFFERED_CHUNKS {
            // Reads the descriptor directly, because tokio may not have received the readiness event yet.
            let Some(Ok(length)) = self.pipe.as_ref().map(|pipe| rustix::io::read(pipe, &mut self.buffer[..])) else {
                break;
            };
            self.decode(length, emit);
        }
        self.check_guard(emit).await;
        if self.has_exited {
            self.guard = None;
            if let Some(mut supervisor) = self.supervisor.take() {
                supervisor.wait().await.ok();
            }
            if let Some(observer_finished) = self.observer_finished.take() {
                observer_finished.await.ok();
            }
        }
    }

    fn decode(&mut self, length: usize, emit: &mut impl FnMut(&str)) {
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(length).unwrap_or_default());
        let _ = self.decoder.decode_to_string(&self.buffer[..length], &mut text, length == 0);
        if length == 0 {
            self.pipe = None;
        }
        if !text.is_empty() {
            emit(&text);
        }
    }

    async fn check_guard(&mut self, emit: &mut impl FnMut(&str)) {
        let Some(guard) = self.guard.clone() else { return };
        let report = run_guard_check(guard).await;
        if !report.is_empty() {
            emit(&report);
        }
        self.next_check = Instant::now() + GUARD_INTERVAL;
    }
}

impl Drop for Process {
    /// Runs the final guard check for a command that was dropped while running.
    fn drop(&mut self) {
        let (Some(guard), Some(mut supervisor)) = (self.guard.take(), self.supervisor.take()) else { return };
        let Ok(runtime) = Handle::try_current() else { return };
        let write_log = self.write_log.clone();
        runtime.spawn(async move {
            supervisor.wait().await.ok();
            let report = run_guard_check(guard).await;
            drop(write_log);
            if !report.is_empty() {
                tracing::warn!("{}", report.trim());
            }
        });
    }
}

async fn run_guard_check(guard: Arc<Guard>) -> String {
    spawn_blocking(move || guard.check()).await.unwrap_or_else(|error| {
        tracing::error!("failed to check the protected paths: {error}");
        String::new()
    })
}

/// Zero at the end of the output, and never ready after that.
async fn read_output(pipe: &mut Option<Receiver>, buffer: &mut [u8]) -> usize {
    match pipe {
        Some(pipe) => pipe.read(buffer).await.unwrap_or(0),
        None => std::future::pending().await,
    }
}

fn find_shell() -> &'static str {
    let installed = ["/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash", "/run/current-system/sw/bin/bash"];
    installed.into_iter().find(|path| Path::new(path).exists()).unwrap_or("/bin/sh")
}
