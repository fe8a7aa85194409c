//! A session as bars of model, tool and waiting time.

mod detail;
mod turn;

use icondata_lu::LuChartGantt;
use ids::SessionId;
use leptos::prelude::*;
use protocol::timeline::Timeline;

use self::turn::{Legend, TurnRow};
use crate::i18n::t;
use crate::signals::set_changed;
use crate::state::{SessionState, use_pane};
use crate::ui::{Dialog, IconButton, Loaded};

const TURNS_PER_PAGE: u32 = 20;

/// In the session's header. It also hosts the dialog.
#[component]
pub fn TimelineButton(session: SessionState) -> impl IntoView {
    let open = use_pane().timeline_open;
    on_cleanup(move || set_changed(open, false));
    let progress = Signal::derive(move || {
        if let Some(turn) = session.last_turn() {
            turn.status.track();
            turn.stats.track();
        }
    });
    let dialog = move || {
        view! {
            <Dialog title=t("Timeline", "时间线") class="timeline" on_close=move || set_changed(open, false)>
                <div class="dialog-body" tabindex="0">{pages(session.id(), progress)}</div>
            </Dialog>
        }
    };
    view! {
        <IconButton icon=LuChartGantt label=t("Timeline", "时间线") on_click=move || open.set(true) />
        {move || open.get().then(|| untrack(dialog))}
    }
}

/// One page of turns at a time. The newest page loads again whenever `progress` changes.
fn pages(session_id: SessionId, progress: Signal<()>) -> AnyView {
    let session_id = StoredValue::new(session_id);
    // Where each page ends, from the second newest to the one on screen.
    let ends = RwSignal::new(Vec::<u32>::new());
    let timeline = Loaded::<Timeline>::new(move || {
        let before = ends.read().last().map(|before| format!("&before={before}"));
        if before.is_none() {
            progress.get();
        }
        format!("sessions/{}/timeline?limit={TURNS_PER_PAGE}{}", session_id.get_value(), before.unwrap_or_default())
    });
    let turns = Memo::new(move |_| timeline.get().map(|timeline| timeline.turns).unwrap_or_default());
    let first = move || turns.read().first().map_or(1, |turn| turn.number);
    let earlier = move |_| {
        let before = untrack(first);
        if ends.read_untracked().last() != Some(&before) {
            ends.write().push(before);
        }
    };
    let subagent_timeline = |session_id| pages(session_id, Signal::stored(()));
    let is_empty = move || timeline.get().is_some_and(|timeline| timeline.turns.is_empty());
    view! {
        <div class="timeline-top row">
            <Legend turns />
            <div class="row" hidden=move || first() == 1 && ends.read().is_empty()>
                <button type="button" class="button small" disabled=move || first() == 1 on:click=earlier>
                    {t("Earlier", "更早")}
                </button>
                <button
                    type="button"
                    class="button small"
                    disabled=move || ends.read().is_empty()
                    on:click=move |_| _ = ends.write().pop()
                >
                    {t("Later", "更晚")}
                </button>
            </div>
        </div>
        {timeline.status()}
        <p class="empty" hidden=move || !is_empty()>{t("No turns yet.", "还没有对话。")}</p>
        <For
            each={move || turns.read().iter().map(|turn| turn.number).collect::<Vec<_>>()}
            key=|number| *number
            children=move |number| view! { <TurnRow session_id turns number subagent_timeline /> }
        />
    }
    .into_any()
}
