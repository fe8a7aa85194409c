//! A turn with one signal per field and per item, so that a change redraws only what it touches.

use leptos::prelude::*;
use protocol::approval::{Approval, Verdict};
use protocol::chip::Chip;
use protocol::files::ChangedFiles;
use protocol::html::Html;
use protocol::model::{Failure, ModelChoice};
use protocol::prompt::{Attachment, NewPrompt};
use protocol::settings::User;
use protocol::survey::{Survey, SurveyOutcome};
use protocol::turn::{Call, Change, Item, Retry, Todo, Turn, TurnStats, TurnStatus};

use crate::signals::set_changed;
use crate::ui::LiveHtml;

#[derive(Clone, Copy)]
pub struct TurnState {
    pub number: u32,
    pub prompt: StoredValue<String>,
    pub attachments: StoredValue<Vec<Attachment>>,
    pub author: StoredValue<User>,
    /// The model that was selected when it started, if that was recorded.
    pub model: StoredValue<Option<ModelChoice>>,
    pub started_at: i64,
    pub ended_at: RwSignal<Option<i64>>,
    pub status: RwSignal<TurnStatus>,
    /// Markdown. Complete once the turn has ended.
    pub reply: RwSignal<String>,
    pub items: RwSignal<Vec<ItemState>>,
    pub chips: RwSignal<Vec<Chip>>,
    pub todos: RwSignal<Vec<Todo>>,
    pub files: RwSignal<ChangedFiles>,
    pub stats: RwSignal<TurnStats>,
    pub retry: RwSignal<Option<Retry>>,
    pub failure: RwSignal<Option<Failure>>,
}

impl PartialEq for TurnState {
    fn eq(&self, other: &Self) -> bool {
        self.status == other.status
    }
}

impl TurnState {
    /// Reactive.
    pub fn has_ended(self) -> bool {
        self.status.get().has_ended()
    }

    /// Reactive.
    pub fn calls(self) -> Vec<RwSignal<Call>> {
        let call = |item: &ItemState| if let ItemKind::Call(call) = item.kind { Some(call) } else { None };
        self.items.read().iter().filter_map(call).collect()
    }

    pub(super) fn new(turn: Turn) -> Self {
        let state = Self {
            number: turn.number,
            prompt: StoredValue::new(turn.prompt.clone()),
            attachments: StoredValue::new(turn.attachments.clone()),
            author: StoredValue::new(turn.author.clone()),
            model: StoredValue::new(turn.options.as_ref().and_then(|options| options.model.clone())),
            started_at: turn.started_at,
            ended_at: RwSignal::default(),
            status: RwSignal::new(turn.status),
            reply: RwSignal::default(),
            items: RwSignal::default(),
            chips: RwSignal::default(),
            todos: RwSignal::default(),
            files: RwSignal::default(),
            stats: RwSignal::default(),
            retry: RwSignal::default(),
            failure: RwSignal::default(),
        };
        state.replace(turn);
        state
    }

    pub(super) fn replace(self, turn: Turn) {
        let count = turn.items.len();
        turn.items.into_iter().enumerate().for_each(|(index, item)| self.put_item(index, item));
        self.truncate(count);
        set_changed(self.ended_at, turn.ended_at);
        set_changed(self.status, turn.status);
        set_changed(self.reply, turn.reply);
        set_changed(self.chips, turn.chips);
        set_changed(self.todos, turn.todos);
        set_changed(self.files, turn.files);
        set_changed(self.stats, turn.stats);
        set_changed(self.retry, turn.retry);
        set_changed(self.failure, turn.failure);
    }

    pub(super) fn apply(self, change: Change) {
        match change {
            Change::Started(turn) => self.replace(*turn),
            Change::Item { index, item } => self.put_item(index, item),
            Change::Truncate(count) => self.truncate(count),
            Change::Thinking { index, text } => {
                if let Some(ItemKind::Thinking(thinking)) = self.item(index) {
                    thinking.update(|thinking| thinking.push_str(&text));
                }
            }
            Change::Text { index, html, .. } => {
                if let Some(ItemKind::Text(text)) = self.item(index) {
                    text.apply(&html);
                }
            }
            Change::Status(status) => set_changed(self.status, status),
            Change::Retry(retry) => set_changed(self.retry, retry),
            Change::Chips(chips) => set_changed(self.chips, chips),
            Change::Todos(todos) => set_changed(self.todos, todos),
            Change::Files(files) => set_changed(self.files, files),
            Change::Stats(stats) => set_changed(self.stats, stats),
            Change::Ended { status, failure, reply, ended_at } => {
                self.reply.set(reply);
                self.ended_at.set(Some(ended_at));
                set_changed(self.retry, None);
                set_changed(self.failure, failure);
                self.status.set(status);
            }
        }
    }

    fn item(self, index: usize) -> Option<ItemKind> {
        self.items.read_untracked().get(index).map(|item| item.kind)
    }

    fn truncate(self, count: usize) {
        if self.items.read_untracked().len() > count {
            self.items.update(|items| items.truncate(count));
        }
    }

    fn put_item(self, index: usize, item: Item) {
        match (self.item(index), item) {
            (Some(ItemKind::Thinking(existing)), Item::Thinking(text)) => set_changed(existing, text),
            (Some(ItemKind::Text(existing)), Item::Text(patches)) => existing.replace(&patches),
            (Some(ItemKind::Call(existing)), Item::Call(call)) => set_changed(existing, call),
            (Some(ItemKind::Survey { survey: existing, outcome: signal }), Item::Survey { survey, outcome })
                if existing.read_value().id == survey.id =>
            {
                set_changed(signal, outcome);
            }
            (
                Some(ItemKind::Approval { approval: existing, verdict: signal }),
                Item::Approval { approval, verdict },
            ) if existing.read_value().id == approval.id => {
                set_changed(signal, verdict);
            }
            (_, item) => {
                let item = ItemState::new(item);
                self.items.update(|items| match items.get_mut(index) {
                    Some(existing) => *existing = item,
                    None => items.push(item),
                });
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct ItemState {
    /// Unique in the page, for keyed lists.
    pub key: u32,
    pub kind: ItemKind,
}

#[derive(Clone, Copy)]
pub enum ItemKind {
    Thinking(RwSignal<String>),
    Text(LiveHtml),
    Call(RwSignal<Call>),
    Survey { survey: StoredValue<Survey>, outcome: RwSignal<Option<SurveyOutcome>> },
    Approval { approval: StoredValue<Approval>, verdict: RwSignal<Option<Verdict>> },
    Steer(StoredValue<(NewPrompt, User)>),
    Compaction(StoredValue<Html>),
    CutOff,
}

impl ItemState {
    /// Thinking and calls, which fold away.
    pub fn is_step(&self) -> bool {
        matches!(self.kind, ItemKind::Thinking(_) | ItemKind::Call(_))
    }

    fn new(item: Item) -> Self {
        let kind = match item {
            Item::Thinking(text) => ItemKind::Thinking(RwSignal::new(text)),
            Item::Text(patches) => ItemKind::Text(LiveHtml::new(&patches)),
            Item::Call(call) => ItemKind::Call(RwSignal::new(call)),
            Item::Survey { survey, outcome } => {
                ItemKind::Survey { survey: StoredValue::new(survey), outcome: RwSignal::new(outcome) }
            }
            Item::Approval { approval, verdict } => {
                ItemKind::Approval { approval: StoredValue::new(approval), verdict: RwSignal::new(verdict) }
            }
            Item::Steer { text, attachments, author } => {
                ItemKind::Steer(StoredValue::new((NewPrompt { text, attachments, steer: true }, author)))
            }
            Item::Compaction(summary) => ItemKind::Compaction(StoredValue::new(summary)),
            Item::CutOff => ItemKind::CutOff,
        };
        Self { key: crate::browser::unique_number(), kind }
    }
}
