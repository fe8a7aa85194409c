//! The helper process that runs one command for the server, and kills the command's process tree.
//!
//! Its standard input is a socket to the server, on which it writes the shell's wait status. EOF on that socket
//! requests the kill, so the tree is also killed when the server dies. Its standard output is the socket on which it
//! reports writes, and its standard error receives all of the command's output.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use files::WriteIntent;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, wait};

use super::observation::Reporter;

/// Report each write.
pub const OBSERVE: &str = "observe";
/// Report only that the command's writes are not observed.
pub const ANNOUNCE: &str = "announce";

/// Time between SIGTERM and SIGKILL, for cleanup such as removing lock files.
const TERM_GRACE_PERIOD: Duration = Duration::from_millis(200);
/// A process that belongs to another user, or is in uninterruptible sleep, may never exit.
const KILL_TIMEOUT: Duration = Duration::from_secs(3);
const KILL_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// `arguments` are [`OBSERVE`] or [`ANNOUNCE`], the path of the write log, and the command. The first two may be empty.
pub fn supervise(arguments: &[OsString]) -> io::Result<Infallible> {
    let [reporting, write_log, program, program_arguments @ ..] = arguments else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    // As a socket, it raises no SIGPIPE once the server is dead.
    let mut server = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // Without a controlling terminal, a password prompt fails instead of waiting.
    rustix::process::setsid()?;
    // Orphans become our children, even those that start a session of their own.
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let open_reporter = || io::Result::Ok(Reporter::new(io::stdout().as_fd().try_clone_to_owned()?.into()));
    #[cfg(not(target_os = "linux"))]
    let (is_intercepted, _) = (false, write_log);
    #[cfg(target_os = "linux")]
    let is_intercepted = (reporting == OBSERVE || !write_log.is_empty()) && {
        let log = (!write_log.is_empty()).then(|| write_log.as_ref());
        crate::backends::intercept_writes(
            log,
            (reporting == OBSERVE).then(open_reporter).transpose()?,
            &arguments[2..],
        )?
    };
    if !reporting.is_empty() && !is_intercepted && !open_reporter()?.report_intent(&WriteIntent::Unobserved) {
        return Err(io::Error::other("the server did not save the workspace's files"));
    }
    let mut command = Command::new(program);
    command.args(program_arguments).stdin(Stdio::null()).stdout(io::stderr()).process_group(0);
    let shell = Pid::from_child(&command.spawn()?);

    thread::spawn(move || {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        kill_all(shell);
        process::exit(0)
    });
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == shell => {
                server.write_all(&status.as_raw().to_ne_bytes()).ok();
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => break,
        }
    }
    // Without a subreaper, only the process group can be tracked.
    while !cfg!(target_os = "linux") && rustix::process::test_kill_process_group(shell).is_ok() {
        thread::sleep(TERM_GRACE_PERIOD);
    }
    process::exit(0)
}

/// The main thread exits as soon as no process is left.
fn kill_all(group: Pid) {
    kill_process_group(group, Signal::TERM).ok();
    thread::sleep(TERM_GRACE_PERIOD);
    kill_process_group(group, Signal::KILL).ok();
    let start_time = Instant::now();
    while start_time.elapsed() < KILL_TIMEOUT {
        // Killing a child reparents its children to this process, for the next iteration.
        for child in list_children() {
            kill_process(child, Signal::KILL).ok();
        }
        thread::sleep(KILL_POLL_INTERVAL);
    }
}

fn list_children() -> impl Iterator<Item = Pid> {
    let own = process::id().to_string();
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        // "pid (name) state parent …", where the name may hold anything.
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let parent = stat.rsplit(|byte| *byte == b')').next()?.split(|byte| *byte == b' ').nth(2)?;
        (parent == own.as_bytes()).then_some(pid)
    })
}
