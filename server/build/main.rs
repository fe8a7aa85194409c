//! Builds the page and writes `$OUT_DIR/page.rs`, through which `http::page` embeds it. Also embeds the migrations.

mod embed;
mod migrations;
mod site;
mod wasm;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// Cargo runs this script in `server/`. Relative paths stay right when a build directory outlives its checkout.
const ROOT: &str = "..";
const SOURCES: [&str; 5] = ["app", "protocol", "style", "Cargo.toml", "Cargo.lock"];
const SKIP_VARIABLE: &str = "SWITCHBACK_SKIP_PAGE";

fn main() -> Result<()> {
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    fs::write(output_directory.join("migrations.rs"), migrations::generate_source(Path::new(ROOT))?)?;
    let is_release = env::var("PROFILE")? == "release";
    let page = if is_page_requested() && can_build_page(is_release)? {
        for source in SOURCES {
            println!("cargo::rerun-if-changed={ROOT}/{source}");
        }
        let module = wasm::build_module(&output_directory, is_release)?;
        embed::generate_page(&site::assemble_site(Path::new(ROOT), &module)?, &output_directory, is_release)?
    } else {
        "None".to_owned()
    };
    Ok(fs::write(output_directory.join("page.rs"), page)?)
}

/// Clippy has an `OUT_DIR` of its own, so skipping the page there does not invalidate the next build.
fn is_page_requested() -> bool {
    println!("cargo::rerun-if-env-changed={SKIP_VARIABLE}");
    let clippy = env::var("RUSTC_WORKSPACE_WRAPPER").is_ok_and(|wrapper| wrapper.contains("clippy-driver"));
    !clippy && !env::var(SKIP_VARIABLE).is_ok_and(|value| value == "1")
}

fn can_build_page(is_release: bool) -> Result<bool> {
    let targets = wasm::get_targets_directory()?;
    if targets.join(wasm::TARGET).is_dir() {
        return Ok(true);
    }
    let problem = format!("this Rust toolchain has no {} target", wasm::TARGET);
    let fix = format!("Run `rustup target add {}`, or use `scripts/run`.", wasm::TARGET);
    ensure!(!is_release, "The page cannot be built: {problem}. {fix}");
    println!("cargo::warning=The page is omitted: {problem}. {fix}");
    println!("cargo::rerun-if-changed={}", targets.display());
    Ok(false)
}
