//! Tests of the chips, through the public API.

mod actions;
mod cases;
mod replies;
