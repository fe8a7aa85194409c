//! Turns a policy into a profile for macOS's `sandbox-exec`.

use std::ffi::OsString;
use std::path::Path;

use crate::policy::{Access, Policy};

/// The network, Unix sockets and the keychain's service are denied by not being named.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem file-read*)
(allow signal process-info* (target same-sandbox))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
"#;

/// Later rules override earlier ones. Paths go in as parameters, so none needs quoting.
pub fn build_wrapper(policy: &Policy) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = vec!["/usr/bin/sandbox-exec".into()];
    let mut parameter = |path: &Path| {
        let name = format!("P{}", arguments.len());
        let mut definition = OsString::from(format!("-D{name}="));
        definition.push(path);
        arguments.push(definition);
        format!("(param \"{name}\")")
    };
    let mut profile = BASE.to_owned();
    for (path, access) in &policy.rules {
        let (read, write) = match access {
            Access::Deny => ("deny", "deny"),
            Access::Read => ("allow", "deny"),
            Access::Write => ("allow", "allow"),
        };
        let tree = parameter(path);
        profile += &format!("({read} file-read-data (subpath {tree}))\n({write} file-write* (subpath {tree}))\n");
        for directory in policy.list_pinned_ancestors(path) {
            profile += &format!("(deny file-write-unlink (literal {}))\n", parameter(directory));
        }
    }
    arguments.extend(["-p".into(), profile.into(), "--".into()]);
    arguments
}
