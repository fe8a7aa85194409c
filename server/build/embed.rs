//! Compresses the site's files and generates the Rust expression that embeds them.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use crate::site::{File, Site, hash_contents};

/// A debug build does not compress larger files, which would only slow the edit loop.
const DEBUG_COMPRESSION_LIMIT: usize = 256 << 10;
const BROTLI_BUFFER_BYTES: usize = 64 << 10;
const BROTLI_WINDOW_BITS: u32 = 24;

/// Returns an expression of type `Option<Page>`, for `http::page`.
pub fn generate_page(site: &Site, output_directory: &Path, is_release: bool) -> Result<String> {
    let mut cache = FileCache { directory: output_directory.join("files"), used_paths: HashSet::new() };
    fs::create_dir_all(&cache.directory)?;
    let Site { before_base, after_base, files } = site;
    let entries =
        files.iter().map(|file| generate_entries(file, is_release, &mut cache)).collect::<Result<String>>()?;
    cache.remove_unused_files()?;
    let built_at_ms = SystemTime::UNIX_EPOCH.elapsed()?.as_millis();
    Ok(format!(
        "Some(Page {{ before_base: {before_base:?}, after_base: {after_base:?}, assets: Assets {{ \
         built_at: std::time::Duration::from_millis({built_at_ms}), files: &[\n{entries}] }} }})"
    ))
}

/// Returns the elements of `Assets::files` for `file` and its precompressed variants.
fn generate_entries(file: &File, is_release: bool, cache: &mut FileCache) -> Result<String> {
    let (path, bytes) = (&file.path, file.bytes.as_slice());
    let hash = hash_contents([bytes]);
    let mut entries = cache.generate_entry(path, &hash, bytes)?;
    if is_release || bytes.len() <= DEBUG_COMPRESSION_LIMIT {
        let (brotli_level, gzip_level) = if is_release { (11, 9) } else { (1, 1) };
        let brotli = brotli::CompressorReader::new(bytes, BROTLI_BUFFER_BYTES, brotli_level, BROTLI_WINDOW_BITS);
        let gzip = flate2::read::GzEncoder::new(bytes, flate2::Compression::new(gzip_level));
        entries += &cache.generate_entry(&format!("{path}.br"), &format!("{hash}.{brotli_level}.br"), brotli)?;
        entries += &cache.generate_entry(&format!("{path}.gz"), &format!("{hash}.{gzip_level}.gz"), gzip)?;
    }
    Ok(entries)
}

/// Content-addressed files, so that an unchanged file is not compressed again.
struct FileCache {
    directory: PathBuf,
    used_paths: HashSet<PathBuf>,
}

impl FileCache {
    /// Returns a tuple expression of `url_path` and its bytes. Reads `content` only if `key` is not cached.
    fn generate_entry(&mut self, url_path: &str, key: &str, mut content: impl Read) -> Result<String> {
        let path = self.directory.join(key);
        if !path.exists() {
            let partial_path = self.directory.join("partial");
            std::io::copy(&mut content, &mut fs::File::create(&partial_path)?)?;
            fs::rename(partial_path, &path)?;
        }
        self.used_paths.insert(path);
        Ok(format!("({url_path:?}, include_bytes!(concat!(env!(\"OUT_DIR\"), \"/files/{key}\"))),\n"))
    }

    fn remove_unused_files(self) -> Result<()> {
        for entry in fs::read_dir(&self.directory)? {
            let path = entry?.path();
            if !self.used_paths.contains(&path) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
