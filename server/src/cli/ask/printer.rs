//! Printing a reply that can be sent again or start over, to a stream that can take nothing back.

use std::io::{self, IsTerminal, Write};

pub(super) struct Printer {
    out: Box<dyn Write>,
    is_terminal: bool,
    /// The reply as it was printed, and how much of that the reply as it is now has repeated.
    shown: String,
    repeated: usize,
    /// Nothing is written after the first error.
    error: Option<io::Error>,
}

impl Printer {
    pub(super) fn new(out: impl Write + 'static, is_terminal: bool) -> Self {
        Self { out: Box::new(out), is_terminal, shown: String::new(), repeated: 0, error: None }
    }

    pub(super) fn to_stdout() -> Self {
        Self::new(io::stdout(), io::stdout().is_terminal())
    }

    /// Takes the whole reply so far.
    pub(super) fn replace(&mut self, reply: &str) {
        self.repeated = 0;
        self.push(reply);
    }

    /// What the model writes after a tool call is a new paragraph.
    pub(super) fn begin_text(&mut self) {
        if self.repeated > 0 {
            self.push("\n\n");
        }
    }

    pub(super) fn push(&mut self, text: &str) {
        let same = self.shown[self.repeated..].chars().zip(text.chars()).take_while(|(a, b)| a == b);
        let same: usize = same.map(|(c, _)| c.len_utf8()).sum();
        self.repeated += same;
        if same < text.len() {
            self.take_back();
            self.write(&text[same..]);
            self.shown.push_str(&text[same..]);
            self.repeated = self.shown.len();
        }
    }

    /// A reader that has gone away is no failure.
    pub(super) fn finish(mut self) -> io::Result<()> {
        self.take_back();
        if !self.shown.is_empty() && !self.shown.ends_with('\n') {
            self.write("\n");
        }
        self.error.filter(|error| error.kind() != io::ErrorKind::BrokenPipe).map_or(Ok(()), Err)
    }

    /// Where what was printed is no longer the reply, prints its paragraph again up to there.
    fn take_back(&mut self) {
        if self.repeated < self.shown.len() {
            self.shown.truncate(self.repeated);
            self.write("\n\n");
            super::notice(
                "the unfinished text above was discarded; the reply goes on from the start of that paragraph",
            );
            let paragraph = self.shown.rsplit("\n\n").next().unwrap_or_default().to_owned();
            self.write(&paragraph);
        }
    }

    fn write(&mut self, text: &str) {
        if self.error.is_none() {
            let text = if self.is_terminal { &strip_control_characters(text) } else { text };
            self.error = self.out.write_all(text.as_bytes()).and_then(|()| self.out.flush()).err();
        }
    }
}

/// A terminal would obey a model's control characters.
pub(super) fn strip_control_characters(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "")
}
