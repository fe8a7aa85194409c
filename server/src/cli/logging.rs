//! Where log lines go, and in what form.

use std::str::FromStr;

use clap::Error;
use clap::error::ErrorKind;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::environment::variable;

#[derive(strum::EnumString)]
#[strum(ascii_case_insensitive)]
enum Format {
    Text,
    Json,
}

/// Exits if a variable makes no sense.
pub(super) fn init() {
    let level = setting("SWITCHBACK_LOG", "off, error, warn, info or debug").unwrap_or(LevelFilter::WARN);
    // Below warnings, libraries write out headers and addresses, which can hold secrets.
    let filter = Targets::new().with_default(level.min(LevelFilter::WARN)).with_target(env!("CARGO_CRATE_NAME"), level);
    // Otherwise a log file on a full disk would be reported with `eprintln!`, which panics for the same reason.
    let lines = tracing_subscriber::fmt::layer().log_internal_errors(false);
    let lines = lines.with_writer(std::io::stderr).with_target(false);
    let lines = match setting("SWITCHBACK_LOG_FORMAT", "text or json").unwrap_or(Format::Text) {
        Format::Text => lines.boxed(),
        Format::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(filter).init();
}

fn setting<T: FromStr>(name: &str, choices: &str) -> Option<T> {
    let value = variable(name)?;
    let refuse = |_| Error::raw(ErrorKind::InvalidValue, format!("{name} must be {choices}\n")).exit();
    Some(value.parse().unwrap_or_else(refuse))
}
