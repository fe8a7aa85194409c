//! The two contexts: [`AppState`] for the browser tab, and [`PaneState`] for each session pane.
//!
//! All handles here are `Copy`. Those of a session are disposed with its page: after an `await`, use `try_get` and the
//! like.

mod app;
mod draft;
mod pane;
mod session;
mod session_cache;
mod sidebar;
mod socket;
mod target;
mod turn;
mod version_action;
mod watch;

pub use app::{AppState, Overlay, Phase, use_app};
pub use draft::{Draft, DraftContent};
pub use pane::{PaneState, use_pane};
pub use session::SessionState;
pub use socket::Connection;
pub use target::Target;
pub use turn::{ItemKind, ItemState, TurnState};
pub use version_action::VersionAction;
pub use watch::Watched;
