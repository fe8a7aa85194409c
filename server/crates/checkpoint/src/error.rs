//! Why a restore was refused or failed.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Nothing was changed. A new preview shows what to decide for these files.
    #[error("these files need a choice between keep and overwrite: {}", .0.join(", "))]
    Conflicts(Vec<String>),
    #[error("the saved content of {0} is missing or damaged")]
    MissingContent(String),
    #[error("failed to load the saved content of {path}")]
    Lookup { path: String, source: io::Error },
    #[error("{0:?} is not a path that a restore may touch")]
    BadPath(String),
    #[error("the files to be replaced are too large for a safety snapshot")]
    SnapshotTooLarge,
    #[error("{path}: {source}")]
    Io { path: String, source: io::Error },
    /// The journal is still unfinished: keep it, and try [`crate::roll_back`] again.
    #[error("the restore failed ({cause}), and so did putting the files back ({failure})")]
    NotRolledBack { cause: Box<Error>, failure: Box<Error> },
}

pub(crate) trait PathContext<T> {
    /// Names the file that an I/O error is about.
    fn at(self, path: &str) -> Result<T, Error>;
}

impl<T, E: Into<io::Error>> PathContext<T> for Result<T, E> {
    fn at(self, path: &str) -> Result<T, Error> {
        self.map_err(|source| Error::Io { path: path.to_owned(), source: source.into() })
    }
}
