//! Selects the sandbox backend, from `SWITCHBACK_SANDBOX` and a trial run.

use std::ffi::OsString;
use std::pin::Pin;
use std::time::Duration;
use std::{env, io};

use files::Root;
use protocol::workspace::Sandbox;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::{Confinement, Ending, Shell};

const PROBE_TIMEOUT: Duration = Duration::from_secs(20);

/// The value of `SWITCHBACK_SANDBOX`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BackendSetting {
    /// The variable is unset or empty.
    Automatic,
    Explicit(Sandbox),
}

#[derive(Debug, thiserror::Error)]
#[error("SWITCHBACK_SANDBOX is {0:?}; set it to bubblewrap, landlock, seatbelt or none, or unset it")]
pub struct InvalidSetting(OsString);

impl BackendSetting {
    pub fn from_env() -> Result<Self, InvalidSetting> {
        let value = env::var_os("SWITCHBACK_SANDBOX").unwrap_or_default();
        match value.to_str() {
            Some("") => Ok(Self::Automatic),
            Some("bubblewrap") => Ok(Self::Explicit(Sandbox::Bubblewrap)),
            Some("landlock") => Ok(Self::Explicit(Sandbox::Landlock)),
            Some("seatbelt") => Ok(Self::Explicit(Sandbox::Seatbelt)),
            Some("none") => Ok(Self::Explicit(Sandbox::None)),
            _ => Err(InvalidSetting(value)),
        }
    }
}

/// Returns the first backend that passes its probe. The probes run once, on first use.
pub fn get_backend() -> Pin<Box<dyn Future<Output = Sandbox> + Send>> {
    static BACKEND: OnceCell<Sandbox> = OnceCell::const_new();
    // Boxed to break the recursion: a probe calls `Shell::run`, which calls this function.
    Box::pin(async { *BACKEND.get_or_init(detect_backend).await })
}

async fn detect_backend() -> Sandbox {
    // The server rejects an invalid value at start. For any other caller it must not disable the sandbox.
    let setting = BackendSetting::from_env().unwrap_or(BackendSetting::Automatic);
    let candidates: &[Sandbox] = match setting {
        BackendSetting::Automatic if cfg!(target_os = "macos") => &[Sandbox::Seatbelt],
        BackendSetting::Automatic => &[Sandbox::Bubblewrap, Sandbox::Landlock],
        BackendSetting::Explicit(Sandbox::None) => &[],
        BackendSetting::Explicit(backend) => &[backend],
    };
    for &candidate in candidates {
        match probe_backend(candidate, setting).await {
            Ok(()) => return candidate,
            Err(error) => tracing::info!("the {candidate:?} sandbox does not work here: {error}"),
        }
    }
    Sandbox::None
}

#[derive(Debug, thiserror::Error)]
enum ProbeError {
    #[error("failed to create a temporary directory: {0}")]
    TemporaryDirectory(#[from] io::Error),
    #[error(transparent)]
    Files(#[from] files::Error),
    #[error(transparent)]
    Shell(#[from] crate::Error),
    #[error("the probe command ended with {ending:?}: {output}")]
    Command { ending: Ending, output: String },
}

/// Checks that a read-only command runs, can write its temporary directory, and cannot write the workspace.
async fn probe_backend(backend: Sandbox, setting: BackendSetting) -> Result<(), ProbeError> {
    let directory = tempfile::tempdir()?;
    let shell = Shell::with_sandbox(Root::open(directory.path(), Vec::new())?, backend);
    let mut command = r#"echo >"$TMPDIR/probe" && ! echo >probe"#.to_owned();
    if backend == Sandbox::Landlock {
        command += r#" && command -p chmod 600 "$TMPDIR/probe""#;
        // Before Linux 6.12 a command can signal the user's other processes. Only an explicit setting accepts that.
        command += if setting == BackendSetting::Automatic { " && ! kill -0 $PPID" } else { "" };
    }
    let outcome = shell.run(&command, Confinement::ReadOnly, PROBE_TIMEOUT, &CancellationToken::new(), |_| {}).await?;
    match outcome.ending {
        Ending::Exited(0) => Ok(()),
        ending => Err(ProbeError::Command { ending, output: outcome.output }),
    }
}
