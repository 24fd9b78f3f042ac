//! Measures the lag, which the clocks of each `go` show.

use std::time::Duration;

use super::clock::{Lag, Limits};
use super::game::Game;

/// A greater loss is no lag: the client has changed the clock, as lichess's berserk does.
const MOST_LAG: Duration = Duration::from_secs(1);
/// The newest move counts for one part in so many of the usual lag.
const SMOOTHING: u32 = 4;

/// The plies since the start of the game, which a client may give by a FEN alone.
fn ply(game: &Game) -> u64 {
    2 * u64::from(game.position().move_number()) + game.position().turn() as u64
}

#[derive(Default)]
pub struct LagMeter {
    usual: Option<Duration>,
    /// The ply of the engine's next turn, and what its clock would then show without lag.
    expected: Option<(u64, Duration)>,
}

impl LagMeter {
    /// Takes note of the clock at the start of a turn. Until it has seen one move's lag, it takes that
    /// to be the `overhead`.
    pub fn measure(&mut self, game: &Game, limits: &Limits, overhead: Duration) -> Lag {
        // The clocks of a `go ponder` are the client's own guess, which leaves lag out.
        let expected = self.expected.take_if(|_| !limits.ponder).filter(|&(at, _)| at == ply(game));
        let shown = limits.time[game.position().turn() as usize];
        if let Some(((_, expected), shown)) = expected.zip(shown)
            && let lag = expected.saturating_sub(shown)
            && lag < MOST_LAG
        {
            let mean = |usual| (usual * (SMOOTHING - 1) + lag) / SMOOTHING;
            self.usual = Some(self.usual.map_or(lag, mean));
        }
        Lag { overhead, usual: self.usual.unwrap_or(overhead) }
    }

    /// Takes note of what the turn has `spent` of the clock.
    pub fn expect(&mut self, game: &Game, limits: &Limits, spent: Duration) {
        if limits.ponder {
            return;
        }
        let (side, next_turn) = (game.position().turn() as usize, ply(game) + 2);
        // The last move before a time control is followed by a new clock.
        let time = limits.time[side].filter(|_| limits.moves_to_go != Some(1));
        self.expected =
            time.map(|time| (next_turn, (time + limits.increment[side]).saturating_sub(spent)));
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::Position;

    use super::*;
    use crate::constants::Constants;

    /// The moves, of at most 150, that a player makes in time if each choice is as hard as can be.
    fn moves_in_time(millis: [u64; 3]) -> u32 {
        let [mut clock, increment, lag] = millis.map(Duration::from_millis);
        let mut meter = LagMeter::default();
        for number in 1..=150 {
            let game = Game::new(Position::START.with_move_number(number));
            let limits =
                Limits { time: [Some(clock); 2], increment: [increment; 2], ..Limits::default() };
            let known = meter.measure(&game, &limits, Duration::from_millis(30));
            let budget = limits.budget(game.position().turn(), known, &Constants::TUNED).unwrap();
            let spent = budget.for_need(Constants::TUNED.hard_need) + Duration::from_millis(1);
            meter.expect(&game, &limits, spent);
            let Some(left) = clock.checked_sub(spent + lag) else { return number - 1 };
            clock = left + increment;
        }
        150
    }

    #[test]
    fn pondering_does_not_hide_the_lag() {
        let (mut meter, millis) = (LagMeter::default(), Duration::from_millis);
        let mut usual = Duration::ZERO;
        for (number, clock, ponder) in [(1, 9000, false), (2, 8900, true), (2, 8820, false)] {
            let game = Game::new(Position::START.with_move_number(number));
            let limits = Limits { time: [Some(millis(clock)); 2], ponder, ..Limits::default() };
            usual = meter.measure(&game, &limits, millis(30)).usual;
            meter.expect(&game, &limits, millis(100));
        }
        assert_eq!(usual, millis(80));
    }

    #[test]
    fn a_long_ending_is_not_lost_on_time_to_a_lag_that_the_overhead_does_not_cover() {
        for (clock, increment) in
            [(30_000, 0), (60_000, 0), (180_000, 0), (10_000, 100), (1000, 100)]
        {
            assert_eq!(moves_in_time([clock, increment, 80]), 150, "{clock}+{increment}");
        }
        assert!(moves_in_time([5000, 0, 80]) >= 55);
    }
}
