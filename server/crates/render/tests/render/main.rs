//! The renderer through its public functions.

mod ansi;
mod colours;
mod diff;
mod markdown;
mod stream;

/// The markup with its tags taken out.
fn text_of(html: &str) -> String {
    html.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text)).collect()
}
