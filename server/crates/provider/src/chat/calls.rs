//! Joins the fragments of streamed tool calls, which servers label in many ways.

use events::{ExtraFields, ToolCall};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub(super) struct Fragment {
    index: Option<i64>,
    id: Option<String>,
    function: Option<Function>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    arguments: Option<Value>,
}

/// Runs parallel to the reply's calls.
#[derive(Default)]
pub(super) struct Calls(Vec<Slot>);

struct Slot {
    index: Option<i64>,
    extra: ExtraFields,
}

impl Calls {
    /// Returns the number of bytes kept.
    pub fn add(&mut self, fragment: Fragment, calls: &mut Vec<ToolCall>) -> usize {
        let Function { name, arguments } = fragment.function.unwrap_or_default();
        let (id, name) = (fragment.id.unwrap_or_default(), name.unwrap_or_default());
        let arguments = match arguments {
            Some(Value::String(text)) => text,
            Some(object) => object.to_string(),
            None => String::new(),
        };
        let kept = id.len() + name.len() + arguments.len();
        if kept == 0 && fragment.extra_content.is_none() {
            return 0;
        }
        let same_index = |at: &usize| fragment.index.is_none() || self.0[*at].index == fragment.index;
        let same_id = |at: &usize| id.is_empty() || calls[*at].id.is_empty() || *calls[*at].id == *id;
        // Where neither index nor id tells two calls apart, a name after whole arguments does.
        let starts_another = |call: &ToolCall| {
            let opens = arguments.trim_start().starts_with('{')
                || id.is_empty() && (fragment.index.is_none() || name != call.name);
            !name.is_empty() && opens && call.arguments.trim_end().ends_with('}') && call.parse_arguments().is_ok()
        };
        let known = (0..calls.len()).rev().filter(same_index).find(same_id).filter(|at| !starts_another(&calls[*at]));
        let at = known.unwrap_or_else(|| {
            self.0.push(Slot { index: fragment.index, extra: ExtraFields::new() });
            calls.push(ToolCall::default());
            calls.len() - 1
        });
        let call = &mut calls[at];
        if call.id.is_empty() {
            call.id = id.into();
        }
        if call.name.is_empty() {
            call.name = name;
        }
        call.arguments.push_str(&arguments);
        let Some(content) = fragment.extra_content else { return kept };
        let size = content.to_string().len();
        self.0[at].extra.insert("extra_content".into(), content);
        kept + size
    }

    pub fn take_extras(&mut self) -> impl Iterator<Item = ExtraFields> {
        self.0.drain(..).map(|slot| slot.extra)
    }
}
