//! Finds git repositories, and guards the files that make git run programs.
//!
//! Git later runs outside the sandbox, so a sandboxed command must not change those protected paths.

mod config;
mod guard;
mod repositories;

pub use guard::Guard;
pub use repositories::{find_lockable_paths, is_protected};
