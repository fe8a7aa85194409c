//! Anthropic's Messages API.

mod body;
mod stream;

pub(crate) use body::{body, effort_forms};
pub(crate) use stream::Stream;
