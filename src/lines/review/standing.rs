//! What one position of a game is worth.

use std::fmt;

use antitb_rules::Color;
use antitb_solve::analysis::{Analysis, Outcome, SUREST, points_for};

/// As in an [`Analysis`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    pub outcome: Option<Outcome>,
    pub score: f32,
    pub plies: Option<u32>,
}

impl Standing {
    pub fn of(&Analysis { outcome, score, plies, .. }: &Analysis) -> Standing {
        Standing { outcome, score, plies }
    }

    pub(super) fn proved(outcome: Outcome) -> Standing {
        Standing { outcome: Some(outcome), score: outcome.score(), plies: None }
    }

    pub(super) fn points(self, side: Color) -> f32 {
        points_for(side, self.score)
    }

    pub(super) fn a_ply_earlier(self) -> Standing {
        Standing { plies: self.plies.map(|plies| plies + 1), ..self }
    }

    pub(super) fn as_guess(self) -> Standing {
        Standing { outcome: None, score: self.score.clamp(1.0 - SUREST, SUREST), plies: None }
    }

    /// That of a position in which `mover` may choose between the two.
    pub(super) fn or(self, other: Standing, mover: Color) -> Standing {
        let best = if other.points(mover) > self.points(mover) { other } else { self };
        match best.outcome {
            Some(Outcome::Won(winner)) if winner == mover => best,
            _ if self.outcome.is_none() || other.outcome.is_none() => best.as_guess(),
            _ => Standing { plies: self.plies.zip(other.plies).map(|(a, b)| a.max(b)), ..best },
        }
    }
}

/// A proof and an estimate share no word.
impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.outcome {
            Some(Outcome::Won(winner)) => write!(f, "proved: {winner} wins"),
            Some(Outcome::Drawn) => write!(f, "proved: a draw"),
            None => write!(f, "estimate: {:.0}% for White", 100.0 * self.score),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_proved_by_one_win_or_by_all_of_its_options() {
        let [won, lost] = Color::ALL.map(|side| Standing::proved(Outcome::Won(side)));
        let (drawn, guess) =
            (Standing::proved(Outcome::Drawn), Standing { outcome: None, score: 0.3, plies: None });
        for (a, b, outcome, score) in [
            (won, guess, won.outcome, 1.0),
            (drawn, lost, drawn.outcome, 0.5),
            (lost, lost, lost.outcome, 0.0),
            (drawn, guess, None, 0.5),
            (lost, guess, None, 0.3),
        ] {
            for best in [a.or(b, Color::White), b.or(a, Color::White)] {
                assert_eq!((best.outcome, best.score), (outcome, score), "{a:?} or {b:?}");
            }
        }
    }

    #[test]
    fn a_loss_has_a_length_only_if_every_defence_has_one() {
        let lost_in = |plies| Standing { plies, ..Standing::proved(Outcome::Won(Color::Black)) };
        assert_eq!(lost_in(Some(3)).or(lost_in(Some(9)), Color::White).plies, Some(9));
        assert_eq!(lost_in(Some(3)).or(lost_in(None), Color::White).plies, None);
    }
}
