//! Choosing a model, and setting up the providers that offer them.

mod catalog;
mod form;
mod picker;
mod providers;

pub use picker::ModelPicker;
pub use providers::{PresetGrid, ProviderSettings};
