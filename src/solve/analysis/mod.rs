//! Who wins a position, or else who stands better. The commands, the engine and the bindings all
//! ask here.
//!
//! Each legal move is settled by the first of these that can: the end of the game, the tables, the
//! stored proofs, and the search. What is known of the position follows from its moves.

mod answer;
mod cache;
mod known;
mod line;
mod principal;
mod root;
mod rounds;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use antitb_proof::Proof;
use antitb_rules::{Move, Position, Rules};
use antitb_tables::Tablebase;

pub use self::answer::{Analysis, Basis, Candidate, Effort, Outcome, points_for};
pub use self::cache::{Cache, Purpose};
use self::root::Root;
pub use self::root::SUREST;
pub use crate::search::SolveError;
use crate::search::{Bystander, table_men};

/// Finds out who wins any position, or else who stands better.
///
/// ```
/// # let tables = antitb_generate::testing::tables(2);
/// use antitb::{Analyser, Color, Outcome, Position};
///
/// let after_e4: Position = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b".parse()?;
/// let analyser = Analyser::new(tables).time(std::time::Duration::from_secs(60));
/// assert_eq!(analyser.analyse(&after_e4, &[])?.outcome, Some(Outcome::Won(Color::Black)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Analyser<'a> {
    tables: &'a Tablebase,
    /// No table in the folder has more men.
    table_men: u32,
    proofs: &'a [Proof],
    bystander: Option<Bystander<'a>>,
    threads: usize,
    memory: usize,
    time: Duration,
    stop: Option<&'a AtomicBool>,
}

/// What is asked about a position, and how long it may take.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub position: &'a Position,
    /// The game's earlier positions, oldest first.
    pub history: &'a [Position],
    /// The legal moves that count, if not all do. There must be one.
    pub moves: Option<&'a [Move]>,
    /// The search goes on until it has so many wins, and so many moves get a line.
    pub lines: usize,
    /// Whether the lines of wins go on through the proofs and tables, which takes milliseconds.
    pub whole_lines: bool,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    /// Ends the search.
    pub should_stop: &'a (dyn Fn() -> bool + Sync),
    /// Cuts short what comes before and after it.
    pub hurry: &'a dyn Fn() -> bool,
    /// Hears how the search stands, at each depth.
    pub report: Option<&'a dyn Fn(&Analysis)>,
}

impl<'a> Question<'a> {
    /// Asks for the best move and its whole line, without a limit.
    pub fn new(position: &'a Position, history: &'a [Position]) -> Question<'a> {
        Question {
            position,
            history,
            moves: None,
            lines: 1,
            whole_lines: true,
            depth: None,
            nodes: None,
            should_stop: &|| false,
            hurry: &|| false,
            report: None,
        }
    }
}

impl<'a> Analyser<'a> {
    /// It uses whichever tables the folder has now, and no proofs. It searches for up to a second,
    /// on one thread and in 256 MiB.
    pub fn new(tables: &'a Tablebase) -> Analyser<'a> {
        Analyser::with_tables_of(tables, table_men(tables))
    }

    /// Proofs to build on, such as [`Proof::repertoire`].
    #[must_use]
    pub fn proofs(self, proofs: &'a [Proof]) -> Self {
        Analyser { proofs, ..self }
    }

    /// The threads of the search.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Analyser { threads: threads.max(1), ..self }
    }

    /// The bytes that the search may take, besides those of the tables and proofs.
    #[must_use]
    pub fn memory(self, memory: usize) -> Self {
        Analyser { memory, ..self }
    }

    /// How long the search may take. It ends sooner once the outcome is proved.
    #[must_use]
    pub fn time(self, time: Duration) -> Self {
        Analyser { time, ..self }
    }

    /// Setting this flag ends the search, which still gives what it has found.
    #[must_use]
    pub fn stop(self, flag: &'a AtomicBool) -> Self {
        Analyser { stop: Some(flag), ..self }
    }

    /// Analyses a position under the fifty-move rule and threefold repetition.
    ///
    /// `history` is as for [`Tablebase::root_moves`]. A missing table is searched through; a damaged
    /// table or proof is an error, as is a proof under other rules.
    pub fn analyse(
        &self,
        position: &Position,
        history: &[Position],
    ) -> Result<Analysis, SolveError> {
        self.proofs.iter().try_for_each(|proof| proof.check_rules(self.rules()))?;
        let start = Instant::now();
        let should_stop =
            || start.elapsed() >= self.time || self.stop.is_some_and(|flag| flag.load(Relaxed));
        let question = Question { should_stop: &should_stop, ..Question::new(position, history) };
        let analysis = self.ask(&question, &mut Cache::new(Purpose::Study, self.memory)?)?;
        let fault = self.proofs.iter().find_map(Proof::take_fault);
        fault.map_or(Ok(analysis), |fault| Err(fault.into()))
    }
}

#[doc(hidden)]
impl<'a> Analyser<'a> {
    /// For a caller that knows the men in the folder's largest table.
    pub fn with_tables_of(tables: &'a Tablebase, table_men: u32) -> Analyser<'a> {
        Analyser {
            tables,
            table_men,
            proofs: &[],
            bystander: None,
            threads: 1,
            memory: 256 << 20,
            time: Duration::from_secs(1),
            stop: None,
        }
    }

    /// It hears of a table that fails, which is then searched through.
    pub fn bystander(self, bystander: Bystander<'a>) -> Self {
        Analyser { bystander: Some(bystander), ..self }
    }

    pub fn rules(&self) -> Rules {
        self.tables.rules()
    }

    /// What the tables and proofs say, without a search. A move that they leave open scores a half.
    pub fn glance(&self, question: &Question, purpose: Purpose) -> Result<Analysis, SolveError> {
        if let Some(ended) = self.ended(question, purpose) {
            return Ok(ended);
        }
        let mut root = Root::new(self, question, purpose);
        root.look_up()?;
        root.analysis()
    }

    /// The cache must have been filled under the same tables and proofs.
    pub fn ask(&self, question: &Question, cache: &mut Cache) -> Result<Analysis, SolveError> {
        if let Some(ended) = self.ended(question, cache.purpose) {
            return Ok(ended);
        }
        let mut root = Root::new(self, question, cache.purpose);
        root.look_up()?;
        if root.is_settled() { root.analysis() } else { root.search(cache) }
    }

    /// A player goes on after a draw that nobody has claimed.
    fn ended(&self, question: &Question, purpose: Purpose) -> Option<Analysis> {
        let Question { position, history, .. } = question;
        let is_drawn = purpose == Purpose::Study && position.draw(self.rules(), history).is_some();
        let outcome = position.outcome(self.rules()).map(|result| Outcome::of(position, result));
        outcome.or(is_drawn.then_some(Outcome::Drawn)).map(Analysis::of_end)
    }
}
