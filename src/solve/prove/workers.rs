//! A search whose jobs run elsewhere.

use antitb_proof::write::{Journal, Resolver, SUBPROOF_POSITIONS, Sink, recut};
use antitb_proof::{Proof, ProofError};
use antitb_rules::{Color, Line, Position};

use super::{Event, Solver};

/// A request to find out whether `winner` wins a position at clock 0.
pub struct RemoteJob {
    pub position: Position,
    pub winner: Color,
    /// The number of nodes after which to give up.
    pub nodes: u64,
    /// The guide's lines from that position.
    pub guide: Vec<Line>,
}

pub enum JobResult {
    Proved(Proof),
    Refuted,
    Unknown,
}

/// Other processes that search for this one.
pub trait RemoteWorkers: Sync {
    /// The most nodes for each job.
    fn job_nodes(&self) -> u64;

    /// Runs a job, and gives its result and the nodes that it took. It gives `None` if the job
    /// becomes needless first.
    fn run(&self, job: RemoteJob, is_needless: &dyn Fn() -> bool) -> Option<(JobResult, u64)>;
}

impl Solver<'_> {
    /// Gives the nodes that a job took and, if it has found out, whether `winner` wins.
    pub(super) fn run_job(
        &self,
        position: &Position,
        winner: Color,
        is_needless: &dyn Fn() -> bool,
    ) -> (u64, Option<bool>) {
        let Some(workers) = self.workers else { return (0, None) };
        let guide = self.guide.map_or(Vec::new(), |guide| guide.lines_from(position));
        let job = RemoteJob { position: *position, winner, nodes: workers.job_nodes(), guide };
        match workers.run(job, &|| is_needless() || (self.should_stop)()) {
            Some((JobResult::Proved(proof), nodes)) => {
                let kept = proof.check_rules(self.rules()).and_then(|()| self.keep(&proof));
                (nodes, kept.map_err(|error| self.tell(Event::JobLost(error))).ok().map(|()| true))
            }
            Some((JobResult::Refuted, nodes)) => (nodes, Some(false)),
            Some((JobResult::Unknown, nodes)) => (nodes, None),
            None => (0, None),
        }
    }

    fn keep(&self, proof: &Proof) -> Result<(), ProofError> {
        if let Some((keeper, _)) = self.keeper {
            // Each subproof comes after those that it refers to.
            for number in 0..proof.directory()?.entries().len() {
                let is_sound = keeper.enter(&proof.subproof(number as u32)?);
                is_sound.then_some(()).ok_or_else(|| ProofError::unsound(proof.name()))?;
            }
            self.tell_saved(keeper.save());
        }
        self.saved.map_or(Ok(()), |saved| copy_to_journal(proof, saved.journal()))
    }
}

/// Copies the first root of a proof into the journal.
fn copy_to_journal(proof: &Proof, mut journal: &Journal) -> Result<(), ProofError> {
    let root = &proof.roots()[0];
    let mut top = recut(&proof.top(root)?, &Resolver::of(proof), &mut journal, SUBPROOF_POSITIONS)?;
    // The search takes this for the size of the whole win.
    top.max_positions = top.max_positions.max(root.positions);
    journal.put(&top)
}
