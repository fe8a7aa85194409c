//! A root directory with hidden paths inside and beside it.

use std::fs;
use std::path::{Path, PathBuf};

use files::{Content, ContentHash, RelativePath, Result, Root};
use tempfile::TempDir;

/// `project` is the root. `data`, `project/var/state` and `project/app.db` are hidden.
pub struct Fixture {
    pub base: PathBuf,
    pub workspace: Root,
    _directory: TempDir,
}

impl Fixture {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let base = directory.path().canonicalize().unwrap();
        fs::create_dir(base.join("project")).unwrap();
        let hidden = ["data", "project/var/state", "project/app.db"].map(|name| base.join(name));
        Self { workspace: Root::open(base.join("project"), hidden.into()).unwrap(), base, _directory: directory }
    }

    pub fn get_absolute_path(&self, name: &str) -> PathBuf {
        self.workspace.root().join(name)
    }

    pub fn create_file(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.get_absolute_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn create_symlink(&self, name: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.get_absolute_path(name)).unwrap();
    }

    pub fn read_bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.get_absolute_path(name)).unwrap()
    }

    pub fn resolve(&self, name: &str) -> RelativePath {
        self.workspace.resolve(name).unwrap()
    }

    pub fn read(&self, name: &str) -> Result<Content> {
        self.workspace.read(&self.workspace.resolve(name)?, None, None)
    }

    pub fn read_page(&self, name: &str, offset: Option<usize>, limit: Option<usize>) -> String {
        match self.workspace.read(&self.resolve(name), offset, limit).unwrap() {
            Content::Text { text, .. } | Content::Directory { listing: text } => text,
            other => panic!("{other:?}"),
        }
    }

    pub fn write(&self, name: &str, content: &str) -> Result<ContentHash> {
        self.workspace.write(&self.workspace.resolve(name)?, content, None)
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) -> Result<ContentHash> {
        self.workspace.edit(&self.workspace.resolve(name)?, old, new, false, None)
    }
}
