//! The sheet of keyboard shortcuts.

use leptos::prelude::*;

use super::command_key::get_command_key_label;
use crate::i18n::t;
use crate::state::use_app;
use crate::ui::Dialog;

/// Keys with spaces between, and what they do in English and in Chinese. `Mod` is Ctrl or ⌘.
type Shortcut = (&'static str, &'static str, &'static str);

const GROUPS: [(&str, &str, &[Shortcut]); 4] = [
    (
        "Anywhere",
        "全局",
        &[
            ("Mod K", "Search sessions, messages and actions", "搜索会话、消息和操作"),
            ("Mod /", "Show these shortcuts", "显示快捷键"),
            ("Ctrl Shift 1–9", "Pick a suggestion", "选择一条建议"),
            ("Alt R", "Search earlier prompts", "搜索历史消息"),
            ("Esc", "Close a dialog, a menu or the drawer", "关闭对话框、菜单或侧边栏"),
        ],
    ),
    (
        "Writing",
        "输入",
        &[
            ("Enter", "Send, or queue during a turn", "发送；运行中则排队"),
            ("Mod Enter", "Send, or steer during a turn", "发送；运行中则用于引导"),
            ("Shift Enter", "New line", "换行"),
            ("@", "Refer to a file", "引用文件"),
            ("/", "Pick a command", "选择命令"),
            ("Tab", "Accept the prediction or the selected item", "采用预测或选中的条目"),
            ("↑ ↓", "Walk through sent prompts", "浏览已发送的消息"),
            ("Ctrl R", "Search earlier prompts", "搜索历史消息"),
            ("Mod Z", "Undo Optimize", "撤销优化"),
            (
                "Esc",
                "Close the list, return to the draft, cancel Optimize or clear the prediction",
                "关闭列表、回到草稿、取消优化或清除预测",
            ),
        ],
    ),
    (
        "Surveys",
        "问卷",
        &[
            ("1–9", "Pick an option", "选择选项"),
            ("Enter", "Submit once all are answered", "全部答完后提交"),
            ("Mod Enter", "Submit, also from a text field", "提交（在文本框中也可用）"),
        ],
    ),
    ("Lists and menus", "列表和菜单", &[("↑ ↓", "Move", "移动"), ("Enter", "Choose", "选择")]),
];

#[component]
pub fn ShortcutSheet() -> impl IntoView {
    let overlay = use_app().overlay;
    let row = |&(keys, english, chinese): &Shortcut| {
        let keys =
            keys.split(' ').map(|key| view! { <kbd>{if key == "Mod" { get_command_key_label() } else { key }}</kbd> });
        view! {
            <div class="row">
                <dt class="spacer">{t(english, chinese)}</dt>
                <dd>{keys.collect_view()}</dd>
            </div>
        }
    };
    let group = move |(english, chinese, shortcuts): (&'static str, &'static str, &[Shortcut])| {
        view! {
            <section>
                <h3>{t(english, chinese)}</h3>
                <dl>{shortcuts.iter().map(row).collect_view()}</dl>
            </section>
        }
    };
    view! {
        <Dialog title=t("Keyboard shortcuts", "键盘快捷键") class="shortcuts" on_close=move || overlay.set(None)>
            <div class="dialog-body" tabindex="0">
                <div class="shortcut-groups">{GROUPS.into_iter().map(group).collect_view()}</div>
            </div>
        </Dialog>
    }
}
