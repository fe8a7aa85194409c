//! The write-ahead journal: old contents are appended here before a write, and stay until the database has them.
//!
//! A journal is a sequence of JSON lines. A line that announces a content is followed by its bytes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use events::FileState;
use serde::{Deserialize, Serialize};

use super::pack::ContentLocation;
use super::tree::Version;
use crate::content;
use crate::secrets::is_secret_path;

/// After this many syncs, a journal is synced at most once per `SYNC_INTERVAL`. Only a power failure needs the sync.
const IMMEDIATE_SYNC_COUNT: u32 = 16;
const SYNC_INTERVAL: Duration = Duration::from_millis(100);

/// Encrypts the contents of secret files.
pub trait Cipher: Send + Sync {
    fn encrypt(&self, hash: &str, plaintext: &[u8]) -> Vec<u8>;
    fn decrypt(&self, hash: &str, ciphertext: &[u8]) -> Option<Vec<u8>>;
}

#[derive(Clone)]
pub struct JournalConfig {
    pub directory: PathBuf,
    /// Identifies the recorder across restarts. It must not contain a dot.
    pub owner: String,
    pub cipher: Arc<dyn Cipher>,
}

#[derive(Serialize, Deserialize)]
pub enum Line {
    Content {
        hash: String,
        length: usize,
        is_encrypted: bool,
    },
    /// The path is about to be written.
    Opened {
        path: String,
        state: Option<FileState>,
        is_unattributed: bool,
    },
    /// Later writes to the path are not the owner's.
    Closed {
        path: String,
        state: Option<FileState>,
        is_unattributed: bool,
    },
    /// Writes are not observed from here on. The paths are relative, and a directory's ends in `/`.
    Snapshot {
        files: Vec<SnapshotFile>,
        uncovered_paths: Vec<String>,
    },
}

/// A path, its state, and the offset and length of its content in the pack, unless the journal has the content.
pub type SnapshotFile = (String, FileState, Option<(u64, usize)>);

/// Locked while it is open, so that no other recorder recovers it. Dropping it leaves it on disk.
pub struct Journal {
    cipher: Arc<dyn Cipher>,
    path: PathBuf,
    file: Arc<File>,
    pub length: u64,
    pub contents: HashMap<String, Arc<ContentLocation>>,
    sync_count: u32,
    synced_at: Instant,
    has_unsynced_content: bool,
}

impl Journal {
    pub fn create(config: &JournalConfig) -> io::Result<Self> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&config.directory)?;
        let created_at = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = config.directory.join(format!("{}.{created_at:024}.journal", config.owner));
        let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(&path)?;
        file.lock()?;
        Ok(Self::new(config, path, file))
    }

    fn new(config: &JournalConfig, path: PathBuf, file: File) -> Self {
        Self {
            cipher: config.cipher.clone(),
            path,
            file: Arc::new(file),
            length: 0,
            contents: HashMap::new(),
            sync_count: 0,
            synced_at: Instant::now(),
            has_unsynced_content: false,
        }
    }

    /// The owner's journals that no recorder has open, oldest first.
    pub fn open_abandoned(config: &JournalConfig) -> Vec<Self> {
        let paths = list_journals(&config.directory).into_iter().filter(|(owner, _)| *owner == config.owner);
        let open = |(_, path): (String, PathBuf)| {
            let file = File::options().read(true).write(true).open(&path).ok()?;
            (file.try_lock().is_ok() && path.exists()).then(|| Self::new(config, path, file))
        };
        paths.filter_map(open).collect()
    }

    /// Where a [`Line::Snapshot`] has its pack.
    pub fn get_pack_path(&self) -> PathBuf {
        self.path.with_extension("pack")
    }

    /// Appends the content of `version` unless the journal has it, and points `version` at that copy.
    pub fn append_content(&mut self, path: &str, version: &mut Version, max_length: u64) -> io::Result<()> {
        let (Some(location), hash) = (&mut version.location, &version.state.hash) else { return Ok(()) };
        if !self.contents.contains_key(hash) {
            if self.length + location.len() > max_length {
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
            let (compressed, is_encrypted) = (location.read()?, is_secret_path(path));
            let encrypted = is_encrypted.then(|| self.cipher.encrypt(hash, &compressed));
            let bytes = encrypted.as_ref().unwrap_or(&compressed);
            let len = bytes.len();
            self.append(&Line::Content { hash: hash.clone(), length: len, is_encrypted }, bytes)?;
            let saved = match is_encrypted {
                true => ContentLocation::Memory(compressed),
                false => ContentLocation::Packed { file: self.file.clone(), offset: self.length - len as u64, len },
            };
            self.contents.insert(hash.clone(), Arc::new(saved));
            self.has_unsynced_content = true;
        }
        *location = self.contents[hash].clone();
        Ok(())
    }

    pub fn append(&mut self, line: &Line, content: &[u8]) -> io::Result<()> {
        let bytes = [&serde_json::to_vec(line)?, &b"\n"[..], content].concat();
        self.file.write_all_at(&bytes, self.length).inspect_err(|_| drop(self.file.set_len(self.length)))?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    pub fn sync_contents(&mut self) -> io::Result<()> {
        let is_due = self.sync_count < IMMEDIATE_SYNC_COUNT || self.synced_at.elapsed() >= SYNC_INTERVAL;
        if self.has_unsynced_content && is_due {
            self.file.sync_data()?;
            if let (0, Some(directory)) = (self.sync_count, self.path.parent()) {
                File::open(directory)?.sync_all()?;
            }
            (self.sync_count, self.synced_at) = (self.sync_count.saturating_add(1), Instant::now());
            self.has_unsynced_content = false;
        }
        Ok(())
    }

    /// The mtime tells recovery until when a command was running.
    pub fn update_heartbeat(&self) {
        self.file.set_modified(SystemTime::now()).ok();
    }

    pub fn get_heartbeat(&self) -> io::Result<SystemTime> {
        self.file.metadata()?.modified()
    }

    /// Reads up to the first incomplete line or content, and fills `contents`.
    pub fn read_lines(&mut self) -> io::Result<Vec<Line>> {
        let (mut reader, mut lines, mut text) = (BufReader::new(&*self.file), Vec::new(), Vec::new());
        while reader.read_until(b'\n', &mut text)? > 0
            && let Ok(line) = serde_json::from_slice(&std::mem::take(&mut text))
        {
            let Line::Content { hash, length, is_encrypted } = line else {
                lines.push(line);
                continue;
            };
            let (offset, mut bytes) = (reader.stream_position()?, Vec::new());
            reader.by_ref().take(length as u64).read_to_end(&mut bytes)?;
            let compressed = if is_encrypted { self.cipher.decrypt(&hash, &bytes) } else { Some(bytes) };
            if let Some(compressed) = compressed.filter(|compressed| content::has_hash(compressed, &hash)) {
                let location = match is_encrypted {
                    true => ContentLocation::Memory(compressed),
                    false => ContentLocation::Packed { file: self.file.clone(), offset, len: length },
                };
                self.contents.insert(hash, Arc::new(location));
            }
        }
        Ok(lines)
    }

    pub fn remove(self) {
        remove_journal(&self.path);
    }
}

fn remove_journal(path: &Path) {
    fs::remove_file(path.with_extension("pack")).ok();
    fs::remove_file(path).ok();
}

/// Pairs of an owner and a path, sorted.
fn list_journals(directory: &Path) -> Vec<(String, PathBuf)> {
    let parse = |entry: fs::DirEntry| {
        Some((entry.file_name().to_str()?.strip_suffix(".journal")?.split_once('.')?.0.to_owned(), entry.path()))
    };
    let mut journals = Vec::from_iter(fs::read_dir(directory).into_iter().flatten().flatten().filter_map(parse));
    journals.sort();
    journals
}

/// The owners that have a journal in `directory`, open or abandoned.
pub fn list_journal_owners(directory: &Path) -> Vec<String> {
    let mut owners = Vec::from_iter(list_journals(directory).into_iter().map(|(owner, _)| owner));
    owners.dedup();
    owners
}

pub fn remove_journals(directory: &Path, owner: &str) {
    list_journals(directory).iter().filter(|journal| journal.0 == owner).for_each(|(_, path)| remove_journal(path));
}
