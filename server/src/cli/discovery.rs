//! How a command finds the server that runs on a data folder: by a file that is locked for as long as it does.

use std::fs::{File, TryLockError};
use std::net::SocketAddr;
use std::path::Path;

use url::Url;

use crate::http::Address;

const FILE: &str = "server.json";

pub(super) struct ServerAddresses {
    /// Where it listens.
    pub api: Url,
    /// Where users see it.
    pub page: Url,
}

/// Holds until the file is dropped. Of several servers on one folder, the first is the one found.
pub(super) fn write_discovery_file(data_dir: &Path, listening: SocketAddr, page: Url) -> anyhow::Result<File> {
    let file = File::options().create(true).write(true).truncate(false).open(data_dir.join(FILE))?;
    if file.try_lock().is_ok() {
        let addresses = [Address::new(listening, None).root(), page];
        file.set_len(0)?;
        serde_json::to_writer(&file, &addresses.map(String::from))?;
    }
    Ok(file)
}

pub(super) fn find_server(data_dir: &Path) -> Option<ServerAddresses> {
    let file = File::open(data_dir.join(FILE)).ok()?;
    let Err(TryLockError::WouldBlock) = file.try_lock_shared() else { return None };
    let [api, page]: [String; 2] = serde_json::from_reader(file).ok()?;
    Some(ServerAddresses { api: api.parse().ok()?, page: page.parse().ok()? })
}
