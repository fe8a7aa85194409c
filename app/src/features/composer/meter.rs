//! How full the model's context is, with the way to empty it.

use icondata_lu::LuFoldVertical;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::prompt::{COMPACT_COMMAND, NewPrompt};

use crate::format::tokens;
use crate::i18n::t;
use crate::state::Target;
use crate::ui::{MenuItem, Popover, toast};

const NEARLY_FULL_PERCENT: u64 = 75;

#[derive(Clone, Copy, PartialEq, Default)]
struct Fill {
    used: u64,
    window: Option<u64>,
}

impl Fill {
    fn percent(self) -> Option<u64> {
        Some((self.used * 100).checked_div(self.window?)?.min(100))
    }

    fn short(self) -> String {
        match self.percent() {
            Some(0) => "<1%".into(),
            Some(percent) => format!("{percent}%"),
            None => tokens(self.used),
        }
    }

    fn long(self) -> String {
        let used = tokens(self.used);
        match self.window.map(tokens) {
            Some(window) => tf!("{used} of {window} tokens", "已用 {used}，共 {window} token"),
            None => tf!("{used} tokens. This model's limit is not known.", "已用 {used} token，此模型的上限未知。"),
        }
    }
}

/// Appears once a request has been made.
#[component]
pub fn ContextMeter(target: Target) -> impl IntoView {
    let fill = Memo::new(move |_| {
        let turns = target.session.map(|session| session.turns.get()).unwrap_or_default();
        let latest = turns.iter().rev().map(|turn| turn.stats.get()).find(|stats| stats.context_tokens > 0);
        latest.map_or(Fill::default(), |stats| Fill {
            used: stats.context_tokens,
            window: stats.context_window.map(u64::from),
        })
    });
    let compact = move || {
        let prompt = NewPrompt { text: COMPACT_COMMAND.into(), ..Default::default() };
        spawn_local(async move { _ = toast::report(target.send(&prompt).await) });
    };
    let gauge = move |class: &'static str| {
        let percent = move || fill.get().percent();
        view! {
            <span
                class=class
                class:nearly-full={move || percent() >= Some(NEARLY_FULL_PERCENT)}
                hidden=move || percent().is_none()
                style=("--fill", move || format!("{}%", percent().unwrap_or(0)))
            ></span>
        }
    };
    let label = move || tf!("Context: {}", "上下文：{}", fill.get().short());
    // Beside the ring, a phone has room for the figure alone.
    let button = move || {
        view! {
            {gauge("context-ring")}
            <span>
                <span class:wide-only=move || fill.get().window.is_some()>{t("Context: ", "上下文：")}</span>
                {move || fill.get().short()}
            </span>
        }
    };
    view! {
        <div class="context-meter" hidden=move || fill.get().used == 0>
            <Popover label class="pill" button>
                <div class="context-summary">
                    <strong>{t("Context", "上下文")}</strong>
                    {gauge("context-bar")}
                    <span class="hint">{move || fill.get().long()}</span>
                </div>
                <hr />
                <div role="menu">
                    <MenuItem
                        icon=LuFoldVertical
                        label=t("Compact now", "立即压缩")
                        hint=t(
                            "The model carries on from a summary. You can still read everything.",
                            "模型将基于摘要继续，完整记录仍可查看。",
                        )
                        on_select=compact
                    />
                </div>
            </Popover>
        </div>
    }
}
