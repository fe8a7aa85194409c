//! Translates a suspended system call into the writes that it would perform.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use files::{WriteIntent, WriteKind, real_path};

use super::caller::{Caller, Handle};
use super::calls::{Attribute, Effect, Links, PathArgument};

/// Parts of the socket paths of name resolution, logging and key agents, which do not write files for their clients.
const PASSIVE_SOCKETS: &[&str] = &["/dev/log", "/journal/", "/nscd/", "/resolve/", "/sss/", "/userdb/", "agent"];

pub fn read_intents(caller: &Caller, path_argument: PathArgument, effect: Effect) -> io::Result<Vec<WriteIntent>> {
    let resolve =
        |argument, follows_links| io::Result::Ok(resolve_path(&caller.read_path(argument, true)?, follows_links));
    let write = |kind, argument, follows_links| {
        io::Result::Ok(Vec::from_iter(resolve(argument, follows_links)?.map(|path| WriteIntent::Write(kind, path))))
    };
    let open = |flags: u64| match classify_open(flags as i32) {
        Some(kind) => write(kind, path_argument, flags as i32 & (libc::O_NOFOLLOW | libc::O_EXCL) == 0),
        None => Ok(Vec::new()),
    };
    match effect {
        Effect::Write(kind) => write(kind, path_argument, kind == WriteKind::Overwrite),
        Effect::Open(flags) => open(caller.arguments[flags]),
        Effect::OpenHow(how) => {
            let mut flags = [0; 8];
            caller.read(how, &mut flags)?;
            open(u64::from_ne_bytes(flags))
        }
        Effect::Link(destination) => {
            Ok([write(WriteKind::SetMode, path_argument, false)?, write(WriteKind::Create, destination, false)?]
                .concat())
        }
        Effect::Move(destination, flags) => {
            let Some((from, to)) = resolve(path_argument, false)?.zip(resolve(destination, false)?) else {
                return Ok(Vec::new());
            };
            let is_exchange = flags.is_some_and(|flags| caller.arguments[flags] as u32 & libc::RENAME_EXCHANGE != 0);
            let reverse = is_exchange.then(|| WriteIntent::Move(to.clone(), from.clone()));
            Ok([WriteIntent::Move(from, to)].into_iter().chain(reverse).collect())
        }
        Effect::Attribute(attribute, links) => {
            let kind =
                if matches!(attribute, Attribute::Mode(_)) { WriteKind::SetMode } else { WriteKind::SetMetadata };
            let is_descriptor = matches!(path_argument, PathArgument::At(at) if caller.arguments[at + 1] == 0);
            let follows_links = match links {
                Links::Followed => true,
                #[cfg(target_arch = "x86_64")]
                Links::Unfollowed => false,
                Links::ByFlags(flags) => caller.arguments[flags] as i32 & libc::AT_SYMLINK_NOFOLLOW == 0,
            };
            write(kind, path_argument, follows_links || is_descriptor)
        }
        Effect::Connect => Ok(Vec::from_iter(connects_to_daemon(caller).then_some(WriteIntent::Unobserved))),
    }
}

/// Returns `None` for a read-only open.
fn classify_open(flags: i32) -> Option<WriteKind> {
    let has = |flag| flags & flag == flag;
    match flags & libc::O_ACCMODE {
        _ if has(libc::O_CREAT | libc::O_EXCL) => Some(WriteKind::Create),
        _ if has(libc::O_TRUNC) => Some(WriteKind::Overwrite),
        libc::O_RDONLY => has(libc::O_CREAT).then_some(WriteKind::Create),
        _ if has(libc::O_APPEND) => Some(WriteKind::Append),
        _ => Some(WriteKind::Overwrite),
    }
}

/// Returns `None` if the parent directory does not exist, in which case the call fails.
fn resolve_path(path: &Path, follows_links: bool) -> Option<PathBuf> {
    let entry = Handle::open(path.parent()?, true).ok()?.real_path().ok()?.join(path.file_name()?);
    let target = follows_links.then(|| path.read_link().and_then(|target| real_path(&entry.with_file_name(target))));
    Some(target.and_then(Result::ok).unwrap_or(entry))
}

/// A daemon behind a Unix socket, such as Docker or tmux, can write files on behalf of the command.
fn connects_to_daemon(caller: &Caller) -> bool {
    let mut buffer = [0; size_of::<libc::sockaddr_un>()];
    let length = caller.read(1, &mut buffer).unwrap_or(0).min(caller.arguments[2] as usize);
    let Some(name) = buffer[..length].strip_prefix(&(libc::AF_UNIX as u16).to_ne_bytes()) else { return false };
    let name = OsStr::from_bytes(name.split(|byte| *byte == 0).next().unwrap_or_default());
    !name.is_empty()
        && !PASSIVE_SOCKETS.iter().any(|part| name.to_string_lossy().contains(part))
        && (Path::new(name).is_relative() || Path::new(name).exists())
}
