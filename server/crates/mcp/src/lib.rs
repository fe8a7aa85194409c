//! A client for Model Context Protocol servers, over stdio and streamable HTTP. Only this crate knows `rmcp`.

mod config;
mod connect;
mod launch;
mod pool;
mod server;
mod status;
#[cfg(test)]
mod tests;
mod tool;

pub use config::{Entry, MAX_SERVERS, describe_target, parse};
pub use launch::Launch;
pub use pool::Pool;
pub use server::Server;
pub use status::Status;
pub use tool::{Output, Tool};
