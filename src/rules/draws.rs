//! The rules that draw a game in which both sides can still move.
//!
//! A *history* is a game's earlier positions, oldest first.

use std::collections::HashSet;

use super::{Color, Material, Position, Role};

/// The game is drawn after this many plies without a capture or pawn move.
pub const CLOCK_LIMIT: u32 = 100;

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

#[doc(hidden)]
impl Position {
    /// Whether no man can ever be captured: only bishops are left, each side's on a colour of its
    /// own.
    #[inline(always)]
    pub fn is_dead(&self) -> bool {
        let dark = self.occupied() & DARK_SQUARES;
        self.occupied() == self.role(Role::Bishop)
            && Color::ALL.into_iter().all(|color| self.side(color) != 0)
            && Color::ALL.into_iter().any(|color| self.side(color) == dark)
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
        let lasting = |position: &Position| (position.role(Role::Pawn), Material::of(position));
        let (now, mut once, mut twice) = (lasting(self), HashSet::new(), HashSet::new());
        let recent = history.iter().rev().take_while(|earlier| lasting(earlier) == now);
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
            assert_eq!(fen.parse::<Position>().unwrap().is_dead(), is_dead, "{fen}");
        }
    }
}
