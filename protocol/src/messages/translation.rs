//! Builds the Chinese text of a [`Reason`].

use super::{Reason, account, dsh, mcp, prompt, provider, request, restore, session, survey, transfer, workspace};

/// Pairs of a code and its template, by area.
const CHINESE_TEMPLATES: &[&[(&str, &str)]] = &[
    account::CHINESE_TEMPLATES,
    dsh::CHINESE_TEMPLATES,
    mcp::CHINESE_TEMPLATES,
    prompt::CHINESE_TEMPLATES,
    provider::CHINESE_TEMPLATES,
    request::CHINESE_TEMPLATES,
    restore::CHINESE_TEMPLATES,
    session::CHINESE_TEMPLATES,
    survey::CHINESE_TEMPLATES,
    transfer::CHINESE_TEMPLATES,
    workspace::CHINESE_TEMPLATES,
];

impl Reason {
    /// Returns `None` if the code is unknown or a parameter is missing, as in a reason from another version.
    pub fn to_chinese(&self) -> Option<String> {
        let (_, template) = CHINESE_TEMPLATES.iter().copied().flatten().find(|(code, _)| *code == self.code)?;
        let mut segments = template.split('{');
        let mut text = segments.next()?.to_owned();
        for segment in segments {
            let (name, literal) = segment.split_once('}')?;
            if name == "cause"
                && let Some(cause) = self.cause.as_deref().and_then(Self::to_chinese)
            {
                text += &cause;
            } else if !name.ends_with(":.0") {
                text += self.params.get(name)?;
            }
            text += literal;
        }
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::messages::{self, Message};

    fn translate(message: Message) -> Option<String> {
        message.reason?.to_chinese()
    }

    #[test]
    fn codes_are_unique() {
        let mut codes = HashSet::new();
        for (code, _) in CHINESE_TEMPLATES.iter().copied().flatten() {
            assert!(codes.insert(code), "duplicate code {code}");
        }
    }

    #[test]
    fn chinese_templates_use_only_supported_placeholders() {
        for (code, template) in CHINESE_TEMPLATES.iter().copied().flatten() {
            assert!(!template.contains("}}"), "{code} has an escaped brace");
            for segment in template.split('{').skip(1) {
                let name = segment.split_once('}').map_or("", |(name, _)| name.trim_end_matches(":.0"));
                let is_identifier = !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
                assert!(is_identifier, "{code} has an unsupported placeholder in {segment:?}");
            }
        }
    }

    #[test]
    fn parameters_are_inserted_verbatim() {
        assert_eq!(translate(messages::attachment_too_large("{max_mib}", 5)).unwrap(), "{max_mib} 超过了 5 MiB。");
        assert_eq!(translate(messages::not_found("session")).unwrap(), "要找的内容不存在，可能已被删除。");
    }

    #[test]
    fn a_cause_is_translated_if_it_has_a_known_reason() {
        let mut nested = messages::import_line(3, messages::import_not_utf8());
        assert_eq!(nested.text, "Line 3: it is not UTF-8 text.");
        assert_eq!(translate(nested.clone()).unwrap(), "第 3 行：不是 UTF-8 文本");
        nested.reason.as_mut().unwrap().cause.as_mut().unwrap().code = "unknown".into();
        assert_eq!(translate(nested).unwrap(), "第 3 行：it is not UTF-8 text");
        assert_eq!(translate(messages::import_line(3, Message::untranslated("EOF"))).unwrap(), "第 3 行：EOF");
    }

    #[test]
    fn an_unknown_code_or_a_missing_parameter_has_no_translation() {
        for code in ["unknown", "title_length"] {
            assert_eq!(Reason { code: code.into(), params: Default::default(), cause: None }.to_chinese(), None);
        }
    }

    #[test]
    fn map_strings_covers_nested_parameters() {
        let message = messages::clone_failed(messages::git_spawn_failed("secret"));
        let redacted = message.map_strings(|text| text.replace("secret", "[hidden]"));
        assert_eq!(redacted, messages::clone_failed(messages::git_spawn_failed("[hidden]")));
    }
}
