//! Times as they are stored: milliseconds since the Unix epoch.

pub const DAY_MS: i64 = 24 * 60 * 60 * 1000;

pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
