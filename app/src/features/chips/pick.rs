//! What picking a chip does, by click or by key.

use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::chip::Chip;
use protocol::prompt::NewPrompt;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

use crate::state::{AppState, PaneState, SessionState, Target, use_app, use_pane};
use crate::ui::toast;
use crate::{api, browser};

/// A second pick this soon after one that worked is a slip.
const COOLDOWN_MS: i32 = 900;
/// Browsers switch tabs on a digit with Ctrl, Alt or Cmd alone, and Option with a digit types a character.
const SHORTCUT_MODIFIERS: &str = "Control+Shift";

/// As `aria-keyshortcuts` writes it.
pub fn shortcut(index: usize) -> Option<String> {
    (index < 9).then(|| format!("{SHORTCUT_MODIFIERS}+{}", index + 1))
}

/// The chips of one turn.
#[derive(Clone, Copy)]
pub struct Picker {
    app: AppState,
    pane: PaneState,
    target: Target,
    chips: StoredValue<Vec<Chip>>,
    busy: StoredValue<bool>,
}

impl Picker {
    pub fn new(session: SessionState, chips: Vec<Chip>) -> Self {
        let target = Target::new(Some(session));
        Self { app: use_app(), pane: use_pane(), target, chips: StoredValue::new(chips), busy: StoredValue::new(false) }
    }

    pub fn chip(self, index: usize) -> Chip {
        self.chips.read_value()[index].clone()
    }

    pub fn fill_composer(self, index: usize) {
        self.pane.fill_composer(self.chip(index).prompt);
    }

    pub fn pick(self, index: usize) {
        let chip = self.chip(index);
        if chip.risk.is_some() && !chip.new_session {
            return self.fill_composer(index);
        }
        if self.busy.get_value() {
            return;
        }
        self.busy.set_value(true);
        spawn_local(async move {
            let outcome = match chip.new_session {
                true => self.hand_off(chip.prompt).await,
                false => self.target.send(&NewPrompt { text: chip.prompt, ..Default::default() }).await,
            };
            if toast::report(outcome).is_some() {
                browser::sleep(COOLDOWN_MS).await;
            }
            self.busy.try_set_value(false);
        });
    }

    /// Opens an empty session like this one, with `brief` as its draft.
    async fn hand_off(self, brief: String) -> api::Result<()> {
        let session = self.target.create_session().await?;
        self.app.drafts.get(Some(&session.id)).update(|draft| draft.text = brief);
        self.pane.open_session(&session.id);
        Ok(())
    }

    /// For the first `shown` chips, until the current owner goes away.
    pub fn listen_for_shortcuts(self, shown: usize) {
        browser::listen(&document(), "keydown", move |event| {
            let key: &KeyboardEvent = event.unchecked_ref();
            if key.ctrl_key()
                && key.shift_key()
                && !(key.alt_key() || key.meta_key() || key.repeat())
                && self.pane.owns_event(&event)
                && browser::closest(&event, "dialog").is_none()
                && let Some(digit) = key.code().strip_prefix("Digit").and_then(|digit| digit.parse().ok())
                && (1..=shown).contains(&digit)
            {
                event.prevent_default();
                self.pick(digit - 1);
            }
        });
    }
}
