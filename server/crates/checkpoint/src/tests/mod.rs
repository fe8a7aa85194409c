//! A real directory, a tracker on it, and a store like the server's.

mod crashes;
mod merging;
mod property;
mod recording;
mod restoring;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use events::{FileChange, FileState, Journal, OmissionReason};
use files::{WriteIntent, WriteObserver};
use tempfile::TempDir;

use crate::content::decompress;
use crate::*;

/// Type and mode, and the content or link target, of everything below a directory.
type TreeSnapshot = BTreeMap<PathBuf, (u32, Vec<u8>)>;

/// The server's tests check the real cipher.
struct ReversingCipher;

impl Cipher for ReversingCipher {
    fn encrypt(&self, _: &str, plaintext: &[u8]) -> Vec<u8> {
        plaintext.iter().rev().copied().collect()
    }

    fn decrypt(&self, hash: &str, ciphertext: &[u8]) -> Option<Vec<u8>> {
        Some(self.encrypt(hash, ciphertext))
    }
}

fn create_recorder(tracker: &Arc<Tracker>, outer: &TempDir) -> Arc<Recorder> {
    let (directory, cipher) = (outer.path().join("journals"), Arc::new(ReversingCipher));
    Recorder::new(tracker.clone(), JournalConfig { directory, owner: "session".into(), cipher })
}

struct TestWorkspace {
    /// Holds the root and the cache. It is given as hidden, as when a workspace lies in the data directory.
    outer: TempDir,
    root: PathBuf,
    tracker: Arc<Tracker>,
    recorder: Arc<Recorder>,
    store: HashMap<String, Vec<u8>>,
}

impl TestWorkspace {
    fn new(setup: &str) -> Self {
        Self::limited(setup, Limits::default())
    }

    fn limited(setup: &str, limits: Limits) -> Self {
        // On a disk, the crash tests spend most of a minute in `fsync`.
        let outer = TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap();
        let root = outer.path().join("root");
        fs::create_dir(&root).unwrap();
        let hidden = vec![outer.path().to_owned(), root.join("data")];
        let tracker = Arc::new(Tracker::open(&root, &outer.path().join("cache"), hidden, limits).unwrap());
        let recorder = create_recorder(&tracker, &outer);
        let workspace = Self { outer, root, tracker, recorder, store: HashMap::new() };
        workspace.run_as_user(setup);
        workspace
    }

    /// Runs a script without recording it.
    fn run_as_user(&self, script: &str) {
        assert!(
            Command::new("sh").args(["-ec", script]).current_dir(&self.root).status().unwrap().success(),
            "{script}"
        );
    }

    fn run_as_agent(&mut self, script: &str) -> Record {
        let writer = self.begin_unobserved();
        self.run_as_user(script);
        self.finish(writer)
    }

    fn run_file_call(&mut self, path: &str, script: &str) -> Record {
        let mut writer = self.recorder.create_writer();
        writer.prepare_file_write(path).unwrap();
        self.run_as_user(script);
        self.finish(writer)
    }

    fn begin_unobserved(&self) -> Writer {
        let mut writer = self.recorder.create_writer();
        writer.prepare_write(WriteIntent::Unobserved).unwrap();
        writer
    }

    /// Attributes every change to the agent, since nothing else writes during a test's script.
    fn finish(&mut self, writer: Writer) -> Record {
        let mut record = self.collect_changes(writer);
        record.changes.iter_mut().for_each(|change| change.is_unattributed = false);
        record
    }

    fn collect_changes(&mut self, writer: Writer) -> Record {
        drop(writer);
        let (record, receipt) = self.recorder.collect_changes(Boundary::Turn);
        self.recorder.acknowledge_changes(receipt);
        self.store.extend(record.contents.clone());
        record
    }

    fn inspect(&self, plan: &Plan) -> Result<Vec<Inspected>, Error> {
        plan.inspect(&self.root, &mut |hash| Ok(self.store.get(hash).cloned()))
    }

    fn prepare(&mut self, plan: &Plan, resolutions: &HashMap<String, Resolution>) -> Result<Journal, Error> {
        let Prepared { journal, contents } =
            prepare(&self.root, plan, resolutions, &mut |hash| Ok(self.store.get(hash).cloned()))?;
        self.store.extend(contents);
        Ok(serde_json::from_str(&serde_json::to_string(&journal).unwrap()).unwrap())
    }

    fn apply(&self, journal: &Journal) -> Result<(), Error> {
        apply(&self.root, journal, |hash| Ok(self.store.get(hash).cloned()))
    }

    fn restore(&mut self, plan: &Plan, resolutions: &HashMap<String, Resolution>) -> Result<Journal, Error> {
        let journal = self.prepare(plan, resolutions)?;
        self.apply(&journal).map(|()| journal)
    }

    fn undo(&mut self, changes: &[FileChange]) -> Journal {
        self.restore(&Plan::new(changes, &[]), &HashMap::new()).unwrap()
    }

    fn read_text(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    fn read_tree(&self) -> TreeSnapshot {
        fn add(tree: &mut TreeSnapshot, root: &Path, directory: &Path) {
            for entry in fs::read_dir(root.join(directory)).unwrap().map(Result::unwrap) {
                let (path, metadata) = (directory.join(entry.file_name()), entry.metadata().unwrap());
                let bytes = match metadata.file_type() {
                    kind if kind.is_symlink() => fs::read_link(entry.path()).unwrap().into_os_string().into_vec(),
                    kind if kind.is_file() => fs::read(entry.path()).unwrap(),
                    _ => Vec::new(),
                };
                if metadata.is_dir() {
                    add(tree, root, &path);
                }
                tree.insert(path, (metadata.permissions().mode(), bytes));
            }
        }
        let mut tree = TreeSnapshot::new();
        add(&mut tree, &self.root, Path::new(""));
        tree
    }

    /// Each change as `path: before > after`, with `-` for no file.
    fn describe(&self, record: &Record) -> Vec<String> {
        let text = |state: &Option<FileState>| match state {
            None => "-".to_owned(),
            Some(state) if state.hash.is_empty() => "folder".to_owned(),
            Some(state) => String::from_utf8(decompress(&self.store[&state.hash]).unwrap()).unwrap().trim().to_owned(),
        };
        record.changes.iter().map(|it| format!("{}: {} > {}", it.path, text(&it.before), text(&it.after))).collect()
    }
}

fn omissions(record: &Record) -> Vec<(OmissionReason, &str)> {
    record.omissions.iter().map(|omission| (omission.reason, omission.path.as_deref().unwrap_or(""))).collect()
}

fn overwrite(file: &Inspected) -> (String, Resolution) {
    (file.path.clone(), Resolution::Overwrite { seen: file.current.clone() })
}

/// A workspace, and a command that makes every kind of change to it.
const MIXED: (&str, &str) = (
    r"printf 'a\r\n\231\000' > edited; echo run > script; chmod 755 script; echo x > mode; ln -s edited link
      mkdir -p private/deep was-folder empty; chmod 700 private; echo s > private/deep/s
      echo 1 > was-folder/inner; echo 2 > was-file",
    "echo b > edited; rm script; echo new > script; chmod 600 mode; ln -sfn nowhere link; rm -r private empty
     rm -r was-folder was-file; echo 3 > was-folder; mkdir -p was-file/sub new/empty; echo 4 > was-file/sub/inner",
);
