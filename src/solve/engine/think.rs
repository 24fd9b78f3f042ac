//! Puts the question of one `go` to the analyser.

use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use antitb_rules::Move;

use super::STACK_BYTES;
use super::clock::{Limits, Signals, Timer};
use super::game::Game;
use crate::analysis::{Analyser, Analysis, Cache, Purpose, Question, SolveError};

/// The thinking about one move.
#[derive(Clone, Copy)]
pub struct Thinker<'a> {
    pub analyser: Analyser<'a>,
    pub game: &'a Game,
    pub limits: &'a Limits,
    pub timer: Timer<'a>,
    /// How many of the best moves get a line.
    pub lines: usize,
}

/// Stops a search when it is dropped, and so after a panic too.
struct Stopper<'a>(&'a Signals);

impl Drop for Stopper<'_> {
    fn drop(&mut self) {
        self.0.stop.store(true, Relaxed);
    }
}

impl Thinker<'_> {
    /// What the tables and proofs say of some of the legal moves.
    pub fn glance(&self, moves: &[Move], purpose: Purpose) -> Result<Analysis, SolveError> {
        self.with_question(moves, |question| self.analyser.glance(&question, purpose))
    }

    /// Searches some of the legal moves.
    pub fn think(
        &self,
        cache: &mut Cache,
        moves: &[Move],
        report: Option<&dyn Fn(&Analysis)>,
    ) -> Result<Analysis, SolveError> {
        self.with_question(moves, |question| {
            self.analyser.ask(&Question { report, ..question }, cache)
        })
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

    fn with_question<T>(&self, moves: &[Move], ask: impl FnOnce(Question) -> T) -> T {
        let Thinker { game, limits, timer, lines, .. } = *self;
        ask(Question {
            moves: Some(moves),
            lines,
            whole_lines: !limits.has_clock(),
            depth: limits.depth,
            nodes: limits.nodes,
            should_stop: &|| timer.has_used(1.0),
            hurry: &|| timer.expired(),
            ..Question::new(game.position(), game.history())
        })
    }
}
