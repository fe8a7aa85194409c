//! What a team instance adds: signing in, accounts, members, sharing and usage.

mod account;
mod members;
mod share;
mod shown_once;
mod sign_in;
mod usage;

pub use self::account::AccountSettings;
pub use self::members::MemberSettings;
pub use self::share::{ForkDialog, ShareButton, ViewerBar};
pub use self::sign_in::SignIn;
pub use self::usage::UsageReportView;
