//! Surveys and their answers.
//!
//! The model writes the Markdown fields. The server fills each `*_html` field on the way to the page: block markup
//! for questions, descriptions and compare texts, inline markup for the rest and for everything in a grid.

use std::collections::HashMap;

use ids::InputRequestId;

use crate::apply;
use crate::html::Html;
use crate::messages::{self, Message};

#[apply(wire)]
pub struct Survey {
    pub id: InputRequestId,
    pub mode: SurveyMode,
    pub questions: Vec<Question>,
    pub expires_at: i64,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum SurveyMode {
    Compact,
    Inline,
    Overlay,
    Grid,
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum QuestionKind {
    Single,
    Multi,
    Boolean,
    Compare,
    Open,
}

#[apply(wire)]
pub struct Question {
    pub id: String,
    pub kind: QuestionKind,
    pub question: String,
    pub header: Option<String>,
    /// What can be selected. A boolean has `yes` and `no`, a compare `left` and `right`, an open question none.
    pub options: Vec<Choice>,
    #[serde(default, skip_serializing_if = "Html::is_empty")]
    pub question_html: Html,
    #[serde(default, skip_serializing_if = "Html::is_empty")]
    pub header_html: Html,
}

#[apply(wire)]
pub struct Choice {
    /// What `selected` holds when this is chosen: the label exactly as the model wrote it.
    pub label: String,
    /// What is shown: the label without its "(recommended)", or a compare side's title. Empty for yes and no.
    pub title: String,
    pub description: Option<String>,
    pub recommended: bool,
    #[serde(default, skip_serializing_if = "Html::is_empty")]
    pub title_html: Html,
    #[serde(default, skip_serializing_if = "Html::is_empty")]
    pub description_html: Html,
}

#[apply(wire)]
#[derive(Default)]
pub struct Answer {
    pub id: String,
    #[serde(default)]
    pub selected: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub custom: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
}

#[apply(wire)]
pub struct Submission {
    pub survey_id: InputRequestId,
    #[serde(default)]
    pub answers: Vec<Answer>,
    /// Decline the survey. The model is told.
    #[serde(default)]
    pub cancel: bool,
}

#[apply(wire)]
pub enum SurveyOutcome {
    /// One answer per question, in question order.
    Answered(Vec<Answer>),
    Cancelled,
    TimedOut,
    /// The turn ended first.
    Released,
}

/// The longest text that one answer may hold, in bytes.
pub const MAX_CUSTOM_BYTES: usize = 100_000;

impl Survey {
    /// Checks `answers` against the questions, and returns one for each in question order.
    /// A question with nothing selected or typed is skipped.
    pub fn check(&self, answers: Vec<Answer>) -> Result<Vec<Answer>, Message> {
        let mut given: HashMap<&str, Option<Answer>> =
            self.questions.iter().map(|question| (question.id.as_str(), None)).collect();
        for answer in answers {
            match given.get_mut(answer.id.as_str()) {
                Some(place @ None) => *place = Some(answer),
                _ => return Err(messages::answer_unexpected(answer.id)),
            }
        }
        let mut answer_to = |question: &Question| given.remove(question.id.as_str()).flatten().unwrap_or_default();
        self.questions.iter().map(|question| question.check(answer_to(question))).collect()
    }
}

impl Question {
    fn check(&self, mut answer: Answer) -> Result<Answer, Message> {
        let id = self.id.clone();
        let mut chosen = vec![false; self.options.len()];
        answer.selected.sort_unstable();
        answer.selected.dedup();
        for selected in &answer.selected {
            // A label may also be given as it is shown, without its "(recommended)".
            let exact = self.options.iter().position(|option| option.label == *selected);
            let shown = || {
                self.options.iter().position(|option| {
                    option.label.contains(&option.title) && option.recommended && option.title == *selected
                })
            };
            chosen[exact.or_else(shown).ok_or_else(|| messages::option_unknown(selected, &id))?] = true;
        }
        let selected: Vec<String> = self
            .options
            .iter()
            .zip(chosen)
            .filter(|(_, chosen)| *chosen)
            .map(|(option, _)| option.label.clone())
            .collect();
        let custom = answer.custom.filter(|text| !text.trim().is_empty());
        if selected.len() > 1 && self.kind != QuestionKind::Multi {
            return Err(messages::single_option_required(id));
        }
        if custom.as_ref().is_some_and(|text| text.len() > MAX_CUSTOM_BYTES) {
            return Err(messages::answer_too_long(id, MAX_CUSTOM_BYTES));
        }
        if answer.skipped || (selected.is_empty() && custom.is_none()) {
            return Ok(Answer { id, skipped: true, ..Answer::default() });
        }
        Ok(Answer { id, selected, custom, skipped: false })
    }
}
