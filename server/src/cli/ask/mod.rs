//! `switchback ask`.

mod follow;
mod printer;

use std::io::{IsTerminal, Read, Write};

use anyhow::{Context, anyhow, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use protocol::prompt::MAX_PROMPT_BYTES;
use protocol::session::{NewSession, Permission, Session, SessionPatch};
use protocol::turn::{TurnPage, TurnStatus};
use reqwest::Method;
use serde_json::json;
use tokio::sync::watch;
use url::Url;

use self::follow::{Ended, Follower};
use self::printer::Printer;
use super::client::Client;
use super::data::DataOptions;
use super::discovery;
use super::serve::DEFAULT_PORT;

#[derive(clap::Args)]
pub(super) struct Options {
    /// What to ask. Standard input stands in for a `-`, or for no prompt at all
    prompt: Vec<String>,
    /// Continue this session [default: a new one in the current folder]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// What the agent may do, from now on [default for a new session: workspace]
    #[arg(long, value_parser = PossibleValuesParser::new(["read-only", "workspace", "full"])
        .try_map(|word| serde_json::from_value::<Permission>(word.into())))]
    permission: Option<Permission>,
    /// Print the ended turn as one JSON object, instead of the reply as it comes
    #[arg(long)]
    json: bool,
    /// The server's address [default: the server on the data folder, else the local port]
    #[arg(long, env = "SWITCHBACK_URL")]
    url: Option<Url>,
    #[arg(long, env = "SWITCHBACK_PORT", default_value_t = DEFAULT_PORT, hide = true)]
    port: u16,
    #[command(flatten)]
    data: DataOptions,
}

/// Marks whatever came of a run in which the user pressed Ctrl+C.
#[derive(Debug, thiserror::Error)]
#[error("cancelled")]
pub(super) struct Cancelled;

pub(super) async fn run(options: Options) -> anyhow::Result<()> {
    let stop = watch::Sender::new(false);
    let outcome = ask(options, &stop).await;
    if !*stop.borrow() {
        return outcome;
    }
    outcome.context(Cancelled)?;
    Err(anyhow!("the turn had already ended").context(Cancelled))
}

async fn ask(options: Options, stop: &watch::Sender<bool>) -> anyhow::Result<()> {
    let prompt = prompt(&options.prompt)?;
    let client = match (options.url.clone(), options.data.dir().ok().and_then(|dir| discovery::find_server(&dir))) {
        (Some(url), _) => Client::at(url, &options.data),
        (None, Some(server)) => Client::local(server, &options.data),
        (None, None) => Client::at(format!("http://127.0.0.1:{}", options.port).parse()?, &options.data),
    }?;
    let session = session(&client, &options).await?;
    let link = client.link(&session.id);

    let mut printer = if options.json { Printer::new(std::io::sink(), false) } else { Printer::to_stdout() };
    let ended = Follower::new(&client, &session.id, prompt, &mut printer).run(stop).await;
    let printed = printer.finish();
    let Ended { number, status, failure } = ended?;
    printed.context("cannot write the reply")?;
    if options.json {
        let path = format!("sessions/{}/turns?before={}&limit=1", session.id, number + 1);
        let TurnPage { mut turns } = client.call(Method::GET, &path, &()).await?;
        let mut printer = Printer::new(std::io::stdout(), false);
        printer.push(&json!({ "session_id": session.id, "url": link, "turn": turns.pop() }).to_string());
        printer.finish()?;
    }
    match (status, failure) {
        (TurnStatus::Completed, _) if std::io::stderr().is_terminal() => notice(&format!("session {link}")),
        (TurnStatus::Completed, _) => {}
        (_, Some(failure)) => {
            bail!("the turn failed: {} ({link})", printer::strip_control_characters(&failure.message))
        }
        (TurnStatus::Stopped, _) => bail!("the turn was stopped ({link})"),
        _ => bail!("the turn was interrupted ({link})"),
    }
    Ok(())
}

fn prompt(words: &[String]) -> anyhow::Result<String> {
    let reads_input = words.iter().any(|word| word == "-") || (words.is_empty() && !std::io::stdin().is_terminal());
    let mut input = Vec::new();
    if reads_input {
        std::io::stdin().take(MAX_PROMPT_BYTES as u64 + 1).read_to_end(&mut input)?;
        ensure!(input.len() <= MAX_PROMPT_BYTES, "a prompt has at most {} MiB", MAX_PROMPT_BYTES >> 20);
    }
    let (input, _, malformed) = encoding_rs::UTF_8.decode(&input);
    ensure!(!malformed, "standard input is not UTF-8 text");
    let (before, after) = words.split_at(words.iter().position(|word| word == "-").unwrap_or(words.len()));
    let parts = [before.join(" "), input.trim_end().to_owned(), after.get(1..).unwrap_or_default().join(" ")];
    let prompt = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
    ensure!(!prompt.trim().is_empty(), "give a prompt, as an argument or on standard input");
    Ok(prompt)
}

async fn session(client: &Client, options: &Options) -> anyhow::Result<Session> {
    let Some(id) = &options.session else {
        let workspace_id = Some(client.workspace(".".as_ref()).await?.id);
        let new = NewSession { workspace_id, permission: options.permission.unwrap_or_default(), ..Default::default() };
        return client.call(Method::POST, "sessions", &new).await;
    };
    // The link to a session will do.
    let id = id.rsplit('/').next().unwrap_or_default();
    ensure!(!id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric()), "{id:?} is not a session's id");
    let method = if options.permission.is_some() { Method::PATCH } else { Method::GET };
    let patch = SessionPatch { permission: options.permission, ..Default::default() };
    client.call(method, &format!("sessions/{id}"), &patch).await
}

/// Unlike `eprintln!`, this survives a closed pipe.
fn notice(message: &str) {
    let _ = writeln!(std::io::stderr(), "switchback: {}", printer::strip_control_characters(message));
}
