//! OpenAI's Responses API, with no state kept at the service.

mod body;
mod stream;

pub(crate) use body::{body, effort_forms};
pub(crate) use stream::Stream;
