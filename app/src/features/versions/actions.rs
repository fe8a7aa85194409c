//! The buttons of an ended turn: under its prompt, and under its reply.

use icondata_lu::{
    LuChevronLeft, LuChevronRight, LuEllipsis, LuGitBranch, LuHistory, LuPencil, LuRefreshCw, LuShuffle,
};
use ids::SessionId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::team::Role;
use protocol::turn::TurnStatus;

use super::execute::{Choices, discards_file_changes, execute_action};
use crate::features::team::ForkDialog;
use crate::i18n::t;
use crate::state::{SessionState, TurnState, VersionAction, use_app, use_pane};
use crate::ui::{CopyButton, Icon, IconButton, Menu, MenuItem, toast};

/// Its space is reserved while the turn runs, so that the reply does not move when the turn ends.
#[component]
pub fn PromptActions(session: SessionState, turn: TurnState) -> impl IntoView {
    let pane = use_pane();
    (untrack(|| session.role()) == Role::Owner).then(|| {
        view! {
            <div class="prompt-actions" class:pending=move || !turn.has_ended()>
                <IconButton
                    icon=LuHistory
                    class="small named"
                    label=t("Restore to here", "恢复到这里")
                    on_click=move || pane.propose_action(VersionAction::Restore(turn))
                />
            </div>
        }
    })
}

/// They share a wrapping flex row with the turn's figures, which come after them.
#[component]
pub fn TurnActions(session: SessionState, turn: TurnState) -> impl IntoView {
    if untrack(|| session.role()) == Role::Owner {
        return view! { <OwnActions session turn /> }.into_any();
    }
    let forking = RwSignal::new(false);
    let before_turn = turn.number + 1;
    view! {
        <CopyButton label=t("Copy", "复制") content=move || turn.reply.get() />
        <IconButton icon=LuGitBranch class="small named" label=t("Branch", "分支") on_click=move || forking.set(true) />
        {move || forking.get().then(|| view! {
            <ForkDialog session before_turn on_close=move || forking.set(false) />
        })}
    }
    .into_any()
}

#[component]
fn OwnActions(session: SessionState, turn: TurnState) -> impl IntoView {
    let (app, pane) = (use_app(), use_pane());
    let working = StoredValue::new(false);
    // With no files at stake there is nothing to preview.
    let start_action = move |action: VersionAction| {
        if !matches!(action, VersionAction::Branch(_)) && discards_file_changes(session, turn) {
            return pane.propose_action(action);
        }
        if !std::mem::replace(&mut *working.write_value(), true) {
            spawn_local(async move {
                toast::report(execute_action(app, pane, session, action, Choices::default()).await);
                working.try_set_value(false);
            });
        }
    };
    let retry = (turn.status.get_untracked() == TurnStatus::Failed).then(|| {
        view! {
            <button type="button" class="button small" on:click=move |_| start_action(VersionAction::Rerun(turn))>
                <Icon icon=LuRefreshCw />
                {t("Retry", "重试")}
            </button>
        }
    });
    view! {
        {retry}
        <Switcher session turn />
        <CopyButton label=t("Copy", "复制") content=move || turn.reply.get() />
        <IconButton
            icon=LuPencil
            class="small named"
            label=t("Edit", "编辑")
            on_click=move || start_action(VersionAction::Edit(turn))
        />
        <IconButton
            icon=LuRefreshCw
            class="small named"
            label=t("Rerun", "重新运行")
            on_click=move || start_action(VersionAction::Rerun(turn))
        />
        <Menu class="icon-button small" label=t("More actions", "更多操作") button=|| view! { <Icon icon=LuEllipsis /> }>
            <MenuItem
                icon=LuShuffle
                label=t("Try another model", "换个模型再试")
                hint=t("Rerun this turn with a model of your choice", "选一个模型，重新运行这一轮")
                on_select=move || pane.propose_action(VersionAction::Rerun(turn))
            />
            <MenuItem
                icon=LuGitBranch
                label=t("Branch", "分支")
                hint=t("Go on from this turn in a new version", "在新版本中从这一轮之后继续")
                on_select=move || start_action(VersionAction::Branch(turn))
            />
        </Menu>
    }
}

/// ‹ 2/3 ›
#[component]
fn Switcher(session: SessionState, turn: TurnState) -> impl IntoView {
    let pane = use_pane();
    let versions = Memo::new(move |_| {
        let tree = pane.fork_tree.read();
        let versions = tree.versions(tree.find(&session.id())?, turn.number)?;
        Some((Vec::from_iter(versions.members.iter().map(|&member| tree.members[member].id.clone())), versions.current))
    });
    move || {
        versions.get().map(|(ids, current)| {
            let step = |icon, label: TextProp, to: Option<&SessionId>| {
                let to = to.cloned();
                view! {
                    <IconButton
                        icon
                        label
                        class="small"
                        disabled=to.is_none()
                        on_click=move || to.iter().for_each(|id| pane.jump_to_turn(id.clone(), turn.number))
                    />
                }
            };
            let previous = current.checked_sub(1).and_then(|at| ids.get(at));
            view! {
                <div class="switcher" role="group" aria-label=t("Versions of this turn", "这一轮的版本")>
                    {step(LuChevronLeft, t("Previous version", "上一个版本").into(), previous)}
                    <span>{format!("{}/{}", current + 1, ids.len())}</span>
                    {step(LuChevronRight, t("Next version", "下一个版本").into(), ids.get(current + 1))}
                </div>
            }
        })
    }
}
