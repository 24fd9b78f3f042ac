//! The rules that draw a game in which both sides can still move.
//!
//! A *history* is a game's earlier positions, oldest first.

use std::collections::HashSet;
use std::fmt;

use super::{CLOCK_LIMIT, Color, Position, Role, Rules};

/// A position returns no sooner: each side has to move a piece away and back.
pub const SHORTEST_CYCLE: u32 = 4;

/// a1, c1, e1, g1, b2 and so on.
const DARK_SQUARES: u64 = 0xaa55_aa55_aa55_aa55;

/// The part of a history, or of its hashes, that a position at `clock` can repeat: those since the
/// last capture or pawn move with the same side to move, latest first.
#[inline(always)]
pub fn repeatable<T>(history: &[T], clock: u32) -> impl Iterator<Item = &T> {
    history.iter().rev().take(clock as usize).skip(SHORTEST_CYCLE as usize - 1).step_by(2)
}

/// A rule by which a game is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draw {
    /// The clock has reached [`CLOCK_LIMIT`].
    FiftyMoves,
    /// A position stands for the third time.
    Repetition,
    /// No man can ever be captured.
    Dead,
}

impl fmt::Display for Draw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(
            ["the fifty-move rule", "threefold repetition", "insufficient material"]
                [*self as usize],
        )
    }
}

/// The repetitions of a game that is played move by move, and keeps its clock.
#[derive(Default)]
pub struct Repetitions {
    /// Since the last capture or pawn move.
    history: Vec<Position>,
    seen_twice: Vec<Position>,
}

impl Repetitions {
    /// Adds the game's next position.
    pub fn push(&mut self, position: Position) {
        if position.clock() == 0 {
            self.history.clear();
            self.seen_twice.clear();
        } else if position.recurrences(&self.history) == 1 {
            self.seen_twice.push(position);
        }
        self.history.push(position);
    }

    /// The positions that would draw, were play to reach them again.
    pub fn seen_twice(&self) -> &[Position] {
        &self.seen_twice
    }
}

#[doc(hidden)]
impl Position {
    /// The rule that draws the game here, if one does. The game's last move goes before all three.
    pub fn draw(&self, rules: Rules, history: &[Position]) -> Option<Draw> {
        if self.clock() >= CLOCK_LIMIT && self.outcome(rules).is_none() {
            Some(Draw::FiftyMoves)
        } else if self.is_threefold(history) {
            Some(Draw::Repetition)
        } else {
            (self.is_dead(rules) && self.outcome(rules).is_none()).then_some(Draw::Dead)
        }
    }

    /// Whether no man can ever be captured, which lichess calls insufficient material.
    ///
    /// Each side has bishops, and all its men stand on a colour of its own. The only other men are,
    /// under lichess rules, pawns that enemy pawns block. A stalemate may be dead too.
    #[inline(always)]
    pub fn is_dead(&self, rules: Rules) -> bool {
        let (bishops, pawns) = (self.role(Role::Bishop), self.role(Role::Pawn));
        if self.occupied() != bishops | pawns {
            return false;
        }
        let dark = self.occupied() & DARK_SQUARES;
        let [white_pawns, black_pawns] = Color::ALL.map(|color| self.side(color) & pawns);
        Color::ALL.into_iter().all(|color| self.side(color) & bishops != 0)
            && Color::ALL.into_iter().any(|color| self.side(color) == dark)
            && Color::White.advance(white_pawns) == black_pawns
            && self.en_passant().is_none()
            && (pawns == 0 || rules == Rules::Lichess)
    }

    /// Whether a table's win may be one that a dead position spoils, here or later in the game.
    ///
    /// Tables ignore that draw. They call a dead position won where the side that is not to move has
    /// no move, and so is about to be stalemated. Bishop moves can be taken back, so that side's
    /// last move was a pawn's, and its bishops are shut in by another: each side needs two pawns,
    /// and a bishop or a third pawn to become one.
    #[inline(always)]
    pub fn may_die_before_table_win(&self, rules: Rules) -> bool {
        let has_the_men = |color| {
            let [pawns, bishops] =
                [Role::Pawn, Role::Bishop].map(|role| self.men(color, role).count_ones());
            pawns >= 2 && pawns + bishops >= 3
        };
        self.is_dead(rules) || rules == Rules::Lichess && Color::ALL.into_iter().all(has_the_men)
    }

    /// What must be equal for a position to count as a repetition.
    #[inline(always)]
    pub fn without_counters(&self) -> Position {
        self.with_clock(0).with_move_number(1)
    }

    /// Whether the two differ in their counters at most.
    #[inline(always)]
    pub fn repeats(&self, other: &Position) -> bool {
        self.without_counters() == other.without_counters()
    }

    /// How often it has stood before.
    #[inline(always)]
    pub fn recurrences(&self, history: &[Position]) -> usize {
        repeatable(history, self.clock()).filter(|earlier| self.repeats(earlier)).count()
    }

    /// Whether it stands for the third time, which draws the game.
    pub fn is_threefold(&self, history: &[Position]) -> bool {
        self.recurrences(history) >= 2
    }

    /// The positions that have stood twice, this one included, and could stand a third time. They
    /// come without their counters.
    ///
    /// An engine may keep no clock, so the men and the pawns show where the history stops counting.
    pub fn seen_twice(&self, history: &[Position]) -> Vec<Position> {
        // No position follows itself, so such a caller has put the current one in the history.
        let history = match history {
            [earlier @ .., last] if last.repeats(self) => earlier,
            _ => history,
        };
        let lasting = |at: &Position| (at.role(Role::Pawn), at.occupied().count_ones());
        let recent = history.iter().rev().take_while(|earlier| lasting(earlier) == lasting(self));
        // In most games not even the two sides' squares repeat, which is quicker to see than hashing.
        let squares = |at: &Position| (at.side(at.turn()), at.side(!at.turn()));
        let mut outlines = Vec::from_iter(recent.clone().chain([self]).map(squares));
        outlines.sort_unstable();
        if outlines.is_sorted_by(|a, b| a < b) {
            return Vec::new();
        }
        let (mut once, mut twice) = (HashSet::new(), HashSet::new());
        (recent.chain([self]).map(Position::without_counters))
            .filter(|&position| !once.insert(position) && twice.insert(position))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Line;
    use crate::testing::seeded;

    #[test]
    fn the_current_position_counts_once_whether_or_not_the_history_ends_with_it() {
        let [now, before]: [Position; 2] =
            ["7k/8/8/8/8/8/8/R7 w", "8/7k/8/8/8/8/8/R7 b"].map(|fen| fen.parse().unwrap());
        assert!(now.seen_twice(&[before]).is_empty());
        assert!(now.seen_twice(&[before, now]).is_empty());
        assert_eq!(now.with_clock(4).seen_twice(&[now, before]), [now]);
    }

    /// Games in which each side has few moves, so that positions return.
    fn shuffles() -> impl Strategy<Value = Line> {
        crate::testing::games_from("k7/8/8/p1p1p1p1/P1P1P1P1/8/8/7K w".parse().unwrap())
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_position_recurs_as_often_as_the_whole_history_shows_it(game in shuffles()) {
            let all = Vec::from_iter(game.positions());
            for (ply, position) in all.iter().enumerate() {
                let before = all[..ply].iter().filter(|earlier| earlier.repeats(position)).count();
                prop_assert_eq!(position.recurrences(&all[..ply]), before);
                let twice = position.seen_twice(&all[..ply]);
                prop_assert_eq!(twice.len(), game.prefix(ply).seen_twice().len());
                prop_assert_eq!(twice.contains(&position.without_counters()), before > 0);
            }
        }
    }

    #[test]
    fn bishops_are_dead_only_if_each_side_keeps_to_its_own_colour() {
        for (fen, is_dead) in [
            ("8/8/8/8/8/8/8/Bb6 w", true),
            ("8/8/8/8/8/8/8/bBbB4 b", true),
            ("8/8/8/8/8/8/8/B1b5 w", false),
            ("8/8/8/8/8/8/8/BB1b4 w", false),
            ("8/8/8/8/8/8/8/Bb5N w", false),
            ("8/8/8/8/8/8/8/B7 w", false),
        ] {
            for rules in [Rules::Lichess, Rules::Fics] {
                assert_eq!(fen.parse::<Position>().unwrap().is_dead(rules), is_dead, "{fen}");
            }
        }
    }

    #[test]
    fn under_lichess_rules_blocked_pawns_off_the_enemy_bishops_colour_are_dead_too() {
        for (fen, is_dead) in [
            ("4b3/8/8/7p/7P/1p6/1P6/B7 b", true),
            ("4b3/8/8/7p/8/1p5P/1P6/B7 w", false),
            ("4b3/8/8/8/8/2p5/2P5/B7 w", false),
            ("8/8/8/8/8/1p6/1P6/B7 b", false),
            ("4b3/8/8/8/1P6/1p6/1P6/B7 b", false),
            ("4b3/8/8/7p/6pP/6P1/8/B7 b", true),
        ] {
            let position: Position = fen.parse().unwrap();
            assert_eq!(position.is_dead(Rules::Lichess), is_dead, "{fen}");
            assert!(!position.is_dead(Rules::Fics));
        }
        let en_passant: Position = "4b3/8/8/7p/6pP/6P1/8/B7 b - h3".parse().unwrap();
        assert!(!en_passant.is_dead(Rules::Lichess));
        let stalemate: Position = "4b3/8/8/7p/7P/1p6/1P6/B7 w".parse().unwrap();
        assert_eq!(stalemate.draw(Rules::Lichess, &[]), None);
    }
}
