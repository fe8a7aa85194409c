//! A list of files, each of which opens to its diff.

use icondata_lu::{LuFileMinus, LuFilePen, LuFilePlus};
use leptos::prelude::*;
use protocol::files::{ChangeKind, ChangedFile, FileDiff};

use crate::api;
use crate::i18n::{count, t};
use crate::ui::{Fold, Icon, Loaded, Markup};

const MORE_ROWS: usize = 200;

#[component]
pub fn Totals(files: Vec<ChangedFile>) -> impl IntoView {
    let (added, removed) =
        files.iter().fold((0, 0), |(added, removed), file| (added + file.added, removed + file.removed));
    view! {
        <p class="changes-totals">
            <span>{move || count(files.len(), "file changed", "files changed", "个文件有改动")}</span>
            <Counts added removed />
        </p>
    }
}

/// Draws the first `shown`, and more on request.
#[component]
pub fn Rows(
    #[prop(into)] files: Signal<Vec<ChangedFile>>,
    shown: usize,
    #[prop(into)] row: Callback<(ChangedFile,), AnyView>,
) -> impl IntoView {
    let shown = RwSignal::new(shown);
    let hidden = move || files.read().len().saturating_sub(shown.get());
    view! {
        <For
            each=move || files.get().into_iter().take(shown.get())
            key=|file| (file.path.clone(), file.kind as u8, file.added, file.removed)
            children=move |file| row.run((file,))
        />
        <button
            type="button"
            class="button quiet small"
            hidden=move || hidden() == 0
            on:click=move |_| *shown.write() += MORE_ROWS
        >
            {move || tf!("Show {} more", "再显示 {} 个", hidden().min(MORE_ROWS))}
        </button>
    }
}

/// `diff_path` is an API path that ends in `?` or `&`. A `planned` change has not been made yet.
#[component]
pub fn FileRow(file: ChangedFile, diff_path: String, #[prop(optional)] planned: bool) -> impl IntoView {
    let ChangedFile { path, kind, added, removed, binary } = file;
    let diff_path = StoredValue::new(format!("{diff_path}path={}", api::encode(&path)));
    let line = move || {
        let (icon, badge) = match kind {
            ChangeKind::Created if planned => (LuFilePlus, Some(t("Will come back", "将找回"))),
            ChangeKind::Deleted if planned => (LuFileMinus, Some(t("Will be deleted", "将删除"))),
            ChangeKind::Created => (LuFilePlus, Some(t("New", "新建"))),
            ChangeKind::Deleted => (LuFileMinus, Some(t("Deleted", "已删除"))),
            ChangeKind::Modified => (LuFilePen, None),
        };
        let (directory, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        view! {
            <Icon icon />
            <span class="file-path mono">
                <span class="muted truncate">{directory.to_owned()}</span>
                <span class="truncate">{name.to_owned()}</span>
            </span>
            {badge.map(|badge| view! { <span class="badge">{badge}</span> })}
            {binary.then(|| view! { <span class="badge">{t("Binary", "二进制")}</span> })}
            <Counts added removed />
        }
    };
    view! {
        <Fold class="file-row" line>
            {Loaded::new(move || diff_path.get_value()).view(|diff| view! { <DiffView diff /> }.into_any())}
        </Fold>
    }
}

#[component]
fn Counts(added: u32, removed: u32) -> impl IntoView {
    view! {
        <span class="line-counts">
            {(added > 0).then(|| view! { <span class="added">{format!("+{added}")}</span> })}
            {(removed > 0).then(|| view! { <span class="removed">{format!("−{removed}")}</span> })}
        </span>
    }
}

#[component]
pub fn DiffView(diff: FileDiff) -> impl IntoView {
    let FileDiff { html, binary, secret, modes, .. } = diff;
    let note = move || match modes {
        Some((before, after)) => {
            Some(tf!("The mode changes from {before:o} to {after:o}.", "权限从 {before:o} 变为 {after:o}。"))
        }
        None if secret => Some(tf!(
            "This file may hold secrets. It is saved encrypted, and its lines are not shown.",
            "此文件可能包含机密信息，已加密保存，不显示内容。"
        )),
        None => binary.then(|| tf!("A binary file has no lines to show.", "二进制文件无法按行显示。")),
    };
    view! {
        {move || note().map(|note| view! { <p class="hint diff-note">{note}</p> })}
        <Markup html />
    }
}
