//! Reading the arguments of a stopped system call.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::calls::PathArgument;

pub struct Caller {
    process: PathBuf,
    pub arguments: [u64; 6],
}

impl Caller {
    pub fn new(call: &libc::seccomp_notif) -> Self {
        Self { process: format!("/proc/{}", call.pid).into(), arguments: call.data.args }
    }

    /// Fills `buffer` from the address in `argument`, up to the end of the mapped memory.
    pub fn read(&self, argument: usize, buffer: &mut [u8]) -> io::Result<usize> {
        File::open(self.process.join("mem"))?.read_at(buffer, self.arguments[argument])
    }

    /// Returns a path, valid in this process, to the file that the caller named in its own mount namespace.
    /// With `may_be_empty`, an empty path refers to the descriptor in the preceding argument.
    pub fn read_path(&self, path_argument: PathArgument, may_be_empty: bool) -> io::Result<PathBuf> {
        let descriptor = |argument: usize| match self.arguments[argument] as i32 {
            libc::AT_FDCWD => self.process.join("cwd"),
            number => self.process.join(format!("fd/{number}")),
        };
        let (start, argument) = match path_argument {
            PathArgument::Descriptor => return Ok(descriptor(0)),
            PathArgument::At(directory) if self.arguments[directory + 1] == 0 => return Ok(descriptor(directory)),
            PathArgument::At(directory) => (descriptor(directory), directory + 1),
            PathArgument::Path(argument) => (self.process.join("cwd"), argument),
        };
        let mut buffer = [0; libc::PATH_MAX as usize];
        let length = self.read(argument, &mut buffer)?;
        let text = CStr::from_bytes_until_nul(&buffer[..length]).map_err(|_| Errno::NAMETOOLONG)?;
        let path = Path::new(OsStr::from_bytes(text.to_bytes()));
        Ok(match (path.strip_prefix("/proc/self"), path.strip_prefix("/")) {
            _ if text.is_empty() => may_be_empty.then_some(start).ok_or(Errno::NOENT)?,
            (Ok(own), _) => self.process.join(own),
            (_, Ok(absolute)) => self.process.join("root").join(absolute),
            _ => start.join(path),
        })
    }

    /// Whether `path` is the `/proc` link for one of the caller's descriptors, which must always be followed.
    pub fn is_descriptor(&self, path: &Path) -> bool {
        path.parent() == Some(&self.process.join("fd")) || path == self.process.join("cwd")
    }
}

/// An `O_PATH` descriptor, which refers to the same file after a rename.
pub struct Handle(OwnedFd);

impl Handle {
    pub fn open(path: &Path, follows_links: bool) -> io::Result<Self> {
        let links = if follows_links { OFlags::empty() } else { OFlags::NOFOLLOW };
        Ok(Self(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | links, Mode::empty())?))
    }

    /// A `/proc` path to the file itself, even if it is a symlink.
    pub fn link(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }

    pub fn real_path(&self) -> io::Result<PathBuf> {
        self.link().read_link()
    }
}
