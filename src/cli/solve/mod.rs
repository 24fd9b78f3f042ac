//! `antitb solve`: searches for a proof.

mod book;
mod driver;
mod guide;
mod report;
mod status;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use antitb_lines::published;
use antitb_proof::Proof;
use antitb_rules::{Color, Line, Position};
use antitb_solve::book::{Book, Keeper};
use antitb_solve::prove::{ProofStatus, Saved, Solver};
use antitb_support::files;
use antitb_tables::Tablebase;

use super::means::{self, Means};
use super::note::note;
use super::proofs::{self, Side};
use super::{Exit, Failure, Options, books, destination, games, publish, units};
use driver::Driver;
use report::Report;
use status::Status;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("kept").multiple(true))]
pub(super) struct Args {
    /// The position to start from [default: the starting position]
    #[arg(long)]
    fen: Option<String>,
    /// Moves to play first, in SAN or UCI notation
    #[arg(long, value_name = "MOVES", default_value = "", hide_default_value = true)]
    line: String,
    /// The side that is to win
    #[arg(long = "for", value_enum, default_value = "white", ignore_case = true)]
    side: Side,
    /// Known lines, as hints for the winner's moves; they may begin anywhere along --line
    #[arg(long, value_name = "FILE")]
    guide: Vec<PathBuf>,
    /// Go on from this book, or start it, and keep it up to date
    #[arg(long, value_name = "FILE", conflicts_with = "proofs", group = "kept")]
    book: Option<PathBuf>,
    /// Grow the book where a strong opponent would go, and not toward the smallest proof
    #[arg(long, requires = "book", conflicts_with_all = ["guide", "jobs"])]
    for_play: bool,
    /// Proofs to build on: a file, a folder, or `repertoire`
    #[arg(long, value_name = "DIR")]
    proofs: Vec<PathBuf>,
    /// Stop after this long; with --book or --out, the same command goes on from there
    #[arg(long, value_name = "SECONDS", value_parser = proofs::parse_seconds)]
    time: Option<Duration>,
    /// Stop once the search has this many nodes
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = units::parse_threads)]
    threads: Option<usize>,
    /// For the search, the tables and the stored proofs together
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = units::parse_size)]
    memory: u64,
    /// Where to write the proof. Until there is one, the work so far lies beside it [default: only say who wins]
    #[arg(long, value_name = "FILE", group = "kept")]
    out: Option<PathBuf>,
    /// For antitb-cluster: the jobs to hand out at once
    #[arg(long, hide = true, requires_all = ["job_nodes", "kept"], value_parser = units::parse_threads)]
    jobs: Option<usize>,
    /// For antitb-cluster: the most nodes for each job
    #[arg(long, hide = true, requires = "jobs")]
    job_nodes: Option<u64>,
    /// For antitb-cluster: this is a job, and will not be resumed
    #[arg(long, hide = true, conflicts_with = "jobs")]
    once: bool,
}

/// What the searches of one command share.
struct Run<'a> {
    args: &'a Args,
    line: &'a Line,
    winner: Color,
    tables: &'a Tablebase,
    stored: &'a [Proof],
    solver: Solver<'a>,
    interrupted: &'a AtomicBool,
    options: &'a Options,
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    let line = &games::read_line(games::start(args.fen.as_deref())?, &args.line)?;
    let (winner, rules) = (Color::from(args.side), options.rules);
    let inputs = Vec::from_iter(args.guide.iter().chain(&args.book).cloned());
    args.out.iter().try_for_each(|out| destination::check_for_proof(out, &inputs, rules))?;
    let guide = guide::read(&args.guide, line, rules, args.once)?;
    let book = args.book.as_ref().map(|path| book::open(path, line, winner, rules)).transpose()?;
    let stored = proofs::open(&args.proofs, rules)?;
    let Means { tables, stored, search_bytes, .. } = &Means::new(args.memory, stored, options)?;

    let interrupted = &means::interrupt_flag()?;
    let driver = args.job_nodes.map(|nodes| Driver::start(nodes, Arc::clone(interrupted)));
    let driver = driver.transpose().map_err(Failure::finding)?;
    let start = Instant::now();
    let should_stop =
        || interrupted.load(Relaxed) || args.time.is_some_and(|time| start.elapsed() >= time);
    let mut solver = Solver::new(tables)
        .threads(units::threads_or_all(args.jobs.or(args.threads)))
        .memory(*search_bytes)
        .max_nodes(args.nodes.unwrap_or(u64::MAX))
        .until(&should_stop)
        .proofs(stored);
    if let Some(driver) = &driver {
        solver = solver.workers(driver);
    }
    let run = Run { args: &args, line, winner, tables, stored, solver, interrupted, options };
    match book {
        Some((book, path)) => run.extend(book, &path, guide),
        None => run.prove(&guide),
    }
}

impl Run<'_> {
    /// Searches from a book. Once the line is proved, a proof that is asked for is rebuilt from the book.
    fn extend(&self, mut book: Book, path: &Path, guide: Book) -> Result<Exit, Failure> {
        let Run { line, winner, tables, .. } = *self;
        book.merge(&guide);
        let hints = book.hints();
        let checker = |part: &_, is_proved: &dyn Fn(&Position) -> bool| {
            books::passes(part, is_proved, tables)
        };
        let (keeper, status) =
            (Keeper::new(book, line.clone(), winner, path, &checker), Status::new(path));
        let show = |event| status.show(event);
        let solver = if self.args.for_play { self.solver.for_play() } else { self.solver };
        let outcome = solver.report(&show).extend(&keeper);
        status.clear();
        let (mut report, book) =
            (Report::new(line, winner, outcome?, &status), keeper.book().clone());
        let exit = status.lost_work().map_or(Exit::Success, Failure::report);
        if let ProofStatus::Proved(_) = report.outcome.verdict {
            if self.args.out.is_some() {
                note(format_args!(
                    "{} has proved the line; its proof is now rebuilt",
                    path.display()
                ));
                return Ok(self.prove(&book.into_guide())?.and(exit));
            }
            let winning_move = |at: &Position| book.proved(at).and(book.best_move(at));
            report.departures =
                self.solver.guide(&hints).departures(&winning_move, line, winner)?;
        }
        report.book = Some(&book).filter(|_| exit == Exit::Success);
        self.finish(report, exit)
    }

    fn prove(&self, guide: &Book) -> Result<Exit, Failure> {
        let Run { args, line, winner, tables, options, .. } = *self;
        let out = args.out.as_deref();
        // A device such as /dev/null has nothing beside it.
        let saved = (out.filter(|out| !args.once && !files::is_stream(out)))
            .map(|out| Saved::open(out, options.rules, line, winner))
            .transpose()?;
        saved.iter().map(Saved::journal).for_each(publish::note_damage);
        let status = Status::new(saved.as_ref().map_or("".as_ref(), Saved::path));
        let show = |event| status.show(event);
        let mut solver = self.solver.guide(guide).report(&show);
        if let Some(saved) = &saved {
            solver = solver.saved(saved);
        }
        let outcome = solver.solve(line, winner);
        status.clear();
        let mut report = Report::new(line, winner, outcome?, &status);
        let mut exit = proofs::report_faults(self.stored);

        if let ProofStatus::Proved(top) = &report.outcome.verdict {
            let resolver = solver.resolver(saved.as_ref().map(Saved::journal));
            // A large proof is saved by now, and a small one is written at once.
            self.interrupted.store(true, Relaxed);
            let written =
                publish::add(out, &[(line.clone(), top.clone())], &resolver, tables, args.threads);
            if let Some(saved) =
                saved.as_ref().filter(|saved| written.is_err() && saved.path().exists())
            {
                let [checkpoint, journal] =
                    [saved.path(), saved.journal().path()].map(Path::display);
                note(format_args!(
                    "note: the search is saved, and needs the same --proofs; to start afresh, delete {checkpoint} and {journal}"
                ));
            }
            let proof = written?;
            let root = proof.roots().iter().find(|root| root.is_of(line, winner));
            let root = root.expect("it has been added").clone();
            report.departures = solver.departures(&|at| proof.winning_move(at), line, winner)?;
            report.written = Some((root, proof.bytes()));
        }
        match (&saved, &report.outcome.verdict, status.lost_work()) {
            (None, ..) => {}
            (Some(_), ProofStatus::Unknown, Some(lost)) => exit = lost.report(),
            (Some(saved), ProofStatus::Unknown, None) => {
                let path = saved.path().display();
                note(format_args!("saved {path}; the same command goes on from there"));
            }
            (Some(saved), ..) => saved.remove(),
        }
        self.finish(report, exit)
    }

    fn finish(&self, mut report: Report, exit: Exit) -> Result<Exit, Failure> {
        let rules = self.options.rules;
        if let ProofStatus::Unknown = report.outcome.verdict {
            let repertoire = Vec::from_iter(Proof::repertoire_under(rules));
            report.known = published::about(self.line, &[self.stored, &repertoire].concat(), rules);
        }
        report.print(self.args.out.as_deref(), self.options.json).map(|verdict| verdict.and(exit))
    }
}
