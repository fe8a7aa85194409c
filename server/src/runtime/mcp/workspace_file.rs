//! A checkout's `.mcp.json`, and what a consent to it covers.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use files::Root;
use mcp::{Entry, Launch};
use protocol::messages::Message;

use crate::error::Result;
use crate::tools::Checkout;

pub const FILE_NAME: &str = ".mcp.json";
const MAX_BYTES: usize = 256 << 10;
/// A larger program is identified by its change time, since the digest is computed before every request.
const MAX_HASHED_BYTES: u64 = 4 << 20;

pub struct WorkspaceFile {
    pub content: String,
    pub entries: Result<Vec<Entry>, Message>,
    /// Also covers the checkout's programs that it names: the agent can edit them, and they run outside the sandbox.
    pub digest: String,
}

impl WorkspaceFile {
    pub async fn load(checkout: &Checkout) -> Result<Option<Self>> {
        Ok(checkout.with_files(Self::read).await?)
    }

    fn read(files: &Root) -> Option<Self> {
        let content = files.read_plain(&files.resolve(FILE_NAME).ok()?, MAX_BYTES).ok()?;
        let (root, entries) = (files.root(), mcp::parse(&content));
        let launches = entries.iter().flatten().flat_map(|entry| Launch::new(&entry.definition, Some(root), root));
        let mut digest = blake3::Hasher::new();
        digest.update(content.as_bytes());
        for program in launches.flat_map(|launch| launch.programs()) {
            if program.starts_with(root) && program.is_file() {
                digest.update(format!("\0{:?}", compute_fingerprint(&program).ok()).as_bytes());
            }
        }
        Some(Self { content, entries, digest: digest.finalize().to_string() })
    }
}

fn compute_fingerprint(program: &Path) -> io::Result<String> {
    let file = File::open(program)?;
    Ok(match file.metadata()? {
        large if large.len() > MAX_HASHED_BYTES => format!("{}.{}", large.ctime(), large.ctime_nsec()),
        _ => blake3::Hasher::new().update_reader(file)?.finalize().to_string(),
    })
}
