//! Shortening text without splitting a character.

/// At most `max` bytes from the start.
pub fn get_prefix(text: &str, max: usize) -> &str {
    &text[..text.floor_char_boundary(max)]
}

/// At most `max` bytes from the end.
pub fn get_suffix(text: &str, max: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max))..]
}

/// About `max` bytes: the start and the end, with the cut marked.
pub fn truncate_middle(text: &str, max: usize) -> String {
    if text.len() <= max {
        text.to_owned()
    } else {
        format!("{}\n[…]\n{}", get_prefix(text, max / 2), get_suffix(text, max / 2))
    }
}

/// One line of at most `max` characters, without control characters.
pub fn excerpt(text: &str, max: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut line: Vec<char> = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(max + 1).collect();
    if line.len() > max {
        line.truncate(max - 1);
        line.push('…');
    }
    line.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!((get_prefix("你好吗", 7), get_suffix("你好吗", 7)), ("你好", "好吗"));
        assert_eq!(truncate_middle("abcdefghij", 4), "ab\n[…]\nij");
        assert_eq!(excerpt("  fix\0the\n\n bug ", 20), "fix the bug");
        assert_eq!(excerpt("修复这个错误", 4), "修复这…");
    }
}
