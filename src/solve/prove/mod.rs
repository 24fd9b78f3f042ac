//! Proves wins far above the tables, or that there is none.

mod checkpoint;
mod stored;
#[cfg(test)]
mod tests;

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use antitb_proof::Proof;
use antitb_rules::{Color, Line, Move, Position, Rules};
use antitb_support::checkpoint::Checkpoint;
use antitb_tables::{Error, Tablebase};

pub use self::checkpoint::checkpoint;
pub use self::stored::Stored;
use crate::network::NETWORK;
use crate::search::{Goal, Link, Solved, Task, TerminalTest, Tree};
pub use crate::search::{Guide, SolveError};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(5);
/// Saving takes at most one part in this many of the time.
const CHECKPOINT_SHARE: u32 = 50;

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
    /// The move that wins, if the winner is to move and the proof has one.
    pub best: Option<Move>,
}

pub enum Event {
    /// `size` is a guess at that of the proof.
    Searching {
        nodes: u64,
        size: f32,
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
        let goal = Goal::Prove(Color::White);
        let mut terminal = TerminalTest::new(self.tables, self.table_men, seen_twice, goal);
        let mut known = [None; 2];
        for winner in Color::ALL {
            terminal.goal = Goal::Prove(winner);
            known[winner as usize] =
                terminal.solve(&end, &[]).map_err(|error| *error)?.map(|solved| {
                    let basis = if end.outcome(self.rules()).is_some() {
                        Basis::GameEnd
                    } else {
                        Basis::Tables
                    };
                    (matches!(solved, Solved::Won(side, _) if side == winner), basis)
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
        if line.drawn_after(self.rules()).is_some() {
            return Ok(Outcome { verdict: Verdict::Refuted, nodes: 0, best: None });
        }
        self.proofs.iter().try_for_each(|proof| proof.check_rules(self.rules()))?;
        let terminal =
            TerminalTest::new(self.tables, self.table_men, line.seen_twice(), Goal::Prove(winner));
        let task = Task {
            guide: self.guide,
            proofs: self.proofs,
            ..Task::new(&NETWORK, terminal, line.end())
        };
        let mut tree = self.resume()?;
        let root = match task.terminal.solve(&task.root, &[]).map_err(|error| *error)? {
            Some(solved) => Link::Solved(solved),
            None => self.search(&task, &mut tree, winner)?,
        };
        let (nodes, mut best) = (tree.nodes().max(1), None);
        let verdict = match root {
            Link::Solved(Solved::Won(side, win)) if side == winner => {
                best = tree
                    .continuations(win)
                    .next()
                    .filter(|_| task.root.turn() == winner)
                    .map(|first| first.0);
                let (strategies, claim) = { tree }.export(line.clone(), winner, win);
                Verdict::Proved(Proof::build(self.rules(), strategies, vec![claim])?)
            }
            Link::Solved(_) => Verdict::Refuted,
            _ => Verdict::Unknown,
        };
        Ok(Outcome { verdict, nodes, best })
    }

    /// Grows the tree, with pauses for saving it, and gives its root.
    fn search(&self, task: &Task, tree: &mut Tree, winner: Color) -> Result<Link, SolveError> {
        // The root is always looked at, so that what needs no search is answered in no time.
        let is_planted =
            tree.root() != Link::Untried || tree.plant(task, &task.root.legal_moves())?;
        let (mut pause, next_report) =
            (CHECKPOINT_INTERVAL, Mutex::new(Instant::now() + PROGRESS_INTERVAL));
        let is_over = |tree: &Tree| self.should_stop() || tree.nodes() >= self.max_nodes;
        loop {
            let next_save = self.checkpoint.map(|_| Instant::now() + pause);
            let has_room = is_planted
                && tree.grow(task, self.threads, &|tree| {
                    let now = Instant::now();
                    if self.report.is_some()
                        && let Ok(mut due) = next_report.try_lock()
                        && let Some(root) = tree.root_node().filter(|_| now >= *due)
                    {
                        *due = now + PROGRESS_INTERVAL;
                        self.tell(Event::Searching {
                            nodes: tree.nodes(),
                            size: root.estimate().size(winner),
                            bytes: tree.bytes(),
                        });
                    }
                    is_over(tree) || next_save.is_some_and(|time| now >= time)
                })?;
            if let solved @ Link::Solved(_) = tree.root() {
                return Ok(solved);
            }
            if !has_room {
                self.tell(Event::OutOfMemory);
            }
            let is_last = !has_room || is_over(tree);
            if let Some(checkpoint) = self.checkpoint {
                let started = Instant::now();
                self.tell(
                    checkpoint
                        .save(&tree.to_save())
                        .map_or_else(Event::NotSaved, |()| Event::Saved),
                );
                pause = CHECKPOINT_INTERVAL.max(CHECKPOINT_SHARE * started.elapsed());
            }
            if is_last {
                return Ok(tree.root());
            }
        }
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

    fn resume(&self) -> io::Result<Tree> {
        match self.checkpoint.map(|checkpoint| Tree::load(&mut checkpoint.open()?, self.memory)) {
            Some(Ok(tree)) => {
                self.tell(Event::Resumed { nodes: tree.nodes() });
                return Ok(tree);
            }
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => {
                self.tell(Event::UnusableCheckpoint(error));
            }
            _ => {}
        }
        Tree::new(self.memory)
    }
}
