//! Confined file access and search below one root directory.

mod content;
mod edit;
mod error;
pub mod home;
mod nearest;
mod paths;
mod read;
mod search;
mod text;
mod write;
mod write_intent;
mod write_log;

pub use content::{ContentHash, load_file};
pub use error::{Error, Result};
pub use paths::{RelativePath, Root, open_parent, real_path};
pub use read::{Content, MAX_IMAGE_BYTES, image_type};
pub use write::{WriteHook, replace_file, set_write_hook};
pub use write_intent::{WriteIntent, WriteKind, WriteObserver};
pub use write_log::{RunningLogs, WriteLog, Writes};
