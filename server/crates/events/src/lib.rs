//! The stored format: the events of the log, and every other value that is stored as JSON or as an enum column.
//!
//! This crate imports no API or provider type, so a change to one cannot change stored data. A released shape never
//! changes: `#[serde(rename)]` pins a spelling, and a new field is optional. `tests/format.json` is the snapshot.

/// Derives the traits of a stored type.
macro_rules! stored {
    ($item:item) => {
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        $item
    };
}

/// Derives the traits of a stored enum that has no fields.
macro_rules! stored_enum {
    ($item:item) => {
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, strum::VariantArray,
        )]
        #[serde(rename_all = "snake_case")]
        $item
    };
}

mod account;
mod blob;
mod call;
mod checkpoint;
mod delta;
mod event;
mod input;
mod mcp;
mod model;
mod prompt;
mod reply;
mod session;
mod turn_set;

use macro_rules_attribute::apply;

pub use self::{
    account::*, blob::*, call::*, checkpoint::*, delta::*, event::*, input::*, mcp::*, model::*, prompt::*, reply::*,
    session::*, turn_set::*,
};
