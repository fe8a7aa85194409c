//! The parts that every feature builds from. Plain buttons, fields, badges and cards are classes in `style/base.css`.
//!
//! A `TextProp` takes `t("…", "…")`, a string, or a closure. Icons are Lucide's: `icondata_lu::LuCheck`.

mod basics;
mod clipboard;
mod controls;
mod dialog;
mod fold;
mod html;
pub mod listbox;
mod live_html;
mod loaded;
mod popover;
mod prompt;
mod screen;
pub mod toast;

pub use basics::{Icon, IconButton, Loading, Notice, Problem, Spinner, text, verbatim};
pub use clipboard::CopyButton;
pub use controls::{NumberSetting, Segmented, Setting, Switch};
pub use dialog::{Confirm, Dialog};
pub use fold::Fold;
pub use html::{Markup, Terminal, listen_for_code_copy};
pub use live_html::LiveHtml;
pub use loaded::Loaded;
pub use popover::{Menu, MenuItem, Popover};
pub use prompt::Prompt;
pub use screen::{Logo, Screen};
