//! `do_a_survey`: many questions, one submit.

use std::collections::HashSet;

use async_trait::async_trait;
use events::{SurveyOutcome, UserInputRequest, UserInputResponse};
use protocol::html::Html;
use protocol::survey::{Choice, Question, QuestionKind, Survey, SurveyMode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Invocation, Tool, ToolContext, ToolError, ToolOutput, ToolRequirement};
use crate::convert::{IntoApi, IntoStored};
use crate::{clock, id};

const MAX_QUESTIONS: usize = 500;
const MAX_OPTIONS: usize = 100;
const RECOMMENDED_MARKS: [&str; 4] = ["(recommended)", "（recommended）", "（推荐）", "(推荐)"];

pub(super) fn tool() -> Tool {
    let text = json!({ "type": "string" });
    let object = |properties: Value, required: &[&str]| json!({ "type": "object", "properties": properties, "required": required });
    let side = object(json!({ "title": text, "text": text }), &["title", "text"]);
    let question = json!({
        "id": { "type": "string", "description": "Unique" },
        "question": text,
        "header": { "type": "string", "description": "Short heading" },
        "kind": { "type": "string", "enum": ["boolean", "compare"] },
        "options": { "type": "array", "items": object(json!({ "label": text, "description": text }), &["label"]) },
        "multi_select": { "type": "boolean" },
        "compare": object(json!({ "left": side, "right": side }), &["left", "right"]),
    });
    Tool::new::<DoSurvey>(
        "do_a_survey",
        "Ask the user questions and wait for the answers. Modes: compact for exactly one question; inline for several; \
         overlay for compare questions or long code; grid for many short yes/no or single-choice ones. Types: options is a \
         choice (add multi_select for several); kind boolean is yes/no; kind compare shows two sides; none of these is \
         free text. End a label with \"(recommended)\" to mark it. Add no \"other\" option: the user can always type one, or \
         skip. Text is Markdown, and {color:red}this{/color} is coloured. Returns {answers:[{id,selected,custom?,skipped?}]}.",
        json!({
            "mode": { "type": "string", "enum": ["compact", "inline", "overlay", "grid"] },
            "questions": { "type": "array", "items": object(question, &["id", "question"]) },
        }),
        &["mode", "questions"],
    )
    .unlisted()
}

#[derive(Deserialize)]
struct DoSurvey {
    #[serde(default)]
    mode: Value,
    #[serde(default)]
    questions: Vec<QuestionArguments>,
}

#[derive(Deserialize)]
struct QuestionArguments {
    #[serde(default)]
    id: Value,
    question: Option<String>,
    header: Option<String>,
    kind: Option<String>,
    options: Option<Vec<OptionArguments>>,
    multi_select: Option<bool>,
    compare: Option<Sides>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an option must be an object with a `label`")]
enum OptionArguments {
    Described { label: String, description: Option<String> },
    Bare(String),
}

#[derive(Deserialize)]
struct Sides {
    left: Option<Side>,
    right: Option<Side>,
}

#[derive(Deserialize)]
struct Side {
    title: Option<String>,
    text: Option<String>,
}

#[async_trait]
impl Invocation for DoSurvey {
    async fn get_requirement(&self, context: &ToolContext<'_>) -> Result<ToolRequirement, ToolError> {
        if !(1..=MAX_QUESTIONS).contains(&self.questions.len()) {
            return Err(format!("`questions` must hold between 1 and {MAX_QUESTIONS} questions.").into());
        }
        let (mut questions, mut ids) = (Vec::new(), HashSet::new());
        for (number, arguments) in (1..).zip(&self.questions) {
            let question = arguments.to_question().map_err(|problem| format!("Question {number} {problem}"))?;
            if !ids.insert(question.id.clone()) {
                return Err(
                    format!("Question {number} repeats the id {:?}. Give each question its own.", question.id).into()
                );
            }
            questions.push(question);
        }
        let mode = match SurveyMode::deserialize(&self.mode) {
            Ok(SurveyMode::Compact) if questions.len() > 1 => SurveyMode::Inline,
            mode => mode.unwrap_or(SurveyMode::Inline),
        };
        let expires_at = clock::now() + i64::from(context.settings.survey_timeout_secs) * 1000;
        Ok(ToolRequirement::UserInput(UserInputRequest::Survey(
            Survey { id: id::generate(), mode, questions, expires_at }.into_stored(),
        )))
    }

    async fn run(self: Box<Self>, context: &ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        match context.response {
            Some(UserInputResponse::Survey(SurveyOutcome::Answered(answers))) => {
                Ok(json!({ "answers": answers.clone().into_api() }).to_string().into())
            }
            Some(UserInputResponse::Survey(SurveyOutcome::TimedOut)) => Err(
                "The survey timed out with no answer. The user may answer later in a message; do not ask again now."
                    .into(),
            ),
            _ => Err("The user cancelled the survey. Do not ask these questions again.".into()),
        }
    }
}

impl QuestionArguments {
    /// An error finishes the sentence "Question 3 …".
    fn to_question(&self) -> Result<Question, String> {
        let id = match &self.id {
            Value::String(id) if !id.trim().is_empty() => id.clone(),
            Value::Number(id) => id.to_string(),
            _ => return Err("has no `id`. Give each question a unique string id.".into()),
        };
        let header = present(self.header.as_deref());
        let question = present(self.question.as_deref()).or_else(|| header.clone()).ok_or("has no `question` text.")?;
        let offered = self.options.as_deref().unwrap_or_default();
        let sides = self
            .compare
            .as_ref()
            .map_or([None, None], |sides| [side("left", &sides.left), side("right", &sides.right)]);
        let (kind, options) = match self.kind.as_deref() {
            Some("boolean") => (QuestionKind::Boolean, ["yes", "no"].map(|label| choice(label, "", None)).into()),
            kind if kind == Some("compare") || sides.iter().any(Option::is_some) => {
                let both = sides.into_iter().collect::<Option<_>>();
                (
                    QuestionKind::Compare,
                    both.ok_or("needs both `compare.left` and `compare.right`, each with a title and a text.")?,
                )
            }
            _ if offered.is_empty() => (QuestionKind::Open, Vec::new()),
            kind if self.multi_select == Some(true) || kind == Some("multi") => {
                (QuestionKind::Multi, choices(offered)?)
            }
            _ => (QuestionKind::Single, choices(offered)?),
        };
        Ok(Question {
            id,
            kind,
            question,
            header,
            options,
            question_html: Html::default(),
            header_html: Html::default(),
        })
    }
}

fn choices(offered: &[OptionArguments]) -> Result<Vec<Choice>, String> {
    if offered.len() > MAX_OPTIONS {
        return Err(format!("has more than {MAX_OPTIONS} options."));
    }
    let mut choices: Vec<Choice> = Vec::new();
    for option in offered {
        let (label, description) = match option {
            OptionArguments::Described { label, description } => (label, description.as_deref()),
            OptionArguments::Bare(label) => (label, None),
        };
        if label.trim().is_empty() || choices.iter().any(|earlier| earlier.label == *label) {
            return Err(
                "has an empty or repeated option label. Answers name options by label, so each must differ.".into()
            );
        }
        choices.push(choice(label, label, description));
    }
    Ok(choices)
}

fn side(label: &str, side: &Option<Side>) -> Option<Choice> {
    let Side { title, text } = side.as_ref()?;
    let choice = choice(label, title.as_deref().unwrap_or_default(), text.as_deref());
    (!choice.title.is_empty() || choice.description.is_some()).then_some(choice)
}

fn choice(label: &str, title: &str, description: Option<&str>) -> Choice {
    let title = title.trim();
    let unmarked = RECOMMENDED_MARKS.iter().find_map(|mark| {
        let (before, ending) = title.split_at_checked(title.len().checked_sub(mark.len())?)?;
        (ending.eq_ignore_ascii_case(mark) && !before.is_empty()).then(|| before.trim_end())
    });
    Choice {
        label: label.to_owned(),
        title: unmarked.unwrap_or(title).to_owned(),
        description: present(description),
        recommended: unmarked.is_some(),
        title_html: Html::default(),
        description_html: Html::default(),
    }
}

fn present(text: Option<&str>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty()).map(str::to_owned)
}
