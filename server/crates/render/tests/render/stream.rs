//! Streaming: it ends equal to the whole, and costs the size of the change.

use fastrand::Rng;
use protocol::html::HtmlPatch;
use render::{Stream, markdown};

/// Applies patches as the page does.
#[derive(Default)]
struct Reader {
    committed: String,
    closings: Vec<String>,
    tail: String,
    bytes: usize,
    redraws: usize,
}

impl Reader {
    fn apply(&mut self, patches: Vec<HtmlPatch>) {
        for patch in patches {
            self.tail.clear();
            if let HtmlPatch::Commit(html) | HtmlPatch::Tail(html) | HtmlPatch::Open { html, .. } = &patch {
                assert_balanced(&html.0);
                self.bytes += html.0.len();
            }
            match patch {
                HtmlPatch::Commit(html) => self.committed.push_str(&html.0),
                HtmlPatch::Tail(html) => self.tail = html.0,
                HtmlPatch::Open { html, depth } => {
                    let (inside, _) = html.0.rmatch_indices("</").nth(depth.into()).unwrap();
                    self.committed.push_str(&html.0[..inside]);
                    self.closings.push(html.0[inside..].to_owned());
                }
                HtmlPatch::Close => self.committed.push_str(&self.closings.pop().unwrap()),
                HtmlPatch::Clear => *self = Self { bytes: self.bytes, redraws: self.redraws + 1, ..Self::default() },
            }
        }
    }

    fn html(&self) -> String {
        [&self.committed, &self.tail].into_iter().chain(self.closings.iter().rev()).map(String::as_str).collect()
    }
}

fn assert_balanced(html: &str) {
    let mut open = Vec::new();
    for tag in html.split('<').skip(1).map(|piece| piece.split_once('>').unwrap().0) {
        match tag.strip_prefix('/') {
            Some(name) => assert_eq!(open.pop(), Some(name), "{html}"),
            None if tag == "br" || tag == "hr" || tag.ends_with('/') => {}
            None => open.push(tag.split(' ').next().unwrap()),
        }
    }
    assert!(open.is_empty(), "{html}");
}

fn stream(source: &str, mut batch: impl FnMut() -> usize) -> Reader {
    let (mut stream, mut reader, mut rest) = (Stream::default(), Reader::default(), source);
    while !rest.is_empty() {
        let (delta, later) = rest.split_at(rest.ceil_char_boundary(batch()));
        reader.apply(stream.push(delta));
        rest = later;
    }
    reader.apply(stream.finish());
    assert_eq!(reader.html(), markdown(source).0, "{source:?}");
    reader
}

const WORDS: &str = "word ¦several plain words in a row ¦**bold** ¦*it* ¦`a<b` ¦snake_case ¦[a](http://x.test) ¦\
    http://x.test/a ¦**重点。**后文，¦$x^2$ ¦\\(a + b\\) ¦$5 ¦&amp; ¦{color:red}some red{/color} ¦Vec<T> ¦a[0] ";
const NOISE: &str = "\n¦\n¦\n\n¦\r\n¦\r¦ ¦  ¦    ¦\t¦> ¦- ¦1. ¦2) ¦# ¦---¦===¦```¦```js¦~~~¦|¦|a|b|\n|-|-|\n¦*¦**¦_¦`¦~~¦\
    [¦]¦](¦)¦[r]¦[r]: http://x.test¦![¦- [ ] ¦$¦$$¦\\(¦\\)¦\\[¦\\]¦\\¦<¦<div>¦<a:b>¦{color:red}¦{/color}¦。¦\u{FDD3}¦&#xFDD4;¦\0";

fn pick(rng: &mut Rng, pieces: &str, most: usize) -> String {
    let pieces: Vec<_> = pieces.split('¦').collect();
    (0..rng.usize(1..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

fn nest(first: &str, rest: &str, text: &str) -> String {
    text.lines().enumerate().map(|(n, line)| format!("{}{line}\n", if n == 0 { first } else { rest })).collect()
}

fn block(rng: &mut Rng, depth: usize) -> String {
    let count = rng.usize(1..5);
    match rng.usize(..if depth < 3 { 9 } else { 6 }) {
        0 => format!("{}\n{}\n", pick(rng, WORDS, 60), pick(rng, WORDS, 10)),
        1 => format!("## {}\n", pick(rng, WORDS, 4)),
        2 => format!("```rust\n{}```\n", pick(rng, "let a = \"b\";\n¦/* c\n¦*/\n¦\n¦    d($1);\n¦| e\n", 20)),
        3 => format!("| a | b |\n|---|:-:|\n{}", format!("| {} | 2 |\n", pick(rng, WORDS, 3)).repeat(count)),
        4 => "$$\na\n=\nb\n$$\n".to_owned(),
        5 => "***\n".to_owned(),
        6 => nest("> ", "> ", &blocks(rng, depth + 1)),
        7 => (0..count).map(|_| nest("- ", "  ", &format!("item\n{}", blocks(rng, depth + 1)))).collect(),
        _ => {
            (1..=count).map(|n| nest(&format!("{n}. "), "   ", &format!("step\n\n{}", block(rng, depth + 1)))).collect()
        }
    }
}

fn blocks(rng: &mut Rng, depth: usize) -> String {
    (0..rng.usize(1..4)).map(|_| block(rng, depth) + "\n").collect()
}

#[test]
fn ordinary_markdown_is_never_redrawn() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let source = blocks(&mut rng, 1);
        assert_eq!(stream(&source, || rng.usize(1..30)).redraws, 0, "{source:?}");
    }
}

#[test]
fn any_text_ends_equal_to_the_whole() {
    let pieces = format!("{WORDS}¦{NOISE}");
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        stream(&pick(&mut rng, &pieces, 120), || rng.usize(1..30));
    }
}

#[test]
fn changes_to_committed_text_are_redrawn() {
    assert_eq!(stream("[a]\n\nmore\n\n[a]: http://x.test\n", || 3).redraws, 1);
    assert_eq!(stream(&format!("{}\n===\n\nmore", "long title ".repeat(50)), || 9).redraws, 1);
}

#[test]
fn wide_blocks_are_sent_about_once() {
    let fence = format!("```rust\n{}```\n", "let total = add(total, 1);\n".repeat(500));
    let list: String = (1..500).map(|n| format!("{n}. the next thing to do\n")).collect();
    for source in [
        nest("> 1. ", ">    ", &fence),
        fence,
        nest("- ", "  ", &format!("steps\n{list}")),
        list,
        format!("| a | b |\n|---|---|\n{}", "| first cell | second cell |\n".repeat(500)),
        "Some **bold** words, `code` and more of them. ".repeat(400),
        "这是一段很长的中文，其中有**重点。**还有后文。".repeat(300),
        "one short line\n".repeat(1000),
    ] {
        let reader = stream(&source, || 40);
        assert_eq!(reader.redraws, 0, "{}", &source[..source.floor_char_boundary(60)]);
        assert!(reader.bytes < 4 * reader.committed.len(), "{} bytes for {:.60}", reader.bytes, source);
    }
}

#[test]
fn half_typed_markup_looks_as_it_will() {
    for (source, shown) in [
        ("a **bo", "<p>a <strong>bo</strong></p>"),
        ("a **bo*", "<p>a <strong>bo</strong></p>"),
        ("a `co", "<p>a <code>co</code></p>"),
        ("a `", "<p>a</p>"),
        ("2 * 3", "<p>2 * 3</p>"),
        ("a\n-", "<p>a</p>"),
        ("a {col", "<p>a</p>"),
        ("{color:red}a{/co", "<p><span data-color=\"red\">a</span></p>"),
        ("[a](http://x", "<p><span class=\"dead-link\" title=\"\">a</span></p>"),
        ("| a | b |\n|--", ""),
    ] {
        let mut reader = Reader::default();
        reader.apply(Stream::default().push(source));
        assert_eq!(reader.html(), shown, "{source:?}");
    }
}

#[test]
fn a_long_run_of_one_sign_is_no_harder_than_text() {
    for sign in ["\\", "*", "`", "{", "]"] {
        stream(&format!("a {}", sign.repeat(200_000)), || 100_000);
    }
}
