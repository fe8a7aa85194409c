//! The supervisor suspends each system call by which a command changes a file, until the server has saved that file.
//!
//! A command can swap a path after it was read, so confinement does not depend on what is reported or logged here.

mod attributes;
mod caller;
mod calls;
mod intents;
mod listener;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{env, thread};

use files::WriteIntent;
use rustix::io::Errno;

use self::caller::Caller;
use self::calls::Effect;
use self::listener::{Listener, Response};
use crate::backends::landlock;
use crate::policy::Rules;
use crate::shell::observation::Reporter;

const MAX_LOGGED_PATHS: usize = 500_000;
/// `AUDIT_ARCH_*` for this program's architecture: the ELF machine, and the flags for 64 bits and little endian.
const NATIVE_ARCHITECTURE: u32 = 0xc000_0000
    | if cfg!(target_arch = "x86_64") {
        libc::EM_X86_64
    } else if cfg!(target_arch = "aarch64") {
        libc::EM_AARCH64
    } else {
        libc::EM_RISCV
    } as u32;

/// Intercepts the calling thread's future children. The current directory must be the workspace root.
/// `log` is given for a confined command. `landlock_rules` are given if the backend is Landlock, which needs
/// interception to restrict attribute changes. Returns whether the kernel allowed the interception.
pub fn start(log: Option<&Path>, reporter: Option<Reporter>, landlock_rules: Option<Rules>) -> io::Result<bool> {
    let is_required = landlock_rules.is_some();
    let file = log.and_then(|log| File::options().append(true).open(log).ok());
    let path = log.map(Path::to_owned).unwrap_or_default();
    let mut writer = Log { path, file, root: env::current_dir()?, logged_paths: HashSet::new() };
    let conditions = (calls::list_intercepted().into_iter())
        .filter(|(_, (_, effect))| log.is_none() || !matches!(effect, Effect::Connect))
        .map(|(number, (_, effect))| Ok((number, effect.build_conditions()?)));
    let conditions = conditions.collect::<Result<_, seccompiler::BackendError>>().map_err(io::Error::other)?;
    // Spawned before the filter is installed, so that this thread's own calls are not intercepted.
    let (sender, receiver) = mpsc::sync_channel(1);
    thread::spawn(move || {
        if let Ok(listener) = receiver.recv() {
            serve(&listener, &mut writer, reporter, landlock_rules.as_ref()).ok();
        }
        writer.discard();
    });
    match Listener::install(conditions) {
        Ok(listener) => sender.send(listener).map(|()| true).map_err(io::Error::other),
        Err(error) if is_required => Err(error),
        Err(_) => {
            log.map(fs::remove_file);
            Ok(false)
        }
    }
}

fn serve(
    listener: &Listener,
    log: &mut Log,
    mut reporter: Option<Reporter>,
    landlock_rules: Option<&Rules>,
) -> io::Result<()> {
    if landlock_rules.is_some() {
        landlock::drop_capabilities()?;
    }
    let calls = calls::list_intercepted();
    loop {
        let call = match listener.receive() {
            Err(error) if matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::NotFound) => continue,
            call => call?,
        };
        let caller = Caller::new(&call);
        // The sandbox's own filter kills a confined process of another architecture before it gets here.
        let known = calls.get(&call.data.nr.into()).filter(|_| call.data.arch == NATIVE_ARCHITECTURE).copied();
        if known.is_none() && call.data.arch == NATIVE_ARCHITECTURE {
            listener.respond(call.id, Response::Done(Err(Errno::NOSYS.into())));
            continue;
        }
        let intents = known.and_then(|(path, effect)| intents::read_intents(&caller, path, effect).ok());
        if intents.is_none() && !listener.is_waiting(call.id) {
            continue;
        }
        let intents = intents.unwrap_or_else(|| vec![WriteIntent::Unobserved]);
        if intents.iter().try_for_each(|intent| log.record_intent(intent)).is_err() {
            log.discard();
        }
        let is_allowed = reporter.as_mut().is_none_or(|reporter| {
            intents.iter().filter(|intent| is_inside(intent, &log.root)).all(|intent| reporter.report_intent(intent))
        });
        let response = match (known, landlock_rules) {
            _ if !is_allowed => Response::Done(Err(Errno::PERM.into())),
            (Some((path_argument, Effect::Attribute(attribute, links))), Some(rules)) => {
                Response::Done(attributes::change_attribute(&caller, path_argument, attribute, links, rules))
            }
            _ => Response::Proceed,
        };
        listener.respond(call.id, response);
    }
}

fn is_inside(intent: &WriteIntent, root: &Path) -> bool {
    match intent {
        WriteIntent::Write(_, path) => path.starts_with(root),
        WriteIntent::Move(from, to) => from.starts_with(root) || to.starts_with(root),
        WriteIntent::Unobserved => true,
    }
}

/// The writing end of [`files::Writes`].
struct Log {
    path: PathBuf,
    file: Option<File>,
    root: PathBuf,
    logged_paths: HashSet<Vec<u8>>,
}

impl Log {
    fn record_intent(&mut self, intent: &WriteIntent) -> io::Result<()> {
        match intent {
            WriteIntent::Write(_, path) => self.add(path, "\0"),
            WriteIntent::Move(from, to) => self.add(from, "/\0").and_then(|()| self.add(to, "/\0")),
            WriteIntent::Unobserved => Err(io::ErrorKind::Unsupported.into()),
        }
    }

    fn add(&mut self, path: &Path, terminator: &str) -> io::Result<()> {
        let (Ok(relative), Some(file)) = (path.strip_prefix(&self.root), &mut self.file) else { return Ok(()) };
        let line = [relative.as_os_str().as_bytes(), terminator.as_bytes()].concat();
        if self.logged_paths.insert(line.clone()) {
            file.write_all(&line)?;
        }
        if self.logged_paths.len() > MAX_LOGGED_PATHS { Err(io::ErrorKind::QuotaExceeded.into()) } else { Ok(()) }
    }

    fn discard(&mut self) {
        self.file = None;
        fs::remove_file(&self.path).ok();
    }
}
