//! Our own middlegame. Alpha-beta weighs the moves, and the solver, which sees much further down
//! narrow lines, looks for a forced win first and for a refutation of the chosen move last.

use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use antitb_proof::Proof;
use antitb_rules::{Color, Move};

use super::cache::Cache;
use super::clock::{Limits, Timer};
use super::endgame::Endgames;
use super::game::Game;
use super::listener::{Iteration, Listener};
use super::score::DECIDED;
use super::search::{STACK_BYTES, Searcher, Shared, expected_line};
use crate::prove::{Solver, Verdict};

const MAX_DEPTH: u32 = 100;
/// The share of a move's time for each run of the solver.
const SOLVER_SHARE: f64 = 0.2;
/// The share of a move's time after which the search starts no deeper iteration.
const SEARCH_SHARE: f64 = 0.55;
/// The solver's time when only `stop` ends the thinking.
const ANALYSIS_SOLVER_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Settings {
    pub threads: usize,
    pub uses_solver: bool,
    /// In bytes.
    pub solver_memory: usize,
}

/// The thinking about one move.
pub struct Thinker<'a> {
    pub game: &'a Game,
    pub limits: &'a Limits,
    pub timer: Timer<'a>,
    pub settings: Settings,
    pub endgames: &'a Endgames<'a>,
    pub cache: &'a Cache,
    pub listener: &'a dyn Listener,
}

impl Thinker<'_> {
    /// A proof that the mover wins, if one is found in the solver's share of the time.
    pub fn find_win(&self) -> Option<Proof> {
        self.prove(self.game, self.game.position().turn())
    }

    /// The best line that starts with one of `moves`, which must not be empty.
    pub fn choose(&self, mut moves: Vec<Move>) -> Vec<Move> {
        let (first_choice, mut score) = self.search(&mut moves, SEARCH_SHARE);
        let (mut line, mut share) = (first_choice.clone(), SEARCH_SHARE);
        while score.abs() < DECIDED && moves.len() > 1 && self.is_refuted(line[0]) {
            self.listener.refuted(line[0]);
            moves.remove(0);
            share += 2.0 * SOLVER_SHARE;
            (line, score) = self.search(&mut moves, share);
            if score < -DECIDED {
                // All is lost, and the first choice has the loss that is hardest to see.
                return first_choice;
            }
        }
        line
    }

    fn is_refuted(&self, mv: Move) -> bool {
        let mut game = self.game.clone();
        game.push(mv);
        self.timer.budget.is_some() && self.prove(&game, game.position().turn()).is_some()
    }

    fn prove(&self, game: &Game, winner: Color) -> Option<Proof> {
        let time = match self.timer.budget {
            _ if !self.settings.uses_solver || self.timer.expired() => return None,
            Some(budget) => {
                let left = budget.limit.saturating_sub(self.timer.elapsed());
                budget.target.mul_f64(SOLVER_SHARE).min(left)
            }
            // A search to a depth or a node count should give the same move every time.
            None if self.limits.is_bounded() => return None,
            None => ANALYSIS_SOLVER_TIME,
        };
        let outcome = Solver::new(self.endgames.tables())
            .threads(self.settings.threads)
            .memory(self.settings.solver_memory)
            .deadline(Instant::now() + time)
            .stop(&self.timer.signals.stop)
            .solve(&game.line(), winner);
        match outcome.inspect_err(|error| self.listener.failed(error)).ok()?.verdict {
            Verdict::Proved(proof) => Some(proof),
            _ => None,
        }
    }

    /// Deepens until `share` of the move's time has gone. The best move ends up first in `moves`.
    fn search(&self, moves: &mut [Move], share: f64) -> (Vec<Move>, i32) {
        let shared = &Shared {
            game: self.game,
            endgames: self.endgames,
            cache: self.cache,
            timer: self.timer,
            node_limit: self.limits.nodes.unwrap_or(u64::MAX),
            nodes: 0.into(),
            table_hits: 0.into(),
            abort: false.into(),
        };
        let last_depth = self.limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH);
        let (start, mut score) = (Instant::now(), 0);
        thread::scope(|scope| {
            for number in 1..self.settings.threads as u32 {
                let moves = moves.to_vec();
                let help = move || fill_cache(shared, moves, 1 + number % 2);
                let thread = thread::Builder::new().stack_size(STACK_BYTES);
                if let Err(error) = thread.spawn_scoped(scope, help) {
                    self.listener.failed(&format_args!("cannot start a thread: {error}"));
                }
            }
            let (mut searcher, mut decided_depths) = (Searcher::new(shared), 0);
            for depth in 1..=last_depth {
                let Some(found) = searcher.root(moves, depth) else { break };
                score = found;
                self.report(shared, moves[0], depth, score, start.elapsed());
                // A few more iterations may find a shorter way to a result that is already known.
                decided_depths += u32::from(score.abs() > DECIDED);
                if searcher.aborted() || self.timer.has_used(share) || decided_depths > 3 {
                    break;
                }
            }
            shared.abort.store(true, Relaxed);
        });
        (expected_line(self.cache, self.game.position(), moves[0]), score)
    }

    fn report(&self, shared: &Shared, best: Move, depth: u32, score: i32, time: Duration) {
        let [nodes, table_hits] = [&shared.nodes, &shared.table_hits].map(|sum| sum.load(Relaxed));
        let line = expected_line(self.cache, self.game.position(), best);
        self.listener.searched(&Iteration { depth, score, nodes, table_hits, time, line });
    }
}

/// An extra thread's work: the same search, whose findings reach the others through the cache.
fn fill_cache<'a>(shared: &'a Shared<'a>, mut moves: Vec<Move>, first_depth: u32) {
    let mut searcher = Searcher::new(shared);
    for depth in first_depth..=MAX_DEPTH {
        if searcher.root(&mut moves, depth).is_none() {
            break;
        }
    }
}
