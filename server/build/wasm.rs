//! Compiles `app` to WebAssembly and gives it its JavaScript bindings.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

pub const TARGET: &str = "wasm32-unknown-unknown";
pub const SCRIPT: &str = "app.js";
pub const BINARY: &str = "app_bg.wasm";

/// Older versions, which some distributions still ship, mishandle reference types.
const MIN_WASM_OPT_VERSION: u32 = 116;

/// Returns the directory that has one subdirectory per installed target.
pub fn get_targets_directory() -> Result<PathBuf> {
    let output = Command::new(env::var("RUSTC")?).args(["--print", "sysroot"]).output()?;
    Ok(Path::new(String::from_utf8(output.stdout)?.trim()).join("lib/rustlib"))
}

/// Returns a directory that contains [`SCRIPT`], which starts the app, [`BINARY`], and whatever the script imports.
pub fn build_module(output_directory: &Path, is_release: bool) -> Result<PathBuf> {
    let compiled = compile_app(output_directory, if is_release { "page" } else { "page-dev" })?;
    let should_optimise = is_release && get_wasm_opt_version().is_some_and(|version| version >= MIN_WASM_OPT_VERSION);
    let (module, stamp) = (output_directory.join("module"), output_directory.join("module.stamp"));

    // This file is an input too: it holds the options.
    let inputs = format!("{} {} {should_optimise}", blake3::hash(&compiled), blake3::hash(include_bytes!("wasm.rs")));
    if fs::read_to_string(&stamp).is_ok_and(|built_from| built_from == inputs) {
        return Ok(module);
    }
    fs::write(&stamp, "")?;
    if module.exists() {
        fs::remove_dir_all(&module)?;
    }
    generate_bindings(compiled, &module)?;
    if should_optimise {
        optimise_binary(&module.join(BINARY))?;
    }
    fs::write(&stamp, inputs)?;
    Ok(module)
}

fn compile_app(output_directory: &Path, profile: &str) -> Result<Vec<u8>> {
    // The cargo that runs this script holds the locks of its own directories. A sibling, not inside `OUT_DIR`,
    // keeps the app's dependencies when the server's features or version change.
    let build_directory = output_directory
        .ancestors()
        .find(|dir| dir.ends_with("build"))
        .context("OUT_DIR is not in a `build` directory")?;
    let target_directory = build_directory.with_file_name("page");
    run_command(
        Command::new(env::var("CARGO")?)
            .args(["rustc", "--package", "app", "--target", TARGET, "--profile", profile])
            // Stripping would remove the section that tells wasm-bindgen and wasm-opt which features they may use.
            .args(["--", "-Clink-arg=--keep-section=target_features"])
            .env("CARGO_TARGET_DIR", &target_directory)
            .env("CARGO_BUILD_BUILD_DIR", &target_directory)
            .env("CARGO_ENCODED_RUSTFLAGS", "--cfg\x1ferase_components"),
    )
    .context("could not build the page")?;
    Ok(fs::read(target_directory.join(TARGET).join(profile).join("app.wasm"))?)
}

fn generate_bindings(compiled: Vec<u8>, module: &Path) -> Result<()> {
    Bindgen::new()
        .input_bytes("app", compiled)
        .web(true)?
        .typescript(false)
        .omit_default_module_path(false)
        .remove_producers_section(true)
        .generate(module)?;
    // The bindings start themselves: an inline script is forbidden, and a separate one would be another request.
    let script = module.join(SCRIPT);
    Ok(fs::write(&script, fs::read_to_string(&script)? + "\n__wbg_init();\n")?)
}

fn get_wasm_opt_version() -> Option<u32> {
    let output = Command::new("wasm-opt").arg("--version").output().ok()?;
    String::from_utf8_lossy(&output.stdout).split_whitespace().find_map(|word| word.parse().ok())
}

/// wasm-opt may not support every feature that a newer rustc emits. The page works without it.
fn optimise_binary(binary: &Path) -> Result<()> {
    let optimised_path = binary.with_extension("optimised");
    match run_command(Command::new("wasm-opt").arg("-Oz").arg(binary).arg("--output").arg(&optimised_path)) {
        Ok(()) => fs::rename(optimised_path, binary)?,
        Err(error) => println!("cargo::warning=The page is not size-optimised: {error}"),
    }
    Ok(())
}

fn run_command(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("could not start {}", command.get_program().display()))?;
    ensure!(status.success(), "{} failed ({status})", command.get_program().display());
    Ok(())
}
