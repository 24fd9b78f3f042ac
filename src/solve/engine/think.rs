//! Our own middlegame: the solver's search, made to look for the best move of either side.

use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Instant;

use antitb_proof::Positions;
use antitb_rules::Move;

use super::STACK_BYTES;
use super::cache::Cache;
use super::clock::{Limits, Signals, Timer};
use super::endgame::Endgames;
use super::game::Game;
use super::listener::{Faults, Iteration, Listener};
use super::principal::{expected_line, score_of, winner};
use crate::network::NETWORK;
use crate::search::{Goal, Link, Node, SolveError, Solved, Task, TerminalTest, Tree};

/// A best-first search has no depth. For clients that ask for one, it is the cube root of the nodes,
/// in units of this many. Any depth that a client would ask for is then soon reached.
const FIRST_DEPTH_NODES: u64 = 32;
const MAX_DEPTH: u32 = 100_000;
/// A fuller tree is dropped before a move, so that collecting it seldom takes from a short clock.
const KEPT_FULLNESS: f32 = 0.5;

/// The thinking about one move.
pub struct Thinker<'a> {
    pub game: &'a Game,
    pub limits: &'a Limits,
    pub timer: Timer<'a>,
    pub threads: usize,
    pub endgames: &'a Endgames<'a>,
    pub listener: &'a dyn Listener,
}

/// What the thinking has come to.
pub struct Thought {
    /// The move to play, and the replies that are expected.
    pub line: Vec<Move>,
    /// The moves that lose by force.
    pub losing: Vec<Move>,
    /// Whether the line wins by force.
    pub wins: bool,
}

/// Stops a search when it is dropped, and so after a panic too.
struct Stopper<'a>(&'a Signals);

impl Drop for Stopper<'_> {
    fn drop(&mut self) {
        self.0.stop.store(true, Relaxed);
    }
}

impl Thinker<'_> {
    /// Searches some of the legal moves, which must not be none.
    pub fn think(&self, Cache(tree): &mut Cache, moves: &[Move]) -> Thought {
        tree.uproot();
        if tree.fullness() > KEPT_FULLNESS {
            tree.clear();
        }
        if let Err(error) = self.search(tree, moves) {
            self.listener.failed(&error);
        }
        let (position, root) = (self.game.position(), tree.root_node());
        let branches = root.into_iter().flat_map(Node::branches);
        let losing = branches.filter(|branch| winner(branch.link) == Some(!position.turn()));
        Thought {
            line: root.map_or(vec![moves[0]], |root| expected_line(tree, root, position)),
            losing: losing.map(|branch| branch.mv).collect(),
            wins: winner(tree.root()) == Some(position.turn()),
        }
    }

    /// Thinks in silence for as long as `other` runs, unless the system refuses a thread.
    pub fn think_beside<T>(
        &self,
        cache: &mut Cache,
        moves: &[Move],
        other: impl FnOnce() -> T,
    ) -> (T, Option<Thought>) {
        let (limits, signals, listener) =
            (Limits::default(), Signals::default(), Faults(self.listener));
        let thinker = Thinker {
            limits: &limits,
            timer: Timer::new(&signals, None),
            listener: &listener,
            ..*self
        };
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let beside = builder.spawn_scoped(scope, || thinker.think(cache, moves));
            let stopper = Stopper(&signals);
            let answer = other();
            drop(stopper);
            (answer, beside.ok().map(|beside| beside.join().expect("no thread has panicked")))
        })
    }

    /// The proof of a win that the last thinking has found.
    pub fn proof(&self, Cache(tree): &Cache) -> Option<Positions> {
        let Link::Solved(Solved::Won(winner, win)) = tree.root() else { return None };
        Positions::of(tree.subproof(*self.game.position(), winner, win), self.endgames.rules())
    }

    fn search(&self, tree: &mut Tree, moves: &[Move]) -> Result<(), SolveError> {
        let (position, history) = (self.game.position(), self.game.recent_history());
        let (tables, report) = (self.endgames, |at: &_, error: &_| self.endgames.report(at, error));
        let mut terminal = TerminalTest::new(
            tables.tables(),
            tables.largest(),
            position.seen_twice(history),
            Goal::Play,
        );
        terminal.bystander = Some(&report);
        let (task, start) =
            (Task { history, ..Task::new(&NETWORK, terminal, *position) }, Instant::now());
        if !tree.plant(&task, moves)? {
            tree.clear();
            tree.plant(&task, moves)?;
        }
        let most_nodes = self.limits.nodes.unwrap_or(u64::MAX);
        let is_over = |tree: &Tree| tree.nodes() >= most_nodes || self.timer.has_used(1.0);
        for depth in 1..=self.limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH) {
            let goal = FIRST_DEPTH_NODES * u64::from(depth).pow(3);
            let has_room =
                tree.grow(&task, self.threads, &|tree| tree.nodes() >= goal || is_over(tree))?;
            let Some(root) = tree.root_node() else { break };
            let (line, score) =
                (expected_line(tree, root, position), score_of(tree, root, position.turn()));
            let (nodes, table_hits, time) = (tree.nodes(), tree.table_hits(), start.elapsed());
            // What is solved holds at any depth.
            let depth = self.limits.depth.filter(|_| root.solved().is_some()).unwrap_or(depth);
            self.listener.searched(&Iteration { depth, score, nodes, table_hits, time, line });
            if !has_room {
                self.listener.failed(&"what the search has proved fills its memory; raise Hash");
            }
            if !has_room || is_over(tree) || root.solved().is_some() {
                break;
            }
        }
        Ok(())
    }
}
