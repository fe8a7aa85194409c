//! The `/` commands. A new one is one more entry in [`list_commands`].

use icondata_lu::{LuCpu, LuFoldVertical, LuHistory, LuListChecks, LuSettings, LuSquarePen, LuUndo2, LuWandSparkles};
use leptos::prelude::*;
use protocol::extensions::SlashCommand;
use protocol::prompt::COMPACT_COMMAND;
use protocol::session::SessionPatch;

use super::editor::Editor;
use super::history::History;
use super::optimize::Optimizer;
use crate::features::{extensions, versions};
use crate::i18n::tr;
use crate::ui::listbox::Entry;

/// The parts of the composer that a command acts on.
#[derive(Clone, Copy)]
pub struct CommandContext {
    pub editor: Editor,
    pub history: History,
    pub optimizer: Optimizer,
}

struct Command {
    name: &'static str,
    icon: icondata_core::Icon,
    description: &'static str,
    action: Action,
}

enum Action {
    /// The server knows it, so it goes out as a prompt.
    Prompt,
    /// Runs in the page. Whatever follows the name stays as the draft.
    Page(fn(CommandContext)),
    /// The same, but it waits until some text follows the name.
    OnDraft(fn(CommandContext)),
}

/// Those that make sense here and now.
fn list_commands(editor: Editor) -> Vec<Command> {
    let settings = editor.app.settings.get_untracked();
    let has_turns = editor.target.session.is_some_and(|session| !session.turns.read_untracked().is_empty());
    let plan = match untrack(|| editor.target.options()).plan_mode {
        true => tr("Leave plan mode", "退出规划模式"),
        false => tr("Plan first, change nothing", "先规划，不做改动"),
    };
    let command = |name, icon, description, action| Some(Command { name, icon, description, action });
    let all = [
        command("/plan", LuListChecks, plan, Action::Page(toggle_plan_mode)).filter(|_| editor.is_owner),
        command("/model", LuCpu, tr("Choose the model", "选择模型"), Action::Page(open_model_picker))
            .filter(|_| editor.is_owner),
        command(
            COMPACT_COMMAND,
            LuFoldVertical,
            tr("Summarize to free up context", "总结对话以释放上下文"),
            Action::Prompt,
        )
        .filter(|_| has_turns),
        command(
            "/optimize",
            LuWandSparkles,
            tr("Rewrite the text that follows", "改写其后的文字"),
            Action::OnDraft(optimize),
        )
        .filter(|_| settings.optimize),
        command("/history", LuHistory, tr("Search earlier prompts", "搜索历史消息"), Action::Page(search_history))
            .filter(|_| settings.history),
        command(
            "/undo-restore",
            LuUndo2,
            tr("Undo the latest restore", "撤销最近一次恢复"),
            Action::Page(undo_restore),
        )
        .filter(|_| editor.is_owner && editor.target.session.is_some()),
        command("/new", LuSquarePen, tr("Start a new session", "新建会话"), Action::Page(new_session)),
        command("/settings", LuSettings, tr("Open Settings", "打开设置"), Action::Page(open_settings)),
    ];
    all.into_iter().flatten().filter(|_| settings.commands).collect()
}

fn toggle_plan_mode(CommandContext { editor, .. }: CommandContext) {
    // With a task after it, the user means to plan that task.
    let plan_mode = !editor.value().is_empty() || !editor.target.options().plan_mode;
    editor.target.change(SessionPatch { plan_mode: Some(plan_mode), ..Default::default() });
}

fn open_model_picker(context: CommandContext) {
    context.editor.open_model_picker();
}

fn optimize(context: CommandContext) {
    context.optimizer.start();
}

fn search_history(context: CommandContext) {
    context.history.searching.set(true);
}

fn undo_restore(context: CommandContext) {
    if let Some(session) = context.editor.target.session {
        versions::undo_latest_restore(context.editor.pane, session);
    }
}

fn new_session(CommandContext { editor, .. }: CommandContext) {
    if let Some(session) = editor.target.session {
        editor.app.choose_workspace(session.info.read().workspace_id.clone());
        editor.pane.open_home();
    }
}

fn open_settings(context: CommandContext) {
    context.editor.app.settings_open.set(true);
}

/// None unless `typed` is the start of a command, so that a path such as `/etc/hosts` is left alone.
/// The skills and prompt files in `library` follow the built-in commands.
pub fn complete_command(editor: Editor, library: &[SlashCommand], typed: &str) -> Option<Vec<Entry>> {
    if !typed.starts_with('/') {
        return None;
    }
    let typed = typed.to_ascii_lowercase();
    let entry = |Command { name, icon, description, .. }| Entry {
        icon,
        title: name.into(),
        detail: description.into(),
        value: name.into(),
    };
    let mut entries: Vec<Entry> = list_commands(editor).into_iter().map(entry).collect();
    for command in library.iter().filter(|_| editor.app.settings.read_untracked().commands) {
        let value = format!("/{}", command.name);
        if entries.iter().all(|entry| entry.value != value) {
            let title = format!("{value} {}", command.argument_hint).trim_end().to_owned();
            entries.push(Entry {
                icon: extensions::command_icon(command),
                title,
                detail: command.description.clone(),
                value,
            });
        }
    }
    entries.retain(|entry| entry.value.to_ascii_lowercase().starts_with(&typed));
    Some(entries).filter(|entries| !entries.is_empty())
}

pub fn is_built_in(editor: Editor, name: &str) -> bool {
    list_commands(editor).iter().any(|command| command.name == name)
}

/// False when the draft is a prompt.
pub fn run_command(context: CommandContext) -> bool {
    let text = context.editor.value();
    let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((&text, ""));
    let rest = rest.trim_start();
    match list_commands(context.editor).into_iter().find(|command| command.name == name).map(|command| command.action) {
        None => return false,
        Some(Action::Prompt) => {
            context.editor.set_text(text.trim_end());
            return false;
        }
        Some(Action::OnDraft(_)) if rest.is_empty() => {}
        Some(Action::Page(action) | Action::OnDraft(action)) => {
            context.editor.set_text(rest);
            untrack(|| action(context));
        }
    }
    true
}
