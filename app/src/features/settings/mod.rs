//! The Settings dialog: one scrolling page with an index beside it.

mod general;

use icondata_lu::{
    LuBlocks, LuBookOpen, LuBot, LuChartColumn, LuClipboardList, LuMessageSquare, LuPalette, LuPlug, LuSparkles,
    LuUser, LuUsers,
};
use leptos::html;
use leptos::prelude::*;

use crate::browser;
use crate::features::chips::ChipSettings;
use crate::features::composer::ComposerSettings;
use crate::features::extensions::{McpSettings, SkillSettings};
use crate::features::survey::SurveySettings;
use crate::features::team::{AccountSettings, MemberSettings, UsageReportView};
use crate::i18n::t;
use crate::signals::set_changed;
use crate::state::use_app;
use crate::ui::listbox::{option_id, reveal_option};
use crate::ui::{Dialog, Icon};
use general::{AgentSettings, AppearanceSettings, ModelSettings};

const INDEX_ID: &str = "settings-index";
/// A section counts as current once its top is this near the top of the page.
const CURRENT_WITHIN_PX: i32 = 80;

#[component]
pub fn SettingsDialog() -> impl IntoView {
    let app = use_app();
    let mut sections = vec![
        (LuPlug, t("Models", "模型"), view! { <ModelSettings /> }.into_any()),
        (LuPalette, t("Appearance", "外观"), view! { <AppearanceSettings /> }.into_any()),
        (LuBot, t("Agent", "智能体"), view! { <AgentSettings /> }.into_any()),
        (LuSparkles, t("Suggestions", "建议"), view! { <ChipSettings /> }.into_any()),
        (LuMessageSquare, t("Composer", "输入框"), view! { <ComposerSettings /> }.into_any()),
        (LuClipboardList, t("Surveys", "问卷"), view! { <SurveySettings /> }.into_any()),
        (LuBlocks, t("MCP servers", "MCP 服务器"), view! { <McpSettings /> }.into_any()),
        (LuBookOpen, t("Skills", "技能"), view! { <SkillSettings /> }.into_any()),
        (LuChartColumn, t("Usage", "用量"), view! { <UsageReportView /> }.into_any()),
    ];
    if app.is_team.get_untracked() {
        sections.push((LuUser, t("Account", "账号"), view! { <AccountSettings /> }.into_any()));
        if app.is_admin.get_untracked() {
            sections.push((LuUsers, t("Team", "团队"), view! { <MemberSettings /> }.into_any()));
        }
    }
    let (page, current) = (NodeRef::<html::Div>::new(), RwSignal::new(0));
    let elements =
        move || page.get_untracked().map(|page| browser::find_all(&page, ":scope > section")).unwrap_or_default();
    let scrolled = move |_| {
        let top = page.get_untracked().map_or(0, |page| page.scroll_top());
        let passed = elements().iter().rposition(|section| section.offset_top() <= top + CURRENT_WITHIN_PX);
        set_changed(current, passed.unwrap_or(0));
    };
    Effect::new(move || reveal_option(INDEX_ID, current.get()));
    let (index, sections): (Vec<_>, Vec<_>) = (sections.into_iter().enumerate())
        .map(|(section_index, (icon, title, rows))| {
            let jump = move |_| elements()[section_index].scroll_into_view();
            let entry = view! {
                <button
                    type="button"
                    id=option_id(INDEX_ID, section_index)
                    class="side-row"
                    aria-current=move || (current.get() == section_index).then_some("true")
                    on:click=jump
                >
                    <Icon icon />
                    {title}
                </button>
            };
            (
                entry,
                view! {
                    <section>
                        <h3>{title}</h3>
                        {rows}
                    </section>
                },
            )
        })
        .unzip();
    view! {
        <Dialog title=t("Settings", "设置") class="settings" on_close=move || app.settings_open.set(false)>
            <div class="settings-layout">
                <div class="settings-index">{index}</div>
                <div node_ref=page class="dialog-body settings-page" on:scroll=scrolled>
                    {sections}
                </div>
            </div>
        </Dialog>
    }
}
