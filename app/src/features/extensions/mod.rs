//! The Settings sections for MCP servers, and for skills and prompt files.

mod dialogs;
mod scope;
mod servers;

use icondata_lu::{LuBookOpen, LuSquareSlash};
use leptos::prelude::*;
use protocol::extensions::{SlashCommand, SlashCommands};

use self::scope::{build_workspace_path, origin_badge};
use crate::i18n::t;
use crate::state::use_app;
use crate::ui::{Icon, Loaded};
pub use servers::McpSettings;

pub fn command_icon(command: &SlashCommand) -> icondata_core::Icon {
    if command.is_skill { LuBookOpen } else { LuSquareSlash }
}

#[component]
pub fn SkillSettings() -> impl IntoView {
    let app = use_app();
    let row = |command: SlashCommand| {
        let icon = command_icon(&command);
        view! {
            <li class="extension row">
                <Icon icon />
                <span class="menu-item-text">
                    <span class="mono truncate">"/"{command.name}</span>
                    <span class="hint truncate">{command.description}</span>
                </span>
                {origin_badge(command.origin)}
            </li>
        }
    };
    Loaded::new(move || build_workspace_path(app, "commands")).view(move |SlashCommands { commands, own_folder }| {
        let hint = move || {
            tf!(
                "Put skills/NAME/SKILL.md or commands/NAME.md in the workspace's \
                 .switchback, .agents, .claude or .opencode folder, or in {own_folder}. Type / to run one.",
                "把 skills/名称/SKILL.md 或 commands/名称.md 放入工作区的 \
                 .switchback、.agents、.claude 或 .opencode 文件夹，或放入 {own_folder}。输入 / 即可运行。"
            )
        };
        view! {
            <div class="extensions">
                <p class="hint">{hint}</p>
                <ul class="plain-list card" aria-label=t("Skills and commands", "技能与命令")>
                    {commands.into_iter().map(row).collect_view()}
                </ul>
            </div>
        }
        .into_any()
    })
}
