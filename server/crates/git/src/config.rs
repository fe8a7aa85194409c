//! Parses enough of a git config file to distinguish safe settings from all others.

/// The keys written by `git init`, `git clone` and setting an author. None of them names a program.
const SAFE_KEYS: &str = "
    core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.symlinks
    core.precomposeunicode core.autocrlf extensions.objectformat extensions.refstorage user.name user.email
    remote.url remote.fetch branch.remote branch.merge branch.vscode-merge-base";

/// Returns `section.key` and the value for each line. A malformed line yields a key that is not in `SAFE_KEYS`.
pub fn parse_settings(text: &str) -> Vec<(String, &str)> {
    let mut section = "";
    let mut settings = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', ';'])) {
        match line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((header, "")) => section = header.split(' ').next().unwrap_or_default(),
            // Git joins a line that ends in a backslash to the next, which could then hide a section's header.
            _ if line.ends_with('\\') => settings.push((String::new(), line)),
            _ => {
                let (key, value) = line.split_once('=').unwrap_or((line, ""));
                settings.push((format!("{section}.{}", key.trim()).to_lowercase(), value.trim().trim_matches('"')));
            }
        }
    }
    settings
}

/// Whether every setting that `new` adds to `old` is in `SAFE_KEYS`.
pub fn adds_only_safe_keys(old: &str, new: &str) -> bool {
    let old = parse_settings(old);
    parse_settings(new)
        .iter()
        .all(|setting| SAFE_KEYS.split_whitespace().any(|key| key == setting.0) || old.contains(setting))
}

/// Whether `old` and `new` differ only in branch tracking, as after `git switch` or `git push -u`.
pub fn differs_only_in_branches(old: &str, new: &str) -> bool {
    let others = |text| parse_settings(text).into_iter().filter(|(key, _)| !key.starts_with("branch."));
    old != new && adds_only_safe_keys(old, new) && others(old).eq(others(new))
}
