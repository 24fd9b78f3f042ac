//! What positions are judged with.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use antitb_proof::Proof;
use antitb_rules::Rules;
use antitb_tables::Tablebase;

use crate::book::Book;
use crate::constants::Constants;
use crate::endings::{Endings, FaultHandler};
use crate::search::Heuristics;

/// Finds out who wins any position, or else who stands better.
///
/// ```
/// # let tables = antitb_generate::testing::tables(2);
/// use antitb::{Analyser, Color, Outcome, Position};
///
/// let position: Position = "8/N4k2/6P1/1p6/8/4P3/3r4/8 w".parse()?;
/// let analyser = Analyser::new(tables).time(std::time::Duration::from_secs(60));
/// let analysis = analyser.analyse(&position, &[])?;
/// assert_eq!(analysis.outcome, Some(Outcome::Won(Color::Black)));
/// assert_eq!((analysis.plies, analysis.plies_exact), (Some(9), true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Analyser<'a> {
    pub(super) endings: Endings<'a>,
    /// The built-in ones, if none. A look-up never unpacks their network.
    heuristics: Option<Heuristics<'a>>,
    /// An earlier one goes before a later one.
    pub(super) proofs: &'a [Proof],
    pub(super) books: &'a [Book],
    pub(super) threads: usize,
    pub(super) memory: usize,
    pub(super) time: Duration,
    pub(super) stop: Option<&'a AtomicBool>,
}

impl<'a> Analyser<'a> {
    /// It uses whichever tables the folder has now, and no proofs or books. It searches for up to a second,
    /// on one thread and in 256 MiB.
    pub fn new(tables: &'a Tablebase) -> Analyser<'a> {
        Analyser::with_tables_of(tables, Endings::new(tables).men)
    }

    /// Proofs to build on, such as [`Proof::repertoire`].
    #[must_use]
    pub fn proofs(self, proofs: &'a [Proof]) -> Self {
        Analyser { proofs, ..self }
    }

    /// Books to build on, such as [`Book::repertoire`]. An earlier one goes before a later one.
    #[must_use]
    pub fn books(self, books: &'a [Book]) -> Self {
        Analyser { books, ..self }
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

    /// How long the search may take. It ends sooner once the outcome and its length are proved.
    #[must_use]
    pub fn time(self, time: Duration) -> Self {
        Analyser { time, ..self }
    }

    /// Setting this flag ends the search, which still gives what it has found.
    #[must_use]
    pub fn stop(self, flag: &'a AtomicBool) -> Self {
        Analyser { stop: Some(flag), ..self }
    }
}

#[doc(hidden)]
impl<'a> Analyser<'a> {
    /// For a caller that knows the men in the folder's largest table.
    pub fn with_tables_of(tables: &'a Tablebase, men: u32) -> Analyser<'a> {
        Analyser {
            endings: Endings { tables, men, on_fault: None },
            heuristics: None,
            proofs: &[],
            books: &[],
            threads: 1,
            memory: 256 << 20,
            time: Duration::from_secs(1),
            stop: None,
        }
    }

    /// It hears of a table that fails, which is then searched through.
    pub fn on_fault(self, handler: FaultHandler<'a>) -> Self {
        Analyser { endings: Endings { on_fault: Some(handler), ..self.endings }, ..self }
    }

    pub(crate) fn steered_by(self, heuristics: Heuristics<'a>) -> Self {
        Analyser { heuristics: Some(heuristics), ..self }
    }

    pub(super) fn heuristics(&self) -> Heuristics<'a> {
        self.heuristics.unwrap_or_default()
    }

    pub(crate) fn constants(&self) -> &'a Constants {
        self.heuristics.map_or(&Constants::TUNED, |heuristics| heuristics.constants)
    }

    pub fn rules(&self) -> Rules {
        self.endings.rules()
    }

    pub fn tables(&self) -> &'a Tablebase {
        self.endings.tables
    }

    pub fn stored_proofs(&self) -> &'a [Proof] {
        self.proofs
    }

    pub fn stored_books(&self) -> &'a [Book] {
        self.books
    }
}
