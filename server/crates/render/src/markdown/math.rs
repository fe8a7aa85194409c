//! LaTeX to MathML that fits a strict Content-Security-Policy.

use std::sync::LazyLock;

use math_core::{LatexToMathML, MathDisplay};

use crate::escape;

/// A longer formula is shown as its source.
pub const MAX_MATH_BYTES: usize = 4_000;
/// The converter recurses with no limit. A formula that may nest deeper than this gets a stack of its own.
const LEVELS_ON_OUR_STACK: usize = 16;
const STACK_BYTES_PER_LEVEL: usize = 128 << 10;

/// The converter's inline styles that have a class. The rest are fine tuning, and are dropped.
const STYLE_CLASSES: &[(&str, &str)] = &[
    ("text-align: left", "left"),
    ("text-align: right", "right"),
    ("padding-left: 0", "flush-left"),
    ("padding-right: 0", "flush-right"),
    ("border-left", "rule-left"),
    ("border-right", "rule-right"),
    ("border-top", "rule-top"),
    ("border-bottom", "rule-bottom"),
    ("width: 100%", "full"),
    ("width: 50%", "half"),
];

static CONVERTER: LazyLock<LatexToMathML> = LazyLock::new(LatexToMathML::default);

pub fn write(html: &mut String, latex: &str, block: bool) {
    match convert(latex, block).as_deref().and_then(restrict) {
        Some(mathml) if block => html.extend(["<span class=\"math-block\" tabindex=\"0\">", &mathml, "</span>"]),
        Some(mathml) => html.push_str(&mathml),
        None => {
            html.push_str("<code class=\"math-source\">");
            escape(html, latex.trim());
            html.push_str("</code>");
        }
    }
}

fn convert(latex: &str, block: bool) -> Option<String> {
    if latex.len() > MAX_MATH_BYTES {
        return None;
    }
    let display = if block { MathDisplay::Block } else { MathDisplay::Inline };
    let convert = || CONVERTER.convert_with_local_state(latex, display).ok().map(|result| result.mathml);
    let levels = latex.matches(['{', '\\', '^', '_']).count();
    if levels <= LEVELS_ON_OUR_STACK {
        return std::panic::catch_unwind(convert).ok()?;
    }
    let thread = std::thread::Builder::new().stack_size(levels * STACK_BYTES_PER_LEVEL);
    std::thread::scope(|scope| thread.spawn_scoped(scope, convert).ok()?.join().ok()?)
}

/// Rewrites every tag, so that `\href`, `\label` and styles cannot reach the page.
fn restrict(mathml: &str) -> Option<String> {
    let mut html = String::with_capacity(mathml.len());
    for piece in mathml.split('<').skip(1) {
        let (tag, text) = piece.split_once('>')?;
        let (name, attributes) = tag.split_once(' ').unwrap_or((tag, ""));
        let (slash, name) = name.split_at(usize::from(name.starts_with('/')));
        let name = match name {
            "a" => "span",
            "b" | "i" | "code" | "span" => name,
            _ if name.starts_with('m') && name != "meta" => name,
            _ => return None,
        };
        html.extend(["<", slash, name]);
        write_attributes(&mut html, attributes);
        html.extend([if tag.ends_with('/') && !name.ends_with('/') { "/>" } else { ">" }, text]);
    }
    Some(html)
}

fn write_attributes(html: &mut String, attributes: &str) {
    let mut parts = attributes.split('"');
    while let (Some(name), Some(value)) = (parts.next(), parts.next()) {
        match name.trim().trim_end_matches('=') {
            "style" => {
                let classes = STYLE_CLASSES.iter().filter(|(style, _)| value.contains(style));
                let classes: Vec<_> = classes.map(|(_, class)| format!("math-{class}")).collect();
                if !classes.is_empty() {
                    html.extend([" class=\"", &classes.join(" "), "\""]);
                }
                if let Some(color) = value.strip_prefix("color:").and_then(|it| it.get(..7)) {
                    html.extend([" data-color=\"", color, "\""]);
                }
            }
            "href" | "id" => {}
            name if name.starts_with("on") => {}
            name => html.extend([" ", name, "=\"", value, "\""]),
        }
    }
}
