//! A tool call: its line in the list of steps, and what that opens to.

use events::{Entry, Event, FileChange, ToolCall};
use ids::CallId;
use protocol::files::FileDiff;
use protocol::html::Html;
use protocol::turn::{Call, CallDetail, CallStatus};

use crate::{text, tools};

const MAX_TARGET_CHARS: usize = 300;
const MAX_ARGUMENT_BYTES: usize = 64 << 10;

pub fn summarize_call(call: &ToolCall) -> Call {
    Call {
        id: call.id.clone(),
        tool: call.name.clone(),
        target: text::excerpt(&tools::get_target(call).unwrap_or_default(), MAX_TARGET_CHARS),
        status: CallStatus::Pending,
        live_output: Html::default(),
        subagent: None,
    }
}

/// The detail without its diffs, and the changes to make them from. `entries` are one turn's.
pub fn render_call_detail(entries: Vec<Entry>, id: &CallId) -> Option<(CallDetail, Vec<FileChange>)> {
    let (mut call, mut output, mut changes) = (None, Html::default(), Vec::new());
    for entry in entries {
        match entry.event {
            Event::Replied { reply, .. } => call = call.or(reply.calls.into_iter().find(|call| call.id == *id)),
            Event::CallFinished { call_id, result } if call_id == *id => {
                output = render::ansi(&result.colored.unwrap_or(result.text))
            }
            Event::FilesChanged(checkpoint) if checkpoint.call_id == *id => changes.extend(checkpoint.changes),
            _ => {}
        }
    }
    let call = call?;
    let pretty = call.parse_arguments().ok().and_then(|arguments| serde_json::to_string_pretty(&arguments).ok());
    let arguments = text::truncate_middle(&pretty.unwrap_or(call.arguments), MAX_ARGUMENT_BYTES);
    Some((CallDetail { arguments, output, diffs: Vec::new() }, checkpoint::net(&changes)))
}

/// A missing file's content is empty.
pub fn render_file_diff(change: &FileChange, before: &[u8], after: &[u8]) -> FileDiff {
    let binary = before.contains(&0) || after.contains(&0);
    let text = String::from_utf8_lossy;
    let html = if binary { Html::default() } else { render::diff(&change.path, &text(before), &text(after)) };
    FileDiff { html, binary, secret: false, ..render_secret_diff(change) }
}

/// A diff with no content.
pub fn render_secret_diff(change: &FileChange) -> FileDiff {
    let modes = change.before.as_ref().zip(change.after.as_ref()).map(|(before, after)| (before.mode, after.mode));
    FileDiff {
        path: change.path.clone(),
        html: Html::default(),
        binary: false,
        secret: true,
        modes: modes.filter(|(before, after)| before != after),
    }
}
