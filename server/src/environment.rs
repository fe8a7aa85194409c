//! Settings that have no flag. Secrets are among them, since other users of the machine can read a command line.

/// None when it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
