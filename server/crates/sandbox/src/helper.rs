//! The server's executable doubles as the helper that supervises and confines commands.

use std::env;
use std::ffi::{CString, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::shell::{environment, supervisor};

pub const SUPERVISE: &str = "--internal-supervise";
/// The exit code that shells use for a command that cannot be executed.
const CANNOT_RUN_EXIT_CODE: i32 = 126;

static INITIALIZED: AtomicBool = AtomicBool::new(false);

/// Call this first in `main`. In a helper process it runs the helper and never returns. In the server it hides the
/// secret environment variables from other processes.
///
/// # Safety
///
/// No other thread may exist, and no pointer returned by `getenv` may be in use: this rewrites the environment.
#[expect(unsafe_code)]
pub unsafe fn init_process() {
    let mut arguments = env::args_os().skip(1);
    let Err(error) = match arguments.next().as_ref().and_then(|role| role.to_str()) {
        Some(SUPERVISE) => supervisor::supervise(&arguments.collect::<Vec<OsString>>()),
        #[cfg(target_os = "linux")]
        Some(crate::backends::CONFINE) => crate::backends::confine(&arguments.collect::<Vec<OsString>>()),
        _ => {
            // SAFETY: the caller guarantees the same conditions.
            unsafe { conceal_secrets() };
            return INITIALIZED.store(true, Ordering::Relaxed);
        }
    };
    eprintln!("The command could not be started: {error}");
    std::process::exit(CANNOT_RUN_EXIT_CODE);
}

/// Calls [`init_process`] ahead of a `main` that belongs to the test harness.
#[macro_export]
macro_rules! init_test_process {
    () => {
        #[allow(unsafe_code)]
        #[used]
        #[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
        #[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
        static INIT_PROCESS: extern "C" fn() = {
            extern "C" fn init() {
                // SAFETY: initializers run before `main`, so before the harness starts a thread.
                unsafe { $crate::init_process() };
            }
            init
        };
    };
}

pub fn get_executable() -> io::Result<PathBuf> {
    if !INITIALIZED.load(Ordering::Relaxed) {
        return Err(io::Error::other("this program did not call sandbox::init_process"));
    }
    // `/proc/self/exe` still refers to the running program after an upgrade or a command replaces its file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}

/// `/proc/PID/environ` and `ps e` show the block that the process started with, whatever is unset later.
/// So each secret moves to the heap, and its first copy is wiped.
///
/// # Safety
///
/// The same as for [`init_process`].
#[expect(unsafe_code)]
unsafe fn conceal_secrets() {
    for (name, value) in env::vars_os().filter(|(name, value)| environment::is_secret(name, value)) {
        let Ok(c_name) = CString::new(name.as_bytes()) else { continue };
        // SAFETY: no other thread exists yet. `getenv` points into the writable initial block, to a string of
        // `strlen` bytes, which nothing refers to once the variable has been set afresh.
        unsafe {
            let original = libc::getenv(c_name.as_ptr());
            if !original.is_null() {
                env::remove_var(&name);
                env::set_var(&name, &value);
                original.write_bytes(0, libc::strlen(original));
            }
        }
    }
    // Keeps the user's other processes out of the server's memory.
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable).ok();
}
