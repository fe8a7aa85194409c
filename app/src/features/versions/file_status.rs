//! Tells the user when the files on disk are another version's.

use icondata_lu::LuFiles;
use leptos::prelude::*;
use protocol::approval::FileSwitch;
use protocol::family::FileStatus;
use protocol::session::Activity;
use protocol::team::Role;

use crate::i18n::{count, t, translate_message};
use crate::signals::depend_on;
use crate::state::{SessionState, VersionAction, use_app, use_pane};
use crate::ui::{Loaded, Notice};

const MAX_LISTED_PATHS: usize = 8;

/// Above the composer, while the session's next turn would restore files first.
#[component]
pub fn FileStatusNotice(session: SessionState) -> impl IntoView {
    let (app, pane) = (use_app(), use_pane());
    let family_id = session.info.read_untracked().family_id.clone();
    // Every turn and restore updates one of the versions.
    let last_used = Memo::new(move |_| {
        let sessions = app.sessions.loaded.read();
        sessions.iter().filter(|other| other.family_id == family_id).map(|other| other.updated_at).max()
    });
    let has_versions = Memo::new(move |_| pane.fork_tree.read().members.len() > 1);
    let is_idle = Memo::new(move |_| session.info.read().activity == Activity::Idle);
    move || {
        (has_versions.get() && is_idle.get()).then(|| {
            let status = Loaded::<FileStatus>::new(move || {
                depend_on(last_used);
                pane.restored.track();
                session.path("file-status")
            });
            move || {
                let file_count = status.get().map(|status| status.differing_files).filter(|&count| count > 0)?;
                Some(view! { <OtherFiles session file_count /> })
            }
        })
    }
}

#[component]
fn OtherFiles(session: SessionState, file_count: u32) -> impl IntoView {
    let pane = use_pane();
    let message = move || {
        let files = count(file_count as usize, "file", "files", "个文件");
        tf!(
            "The files on disk are another version's. Your next prompt restores {files} first.",
            "磁盘上的文件属于另一个版本。发送下一条消息时会先恢复 {files}。"
        )
    };
    let restore = move |_| pane.propose_action(VersionAction::Switch(session.id()));
    view! {
        <Notice icon=LuFiles message>
            {move || (session.role() == Role::Owner).then(|| view! {
                <button type="button" class="button small" on:click=restore>{t("Restore now", "立即恢复")}</button>
            })}
        </Notice>
    }
}

/// The body of the approval that a turn requests when its version's files cannot be restored unasked.
#[component]
pub fn FileSwitchDetails(switch: FileSwitch) -> impl IntoView {
    let FileSwitch { paths, conflicts, busy, untracked, job_count, failure } = switch;
    let summary = match untracked {
        true => t(
            "The files on disk may be another version's. Some of these turns were imported or ran before that was tracked.",
            "磁盘上的文件可能属于另一个版本。其中有些轮次是导入的，或运行时尚未记录文件归属。",
        ),
        false => t("The files on disk are another version's.", "磁盘上的文件属于另一个版本。"),
    };
    let busy_text = t(
        "Another turn is running in this workspace. The restore would wait for it to end.",
        "这个工作区里有另一轮正在运行，恢复会等它结束后再进行。",
    );
    let conflicts_text = t(
        "Someone else may have edited these. Restoring overwrites the edits, and Undo restore brings them back:",
        "这些文件可能被别人改动过。恢复会覆盖这些改动，撤销恢复可以找回：",
    );
    let other_paths = Vec::from_iter(paths.into_iter().filter(|path| !conflicts.contains(path)));
    view! {
        <p>{summary}</p>
        {busy.then(|| view! { <p>{busy_text}</p> })}
        {(job_count > 0).then(|| view! {
            <p>{move || tf!("Restoring stops {}.", "恢复会停止 {}。", count(job_count as usize, "job", "jobs", "个后台任务"))}</p>
        })}
        {render_paths(conflicts_text.into(), conflicts)}
        {render_paths(t("These would be restored:", "将恢复这些文件：").into(), other_paths)}
        {failure.map(|failure| view! {
            <p class="approval-note">{move || translate_message(&failure.message, failure.reason.as_ref())}</p>
        })}
    }
}

fn render_paths(heading: TextProp, mut paths: Vec<String>) -> Option<AnyView> {
    let hidden_count = paths.len().saturating_sub(MAX_LISTED_PATHS);
    paths.truncate(MAX_LISTED_PATHS);
    (!paths.is_empty()).then(|| {
        view! {
            <div>
                <p class="hint">{move || heading.get()}</p>
                <ul class="plain-list">
                    {paths.into_iter().map(|path| view! { <li class="mono truncate">{path}</li> }).collect_view()}
                    {(hidden_count > 0).then(|| view! {
                        <li class="hint">{move || tf!("and {hidden_count} more", "还有 {hidden_count} 个")}</li>
                    })}
                </ul>
            </div>
        }
        .into_any()
    })
}
