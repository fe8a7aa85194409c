//! The answers so far. Each has its own signal, and all are kept in local storage until the survey is settled.

use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::survey::{Answer, Question, QuestionKind, Submission, Survey, SurveyMode};

use crate::state::SessionState;
use crate::{api, browser};

#[derive(Clone, Copy)]
pub struct Form {
    pub session: SessionState,
    pub survey: StoredValue<Survey>,
    /// In question order. A skipped one keeps what it had, for Restore.
    answers: StoredValue<Vec<RwSignal<Answer>>>,
    pub sending: RwSignal<bool>,
    pub problem: RwSignal<Option<TextProp>>,
}

pub fn is_answered(answer: &Answer) -> bool {
    !answer.skipped
        && (!answer.selected.is_empty() || answer.custom.as_ref().is_some_and(|text| !text.trim().is_empty()))
}

impl Form {
    pub fn new(session: SessionState, survey: StoredValue<Survey>) -> Self {
        let form = Self {
            session,
            survey,
            answers: StoredValue::default(),
            sending: RwSignal::default(),
            problem: RwSignal::default(),
        };
        let mut saved = browser::load::<Vec<Answer>>(&form.storage_key()).unwrap_or_default().into_iter();
        let answer =
            |question: &Question| RwSignal::new(Answer { id: question.id.clone(), ..saved.next().unwrap_or_default() });
        form.answers.set_value(survey.read_value().questions.iter().map(answer).collect());
        form
    }

    pub fn mode(self) -> SurveyMode {
        self.survey.read_value().mode
    }

    pub fn len(self) -> usize {
        self.answers.read_value().len()
    }

    pub fn question(self, index: usize) -> Question {
        self.survey.read_value().questions[index].clone()
    }

    pub fn answer(self, index: usize) -> ReadSignal<Answer> {
        self.answers.read_value()[index].read_only()
    }

    pub fn answers(self) -> Vec<Answer> {
        self.answers.read_value().iter().map(GetUntracked::get_untracked).collect()
    }

    /// Reactive.
    pub fn progress(self) -> String {
        let (done, all) =
            (self.answers.read_value().iter().filter(|answer| is_answered(&answer.read())).count(), self.len());
        tf!("{done} of {all} answered", "已回答 {done}/{all}")
    }

    /// The first question that is neither answered nor skipped.
    pub fn first_open(self) -> Option<usize> {
        self.answers().iter().position(|answer| !answer.skipped && !is_answered(answer))
    }

    /// Selects an option, or toggles it where several may be selected.
    pub fn pick(self, index: usize, option: usize) {
        let Question { kind, options, .. } = self.question(index);
        let Some(label) = options.into_iter().nth(option).map(|option| option.label) else { return };
        self.change(index, |answer| match (kind, answer.selected.iter().position(|selected| *selected == label)) {
            (QuestionKind::Multi, Some(at)) => drop(answer.selected.remove(at)),
            (QuestionKind::Multi, None) => answer.selected.push(label),
            _ => answer.selected = vec![label],
        });
    }

    /// Starting to type replaces a single choice. An option that is picked afterwards goes along with the text.
    pub fn type_text(self, index: usize, text: String) {
        let is_single = self.survey.read_value().questions[index].kind == QuestionKind::Single;
        self.change(index, |answer| {
            if is_single && answer.custom.is_none() {
                answer.selected.clear();
            }
            answer.custom = (!text.is_empty()).then_some(text);
        });
    }

    pub fn toggle_skip(self, index: usize) {
        self.change(index, |answer| answer.skipped = !answer.skipped);
    }

    pub fn has_recommendations(self) -> bool {
        self.survey
            .read_value()
            .questions
            .iter()
            .flat_map(|question| &question.options)
            .any(|option| option.recommended)
    }

    /// Leaves alone what the user has already answered or skipped.
    pub fn accept_recommended(self) {
        for (question, answer) in self.survey.read_value().questions.iter().zip(self.answers.get_value()) {
            if answer.with_untracked(|answer| !answer.skipped && !is_answered(answer)) {
                let most = if question.kind == QuestionKind::Multi { usize::MAX } else { 1 };
                let recommended = question.options.iter().filter(|option| option.recommended).take(most);
                answer.update(|answer| answer.selected = recommended.map(|option| option.label.clone()).collect());
            }
        }
        self.save();
    }

    pub fn submit(self) {
        self.send(self.answers(), false);
    }

    pub fn cancel(self) {
        self.send(Vec::new(), true);
    }

    pub fn forget(self) {
        browser::forget(&self.storage_key());
    }

    fn send(self, answers: Vec<Answer>, cancel: bool) {
        if self.sending.get_untracked() {
            return;
        }
        self.sending.set(true);
        self.session.prompted.notify();
        let submission = Submission { survey_id: self.survey.read_value().id.clone(), answers, cancel };
        // After a success the buttons stay off until the recap replaces them.
        spawn_local(async move {
            if let Err(error) = api::command(&self.session.path("answers"), &submission).await {
                self.problem.try_set(Some(error.into()));
                self.sending.try_set(false);
            }
        });
    }

    fn change(self, index: usize, change: impl FnOnce(&mut Answer)) {
        let answer = self.answers.read_value()[index];
        answer.update(change);
        self.save();
    }

    fn save(self) {
        browser::save(&self.storage_key(), &self.answers());
    }

    fn storage_key(self) -> String {
        format!("survey.{}", self.survey.read_value().id)
    }
}
