//! The environment that commands get: the server's, without its secrets, and with nothing interactive.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;

const SECRET_PREFIXES: [&str; 2] = ["SWITCHBACK_", "BW_SESSION"];
/// Secret wherever they occur in a name.
const SECRET_PARTS: [&str; 14] = [
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "APIKEY",
    "DATABASE_URL",
    "DB_URL",
    "PGPASS",
    "PGSSLKEY",
    "MYSQL_PWD",
    "CONNECTION_STRING",
    "WEBHOOK",
    "OP_SESSION_",
];
/// Secret as the end of a word: `AUTHTOKEN` is, and `TOKENIZERS_PARALLELISM` is not.
const SECRET_SUFFIXES: [&str; 4] = ["TOKEN", "KEY", "KEYS", "AUTHORIZATION"];
const SECRET_WORDS: [&str; 7] = ["AUTH", "PASS", "PAT", "DSN", "COOKIE", "JWT", "BEARER"];
const SECRET_VALUE_PREFIXES: [&str; 7] = ["sk-", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "-----BEGIN"];

const NON_INTERACTIVE_VARIABLES: [(&str, &str); 10] = [
    ("EDITOR", "true"),
    ("VISUAL", "true"),
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("PYTHONUNBUFFERED", "1"),
];
/// Tools that fail when their cache in the home directory is read-only.
const CACHE_VARIABLES: [&str; 5] =
    ["npm_config_cache", "GOCACHE", "UV_CACHE_DIR", "CCACHE_DIR", "ZIG_GLOBAL_CACHE_DIR"];

pub fn build_for_command(temp: &Path, confined: bool) -> BTreeMap<OsString, OsString> {
    let mut variables: BTreeMap<_, _> = env::vars_os().filter(|(name, value)| !is_secret(name, value)).collect();
    // Git refuses to run if the count outlives one of its `GIT_CONFIG_KEY_n`.
    variables
        .retain(|name, _| name != "GIT_CONFIG_COUNT" && !name.as_encoded_bytes().starts_with(b"GIT_CONFIG_VALUE_"));
    variables.extend(NON_INTERACTIVE_VARIABLES.map(|(name, value)| (name.into(), value.into())));
    variables.insert("TMPDIR".into(), temp.into());
    if confined {
        variables.extend(CACHE_VARIABLES.map(|name| (name.into(), temp.join(name).into())));
        // The compiler cache is a server on the host, which a confined command cannot reach.
        variables.retain(|name, value| name != "RUSTC_WRAPPER" || !Path::new(value).ends_with("sccache"));
    }
    variables
}

pub fn is_secret(name: &OsStr, value: &OsStr) -> bool {
    let (name, value) = (name.to_string_lossy().to_uppercase(), value.to_string_lossy());
    // A socket's path is no secret, and `git push` needs it once the user lets it leave the sandbox.
    if name == "SSH_AUTH_SOCK" {
        return false;
    }
    let is_secret_word =
        |word: &str| SECRET_WORDS.contains(&word) || SECRET_SUFFIXES.iter().any(|end| word.ends_with(end));
    SECRET_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || SECRET_PARTS.iter().any(|part| name.contains(part))
        || name.split('_').any(is_secret_word)
        || SECRET_VALUE_PREFIXES.iter().any(|start| value.starts_with(start))
        || contains_password(&value)
}

fn contains_password(value: &str) -> bool {
    let mut authorities = value.split("://").skip(1).filter_map(|rest| rest.split('/').next());
    authorities.any(|authority| authority.rsplit_once('@').is_some_and(|(user, _)| user.contains(':')))
        || value.to_lowercase().contains("password=")
}
