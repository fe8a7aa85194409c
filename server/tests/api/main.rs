//! The server, tested through its command line, its API and its socket.

mod access;
mod assist;
mod attachments;
mod checkpoints;
mod chips;
mod context;
mod conversation;
mod durability;
mod forks;
mod permissions;
mod providers;
mod sessions;
mod socket;
mod start;
mod steering;
mod support;
mod surveys;
mod tools;
mod tour;
mod valid_requests;
