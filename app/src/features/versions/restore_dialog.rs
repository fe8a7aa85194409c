//! The preview that comes before going back. Nothing changes until it is confirmed.

use icondata_lu::LuHourglass;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::model::ModelChoice;

use super::execute::{Choices, execute_action};
use super::preview_state::PreviewState;
use super::restore_files::FilePreview;
use crate::features::models::ModelPicker;
use crate::i18n::{count, t, tr};
use crate::state::{SessionState, Target, TurnState, VersionAction, use_app, use_pane};
use crate::ui::{Dialog, Notice, Problem, Segmented, Setting, Switch};

const MAX_LISTED_TURNS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Both,
    Conversation,
    Files,
}

const SCOPES: [Scope; 3] = [Scope::Both, Scope::Conversation, Scope::Files];

fn get_title(action: &VersionAction) -> String {
    match action {
        VersionAction::Branch(_) | VersionAction::Edit(_) => tf!("Edit and rerun", "编辑并重新运行"),
        VersionAction::Rerun(_) => tf!("Rerun this turn", "重新运行这一轮"),
        VersionAction::Restore(turn) => tf!("Restore to before turn {}", "恢复到第 {} 轮之前", turn.number),
        VersionAction::Switch(_) => tf!("Switch version", "切换版本"),
        VersionAction::Undo(_) => tf!("Undo restore", "撤销恢复"),
    }
}

fn get_confirm_label(action: &VersionAction) -> &'static str {
    match action {
        VersionAction::Branch(_) | VersionAction::Edit(_) => tr("Edit", "编辑"),
        VersionAction::Rerun(_) => tr("Rerun", "重新运行"),
        VersionAction::Restore(_) => tr("Restore", "恢复"),
        VersionAction::Switch(_) => tr("Switch", "切换"),
        VersionAction::Undo(_) => tr("Undo restore", "撤销恢复"),
    }
}

#[component]
pub fn RestoreDialog(session: SessionState, action: VersionAction) -> impl IntoView {
    let (app, pane) = (use_app(), use_pane());
    let files = PreviewState::new(session, &action.goal());
    let (scope, model) = (RwSignal::new(Scope::Both), RwSignal::new(action.get_rerun_model()));
    let (working, problem) = (RwSignal::new(false), RwSignal::new(None));
    let is_undo = matches!(action, VersionAction::Undo(_));
    let action = StoredValue::new(action);
    let includes_files = Memo::new(move |_| scope.get() != Scope::Conversation);
    let restores_files = move || includes_files.get() && (is_undo || files.has_files());

    let blocked = move || match (includes_files.get(), restores_files()) {
        (true, _) if !files.is_loaded() => true,
        (_, true) => files.is_busy() || files.count_undecided() > 0,
        _ => scope.get() == Scope::Files,
    };
    let confirm = move |_| {
        let choices = Choices {
            files: restores_files().then(|| files.list_choices()),
            keep_files: !includes_files.get(),
            keep_conversation: scope.get() == Scope::Files,
            model: model.get(),
        };
        let action = action.get_value();
        working.set(true);
        spawn_local(async move {
            if let Err(error) = execute_action(app, pane, session, action, choices).await
                && working.try_set(false).is_none()
            {
                problem.set(Some(error.into()));
                files.reload();
            }
        });
    };

    let with_files = move |label: TextProp| {
        let switch = move |on| scope.set(if on { Scope::Both } else { Scope::Conversation });
        move || {
            files.has_files().then(|| view! { <Switch label=label.clone() checked=includes_files on_change=switch /> })
        }
    };
    let before_turn =
        || with_files(t("Put the files back as they were before this turn", "把文件恢复到这一轮之前").into());
    let (controls, cut) = match action.get_value() {
        VersionAction::Restore(turn) => (view! { <ScopeChoice scope /> }.into_any(), Some(turn)),
        VersionAction::Rerun(turn) => {
            ((view! { <ModelChoiceRow session model /> }, before_turn()).into_any(), Some(turn))
        }
        VersionAction::Branch(turn) | VersionAction::Edit(turn) => (before_turn().into_any(), Some(turn)),
        VersionAction::Switch(_) => (
            with_files(t("Bring the files to that version's state", "把文件切换到那个版本的状态").into()).into_any(),
            None,
        ),
        VersionAction::Undo(_) => {
            let effect = t(
                "What that restore did to the files is taken back, and you return to the version that it began in. \
                 If that is another version, the changes of this conversation's later turns go too. \
                 Other changes made since stay unless you overwrite them below.",
                "那次恢复对文件的改动将被撤回，你也会回到当时所在的版本。如果那是另一个版本，这个对话后续轮次的改动也会撤回。此后的其他改动会保留，除非你在下方选择覆盖。",
            );
            (view! { <p class="hint">{effect}</p> }.into_any(), None)
        }
    };
    let busy = move || match files.get_busy_title() {
        Some(title) => tf!(
            "A turn is running in this workspace, in “{title}”. Files can be restored once it has ended.",
            "这个工作区的会话“{title}”里有一轮正在运行，结束后才能恢复文件。"
        ),
        None => tf!(
            "A turn is running in this workspace. Files can be restored once it has ended.",
            "这个工作区里有一轮正在运行，结束后才能恢复文件。"
        ),
    };
    let files_stay = t(
        "The files stay as they are now, and so does whatever else the agent has done.",
        "文件保持现状，智能体做过的其他操作也不会撤回。",
    );
    let undecided = move || match files.count_undecided() {
        left if left > 0 && includes_files.get() => {
            Some(count(left, "file needs a choice", "files need a choice", "个文件需要你选择"))
        }
        _ => None,
    };
    let on_close = move || pane.close_restore_dialog();
    view! {
        <Dialog title=move || get_title(&action.read_value()) class="restore-dialog" on_close>
            <div class="dialog-body stack">
                <div>{controls}</div>
                {move || cut.filter(|_| scope.get() != Scope::Files).map(|turn| view! { <CutTurns session turn /> })}
                {move || (restores_files() && files.is_busy()).then(|| view! {
                    <Notice icon=LuHourglass tone="attention" message=busy />
                })}
                <Problem message=problem />
                {move || match includes_files.get() {
                    true => view! { <FilePreview state=files /> }.into_any(),
                    false => view! { <p class="hint">{files_stay}</p> }.into_any(),
                }}
            </div>
            <div class="dialog-footer">
                <span class="hint spacer">{undecided}</span>
                <button type="button" class="button" on:click=move |_| pane.close_restore_dialog()>
                    {t("Cancel", "取消")}
                </button>
                <button
                    type="button"
                    class="button primary"
                    disabled=move || working.get() || blocked()
                    on:click=confirm
                >
                    {move || get_confirm_label(&action.read_value())}
                </button>
            </div>
        </Dialog>
    }
}

#[component]
fn ScopeChoice(scope: RwSignal<Scope>) -> impl IntoView {
    let options = [t("Both", "对话和文件"), t("Conversation only", "仅对话"), t("Files only", "仅文件")];
    view! {
        <Segmented
            label=t("What to restore", "恢复范围")
            options=options.map(TextProp::from).to_vec()
            selected=Signal::derive(move || scope.get() as usize)
            on_select=move |index: usize| scope.set(SCOPES[index])
        />
    }
}

#[component]
fn ModelChoiceRow(session: SessionState, model: RwSignal<Option<ModelChoice>>) -> impl IntoView {
    let target = Target::new(Some(session));
    view! {
        <Setting label=t("Model", "模型")>
            <ModelPicker
                label=t("Model", "模型")
                value=Signal::derive(move || model.get().or_else(|| target.model()))
                on_change=move |choice| model.set(choice)
            />
        </Setting>
    }
}

#[component]
fn CutTurns(session: SessionState, turn: TurnState) -> impl IntoView {
    let listed = (turn.number..).take(MAX_LISTED_TURNS);
    let cut: Vec<TurnState> = untrack(|| listed.map_while(|number| session.turn(number)).collect());
    let total = (untrack(|| session.last_turn()).unwrap_or(turn).number + 1 - turn.number) as usize;
    let more = total - cut.len();
    let row = |turn: TurnState| {
        view! {
            <li class="row">
                <span class="question-number">{move || tf!("Turn {}", "第 {} 轮", turn.number)}</span>
                <span class="truncate">{turn.prompt.get_value()}</span>
            </li>
        }
    };
    view! {
        <section class="restore-section">
            <h3>{move || count(total, "turn is left behind", "turns are left behind", "轮对话不会带入新版本")}</h3>
            <ol class="cut-turns plain-list">
                {cut.into_iter().map(row).collect_view()}
                {(more > 0).then(|| view! { <li class="muted">{move || tf!("and {more} more", "还有 {more} 轮")}</li> })}
            </ol>
            <p class="hint">
                {move || tf!(
                    "You continue in a new version, from just before turn {}. This version stays as it is.",
                    "你将在新版本中从第 {} 轮之前继续，当前版本保持不变。",
                    turn.number,
                )}
            </p>
        </section>
    }
}
