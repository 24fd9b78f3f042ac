//! Puts the question of one `go` to the analyser.

use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use antitb_rules::Move;

use super::STACK_BYTES;
use super::clock::{Limits, Signals, Timer};
use super::game::Game;
use crate::analysis::{Analyser, Analysis, Budget, Cache, Question, Scope, Search, SolveError};

/// The thinking about one move.
#[derive(Clone, Copy)]
pub struct Thinker<'a> {
    pub analyser: Analyser<'a>,
    pub game: &'a Game,
    pub limits: &'a Limits,
    pub timer: Timer<'a>,
    /// How many of the best moves get a line.
    pub lines: usize,
    /// Whether a win that it proves is played out with no more thought.
    pub keeps_win: bool,
    /// With one, it varies among moves that are about equal.
    pub seed: Option<u64>,
}

/// Stops a search when it is dropped, and so after a panic too.
struct Stopper<'a>(&'a Signals);

impl Drop for Stopper<'_> {
    fn drop(&mut self) {
        self.0.stop.store(true, Relaxed);
    }
}

impl Thinker<'_> {
    /// What is known of some of the legal moves without a search.
    pub fn look_up(&self, cache: &mut Cache, moves: &[Move]) -> Result<Analysis, SolveError> {
        self.ask(cache, moves, Budget::LookUp)
    }

    /// Searches some of the legal moves.
    pub fn think(
        &self,
        cache: &mut Cache,
        moves: &[Move],
        report: Option<&dyn Fn(&Analysis)>,
    ) -> Result<Analysis, SolveError> {
        let (&Limits { depth, nodes, .. }, timer) = (self.limits, self.timer);
        let search = Search {
            depth,
            nodes,
            should_stop: &|effort| timer.has_used(effort.need),
            time: timer.budget.map(|budget| budget.limit),
            keeps_win: self.keeps_win,
            report,
        };
        self.ask(cache, moves, Budget::Search(search))
    }

    /// Thinks in silence for as long as `other` runs, unless the system refuses a thread or memory.
    pub fn think_beside<T>(
        &self,
        cache: &mut Cache,
        moves: &[Move],
        other: impl FnOnce() -> T,
    ) -> (T, Option<Analysis>) {
        let (limits, signals) =
            (Limits { time: self.limits.time, ..Limits::default() }, Signals::default());
        let thinker = Thinker { limits: &limits, timer: Timer::new(&signals, None), ..*self };
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let beside = builder.spawn_scoped(scope, || thinker.think(cache, moves, None).ok());
            let stopper = Stopper(&signals);
            let answer = other();
            drop(stopper);
            (answer, beside.ok().and_then(|beside| beside.join().expect("no thread has panicked")))
        })
    }

    fn ask(
        &self,
        cache: &mut Cache,
        moves: &[Move],
        budget: Budget,
    ) -> Result<Analysis, SolveError> {
        let Thinker { analyser, game, limits, timer, lines, seed, .. } = *self;
        let question = Question {
            moves: Some(moves),
            scope: Scope::Lines(lines),
            whole_lines: !limits.has_clock(),
            seed,
            budget,
            hurry: &|| timer.expired(),
            ..Question::new(game.position(), game.history())
        };
        analyser.judge(&question, Some(cache))
    }
}
