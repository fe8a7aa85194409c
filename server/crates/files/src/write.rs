//! Replaces a file's content atomically, preserving its mode, owner and encoding.

use std::fs::{File, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use std::sync::OnceLock;

use parking_lot::Mutex;
use rustix::fs::{AtFlags, Mode, OFlags};

use crate::content::{MAX_EDIT_BYTES, load_file};
use crate::paths::open_parent;
use crate::text::{Text, apply_line_endings, find_first_ending};
use crate::{ContentHash, Error, RelativePath, Result, Root};

/// Locks striped by path, held from the hash check to the write so that two sessions cannot both pass the check.
static WRITE_LOCKS: [Mutex<()>; 64] = [const { Mutex::new(()) }; 64];
static WRITE_HOOK: OnceLock<WriteHook> = OnceLock::new();

/// Wraps the step in which [`Root::write`] or [`Root::edit`] replaces a file. It must call its last argument.
pub type WriteHook = fn(&Root, &RelativePath, &dyn Fn() -> io::Result<()>) -> io::Result<()>;

/// Installs `hook` for every root, since several can share one directory. Only the first call has an effect.
pub fn set_write_hook(hook: WriteHook) {
    WRITE_HOOK.get_or_init(|| hook);
}

impl Root {
    /// Creates or overwrites a file. Fails if it exists and its content differs from `expected_hash`.
    pub fn write(
        &self,
        path: &RelativePath,
        content: &str,
        expected_hash: Option<&ContentHash>,
    ) -> Result<ContentHash> {
        self.update_file(path, expected_hash, |old| {
            let Some(old) = old.filter(|old| !old.is_empty()).and_then(Text::decode) else {
                return Ok(content.into());
            };
            if !old.can_encode(content) {
                return Err(Error::UnknownEncoding(path.to_string()));
            }
            let content = content.trim_start_matches('\u{feff}').as_bytes();
            Ok(match find_first_ending(&old.body) {
                Some(default_ending) => old.encode(&apply_line_endings(&old.body, content, default_ending)),
                None => old.encode(content),
            })
        })
    }

    /// Writes the result of `rewrite`, which receives the current bytes, or `None` if the file does not exist.
    pub(crate) fn update_file(
        &self,
        path: &RelativePath,
        expected_hash: Option<&ContentHash>,
        rewrite: impl FnOnce(Option<&[u8]>) -> Result<Vec<u8>>,
    ) -> Result<ContentHash> {
        let hash = blake3::hash(self.root().join(path).as_os_str().as_encoded_bytes());
        let _write_lock = WRITE_LOCKS[usize::from(hash.as_bytes()[0]) % WRITE_LOCKS.len()].lock();
        let (old, metadata) = self.read_current(path)?.unzip();
        if old.as_ref().zip(expected_hash).is_some_and(|(old, expected_hash)| ContentHash::of(old) != *expected_hash) {
            return Err(Error::Stale(path.to_string()));
        }
        let new = rewrite(old.as_deref())?;
        if new.len() > MAX_EDIT_BYTES {
            return Err(create_size_error(path));
        }
        let replace = || replace_file(self.root(), path.as_ref(), &new, metadata.as_ref());
        WRITE_HOOK.get().map_or_else(replace, |hook| hook(self, path, &replace)).map_err(Error::at(path))?;
        Ok(ContentHash::of(&new))
    }

    fn read_current(&self, path: &RelativePath) -> Result<Option<(Vec<u8>, Metadata)>> {
        let file = match self.open_entry(path) {
            Err(Error::NotFound(_)) => return Ok(None),
            file => file?,
        };
        let metadata = file.metadata().map_err(Error::at(path))?;
        if !metadata.is_file() {
            return Err(Error::NotAFile(path.to_string()));
        }
        Ok(Some((load_file(&file).map_err(Error::at(path))?.ok_or_else(|| create_size_error(path))?, metadata)))
    }
}

pub fn create_size_error(path: &RelativePath) -> Error {
    Error::TooLarge { path: path.to_string(), limit_mib: MAX_EDIT_BYTES >> 20 }
}

/// Writes a temporary file and renames it to `path`, so that a reader or a crash never sees partial content.
/// Copies the owner and mode of `original`.
pub fn replace_file(root: &Path, path: &Path, bytes: &[u8], original: Option<&Metadata>) -> io::Result<()> {
    let (directory, name) = open_parent(root, path, true)?;
    let temporary_name = format!(".switchback-{:016x}.tmp", fastrand::u64(..));
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mode = Mode::from_raw_mode(if original.is_some() { 0o600 } else { 0o666 });
    let file = File::from(rustix::fs::openat(&directory, &temporary_name, flags, mode)?);
    let written = write_and_sync(file, bytes, original)
        .and_then(|()| Ok(rustix::fs::renameat(&directory, &temporary_name, &directory, name)?));
    if written.is_err() {
        rustix::fs::unlinkat(&directory, &temporary_name, AtFlags::empty()).ok();
    }
    written
}

fn write_and_sync(mut file: File, bytes: &[u8], original: Option<&Metadata>) -> io::Result<()> {
    file.write_all(bytes)?;
    if let Some(original) = original {
        // Only root can change the owner, but any user can set a group that they belong to.
        fchown(&file, Some(original.uid()), Some(original.gid()))
            .or_else(|_| fchown(&file, None, Some(original.gid())))
            .ok();
        file.set_permissions(Permissions::from_mode(original.mode()))?;
    }
    file.sync_data()
}
