//! `switchback doctor`. It changes nothing, so it can run beside a server.

use std::io::Write;

use anyhow::{Context, anyhow, bail, ensure};
use futures_util::future::join_all;
use protocol::settings::Bootstrap;
use protocol::workspace::Sandbox;
use provider::Endpoint;
use reqwest::Method;
use sandbox::BackendSetting;

use super::client::Client;
use super::data::DataOptions;
use super::discovery::{self, ServerAddresses};
use crate::convert::IntoApi;
use crate::secret::MasterKey;
use crate::store::{Database, ProviderRecord};
use crate::{models, text};

const MAX_LINE_CHARS: usize = 500;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    data: DataOptions,
}

#[derive(Default)]
struct Report {
    problems: usize,
}

impl Report {
    fn line(&mut self, topic: &str, finding: anyhow::Result<String>) {
        self.problems += usize::from(finding.is_err());
        let (verdict, detail) = finding.map_or_else(|error| ("PROBLEM", format!("{error:#}")), |detail| ("ok", detail));
        let _ = writeln!(std::io::stdout(), "{verdict:<8}{topic:<10}{}", text::excerpt(&detail, MAX_LINE_CHARS));
    }
}

pub(super) async fn run(Options { data }: Options) -> anyhow::Result<()> {
    let mut report = Report::default();
    let dir = data.dir()?;
    let key = data.existing_key();
    let place = match &key {
        _ if dir.exists() && !dir.is_dir() => Err(anyhow!("{} is not a folder", dir.display())),
        Ok(_) => Ok(format!("{}{}", dir.display(), if dir.exists() { "" } else { ", to be made at the first start" })),
        Err(error) => Err(anyhow!("{error:#}")),
    };
    report.line("data", place);

    let mut saved = Vec::new();
    report.line("database", async { database(&data.database(&dir)?, &mut saved).await }.await);

    let mut server_has_model = false;
    let server = match discovery::find_server(&dir) {
        Some(addresses) => server(addresses, &data, &mut server_has_model).await,
        None => Ok("none is running on this data folder".into()),
    };
    report.line("server", server);
    report.line("sandbox", sandbox().await);

    let mut endpoints: Vec<_> = match models::list_environment_endpoints() {
        Ok(fixed) => fixed.into_iter().map(|endpoint| Ok((endpoint.preset.name().to_owned(), endpoint))).collect(),
        Err(error) => vec![Err(error)],
    };
    let key = key.ok().flatten();
    endpoints.extend(saved.into_iter().map(|stored| unseal(stored, key.as_ref())));
    if endpoints.is_empty() && !server_has_model {
        endpoints.push(Err(anyhow!("none is set up; add one in Settings, or set a variable such as DEEPSEEK_API_KEY")));
    }
    for finding in join_all(endpoints.into_iter().map(async |endpoint| provider(endpoint?).await)).await {
        report.line("provider", finding);
    }
    ensure!(report.problems == 0, "problems found: {}", report.problems);
    Ok(())
}

async fn database(database: &Database, providers: &mut Vec<ProviderRecord>) -> anyhow::Result<String> {
    let name = match database {
        Database::Sqlite(path) => format!("SQLite at {}", path.display()),
        Database::Postgres(options) => format!("Postgres at {}:{}", options.get_host(), options.get_port()),
    };
    let Some(health) = database.health().await.with_context(|| name.clone())? else {
        return Ok(format!("{name}, to be set up at the first start"));
    };
    *providers = health.providers;
    Ok(format!("{name}, format {}, sessions: {}", health.format, health.sessions))
}

/// Its environment may name providers that this process's does not.
async fn server(addresses: ServerAddresses, data: &DataOptions, has_model: &mut bool) -> anyhow::Result<String> {
    let page = addresses.page.clone();
    let bootstrap: Bootstrap = Client::local(addresses, data)?.call(Method::GET, "bootstrap", &()).await?;
    *has_model = bootstrap.default_model.is_some();
    let model = bootstrap.default_model.map_or("no model".into(), |choice| format!("the model {}", choice.model));
    Ok(format!("running at {page} with {model}"))
}

async fn sandbox() -> anyhow::Result<String> {
    let setting = BackendSetting::from_env()?;
    match sandbox::get_backend().await {
        Sandbox::None if setting == BackendSetting::Explicit(Sandbox::None) => {
            Ok("turned off by SWITCHBACK_SANDBOX, so every command asks first".into())
        }
        Sandbox::None => bail!("none works here, so every command asks first; on Linux, install bubblewrap"),
        found => Ok(format!("{found:?}")),
    }
}

fn unseal(stored: ProviderRecord, key: Option<&MasterKey>) -> anyhow::Result<(String, Endpoint)> {
    let ProviderRecord { id, config, sealed_key, .. } = stored;
    let lost = || format!("{}: its key was encrypted with another secret key; enter it again in Settings", config.name);
    let api_key = sealed_key.map(|sealed| key.and_then(|key| key.open(&id, &sealed)).with_context(lost)).transpose()?;
    Ok((config.name, Endpoint { preset: config.preset.into_api(), base_url: config.base_url, api_key }))
}

async fn provider((name, endpoint): (String, Endpoint)) -> anyhow::Result<String> {
    match endpoint.models().await {
        Ok(models) => Ok(format!("{name} at {}, models: {}", endpoint.base_url, models.len())),
        Err(failure) => bail!("{name} at {}: {}", endpoint.base_url, failure.message),
    }
}
