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

/// The engine's clock as a `go` has shown it, and what the engine has spent since.
#[derive(Clone, Copy)]
struct Reading {
    ply: u64,
    clock: Duration,
    spent: Duration,
}

impl Reading {
    /// What each move has lost by the time of a later reading, if that is of the same clock.
    fn lag(self, later: Reading, increment: Duration) -> Option<Duration> {
        let plies = later.ply.checked_sub(self.ply).filter(|&plies| plies % 2 == 0)?;
        let moves = u32::try_from(plies / 2).ok()?;
        let expected = self.clock.checked_add(increment.checked_mul(moves)?)?;
        let lost = expected.saturating_sub(self.spent).saturating_sub(later.clock);
        lost.checked_div(moves).filter(|_| lost < MOST_LAG * moves)
    }
}

#[derive(Default)]
pub struct LagMeter {
    usual: Option<Duration>,
    /// The last of a plain `go`, and of a `go ponder`. The clocks of that may be the client's own guess,
    /// which leaves the last move's lag out, so only readings of one kind are compared.
    readings: [Option<Reading>; 2],
}

impl LagMeter {
    /// Takes note of the clock at the start of a turn. Until it has seen one move's lag, it takes that
    /// to be the `overhead`.
    pub fn measure(&mut self, game: &Game, limits: &Limits, overhead: Duration) -> Lag {
        let side = game.position().turn() as usize;
        let now =
            limits.time[side].map(|clock| Reading { ply: ply(game), clock, spent: Duration::ZERO });
        let last = std::mem::replace(&mut self.readings[usize::from(limits.ponder)], now);
        if let Some(lag) =
            last.zip(now).and_then(|(last, now)| last.lag(now, limits.increment[side]))
        {
            let mean = |usual| (usual * (SMOOTHING - 1) + lag) / SMOOTHING;
            self.usual = Some(self.usual.map_or(lag, mean));
        }
        // The last move before a time control is followed by a new clock.
        if limits.moves_to_go == Some(1) {
            self.readings = [None; 2];
        }
        Lag { overhead, usual: self.usual.unwrap_or(overhead) }
    }

    /// Takes note of what a turn has taken from the clock.
    pub fn spend(&mut self, time: Duration) {
        self.readings.iter_mut().flatten().for_each(|reading| reading.spent += time);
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
            meter.spend(spent);
            let Some(left) = clock.checked_sub(spent + lag) else { return number - 1 };
            clock = left + increment;
        }
        150
    }

    #[test]
    fn pondering_does_not_hide_the_lag() {
        let (millis, mut rng) = (Duration::from_millis, fastrand::Rng::with_seed(29));
        let (lag, increment) = (millis(80), millis(50));
        for (hits, guess) in
            [0.0, 0.5, 1.0].into_iter().flat_map(|hits| [(hits, lag), (hits, millis(0))])
        {
            let (mut meter, mut clock) = (LagMeter::default(), millis(60_000));
            for number in 1..30 {
                let game = Game::new(Position::START.with_move_number(number));
                let mut go = |clock, ponder| {
                    let (time, increment) = ([Some(clock); 2], [increment; 2]);
                    meter.measure(
                        &game,
                        &Limits { time, increment, ponder, ..Limits::default() },
                        lag / 2,
                    )
                };
                let mut known = (number > 1).then(|| go(clock + guess, true));
                if known.is_none() || rng.f32() >= hits {
                    known = Some(go(clock, false));
                }
                assert!(number < 3 || known.unwrap().usual == lag, "{hits} {guess:?} {number}");
                let spent = millis(rng.u64(..500));
                meter.spend(spent);
                clock = clock + increment - spent - lag;
            }
        }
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
