//! Where a prompt goes: an open session, or one that the prompt will create.

use ids::WorkspaceId;
use leptos::prelude::*;
use protocol::model::ModelChoice;
use protocol::prompt::NewPrompt;
use protocol::session::{NewSession, Session, SessionOptions, SessionPatch};

use super::app::{AppState, use_app};
use super::draft::Draft;
use super::pane::{PaneState, use_pane};
use super::session::SessionState;
use crate::api;

#[derive(Clone, Copy)]
pub struct Target {
    app: AppState,
    pane: PaneState,
    /// None on the new-session screen.
    pub session: Option<SessionState>,
    pub draft: Draft,
}

impl Target {
    /// Reads both contexts, so call it while a component is created.
    pub fn new(session: Option<SessionState>) -> Self {
        let app = use_app();
        Self { app, pane: use_pane(), session, draft: app.drafts.get(session.map(SessionState::id).as_ref()) }
    }

    /// Reactive.
    pub fn workspace_id(self) -> WorkspaceId {
        match self.session {
            Some(session) => session.info.read().workspace_id.clone(),
            None => self.app.new_session_workspace().map(|workspace| workspace.id).unwrap_or_default(),
        }
    }

    /// Reactive.
    pub fn options(self) -> SessionOptions {
        match self.session {
            Some(session) => session.info.read().options.clone(),
            None => self.app.new_session_options.get(),
        }
    }

    /// The model that the next turn would use. Reactive.
    pub fn model(self) -> Option<ModelChoice> {
        self.options().model.or_else(|| self.app.default_model.get())
    }

    /// Changes the model, the permission or plan mode.
    pub fn change(self, patch: SessionPatch) {
        match self.session {
            Some(session) => self.app.sessions.patch(session.id(), patch),
            None => self.app.new_session_options.update(|options| patch.apply_options(options)),
        }
    }

    /// An empty one, with this workspace and these options.
    pub async fn create_session(self) -> api::Result<Session> {
        let SessionOptions { model, permission, plan_mode } = untrack(|| self.options());
        let workspace_id = Some(untrack(|| self.workspace_id()));
        api::post("sessions", &NewSession { workspace_id, permission, model, plan_mode }).await
    }

    /// Sends `prompt`. On the new-session screen it creates the session first and then opens it.
    /// The draft is the caller's to clear.
    pub async fn send(self, prompt: &NewPrompt) -> api::Result<()> {
        if let Some(session) = self.session {
            session.prompted.notify();
            return api::command(&session.path("prompts"), prompt).await;
        }
        let session = self.create_session().await?;
        let path = format!("sessions/{}", session.id);
        let sent = api::command(&format!("{path}/prompts"), prompt).await;
        // After any other error the prompt may have arrived.
        if sent.as_ref().is_err_and(|error| (400..500).contains(&error.status)) {
            _ = api::delete(&path).await;
        }
        sent?;
        self.app.new_session_options.update(|options| options.plan_mode = false);
        self.pane.open_session(&session.id);
        Ok(())
    }
}
