//! Hides a draft's `@` references from a model that rewrites it, and puts them back afterwards.

use protocol::prompt::{Reference, references};

pub(super) struct Masked<'a> {
    draft: &'a str,
    references: Vec<Reference<'a>>,
    /// How every placeholder starts. The draft itself does not contain it.
    opening: String,
}

impl<'a> Masked<'a> {
    pub(super) fn new(draft: &'a str) -> Self {
        let mut opening = "[[REF_".to_owned();
        while draft.contains(&opening) {
            opening.push('X');
        }
        Self { draft, references: references(draft), opening }
    }

    fn placeholder(&self, index: usize) -> String {
        format!("{}{}]]", self.opening, index + 1)
    }

    pub(super) fn text(&self) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for (index, Reference { span, .. }) in self.references.iter().enumerate() {
            text += &self.draft[copied..span.start];
            text += &self.placeholder(index);
            copied = span.end;
        }
        text + &self.draft[copied..]
    }

    /// None unless the result has exactly the draft's references, in their order.
    pub(super) fn restore(&self, mut rewrite: &str) -> Option<String> {
        let mut text = String::new();
        for (index, reference) in self.references.iter().enumerate() {
            let (before, after) = rewrite.split_once(&self.placeholder(index))?;
            let written = &self.draft[reference.span.clone()];
            text += before;
            // A placeholder can touch its neighbours, as is usual in Chinese. A path cannot.
            if text.ends_with(|c: char| c.is_ascii_alphanumeric()) {
                text.push(' ');
            }
            text += written;
            if references(&format!("{written}{after}")).first()?.path != reference.path {
                text.push(' ');
            }
            rewrite = after;
        }
        text += rewrite;
        let same_paths = references(&text).iter().map(|new| new.path).eq(self.references.iter().map(|old| old.path));
        (same_paths && !text.contains(&self.opening)).then_some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAFT: &str = "compare @a.rs with @\"b c.md\".";

    #[test]
    fn references_are_hidden_and_come_back_as_written() {
        let masked = Masked::new(DRAFT);
        assert_eq!(masked.text(), "compare [[REF_1]] with [[REF_2]].");
        assert_eq!(masked.restore(&masked.text()).as_deref(), Some(DRAFT));
    }

    #[test]
    fn a_lost_moved_repeated_or_invented_reference_rejects_the_rewrite() {
        for rewrite in [
            "Read [[REF_1]].",
            "[[REF_2]] then [[REF_1]]",
            "[[REF_1]] [[REF_2]] [[REF_1]]",
            "[[REF_1]] [[REF_2]] [[REF_3]]",
            "[[REF_1]] [[REF_2]] and @.env",
        ] {
            assert_eq!(Masked::new(DRAFT).restore(rewrite), None, "{rewrite}");
        }
    }

    #[test]
    fn a_reference_is_kept_apart_from_words_that_touch_it() {
        let restored = Masked::new("@a.rs @b.rs").restore("比较[[REF_1]]和file[[REF_2]]。");
        assert_eq!(restored.as_deref(), Some("比较@a.rs 和file @b.rs。"));
    }

    #[test]
    fn a_draft_may_contain_what_looks_like_a_placeholder() {
        let draft = "why is [[REF_1]] in @a.rs";
        let masked = Masked::new(draft);
        assert_eq!(masked.restore(&masked.text()).as_deref(), Some(draft));
    }
}
