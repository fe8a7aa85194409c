//! Shell errors. The model reads their messages, so each says what to do next.

use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The command is longer than {0} bytes. Write a script to a file and run that.")]
    CommandTooLong(usize),
    #[error("There is no job {0}.")]
    NoSuchJob(u32),
    #[error("{0} background jobs are running, which is the limit. Kill one first.")]
    TooManyJobs(usize),
    #[error("No sandbox works on this machine, so the command can only run outside it, with approval.")]
    NoSandbox,
    #[error("The command could not be started: {0}")]
    Spawn(#[source] io::Error),
}
