//! The ghost text after a reply: the recommended safe chip, or a model's guess.

use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::assist::Prediction;
use protocol::settings::PredictionSource;
use protocol::turn::TurnStatus;

use super::editor::Editor;
use crate::state::{SessionState, TurnState};
use crate::{api, browser};

#[derive(Clone, Copy)]
pub struct Predictor {
    editor: Editor,
    current: RwSignal<Option<String>>,
    /// What the prediction would add to the text in the box.
    pub rest: Memo<Option<String>>,
}

impl Predictor {
    pub fn new(editor: Editor) -> Self {
        let current: RwSignal<Option<String>> = RwSignal::default();
        let rest = Memo::new(move |_| {
            let rest = strip_typed_prefix(current.read().as_ref()?, &editor.text.read())?.to_owned();
            (!rest.is_empty()).then_some(rest)
        });
        let predictor = Self { editor, current, rest };
        if let Some(session) = editor.target.session {
            predictor.follow(session);
        }
        predictor
    }

    fn follow(self, session: SessionState) {
        let subject = Memo::new(move |_| {
            let turn = session.last_turn().filter(|turn| turn.status.get() == TurnStatus::Completed)?;
            Some((turn, self.editor.app.settings.read().prediction))
        });
        // A memo, so that a change elsewhere in the session does not bring back what was dismissed.
        let chip = Memo::new(move |_| find_recommended_prompt(session, subject.get()?.0));
        let shown_earlier = self.editor.app.shown_predictions.get_value();
        Effect::new(move || {
            self.current.set(None);
            let Some((turn, source)) = subject.get() else { return };
            match source {
                _ if shown_earlier.contains(&(session.id(), turn.number)) => {}
                PredictionSource::Off => {}
                PredictionSource::Chip => self.show(session, turn.number, chip.get()),
                PredictionSource::Model => {
                    spawn_local(self.request_prediction(session, turn.number, StoredValue::new(())))
                }
            }
        });
    }

    fn show(self, session: SessionState, turn: u32, text: Option<String>) {
        if text.is_some() {
            self.editor.app.shown_predictions.update_value(|shown| {
                shown.retain(|(id, _)| *id != session.id());
                shown.push((session.id(), turn));
            });
        }
        self.current.set(text);
    }

    /// `request_guard` is disposed once there is something newer to predict, or nothing.
    async fn request_prediction(self, session: SessionState, turn: u32, request_guard: StoredValue<()>) {
        let answer = api::post(&session.path(&format!("turns/{turn}/prediction")), &api::Empty {}).await;
        let Ok(Prediction { text, lifetime_ms }) = answer else { return };
        if !request_guard.is_disposed() {
            self.show(session, turn, text);
            browser::sleep(lifetime_ms as i32).await;
        }
        if !request_guard.is_disposed() {
            self.current.set(None);
        }
    }

    pub fn accept(self) {
        if let Some(text) = self.current.get_untracked() {
            self.editor.replace_range(0..self.editor.value().len(), &text);
        }
    }

    pub fn drop_unless_matching(self) {
        if self
            .current
            .read_untracked()
            .as_ref()
            .is_some_and(|text| strip_typed_prefix(text, &self.editor.value()).is_none())
        {
            self.dismiss();
        }
    }

    pub fn dismiss(self) {
        self.current.set(None);
    }
}

fn find_recommended_prompt(session: SessionState, turn: TurnState) -> Option<String> {
    let mut chips = session.get_visible_chips(turn).into_iter();
    chips.find(|chip| chip.recommended && chip.risk.is_none() && !chip.new_session).map(|chip| chip.prompt)
}

/// What is left of `prediction`, if `typed` is how it starts.
fn strip_typed_prefix<'a>(prediction: &'a str, typed: &str) -> Option<&'a str> {
    let (start, rest) = prediction.split_at_checked(typed.len())?;
    start.eq_ignore_ascii_case(typed).then_some(rest)
}
