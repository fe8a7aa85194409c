//! The helper step that restricts its own process and then executes the command.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::{landlock, seccomp};
use crate::intercept;
use crate::policy::{Access, Policy, Rules};
use crate::shell::observation::Reporter;

pub const CONFINE: &str = "--internal-confine";
const HELPER: [&str; 2] = ["/proc/self/exe", CONFINE];
const ROOT: &str = "root";
const ACCESS_NAMES: [(Access, &str); 3] = [(Access::Deny, "deny"), (Access::Read, "read"), (Access::Write, "write")];

/// With a policy, Landlock enforces it. Without, only system calls are filtered, ahead of bubblewrap.
pub fn build_wrapper(policy: Option<&Policy>) -> Vec<OsString> {
    let mut arguments = Vec::from(HELPER.map(OsString::from));
    if let Some(policy) = policy {
        arguments.extend([ROOT.into(), policy.root.into()]);
        for (access, name) in ACCESS_NAMES {
            let paths = policy.rules.iter().filter(|rule| *rule.1 == access);
            arguments.extend(paths.flat_map(|(path, _)| [name.into(), path.into()]));
        }
    }
    arguments.push("--".into());
    arguments
}

/// The root and the rules that [`build_wrapper`] wrote, if any, and the command after them.
fn parse_wrapper(arguments: &[OsString]) -> (Option<(&Path, Rules)>, &[OsString]) {
    let (settings, rest) =
        arguments.split_at(arguments.iter().position(|word| word == "--").unwrap_or(arguments.len()));
    let access =
        |name: &OsString| ACCESS_NAMES.iter().find(|known| name == known.1).map_or(Access::Deny, |known| known.0);
    let policy = settings.as_chunks().0.split_first().map(|([_, root], rules)| {
        (root.as_ref(), rules.iter().map(|[name, path]| (path.into(), access(name))).collect())
    });
    (policy, rest.get(1..).unwrap_or_default())
}

/// Called in the supervisor before it spawns `command`. With a `log`, that starts with the result of [`build_wrapper`].
pub fn intercept_writes(log: Option<&Path>, reporter: Option<Reporter>, command: &[OsString]) -> io::Result<bool> {
    let policy = log.and_then(|_| parse_wrapper(command.get(HELPER.len()..).unwrap_or_default()).0);
    intercept::start(log, reporter, policy.map(|(_, rules)| rules))
}

pub fn confine(arguments: &[OsString]) -> io::Result<Infallible> {
    let (policy, [program, program_arguments @ ..]) = parse_wrapper(arguments) else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    if let Some((root, rules)) = policy {
        landlock::restrict(root, rules)?;
        seccomp::restrict(seccomp::Network::Host)?;
    } else {
        seccomp::restrict(seccomp::Network::Private)?;
    }
    Err(Command::new(program).args(program_arguments).exec())
}
