//! What the model sees: a pure fold of the log.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use events::{
    ApprovalTarget, CallResult, Compaction, ContextKind, Decision, Entry, Event, Prefix, Prompt, SessionApproval,
    UserInputRequest, UserInputResponse,
};
use provider::{Image, Message};

use super::open_turn::OpenTurn;

/// The blobs that an entry names in `attachment_hashes`.
pub type Contents = HashMap<String, Arc<[u8]>>;

/// Between English prose, at about four bytes a token, and code or Chinese, at about three.
pub(super) const BYTES_PER_TOKEN: f64 = 3.5;
const TOKENS_PER_IMAGE: u64 = 1_500;

/// Where a message came from. Context updates and summaries have the default, so that a compaction always drops them.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    pub turn: u32,
    pub seq: i64,
}

#[derive(Default)]
pub struct History {
    pub prefix: Option<Prefix>,
    /// Shared with the request in flight.
    pub messages: Arc<Vec<Message>>,
    pub open_turn: Option<OpenTurn>,
    /// The time of the latest reply or restore notice. The model knows of no restore after it.
    pub informed_at: Option<i64>,
    /// One for each message.
    pub(super) origins: Vec<Origin>,
    pub(super) context_updates: HashMap<ContextKind, String>,
    /// By path, the hash of each file as the model last saw it.
    pub(super) observed_files: HashMap<String, String>,
    pub(super) approvals: Vec<SessionApproval>,
    /// The size of the context at the last reply, and how many messages it had then.
    measured: Option<(u64, usize)>,
}

impl History {
    pub fn apply(&mut self, entry: Entry, contents: &Contents) {
        let origin = Origin { turn: entry.turn, seq: entry.seq };
        self.record_session_approval(&entry.event);
        if matches!(entry.event, Event::Replied { .. } | Event::ContextUpdate { kind: ContextKind::Restore, .. }) {
            self.informed_at = Some(entry.at);
        }
        match (&mut self.open_turn, &entry.event) {
            (_, Event::TurnStarted(prompt)) => self.open_turn = Some(OpenTurn::new(entry.turn, prompt)),
            (_, Event::TurnEnded { .. }) => self.open_turn = None,
            (Some(turn), event) => turn.apply(event),
            (None, _) => {}
        }
        match entry.event {
            Event::TurnStarted(_) if self.open_turn.as_ref().is_some_and(|turn| turn.only_compacts) => {}
            Event::TurnStarted(prompt) | Event::Steered(prompt) => self.push_prompt(prompt, origin, contents),
            Event::Prefix(prefix) => {
                self.remove_signatures();
                self.prefix = Some(prefix);
            }
            Event::ContextUpdate { kind, text } => self.push_context_update(kind, text),
            Event::Replied { reply, metrics, .. } => {
                self.push(Message::Assistant(reply), origin);
                self.measured = metrics.map(|metrics| (metrics.context_tokens, self.messages.len())).or(self.measured);
            }
            Event::CallFinished { call_id, result } => {
                let images = self.observe_result(&result, contents).into_iter().collect();
                self.push(Message::Tool { call_id, text: result.text, is_error: result.failed, images }, origin);
            }
            Event::UserInputReceived { request_id, response: UserInputResponse::Approval(response) } => {
                let is_pause = self.open_turn.as_ref().is_some_and(|turn| turn.is_pause(&request_id));
                if let Some(text) = response.note.filter(|_| is_pause) {
                    self.push(Message::User { text, images: Vec::new() }, origin);
                }
            }
            Event::Compacted(compaction) => self.compact(compaction),
            Event::UserInputRequested { .. }
            | Event::UserInputReceived { .. }
            | Event::CallStarted { .. }
            | Event::SubagentStarted(_)
            | Event::FilesChanged(_)
            | Event::Suggested(_)
            | Event::TodosSet(_)
            | Event::TurnEnded { .. } => {}
        }
    }

    /// The last measurement, plus an estimate for what came after it.
    pub(super) fn context_tokens(&self) -> u64 {
        let (known, counted) = self.measured.unwrap_or_else(|| (self.prefix_tokens(), 0));
        known + self.messages[counted..].iter().map(estimate_tokens).sum::<u64>()
    }

    /// Roughly, in memory.
    pub fn estimate_bytes(&self) -> u64 {
        let messages = self.messages.iter().map(|message| {
            let (text_bytes, images) = message.extent();
            size_of::<Message>() + text_bytes + images.iter().map(|image| image.bytes.len()).sum::<usize>()
        });
        self.prefix_bytes() + messages.sum::<usize>() as u64
    }

    fn prefix_bytes(&self) -> u64 {
        serde_json::to_string(&self.prefix).map_or(0, |prefix| prefix.len() as u64)
    }

    pub(super) fn prefix_tokens(&self) -> u64 {
        (self.prefix_bytes() as f64 / BYTES_PER_TOKEN) as u64
    }

    fn push(&mut self, message: Message, origin: Origin) {
        Arc::make_mut(&mut self.messages).push(message);
        self.origins.push(origin);
    }

    fn push_prompt(&mut self, prompt: Prompt, origin: Origin, contents: &Contents) {
        let (mut text, mut images) = (prompt.expansion.unwrap_or(prompt.text), Vec::new());
        for (path, content) in &prompt.references {
            images.extend(self.observe_result(content, contents));
            let _ = write!(text, "\n\n<file path={path:?}>\n{}\n</file>", content.text);
        }
        for attachment in prompt.attachments {
            let Some(bytes) = contents.get(&attachment.id) else { continue };
            if attachment.is_image() {
                images.push(Image { media_type: attachment.media_type, bytes: bytes.clone() });
            } else {
                let content = String::from_utf8_lossy(bytes);
                let _ = write!(text, "\n\n<attachment name={:?}>\n{content}\n</attachment>", attachment.name);
            }
        }
        self.push(Message::User { text, images }, origin);
    }

    /// An update goes before a prompt that the model has yet to see, so that the user has the last word.
    fn push_context_update(&mut self, kind: ContextKind, text: String) {
        let ends_in_prompt = matches!(self.messages.last(), Some(Message::User { .. }))
            && self.origins.last().is_some_and(|origin| origin.seq > 0);
        let index = self.messages.len() - usize::from(ends_in_prompt);
        let update = Message::User { text: format!("<news>\n{text}\n</news>"), images: Vec::new() };
        Arc::make_mut(&mut self.messages).insert(index, update);
        self.origins.insert(index, Origin::default());
        self.context_updates.insert(kind, text);
    }

    /// Notes which file the model has now seen, and returns the image that it was shown.
    fn observe_result(&mut self, result: &CallResult, contents: &Contents) -> Option<Image> {
        if let Some(file) = &result.observed_file {
            self.observed_files.insert(file.path.clone(), file.content_hash.clone());
        }
        let image = result.image.as_ref()?;
        Some(Image { media_type: image.media_type.clone(), bytes: contents.get(&image.hash)?.clone() })
    }

    fn record_session_approval(&mut self, event: &Event) {
        if let Event::UserInputReceived { request_id, response: UserInputResponse::Approval(response) } = event
            && response.decision == Decision::AllowKind
            && let Some(input) = self.open_turn.as_ref().and_then(|turn| turn.find_input(request_id))
            && let UserInputRequest::Approval(approval) = &input.request
            && let Some(kind) = approval.kind.clone()
        {
            let unsandboxed = matches!(approval.target, ApprovalTarget::Command { unsandboxed: true, .. });
            self.approvals.push(SessionApproval { kind, unsandboxed });
        }
    }

    /// The prefix and the context updates are cleared too, so they are logged again: nothing before the kept turn is needed.
    fn compact(&mut self, compaction: Compaction) {
        let older =
            Arc::unwrap_or_clone(std::mem::take(&mut self.messages)).into_iter().zip(std::mem::take(&mut self.origins));
        let text = format!(
            "<summary>\nThe conversation so far was replaced by this summary. Carry on from it.\n\n{}\n</summary>",
            compaction.summary
        );
        self.push(Message::User { text, images: Vec::new() }, Origin::default());
        for (message, origin) in older.filter(|(_, origin)| origin.seq >= compaction.kept_seq) {
            self.push(message, origin);
        }
        self.approvals = compaction.approvals;
        self.prefix = None;
        self.measured = None;
        self.context_updates.clear();
    }

    /// Signed reasoning is bound to the prefix that it was made under.
    fn remove_signatures(&mut self) {
        for message in Arc::make_mut(&mut self.messages) {
            if let Message::Assistant(reply) = message {
                reply.remove_signatures();
            }
        }
    }
}

pub(super) fn estimate_tokens(message: &Message) -> u64 {
    let (text_bytes, images) = message.extent();
    (text_bytes as f64 / BYTES_PER_TOKEN) as u64 + images.len() as u64 * TOKENS_PER_IMAGE
}
