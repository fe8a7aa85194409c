//! Wraps a command in one of the operating system's sandboxes.

#[cfg(target_os = "linux")]
mod bubblewrap;
#[cfg(target_os = "linux")]
pub mod landlock;
#[cfg(target_os = "linux")]
mod linux;
mod seatbelt;
#[cfg(target_os = "linux")]
pub mod seccomp;

use std::ffi::OsString;
use std::io;

#[cfg(target_os = "linux")]
pub use linux::{CONFINE, confine, intercept_writes};
use protocol::workspace::Sandbox;

use crate::policy::Policy;

/// Returns the arguments that, placed before a command, run it under `policy`.
pub fn build_wrapper(sandbox: Sandbox, policy: &Policy) -> io::Result<Vec<OsString>> {
    match sandbox {
        #[cfg(target_os = "linux")]
        Sandbox::Bubblewrap => Ok([linux::build_wrapper(None), bubblewrap::build_wrapper(policy)?].concat()),
        #[cfg(target_os = "linux")]
        Sandbox::Landlock => Ok(linux::build_wrapper(Some(policy))),
        Sandbox::Seatbelt => Ok(seatbelt::build_wrapper(policy)),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}
