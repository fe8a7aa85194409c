//! The crate's tests, on real processes and the real sandboxes.

#[cfg(target_os = "linux")]
mod confinement;
mod fixture;
#[cfg(target_os = "linux")]
mod git_guard;
mod shell;
mod writes;

sandbox::init_test_process!();
