//! A message's English text, and its language-independent form.

use std::collections::BTreeMap;
use std::fmt;

use crate::apply;

/// Displays as its English text.
#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub text: String,
    /// `None` for text that is not in the catalog.
    pub reason: Option<Reason>,
}

/// Identifies a message independently of its language.
#[apply(wire)]
pub struct Reason {
    /// Stable and in snake case, such as `title_length`.
    pub code: String,
    /// The values in the message, by parameter name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, String>,
    /// The reason of the nested message whose English text is `params.cause`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(no_recursion))]
    pub cause: Option<Box<Reason>>,
}

impl Message {
    pub(super) fn new(text: String, code: &str, params: Vec<(&str, String)>, cause: Option<Reason>) -> Self {
        let params = params.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Self { text, reason: Some(Reason { code: code.to_owned(), params, cause: cause.map(Box::new) }) }
    }

    /// Wraps text from another program, such as a provider's error. It is shown unchanged in every language.
    pub fn untranslated(text: impl fmt::Display) -> Self {
        Self { text: text.to_string(), reason: None }
    }

    /// Applies `transform` to the text and to every parameter value, so that redaction and truncation cover both.
    pub fn map_strings(mut self, transform: impl Fn(&str) -> String) -> Self {
        self.text = transform(&self.text);
        let mut next = self.reason.as_mut();
        while let Some(reason) = next {
            reason.params.values_mut().for_each(|value| *value = transform(value));
            next = reason.cause.as_deref_mut();
        }
        self
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
