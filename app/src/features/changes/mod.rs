//! What turns did to files.

mod files;
mod gaps;

use icondata_lu::LuFileDiff;
use leptos::prelude::*;
use protocol::files::ChangedFiles;

pub use self::files::{DiffView, FileRow, Rows, Totals};
pub use self::gaps::Gaps;
use crate::i18n::t;
use crate::state::{SessionState, TurnState};
use crate::ui::{Dialog, IconButton, Loaded};

const ROWS_UNDER_TURN: usize = 6;
const ROWS_IN_PANEL: usize = 200;

/// Under every turn, running or ended. Draws nothing when no file changed.
#[component]
pub fn TurnChanges(session: SessionState, turn: TurnState) -> impl IntoView {
    let has_changes = Memo::new(move |_| *turn.files.read() != ChangedFiles::default());
    let diff_path = move || session.path(&format!("changes/diff?turn={}&", turn.number));
    move || {
        has_changes.get().then(|| {
            view! {
                <section
                    class="changes card"
                    aria-label=move || tf!("Files changed in turn {}", "第 {} 轮改动的文件", turn.number)
                >
                    <Changes changed=turn.files diff_path=diff_path() shown=ROWS_UNDER_TURN />
                </section>
            }
        })
    }
}

/// A button at the right of the session's header.
#[component]
pub fn SessionChanges(session: SessionState) -> impl IntoView {
    let open = RwSignal::new(false);
    view! {
        <IconButton icon=LuFileDiff label=t("All changes", "全部改动") on_click=move || open.set(true) />
        {move || open.get().then(|| view! { <Panel session on_close=move || open.set(false) /> })}
    }
}

#[component]
fn Panel(session: SessionState, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let loaded = Loaded::<ChangedFiles>::new(move || {
        session.last_turn().inspect(|turn| turn.files.track());
        session.path("changes")
    });
    let content = move |changed: ChangedFiles| match changed == ChangedFiles::default() {
        true => view! {
            <p class="empty">{t("This session has not changed any files.", "这个会话还没有改动任何文件。")}</p>
        }
        .into_any(),
        false => view! {
            <div class="changes card">
                <Changes changed diff_path=session.path("changes/diff?") shown=ROWS_IN_PANEL />
            </div>
        }
        .into_any(),
    };
    view! {
        <Dialog title=t("All changes", "全部改动") class="changes-dialog" on_close>
            <div class="dialog-body">{loaded.view(content)}</div>
        </Dialog>
    }
}

#[component]
fn Changes(#[prop(into)] changed: Signal<ChangedFiles>, diff_path: String, shown: usize) -> impl IntoView {
    let files = Signal::derive(move || changed.read().files.clone());
    view! {
        {move || (!files.read().is_empty()).then(|| view! { <Totals files=files.get() /> })}
        <Rows files shown row=move |file| view! { <FileRow file diff_path=diff_path.clone() /> }.into_any() />
        {move || view! { <Gaps gaps=changed.read().gaps.clone() /> }}
    }
}
