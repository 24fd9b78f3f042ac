//! A search whose jobs run elsewhere.

use antitb_proof::write::{Cutter, Journal, Mark, SUBPROOF_POSITIONS, Shelves, Sink};
use antitb_proof::{Proof, ProofError};
use antitb_rules::{Color, Line, Position};

use super::{Event, Solver};

/// To find out whether `winner` wins a position at clock 0.
pub struct Job {
    pub position: Position,
    pub winner: Color,
    /// When to give up.
    pub nodes: u64,
    /// The guide's lines from that position.
    pub guide: Vec<Line>,
}

pub enum Answer {
    Proved(Proof),
    Refuted,
    Unknown,
}

pub trait Workers: Sync {
    /// The most nodes for each job.
    fn job_nodes(&self) -> u64;

    /// Waits for a job's answer and the nodes that it took, or until it `is_needless`.
    fn run(&self, job: Job, is_needless: &dyn Fn() -> bool) -> Option<(Answer, u64)>;
}

impl Solver<'_> {
    /// As [`crate::search::Jobs`] asks.
    pub(super) fn run_job(
        &self,
        position: &Position,
        winner: Color,
        is_needless: &dyn Fn() -> bool,
    ) -> (u64, Option<bool>) {
        let (Some(workers), Some(saved)) = (self.workers, self.saved) else { return (0, None) };
        let guide = self.guide.map_or(Vec::new(), |guide| guide.lines_from(position));
        let job = Job { position: *position, winner, nodes: workers.job_nodes(), guide };
        match workers.run(job, &|| is_needless() || self.should_stop()) {
            Some((Answer::Proved(proof), nodes)) => {
                let kept =
                    proof.check_rules(self.rules()).and_then(|()| keep(&proof, saved.journal()));
                (nodes, kept.map_err(|error| self.tell(Event::JobLost(error))).ok().map(|()| true))
            }
            Some((Answer::Refuted, nodes)) => (nodes, Some(false)),
            Some((Answer::Unknown, nodes)) => (nodes, None),
            None => (0, None),
        }
    }
}

/// Copies the first root of a proof into the journal.
fn keep(proof: &Proof, mut journal: &Journal) -> Result<(), ProofError> {
    let top = proof.top(&proof.roots()[0])?;
    let mut cutter = Cutter::new(&mut journal, top.winner, SUBPROOF_POSITIONS);
    let draft = cutter.copy(&top, &Shelves::of(proof), Mark::default())?;
    let Some(mut rest) = cutter.rest(&top.start, draft) else { return Ok(()) };
    // The search counts what it has found by this.
    rest.max_positions = rest.max_positions.max(proof.roots()[0].positions);
    journal.put(&rest)
}
