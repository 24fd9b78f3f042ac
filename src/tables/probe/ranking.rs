//! Moves in order of merit, and the line that best play takes.

use std::cmp::Reverse;

use antitb_rules::{CLOCK_LIMIT, Category, Move, Position, Rules, Value, Wdl};

use super::tablebase::Tablebase;
use crate::error::Error;

/// A legal move with the values of the position after it, which are the opponent's.
///
/// ```
/// # let tables = antitb_generate::testing::tables(2);
/// let best = tables.ranked_moves(&"8/8/8/8/8/3K4/8/4k3 w".parse()?)?[0];
/// assert_eq!((best.category, best.value.dtz), (antitb::Wdl::Loss, -1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RankedMove {
    /// The move.
    pub mv: Move,
    /// Whether it is a capture or a pawn move.
    pub zeroing: bool,
    /// The opponent's value after it.
    pub value: Value,
    /// The opponent's result after it, at the clock that it leaves.
    pub category: Category,
    /// The opponent's [depth to win](Tablebase::dtw) after it, if the files for that are there.
    pub dtw: Option<i32>,
}

impl RankedMove {
    /// Better moves have lesser keys. Among moves that score alike, the next phase decides: a
    /// winner makes it short and a loser long.
    fn key(&self) -> impl Ord + use<> {
        let score = Value::preference(self.score());
        (self.category, self.value.wdl, Reverse(score), -self.value.dtz, !self.zeroing, self.mv)
    }

    /// The distance that it scores for the side that plays it.
    pub(super) fn score(&self) -> i32 {
        self.value.score_of_move(self.zeroing)
    }
}

impl Tablebase {
    /// Every legal move, best first at the position's own clock.
    ///
    /// Playing the first move keeps a win a win, and keeps a loss that the fifty-move rule saves
    /// saved. A finished game has no moves.
    ///
    /// With DTW files, the first move is the quickest win that the clock is sure to allow, or the
    /// longest defence, and other wins and losses follow by depth.
    ///
    /// ```
    /// # let tables = antitb_generate::testing::tables(2);
    /// let moves = tables.ranked_moves(&"8/8/8/8/8/3K4/8/4k3 w".parse()?)?;
    /// assert_eq!(moves[0].mv.to_string(), "d3d2");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn ranked_moves(&self, position: &Position) -> Result<Vec<RankedMove>, Error> {
        self.by_depth(position, self.moves_by_distance(position)?, &|| false)
    }

    /// Fills in the depths and, if every move has one, orders anew those that win or lose in time.
    pub(super) fn by_depth(
        &self,
        position: &Position,
        mut moves: Vec<RankedMove>,
        hurry: &dyn Fn() -> bool,
    ) -> Result<Vec<RankedMove>, Error> {
        for m in &mut moves {
            m.dtw = self.dtw(&position.after(m.mv))?;
        }
        if moves.iter().any(|m| m.dtw.is_none()) {
            return Ok(moves);
        }
        for alike in moves.chunk_by_mut(|a, b| a.category == b.category) {
            if matches!(alike[0].category, Wdl::Loss | Wdl::Win) {
                alike.sort_by_key(|m| Reverse(m.dtw));
            }
            if alike[0].category == Wdl::Loss {
                let quickest = self.quickest_in_time(position, alike, hurry)?;
                alike[..=quickest].rotate_right(1);
            }
        }
        Ok(moves)
    }

    /// Best play for both sides, to the end of the game.
    ///
    /// The game ends when a side has no men or no move, at the hundredth ply of the clock, at the
    /// third repetition, or when only bishops on opposite colours are left. In a drawn position
    /// both sides head for the repetition. With DTW files the winner hurries and the loser delays;
    /// without them, each looks only as far as the next capture or pawn move.
    ///
    /// ```
    /// # let tables = antitb_generate::testing::tables(2);
    /// let line = tables.best_line(&"8/8/8/8/8/3K4/8/4k3 w".parse()?)?;
    /// assert_eq!(format!("{line:?}"), "[d3d2, e1d2]");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn best_line(&self, position: &Position) -> Result<Vec<Move>, Error> {
        let (mut position, mut line) = (*position, Vec::new());
        let mut history = Vec::new();
        // Values ignore the dead positions with pawns, and the line must bear the value out.
        let is_over = |position: &Position| position.is_dead(Rules::Fics);
        while position.clock() < CLOCK_LIMIT && !position.is_threefold(&history) {
            history.push(position);
            let moves = self.ranked_moves(&position)?;
            let Some(mut best) = moves.first().filter(|_| !is_over(&position)) else { break };
            if best.category == Wdl::Draw {
                let drawn = moves.iter().take_while(|m| m.category == Wdl::Draw);
                let visits = |m: &&RankedMove| Reverse(position.after(m.mv).recurrences(&history));
                best = drawn.min_by_key(visits).unwrap_or(best);
            } else if best.category == Wdl::Loss && !position.seen_twice(&history).is_empty() {
                let safest = self.root_moves(&position, &history)?[0].mv;
                best = moves.iter().find(|m| m.mv == safest).unwrap_or(best);
            }
            line.push(best.mv);
            position = position.after(best.mv);
        }
        Ok(line)
    }
}

#[doc(hidden)]
impl Tablebase {
    /// [`Tablebase::ranked_moves`] as if there were no DTW files.
    pub fn moves_by_distance(&self, position: &Position) -> Result<Vec<RankedMove>, Error> {
        let rank = |&mv: &Move| {
            let next = position.after(mv);
            let value = self.value(&next)?;
            let category = value.category(next.clock());
            Ok(RankedMove { mv, zeroing: position.is_zeroing(mv), value, category, dtw: None })
        };
        let mut moves = position.legal_moves().iter().map(rank).collect::<Result<Vec<_>, _>>()?;
        moves.sort_unstable_by_key(RankedMove::key);
        Ok(moves)
    }
}
