//! What an operator relies on.

mod backup;
mod crashes;
mod faults;
mod monitoring;
mod pairing;
