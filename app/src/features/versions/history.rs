//! The checkout's history of restores, switches and undos.

use icondata_lu::{LuArrowLeftRight, LuHistory, LuUndo2};
use ids::RestoreId;
use leptos::prelude::*;
use protocol::files::ChangedFile;
use protocol::restore::{Goal, RestoreEntry, RestoreHistory, RestoredFiles};

use crate::features::changes::{FileRow, Rows};
use crate::format;
use crate::i18n::{count, t};
use crate::state::{SessionState, VersionAction, use_pane};
use crate::ui::{Dialog, Fold, Icon, Loaded};

const INITIAL_ROW_COUNT: usize = 50;

#[component]
pub fn HistoryDialog(session: SessionState, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let pane = use_pane();
    let on_undo = Callback::new(move |id: RestoreId| {
        on_close.run(());
        pane.propose_action(VersionAction::Undo(id));
    });
    let description = t(
        "Every restore, version switch and undo in this workspace, newest first. \
         Each keeps the content that it replaced.",
        "这个工作区里的每次恢复、版本切换和撤销，最新的在前。每条记录都保存着被替换的内容。",
    );
    view! {
        <Dialog title=t("Restore history", "恢复记录") class="restore-history-dialog" on_close=move || on_close.run(())>
            <div class="dialog-body">
                <p class="hint">{description}</p>
                {render_page(session, None, on_undo)}
            </div>
        </Dialog>
    }
}

/// Renders the entries older than `before`, and the next page on request.
fn render_page(session: SessionState, before: Option<RestoreId>, on_undo: Callback<RestoreId>) -> AnyView {
    let query = before.as_ref().map(|id| format!("?before={id}")).unwrap_or_default();
    let (is_first_page, is_expanded) = (before.is_none(), RwSignal::new(false));
    let render_history = move |RestoreHistory { restores, next_before }| {
        if restores.is_empty() && is_first_page {
            return view! { <p class="empty">{t("No files have been restored yet.", "还没有恢复过文件。")}</p> }
                .into_any();
        }
        let render_next_page = move || match is_expanded.get() {
            true => untrack(|| render_page(session, next_before.clone(), on_undo)),
            false => view! {
                <button
                    type="button"
                    class="button quiet small"
                    hidden=next_before.is_none()
                    on:click=move |_| is_expanded.set(true)
                >
                    {t("Show older", "显示更早的记录")}
                </button>
            }
            .into_any(),
        };
        let entries = restores.into_iter().map(|entry| view! { <Entry entry on_undo /> }).collect_view();
        (view! { <ol class="plain-list">{entries}</ol> }, render_next_page).into_any()
    };
    Loaded::new(move || session.path(&format!("restores{query}"))).view(render_history).into_any()
}

#[component]
fn Entry(entry: RestoreEntry, on_undo: Callback<RestoreId>) -> impl IntoView {
    let RestoreEntry { id, goal, session, file_count, overwritten_count, is_undone, is_owner, created_at } = entry;
    let (icon, title) = match goal {
        Goal::BeforeTurn(turn) => (LuHistory, tf!("Restored to before turn {turn}", "恢复到第 {turn} 轮之前")),
        Goal::Version(_) => (LuArrowLeftRight, tf!("Switched version", "切换了版本")),
        Goal::Undo(_) => (LuUndo2, tf!("Undid a restore", "撤销了一次恢复")),
    };
    let id = StoredValue::new(id);
    let render_summary = move || {
        let overwritten = count(overwritten_count as usize, "overwritten", "overwritten", "个被覆盖");
        view! {
            <span>{count(file_count as usize, "file", "files", "个文件")}</span>
            {(overwritten_count > 0).then(|| view! { <span class="badge accent">{overwritten}</span> })}
        }
    };
    let files = match is_owner && file_count > 0 {
        true => view! { <Fold line=render_summary><EntryFiles id=id.get_value() /></Fold> }.into_any(),
        false => view! { <p class="row hint">{render_summary()}</p> }.into_any(),
    };
    view! {
        <li class="restore-entry">
            <Icon icon />
            <div class="restore-entry-title">
                <strong>{title}</strong>
                <span class="hint truncate">{format::date_time(created_at)} " · " {session.title}</span>
            </div>
            {is_undone.then(|| view! { <span class="badge">{t("Undone", "已撤销")}</span> })}
            {(is_owner && !is_undone).then(|| view! {
                <button type="button" class="button small" on:click=move |_| on_undo.run(id.get_value())>
                    {t("Undo", "撤销")}
                </button>
            })}
            <div class="restore-entry-files">{files}</div>
        </li>
    }
}

#[component]
fn EntryFiles(id: RestoreId) -> impl IntoView {
    let diff_path = StoredValue::new(format!("restores/{id}/diff?"));
    let note = t(
        "This overwrote an edit. The diff shows it, and Undo brings it back.",
        "这里覆盖了一处改动。可在差异中查看，撤销即可找回。",
    );
    let render_files = move |RestoredFiles { mut files, overwritten_paths }| {
        files.sort_by_key(|file| !overwritten_paths.contains(&file.path));
        let row = move |file: ChangedFile| {
            let note = overwritten_paths.contains(&file.path).then(|| view! { <p class="hint file-note">{note}</p> });
            (view! { <FileRow file diff_path=diff_path.get_value() /> }, note).into_any()
        };
        view! { <div class="changes card"><Rows files shown=INITIAL_ROW_COUNT row /></div> }.into_any()
    };
    Loaded::new(move || format!("restores/{id}/files")).view(render_files)
}
