//! `go perft`: counts the lines of some length, to compare move generators.

use antitb_rules::Position;
use antitb_solve::engine::Signals;

use super::output::Output;

/// Far more than could ever be counted, and few enough for the stack.
const MAX_PLIES: u32 = 64;

/// Prints the count after each move and their sum, in the form that Stockfish's users parse.
pub(super) fn run(position: &Position, plies: u32, signals: &Signals, output: &Output) {
    if !(1..=MAX_PLIES).contains(&plies) {
        return output.note(format_args!("perft takes a number from 1 to {MAX_PLIES}"));
    }
    let mut total = 0;
    for mv in position.legal_moves() {
        let Some(lines) = count(&position.after(mv), plies - 1, signals) else {
            return output.note("perft is stopped");
        };
        output.line(format_args!("{mv}: {lines}"));
        total += lines;
    }
    output.line("");
    output.line(format_args!("Nodes searched: {total}"));
}

/// `None` once it is stopped.
fn count(position: &Position, plies: u32, signals: &Signals) -> Option<u64> {
    match plies {
        0 => Some(1),
        1 => Some(position.legal_moves().len() as u64),
        _ if signals.stopped() => None,
        _ => {
            let moves = position.legal_moves();
            moves.iter().map(|&mv| count(&position.after(mv), plies - 1, signals)).sum()
        }
    }
}
