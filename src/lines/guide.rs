//! Known lines from a file, as hints for the solver.

use antitb_rules::{Line, Position};
use antitb_solve::prove::Guide;

use crate::pgn::{self, Unreadable};

/// Adds the lines of a text to the guide for a search of `root`, and says what is wrong with them.
///
/// They may begin where a game does, where `root` does, or at its end.
pub fn add_lines(guide: &mut Guide, text: &str, root: &Line) -> Vec<Unreadable> {
    let mut starts = vec![Position::START, root.start, root.end()];
    starts.dedup();
    let mut complaints = add_from(guide, text, starts[0]);
    for &start in &starts[1..] {
        if !complaints.is_empty() {
            complaints = std::cmp::min_by_key(complaints, add_from(guide, text, start), Vec::len);
        }
    }
    complaints
}

fn add_from(guide: &mut Guide, text: &str, start: Position) -> Vec<Unreadable> {
    let mut complaints = Vec::new();
    for game in pgn::games(text, start) {
        match game {
            Err(fault) => complaints.push(fault),
            Ok(game) => game.leaves().into_iter().for_each(|leaf| {
                guide.add(&game.line(leaf));
                let illegal = game.illegal_move(leaf);
                complaints
                    .extend(illegal.map(|c| Unreadable { row: game.row, reason: c.1.into() }));
            }),
        }
    }
    complaints
}
