//! The files part of a preview: diffs, conflicts, and what cannot be restored.

use leptos::prelude::*;
use protocol::files::ChangedFile;
use protocol::restore::{Preview, PreviewFile, RunningJob};

use super::conflicts::ConflictChoice;
use super::preview_state::PreviewState;
use crate::features::changes::{FileRow, Gaps, Rows};
use crate::i18n::{count, t, tr};

const FIRST_ROWS: usize = 50;

#[component]
pub fn FilePreview(state: PreviewState) -> impl IntoView {
    let limits = t(
        "Not restored: git commits, running processes, databases, anything sent over the network, \
         and files that checkpoints do not cover, such as dependency and build folders.",
        "不会恢复：git 提交、正在运行的进程、数据库、已通过网络发出的内容，以及未纳入检查点的文件（如依赖和构建目录）。",
    );
    let unattributed_note = t(
        "These files changed while the agent worked, but who wrote them could not be observed.",
        "这些文件在智能体工作期间发生了变化，但无法确定是谁写入的。",
    );
    let content = move |Preview { files, gaps, jobs, .. }: Preview| {
        let (unattributed, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.is_unattributed);
        let (total_count, has_files) = (files.len() + unattributed.len(), !files.is_empty());
        let heading = move || {
            let conflicts = state.list_conflicts();
            let kept_count = conflicts.iter().filter(|file| state.get_file_choice(file) == Some(false)).count();
            match total_count.saturating_sub(kept_count) {
                0 => tr("No file needs to change", "没有需要改动的文件").to_owned(),
                changing => count(changing, "file will change", "files will change", "个文件将被改动"),
            }
        };
        view! {
            {(!jobs.is_empty()).then(|| view! { <StoppedJobs jobs /> })}
            <section class="restore-section">
                <div class="row">
                    <h3 class="spacer">{heading}</h3>
                    <ChooseAll state files=files.clone() overwrite_label=t("Overwrite all", "全部覆盖") />
                </div>
                {has_files.then(|| view! { <FileList state files /> })}
                {(!unattributed.is_empty()).then(|| view! {
                    <section class="restore-section" aria-label=t("Author unknown", "作者不明")>
                        <div class="row">
                            <h4 class="spacer">{t("Author unknown", "作者不明")}</h4>
                            <ChooseAll state files=unattributed.clone() overwrite_label=t("Restore all", "全部恢复") />
                        </div>
                        <p class="hint">{unattributed_note}</p>
                        <FileList state files=unattributed />
                    </section>
                })}
                <Gaps gaps />
                <p class="hint">{limits}</p>
            </section>
        }
        .into_any()
    };
    state.loaded.view(content)
}

#[component]
fn FileList(state: PreviewState, mut files: Vec<PreviewFile>) -> impl IntoView {
    let merged_note = t("Edits by you or another session are kept.", "你或其他会话的改动会保留。");
    files.sort_by_key(|file| file.conflict.is_none());
    let changes = Vec::from_iter(files.iter().map(|file| file.change.clone()));
    let row = move |change: ChangedFile| {
        let file = files.iter().find(|file| file.change.path == change.path);
        (
            view! { <FileRow file=change diff_path=state.diff_path.get_value() planned=true /> },
            file.filter(|file| file.conflict.is_some()).cloned().map(|file| view! { <ConflictChoice state file /> }),
            file.is_some_and(|file| file.is_merged).then(|| view! { <p class="hint file-note">{merged_note}</p> }),
        )
            .into_any()
    };
    view! { <div class="changes card"><Rows files=changes shown=FIRST_ROWS row /></div> }
}

/// Shown when several of `files` need a choice.
#[component]
fn ChooseAll(
    state: PreviewState,
    mut files: Vec<PreviewFile>,
    #[prop(into)] overwrite_label: TextProp,
) -> impl IntoView {
    files.retain(|file| file.conflict.is_some());
    (files.len() > 1).then(|| {
        let files = StoredValue::new(files);
        let choose_all = move |overwrite| files.read_value().iter().for_each(|file| state.choose_file(file, overwrite));
        view! {
            <button type="button" class="button small" on:click=move |_| choose_all(false)>
                {t("Keep all", "全部保留")}
            </button>
            <button type="button" class="button small" on:click=move |_| choose_all(true)>
                {move || overwrite_label.get()}
            </button>
        }
    })
}

#[component]
fn StoppedJobs(jobs: Vec<RunningJob>) -> impl IntoView {
    let heading =
        count(jobs.len(), "running job is stopped first", "running jobs are stopped first", "个后台任务将先被停止");
    view! {
        <section class="restore-section">
            <h3>{heading}</h3>
            <ul class="stopped-jobs plain-list mono">
                {jobs.into_iter().map(|job| view! { <li class="truncate">{job.command}</li> }).collect_view()}
            </ul>
        </section>
    }
}
