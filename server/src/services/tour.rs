//! Starts the guided tour in a scratch workspace.

use ids::{CommandId, SessionId};
use protocol::prompt::NewPrompt;
use protocol::session::{NewSession, Session, SessionPatch, TourLanguage};
use protocol::settings::User;

use super::sessions::SessionService;
use super::steering::SteeringService;
use super::workspaces::WorkspaceService;
use crate::error::{Optional, Result};
use crate::store::Store;
use crate::tour::{self, Script};

pub struct TourService {
    pub(super) store: Store,
    pub(super) workspaces: WorkspaceService,
    pub(super) sessions: SessionService,
    pub(super) steering: SteeringService,
}

impl TourService {
    /// Creates a session whose id is `command_id`, and sends its first prompt.
    pub async fn start_tour(&self, user: User, command_id: &CommandId, language: TourLanguage) -> Result<Session> {
        let id = SessionId::from(command_id.as_str());
        if let Some(started) = self.store.get_session(&id).await.optional()? {
            return Ok(started.session);
        }
        let script = Script::get(language);
        let workspace =
            self.workspaces.reset_scratch_workspace(&user.id, ".tour", &script.title, tour::PROJECT_FILES).await?;
        let new =
            NewSession { workspace_id: Some(workspace.id), model: Some(tour::get_model()), ..NewSession::default() };
        self.sessions.create_session(&user.id, &id, new).await?;
        let record = self.store.get_session(&id).await?;
        let patch = SessionPatch { title: Some(script.title.clone()), ..SessionPatch::default() };
        let session = self.sessions.patch_session(&record, patch).await?;
        let prompt = NewPrompt { text: script.opening_prompt().into(), ..NewPrompt::default() };
        self.steering.send_prompt(&record, user, command_id, prompt).await?;
        Ok(session)
    }
}
