//! The command line.

mod ask;
mod backup;
mod client;
mod completions;
mod data;
mod discovery;
mod doctor;
mod import;
mod logging;
mod open_files;
mod pairing;
mod serve;
mod team;

use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};

/// What shells report for a program that SIGINT ended.
const AFTER_CTRL_C: u8 = 130;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the workbench, with a folder as its first workspace
    Serve(serve::Options),
    /// Run a turn on a running server, and print the reply
    Ask(ask::Options),
    /// Import exported sessions, or DeepSeek Harness logs
    Import(import::Options),
    /// Save a copy of everything stored, or bring one back
    Backup(backup::Options),
    /// Check the database, the sandbox and the providers
    Doctor(doctor::Options),
    /// Print a shell completion script
    Completions(completions::Options),
}

pub fn main() -> ExitCode {
    let Cli { command } = Cli::parse();
    logging::init();
    match run(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("switchback: {error:#}");
            if error.is::<ask::Cancelled>() { ExitCode::from(AFTER_CTRL_C) } else { ExitCode::FAILURE }
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    data::hide_database_url()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Serve(options) => serve::run(options).await,
            Command::Completions(options) => completions::run(options).await,
            Command::Doctor(options) => doctor::run(options).await,
            Command::Backup(options) => backup::run(options).await,
            Command::Import(options) => import::run(options).await,
            Command::Ask(options) => ask::run(options).await,
        }
    });
    // A scan of a huge workspace may still be running, and holds nothing that must be saved.
    runtime.shutdown_timeout(Duration::from_millis(200));
    outcome
}
