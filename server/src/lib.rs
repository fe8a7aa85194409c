//! The Switchback server. `docs/architecture.md` is its map.

mod agent;
pub mod cli;
mod clock;
mod convert;
mod directories;
mod environment;
mod error;
mod http;
mod id;
mod models;
mod runtime;
mod secret;
mod services;
mod store;
mod text;
mod tools;
mod tour;
mod transfer;
mod view;
