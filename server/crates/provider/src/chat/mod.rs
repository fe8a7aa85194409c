//! Chat completions, in the dialects of DeepSeek, OpenRouter, Gemini and local servers.

mod body;
mod calls;
mod stream;
mod think_tags;

pub(crate) use body::{body, effort_forms};
pub(crate) use stream::Stream;
