//! Which paths the file tools accept.

use std::fs;

use files::{Error, Root};

use crate::fixture::Fixture;

#[test]
fn every_spelling_of_a_path_resolves_to_one() {
    let fixture = Fixture::new();
    fixture.create_file("src/a.rs", "");
    fixture.create_symlink("alias", "src");
    fixture.create_symlink("absolute", fixture.get_absolute_path("src/a.rs"));
    let absolute = fixture.get_absolute_path("src/a.rs");
    for spelling in ["./src//a.rs", "new/../src/a.rs", "alias/a.rs", "absolute", absolute.to_str().unwrap()] {
        assert_eq!(fixture.resolve(spelling).to_string(), "src/a.rs");
    }
}

#[test]
fn no_path_or_symlink_leads_out() {
    let fixture = Fixture::new();
    fixture.create_symlink("up", "..");
    fixture.create_symlink("dangling", "../new");
    let sibling = fixture.base.join("project-2/new");
    for path in ["../new", "a/../../new", "up/new", "dangling", "missing/../up/new", "~/new", sibling.to_str().unwrap()]
    {
        assert!(matches!(fixture.write(path, "x"), Err(Error::Outside(_))), "{path}");
    }
    assert_eq!(fs::read_dir(&fixture.base).unwrap().count(), 1);
}

#[test]
fn a_symlink_swapped_in_after_the_check_is_not_followed() {
    let fixture = Fixture::new();
    fixture.create_file("var/state/key", "secret");
    let path = fixture.resolve("later/key");
    fixture.create_symlink("later", "var/state");
    assert!(fixture.workspace.read(&path, None, None).is_err());
    assert!(fixture.workspace.write(&path, "x", None).is_err());
    assert_eq!(fixture.read_bytes("var/state/key"), b"secret");
}

#[test]
fn loops_and_impossible_names_are_errors() {
    let fixture = Fixture::new();
    fixture.create_symlink("loop", "loop");
    for path in ["loop", "a\0b", &"a/".repeat(100_000), ""] {
        assert!(fixture.write(path, "x").is_err());
    }
}

#[test]
fn hidden_paths_are_out_of_every_tools_reach() {
    let fixture = Fixture::new();
    fixture.create_file("var/state/key", "secret");
    fixture.create_file("app.db", "secret");
    fixture.create_symlink("door", "var/state");
    for path in ["var/state", "var/state/key", "var/state/new", "door/key", "app.db"] {
        assert!(matches!(fixture.workspace.resolve(path), Err(Error::Hidden(_))), "{path}");
    }
    assert_eq!(fixture.read_page(".", None, None), "door\nvar/\n");
    assert!(fixture.workspace.grep("secret", None, None, false).unwrap().starts_with("No matches"));
    assert_eq!(fixture.workspace.glob("*").unwrap(), "door\n");
    assert!(fixture.workspace.glob("door/*").is_err());
    assert_eq!(fixture.workspace.find("", 10), ["door", "var/"]);
}

#[test]
fn a_workspace_may_lie_inside_the_data_directory_but_not_be_it() {
    let fixture = Fixture::new();
    let inner = Root::open(fixture.workspace.root(), vec![fixture.base.clone()]).unwrap();
    inner.write(&inner.resolve("a").unwrap(), "x", None).unwrap();
    assert_eq!(inner.glob("*").unwrap(), "a\n");
    assert!(matches!(Root::open(&fixture.base, vec![fixture.base.clone()]), Err(Error::Hidden(_))));
}
