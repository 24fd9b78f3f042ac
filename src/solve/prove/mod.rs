//! Proves wins far above the tables, by proof-number search on two levels.
//!
//! The `graph` holds what is known so far, and picks a leaf. A thread searches that leaf in a small
//! `tree`, whose top is then grafted onto the graph, and whose other findings go to the table of `transpositions`. The
//! `terminal` test ends lines.

mod checkpoint;
mod collect;
mod estimate;
mod graph;
mod guide;
mod rounds;
mod shrink;
mod stored;
mod terminal;
#[cfg(test)]
mod tests;
mod transpositions;
mod tree;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use antitb_rules::{Position, Rules};
use antitb_support::checkpoint::Checkpoint;

pub use checkpoint::checkpoint;
pub use guide::Guide;
pub use stored::Stored;

use antitb_proof::{Claim, Proof, ProofError, Strategy};
use antitb_rules::{Color, Line, Move};
use antitb_tables::{Error, Tablebase};

use graph::{Graph, ROOT, Task};
use terminal::{Status, TerminalTest};

/// Nodes and strategies are numbered in 32 bits.
const MAX_GRAPH_BYTES: u64 = 30 << 30;

#[derive(Debug, thiserror::Error)]
pub enum SolveError {
    #[error(transparent)]
    Table(#[from] Error),
    #[error(transparent)]
    Proof(#[from] ProofError),
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved(Proof),
    /// The winner cannot force a win: the game is drawn or lost.
    Refuted,
    Unknown,
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    GameEnd,
    Tables,
    Proof,
    Search,
}

pub struct Outcome {
    pub verdict: Verdict,
    /// Positions created, each with its moves counted, including those of a resumed search.
    pub nodes: u64,
    /// The root's moves, best first, each with the logarithm of the mover's odds. A settled root
    /// has only the move that settles it for the mover, if there is one.
    pub moves: Vec<(Move, f32)>,
}

pub enum Event {
    /// `odds` is the logarithm of the winner's odds.
    Searching {
        nodes: u64,
        odds: f32,
        bytes: usize,
    },
    Resumed {
        nodes: u64,
    },
    UnusableCheckpoint(io::Error),
    /// The search goes on, and tries again when the next save is due.
    NotSaved(io::Error),
    Saved,
    /// What has been proved so far fills the memory.
    OutOfMemory,
}

#[derive(Clone, Copy)]
pub struct Solver<'a> {
    tables: &'a Tablebase,
    table_men: u32,
    threads: usize,
    memory: usize,
    deadline: Option<Instant>,
    max_nodes: u64,
    stop: Option<&'a AtomicBool>,
    proofs: &'a [Proof],
    guide: Option<&'a Guide>,
    checkpoint: Option<&'a Checkpoint>,
    report: Option<&'a (dyn Fn(Event) + Sync)>,
    shrinks: bool,
}

impl<'a> Solver<'a> {
    /// A solver that ends its lines in whichever tables the folder has.
    pub fn new(tables: &'a Tablebase) -> Solver<'a> {
        let men = tables.tables().unwrap_or_default().into_iter().map(|table| table.men());
        Solver {
            tables,
            table_men: men.max().unwrap_or(0) as u32,
            threads: 1,
            memory: 256 << 20,
            deadline: None,
            max_nodes: u64::MAX,
            stop: None,
            proofs: &[],
            guide: None,
            checkpoint: None,
            report: None,
            shrinks: false,
        }
    }

    pub fn threads(self, threads: usize) -> Self {
        Solver { threads: threads.max(1), ..self }
    }

    /// The bytes that the search may use, besides those of the tables.
    pub fn memory(self, memory: usize) -> Self {
        Solver { memory, ..self }
    }

    /// When to give up, by [`Solver::now`].
    pub fn deadline(self, deadline: Instant) -> Self {
        Solver { deadline: Some(deadline), ..self }
    }

    /// Gives up after about this many nodes.
    pub fn max_nodes(self, max_nodes: u64) -> Self {
        Solver { max_nodes, ..self }
    }

    pub fn stop(self, flag: &'a AtomicBool) -> Self {
        Solver { stop: Some(flag), ..self }
    }

    /// Proofs to build on. Those under other rules must be left out.
    pub fn proofs(self, proofs: &'a [Proof]) -> Self {
        Solver { proofs, ..self }
    }

    pub fn guide(self, guide: &'a Guide) -> Self {
        Solver { guide: Some(guide), ..self }
    }

    /// Resumes from this file if it is there, and saves to it. The caller removes it.
    pub fn checkpoint(self, checkpoint: &'a Checkpoint) -> Self {
        Solver { checkpoint: Some(checkpoint), ..self }
    }

    pub fn report(self, report: &'a (dyn Fn(Event) + Sync)) -> Self {
        Solver { report: Some(report), ..self }
    }

    /// Spends some time on making a proof smaller, once it is found.
    pub fn shrink(self) -> Self {
        Solver { shrinks: true, ..self }
    }

    /// For each side, whether it wins by force from the end of a line, if that is known without a
    /// search.
    pub fn glance(&self, line: &Line) -> Result<[Option<(bool, Basis)>; 2], Error> {
        if line.drawn_after(self.rules()).is_some() {
            return Ok([Some((false, Basis::GameEnd)); 2]);
        }
        self.glance_at(line.end(), line.seen_twice())
    }

    /// The same for a position of a game that no rule has drawn so far.
    pub fn glance_at(
        &self,
        end: Position,
        seen_twice: Vec<Position>,
    ) -> Result<[Option<(bool, Basis)>; 2], Error> {
        let mut terminal = TerminalTest::new(self.tables, self.table_men, seen_twice, Color::White);
        let mut known = [None; 2];
        for winner in Color::ALL {
            terminal.winner = winner;
            let status = terminal.status(&end, &[])?;
            known[winner as usize] = (status != Status::Open).then(|| {
                let basis = if end.outcome(self.rules()).is_some() {
                    Basis::GameEnd
                } else {
                    Basis::Tables
                };
                (status != Status::Failed, basis)
            });
        }
        let find = |proof: &'a Proof| proof.find_avoiding(&end, &terminal.seen_twice);
        if known.contains(&None)
            && let Some(found) = self.proofs.iter().find_map(find)
        {
            for winner in Color::ALL {
                known[winner as usize].get_or_insert((found.root.winner == winner, Basis::Proof));
            }
        }
        Ok(known)
    }

    /// Finds out whether `winner` wins by force from the end of a line.
    pub fn solve(&self, line: &Line, winner: Color) -> Result<Outcome, SolveError> {
        if line.drawn_after(self.tables.rules()).is_some() {
            return Ok(Outcome { verdict: Verdict::Refuted, nodes: 0, moves: Vec::new() });
        }
        self.proofs.iter().try_for_each(|proof| proof.check_rules(self.tables.rules()))?;
        let terminal = TerminalTest::new(self.tables, self.table_men, line.seen_twice(), winner);
        let task = Task { root: line.end(), terminal, guide: self.guide, proofs: self.proofs };
        let mut graph = self.resume();
        graph.consult_proofs(&task, ROOT, &task.root);
        let graph = self.search(&task, graph)?;

        let root = *graph.root();
        let mut moves: Vec<_> =
            graph.children(ROOT).map(|(mv, child)| (mv, -child.odds())).collect();
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        let verdict = if !root.is_settled() {
            Verdict::Unknown
        } else if (root.odds() > 0.0) != (task.root.turn() == winner) {
            Verdict::Refuted
        } else {
            let (mut strategies, mut strategy) = ({ graph }.strategies, Strategy(root.first));
            if self.shrinks {
                strategies.retain([&mut strategy]);
                strategy = shrink::shrink(self, &task, &mut strategies, strategy)?;
            }
            if root.odds() > 0.0 {
                moves.extend(strategies.edges(strategy).iter().map(|edge| (edge.0, root.odds())));
            }
            let claim = Claim { line: line.clone(), winner, strategy };
            Verdict::Proved(Proof::build(self.tables.rules(), strategies, vec![claim])?)
        };
        Ok(Outcome { verdict, nodes: root.work, moves })
    }

    /// The time on a clock that stands still while stored proofs are being indexed, so that their
    /// loading takes nothing from a search.
    pub fn now(&self) -> Instant {
        let (now, loading) = (Instant::now(), self.proofs.iter().map(Proof::indexing_time).sum());
        now.checked_sub(loading).unwrap_or(now)
    }

    pub fn rules(&self) -> Rules {
        self.tables.rules()
    }

    fn tell(&self, event: Event) {
        self.report.inspect(|report| report(event));
    }

    fn should_stop(&self) -> bool {
        self.stop.is_some_and(|flag| flag.load(Relaxed))
            || self.deadline.is_some_and(|deadline| self.now() >= deadline)
    }

    /// Collecting the graph, and the growth of a hash table, need as much again for a moment.
    fn graph_bytes(&self) -> usize {
        (self.memory as u64 * 3 / 8).min(MAX_GRAPH_BYTES) as usize
    }

    /// The small searches of all threads get an eighth of the memory.
    fn job_limit(&self) -> usize {
        (self.memory / 8 / self.threads / tree::Tree::BYTES_PER_NODE).max(64)
    }

    fn resume(&self) -> Graph {
        match self.checkpoint.map(Checkpoint::load::<Graph>) {
            Some(Ok(graph)) => {
                self.tell(Event::Resumed { nodes: graph.root().work });
                return graph;
            }
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => {
                self.tell(Event::UnusableCheckpoint(error));
            }
            _ => {}
        }
        Graph::new()
    }
}
