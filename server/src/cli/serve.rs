//! `switchback serve`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::builder::FalseyValueParser;
use protocol::workspace::Workspace;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;
use url::Url;

use super::data::DataOptions;
use super::team;
use crate::environment::variable;
use crate::http::{self, Address, AppState};
use crate::models::Models;
use crate::runtime::{Runtime, ServerResources};
use crate::services::Services;
use crate::services::accounts::{AccountService, AuthConfig};
use crate::store::Store;
use crate::tour;

pub(super) const DEFAULT_PORT: u16 = 7420;
/// How long requests in flight get to finish at shutdown.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);
/// Proxies drop an idle connection sooner, and so never send a request on one that is closing.
const HEADERS_TIMEOUT: Duration = Duration::from_secs(180);

#[derive(clap::Args)]
pub(super) struct Options {
    /// The project folder [default: the current one, or with --team none]
    dir: Option<PathBuf>,
    /// Address to listen on
    #[arg(long, env = "SWITCHBACK_HOST", default_value = "127.0.0.1")]
    host: String,
    /// Port to listen on; 0 picks a free one
    #[arg(long, env = "SWITCHBACK_PORT", default_value_t = DEFAULT_PORT)]
    port: u16,
    #[command(flatten)]
    data: DataOptions,
    /// The address that users see behind a proxy or on a LAN, path included
    #[arg(long, env = "SWITCHBACK_PUBLIC_URL", value_name = "URL")]
    public_url: Option<Url>,
    /// Do not open the browser
    #[arg(long, env = "SWITCHBACK_NO_OPEN", value_parser = FalseyValueParser::new())]
    no_open: bool,
    /// Give each person an account, in place of the one token
    #[arg(long, env = "SWITCHBACK_TEAM", value_parser = FalseyValueParser::new())]
    team: bool,
}

pub(super) async fn run(options: Options) -> anyhow::Result<()> {
    if options.public_url.as_ref().is_some_and(|url| !matches!(url.scheme(), "http" | "https")) {
        bail!("--public-url must start with http:// or https://");
    }
    sandbox::BackendSetting::from_env()?;
    let sockets = Arc::new(Semaphore::new(super::open_files::make_room_for_sockets()));
    let listener = listen(&options.host, options.port).await?;
    let listening = listener.local_addr()?;
    let address = Address::new(listening, options.public_url.clone());
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);

    let data = options.data.prepare()?;
    let store = Store::open(&data.database, &data.key).await?;
    let owner = store.ensure_owner().await?;
    let single_sign_on = if options.team { team::read_single_sign_on(&store, &data.key, &address)? } else { None };
    let auth = AuthConfig { owner_token: variable("SWITCHBACK_TOKEN"), is_team: options.team, single_sign_on };
    let resources = ServerResources {
        store: store.clone(),
        models: Arc::new(Models::new(store.clone(), data.key.clone(), tour::build_source())?),
        key: data.key.clone(),
        directories: data.get_directories(),
        is_team: options.team,
    };
    let runtime = Runtime::start(&resources).await?;
    let shutdown = &runtime.tasks.shutdown;

    let serve = async {
        let services = Services::start(&resources, &runtime, auth).await?;
        let workspace = match options.dir.as_deref().or((!options.team).then_some(Path::new("."))) {
            Some(directory) => Some(services.workspaces.add_default_workspace(&owner.id, directory).await?),
            None => None,
        };
        let _discovery_file = super::discovery::write_discovery_file(&data.dir, listening, address.root())?;
        let link = print_link(&services.accounts, &address, workspace.as_ref()).await?;
        super::pairing::print(listening, &link);
        if !options.no_open && open::that_detached(link.as_str()).is_err() {
            println!("Open that address in a browser.");
        }

        let router = http::router(AppState { services, address, sockets, shutdown: shutdown.clone() });
        let serving = tokio::spawn(http::serve(listener, router, HEADERS_TIMEOUT, shutdown.clone()));
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        shutdown.cancel();
        let _ = tokio::time::timeout(DRAIN_TIMEOUT, serving).await;
        Ok(())
    };
    let outcome = serve.await;
    runtime.tasks.shut_down().await;
    store.deregister_server().await?;
    store.close().await;
    outcome
}

/// Prints and returns the link that signs the owner in, or that sets a team up.
async fn print_link(
    accounts: &AccountService,
    address: &Address,
    workspace: Option<&Workspace>,
) -> anyhow::Result<Url> {
    let mut link = address.root();
    let mut call_to_action = "";
    if let Ok(team) = accounts.require_team() {
        if let Some(invite) = team.create_setup_invite().await? {
            link.query_pairs_mut().append_pair("invite", &invite.secret);
            call_to_action = " (this link makes the first admin, and works once)";
        }
    } else if let Some(token) = accounts.owner_token() {
        link.query_pairs_mut().append_pair("token", token);
    }
    let served = workspace.map_or("a team", |workspace| &workspace.path);
    println!("Switchback is serving {served} at {link}{call_to_action}");
    Ok(link)
}

async fn listen(host: &str, port: u16) -> anyhow::Result<TcpListener> {
    match TcpListener::bind((host, port)).await {
        Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => {
            bail!("port {port} is already in use on {host}; stop what is using it, or pass another --port")
        }
        bound => bound.with_context(|| format!("cannot listen on {host}, port {port}")),
    }
}
