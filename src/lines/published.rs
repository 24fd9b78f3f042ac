//! What others have proved of the opening, for lines that antitb has no answer to.

use antitb_proof::Proof;
use antitb_rules::{Color, Line, Position, Rules};

use crate::san;

/// The first moves that are published as lost, none of them under the fifty-move rule.
const LOSING_FIRST_MOVES: [&str; 13] =
    ["e4", "d4", "d3", "a3", "b4", "c3", "f3", "f4", "h3", "h4", "Nc3", "Nf3", "Na3"];

/// What is published of the way in which a line opens, and the command that gets a proof of it. There
/// is nothing to say where a `stored` proof has that opening.
pub fn about(line: &Line, stored: &[Proof], rules: Rules) -> Option<String> {
    if line.start != Position::START {
        return None;
    }
    let first = line.moves.first().map(|&mv| san::write(&line.start, mv));
    let (plies, winner) = match first.as_deref() {
        None | Some("e3") => (line.moves.len().min(2), Color::White),
        Some(first) if LOSING_FIRST_MOVES.contains(&first) => (1, Color::Black),
        Some(_) => return None,
    };
    let opening = line.prefix(plies);
    if stored.iter().any(|proof| proof.winner(&opening.end()).is_some()) {
        return None;
    }
    let moves = match plies {
        0 => "1. e3".into(),
        _ => san::write_line(&opening.start, &opening.moves),
    };
    let rules = if rules == Rules::default() { String::new() } else { format!(" --rules {rules}") };
    Some(match winner {
        Color::White => format!(
            "Watkins proved that White wins after {moves}, without the fifty-move rule; \
             with his file, `antitb import e3wins.rev --out e3.proof{rules}` makes a proof for --proofs"
        ),
        Color::Black => format!(
            "{moves} is published as lost, without the fifty-move rule; \
             `antitb solve --line \"{moves}\" --for black --out lost.proof{rules}` searches for a proof"
        ),
    })
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::line;

    use super::*;

    #[test]
    fn only_an_opening_that_others_have_proved_and_we_have_not_gets_a_note() {
        let about = |moves| about(&line("", moves), &[Proof::repertoire()], Rules::Lichess);
        for moves in ["e2e3 b7b6", "e2e3 b7b6 a2a4"] {
            assert!(
                about(moves).unwrap().starts_with("Watkins proved that White wins after 1. e3 b6,")
            );
        }
        assert!(about("").unwrap().contains("after 1. e3,"));
        assert!(about("a2a3 e7e6").unwrap().contains("--line \"1. a3\" --for black"));
        for moves in ["e2e3 d7d5 a2a3", "e2e4 a7a6", "g2g3"] {
            assert_eq!(about(moves), None, "{moves}");
        }
    }
}
