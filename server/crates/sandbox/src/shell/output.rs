//! Keeps the start and the end of a command's output in a fixed amount of memory.

const HEAD_BYTES: usize = 10_000;
const TAIL_BYTES: usize = 20_000;

#[derive(Default)]
pub struct Output {
    head: String,
    /// Grows to twice its size before it is trimmed, so that each byte is moved once.
    tail: String,
    total: u64,
}

impl Output {
    pub fn push(&mut self, mut text: &str) {
        self.total += text.len() as u64;
        if self.tail.is_empty() {
            let (head, rest) = text.split_at(text.floor_char_boundary(HEAD_BYTES - self.head.len()));
            self.head += head;
            text = rest;
        }
        self.tail += text;
        if self.tail.len() > 2 * TAIL_BYTES {
            self.tail.drain(..self.tail_start());
        }
    }

    fn tail_start(&self) -> usize {
        self.tail.ceil_char_boundary(self.tail.len().saturating_sub(TAIL_BYTES))
    }

    pub fn text(&self) -> String {
        let (head, tail) = (&self.head, &self.tail[self.tail_start()..]);
        if self.total == (head.len() + tail.len()) as u64 {
            return format!("{head}{tail}");
        }
        // Cut between lines where that costs little, which also keeps escape sequences whole.
        let head = head.rfind('\n').filter(|end| *end > HEAD_BYTES / 2).map_or(&head[..], |end| &head[..end]);
        let tail = tail.find('\n').filter(|start| *start < TAIL_BYTES / 2).map_or(tail, |start| &tail[start + 1..]);
        format!("{head}\n[… {} bytes cut …]\n{tail}", self.total - (head.len() + tail.len()) as u64)
    }
}

/// Output as the model should see it: no escape sequences, and only the last state of a progress bar.
pub fn strip_ansi(output: &str) -> String {
    let plain = anstream::adapter::strip_str(output).to_string();
    let lines = plain.split('\n').map(|line| line.rsplit('\r').find(|state| !state.is_empty()).unwrap_or_default());
    lines.collect::<Vec<_>>().join("\n")
}
