//! Coloured runs, in random texts.

use fastrand::Rng;
use render::{inline, markdown};

use crate::text_of;

const VALID: [&str; 5] = ["red", "rebeccapurple", "#0af", "#00aaff", "rgb(1, 2, 3)"];
const INVALID: [&str; 7] = ["", "nope", "fff", "#ggg", "transparent", "red;top:0", "url(x)"];

/// A source whose runs nest properly, and its markup.
fn runs(rng: &mut Rng, depth: usize) -> (String, String) {
    let piece = |rng: &mut Rng| match rng.u8(..if depth < 4 { 6 } else { 4 }) {
        0 => ("word".to_owned(), "word".to_owned()),
        1 => ("好<".to_owned(), "好&lt;".to_owned()),
        2 => ("a`{/color}`b".to_owned(), "a<code>{/color}</code>b".to_owned()),
        3 => ("a **b** c".to_owned(), "a <strong>b</strong> c".to_owned()),
        _ => {
            let (color, (source, html)) = (rng.choice(VALID).unwrap(), runs(rng, depth + 1));
            (format!("{{color:{color}}}{source}{{/color}}"), format!("<span data-color=\"{color}\">{html}</span>"))
        }
    };
    (0..rng.usize(1..4)).map(|_| piece(rng)).unzip()
}

#[test]
fn nested_runs_become_nested_spans() {
    for seed in 0..300 {
        let (source, html) = runs(&mut Rng::with_seed(seed), 0);
        assert_eq!(markdown(&source).0, format!("<p>{html}</p>"), "{source}");
        assert_eq!(inline(&source).0, html, "{source}");
    }
}

#[test]
fn stray_tags_stay_text_and_only_valid_colours_reach_the_page() {
    let openers = VALID.iter().chain(&INVALID).map(|color| format!("{{color:{color}}}"));
    let others = ["{/color}"; 6].into_iter().chain(["{color:", "{/color", "{", "}", "x", "好"]).map(str::to_owned);
    let pieces: Vec<String> = openers.chain(others).collect();
    for seed in 0..1_000 {
        let mut rng = Rng::with_seed(seed);
        let source: String = (0..rng.usize(1..20)).map(|_| rng.choice(&pieces).unwrap().as_str()).collect();
        let html = markdown(&source).0;
        let tags_again = |html: String, color| {
            html.replace(&format!("<span data-color=\"{color}\">"), &format!("{{color:{color}}}"))
        };
        assert_eq!(html.matches("<span").count(), html.matches("</span>").count(), "{html}");
        assert_eq!(text_of(&VALID.into_iter().fold(html.replace("</span>", "{/color}"), tags_again)), source);
    }
}
