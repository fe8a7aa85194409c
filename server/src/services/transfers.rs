//! Export and import.

use std::sync::Arc;

use futures_util::Stream;
use ids::WorkspaceId;
use protocol::session::Session;
use protocol::settings::User;
use protocol::transfer::{ExportFormat, Imported};

use super::workspaces::WorkspaceService;
use crate::directories::ServerDirectories;
use crate::error::Result;
use crate::runtime::{ChangeNotification, Notifier};
use crate::store::Store;
use crate::transfer::{self, Importer};

pub struct TransferService {
    pub(super) store: Store,
    pub(super) directories: Arc<ServerDirectories>,
    pub(super) notifier: Arc<Notifier>,
    pub(super) workspaces: WorkspaceService,
}

impl TransferService {
    pub fn export_session(
        &self,
        session: Session,
        format: ExportFormat,
    ) -> impl Stream<Item = Result<Vec<u8>>> + use<> {
        transfer::export(self.store.clone(), session, format)
    }

    /// Awaits `read_export` only once the workspace is known to exist.
    pub async fn import_session(
        &self,
        user: &User,
        workspace_id: Option<&WorkspaceId>,
        read_export: impl Future<Output = Result<impl AsRef<[u8]> + Send + 'static>>,
    ) -> Result<Imported> {
        let workspace = self.workspaces.get_workspace_or_default(&user.id, workspace_id).await?;
        let importer = Importer { store: &self.store, directories: &self.directories, user, workspace: &workspace };
        let imported = importer.import(read_export.await?).await?;
        self.notifier.notify(ChangeNotification::Session(imported.session_id.clone()));
        self.notifier.notify(ChangeNotification::Log(imported.session_id.clone()));
        Ok(imported)
    }
}
