//! Embeds the files under `migrations/`. `sqlx::migrate!` would compile sqlx and its drivers again for the host.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Returns Rust source that defines `SQLITE_SOURCES` and `POSTGRES_SOURCES`: each migration's name and SQL, in order.
pub fn generate_source(root: &Path) -> Result<String> {
    let directory = root.join("migrations");
    println!("cargo::rerun-if-changed={}", directory.display());
    let names = list_names(&directory.join("sqlite"))?;
    ensure!(
        names == list_names(&directory.join("postgres"))?,
        "migrations/sqlite and migrations/postgres must contain the same file names"
    );
    let mut source = String::new();
    for backend in ["sqlite", "postgres"] {
        let mut migrations = Vec::new();
        for name in &names {
            migrations.push((name, fs::read_to_string(directory.join(format!("{backend}/{name}.sql")))?));
        }
        source += &format!("const {}_SOURCES: &[(&str, &str)] = &{migrations:?};\n", backend.to_uppercase());
    }
    Ok(source)
}

/// Returns the sorted stems of the `.sql` files in `directory`, which must be numbered from 0001 without gaps.
fn list_names(directory: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory).with_context(|| format!("cannot list {}", directory.display()))? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".sql").map(str::to_owned));
    }
    names.sort();
    for (version, name) in (1..).zip(&names) {
        ensure!(name.starts_with(&format!("{version:04}_")), "expected migration {name} to be numbered {version:04}");
    }
    Ok(names)
}
