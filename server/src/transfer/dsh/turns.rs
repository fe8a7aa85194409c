//! Folding a DeepSeek Harness log into events.

use std::collections::BTreeMap;
use std::path::PathBuf;

use events::{
    Attachment, CallResult, Compaction, Entry, Event, Failure, FailureKind, Prompt, Reply, RequestMetrics, StoredImage,
    ToolCall, TurnStatus, User,
};
use ids::CallId;
use protocol::messages;
use protocol::prompt::{COMPACT_COMMAND, MAX_ATTACHMENT_BYTES};
use serde_json::Value;

use super::row::{self, Block, Message, Row, Step, text_of};
use crate::convert::IntoStored;
use crate::text;

const TITLE_CHARS: usize = 60;
/// Rows of these families repeat others, or say how that program was set up. Nothing is lost with them.
const BOOKKEEPING: [&str; 16] = [
    "agent",
    "approval",
    "assistant",
    "command",
    "compaction",
    "developer",
    "llm",
    "permission",
    "plan",
    "request",
    "session",
    "step",
    "subagent",
    "system",
    "todo",
    "tool",
];

#[derive(Default)]
pub(super) struct Turns {
    pub entries: Vec<Entry>,
    /// By hash.
    pub images: BTreeMap<String, Vec<u8>>,
    pub read_only: bool,
    /// What had no place here, and how often.
    pub skipped: BTreeMap<String, usize>,
    attachments: Option<PathBuf>,
    title: Option<String>,
    /// The time of the row being read, and of the start of its step.
    now: i64,
    step_began: i64,
    last_seq: Option<u64>,
    is_open: bool,
    open_calls: Vec<CallId>,
    /// The model's view: each message's number there, and the index of its entry if it has one.
    surface: Vec<(u64, Option<usize>)>,
    /// The bare text of the summary that the next replacing message wraps.
    summary: Option<String>,
}

impl Turns {
    pub(super) fn new(attachments: Option<PathBuf>) -> Self {
        Self { attachments, ..Self::default() }
    }

    pub(super) fn title(&self) -> String {
        let opening = || Some(text::excerpt(&self.entries.first()?.event.prompt()?.text, TITLE_CHARS));
        self.title.clone().or_else(opening).unwrap_or_default()
    }

    /// The last turn that had begun by then.
    pub(super) fn turn_at(&self, time: i64) -> Option<u32> {
        self.entries.iter().rfind(|entry| entry.at <= time).or(self.entries.first()).map(|entry| entry.turn)
    }

    pub(super) fn add(&mut self, row: &Row) -> Result<(), messages::Message> {
        if row.kind.ends_with("-chunks") {
            return Ok(());
        }
        let (seq, time) = row.seq.zip(row.time).ok_or_else(messages::dsh_event_incomplete)?;
        if self.last_seq.replace(seq).is_some_and(|last| seq <= last) {
            return Err(messages::dsh_event_out_of_order(seq));
        }
        self.now = time;
        if let Some(range) = row.replaces() {
            return self.replace(row, seq, range);
        }
        let before = self.entries.len();
        match row.kind.as_str() {
            "user/message" => self.user_message(row.data()?),
            "assistant/message" => self.reply(row.data()?),
            "tool/result" => self.result(row.data::<Step>()?.message)?,
            other => return self.note(other, row),
        }
        self.surface.push((seq, (self.entries.len() > before).then(|| self.entries.len() - 1)));
        Ok(())
    }

    /// A row that is no message.
    fn note(&mut self, kind: &str, row: &Row) -> Result<(), messages::Message> {
        let data = || row.data::<Value>();
        match kind {
            "turn/start" => self.end(TurnStatus::Interrupted, None),
            "turn/end" => self.end_for(&data()?["reason"]),
            "step/start" => self.step_began = self.now,
            "session/title" => self.title = data()?["title"].as_str().map(str::to_owned),
            "sandbox/mode" => self.read_only = data()?["mode"] == "read-only",
            "compaction/summary" => {
                let blocks = serde_json::from_value::<Vec<Block>>(data()?["summary"].take());
                self.summary = blocks.ok().map(|blocks| text_of(&blocks));
            }
            _ if kind.split_once('/').is_some_and(|(family, _)| BOOKKEEPING.contains(&family)) => {}
            _ => self.skip(format!("events of type {}", text::excerpt(kind, TITLE_CHARS))),
        }
        Ok(())
    }

    /// What no human wrote describes that program's sandbox and tools, and would mislead a model here.
    fn user_message(&mut self, message: Message) {
        if message.source["kind"] == "user" {
            let attachments = self.attach(&message.content);
            self.say(text_of(&message.content), attachments);
        }
    }

    fn say(&mut self, text: String, attachments: Vec<Attachment>) {
        // The import puts its user here.
        let author = User::default();
        let prompt = Prompt { text, author, attachments, references: Vec::new(), expansion: None, options: None };
        let was_open = std::mem::replace(&mut self.is_open, true);
        self.push(if was_open { Event::Steered(prompt) } else { Event::TurnStarted(prompt) });
    }

    fn reply(&mut self, Step { message, usage }: Step) {
        if !self.is_open {
            // Something other than a user woke the agent.
            self.say("(continued automatically)".into(), Vec::new());
        }
        self.abandon_calls();
        let mut reply = Reply { text: text_of(&message.content), ..Reply::default() };
        for block in message.content {
            match block {
                Block::Reasoning { text } => reply.reasoning.push_str(&text),
                Block::ToolCall { id, name, arguments } => {
                    reply.calls.push(ToolCall { id: id.into(), name, arguments })
                }
                _ => {}
            }
        }
        self.open_calls = reply.calls.iter().map(|call| call.id.clone()).collect();
        let model = message.source["model"].as_str().unwrap_or_default();
        let metrics = usage.map(|usage| self.cost(model, Some(usage.into())));
        self.push(Event::Replied { reply, cut_off: false, metrics });
    }

    fn result(&mut self, mut message: Message) -> Result<(), messages::Message> {
        if let Some(Block::ToolResult(inner)) = message.content.pop_if(|block| matches!(block, Block::ToolResult(_))) {
            message = inner;
        }
        let call_id = CallId::from(message.tool_call_id.ok_or_else(messages::dsh_call_id_missing)?);
        let Some(index) = self.open_calls.iter().position(|id| *id == call_id) else {
            self.skip("results without a call".into());
            return Ok(());
        };
        self.open_calls.remove(index);
        let mut images = self.attach(&message.content).into_iter();
        let image = images.next().map(|image| StoredImage { hash: image.id, media_type: image.media_type });
        images.for_each(|_| self.skip("further images of a tool's result".into()));
        let result =
            CallResult { text: text_of(&message.content), failed: message.is_error, image, ..Default::default() };
        self.push(Event::CallFinished { call_id, result });
        Ok(())
    }

    /// Only a summary of the conversation's start has a counterpart here. After any other, the originals stay in view.
    fn replace(&mut self, row: &Row, seq: u64, (start, end): (u64, u64)) -> Result<(), messages::Message> {
        let position = |seq| self.surface.iter().position(|(other, _)| *other == seq);
        let Some((start, end)) = position(start).zip(position(end)).filter(|(start, end)| start <= end) else {
            return Ok(());
        };
        let is_from_start = self.surface[..start].iter().all(|(_, entry)| entry.is_none());
        let mut replaced =
            self.surface.drain(start..=end).filter_map(|(_, entry)| entry).collect::<Vec<_>>().into_iter();
        let is_summary = row.kind == "user/message" && is_from_start;
        self.surface.insert(start, (seq, replaced.next().filter(|_| !is_summary)));
        let summary = self.summary.take();
        if !is_summary {
            return Ok(());
        }
        let summary = summary.map_or_else(|| row.data().map(|it: Message| text_of(&it.content)), Ok)?;
        let is_between_turns = !self.is_open;
        if is_between_turns {
            self.say(COMPACT_COMMAND.into(), Vec::new());
        }
        let kept = self.surface.iter().find_map(|(_, entry)| *entry).map(|index| &self.entries[index]);
        let (kept_turn, kept_seq) = kept.map_or((self.turn(), self.entries.len() as i64 + 1), |it| (it.turn, it.seq));
        let metrics = self.cost("", None);
        self.push(Event::Compacted(Compaction { summary, kept_turn, kept_seq, approvals: Vec::new(), metrics }));
        if is_between_turns {
            self.end(TurnStatus::Completed, None);
        }
        Ok(())
    }

    fn end_for(&mut self, reason: &Value) {
        match reason["kind"].as_str().unwrap_or_default() {
            "completed" => self.end(TurnStatus::Completed, None),
            "max-tokens" => {
                if let Some(Entry { event: Event::Replied { cut_off, .. }, .. }) = self.entries.last_mut() {
                    *cut_off = true;
                }
                self.end(TurnStatus::Completed, None);
            }
            "aborted" | "blocked" => self.end(TurnStatus::Stopped, None),
            "error" => {
                let message = reason["error"]["message"]
                    .as_str()
                    .map_or_else(messages::dsh_turn_failed, messages::Message::untranslated);
                self.end(
                    TurnStatus::Failed,
                    Some(Failure {
                        kind: FailureKind::Refused,
                        message: message.text,
                        reason: message.reason.into_stored(),
                    }),
                );
            }
            _ => self.end(TurnStatus::Interrupted, None),
        }
    }

    fn end(&mut self, status: TurnStatus, failure: Option<Failure>) {
        if std::mem::take(&mut self.is_open) {
            self.abandon_calls();
            self.push(Event::TurnEnded { status, failure });
        }
    }

    fn abandon_calls(&mut self) {
        for call_id in std::mem::take(&mut self.open_calls) {
            self.push(Event::CallFinished {
                call_id,
                result: CallResult::error("The log has no result for this call."),
            });
        }
    }

    fn attach(&mut self, blocks: &[Block]) -> Vec<Attachment> {
        let mut attached = Vec::new();
        for block in blocks {
            match block {
                Block::Image { attachment } => match self.load(attachment) {
                    Some(attachment) => attached.push(attachment),
                    None => self.skip("images that are missing, too large or of another type".into()),
                },
                Block::Other => self.skip("parts of messages that are neither text nor image".into()),
                _ => {}
            }
        }
        attached
    }

    fn load(&mut self, image: &row::Image) -> Option<Attachment> {
        let hex =
            image.attachment_id.strip_prefix("sha256:").filter(|hex| hex.bytes().all(|c| c.is_ascii_hexdigit()))?;
        let path = self.attachments.as_ref()?.join(hex.get(..2)?).join(hex);
        path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_ATTACHMENT_BYTES as u64)?;
        let bytes = std::fs::read(path).ok()?;
        let media_type = files::image_type(&bytes)?;
        let (id, size) = (blake3::hash(&bytes).to_string(), bytes.len() as u64);
        self.images.insert(id.clone(), bytes);
        let name = image.name.clone().unwrap_or_else(|| media_type.replace('/', "."));
        Some(Attachment { id, name, media_type: media_type.into(), size })
    }

    fn cost(&self, model: &str, usage: Option<events::Usage>) -> RequestMetrics {
        let took = u32::try_from(self.now.saturating_sub(self.step_began)).ok().filter(|_| usage.is_some());
        let (output_ms, context_tokens) = (took.unwrap_or(0).into(), usage.map_or(0, |it| it.input + it.output));
        RequestMetrics {
            model: model.into(),
            usage,
            wait_ms: 0,
            output_ms,
            context_tokens,
            context_window: None,
            prompt_cut: false,
        }
    }

    fn turn(&self) -> u32 {
        self.entries.last().map_or(0, |entry| entry.turn)
    }

    fn push(&mut self, event: Event) {
        let turn = self.turn() + u32::from(matches!(event, Event::TurnStarted(_)));
        self.entries.push(Entry { seq: self.entries.len() as i64 + 1, turn, at: self.now, event });
    }

    fn skip(&mut self, what: String) {
        *self.skipped.entry(what).or_default() += 1;
    }
}
