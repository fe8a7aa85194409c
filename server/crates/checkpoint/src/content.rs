//! File contents as they are stored: named by hash, and compressed.

use std::cell::RefCell;
use std::io;

use zstd::bulk::Compressor;

/// A larger file is not saved, so no observed command or restore overwrites it.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Pairs of a hash and the zstd form of the bytes that have it.
pub type Contents = Vec<(String, Vec<u8>)>;

pub(crate) fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}

pub(crate) fn has_hash(compressed: &[u8], expected_hash: &str) -> bool {
    decompress(compressed).is_ok_and(|bytes| hash(&bytes) == expected_hash)
}

pub(crate) fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    thread_local! {
        // Setting one up costs more than compressing a typical source file.
        static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    }
    let mut compressed = COMPRESSOR.with_borrow_mut(|compressor| compressor.compress(bytes))?;
    compressed.shrink_to_fit();
    Ok(compressed)
}

/// The plain bytes of a stored content.
pub(crate) fn decompress(stored: &[u8]) -> io::Result<Vec<u8>> {
    zstd::decode_all(stored)
}
