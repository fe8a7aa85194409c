//! Generating identifiers.

const ID_LENGTH: usize = 24;

pub fn generate_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

pub fn generate<Id: for<'a> From<&'a str>>() -> Id {
    blake3::Hash::from_bytes(generate_bytes()).to_hex()[..ID_LENGTH].into()
}

/// Returns the same id for the same `parts`, so that a retried command finds what its first attempt created.
pub fn derive<Id: for<'a> From<&'a str>>(parts: &[&str]) -> Id {
    blake3::hash(parts.join("\0").as_bytes()).to_hex()[..ID_LENGTH].into()
}
