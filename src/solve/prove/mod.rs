//! Proves wins far above the tables, or that there is none.

mod checkpoint;
mod confirm;
mod departures;
mod extend;
mod import;
mod repair;
#[cfg(test)]
mod tests;
mod workers;

use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use antitb_proof::write::{Journal, Resolver};
use antitb_proof::{Proof, ProofError, Subproof};
use antitb_rules::{Color, Line, Move, Position, Rules};
use antitb_tables::Tablebase;

pub use self::checkpoint::Saved;
pub use self::confirm::{Claims, Confirmation, Confirmer};
pub use self::departures::Departures;
pub use self::import::Imported;
pub use self::repair::{Cause, FailedLine, Repair};
pub use self::workers::{JobResult, RemoteJob, RemoteWorkers};
use crate::book::{Book, Keeper};
use crate::endings::Endings;
use crate::search::{
    Goal, Harvest, Heuristics, Inheritance, Jobs, Link, NODES_PER_POSITION, Solved, Task,
    TerminalTest, Tree, Voucher,
};
pub use crate::search::{Progress, SolveError};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(5);
/// A save waits for all jobs, and their proofs are saved already.
const CHECKPOINT_INTERVAL_WITH_JOBS: Duration = Duration::from_secs(600);
/// Saving takes at most one part in this many of the time.
const CHECKPOINT_SHARE: u32 = 50;

#[derive(Clone, Debug)]
pub enum ProofStatus {
    /// Its references lead into the journal, the stored proofs and the books.
    Proved(Subproof),
    /// The winner cannot force a win: the game is drawn or lost.
    Refuted,
    Unknown,
}

pub struct Solution {
    pub verdict: ProofStatus,
    /// Positions created, each with its moves counted, including those of a resumed search.
    pub nodes: u64,
    /// If the winner is to move, the move that wins, or else the best so far.
    pub best: Option<Move>,
    /// How the search stood when it stopped without a verdict.
    pub progress: Progress,
}

impl Solution {
    fn without_search(verdict: ProofStatus, best: Option<Move>) -> Solution {
        Solution { verdict, nodes: 0, best, progress: Progress::default() }
    }
}

pub enum Event {
    /// There is a guess at the `nodes_left` only while a guide leads. Any other may be far out.
    Searching {
        nodes: u64,
        nodes_left: Option<f32>,
        bytes: usize,
    },
    Resumed {
        nodes: u64,
    },
    UnusableCheckpoint(io::Error),
    /// The search goes on, and tries again when the next save is due.
    NotSaved(io::Error),
    Saved,
    /// A job's proof could not be kept, so the search goes on below its position.
    JobLost(ProofError),
    /// What has been proved so far fills the memory.
    OutOfMemory,
}

#[derive(Clone, Copy)]
pub struct Solver<'a> {
    endings: Endings<'a>,
    heuristics: Heuristics<'a>,
    threads: usize,
    memory: usize,
    max_nodes: u64,
    should_stop: &'a (dyn Fn() -> bool + Sync),
    proofs: &'a [Proof],
    voucher: Option<Voucher<'a>>,
    guide: Option<&'a Book>,
    saved: Option<&'a Saved>,
    /// With the book as it was at the start.
    keeper: Option<(&'a Keeper<'a>, &'a Book)>,
    is_for_play: bool,
    workers: Option<&'a dyn RemoteWorkers>,
    report: Option<&'a (dyn Fn(Event) + Sync)>,
}

impl<'a> Solver<'a> {
    /// A solver that ends its lines in whichever tables the folder has.
    pub fn new(tables: &'a Tablebase) -> Solver<'a> {
        Solver::with(Endings::new(tables), Heuristics::default())
    }

    pub(crate) fn with(endings: Endings<'a>, heuristics: Heuristics<'a>) -> Solver<'a> {
        Solver {
            endings,
            heuristics,
            threads: 1,
            memory: 256 << 20,
            max_nodes: u64::MAX,
            should_stop: &|| false,
            proofs: &[],
            voucher: None,
            guide: None,
            saved: None,
            keeper: None,
            is_for_play: false,
            workers: None,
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

    /// It is asked often whether to give up.
    pub fn until(self, should_stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Solver { should_stop, ..self }
    }

    /// Gives up after about this many nodes.
    pub fn max_nodes(self, max_nodes: u64) -> Self {
        Solver { max_nodes, ..self }
    }

    /// Proofs to build on. Those under other rules must be left out.
    pub fn proofs(self, proofs: &'a [Proof]) -> Self {
        Solver { proofs, ..self }
    }

    pub(crate) fn voucher(self, voucher: Voucher<'a>) -> Self {
        Solver { voucher: Some(voucher), ..self }
    }

    /// Its lines are hints. They must all be open, as [`Book::into_guide`] makes them.
    pub fn guide(self, guide: &'a Book) -> Self {
        Solver { guide: Some(guide).filter(|guide| !guide.is_empty()), ..self }
    }

    /// Goes on from this work, and adds to it. The caller removes it.
    pub fn saved(self, saved: &'a Saved) -> Self {
        Solver { saved: Some(saved), ..self }
    }

    /// Each thread hands jobs to these, one at a time. Their proofs go into what is saved.
    pub fn workers(self, workers: &'a dyn RemoteWorkers) -> Self {
        Solver { workers: Some(workers), ..self }
    }

    pub fn report(self, report: &'a (dyn Fn(Event) + Sync)) -> Self {
        Solver { report: Some(report), ..self }
    }

    /// Finds out whether `winner` wins by force from the end of a line.
    pub fn solve(&self, line: &Line, winner: Color) -> Result<Solution, SolveError> {
        if line.drawn_after(self.rules()).is_some() {
            return Ok(Solution::without_search(ProofStatus::Refuted, None));
        }
        self.solve_from(line.end(), line.seen_twice(), winner)
    }

    /// The same for a position of a game that no rule has drawn so far.
    pub(crate) fn solve_from(
        &self,
        root: Position,
        seen_twice: Vec<Position>,
        winner: Color,
    ) -> Result<Solution, SolveError> {
        self.proofs.iter().try_for_each(|proof| proof.check_rules(self.rules()))?;
        let goal = if self.is_for_play { Goal::Play } else { Goal::Prove(winner) };
        let terminal = TerminalTest::new(self.endings, seen_twice, goal);
        let run =
            |at: &_, winner, is_needless: &dyn Fn() -> bool| self.run_job(at, winner, is_needless);
        let task = Task {
            jobs: self.workers.map(|workers| Jobs { nodes: workers.job_nodes(), run: &run }),
            guide: self.guide,
            proofs: self.proofs,
            voucher: self.voucher,
            journal: self.saved.map(Saved::journal),
            keeper: self.keeper.map(|(keeper, _)| keeper),
            ..Task::new(self.heuristics, terminal, root)
        };
        self.run(&task, winner)
    }

    fn run(&self, task: &Task, winner: Color) -> Result<Solution, SolveError> {
        let mut tree = self.resume()?;
        let root = match task.terminal.solve(&task.root, &[]).map_err(|error| *error)? {
            Some(solved) => Link::Solved(solved),
            None => self.search(task, &mut tree, winner)?,
        };
        let progress = Harvest { tree: &tree, task, side: winner }.progress();
        let (verdict, first) = match root {
            Link::Solved(Solved::Won(side, win)) if side == winner => {
                let first = tree.continuations(win).next().map(|first| first.0);
                (ProofStatus::Proved(tree.subproof(task.root, winner, win)), first)
            }
            Link::Solved(_) => (ProofStatus::Refuted, None),
            _ => (ProofStatus::Unknown, progress.line.first().copied()),
        };
        let best = first.filter(|_| task.root.turn() == winner);
        Ok(Solution { verdict, nodes: tree.nodes().max(1), best, progress })
    }

    /// Grows the tree, with pauses for saving it, and gives its root.
    fn search(&self, task: &Task, tree: &mut Tree, winner: Color) -> Result<Link, SolveError> {
        // The root is always looked at, so that what needs no search is answered in no time.
        let has_root = tree.root() != Link::Untried
            || tree.recall_root(task)
            || tree.make_root(task, &task.root.legal_moves(), &Inheritance::default())?;
        let mut least_pause = CHECKPOINT_INTERVAL;
        if self.workers.is_some() {
            least_pause = CHECKPOINT_INTERVAL_WITH_JOBS;
            tree.widen_fully()?;
        }
        self.keeper.map_or(Ok(()), |(_, book)| tree.plant(task, book, winner))?;
        let (mut pause, next_report) =
            (least_pause, Mutex::new(Instant::now() + PROGRESS_INTERVAL));
        let is_over = |tree: &Tree| (self.should_stop)() || tree.nodes() >= self.max_nodes;
        loop {
            let next_save =
                (self.saved.is_some() || self.keeper.is_some()).then(|| Instant::now() + pause);
            let has_room = has_root
                && tree.grow(task, self.threads, &|tree| {
                    let now = Instant::now();
                    if self.report.is_some()
                        && let Ok(mut due) = next_report.try_lock()
                        && let Some(root) = tree.root_node().filter(|_| now >= *due)
                    {
                        *due = now + PROGRESS_INTERVAL;
                        let left = NODES_PER_POSITION * root.size(winner).open;
                        let nodes_left = root.is_on_track(winner).then_some(left);
                        let (nodes, bytes) = (tree.nodes(), tree.bytes());
                        self.tell(Event::Searching { nodes, nodes_left, bytes });
                    }
                    is_over(tree) || next_save.is_some_and(|time| now >= time)
                })?;
            if let solved @ Link::Solved(_) = tree.root() {
                // Writing and checking a large proof take long enough to be interrupted.
                if self.saved.is_none_or(|saved| saved.journal().count() > 0) {
                    self.save(task, tree);
                }
                return Ok(solved);
            }
            if !has_room {
                self.tell(Event::OutOfMemory);
            }
            let is_last = !has_room || is_over(tree);
            let started = Instant::now();
            self.save(task, tree);
            pause = least_pause.max(CHECKPOINT_SHARE * started.elapsed());
            if is_last {
                return Ok(tree.root());
            }
        }
    }

    fn save(&self, task: &Task, tree: &Tree) {
        if let Some(saved) = self.saved {
            self.tell_saved(saved.save(tree));
        }
        if let Some(keeper) = task.keeper {
            Harvest { tree, task, side: keeper.side() }.update(keeper);
            self.tell_saved(keeper.save());
        }
    }

    fn tell_saved(&self, result: io::Result<()>) {
        self.tell(result.map_or_else(Event::NotSaved, |()| Event::Saved));
    }

    /// Where the references of what it proves lead.
    pub fn resolver(&self, journal: Option<&'a Journal>) -> Resolver<'a> {
        Resolver { name: "the search's proof", rules: self.rules(), journal, proofs: self.proofs }
    }

    pub fn rules(&self) -> Rules {
        self.endings.rules()
    }

    fn tell(&self, event: Event) {
        self.report.inspect(|report| report(event));
    }

    fn resume(&self) -> io::Result<Tree> {
        match self.saved.map(|saved| saved.load(self.memory)) {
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
