//! The system calls that change a file by its name or its attributes, and where each has its arguments.

use std::collections::BTreeMap;

use files::WriteKind;
use seccompiler::{BackendError, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};

/// These have one number on every architecture, and libc does not name them on all.
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;
const FILE_SETATTR: i64 = 469;

/// How a call identifies a file. In this module, a `usize` is the index of an argument.
#[derive(Clone, Copy)]
pub enum PathArgument {
    Path(usize),
    /// A directory descriptor, followed by a path relative to it.
    At(usize),
    Descriptor,
}

#[derive(Clone, Copy)]
pub enum Effect {
    Write(WriteKind),
    /// Writes only with certain flags.
    Open(usize),
    /// Like `Open`, with the flags at the start of a `struct open_how`.
    OpenHow(usize),
    /// Creates a hard link at this destination.
    Link(PathArgument),
    /// Renames a file or directory to this destination, with flags if the call has any.
    Move(PathArgument, Option<usize>),
    /// Connects a socket, which matters only for an unconfined command.
    Connect,
    Attribute(Attribute, Links),
}

#[derive(Clone, Copy)]
pub enum Attribute {
    Mode(usize),
    Owner(usize),
    Times(usize),
    /// Extended attributes and obsolete calls, which programs can do without.
    Other,
}

#[derive(Clone, Copy)]
pub enum Links {
    Followed,
    #[cfg(target_arch = "x86_64")]
    Unfollowed,
    ByFlags(usize),
}

pub fn list_intercepted() -> BTreeMap<i64, (PathArgument, Effect)> {
    use self::Attribute::{Mode, Other, Owner, Times};
    use Effect::{Attribute, Connect, Link, Move, Open, OpenHow, Write};
    use Links::{ByFlags, Followed};
    use PathArgument::{At, Descriptor, Path};
    use WriteKind::{Create, Overwrite, Replace};
    let each = |numbers: &[i64], path_argument, effect| {
        Vec::from_iter(numbers.iter().map(|number| (*number, (path_argument, effect))))
    };
    let other = Attribute(Other, Followed);
    let calls = [
        each(&[libc::SYS_openat], At(0), Open(2)),
        each(&[libc::SYS_openat2], At(0), OpenHow(2)),
        each(&[libc::SYS_mkdirat, libc::SYS_mknodat], At(0), Write(Create)),
        each(&[libc::SYS_unlinkat], At(0), Write(Replace)),
        each(&[libc::SYS_symlinkat], At(1), Write(Create)),
        each(&[libc::SYS_truncate], Path(0), Write(Overwrite)),
        each(&[libc::SYS_ftruncate], Descriptor, Write(Overwrite)),
        each(&[libc::SYS_renameat], At(0), Move(At(2), None)),
        each(&[libc::SYS_renameat2], At(0), Move(At(2), Some(4))),
        each(&[libc::SYS_linkat], At(0), Link(At(2))),
        each(&[libc::SYS_connect], Descriptor, Connect),
        each(&[libc::SYS_fchmod], Descriptor, Attribute(Mode(1), Followed)),
        each(&[libc::SYS_fchmodat], At(0), Attribute(Mode(2), Followed)),
        each(&[FCHMODAT2], At(0), Attribute(Mode(2), ByFlags(3))),
        each(&[libc::SYS_fchown], Descriptor, Attribute(Owner(1), Followed)),
        each(&[libc::SYS_fchownat], At(0), Attribute(Owner(2), ByFlags(4))),
        each(&[libc::SYS_utimensat], At(0), Attribute(Times(2), ByFlags(3))),
        each(&[libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_removexattr, libc::SYS_lremovexattr], Path(0), other),
        each(&[libc::SYS_fsetxattr, libc::SYS_fremovexattr], Descriptor, other),
        each(&[SETXATTRAT, REMOVEXATTRAT, FILE_SETATTR], At(0), other),
    ];
    #[cfg(target_arch = "x86_64")]
    let calls = calls.into_iter().chain([
        each(&[libc::SYS_open], Path(0), Open(1)),
        each(&[libc::SYS_creat], Path(0), Write(Overwrite)),
        each(&[libc::SYS_mkdir, libc::SYS_mknod], Path(0), Write(Create)),
        each(&[libc::SYS_rmdir, libc::SYS_unlink], Path(0), Write(Replace)),
        each(&[libc::SYS_symlink], Path(1), Write(Create)),
        each(&[libc::SYS_rename], Path(0), Move(Path(1), None)),
        each(&[libc::SYS_link], Path(0), Link(Path(1))),
        each(&[libc::SYS_chmod], Path(0), Attribute(Mode(1), Followed)),
        each(&[libc::SYS_chown], Path(0), Attribute(Owner(1), Followed)),
        each(&[libc::SYS_lchown], Path(0), Attribute(Owner(1), Links::Unfollowed)),
        each(&[libc::SYS_utime, libc::SYS_utimes], Path(0), other),
        each(&[libc::SYS_futimesat], At(0), other),
    ]);
    calls.into_iter().flatten().collect()
}

impl Effect {
    /// The call is intercepted if any rule matches, or always if there is none. Read-only opens are not intercepted.
    pub fn build_conditions(self) -> Result<Vec<SeccompRule>, BackendError> {
        let Self::Open(flags) = self else { return Ok(Vec::new()) };
        let has =
            |flag| SeccompCondition::new(flags as u8, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(flag), flag);
        let writing = [libc::O_WRONLY, libc::O_RDWR, libc::O_CREAT, libc::O_TRUNC];
        writing.into_iter().map(|flag| SeccompRule::new(vec![has(flag as u64)?])).collect()
    }
}
