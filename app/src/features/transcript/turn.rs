//! One turn, top to bottom.

use icondata_lu::{LuCornerDownRight, LuFoldVertical};
use leptos::prelude::*;
use protocol::prompt::NewPrompt;
use protocol::settings::User;

use super::ending::{CutOff, Ending, Figures, PromptCut, RetryNotice};
use super::steps::{Progress, Steps};
use super::todos::Todos;
use crate::features::approval::ApprovalCard;
use crate::features::changes::TurnChanges;
use crate::features::chips::Chips;
use crate::features::survey::SurveyCard;
use crate::features::versions::{PromptActions, TurnActions};
use crate::i18n::t;
use crate::state::{ItemKind, ItemState, SessionState, TurnState, use_app};
use crate::ui::{Fold, Icon, Markup, Prompt};

/// An old turn that is further than this from the one being read keeps only its height.
const DRAWN_WITHIN_TURNS: u32 = 50;

#[component]
pub fn TurnView(
    session: SessionState,
    turn: TurnState,
    #[prop(optional)] reading: Option<RwSignal<Option<u32>>>,
) -> impl IntoView {
    let number = turn.number;
    // A turn that is no longer the last, or is old, stops following the list.
    let is_last = move || untrack(|| session.last_turn()) == Some(turn) && session.last_turn() == Some(turn);
    let is_old = move || {
        let is_old = || session.last_turn().is_some_and(|last| last.number > number + u32::from(last.has_ended()));
        untrack(is_old) || is_old()
    };
    let distance = move || Some(reading?.get()?.abs_diff(number));
    let is_far = Memo::new(move |_| distance() > Some(DRAWN_WITHIN_TURNS) && is_old());
    view! {
        <article
            class="turn"
            class:last=is_last
            class:old=is_old
            class:far=is_far
            data-turn=number
            aria-label=move || tf!("Turn {number}", "第 {number} 轮")
        >
            {move || (!is_far.get()).then(|| view! { <Contents session turn /> })}
        </article>
    }
}

#[component]
fn Contents(session: SessionState, turn: TurnState) -> impl IntoView {
    // The fold stands where the first step did, so it never pushes down text that is already there.
    let shown = move || {
        let mut steps = 0;
        let mut items = turn.items.get();
        items.retain(|item| {
            steps += usize::from(item.is_step());
            !item.is_step() || steps == 1
        });
        items
    };
    let fold_is_last = Memo::new(move |_| shown().last().is_some_and(ItemState::is_step));
    let ended = Memo::new(move |_| turn.has_ended());
    let item = move |item: ItemState| match item.kind {
        ItemKind::Thinking(_) | ItemKind::Call(_) => view! { <Steps session turn is_last=fold_is_last /> }.into_any(),
        ItemKind::Text(text) => text.view().into_any(),
        ItemKind::Survey { survey, outcome } => view! { <SurveyCard session survey outcome /> }.into_any(),
        ItemKind::Approval { approval, verdict } => view! { <ApprovalCard session turn approval verdict /> }.into_any(),
        ItemKind::Steer(steer) => {
            let (NewPrompt { text, attachments, .. }, author) = steer.get_value();
            view! {
                <div class="steer">
                    <span class="row hint">
                        <Icon icon=LuCornerDownRight />
                        {t("Steered", "中途引导")}
                    </span>
                    <Author session author />
                    <Prompt text attachments />
                </div>
            }
            .into_any()
        }
        ItemKind::Compaction(summary) => {
            let label = t("Earlier conversation summarized", "已总结此前的对话");
            view! {
                <Fold
                    class="compaction"
                    line=move || {
                        view! {
                            <Icon icon=LuFoldVertical />
                            <span>{label}</span>
                        }
                    }
                >
                    <Markup html=summary.get_value() />
                </Fold>
            }
            .into_any()
        }
        ItemKind::CutOff => view! { <CutOff session turn /> }.into_any(),
    };
    let footer = move || {
        view! {
            <div class="turn-footer">
                <TurnActions session turn />
                <Figures turn />
            </div>
        }
    };
    view! {
        <Author session author=turn.author.get_value() />
        <Prompt text=turn.prompt.get_value() attachments=turn.attachments.get_value() />
        <PromptActions session turn />
        <For each=shown key=|item| item.key children=item />
        {move || (!ended.get()).then(|| view! { <Progress turn in_fold=fold_is_last /> })}
        <Todos turn />
        {move || turn.retry.get().map(|retry| view! { <RetryNotice retry /> })}
        {move || ended.get().then(|| view! { <Ending session turn /> })}
        <PromptCut turn />
        <TurnChanges session turn />
        <Chips session turn />
        {move || ended.get().then(footer)}
    }
}

/// Named in a shared session, and wherever it is someone else.
#[component]
fn Author(session: SessionState, author: User) -> impl IntoView {
    let is_mine = use_app().user.read_untracked().as_ref().is_some_and(|user| user.id == author.id);
    let is_named = Memo::new(move |_| !is_mine || session.info.read().sharing.is_some());
    move || is_named.get().then(|| view! { <p class="turn-author hint">{author.name.clone()}</p> })
}
