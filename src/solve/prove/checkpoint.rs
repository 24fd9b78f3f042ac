//! Names the file from which a search goes on after it was stopped or killed.

use std::path::Path;

use antitb_proof::Key;
use antitb_rules::{Color, Line, Rules};
use antitb_support::checkpoint::Checkpoint;

/// Raise this with any change to what is saved.
const REVISION: u32 = 3;

/// The checkpoint of a search. Its name starts with `beside`, and differs from one search to another.
pub fn checkpoint(beside: &Path, rules: Rules, line: &Line, winner: Color) -> Checkpoint {
    // The key shows whether positions still hash as they did.
    let (start, moves, key) = (line.start, &line.moves, Key::of(&line.start).0);
    let heading =
        format!("antitb checkpoint {REVISION} {rules} {winner} {start} {moves:?} {key:?}");
    let extension = format!("{:08x}.checkpoint", crc32fast::hash(heading.as_bytes()));
    Checkpoint::new(beside.with_added_extension(extension), heading).durable()
}
