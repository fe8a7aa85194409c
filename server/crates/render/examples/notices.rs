//! Prints the licences of the embedded grammars, for `scripts/release`.

fn main() {
    let mut notices = String::new();
    for license in two_face::acknowledgement::listing().for_syntaxes() {
        license.write_md(&mut notices);
    }
    print!("{notices}");
}
