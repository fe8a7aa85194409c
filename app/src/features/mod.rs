//! One module per feature. A feature may import the features that it renders, never in a cycle.

mod activity_indicator;
mod approval;
mod changes;
mod chips;
mod composer;
mod extensions;
pub mod home;
mod jump;
pub mod layout;
mod models;
mod notifications;
pub mod page;
mod pane;
mod search;
pub mod session;
mod setting_switch;
mod settings;
mod sidebar;
mod survey;
mod team;
mod timeline;
mod transcript;
mod versions;
mod workspaces;
