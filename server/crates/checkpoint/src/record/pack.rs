//! A disposable copy of the covered files, which supplies their old content after a command overwrites it.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use tempfile::{NamedTempFile, TempPath};

/// An append-only file, locked while it is in use and removed with its last reference.
pub struct Pack {
    pub path: Arc<TempPath>,
    file: Arc<File>,
    len: u64,
}

/// Where a compressed content is held.
pub enum ContentLocation {
    Memory(Vec<u8>),
    Packed { file: Arc<File>, offset: u64, len: usize },
}

impl Pack {
    pub fn create(cache_dir: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(cache_dir)?;
        let (file, path) = NamedTempFile::new_in(cache_dir)?.into_parts();
        file.lock()?;
        Ok(Self { path: Arc::new(path), file: Arc::new(file), len: 0 })
    }

    /// Removes the packs of servers that crashed.
    pub fn remove_abandoned(cache_dir: &Path) {
        for path in std::fs::read_dir(cache_dir).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if File::options().write(true).open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
                std::fs::remove_file(path).ok();
            }
        }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn append(&mut self, stored: &[u8]) -> io::Result<ContentLocation> {
        let offset = self.len;
        self.file.write_all_at(stored, offset)?;
        self.len += stored.len() as u64;
        Ok(ContentLocation::Packed { file: self.file.clone(), offset, len: stored.len() })
    }
}

impl ContentLocation {
    pub fn len(&self) -> u64 {
        match self {
            Self::Memory(stored) => stored.len() as u64,
            Self::Packed { len, .. } => *len as u64,
        }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::Memory(stored) => Ok(stored.clone()),
            Self::Packed { file, offset, len } => {
                let mut stored = vec![0; *len];
                file.read_exact_at(&mut stored, *offset)?;
                Ok(stored)
            }
        }
    }
}
