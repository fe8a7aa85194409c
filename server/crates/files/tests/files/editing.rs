//! Writes and edits change what they are asked to, and nothing else.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::thread;

use files::{Content, Error};

use crate::fixture::Fixture;

fn apply_edit(before: &[u8], old: &str, new: &str) -> Result<Vec<u8>, String> {
    let fixture = Fixture::new();
    fixture.create_file("a", before);
    let result = fixture.edit("a", old, new);
    assert!(result.is_ok() || fixture.read_bytes("a") == before);
    result.map(|_| fixture.read_bytes("a")).map_err(|error| error.to_string())
}

fn apply_write(before: &[u8], content: &str) -> Vec<u8> {
    let fixture = Fixture::new();
    fixture.create_file("a", before);
    fixture.write("a", content).unwrap();
    fixture.read_bytes("a")
}

#[test]
fn line_endings_are_kept() {
    assert_eq!(apply_edit(b"a\r\nb\r\nc\r\n", "a\nb\n", "a\nx\ny\n").unwrap(), b"a\r\nx\r\ny\r\nc\r\n");
    assert_eq!(apply_edit(b"a\r\nb", "b", "b\nc").unwrap(), b"a\r\nb\r\nc");
    assert_eq!(apply_edit(b"a\nb\n", "a\r\nb", "x\r\ny").unwrap(), b"x\ny\n");
    assert_eq!(apply_edit(b"a\r\nb\r\n", "\nb", "").unwrap(), b"a\r\n");
    assert_eq!(apply_edit(b"a\rb\r", "a\nb", "a\nx\nb").unwrap(), b"a\rx\rb\r");
    assert_eq!(apply_write(b"a\r\n", "x\ny\n"), b"x\r\ny\r\n");
    assert_eq!(apply_write(b"", "x\r\ny\n"), b"x\r\ny\n");
}

#[test]
fn mixed_endings_stay_with_their_lines() {
    assert_eq!(apply_edit(b"a\nb\r\nc\nd\r\n", "a\nb\nc\n", "new\na\nB\nc\n").unwrap(), b"new\na\nB\r\nc\nd\r\n");
    assert_eq!(apply_edit(b"a\nb\r\nc\n", "b", "b\nb2").unwrap(), b"a\nb\r\nb2\r\nc\n");
    assert_eq!(apply_write(b"a\r\nb\nc\r\nd\n", "b\nc\nD\n"), b"b\nc\r\nD\n");
}

#[test]
fn an_edit_and_its_reverse_restore_any_file() {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces: [&[u8]; 8] = [b"\n", b"\r\n", b"\r", b"word", b" ", b"\t", b"\x99", "字".as_bytes()];
    let fixture = Fixture::new();
    for _ in 0..60 {
        let mut noise = || (0..random.usize(..12)).flat_map(|_| pieces[random.usize(..8)].to_vec()).collect::<Vec<_>>();
        let before = [noise(), b"<old>".into(), noise()].concat();
        fixture.create_file("a", &before);
        fixture.edit("a", "<old>", "<new\ntext>").unwrap();
        fixture.edit("a", "<new\ntext>", "<old>").unwrap();
        assert_eq!(fixture.read_bytes("a"), before);
    }
}

#[test]
fn a_windows_1252_byte_survives_or_the_change_is_refused() {
    assert_eq!(apply_edit(b"Acme\x99\nold\n", "old", "new").unwrap(), b"Acme\x99\nnew\n");
    assert!(apply_edit(b"Acme\x99\nold\n", "old", "é").unwrap_err().contains("not UTF-8"));
    assert!(apply_edit(b"Acme\x99\n", "Acme\u{fffd}", "x").unwrap_err().contains("not UTF-8"));
    let fixture = Fixture::new();
    fixture.create_file("a", b"Acme\x99\n");
    assert!(matches!(fixture.write("a", "Acme\u{fffd}\nmore\n"), Err(Error::UnknownEncoding(_))));
}

#[test]
fn byte_order_marks_and_utf_16_are_kept() {
    assert_eq!(apply_edit(b"\xef\xbb\xbfa\n", "a", "b").unwrap(), b"\xef\xbb\xbfb\n");
    assert_eq!(apply_edit(b"\xff\xfea\0\r\0\n\0", "a\n", "é\n").unwrap(), b"\xff\xfe\xe9\0\r\0\n\0");
    assert_eq!(apply_write(b"\xfe\xff\0a", "b"), b"\xfe\xff\0b");
    assert_eq!(apply_write(b"\xef\xbb\xbfa", "\u{feff}b"), b"\xef\xbb\xbfb");
    assert!(apply_edit(b"\xff\xfea\0\x00\xd8", "a", "b").unwrap_err().contains("damaged"));
    assert!(apply_edit(b"a\0b", "a", "b").unwrap_err().contains("binary"));
}

#[test]
fn the_mode_is_kept() {
    let fixture = Fixture::new();
    for mode in [0o755, 0o600, 0o444] {
        fixture.write("script", "one").unwrap();
        fs::set_permissions(fixture.get_absolute_path("script"), Permissions::from_mode(mode)).unwrap();
        fixture.edit("script", "one", "two").unwrap();
        fixture.write("script", "three").unwrap();
        assert_eq!(fixture.get_absolute_path("script").metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn a_file_that_changed_since_it_was_read_is_refused() {
    let fixture = Fixture::new();
    let (workspace, path) = (&fixture.workspace, fixture.resolve("a"));
    fixture.create_file("a", "one\r\n");
    let Content::Text { hash, .. } = fixture.read("a").unwrap() else { panic!() };
    let edited_hash = workspace.edit(&path, "one", "two", false, Some(&hash)).unwrap();
    assert!(matches!(workspace.write(&path, "x", Some(&hash)), Err(Error::Stale(_))));
    assert!(matches!(workspace.edit(&path, "two", "x", false, Some(&hash)), Err(Error::Stale(_))));
    workspace.write(&path, "x", Some(&edited_hash)).unwrap();
}

#[test]
fn parents_are_created_and_symlinks_written_through() {
    let fixture = Fixture::new();
    fixture.create_symlink("link", "deep/er/real");
    fixture.write("link", "one").unwrap();
    fixture.edit("link", "one", "two").unwrap();
    assert!(fixture.get_absolute_path("link").is_symlink());
    assert_eq!(fixture.read_bytes("deep/er/real"), b"two");
    assert_eq!(fixture.read_page("deep/er", None, None), "real\n");
}

#[test]
fn concurrent_edits_all_land_and_readers_see_whole_files() {
    let fixture = &Fixture::new();
    fixture.create_file("a", (0..8).map(|n| format!("old{n}\n")).collect::<String>());
    thread::scope(|scope| {
        for n in 0..8 {
            scope.spawn(move || fixture.edit("a", &format!("old{n}"), &format!("new{n}")).unwrap());
            scope.spawn(|| (0..100).for_each(|_| assert_eq!(fixture.read_bytes("a").len(), 40)));
        }
    });
    assert_eq!(fixture.read_bytes("a"), (0..8).map(|n| format!("new{n}\n")).collect::<String>().as_bytes());
}

#[test]
fn an_ambiguous_match_says_where() {
    assert!(apply_edit(b"x\ny\nx\n", "x", "z").unwrap_err().contains("2 times in a, at lines 1, 3."));
    assert!(apply_edit(b"}\n}\n}\n", "}\n}", "z").unwrap_err().contains("at lines 1, 2."));
    let fixture = Fixture::new();
    fixture.create_file("a", "x\r\ny\nx\n");
    fixture.workspace.edit(&fixture.resolve("a"), "x", "1\n2", true, None).unwrap();
    assert_eq!(fixture.read_bytes("a"), b"1\r\n2\r\ny\n1\n2\n");
}

#[test]
fn a_failed_match_shows_what_is_nearest() {
    let file = b"use std::io;\n\nfn main() {\n\tlet total = price * count;\n}\n";
    let hint = |old| apply_edit(file, old, "other").unwrap_err();
    assert!(hint("fn main() {\n    let total = price * count;").contains("only in whitespace"));
    assert!(hint("fn main() {\n\tlet sum = 0;").ends_with("3\tfn main() {\n4\t\tlet total = price * count;\n"));
    assert!(hint("let total = prize * cuont;").ends_with(":\n4\t\tlet total = price * count;\n"));
    assert!(hint("zzzz").contains("Nothing in it is similar"));
    assert!(hint(" \n \n").contains("Nothing in it is similar"));
    assert!(hint("").contains("old_text is empty"));
    assert!(apply_edit(file, "use std::fs;", "use std::io;").unwrap_err().contains("may have been made"));
}
