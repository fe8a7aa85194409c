//! What the palette can do besides finding things.

use icondata_lu::{
    LuArchive, LuChartGantt, LuCompass, LuFolderPlus, LuKeyboard, LuLanguages, LuMoon, LuSettings, LuSquarePen, LuSun,
    LuSunMoon,
};
use leptos::prelude::*;
use protocol::team::Role;

use crate::features::home::start_tour;
use crate::features::session::set_archived;
use crate::i18n::{Language, language, set_language, tr};
use crate::state::{AppState, Overlay};
use crate::theme;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    NewSession,
    Timeline,
    Archive,
    Settings,
    Shortcuts,
    AddWorkspace,
    Tour,
    Theme(&'static str),
    SwitchLanguage,
}

const ALL: [(Action, icondata_core::Icon, &str, &str); 11] = [
    (Action::NewSession, LuSquarePen, "New session", "新会话"),
    (Action::Timeline, LuChartGantt, "Show the timeline", "查看时间线"),
    (Action::Archive, LuArchive, "Archive this session", "归档当前会话"),
    (Action::Settings, LuSettings, "Settings", "设置"),
    (Action::Shortcuts, LuKeyboard, "Keyboard shortcuts", "键盘快捷键"),
    (Action::AddWorkspace, LuFolderPlus, "Add workspace", "添加工作区"),
    (Action::Tour, LuCompass, "Guided tour", "导览"),
    (Action::Theme("light"), LuSun, "Theme: light", "主题：浅色"),
    (Action::Theme("dark"), LuMoon, "Theme: dark", "主题：深色"),
    (Action::Theme("system"), LuSunMoon, "Theme: follow the system", "主题：跟随系统"),
    (Action::SwitchLanguage, LuLanguages, "Language: 中文", "语言：English"),
];

/// The available actions whose name in either language `matches`, each with its icon and name.
pub fn find_actions(app: AppState, matches: impl Fn(&str) -> bool) -> Vec<(Action, icondata_core::Icon, &'static str)> {
    ALL.into_iter()
        .filter(|&(action, _, english, chinese)| action.is_available(app) && (matches(english) || matches(chinese)))
        .map(|(action, icon, english, chinese)| (action, icon, tr(english, chinese)))
        .collect()
}

impl Action {
    fn is_available(self, app: AppState) -> bool {
        match self {
            Self::Timeline => app.panes.active().session_id.read().is_some(),
            Self::Archive => {
                app.active_session().is_some_and(|session| !session.archived && app.get_role(&session) == Role::Owner)
            }
            _ => true,
        }
    }

    pub fn run(self, app: AppState) {
        let pane = untrack(|| app.panes.active());
        match self {
            Self::NewSession => app.main_pane.open_home(),
            Self::Timeline => pane.timeline_open.set(true),
            Self::Archive => pane.session_id.get_untracked().into_iter().for_each(|id| set_archived(app, id, true)),
            Self::Settings => app.settings_open.set(true),
            Self::Shortcuts => app.overlay.set(Some(Overlay::Shortcuts)),
            Self::AddWorkspace => app.overlay.set(Some(Overlay::AddWorkspace)),
            Self::Tour => start_tour(app),
            Self::Theme(name) => theme::choose(name),
            Self::SwitchLanguage => {
                set_language(if language() == Language::English { Language::Chinese } else { Language::English });
            }
        }
    }
}
