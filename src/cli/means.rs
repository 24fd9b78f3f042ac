//! What a search has to work with: tables, stored proofs, and what they leave of `--memory`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use antitb_proof::Proof;
use antitb_solve::analysis::{Analyser, Cache, Purpose, SolveError};
use antitb_solve::book::Book;
use antitb_solve::memory::MemoryBudget;
use antitb_tables::Tablebase;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::note::note;
use super::{Failure, Options, books, proofs, units};

const MIN_MEMORY: u64 = 16 << 20;
/// The program and its repertoire, once all of both has been read, and the stacks and buffers.
const PROGRAM_BYTES: u64 = 48 << 20;

pub(super) struct Means {
    pub(super) tables: Tablebase,
    pub(super) stored: Vec<Proof>,
    pub(super) books: Vec<Book>,
    pub(super) search_bytes: usize,
}

impl Means {
    pub(super) fn new(
        memory: u64,
        stored: Vec<Proof>,
        options: &Options,
    ) -> Result<Means, Failure> {
        check_memory(memory, MIN_MEMORY)?;
        let budget = MemoryBudget::with_search(memory.try_into().unwrap_or(usize::MAX), &stored);
        let tables = budget.open(&options.tables, options.rules, &stored);
        if tables.tables()?.is_empty() {
            let folder = options.tables.display();
            note(format_args!(
                "note: the folder {folder} has no tables, so every line must be played to its end"
            ));
        }
        Ok(Means { tables, stored, books: Vec::new(), search_bytes: budget.search })
    }

    pub(super) fn cache(&self) -> Result<Cache, SolveError> {
        Ok(Cache::new(Purpose::Study, self.search_bytes)?)
    }
}

fn check_memory(memory: u64, least: u64) -> Result<(), Failure> {
    if memory < least {
        return Err(Failure::usage(format_args!("--memory is under {}", units::size(least))));
    }
    Ok(())
}

/// The options of `analyse` and `review`.
#[derive(clap::Args)]
pub(super) struct AnalysisArgs {
    /// A proof, or a folder of them, to use besides the 1.e3 repertoire
    #[arg(long, value_name = "DIR")]
    pub(super) proofs: Vec<PathBuf>,
    /// A book, or any lines, to use besides the built-in book
    #[arg(long, value_name = "FILE")]
    pub(super) book: Vec<PathBuf>,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = units::parse_threads)]
    threads: Option<usize>,
    /// For the whole program: the search, the proofs and the tables
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = units::parse_size)]
    memory: u64,
}

impl AnalysisArgs {
    pub(super) fn open(&self, options: &Options) -> Result<Means, Failure> {
        check_memory(self.memory, MIN_MEMORY + PROGRAM_BYTES)?;
        let stored = proofs::with_repertoire(&self.proofs, options.rules)?;
        let books = books::with_repertoire(&self.book, options.rules)?;
        Ok(Means { books, ..Means::new(self.memory - PROGRAM_BYTES, stored, options)? })
    }

    pub(super) fn analyser<'a>(&self, means: &'a Means) -> Analyser<'a> {
        Analyser::new(&means.tables)
            .proofs(&means.stored)
            .books(&means.books)
            .threads(units::threads_or_all(self.threads))
    }
}

/// Set by Ctrl-C, which ends the process once it is set.
pub(super) fn interrupt_flag() -> Result<Arc<AtomicBool>, Failure> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&flag))
            .and_then(|_| signal_hook::flag::register(signal, Arc::clone(&flag)))
            .map_err(Failure::finding)?;
    }
    Ok(flag)
}
