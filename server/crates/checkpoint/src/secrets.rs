//! Which files hold secrets, judged by name.

const SECRET_NAMES: &[&str] = &[
    ".dev.vars",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    "credentials",
    "credentials.json",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "secrets.json",
    "secrets.toml",
    "secrets.yaml",
    "secrets.yml",
];
const SECRET_EXTENSIONS: &[&str] = &["env", "jks", "key", "keystore", "p12", "p8", "pem", "pfx", "tfstate", "tfvars"];
const TEMPLATE_EXTENSIONS: &[&str] = &["dist", "example", "sample", "template"];
const BACKUP_EXTENSIONS: &[&str] = &["backup", "bak", "old", "orig"];

/// Whether the saved content of `path` is encrypted and left out of diffs and exports.
pub fn is_secret_path(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).trim_end_matches('~').to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    if BACKUP_EXTENSIONS.contains(&extension) {
        return is_secret_path(stem);
    }
    let is_dotenv = name.strip_prefix(".env").is_some_and(|suffix| suffix.starts_with(['.', '-', '_']));
    !is_template_path(&name) && (is_dotenv || SECRET_NAMES.contains(&&*name) || SECRET_EXTENSIONS.contains(&extension))
}

/// Whether `path` is a file such as `.env.example`, whose content is public even if a secret file is a copy of it.
pub fn is_template_path(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| TEMPLATE_EXTENSIONS.contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_files_are_recognized_by_name() {
        for path in [".env", "api/.env.local", ".ENV", "prod.env", ".env~", "tls/server.key.bak", ".ssh/id_rsa"] {
            assert!(is_secret_path(path), "{path}");
        }
        for path in [".env.example", "src/env.rs", ".environment.md", ".env/", "key", "id_rsa.pub", "notes.bak"] {
            assert!(!is_secret_path(path), "{path}");
        }
    }
}
