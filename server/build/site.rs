//! Lays out what the browser loads: the index, the module, one stylesheet and the public files.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::wasm;

const ASSETS_MARKER: &str = "<!-- assets -->";
/// These come first, in this order, so that the features' rules can build on them.
const LEADING_STYLES: [&str; 2] = ["tokens.css", "base.css"];

pub struct Site {
    /// The index is split where the server puts `<base href>`.
    pub before_base: String,
    pub after_base: String,
    /// The paths under `assets/` contain a hash of their content, and are served as immutable.
    pub files: Vec<File>,
}

pub struct File {
    /// Relative, with forward slashes.
    pub path: String,
    pub bytes: Vec<u8>,
}

pub fn assemble_site(root: &Path, module: &Path) -> Result<Site> {
    // The module's files refer to each other by name, so the hash is in their directory name.
    let mut files = read_tree(module)?;
    let directory = format!("assets/{}", hash_contents(files.iter().map(|file| file.bytes.as_slice())));
    for file in &mut files {
        file.path = format!("{directory}/{}", file.path);
    }
    let stylesheet = bundle_stylesheets(&root.join("style"))?;

    // The index references every file, so all are fetched in the second round trip.
    let mut tags = vec![
        format!(r#"<link rel="preload" href="{directory}/{}" as="fetch" crossorigin>"#, wasm::BINARY),
        format!(r#"<link rel="stylesheet" href="{}">"#, stylesheet.path),
        format!(r#"<script type="module" src="{directory}/{}"></script>"#, wasm::SCRIPT),
    ];
    let imports = files.iter().filter(|file| file.path.contains("/snippets/"));
    tags.extend(imports.map(|file| format!(r#"<link rel="modulepreload" href="{}">"#, file.path)));
    files.push(stylesheet);

    let template = fs::read_to_string(root.join("app/index.html")).context("could not read app/index.html")?;
    let (before, after) =
        template.split_once(ASSETS_MARKER).with_context(|| format!("app/index.html has no {ASSETS_MARKER}"))?;
    files.extend(read_tree(&root.join("app/public"))?);
    Ok(Site { before_base: before.to_owned(), after_base: tags.concat() + after, files })
}

fn bundle_stylesheets(directory: &Path) -> Result<File> {
    let mut sheets = read_tree(directory)?;
    sheets.retain(|sheet| sheet.path.ends_with(".css"));
    ensure!(!sheets.is_empty(), "{} contains no stylesheet", directory.display());
    sheets.sort_by_key(|sheet| LEADING_STYLES.iter().position(|name| *name == sheet.path).unwrap_or(usize::MAX));
    let bytes = sheets.into_iter().map(|sheet| sheet.bytes).collect::<Vec<_>>().join(&b'\n');
    Ok(File { path: format!("assets/{}.css", hash_contents([bytes.as_slice()])), bytes })
}

/// Reads every file descendants `directory` that is not hidden, sorted by path.
fn read_tree(directory: &Path) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).with_context(|| format!("could not read {}", directory.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') {
            continue;
        }
        if entry.path().is_dir() {
            let descendants = read_tree(&entry.path())?;
            files.extend(descendants.into_iter().map(|file| File { path: format!("{name}/{}", file.path), ..file }));
        } else {
            files.push(File { path: name, bytes: fs::read(entry.path())? });
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

/// Returns a short hexadecimal hash of the concatenated `parts`.
pub fn hash_contents<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part);
    }
    hasher.finalize().to_hex()[..16].to_owned()
}
