//! What the model sees of a file.

use std::process::Command;

use files::{Content, Error};

use crate::fixture::Fixture;

#[test]
fn pages_say_how_to_read_on() {
    let fixture = Fixture::new();
    fixture.create_file("a", "one\ntwo\nthree");
    assert_eq!(fixture.read_page("a", None, None), "1\tone\n2\ttwo\n3\tthree\n");
    assert_eq!(fixture.read_page("a", Some(2), Some(1)), "2\ttwo\n[More follows. Read on with offset 3.]\n");
    assert_eq!(fixture.read_page("a", Some(3), Some(1)), "3\tthree\n");
    assert_eq!(fixture.read_page("a", Some(9), None), "[Offset 9 is past the end: the last line is 3.]\n");
    assert_eq!(fixture.read_page("a", Some(0), Some(usize::MAX)), fixture.read_page("a", None, None));
    fixture.create_file("empty", "");
    assert_eq!(fixture.read_page("empty", None, None), "[Empty.]\n");
}

#[test]
fn marks_and_line_endings_do_not_show() {
    let fixture = Fixture::new();
    for bytes in [&b"\xef\xbb\xbf\xc3\xa9\r\n"[..], b"\xff\xfe\xe9\0\r\0\n\0", b"\xfe\xff\0\xe9\0\n", b"\xc3\xa9\r"] {
        fixture.create_file("a", bytes);
        assert_eq!(fixture.read_page("a", None, None), "1\té\n");
    }
}

#[test]
fn another_encoding_is_pointed_out() {
    let fixture = Fixture::new();
    fixture.create_file("a", b"Acme\x99\n");
    assert!(fixture.read_page("a", None, None).starts_with("1\tAcme\u{fffd}\n[This file is not UTF-8."));
}

#[test]
fn huge_files_and_lines_give_small_pages() {
    let fixture = Fixture::new();
    fixture.create_file("huge", "字".repeat(6_000_000) + "\nlast\n");
    assert_eq!(fixture.read_page("huge", None, None), format!("1\t{}… [line cut]\n2\tlast\n", "字".repeat(2000)));
    assert!(matches!(fixture.edit("huge", "last", "x"), Err(Error::TooLarge { .. })));
    fixture.create_file("wide", ("x".repeat(999) + "\n").repeat(100));
    assert!(fixture.read_page("wide", None, None).ends_with("Read on with offset 51.]\n"));
}

#[test]
fn images_binaries_and_directories_are_distinguished() {
    let fixture = Fixture::new();
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    fixture.create_file("dir/shot.dat", png);
    fixture.create_file("dir/big.png", [&png[..], &vec![0; 4_000_000]].concat());
    fixture.create_file("dir/sub/program", b"\x7fELF\0\0");
    assert_eq!(fixture.read("dir/shot.dat").unwrap(), Content::Image { media_type: "image/png", bytes: png.into() });
    assert_eq!(fixture.read("dir/big.png").unwrap(), Content::Binary { size: 4_000_016 });
    assert_eq!(fixture.read("dir/sub/program").unwrap(), Content::Binary { size: 6 });
    assert_eq!(fixture.read_page("dir", None, None), "big.png\nshot.dat\nsub/\n");
    assert!(matches!(fixture.read("missing/file"), Err(Error::NotFound(_))));
}

#[test]
fn a_pipe_is_refused_without_hanging() {
    let fixture = Fixture::new();
    assert!(Command::new("mkfifo").arg(fixture.get_absolute_path("pipe")).status().unwrap().success());
    assert!(matches!(fixture.read("pipe"), Err(Error::NotAFile(_))));
    assert!(matches!(fixture.write("pipe", "x"), Err(Error::NotAFile(_))));
    assert!(fixture.workspace.grep("x", None, None, false).unwrap().starts_with("No matches"));
}

#[test]
fn plain_text_is_cut_between_characters() {
    let fixture = Fixture::new();
    fixture.create_file("a", "\u{feff}a\n字字");
    let plain = |max_bytes| fixture.workspace.read_plain(&fixture.resolve("a"), max_bytes).unwrap();
    assert_eq!([plain(7), plain(usize::MAX)], ["a\n字", "a\n字字"]);
}
