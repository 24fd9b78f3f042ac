//! What the routes answer from.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::ErrorKind::NotFound;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use antitb_proof::{Proof, ProofError};
use antitb_rules::{MAX_MEN, Rules};
use antitb_solve::analysis::{Analyser, Cache, Purpose, SolveError};
use antitb_solve::book::Book;
use antitb_solve::memory::MemoryBudget;
use antitb_tables::{Error, Tablebase};

use super::reply::Refusal;

/// About the files of a five-man table, and the four-man ones that it leads to.
const MOST_JOB_TABLE_BYTES: usize = 64 << 20;

pub struct Settings {
    pub folder: PathBuf,
    pub rules: Rules,
    pub memory: MemoryBudget,
    pub proofs: Vec<Proof>,
    pub books: Vec<Book>,
    /// Hears once of each faulty file.
    pub report: fn(&str),
}

pub struct App {
    pub tables: Tablebase,
    /// A job that is kept waiting must hold no lock that a look-up needs.
    pub job_tables: Tablebase,
    pub(super) proofs: Vec<Proof>,
    pub(super) books: Vec<Book>,
    /// A search finds in these what earlier ones have proved.
    caches: Mutex<Vec<Cache>>,
    cache_bytes: usize,
    reported: Mutex<HashSet<String>>,
    report: fn(&str),
}

impl App {
    /// So many searches run at once, and share the memory for searching.
    pub fn new(settings: Settings, searches: usize) -> App {
        let Settings { folder, rules, mut memory, proofs, books, report } = settings;
        let for_jobs = (memory.tables / 2).min(MOST_JOB_TABLE_BYTES);
        memory.tables -= for_jobs;
        App {
            tables: memory.open(&folder, rules, &proofs),
            job_tables: Tablebase::open(&folder, rules).within(for_jobs),
            proofs,
            books,
            caches: Mutex::default(),
            cache_bytes: memory.search / searches,
            reported: Mutex::default(),
            report,
        }
    }

    /// Looks again for tables that were missing or damaged.
    pub fn refresh(&self) {
        self.tables.refresh();
        self.job_tables.refresh();
    }

    /// For look-ups. Listing the folder for its largest table would take longer than the probes.
    pub(super) fn analyser(&self) -> Analyser<'_> {
        Analyser::with_tables_of(&self.tables, MAX_MEN as u32)
            .proofs(&self.proofs)
            .books(&self.books)
    }

    pub(super) fn job_analyser(&self) -> Analyser<'_> {
        Analyser::new(&self.job_tables).proofs(&self.proofs).books(&self.books)
    }

    pub(super) fn with_cache<T>(
        &self,
        search: impl FnOnce(&mut Cache) -> Result<T, SolveError>,
    ) -> Result<T, Refusal> {
        let kept = lock(&self.caches).pop();
        let cache = kept.map_or_else(|| Cache::new(Purpose::Study, self.cache_bytes), Ok);
        let mut cache = cache.map_err(|error| self.refuse(SolveError::Memory(error)))?;
        let found = search(&mut cache).map_err(|error| self.refuse(error))?;
        lock(&self.caches).push(cache);
        Ok(found)
    }

    /// The bytes for a search that has no use for a cache, and so takes the place of one.
    pub(super) fn release_cache(&self) -> usize {
        lock(&self.caches).pop();
        self.cache_bytes
    }

    /// Any web page may read the API's answers, so only the operator is told the paths of files.
    pub fn refuse(&self, error: impl Into<SolveError>) -> Refusal {
        match error.into() {
            SolveError::Table(error @ Error::TooManyMen { .. }) => Refusal::not_found(error),
            SolveError::Table(Error::Missing(file)) => Refusal::not_found(format_args!(
                "table {0} is missing; build it in the server's folder with: antitb generate {0} --rules {1}",
                file.material, file.rules
            )),
            SolveError::Table(Error::DoesNotFit { what, resource, .. }) => {
                Refusal::not_found(format_args!("{what} needs more {resource} than the server has"))
            }
            error @ SolveError::Memory(_) => Refusal::server_fault(error),
            error => {
                self.report_once(error);
                Refusal::server_fault("a table cannot be read; the server's log says which and why")
            }
        }
    }

    /// A damaged part of a proof costs only its answers. This tells whether a part was not there at
    /// all, as on a site that is offline.
    pub(super) fn report_proof_faults(&self) -> bool {
        let mut is_absent = false;
        for fault in self.proofs.iter().filter_map(Proof::take_fault) {
            is_absent |= matches!(&fault, ProofError::Io { cause, .. } if cause.kind() == NotFound);
            self.report_once(fault);
        }
        is_absent
    }

    fn report_once(&self, fault: impl Display) {
        if lock(&self.reported).insert(fault.to_string()) {
            (self.report)(&fault.to_string());
        }
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
