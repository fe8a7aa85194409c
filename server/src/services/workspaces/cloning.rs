//! Clones a repository for a user, with none of the server's own git credentials or settings.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use protocol::messages::{self, Message};
use tokio::process::Command;
use url::Url;

use crate::error::{Error, Result};
use crate::text;

const CLONE_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const MAX_MESSAGE_BYTES: usize = 500;
/// The team's own git servers, separated by commas.
const ALLOWED_HOSTS_VARIABLE: &str = "SWITCHBACK_GIT_HOSTS";
const INHERITED_VARIABLES: [&str; 9] = [
    "PATH",
    "http_proxy",
    "https_proxy",
    "HTTPS_PROXY",
    "no_proxy",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "GIT_SSL_CAINFO",
];

pub(super) fn parse_url(address: &str) -> Result<Url> {
    let url = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Error::Invalid(messages::repository_url_scheme()))
}

pub(super) fn get_repository_name(url: &Url) -> String {
    url.path().trim_end_matches('/').trim_end_matches(".git").rsplit('/').next().unwrap_or_default().to_owned()
}

/// Creates `directory` atomically. A password in `origin` is used once and not stored.
pub(super) async fn clone_repository(origin: Url, directory: &Path, is_admin: bool) -> Result<()> {
    let settings = if is_admin { Vec::new() } else { build_egress_settings(&origin).await? };
    let user_root = directory.parent().expect("a workspace is inside its user's root").to_owned();
    let create_staging = move || std::fs::create_dir_all(&user_root).and_then(|()| tempfile::tempdir_in(user_root));
    let staging = tokio::task::spawn_blocking(create_staging).await??;
    let outcome = run_git_clone(origin, settings, staging.path()).await;
    let directory = directory.to_owned();
    // Dropping `staging` removes a partial clone, which blocks.
    tokio::task::spawn_blocking(move || {
        outcome?;
        Ok(std::fs::rename(staging.path().join("clone"), directory)?)
    })
    .await?
}

async fn run_git_clone(origin: Url, mut settings: Vec<(String, String)>, staging: &Path) -> Result<()> {
    let mut anonymous = origin.clone();
    let _ = (anonymous.set_username(""), anonymous.set_password(None));
    // Through the environment, since other users of the machine can read a command line.
    settings.push((format!("url.{origin}.insteadOf"), anonymous.to_string()));
    let variables = settings.iter().enumerate().flat_map(|(index, (key, value))| {
        [(format!("GIT_CONFIG_KEY_{index}"), key), (format!("GIT_CONFIG_VALUE_{index}"), value)]
    });
    let mut git = Command::new("git");
    git.args(["clone", "--quiet", "--", anonymous.as_str(), "clone"])
        .current_dir(staging)
        .env_clear()
        .envs(INHERITED_VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
        .envs([("GIT_ALLOW_PROTOCOL", "http:https"), ("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_TERMINAL_PROMPT", "0")])
        .envs(variables)
        .env("GIT_CONFIG_COUNT", settings.len().to_string())
        .env("HOME", staging)
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let clone_failed = |cause| Error::Invalid(messages::clone_failed(cause));
    let output =
        tokio::time::timeout(CLONE_TIMEOUT, git.output()).await.map_err(|_| clone_failed(messages::clone_timeout()))?;
    let output = output.map_err(|error| clone_failed(messages::git_spawn_failed(error)))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    match output.status.success() {
        true => Ok(()),
        false if stderr.contains("returned error: 30") => Err(Error::Invalid(messages::repository_redirects())),
        false => Err(clone_failed(Message::untranslated(text::get_suffix(stderr.trim(), MAX_MESSAGE_BYTES)))),
    }
}

/// The git settings that restrict a member's clone to the addresses that were checked.
async fn build_egress_settings(origin: &Url) -> Result<Vec<(String, String)>> {
    let mut settings = vec![("http.followRedirects".into(), "false".into())];
    if egress::is_listed(origin, &std::env::var(ALLOWED_HOSTS_VARIABLE).unwrap_or_default()) {
        return Ok(settings);
    }
    let (host, port) = (origin.host_str().unwrap_or_default(), origin.port_or_known_default().unwrap_or_default());
    let addresses = egress::resolve_public_addresses(host, port).await;
    let addresses = addresses.map_err(|_| Error::Forbidden(messages::repository_host_not_public(host)))?;
    if origin.domain().is_some() {
        let bracketed = addresses.iter().map(|ip| if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() });
        settings.push(("http.curloptResolve".into(), format!("{host}:{port}:{}", Vec::from_iter(bracketed).join(","))));
    }
    Ok(settings)
}
