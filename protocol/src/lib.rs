//! Types that cross the wire, and the pure logic that the server and the page both need. No I/O.
//!
//! Times are milliseconds since the Unix epoch and are named `*_at`. Turns count from 1.

/// Derives everything that a wire type needs.
macro_rules! wire {
    ($item:item) => {
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[serde(rename_all = "snake_case")]
        $item
    };
}

pub mod approval;
pub mod assist;
pub mod chip;
pub mod error;
pub mod extensions;
pub mod family;
pub mod files;
pub mod html;
pub mod messages;
pub mod model;
pub mod prompt;
pub mod restore;
pub mod search;
pub mod session;
pub mod settings;
pub mod socket;
pub mod survey;
pub mod team;
pub mod timeline;
pub mod transfer;
pub mod turn;
pub mod workspace;

use macro_rules_attribute::apply;
