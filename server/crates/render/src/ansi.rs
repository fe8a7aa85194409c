//! Terminal output as HTML: colours become classes, and a line that was rewritten shows its last state.

use anstyle::{Ansi256Color, RgbColor};
use anstyle_lossy::palette::VGA;
use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};
use protocol::html::Html;

use crate::escape;

/// Renders what a command printed.
pub fn ansi(output: &str) -> Html {
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    let mut terminal = Terminal::default();
    for byte in output.bytes() {
        parser.advance(&mut terminal, byte);
    }
    terminal.end_line();
    Html(terminal.html)
}

/// Colours are the terminal's eight hues. The style sheet gives each one shade that reads well in the theme.
#[derive(Clone, Copy, Default, PartialEq)]
struct Style {
    color: Option<u8>,
    background: Option<u8>,
    bold: bool,
    dim: bool,
    italic: bool,
    underline: bool,
    inverse: bool,
}

impl Style {
    fn apply(&mut self, params: &Params) {
        let mut params = params.iter();
        while let Some(&[code, ref details @ ..]) = params.next() {
            let mut extended = || match details {
                [] => extended_hue(params.by_ref().flatten().copied()),
                [2, _color_space, red, green, blue] => extended_hue([2, *red, *green, *blue].into_iter()),
                _ => extended_hue(details.iter().copied()),
            };
            match code {
                0 => *self = Self::default(),
                1 => self.bold = true,
                2 => self.dim = true,
                3 | 23 => self.italic = code == 3,
                4 | 24 => self.underline = code == 4 && details != [0],
                7 | 27 => self.inverse = code == 7,
                22 => (self.bold, self.dim) = (false, false),
                30..=37 | 90..=97 => self.color = Some((code % 10) as u8),
                40..=47 | 100..=107 => self.background = Some((code % 10) as u8),
                38 => self.color = extended(),
                48 => self.background = extended(),
                58 => drop(extended()),
                39 => self.color = None,
                49 => self.background = None,
                _ => {}
            }
        }
    }

    fn classes(self) -> String {
        let flags = [
            (self.bold, "bold"),
            (self.dim, "dim"),
            (self.italic, "italic"),
            (self.underline, "underline"),
            (self.inverse, "inverse"),
        ];
        let flags = flags.into_iter().filter(|flag| flag.0).map(|flag| format!("ansi-{}", flag.1));
        let colors =
            [self.color.map(|hue| format!("ansi-fg{hue}")), self.background.map(|hue| format!("ansi-bg{hue}"))];
        colors.into_iter().flatten().chain(flags).collect::<Vec<_>>().join(" ")
    }
}

/// The hue nearest to a colour given as `5;INDEX` or `2;RED;GREEN;BLUE`.
fn extended_hue(mut values: impl Iterator<Item = u16>) -> Option<u8> {
    let mut next = || u8::try_from(values.next()?).ok();
    let color = match next()? {
        5 => Ansi256Color(next()?).into(),
        2 => RgbColor(next()?, next()?, next()?).into(),
        _ => return None,
    };
    Some(Ansi256Color::from_ansi(anstyle_lossy::color_to_ansi(color, VGA)).index() % 8)
}

#[derive(Default)]
struct Terminal {
    html: String,
    line: Vec<(char, Style)>,
    column: usize,
    style: Style,
}

impl Terminal {
    fn end_line(&mut self) {
        for run in self.line.chunk_by(|a, b| a.1 == b.1) {
            let text: String = run.iter().map(|cell| cell.0).collect();
            if run[0].1 == Style::default() {
                escape(&mut self.html, &text);
            } else {
                self.html.extend(["<span class=\"", &run[0].1.classes(), "\">"]);
                escape(&mut self.html, &text);
                self.html.push_str("</span>");
            }
        }
        self.line.clear();
        self.column = 0;
    }
}

impl Perform for Terminal {
    fn print(&mut self, c: char) {
        match self.line.get_mut(self.column) {
            _ if c.is_control() && c != '\t' => return,
            Some(cell) => *cell = (c, self.style),
            None => self.line.push((c, self.style)),
        }
        self.column += 1;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' => {
                self.end_line();
                self.html.push('\n');
            }
            b'\r' => self.column = 0,
            b'\t' => self.print('\t'),
            0x08 => self.column = self.column.saturating_sub(1),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: u8) {
        let first = usize::from(params.iter().flatten().next().copied().unwrap_or(0));
        match action {
            _ if ignore || !intermediates.is_empty() => {}
            b'm' => self.style.apply(params),
            b'K' if first == 0 => self.line.truncate(self.column),
            b'K' if first == 2 => {
                self.line.clear();
                self.column = 0;
            }
            b'G' => self.column = first.saturating_sub(1).min(self.line.len()),
            b'D' => self.column = self.column.saturating_sub(first.max(1)),
            _ => {}
        }
    }
}
