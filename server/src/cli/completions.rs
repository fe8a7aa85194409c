//! `switchback completions`.

use std::io::Write;

use clap::CommandFactory;

#[derive(clap::Args)]
pub(super) struct Options {
    shell: clap_complete::Shell,
}

pub(super) async fn run(options: Options) -> anyhow::Result<()> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut super::Cli::command(), "switchback", &mut script);
    match std::io::stdout().write_all(&script) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
