//! How long to think, and the signals that end the thinking.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use antitb_rules::Color;

use crate::constants::Constants;

/// A level ending may go on for fifty moves after each pawn move. The clock keeps the lag of so many.
const LONG_GAME_MOVES: u32 = 170;
/// Once it has no more than that, thinking still gets one part in so many.
const LAST_SHARES: u32 = 40;
/// What even a move without thought takes.
const LEAST_MOVE_TIME: Duration = Duration::from_millis(2);
/// A hard choice may take so many times the usual time.
const MOST_NEED: u32 = 4;
/// The time for a `go` whose limits are unreadable, or give only the opponent's clock.
pub const FALLBACK_TIME: Duration = Duration::from_secs(1);

/// The time that a move loses on its way to the clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lag {
    /// What the user keeps on the clock for the worst of it.
    pub overhead: Duration,
    /// What most moves lose.
    pub usual: Duration,
}

/// The arguments of `go`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Limits {
    pub time: [Option<Duration>; 2],
    pub increment: [Duration; 2],
    pub moves_to_go: Option<u32>,
    pub move_time: Option<Duration>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    /// It asks for no move, but for the number of lines of so many plies.
    pub perft: Option<u32>,
    pub infinite: bool,
    pub ponder: bool,
    pub search_moves: Vec<String>,
}

impl Limits {
    /// Whether time that is saved now can be spent later.
    pub fn has_clock(&self) -> bool {
        self.time != [None; 2]
    }

    /// Whether anything but `stop` is sure to end the search.
    pub fn is_bounded(&self) -> bool {
        let has_time = self.has_clock() || self.move_time.is_some();
        let has_count = self.depth.or(self.perft).is_some() || self.nodes.is_some();
        !self.infinite && (has_time || has_count)
    }

    /// The time for this move.
    pub fn budget(&self, turn: Color, lag: Lag, constants: &Constants) -> Option<TimeBudget> {
        if self.infinite {
            return None;
        }
        let by_clock = self.time[turn as usize].map(|time| {
            let (increment, cost) = (self.increment[turn as usize], lag.usual + LEAST_MOVE_TIME);
            let moves = self.moves_to_go.unwrap_or(LONG_GAME_MOVES).clamp(1, LONG_GAME_MOVES);
            let usable = time.saturating_sub(lag.overhead + lag.usual);
            let reserve = cost.saturating_sub(increment) * (moves - 1);
            let left = usable.saturating_sub(reserve).max(usable / LAST_SHARES);
            let share = left.div_f32(constants.horizon.min(moves as f32))
                + increment.saturating_sub(cost) * 3 / 4;
            let limit = (share * MOST_NEED).min(if moves == 1 { left * 3 / 4 } else { left / 3 });
            TimeBudget { target: share.min(limit), limit, is_fixed: false }
        });
        let opponents_only = by_clock.is_none() && self.has_clock();
        let fixed = self.move_time.or(opponents_only.then_some(FALLBACK_TIME)).map(|time| {
            let limit = time - lag.overhead.min(time / 2);
            TimeBudget { target: limit, limit, is_fixed: true }
        });
        by_clock.into_iter().chain(fixed).min_by_key(|budget| budget.limit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeBudget {
    /// What a move should take.
    pub target: Duration,
    /// What it may take.
    pub limit: Duration,
    /// Whether the client has named the time, so that an easy choice gets it all too.
    pub is_fixed: bool,
}

impl TimeBudget {
    /// The time for a choice that deserves this share of the usual.
    pub fn for_need(self, need: f32) -> Duration {
        if self.is_fixed { self.limit } else { self.target.mul_f32(need).min(self.limit) }
    }
}

/// What the reader of commands and the thinker share about one `go`.
#[derive(Debug, Default)]
pub struct Signals {
    pub stop: AtomicBool,
    /// Set just before `bestmove` is sent.
    pub answered: AtomicBool,
    /// When the engine's clock began to run: at `go`, or else at `ponderhit`.
    pub clock_start: OnceLock<Instant>,
}

impl Signals {
    pub fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub fn pondering(&self) -> bool {
        self.clock_start.get().is_none()
    }

    /// The time taken from the engine's clock.
    pub fn elapsed(&self) -> Duration {
        self.clock_start.get().map_or(Duration::ZERO, Instant::elapsed)
    }
}

/// A budget as it is spent.
#[derive(Clone, Copy)]
pub struct Timer<'a> {
    pub signals: &'a Signals,
    pub budget: Option<TimeBudget>,
    /// What the move had taken before this budget began.
    spent: Duration,
}

impl<'a> Timer<'a> {
    pub fn new(signals: &'a Signals, budget: Option<TimeBudget>) -> Timer<'a> {
        Timer { signals, budget, spent: Duration::ZERO }
    }

    /// A budget from what is left of the limits now.
    pub fn for_the_rest(self, limits: &Limits, turn: Color, lag: Lag) -> Timer<'a> {
        let spent = self.signals.elapsed();
        let left = |time: Option<Duration>| time.map(|time| time.saturating_sub(spent));
        let (time, move_time) = (limits.time.map(left), left(limits.move_time));
        Timer {
            budget: Limits { time, move_time, ..limits.clone() }.budget(
                turn,
                lag,
                &Constants::TUNED,
            ),
            spent,
            ..self
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.signals.elapsed().saturating_sub(self.spent)
    }

    /// Whether the move must be sent now.
    pub fn expired(&self) -> bool {
        self.exceeds(|budget| budget.limit)
    }

    /// Whether this share of the move's usual time has gone.
    pub fn has_used(&self, need: f32) -> bool {
        self.exceeds(|budget| budget.for_need(need))
    }

    fn exceeds(&self, time: impl Fn(TimeBudget) -> Duration) -> bool {
        let late = |budget| !self.signals.pondering() && self.elapsed() >= time(budget);
        self.signals.stopped() || self.budget.is_some_and(late)
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::option;
    use proptest::prelude::*;

    use super::*;

    /// Times of every order of size, below so many digits.
    fn millis(digits: u32) -> impl Strategy<Value = Duration> {
        (0..digits).prop_flat_map(|digits| 0..10u64.pow(digits)).prop_map(Duration::from_millis)
    }

    prop_compose! {
        fn limits()(
            time in [millis(9), millis(9)],
            increment in [millis(6), millis(6)],
            moves_to_go in option::of(0..25u32),
            move_time in option::of(millis(9)),
        ) -> Limits {
            Limits { time: time.map(Some), increment, moves_to_go, move_time, ..Limits::default() }
        }
    }

    proptest! {
        #![proptest_config(seeded(10_000))]

        #[test]
        fn a_budget_never_reaches_into_the_overhead_or_an_increment_not_yet_earned(
            limits in limits(),
            overhead in millis(4),
            usual in millis(3),
        ) {
            let lag = Lag { overhead, usual };
            let budget = limits.budget(Color::Black, lag, &Constants::TUNED).unwrap();
            prop_assert!(budget.target <= budget.limit);
            prop_assert!(budget.limit <= limits.time[1].unwrap().saturating_sub(overhead));
        }
    }

    #[test]
    fn pondering_takes_nothing_from_the_clock() {
        let signals = Signals::default();
        let budget =
            Some(TimeBudget { target: Duration::ZERO, limit: Duration::ZERO, is_fixed: true });
        let timer = Timer::new(&signals, budget);
        assert!(!timer.expired());
        signals.clock_start.get_or_init(Instant::now);
        assert!(timer.expired());
    }
}
