//! A fixed piece of work, whose count of nodes changes with nearly any change to the search.

use antitb_rules::{Color, Position, Rules};
use antitb_tables::Tablebase;

use super::contestant::{Allowance, Contestant};
use crate::search::{Heuristics, SolveError};

const PROOFS: [(&str, Color); 4] = [
    ("e2e4", Color::Black),
    ("e2e3 b8a6", Color::White),
    ("e2e3 g7g6", Color::White),
    ("e2e3 g8f6", Color::White),
];
const PROOF_NODES: u64 = 1_000_000;
const GAMES: [&str; 3] = ["e2e3 b7b6", "g2g3 c7c5", "c2c4 g7g5"];
const MOVE_NODES: u64 = 5000;

fn after(line: &str) -> Position {
    let play =
        |position: Position, uci| position.after(position.parse_uci(uci).expect("it is legal"));
    line.split(' ').fold(Position::START, play)
}

/// Finds some proofs and plays some games, on one thread and without tables. `report` hears what
/// each was, and its nodes. They are the same on every machine.
pub fn bench(
    heuristics: Heuristics,
    mut report: impl FnMut(String, u64),
) -> Result<(), SolveError> {
    let (tables, allowance) = (&Tablebase::open("", Rules::Lichess), Allowance::Nodes(PROOF_NODES));
    let solver = Contestant { heuristics, tables, men: 0, allowance, varies: false };
    for (line, winner) in PROOFS {
        report(format!("proof after {line}"), solver.solve(after(line), winner)?);
    }
    let player = Contestant { allowance: Allowance::Nodes(MOVE_NODES), ..solver };
    for line in GAMES {
        let mut nodes = 0;
        Contestant::play([&player; 2], after(line), |_, analysis| {
            nodes += analysis.effort.nodes;
            true
        })?;
        report(format!("game after {line}"), nodes);
    }
    Ok(())
}
