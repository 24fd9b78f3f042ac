//! Runs the threads in rounds, between which the graph is collected and saved.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use antitb_tables::Error;

use super::graph::{Graph, Task};
use super::transpositions::Transpositions;
use super::tree::{self, Tree};
use super::{Event, SolveError, Solver};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(5);
/// Saving takes at most one part in this many of the time.
const CHECKPOINT_SHARE: u32 = 50;
/// Until a search has so many nodes, its transposition table has so many bytes at most: clearing one takes time.
const TT_STAGES: [(u64, usize); 3] = [(1, 0), (10_000_000, 8 << 20), (u64::MAX, usize::MAX)];

struct Round<'a> {
    solver: &'a Solver<'a>,
    task: &'a Task<'a>,
    tt: &'a Transpositions,
    graph: Mutex<Graph>,
    job_done: Condvar,
    has_failed: AtomicBool,
    end: Option<Instant>,
    max_nodes: u64,
}

impl Solver<'_> {
    pub(super) fn search(&self, task: &Task, mut graph: Graph) -> Result<Graph, SolveError> {
        let tt_bytes = self.memory / 8;
        graph.job_nodes = graph.job_nodes.min(self.job_limit());
        let mut next_save = self.checkpoint.map(|_| Instant::now() + CHECKPOINT_INTERVAL);
        let (mut tt, mut tt_lasts) = (Transpositions::new(0), 0);
        while !graph.root().is_settled() {
            let work_before = graph.root().work;
            if work_before >= tt_lasts {
                let stage = TT_STAGES.into_iter().find(|stage| work_before < stage.0);
                let (nodes, bytes) = stage.unwrap_or_default();
                (tt, tt_lasts) = (Transpositions::new(bytes.min(tt_bytes)), nodes);
            }
            let round = Round {
                solver: self,
                task,
                tt: &tt,
                graph: Mutex::new(graph),
                job_done: Condvar::new(),
                has_failed: AtomicBool::new(false),
                end: next_save,
                max_nodes: self.max_nodes.min(tt_lasts),
            };
            graph = round.run()?;
            if graph.root().is_settled() {
                break;
            }
            let work = graph.root().work;
            let is_due = next_save.is_some_and(|time| Instant::now() >= time);
            let is_full = graph.bytes() > self.graph_bytes();
            let is_stuck = work == work_before && !is_due && !is_full;
            let mut is_last = self.should_stop() || work >= self.max_nodes || is_stuck;
            if is_full && !is_last {
                graph.collect(self.graph_bytes() / 2, self.job_limit());
                // Strategies have new numbers now.
                tt.retain(|entry| entry[0] != tree::WON);
                if graph.bytes() > self.graph_bytes() / 4 * 3 {
                    self.tell(Event::OutOfMemory);
                    is_last = true;
                }
            }
            if let Some(checkpoint) = self.checkpoint.filter(|_| is_due || is_last) {
                let started = Instant::now();
                self.tell(checkpoint.save(&graph).map_or_else(Event::NotSaved, |()| Event::Saved));
                let pause = CHECKPOINT_INTERVAL.max(CHECKPOINT_SHARE * started.elapsed());
                next_save = Some(Instant::now() + pause);
            }
            if is_last {
                break;
            }
        }
        Ok(graph)
    }
}

impl Round<'_> {
    fn run(self) -> Result<Graph, Error> {
        let mut result = Ok(());
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            for _ in 0..self.solver.threads {
                let (sender, round) = (sender.clone(), &self);
                scope.spawn(move || sender.send(round.work()));
            }
            drop(sender);
            loop {
                match results.recv_timeout(PROGRESS_INTERVAL) {
                    Ok(Ok(())) => {}
                    Ok(Err(error)) => result = Err(error),
                    Err(mpsc::RecvTimeoutError::Timeout) => self.solver.tell(self.progress()),
                    Err(mpsc::RecvTimeoutError::Disconnected) => break,
                }
            }
        });
        result.map(|()| self.graph.into_inner().expect("no thread has panicked"))
    }

    fn work(&self) -> Result<(), Error> {
        let (mut tree, should_stop) = (Tree::default(), || self.solver.should_stop());
        let mut graph = self.lock();
        // The root is always looked at once, so that what needs no search is answered in no time.
        while !self.has_failed.load(Relaxed) && (graph.root().work == 0 || !self.ends(&graph)) {
            let Some(job) = graph.select(self.task) else {
                if graph.root().busy == 0 {
                    break;
                }
                graph = self.job_done.wait(graph).expect("no thread has panicked");
                continue;
            };
            drop(graph);
            let terminal = &self.task.terminal;
            let result = tree.search(terminal, self.tt, &job.path, job.budget, &should_stop);
            graph = self.lock();
            self.job_done.notify_all();
            result.inspect_err(|_| self.has_failed.store(true, Relaxed))?;
            graph.absorb(self.task, &job, &tree, self.tt);
        }
        Ok(())
    }

    fn ends(&self, graph: &Graph) -> bool {
        self.solver.should_stop()
            || graph.root().work >= self.max_nodes
            || graph.bytes() > self.solver.graph_bytes()
            || self.end.is_some_and(|end| Instant::now() >= end)
    }

    fn lock(&self) -> MutexGuard<'_, Graph> {
        self.graph.lock().expect("no thread has panicked")
    }

    fn progress(&self) -> Event {
        let graph = self.lock();
        let sign = if self.task.root.turn() == self.task.terminal.winner { 1.0 } else { -1.0 };
        let (nodes, odds) = (graph.root().work, sign * graph.root().odds());
        Event::Searching { nodes, odds, bytes: graph.bytes() }
    }
}
