//! The choices for a conflicting file: as a whole, or per hunk.

use icondata_lu::LuTriangleAlert;
use leptos::prelude::*;
use protocol::files::ChangeKind;
use protocol::restore::{Conflict, ConflictHunk, PreviewFile};

use super::preview_state::PreviewState;
use crate::browser;
use crate::i18n::{t, tr};
use crate::ui::Icon;

fn explain_conflict(file: &PreviewFile) -> &'static str {
    match file.conflict {
        _ if !file.hunks.is_empty() => tr(
            "You or another session changed the same lines. Choose for each overlap below, and the rest is merged. \
             Keep and Overwrite apply to the whole file.",
            "你或其他会话改过相同的行。在下方逐处选择，其余部分会自动合并。“保留”和“覆盖”针对整个文件。",
        ),
        Some(Conflict::Since) | None => {
            tr("You or another session have changed this file since.", "此后你或其他会话改过这个文件。")
        }
        Some(Conflict::InBetween) => tr(
            "You or another session changed this file between the agent's edits.",
            "在智能体的两次改动之间，你或其他会话改过这个文件。",
        ),
        Some(Conflict::Unattributed) => tr("This change may be yours.", "这处改动可能是你做的。"),
        Some(Conflict::Blocked) => {
            tr("Other files are in its way, so it cannot be restored.", "有其他文件占了它的位置，无法恢复。")
        }
        Some(Conflict::Unsavable) => tr(
            "It is now too large or unreadable to be saved first, so it cannot be restored.",
            "它现在太大或无法读取，不能先备份，因此无法恢复。",
        ),
        Some(Conflict::Expired) => {
            tr("Its checkpoint has expired, so it cannot be restored.", "它的检查点已过期，无法恢复。")
        }
    }
}

#[component]
pub fn ConflictChoice(state: PreviewState, file: PreviewFile) -> impl IntoView {
    let (conflict, path, group) = (file.conflict, file.change.path.clone(), browser::unique_id());
    let overwrite_label = match (file.change.kind, conflict) {
        (ChangeKind::Deleted, _) => t("Delete", "删除"),
        (_, Some(Conflict::Unattributed)) => t("Restore", "恢复"),
        _ => t("Overwrite", "覆盖"),
    };
    let (hunks, file) = (file.hunks.clone(), StoredValue::new(file));
    let render_option = |overwrite: bool, label| {
        view! {
            <label>
                <input
                    type="radio"
                    name=group.clone()
                    prop:checked=move || state.get_file_choice(&file.read_value()) == Some(overwrite)
                    on:change=move |_| state.choose_file(&file.read_value(), overwrite)
                />
                {label}
            </label>
        }
    };
    view! {
        <div
            class="conflict"
            class:decided=move || state.is_decided(&file.read_value())
            class:kept=move || state.get_file_choice(&file.read_value()) == Some(false)
        >
            <Icon icon=LuTriangleAlert />
            <span class="notice-text">{move || explain_conflict(&file.read_value())}</span>
            <div class="segmented" role="radiogroup" aria-label=path>
                {render_option(false, t("Keep", "保留"))}
                {conflict.is_some_and(Conflict::can_overwrite).then(|| render_option(true, overwrite_label))}
            </div>
            {hunks.into_iter().map(|hunk| view! { <HunkChoice state file hunk /> }).collect_view()}
        </div>
    }
}

#[component]
fn HunkChoice(state: PreviewState, file: StoredValue<PreviewFile>, hunk: ConflictHunk) -> impl IntoView {
    let ConflictHunk { id, line_number, context_before, kept, restored, context_after } = hunk;
    let (id, group) = (StoredValue::new(id), browser::unique_id());
    let render_side = |overwrite: bool, label, lines: String| {
        let is_checked = move || state.get_hunk_choice(&file.read_value(), &id.read_value()) == Some(overwrite);
        view! {
            <label class="hunk-side">
                <span class="row">
                    <input
                        type="radio"
                        name=group.clone()
                        prop:checked=is_checked
                        on:change=move |_| state.choose_hunk(&file.read_value(), id.get_value(), overwrite)
                    />
                    {label}
                </span>
                <span class="hunk-lines mono">
                    <span class="muted">{context_before.clone()}</span>
                    {match lines.is_empty() {
                        true => view! { <em>{t("No lines", "没有内容")}</em> }.into_any(),
                        false => view! { <mark>{lines}</mark> }.into_any(),
                    }}
                    <span class="muted">{context_after.clone()}</span>
                </span>
            </label>
        }
    };
    let title = move || tf!("Line {line_number}", "第 {line_number} 行");
    view! {
        <div class="hunk" role="radiogroup" aria-label=title>
            <span class="hunk-title">{title}</span>
            {render_side(false, t("Keep the edit", "保留改动"), kept)}
            {render_side(true, t("Restore these lines", "恢复这些行"), restored)}
        </div>
    }
}
