//! What every handler can reach.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::address::Address;
use crate::services::Services;

pub struct AppState {
    pub services: Services,
    pub address: Address,
    /// A permit for each WebSocket that may be open.
    pub sockets: Arc<Semaphore>,
    /// Closes the WebSockets.
    pub shutdown: CancellationToken,
}

impl std::ops::Deref for AppState {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.services
    }
}
