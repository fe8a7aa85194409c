//! A session as a document to read. Long tool output is shortened, and reasoning is left out.

use std::collections::HashMap;

use events::{
    ApprovalTarget, CallResult, Decision, Entry, Event, Prompt, Survey, SurveyOutcome, TodoStatus, ToolCall,
    TurnStatus, UserInputRequest, UserInputResponse,
};
use ids::CallId;

use crate::{text, tools};

const MAX_BLOCK_BYTES: usize = 4 << 10;

pub(super) fn title(title: &str) -> String {
    format!("# {}\n", if title.is_empty() { "Session".into() } else { plain(title) })
}

/// `entries` are whole turns.
pub(super) fn turns(entries: Vec<Entry>) -> String {
    let mut document = Document::default();
    entries.into_iter().for_each(|entry| document.add(entry));
    document.text
}

#[derive(Default)]
struct Document {
    text: String,
    open_calls: HashMap<CallId, ToolCall>,
    survey: Option<Survey>,
}

impl Document {
    fn add(&mut self, entry: Entry) {
        match entry.event {
            Event::TurnStarted(prompt) => {
                let time = jiff::Timestamp::from_millisecond(entry.at).unwrap_or_default();
                self.block(format!("## Turn {} ({})", entry.turn, time.strftime("%F %R UTC")));
                self.prompt(prompt);
            }
            Event::Steered(prompt) => self.prompt(prompt),
            Event::Replied { reply, .. } => {
                self.block(closed(&reply.text));
                self.open_calls.extend(reply.calls.into_iter().map(|call| (call.id.clone(), call)));
            }
            Event::CallFinished { call_id, result } => self.call(&call_id, &result),
            Event::UserInputRequested { request: UserInputRequest::Survey(survey), .. } => self.survey = Some(survey),
            Event::UserInputRequested { request: UserInputRequest::Approval(approval), .. } => {
                if let ApprovalTarget::Plan { markdown, .. } = approval.target {
                    self.block(format!("**Plan**\n\n{}", quoted(&markdown)));
                }
            }
            Event::UserInputReceived { response: UserInputResponse::Survey(outcome), .. } => self.answers(outcome),
            Event::UserInputReceived { response: UserInputResponse::Approval(response), .. } => {
                let decision = if response.decision == Decision::Deny { "denied" } else { "allowed" };
                self.block(format!(
                    "*The user {decision} the next step.* {}",
                    plain(&response.note.unwrap_or_default())
                ));
            }
            Event::FilesChanged(checkpoint) => self.list(
                "Changed files",
                checkpoint
                    .totals
                    .iter()
                    .map(|file| format!("{} (+{} −{})", plain(&file.path), file.added, file.removed)),
            ),
            Event::Suggested(chips) => self.list("Suggestions", chips.iter().map(|chip| plain(&chip.prompt))),
            Event::TodosSet(todos) => {
                let mark = |status| if status == TodoStatus::Done { 'x' } else { ' ' };
                self.list("To do", todos.iter().map(|todo| format!("[{}] {}", mark(todo.status), plain(&todo.text))));
            }
            Event::Compacted(compaction) => {
                self.block(format!("**Summary of the conversation so far**\n\n{}", quoted(&compaction.summary)));
            }
            Event::TurnEnded { status, failure } => {
                self.answers(SurveyOutcome::Released);
                if status != TurnStatus::Completed {
                    self.block(format!("*{status:?}.* {}", plain(&failure.map(|it| it.message).unwrap_or_default())));
                }
            }
            Event::Prefix(_) | Event::ContextUpdate { .. } | Event::CallStarted { .. } | Event::SubagentStarted(_) => {}
        }
    }

    fn prompt(&mut self, prompt: Prompt) {
        self.block(format!("**{}**", plain(&prompt.author.name)));
        self.block(quoted(&prompt.text));
        self.list("Attachments", prompt.attachments.iter().map(|attachment| plain(&attachment.name)));
    }

    fn call(&mut self, id: &CallId, result: &CallResult) {
        if let Some(call) = self.open_calls.remove(id).filter(|call| tools::is_step(&call.name)) {
            self.block(format!("**Tool: {}**{}", plain(&call.name), if result.failed { " (failed)" } else { "" }));
            self.block(fenced("json", &call.arguments));
            self.block(fenced("text", &result.text));
        }
    }

    fn answers(&mut self, outcome: SurveyOutcome) {
        let Some(survey) = self.survey.take() else { return };
        let mut answers = if let SurveyOutcome::Answered(answers) = outcome { answers } else { Vec::new() }.into_iter();
        let lines = survey.questions.iter().map(|question| {
            let answer = answers.next().unwrap_or_default();
            let given: Vec<String> = answer.selected.iter().chain(&answer.custom).map(|text| plain(text)).collect();
            let given = if given.is_empty() { "*no answer*".into() } else { given.join(", ") };
            format!("{} → {given}", plain(&question.question))
        });
        self.list("Survey", lines);
    }

    fn list(&mut self, heading: &str, items: impl Iterator<Item = String>) {
        let items: String = items.map(|item| format!("\n- {item}")).collect();
        if !items.is_empty() {
            self.block(format!("**{heading}**\n{items}"));
        }
    }

    fn block(&mut self, block: String) {
        if !block.trim().is_empty() {
            self.text.extend(["\n", block.trim_end(), "\n"]);
        }
    }
}

/// On one line, and with nothing that Markdown would act on.
fn plain(text: &str) -> String {
    let line = text::excerpt(text, MAX_BLOCK_BYTES);
    line.chars().flat_map(|c| r"\`*_[]<>&~".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {line}\n")).collect()
}

fn fenced(language: &str, content: &str) -> String {
    let content = text::truncate_middle(content.trim_end(), MAX_BLOCK_BYTES);
    let longest_run = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{content}\n{fence}")
}

/// A reply that was stopped inside a code block would swallow the rest of the document.
fn closed(markdown: &str) -> String {
    let mut open: Option<&str> = None;
    for line in markdown.lines() {
        let Some(mark) = line.chars().next().filter(|c| "`~".contains(*c)) else { continue };
        let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        match open {
            None if fence.len() >= 3 && !rest.contains('`') => open = Some(fence),
            Some(opening) if fence.starts_with(opening) && rest.trim().is_empty() => open = None,
            _ => {}
        }
    }
    format!("{}\n{}", markdown.trim_end(), open.unwrap_or_default())
}
