//! Going to a turn. One that is not loaded is shown with its neighbours, in front of the transcript, so a jump
//! costs the same however far it goes.

use icondata_lu::LuArrowDown;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::turn::TurnPage;

use crate::features::transcript::TurnView;
use crate::i18n::t;
use crate::signals::set_changed;
use crate::state::{SessionState, use_pane};
use crate::ui::{Icon, toast};
use crate::{api, browser};

/// Shown on each side of the turn.
const NEIGHBOURS: u32 = 4;

#[derive(Clone, Copy)]
struct Jumper {
    session: SessionState,
    container: NodeRef<Div>,
    excerpt: RwSignal<Option<TurnPage>>,
    highlighted_turn: StoredValue<u32>,
    /// The turn that is being gone to.
    target_turn: StoredValue<u32>,
}

/// Around a session's transcript.
#[component]
pub fn Jumps(session: SessionState, children: Children) -> impl IntoView {
    let (highlighted_turn, target_turn) = (StoredValue::new(0), StoredValue::new(0));
    let jumper =
        Jumper { session, container: NodeRef::new(), excerpt: RwSignal::new(None), highlighted_turn, target_turn };
    let pending_jump = use_pane().pending_jump;
    Effect::new(move || {
        if let Some((_, turn)) = pending_jump.get().filter(|(id, _)| *id == session.id()) {
            pending_jump.set(None);
            highlighted_turn.set_value(turn);
            untrack(|| jumper.go_to_turn(turn));
        }
    });
    Effect::watch(move || session.prompted.track(), move |_, _, _| set_changed(jumper.excerpt, None), false);
    view! {
        <div node_ref=jumper.container class="jump-frame">
            {children()}
            {move || jumper.excerpt.get().map(|page| untrack(|| excerpt(jumper, page)))}
        </div>
    }
}

fn excerpt(jumper: Jumper, page: TurnPage) -> impl IntoView {
    let session = jumper.session;
    let mut turns = session.register_excerpt(page.turns);
    // The last is registered only because a turn's suggestions look at the prompt that followed.
    let next = turns.pop().map_or(1, |turn| turn.number);
    let previous = turns.first().map_or(0, |turn| turn.number - 1);
    let latest = move |_| jumper.go_to_turn(session.info.read_untracked().turns);
    view! {
        <div class="excerpt">
            <div
                class="transcript"
                role="region"
                tabindex="0"
                aria-label=t("Earlier part of the transcript", "较早的对话记录")
            >
                <div class="column">
                    <div class="older-turns" hidden=previous == 0>
                        <button type="button" class="button small" on:click=move |_| jumper.go_to_turn(previous)>
                            {t("Show earlier turns", "显示更早的轮次")}
                        </button>
                    </div>
                    {turns.into_iter().map(|turn| view! { <TurnView session turn /> }).collect_view()}
                    <div class="older-turns">
                        <button type="button" class="button small" on:click=move |_| jumper.go_to_turn(next)>
                            {t("Show later turns", "显示后面的轮次")}
                        </button>
                    </div>
                </div>
            </div>
            <button type="button" class="button small back-to-latest" on:click=latest>
                <Icon icon=LuArrowDown />
                {t("Back to the latest turn", "回到最新一轮")}
            </button>
        </div>
    }
}

impl Jumper {
    fn go_to_turn(self, turn: u32) {
        self.target_turn.set_value(turn);
        let first_loaded = self.session.turns.read_untracked().first().map_or(1, |first| first.number);
        if turn >= first_loaded {
            set_changed(self.excerpt, None);
            return self.reveal_turn(turn);
        }
        let (first, last) = (turn.saturating_sub(NEIGHBOURS).max(1), first_loaded.min(turn + NEIGHBOURS + 1));
        let path = self.session.path(&format!("turns?before={}&limit={}", last + 1, last + 1 - first));
        spawn_local(async move {
            if let Some(page) = toast::report(api::get(&path).await)
                && self.target_turn.try_get_value() == Some(turn)
            {
                self.excerpt.set(Some(page));
                self.reveal_turn(turn);
            }
        });
    }

    /// It waits for a frame, in which a new transcript goes to its end. Turns get their true heights only once they
    /// are near the screen, so it then scrolls twice.
    fn reveal_turn(self, turn: u32) {
        after_paint(move || {
            self.scroll_to_turn(turn);
            after_paint(move || self.scroll_to_turn(turn));
        });
    }

    fn scroll_to_turn(self, turn: u32) {
        let Some(container) = self.container.try_get_untracked().flatten() else { return };
        let (highlighted_turn, turn) = (self.highlighted_turn.get_value().to_string(), turn.to_string());
        for element in browser::find_all(&container, ".turn") {
            let number = element.get_attribute("data-turn").unwrap_or_default();
            _ = element.set_attribute("aria-current", if number == highlighted_turn { "location" } else { "false" });
            if number == turn {
                element.set_tab_index(-1);
                _ = element.focus();
                element.scroll_into_view();
            }
        }
    }
}

fn after_paint(run: impl FnOnce() + 'static) {
    request_animation_frame(move || set_timeout(run, std::time::Duration::ZERO));
}
