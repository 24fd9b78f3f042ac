//! `antitb solve`: searches for a proof.

mod driver;
mod report;
mod status;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use antitb_lines::guide::add_lines;
use antitb_lines::pgn::{self, Games, Unreadable};
use antitb_lines::published;
use antitb_proof::write::Shelves;
use antitb_proof::{Proof, Root, Subproof};
use antitb_rules::{Color, Line, Position};
use antitb_solve::prove::{Guide, Saved, Solver, Verdict};
use antitb_support::files;
use antitb_tables::Tablebase;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::note::note;
use super::proofs::{self, Side};
use super::{Exit, Failure, Options, destination, publish, units};
use driver::Driver;
use report::Report;
use status::Status;

const MIN_MEMORY: u64 = 16 << 20;
/// Every table of up to four men fits in this.
const MAX_TABLE_MEMORY: u64 = 1 << 30;
const MAX_GUIDE_WARNINGS: usize = 5;

#[derive(clap::Args)]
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
    /// Known lines, as hints for the winner's moves
    #[arg(long, value_name = "FILE")]
    guide: Vec<PathBuf>,
    /// Proofs to build on: a file, a folder, or `repertoire`
    #[arg(long, value_name = "DIR")]
    proofs: Vec<PathBuf>,
    /// Stop after this long; the same command goes on from there
    #[arg(long, value_name = "SECONDS", value_parser = proofs::parse_seconds)]
    time: Option<Duration>,
    /// Stop once the search has this many nodes
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = units::parse_threads)]
    threads: Option<usize>,
    /// For the search and the tables together
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = units::parse_size)]
    memory: u64,
    /// Where to write the proof. Until there is one, the work so far lies beside it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// For antitb-cluster: the jobs to hand out at once
    #[arg(long, hide = true, requires = "job_nodes", value_parser = units::parse_threads)]
    jobs: Option<usize>,
    /// For antitb-cluster: the most nodes for each job
    #[arg(long, hide = true, requires = "jobs")]
    job_nodes: Option<u64>,
    /// For antitb-cluster: this is a job, and will not be resumed
    #[arg(long, hide = true, conflicts_with = "jobs")]
    once: bool,
}

fn read_line(args: &Args) -> Result<Line, Failure> {
    let start = args.fen.as_deref().map_or(Ok(Position::START), str::parse)?;
    let game = pgn::argument(&args.line, start)
        .map_err(|fault| Failure::usage(format_args!("--line: {}", fault.reason)))?;
    let [leaf] = game.leaves()[..] else {
        return Err(Failure::usage("--line: give one line, without variations"));
    };
    match game.illegal_move(leaf) {
        Some((_, complaint)) => Err(Failure::finding(format_args!("--line: {complaint}"))),
        None if game.path(leaf).iter().any(|&node| game.nodes[node].castling.any()) => {
            Err(Failure::new(Exit::NoAnswer, format_args!("--line: {}", pgn::CASTLING_REMAINS)))
        }
        None => Ok(game.line(leaf)),
    }
}

fn read_guide(files: &[PathBuf], root: &Line) -> Result<Guide, Failure> {
    let mut guide = Guide::default();
    for file in files {
        let complaints = add_lines(&mut guide, Games::open(file, Position::START)?, root)?;
        for Unreadable { row, reason } in complaints.iter().take(MAX_GUIDE_WARNINGS) {
            note(format_args!("warning: {}, row {row}: {reason}", file.display()));
        }
        if complaints.len() > MAX_GUIDE_WARNINGS {
            note(format_args!("warning: {} lines of the guide are faulty", complaints.len()));
        }
    }
    Ok(guide)
}

/// Set by Ctrl-C, which ends the process once it is set.
fn interrupt_flag() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&flag))?;
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}

/// The proofs to build on, within a budget, and what they take of it.
fn open_stored(args: &Args, options: &Options, budget: u64) -> Result<(Vec<Proof>, u64), Failure> {
    let (mut stored, mut bytes) = (proofs::open(&args.proofs, options.rules)?, 0);
    stored.retain(|proof| {
        let needed = if proof.is_uncut() { proof.uncut_memory() } else { 0 };
        let fits = bytes + needed <= budget;
        if fits {
            bytes += needed;
            proof.index_uncut();
        } else {
            let (name, needed) = (proof.name(), units::size(needed));
            note(format_args!(
                "warning: --memory leaves no room for {name}, which takes {needed} until antitb merge converts it"
            ));
        }
        fits
    });
    if stored.iter().any(|proof| !proof.is_uncut()) {
        let shared = ((budget - bytes) / 2).min(Proof::MEMORY);
        Proof::share_memory(&stored, shared);
        bytes += shared;
    }
    Ok((stored, bytes))
}

/// Tables that keep to so many bytes.
fn open_tables(options: &Options, bytes: usize) -> Result<Tablebase, Failure> {
    let block_bytes = (bytes / 8).min(Tablebase::BLOCK_CACHE_BYTES);
    let tables = Tablebase::open(&options.tables, options.rules)
        .without_mapping(block_bytes)
        .with_memory(bytes - block_bytes);
    if tables.tables()?.is_empty() {
        let folder = options.tables.display();
        note(format_args!("note: {folder} has no tables, so every line must be played to its end"));
    }
    Ok(tables)
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    if args.memory < MIN_MEMORY {
        return Err(Failure::usage(format_args!("--memory is under {}", units::size(MIN_MEMORY))));
    }
    let (line, winner) = (read_line(&args)?, Color::from(args.side));
    destination::check(&args.out, &args.guide, options)?;
    let guide = read_guide(&args.guide, &line)?;
    let inputs = destination::proof_files(&args.proofs);
    let joins_out = inputs.iter().any(|file| files::is_same_file(&args.out, file));
    let joined = Vec::from_iter(joins_out.then(|| Proof::open(&args.out)).transpose()?);
    // What cannot be joined should fail now, and not after the search.
    joined.iter().try_for_each(|proof| proof.walk(|_, _| Ok(())))?;
    let memory = args.memory.min(usize::MAX as u64);
    let table_memory = (memory / 4).min(MAX_TABLE_MEMORY);
    // That leaves an eighth for the search, at least.
    let (stored, proof_memory) = open_stored(&args, options, memory / 8 * 5)?;
    let tables = open_tables(options, table_memory as usize)?;

    let interrupted = interrupt_flag().map_err(Failure::finding)?;
    // A device such as /dev/null has nothing beside it.
    let saved = (!args.once && !files::is_stream(&args.out))
        .then(|| Saved::open(&args.out, options.rules, &line, winner))
        .transpose()?;
    saved.iter().map(Saved::journal).for_each(publish::note_damage);
    let driver = args.job_nodes.map(|nodes| Driver::start(nodes, Arc::clone(&interrupted)));
    let driver = driver.transpose().map_err(Failure::finding)?;
    let status = Status::new(saved.as_ref());
    let show = |event| status.show(event);
    let mut solver = Solver::new(&tables)
        .threads(units::threads_or_all(args.jobs.or(args.threads)))
        .memory((memory - proof_memory - table_memory) as usize)
        .max_nodes(args.nodes.unwrap_or(u64::MAX))
        .stop(&interrupted)
        .proofs(&stored)
        .guide(&guide)
        .report(&show);
    if let Some(time) = args.time {
        solver = solver.deadline(Instant::now() + time);
    }
    if let Some(saved) = &saved {
        solver = solver.saved(saved);
    }
    if let Some(driver) = &driver {
        solver = solver.workers(driver);
    }
    let outcome = solver.solve(&line, winner);
    status.clear();
    let mut report = Report::new(&line, winner, outcome?, &status);
    let mut exit = proofs::report_faults(&stored);

    if let Verdict::Proved(top) = &report.outcome.verdict {
        let shelves = solver.shelves(saved.as_ref().map(Saved::journal));
        // A large proof is saved by now, and a small one is written at once.
        interrupted.store(true, Relaxed);
        let written = write(&args, &line, top, &shelves, &joined, &tables);
        if let Some(saved) =
            saved.as_ref().filter(|saved| written.is_err() && saved.path().exists())
        {
            let [checkpoint, journal] = [saved.path(), saved.journal().path()].map(Path::display);
            note(format_args!(
                "note: the search is saved, and needs the same --proofs; to start afresh, delete {checkpoint} and {journal}"
            ));
        }
        let (proof, root) = written?;
        report.departures = solver.departures(&proof, &line, winner)?;
        report.written = Some((root, proof.bytes()));
    }
    if let Verdict::Unknown = report.outcome.verdict {
        let repertoire = Vec::from_iter(Proof::repertoire_under(options.rules));
        report.known =
            published::about(&line, &[stored.as_slice(), &repertoire].concat(), options.rules);
    }
    match (&saved, &report.outcome.verdict) {
        (None, _) => {}
        (Some(_), Verdict::Unknown) if status.is_unsaved() => {
            let lost =
                Failure::finding("the search could not be saved, so its latest work is lost");
            exit = lost.report();
        }
        (Some(saved), Verdict::Unknown) => {
            let path = saved.path().display();
            note(format_args!("saved {path}; the same command goes on from there"));
        }
        (Some(saved), _) => saved.remove(),
    }
    report.print(&args.out, options.json).map(|verdict| verdict.and(exit))
}

/// Writes the proof after the roots of `joined`, and gives its file and its root.
fn write(
    args: &Args,
    line: &Line,
    top: &Subproof,
    shelves: &Shelves,
    joined: &[Proof],
    tables: &Tablebase,
) -> Result<(Proof, Root), Failure> {
    let proof = publish::write(&args.out, shelves.rules, |writer| {
        writer.add_all(joined)?;
        Ok(writer.add(line.clone(), top, shelves)?)
    })?;
    let root = proof.roots().iter().find(|root| root.is_of(line, top.winner));
    let root = root.expect("it has been added").clone();
    publish::check(&proof, std::slice::from_ref(&root), tables, args.threads)?;
    proof.save(&args.out)?;
    if !joined.is_empty() {
        note(format_args!("{} is an input, so it keeps its other lines", args.out.display()));
    }
    Ok((proof, root))
}
