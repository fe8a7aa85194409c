//! Creating a workspace on the server.

use leptos::prelude::*;
use protocol::workspace::{NewWorkspace, Workspace};

use crate::api;
use crate::state::AppState;

/// Ends on the new-session screen of the workspace, or with `problem` set.
pub async fn create_and_open_workspace(
    app: AppState,
    new: NewWorkspace,
    problem: RwSignal<Option<TextProp>>,
    on_close: Callback<()>,
) {
    match api::post::<Workspace>("workspaces", &new).await {
        Ok(workspace) => {
            app.refresh().await;
            app.choose_workspace(workspace.id);
            on_close.try_run(());
            app.main_pane.open_home();
            app.sidebar.close_drawer();
        }
        Err(error) => _ = problem.try_set(Some(error.into())),
    }
}
