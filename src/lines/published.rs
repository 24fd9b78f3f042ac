//! What others have proved of the opening, for lines that antitb has no answer to.

use antitb_proof::Proof;
use antitb_rules::{Color, Line, Position, Rules};

use crate::san;

/// The first moves that are published as lost, none of them under the fifty-move rule.
const LOSING_FIRST_MOVES: [&str; 13] =
    ["e4", "d4", "d3", "a3", "b4", "c3", "f3", "f4", "h3", "h4", "Nc3", "Nf3", "Na3"];

/// The hard replies to 1.e3, with Watkins's answer and the millions of nodes of his proof.
const HARD_REPLIES: [(&str, &str, u64); 7] = [
    ("Nc6", "Ba6", 10),
    ("Nh6", "Ba6", 17),
    ("g5", "Ba6", 46),
    ("e6", "b4", 59),
    ("b5", "Bxb5", 82),
    ("c5", "Bb5", 229),
    ("b6", "a4", 492),
];

/// A published result.
pub struct Claim {
    pub opening: Line,
    pub winner: Color,
    /// The winner's next move, and the size of the proof, where they are known.
    answer: Option<&'static str>,
    pub nodes: Option<u64>,
}

/// What is published of the way in which a line opens, unless a `stored` proof has that opening.
pub fn claim(line: &Line, stored: &[Proof]) -> Option<Claim> {
    if line.start != Position::START {
        return None;
    }
    let opening = line.prefix(line.moves.len().min(2));
    let mut names = opening.positions().zip(&opening.moves).map(|(at, &mv)| san::write(&at, mv));
    let (first, reply) = (names.next(), names.next());
    let (opening, winner) = match first.as_deref() {
        None | Some("e3") => (opening.clone(), Color::White),
        Some(first) if LOSING_FIRST_MOVES.contains(&first) => (line.prefix(1), Color::Black),
        Some(_) => return None,
    };
    let hard =
        HARD_REPLIES.iter().find(|hard| winner == Color::White && Some(hard.0) == reply.as_deref());
    let (answer, nodes) = hard.map(|&(_, answer, millions)| (answer, millions * 1_000_000)).unzip();
    let is_stored = stored.iter().any(|proof| proof.winner(&opening.end()).is_some());
    (!is_stored).then_some(Claim { opening, winner, answer, nodes })
}

/// The [`claim`] in words.
pub fn about(line: &Line, stored: &[Proof], rules: Rules) -> Option<String> {
    claim(line, stored).map(|claim| claim.in_words(rules))
}

impl Claim {
    /// With the command that gets a proof of it.
    pub fn in_words(&self, rules: Rules) -> String {
        let moves = match self.opening.moves.len() {
            0 => "1. e3".into(),
            _ => san::write_line(&self.opening.start, &self.opening.moves),
        };
        let how = self.answer.zip(self.nodes).map_or(String::new(), |(answer, nodes)| {
            format!(" by 2. {answer} and about {} million nodes,", nodes / 1_000_000)
        });
        let rules =
            if rules == Rules::default() { String::new() } else { format!(" --rules {rules}") };
        match self.winner {
            Color::White => format!(
                "Watkins proved that White wins after {moves},{how} without the fifty-move rule; \
                 with his file, `antitb import e3wins.rev --out e3.proof{rules}` makes a proof for --proofs"
            ),
            Color::Black => format!(
                "{moves} is published as lost, without the fifty-move rule; \
                 `antitb solve --line \"{moves}\" --for black --out lost.proof{rules}` searches for a proof"
            ),
        }
    }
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
