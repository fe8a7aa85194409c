//! Suggestion chips: one-click next steps under a reply.

mod pick;
mod row;
mod settings;

use leptos::prelude::*;
use protocol::chip::Chip;

use self::pick::Picker;
use self::row::Row;
pub use self::row::risk_reason;
pub use self::settings::ChipSettings;
use crate::i18n::{t, tr};
use crate::state::{SessionState, TurnState};

/// Further chips fold into "N more".
const UNFOLDED: usize = 5;

/// Under every turn that has ended.
#[component]
pub fn Chips(session: SessionState, turn: TurnState) -> impl IntoView {
    let chips = Memo::new(move |_| session.get_visible_chips(turn));
    move || Some(chips.get()).filter(|chips| !chips.is_empty()).map(|chips| untrack(|| list(session, turn, chips)))
}

fn list(session: SessionState, turn: TurnState, chips: Vec<Chip>) -> impl IntoView {
    let next_turn = Memo::new(move |_| session.turn(turn.number + 1));
    let expanded = RwSignal::new(false);
    let (total, picker) = (chips.len(), Picker::new(session, chips));
    let shown = move || if expanded.get() { total } else { total.min(UNFOLDED) };
    Effect::new(move || {
        if next_turn.read().is_none() {
            picker.listen_for_shortcuts(shown());
        }
    });
    let fold = (total > UNFOLDED).then(|| {
        let label = move || match expanded.get() {
            true => tr("Show fewer", "收起").to_owned(),
            false => tf!("{} more", "还有 {} 条", total - UNFOLDED),
        };
        view! {
            <button
                type="button"
                class="button quiet small"
                aria-expanded=move || expanded.get().to_string()
                on:click=move |_| expanded.set(!expanded.get())
            >
                {label}
            </button>
        }
    });
    view! {
        <div class="chips" class:past=move || next_turn.read().is_some() role="group" aria-label=t("Suggestions", "建议")>
            <div class="chip-list">
                <For
                    each=move || 0..shown()
                    key=|index| *index
                    children=move |index| view! { <Row picker index next_turn /> }
                />
            </div>
            {fold}
        </div>
    }
}
