//! The parts of a home directory that the agent must not read, or must not change unasked.

use std::env;
use std::path::PathBuf;

use crate::paths::{real_path, resolve_symlinks};

const CREDENTIALS: &str = "
    .ssh .gnupg .aws .azure .kube .docker .oci .password-store .pki .mozilla .thunderbird
    .netrc .git-credentials .npmrc .pypirc .pgpass .my.cnf .vault-token .s3cfg .Xauthority
    .bash_history .zsh_history .psql_history .cargo/credentials .cargo/credentials.toml .gem/credentials
    .terraform.d/credentials.tfrc.json .cache/huggingface/token .claude .claude.json .codex
    .config/gh .config/glab-cli .config/hub .config/gcloud .config/git/credentials .config/op .config/rclone
    .config/doctl .config/sops .config/containers/auth.json .config/github-copilot
    .config/google-chrome .config/chromium .local/share/keyrings .local/share/kwalletd
    Library/Keychains Library/Cookies";

const STARTUP_FILES: &str = "
    .profile .bashrc .bash_profile .bash_login .zshrc .zshenv .zprofile .gitconfig
    .config/git .config/fish .config/autostart .config/systemd Library/LaunchAgents";

pub fn credentials() -> Vec<PathBuf> {
    resolve_in_home(CREDENTIALS)
}

/// Files that run outside any sandbox. They matter when the workspace holds the home directory or its dotfiles.
pub fn startup_files() -> Vec<PathBuf> {
    resolve_in_home(STARTUP_FILES)
}

/// The home directory, to hide from users who do not own the account. `None` if it is `/` or on `PATH`.
pub fn private_home() -> Option<PathBuf> {
    get_home_directory().filter(|home| home.parent().is_some() && !list_path_directories().contains(home))
}

/// If `hidden` contains the home directory, its entries that stay readable: `.rustup` and those used by `PATH`.
pub fn toolchains(hidden: &[PathBuf]) -> Vec<PathBuf> {
    let Some(home) = get_home_directory().filter(|home| hidden.contains(home)) else { return Vec::new() };
    let entry = |directory: PathBuf| Some(home.join(directory.strip_prefix(&home).ok()?.iter().next()?));
    let entries = list_path_directories().into_iter().filter_map(entry).chain([home.join(".rustup")]);
    entries.filter(|entry| !entry.is_symlink()).collect()
}

fn list_path_directories() -> Vec<PathBuf> {
    let listed = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&listed)
        .filter(|directory| directory.is_absolute())
        .filter_map(|directory| real_path(&directory).ok())
        .collect()
}

fn get_home_directory() -> Option<PathBuf> {
    real_path(&env::home_dir()?).ok()
}

fn resolve_in_home(names: &str) -> Vec<PathBuf> {
    let Some(home) = get_home_directory() else { return Vec::new() };
    names.split_whitespace().filter_map(|name| resolve_symlinks(home.clone(), name.as_ref(), &mut 0).ok()).collect()
}
