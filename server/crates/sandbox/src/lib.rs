//! A sandboxed shell with background jobs.

mod backends;
mod detection;
mod error;
mod helper;
#[cfg(target_os = "linux")]
mod intercept;
mod policy;
mod shell;

pub use detection::{BackendSetting, InvalidSetting, get_backend};
pub use error::{Error, Result};
pub use helper::init_process;
pub use policy::Confinement;
pub use shell::{Ending, Outcome, Shell, strip_ansi};
