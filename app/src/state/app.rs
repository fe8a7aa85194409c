//! The context of the whole app: the bootstrap data, kept current, and the state that all panes share.

use ids::{ProviderId, SessionId, WorkspaceId};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::model::{ModelChoice, ModelInfo, Provider};
use protocol::session::{Session, SessionOptions};
use protocol::settings::{Bootstrap, Settings, User};
use protocol::socket::ServerMessage;
use protocol::team::Role;
use protocol::workspace::{Sandbox, Workspace};

use super::draft::Drafts;
use super::pane::{PaneState, Panes};
use super::session::get_role;
use super::session_cache::SessionCache;
use super::sidebar::SidebarState;
use super::socket::{Socket, SocketHandler};
use super::watch::Watches;
use crate::signals::set_changed;
use crate::ui::toast;
use crate::{api, browser};

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Loading,
    /// The server requires authentication.
    Locked,
    Ready,
}

/// The dialogs that a global shortcut or the palette opens. They replace one another.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlay {
    Palette,
    Shortcuts,
    AddWorkspace,
}

/// A handle to [`AppFields`], since nearly every closure captures it.
#[derive(Clone, Copy)]
pub struct AppState(&'static AppFields);

pub struct AppFields {
    pub phase: RwSignal<Phase>,
    pub user: RwSignal<Option<User>>,
    pub is_team: RwSignal<bool>,
    /// Always true on a single-user server.
    pub is_admin: RwSignal<bool>,
    pub monthly_tokens: RwSignal<Option<u64>>,
    /// Change them with [`AppState::save_settings`].
    pub settings: RwSignal<Settings>,
    pub providers: RwSignal<Vec<Provider>>,
    pub default_model: RwSignal<Option<ModelChoice>>,
    pub workspaces: RwSignal<Vec<Workspace>>,
    pub sandbox: RwSignal<Option<Sandbox>>,

    pub socket: Socket,
    pub watches: Watches,
    pub sessions: SessionCache,
    pub drafts: Drafts,
    /// The sessions in which a turn ended while they were not visible.
    pub unseen_session_ids: RwSignal<Vec<SessionId>>,
    /// For each session id, the last turn whose prediction was shown. Reopening the session does not show it again.
    pub shown_predictions: StoredValue<Vec<(SessionId, u32)>>,
    pub is_tour_starting: StoredValue<bool>,

    pub panes: Panes,
    /// The pane that follows the URL. Links, the sidebar and the palette open sessions in it.
    pub main_pane: PaneState,
    pub sidebar: SidebarState,
    pub settings_open: RwSignal<bool>,
    pub overlay: RwSignal<Option<Overlay>>,

    pub(super) new_session_options: RwSignal<SessionOptions>,
    new_session_workspace_id: RwSignal<Option<WorkspaceId>>,
    /// Saves run one at a time, so that the last change wins.
    save_status: StoredValue<SaveStatus>,
    /// Bootstrap requests are numbered, so that an outdated response is discarded.
    last_started_refresh: StoredValue<u32>,
    last_applied_refresh: StoredValue<u32>,
}

impl std::ops::Deref for AppState {
    type Target = AppFields;

    fn deref(&self) -> &AppFields {
        self.0
    }
}

#[derive(Clone, Copy, PartialEq)]
enum SaveStatus {
    Idle,
    Running,
    RunningAndStale,
}

pub fn use_app() -> AppState {
    expect_context()
}

/// The server marks the HTML of a signed-out user, which avoids requests that would fail with 401.
fn is_signed_out() -> bool {
    matches!(document().query_selector("meta[name=signed-out]"), Ok(Some(_)))
}

impl AppState {
    /// Call it once per tab. `navigate` changes the URL to a session id, or with `None` to the new-session screen.
    pub fn start(navigate: Callback<Option<SessionId>>) -> Self {
        let (socket, user, panes) = (Socket::new(), RwSignal::default(), Panes::default());
        let watches = Watches::new(socket, user);
        let app = Self(Box::leak(Box::new(AppFields {
            phase: RwSignal::new(Phase::Loading),
            user,
            is_team: RwSignal::default(),
            is_admin: RwSignal::default(),
            monthly_tokens: RwSignal::default(),
            settings: RwSignal::default(),
            providers: RwSignal::default(),
            default_model: RwSignal::default(),
            workspaces: RwSignal::default(),
            sandbox: RwSignal::default(),
            socket,
            watches,
            sessions: SessionCache::new(watches),
            drafts: Drafts::default(),
            unseen_session_ids: RwSignal::default(),
            shown_predictions: StoredValue::default(),
            is_tour_starting: StoredValue::default(),
            panes,
            main_pane: panes.add(RwSignal::default(), navigate),
            sidebar: SidebarState::new(),
            settings_open: RwSignal::default(),
            overlay: RwSignal::default(),
            new_session_options: RwSignal::default(),
            new_session_workspace_id: RwSignal::new(browser::load("workspace")),
            save_status: StoredValue::new(SaveStatus::Idle),
            last_started_refresh: StoredValue::default(),
            last_applied_refresh: StoredValue::default(),
        })));
        if is_signed_out() {
            app.phase.set(Phase::Locked);
        } else {
            spawn_local(app.refresh());
            socket.start(app);
        }
        app
    }

    /// Reloads the bootstrap data. An unreachable server is reported by the socket, not here.
    pub async fn refresh(self) {
        let number = self.last_started_refresh.get_value() + 1;
        self.last_started_refresh.set_value(number);
        self.sessions.begin_refresh();
        match api::get::<Bootstrap>("bootstrap").await {
            Ok(bootstrap) if number > self.last_applied_refresh.get_value() => {
                self.last_applied_refresh.set_value(number);
                self.apply_bootstrap(bootstrap);
            }
            Err(error) if error.status == 401 => set_changed(self.phase, Phase::Locked),
            _ => {}
        }
        self.sessions.end_refresh();
    }

    /// Refreshes after session updates may have been missed.
    fn resynchronize(self) {
        self.sessions.mark_stale();
        spawn_local(self.refresh());
    }

    fn apply_bootstrap(self, bootstrap: Bootstrap) {
        set_changed(self.user, Some(bootstrap.account.user));
        set_changed(self.is_team, bootstrap.team);
        set_changed(self.is_admin, bootstrap.account.admin);
        set_changed(self.monthly_tokens, bootstrap.account.monthly_tokens);
        if self.save_status.get_value() == SaveStatus::Idle {
            set_changed(self.settings, bootstrap.settings);
        }
        set_changed(self.providers, bootstrap.providers);
        set_changed(self.default_model, bootstrap.default_model);
        set_changed(self.workspaces, bootstrap.workspaces);
        set_changed(self.sandbox, Some(bootstrap.sandbox));
        self.sessions.apply_first_page(bootstrap.sessions);
        set_changed(self.phase, Phase::Ready);
    }

    /// Applies `change` optimistically. If the server rejects it, it is rolled back and a toast says why.
    pub fn save_settings(self, change: impl FnOnce(&mut Settings)) {
        self.settings.update(change);
        let was_idle = self.save_status.get_value() == SaveStatus::Idle;
        self.save_status.set_value(SaveStatus::RunningAndStale);
        if was_idle {
            spawn_local(self.flush_settings());
        }
    }

    async fn flush_settings(self) {
        while self.save_status.get_value() == SaveStatus::RunningAndStale {
            self.save_status.set_value(SaveStatus::Running);
            toast::report(api::put("settings", &self.settings.get_untracked()).await);
        }
        self.save_status.set_value(SaveStatus::Idle);
        // A bootstrap response in flight may hold the old settings.
        self.last_applied_refresh.set_value(self.last_started_refresh.get_value());
        self.refresh().await;
    }

    /// Reactive.
    pub fn find_provider(self, provider_id: &ProviderId) -> Option<Provider> {
        self.providers.read().iter().find(|provider| provider.id == *provider_id).cloned()
    }

    /// Reactive.
    pub fn find_model(self, choice: &ModelChoice) -> Option<ModelInfo> {
        self.find_provider(&choice.provider_id)?.models.into_iter().find(|model| model.id == choice.model)
    }

    /// The user's role in `session`. Reactive.
    pub fn get_role(self, session: &Session) -> Role {
        get_role(self.user, session)
    }

    /// The session in the active pane, once it has loaded. Reactive.
    pub fn active_session(self) -> Option<Session> {
        self.sessions.find(&self.panes.active().session_id.get()?)
    }

    /// Drops the local state of a deleted session.
    pub fn remove_session(self, session_id: &SessionId) {
        self.sessions.remove(session_id);
        self.drafts.clear(session_id);
    }

    /// The workspace that is selected on the new-session screen. Reactive.
    pub fn new_session_workspace(self) -> Option<Workspace> {
        let (workspaces, selected_id) = (self.workspaces.read(), self.new_session_workspace_id.read());
        workspaces.iter().find(|workspace| Some(&workspace.id) == selected_id.as_ref()).or(workspaces.first()).cloned()
    }

    pub fn choose_workspace(self, workspace_id: WorkspaceId) {
        browser::save("workspace", &workspace_id);
        self.new_session_workspace_id.set(Some(workspace_id));
    }
}

impl SocketHandler for AppState {
    fn should_connect(&self) -> bool {
        self.phase.get_untracked() != Phase::Locked
    }

    fn handle_open(&self) {
        self.watches.resubscribe();
        self.resynchronize();
    }

    fn handle_failure(&self) {
        // The browser hides the status of a refused upgrade, so an HTTP request checks for 401.
        spawn_local(self.refresh());
    }

    fn handle_message(&self, message: ServerMessage) {
        match message {
            ServerMessage::Sync { session, seq, turns, queue } => {
                self.watches.apply_sync(&session, seq, &turns, &queue);
                self.sessions.apply_update(session);
            }
            ServerMessage::Changes { session_id, seq, changes } => {
                self.watches.apply_changes(&session_id, seq, &changes);
            }
            ServerMessage::Queue { session_id, queue } => self.watches.set_queue(&session_id, &queue),
            ServerMessage::Session(session) => self.sessions.apply_update(session),
            ServerMessage::Removed { session_id } => {
                self.watches.mark_missing(&session_id);
                self.remove_session(&session_id);
            }
            ServerMessage::Refresh => spawn_local(self.refresh()),
            ServerMessage::Missed => self.resynchronize(),
            ServerMessage::Pong => {}
        }
    }
}
