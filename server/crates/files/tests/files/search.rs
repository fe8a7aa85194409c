//! grep, glob and the fuzzy finder.

use std::error::Error;

use crate::fixture::Fixture;

fn create_project() -> Fixture {
    let fixture = Fixture::new();
    fixture.create_file(".gitignore", "target/\n*.log\n");
    for name in ["src/main.rs", "src/net/client.rs", "src/debug.log", "build.rs", ".github/ci.yml", "target/out.rs"] {
        fixture.create_file(name, "first\r\nNeedle here\r\n");
    }
    fixture.create_file("image.bin", "\0Needle here\n");
    fixture
}

#[test]
fn grep_skips_ignored_and_binary_files_with_or_without_a_repository() {
    let fixture = create_project();
    let expected = [".github/ci.yml", "build.rs", "src/main.rs", "src/net/client.rs"];
    let expected = expected.map(|path| format!("{path}:2:Needle here\n")).concat();
    assert_eq!(fixture.workspace.grep("^needle.*e$", None, None, true).unwrap(), expected);
    fixture.create_file(".git/description", "Needle here");
    assert_eq!(fixture.workspace.grep("Needle", None, None, false).unwrap(), expected);
}

#[test]
fn grep_narrows_by_path_and_glob() {
    let fixture = create_project();
    let grep = |path, glob| fixture.workspace.grep("first", path, glob, false).unwrap();
    assert_eq!(grep(Some("src"), None), "src/main.rs:1:first\nsrc/net/client.rs:1:first\n");
    assert_eq!(grep(Some("src"), Some("net/*.rs")), "src/net/client.rs:1:first\n");
    assert_eq!(grep(None, Some("*.{yml,toml}")), ".github/ci.yml:1:first\n");
    assert_eq!(grep(Some("target"), None), "target/out.rs:1:first\n");
    assert_eq!(grep(Some("src/debug.log"), None), "src/debug.log:1:first\n");
}

#[test]
fn bad_input_is_explained() {
    let workspace = &create_project().workspace;
    assert!(workspace.grep("f(", None, None, false).unwrap_err().to_string().contains("regular expression"));
    assert!(workspace.grep("x", Some("missing"), None, false).unwrap_err().to_string().contains("does not exist"));
    assert!(workspace.glob("[a").unwrap_err().to_string().contains("not valid"));
    assert!(workspace.glob("../*").unwrap_err().to_string().contains("outside"));
}

#[test]
fn pattern_errors_keep_their_source() {
    let workspace = &create_project().workspace;
    let (regex, glob) = (workspace.grep("f(", None, None, false).unwrap_err(), workspace.glob("[a").unwrap_err());
    assert!(regex.source().unwrap().is::<grep_regex::Error>());
    assert!(glob.source().unwrap().is::<globset::Error>());
}

#[test]
fn glob_matches_names_anywhere_and_paths_from_the_root() {
    let fixture = create_project();
    let glob = |pattern: &str| fixture.workspace.glob(pattern).unwrap();
    assert_eq!(glob("*.rs"), "build.rs\nsrc/main.rs\nsrc/net/client.rs\n");
    assert_eq!(glob("src/*"), "src/main.rs\n");
    assert_eq!(glob("./*.rs"), "build.rs\n");
    assert_eq!(glob(fixture.get_absolute_path("src/**/c*.rs").to_str().unwrap()), "src/net/client.rs\n");
    assert!(glob("missing/*").starts_with("No files match"));
}

#[test]
fn an_ignore_file_above_a_plain_directory_does_not_apply() {
    let fixture = create_project();
    fixture.create_file("../.gitignore", "*\n");
    assert_eq!(fixture.workspace.glob("main.rs").unwrap(), "src/main.rs\n");
    assert_eq!(fixture.workspace.glob("src/*").unwrap(), "src/main.rs\n");
}

#[test]
fn results_are_bounded() {
    let fixture = Fixture::new();
    (0..600).for_each(|n| fixture.create_file(&format!("{n:03}"), "x".repeat(1000)));
    let matches = fixture.workspace.grep("x", None, None, false).unwrap();
    assert!(matches.lines().zip(0..200).all(|(line, n)| line.starts_with(&format!("{n:03}:1:"))));
    assert!(matches.len() < 70_000 && matches.ends_with("Narrow the search.]\n"));
    assert!(
        fixture
            .workspace
            .glob("*")
            .unwrap()
            .ends_with("499\n[Only the first 500 files are shown. Narrow the pattern.]\n")
    );
}

#[test]
fn find_ranks_names_first_and_sees_new_files() {
    let fixture = create_project();
    fixture.create_file("domain/in/other.txt", "");
    fixture.create_file("文档/说明.md", "");
    assert_eq!(fixture.workspace.find("main", 1), ["src/main.rs"]);
    assert_eq!(fixture.workspace.find("net", 2), ["src/net/", "src/net/client.rs"]);
    assert_eq!(fixture.workspace.find("说明", 5), ["文档/说明.md"]);
    assert!(fixture.workspace.find("fresh", 5).is_empty());
    fixture.create_file("src/net/fresh.rs", "");
    assert_eq!(fixture.workspace.find("fresh", 5), ["src/net/fresh.rs"]);
}
