//! The catalog of the server's user-visible messages, in English and Chinese.
//!
//! The server sends the English text and a [`Reason`], from which the page builds the Chinese text. Reasons are stored
//! with failed turns, so a released code keeps its name and its parameters.

/// Generates a constructor for each entry `code(parameters): "English", "Chinese";`, and the table `CHINESE_TEMPLATES`.
///
/// A parameter named `cause` takes a nested [`Message`]; any other takes `impl Display`. Both templates must use every
/// parameter. A Chinese template supports only `{name}`, and `{name:.0}` to omit the value.
macro_rules! catalog {
    ($($code:ident($($param:ident),*): $english:literal, $chinese:literal;)*) => {
        $(
            #[doc = $english]
            pub fn $code($($param: param_type!($param)),*) -> super::Message {
                let cause = None$(.or(param_reason!($param, $param)))*;
                $(let $param = $param.to_string();)*
                // Never called: it makes the compiler check the parameters of the Chinese template.
                let _ = || format!($chinese $(, $param = $param)*);
                let text = format!($english $(, $param = $param)*);
                super::Message::new(text, stringify!($code), vec![$((stringify!($param), $param)),*], cause)
            }
        )*

        pub(super) const CHINESE_TEMPLATES: &[(&str, &str)] = &[$((stringify!($code), $chinese)),*];
    };
}

macro_rules! param_type {
    (cause) => { super::Message };
    ($other:ident) => { impl std::fmt::Display };
}

macro_rules! param_reason {
    (cause, $value:ident) => {
        $value.reason.clone()
    };
    ($other:ident, $value:ident) => {
        None
    };
}

mod account;
mod dsh;
mod mcp;
mod message;
mod prompt;
mod provider;
mod request;
mod restore;
mod session;
mod survey;
mod transfer;
mod translation;
mod workspace;

pub use self::account::*;
pub use self::dsh::*;
pub use self::mcp::*;
pub use self::message::{Message, Reason};
pub use self::prompt::*;
pub use self::provider::*;
pub use self::request::*;
pub use self::restore::*;
pub use self::session::*;
pub use self::survey::*;
pub use self::transfer::*;
pub use self::workspace::*;
