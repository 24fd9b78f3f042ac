//! What is known and guessed of one position, and whether a move from one to the next was a mistake.

use std::fmt;

use antitb_rules::Color;

use super::outcome::{Basis, Bounds, Outcome};

/// No estimate comes nearer to a win, so that none looks like a proof.
pub(super) const SUREST: f32 = 0.99;
/// A move that costs so many expected points is a mistake. Less is often noise between two short
/// searches.
pub const MISTAKE_POINTS: f32 = 0.2;
/// An estimate at least this sure may soon be a proof.
pub const NEARLY_WON: f32 = 0.9;

/// Turns White's points into a side's, and back.
pub fn points_for(side: Color, score: f32) -> f32 {
    if side == Color::White { score } else { 1.0 - score }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    pub bounds: Bounds,
    /// What the bounds rest on, unless they are open.
    pub by: Option<Basis>,
    /// White's expected points. It lies within the bounds.
    pub score: f32,
    /// A win ends the game within so many plies.
    pub plies: Option<u32>,
    /// And it needs at least so many.
    pub least_plies: u32,
}

impl Standing {
    pub const UNKNOWN: Standing =
        Standing { bounds: Bounds::OPEN, by: None, score: 0.5, plies: None, least_plies: 0 };

    pub fn proved(outcome: Outcome, by: Basis) -> Standing {
        Standing::UNKNOWN.narrowed(Bounds::of(outcome), by)
    }

    /// With more that is proved.
    #[must_use]
    pub fn narrowed(self, bounds: Bounds, by: Basis) -> Standing {
        match self.bounds.and(bounds) {
            bounds if bounds == self.bounds => self,
            bounds => {
                Standing { bounds, by: self.by.max(Some(by)), ..self }.with_estimate(self.score)
            }
        }
    }

    /// With White's expected points, as far as the bounds leave room for them.
    #[must_use]
    pub fn with_estimate(self, score: f32) -> Standing {
        let [least, most] = self.bounds.scores();
        Standing { score: score.clamp(1.0 - SUREST, SUREST).clamp(least, most), ..self }
    }

    /// With nothing proved.
    #[must_use]
    pub fn as_estimate(self) -> Standing {
        Standing::UNKNOWN.with_estimate(self.score)
    }

    /// That of the move which leads here.
    #[must_use]
    pub fn a_ply_earlier(self) -> Standing {
        Standing {
            plies: self.plies.map(|plies| plies + 1),
            least_plies: self.least_plies + 1,
            ..self
        }
    }

    /// That of a position in which `mover` may choose between two moves. Of two wins it takes the first.
    #[must_use]
    pub fn or(self, other: Standing, mover: Color) -> Standing {
        let (both, bounds) = ([self, other], self.bounds.or(other.bounds, mover));
        let may_win = both.iter().filter(|option| option.bounds.may_win(mover));
        let quickest = may_win.map(|option| option.least_plies).min();
        let least_plies = quickest.unwrap_or(self.least_plies.max(other.least_plies));
        if let Some(&won) = both.iter().find(|option| option.bounds.winner() == Some(mover)) {
            return Standing { least_plies, ..won };
        }
        let best = if other.points(mover) > self.points(mover) { other } else { self };
        let by = self.by.max(other.by).filter(|_| bounds != Bounds::OPEN);
        let plies = self.plies.zip(other.plies).map(|(a, b)| a.max(b));
        Standing { bounds, by, plies, least_plies, ..best }.with_estimate(best.score)
    }

    pub fn outcome(self) -> Option<Outcome> {
        self.bounds.outcome()
    }

    pub fn points(self, side: Color) -> f32 {
        points_for(side, self.score)
    }

    /// An estimate is of this side's points. It shares no word with a proof.
    pub fn in_words(self, side: Color) -> String {
        match self.outcome() {
            Some(Outcome::Won(winner)) => format!("proved: {winner} wins"),
            Some(Outcome::Drawn) => "proved: a draw".into(),
            None => format!("estimate: {:.0}% for {side}", 100.0 * self.points(side)),
        }
    }

    /// Whether the winner has no quicker win than [`Standing::plies`], and the loser can last so long.
    pub fn has_exact_length(self) -> bool {
        self.plies.is_some_and(|plies| plies <= self.least_plies)
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.in_words(Color::White))
    }
}

/// What is wrong with a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// The position was won, and after the move it is proved not to be.
    ThrowsAwayWin,
    /// The position was not lost, and after the move it is.
    ThrowsAwayDraw,
    /// By the estimates, it costs [`MISTAKE_POINTS`] or more.
    Costly,
    /// Another move is proved to win. This one may win too, but that is not proved.
    PassesOverWin,
}

impl Mistake {
    /// Judges a move of `mover` by the standings before it and after it.
    pub fn between(before: Standing, after: Standing, mover: Color) -> Option<Mistake> {
        let (was_won, cost) =
            (before.bounds.winner() == Some(mover), before.points(mover) - after.points(mover));
        // An estimate overrates the side that is ahead in a drawn position.
        let holds_a_likely_draw =
            after.outcome() == Some(Outcome::Drawn) && before.points(mover) < NEARLY_WON;
        if was_won && !after.bounds.may_win(mover) {
            Some(Mistake::ThrowsAwayWin)
        } else if !before.bounds.may_win(!mover) && after.bounds.winner() == Some(!mover) {
            Some(Mistake::ThrowsAwayDraw)
        } else if cost >= MISTAKE_POINTS && !holds_a_likely_draw {
            Some(Mistake::Costly)
        } else {
            (was_won && after.outcome().is_none()).then_some(Mistake::PassesOverWin)
        }
    }

    /// Whether the move is proved to change the result.
    pub fn is_proved(self) -> bool {
        matches!(self, Mistake::ThrowsAwayWin | Mistake::ThrowsAwayDraw)
    }

    pub fn mark(self) -> &'static str {
        match self {
            Mistake::ThrowsAwayWin | Mistake::ThrowsAwayDraw => "??",
            Mistake::Costly => "?",
            Mistake::PassesOverWin => "?!",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proved(outcome: Outcome) -> Standing {
        Standing::proved(outcome, Basis::Search)
    }

    fn guess(score: f32) -> Standing {
        Standing::UNKNOWN.with_estimate(score)
    }

    #[test]
    fn a_choice_is_proved_by_one_win_or_by_all_of_its_options() {
        let ([won, lost], drawn) =
            (Color::ALL.map(|side| proved(Outcome::Won(side))), proved(Outcome::Drawn));
        for (a, b, bounds, score) in [
            (won, guess(0.3), won.bounds, 1.0),
            (drawn, lost, drawn.bounds, 0.5),
            (lost, lost, lost.bounds, 0.0),
            (drawn, guess(0.3), Bounds::no_win_for(Color::Black), 0.5),
            (lost, guess(0.3), Bounds::OPEN, 0.3),
        ] {
            for best in [a.or(b, Color::White), b.or(a, Color::White)] {
                assert_eq!((best.bounds, best.score), (bounds, score), "{a:?} or {b:?}");
            }
        }
    }

    #[test]
    fn a_loss_has_a_length_only_if_every_defence_has_one() {
        let lost_in = |plies| Standing { plies, ..proved(Outcome::Won(Color::Black)) };
        assert_eq!(lost_in(Some(3)).or(lost_in(Some(9)), Color::White).plies, Some(9));
        assert_eq!(lost_in(Some(3)).or(lost_in(None), Color::White).plies, None);
    }

    #[test]
    fn a_win_has_no_exact_length_while_another_move_may_be_quicker() {
        let won = Standing { plies: Some(6), least_plies: 6, ..proved(Outcome::Won(Color::White)) };
        assert!(!won.or(guess(0.5), Color::White).has_exact_length());
        assert!(won.or(Standing { least_plies: 6, ..guess(0.5) }, Color::White).has_exact_length());
        assert!(won.or(proved(Outcome::Drawn), Color::White).has_exact_length());
    }

    #[test]
    fn only_a_proved_change_of_the_result_gets_two_question_marks() {
        let ([won, lost], drawn) =
            (Color::ALL.map(|side| proved(Outcome::Won(side))), proved(Outcome::Drawn));
        let [holds, cannot_win] = [Color::Black, Color::White]
            .map(|side| Standing::UNKNOWN.narrowed(Bounds::no_win_for(side), Basis::Search));
        for (before, after, mark) in [
            (won, drawn, "??"),
            (won, cannot_win, "??"),
            (holds, lost, "??"),
            (guess(0.6), lost, "?"),
            (won, guess(0.6), "?"),
            (guess(0.95), drawn, "?"),
            (won, guess(0.99), "?!"),
            (guess(0.8), drawn, ""),
            (guess(0.1), lost, ""),
            (lost, lost, ""),
            (won, won, ""),
        ] {
            let found = Mistake::between(before, after, Color::White);
            assert_eq!(found.map_or("", Mistake::mark), mark, "{before:?} to {after:?}");
        }
    }
}
