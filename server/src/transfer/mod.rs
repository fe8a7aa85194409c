//! Sessions on their way out and in.
//!
//! Out, the log becomes `markdown` or the JSON Lines of `format`. In, there is one way: `dsh` turns a foreign log into
//! an export, `read` parses and checks an export, and `import` disarms it and finds its place.

mod check;
pub mod dsh;
mod export;
mod format;
mod import;
mod lines;
mod markdown;
mod read;

pub use self::export::export;
pub use self::format::Header;
pub use self::import::Importer;
pub use self::lines::MAX_FILE_BYTES;
pub use self::read::header;
