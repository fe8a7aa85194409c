//! Bringing back a session that was exported.

use ids::WorkspaceId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::transfer::Imported;
use wasm_bindgen::prelude::*;
use web_sys::{File, HtmlInputElement};

use crate::api;
use crate::i18n::t;
use crate::state::AppState;
use crate::ui::toast;

/// A larger file takes long enough to say so.
const QUICK_BYTES: f64 = 1e6;

/// Asks for the file, and opens the session once it is imported.
pub fn import_into(app: AppState, workspace_id: WorkspaceId) {
    let picker: HtmlInputElement = document().create_element("input").expect("input is a valid tag").unchecked_into();
    picker.set_type("file");
    picker.set_accept(".jsonl");
    let picked = Closure::once_into_js({
        let picker = picker.clone();
        move || {
            if let Some(file) = picker.files().and_then(|files| files.get(0)) {
                spawn_local(upload(app, workspace_id, file));
            }
        }
    });
    picker.set_onchange(Some(picked.unchecked_ref()));
    picker.click();
}

async fn upload(app: AppState, workspace_id: WorkspaceId, file: File) {
    if file.size() > QUICK_BYTES {
        toast::show(t("Importing…", "正在导入…"));
    }
    let imported = api::upload::<Imported>(&format!("imports?workspace_id={workspace_id}"), &file).await;
    if let Some(imported) = toast::report(imported) {
        app.main_pane.open_session(&imported.session_id);
    }
}
