//! The crate's tests, on real files.

mod editing;
mod fixture;
mod paths;
mod reading;
mod search;
