//! A write that is about to happen, as the sandbox reports it to the checkpoint recorder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WriteKind {
    /// Fails if the path exists.
    Create,
    Append,
    /// Writes in place, and so changes every hard link to the file.
    Overwrite,
    /// Removes or replaces the directory entry.
    Replace,
    /// Changes the mode or the link count, but not the content.
    SetMode,
    /// Changes metadata that checkpoints do not record.
    SetMetadata,
}

impl WriteKind {
    pub fn is_destructive(self) -> bool {
        matches!(self, Self::Overwrite | Self::Replace)
    }
}

/// Paths are absolute, and their parent directories contain no symlinks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WriteIntent {
    Write(WriteKind, #[serde(with = "path_bytes")] PathBuf),
    /// The source and the destination.
    Move(#[serde(with = "path_bytes")] PathBuf, #[serde(with = "path_bytes")] PathBuf),
    /// From now on, the command may write without reporting it.
    Unobserved,
}

/// Observes one command. It is dropped when the command's last process has exited. Its methods may block.
pub trait WriteObserver: Send {
    /// Called first, with the id of the process from which all of the command's processes descend.
    fn attach_process(&mut self, process_id: u32);
    /// The write is suspended until this returns. An error makes it fail, and is added to the command's output.
    fn prepare_write(&mut self, intent: WriteIntent) -> Result<(), String>;
    /// Called periodically while the command runs.
    fn poll_writes(&mut self);
}

/// Serde's own representation of a path fails unless the path is UTF-8.
mod path_bytes {
    use std::ffi::OsString;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        (path.to_str(), if path.to_str().is_some() { &[] } else { path.as_os_str().as_bytes() }).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        let (text, bytes) = <(Option<PathBuf>, Vec<u8>)>::deserialize(deserializer)?;
        Ok(text.unwrap_or_else(|| OsString::from_vec(bytes).into()))
    }
}
