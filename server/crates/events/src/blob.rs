//! Contents that events refer to by hash.

use crate::apply;

#[derive(Debug, Clone)]
pub struct Blob {
    /// BLAKE3 of the uncompressed bytes, in hex.
    pub hash: String,
    /// zstd.
    pub compressed: Vec<u8>,
}

impl Blob {
    pub fn new(bytes: &[u8]) -> std::io::Result<Self> {
        Ok(Self { hash: blake3::hash(bytes).to_string(), compressed: zstd::encode_all(bytes, 0)? })
    }

    /// `contents` holds pairs of a hash and compressed bytes.
    pub fn from_compressed(contents: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<Self> {
        contents.into_iter().map(|(hash, compressed)| Self { hash, compressed }).collect()
    }

    pub fn decompress(&self) -> std::io::Result<Vec<u8>> {
        zstd::decode_all(self.compressed.as_slice())
    }
}

/// Why a blob is retained. Stored in `blob_holds.purpose`.
#[apply(stored_enum)]
pub enum BlobReferenceKind {
    /// Its uploader refers to it until a turn does.
    Upload,
    Attachment,
    Checkpoint,
}
