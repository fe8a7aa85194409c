//! Landlock does not restrict changes to mode, owner and times, so the supervisor checks and performs them.
//!
//! It cannot check and then let the call proceed: the command could swap the path in between.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, chown};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW};
use rustix::io::Errno;

use super::caller::{Caller, Handle};
use super::calls::{Attribute, Links, PathArgument};
use crate::policy::{Access, Rules, get_access};

pub fn change_attribute(
    caller: &Caller,
    path_argument: PathArgument,
    attribute: Attribute,
    links: Links,
    rules: &Rules,
) -> io::Result<()> {
    let number = |argument: usize| caller.arguments[argument] as u32;
    let flags = match links {
        Links::Followed => 0,
        #[cfg(target_arch = "x86_64")]
        Links::Unfollowed => libc::AT_SYMLINK_NOFOLLOW,
        Links::ByFlags(flags) => number(flags) as i32,
    };
    let path = caller.read_path(path_argument, flags & libc::AT_EMPTY_PATH != 0)?;
    let file = Handle::open(&path, flags & libc::AT_SYMLINK_NOFOLLOW == 0 || caller.is_descriptor(&path))?;
    if get_access(rules, &file.real_path()?) != Access::Write {
        return Err(Errno::PERM.into());
    }
    match attribute {
        Attribute::Mode(mode) => fs::set_permissions(file.link(), Permissions::from_mode(number(mode))),
        Attribute::Owner(user) => chown(file.link(), Some(number(user)), Some(number(user + 1))),
        Attribute::Times(times) => {
            Ok(rustix::fs::utimensat(CWD, file.link(), &read_times(caller, times)?, AtFlags::empty())?)
        }
        Attribute::Other => Err(Errno::OPNOTSUPP.into()),
    }
}

fn read_times(caller: &Caller, argument: usize) -> io::Result<Timestamps> {
    let mut fields = [UTIME_NOW.to_ne_bytes(); 4];
    if caller.arguments[argument] != 0 {
        caller.read(argument, fields.as_flattened_mut())?;
    }
    let time =
        |at: usize| Timespec { tv_sec: i64::from_ne_bytes(fields[at]), tv_nsec: i64::from_ne_bytes(fields[at + 1]) };
    Ok(Timestamps { last_access: time(0), last_modification: time(2) })
}
