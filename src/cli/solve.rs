//! `antitb solve`: searches for a proof.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use antitb_lines::guide::add_lines;
use antitb_lines::pgn::{self, Games, Unreadable};
use antitb_lines::san;
use antitb_proof::Proof;
use antitb_rules::{Color, Line, Position};
use antitb_solve::prove::{Event, Guide, Outcome, Solver, Stored, Verdict, checkpoint};
use antitb_support::files;
use antitb_tables::Tablebase;
use antitb_verify::proof as checker;
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::note::note;
use super::output::Output;
use super::progress::Progress;
use super::proofs::{self, Side};
use super::{Exit, Failure, Options, destination, units};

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
    /// Where to write the proof. Until there is one, a checkpoint lies beside it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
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

/// Set by the first Ctrl-C. The second ends the process.
fn interrupt_flag() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&flag))?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}

struct Search {
    progress: Progress,
    resumed_nodes: AtomicU64,
    /// The latest checkpoint could not be written.
    is_unsaved: AtomicBool,
}

impl Search {
    fn speed(&self, nodes: u64) -> u64 {
        let created = nodes.saturating_sub(self.resumed_nodes.load(Relaxed));
        (created as f64 / self.progress.seconds()) as u64
    }

    fn show(&self, event: Event, checkpoint: &Path) {
        let (progress, path) = (&self.progress, checkpoint.display());
        match event {
            Event::Searching { nodes, size, bytes } => {
                let (count, speed) = (units::count(nodes), units::count(self.speed(nodes)));
                let (guess, memory) = (units::count(size as u64), units::size(bytes as u64));
                progress.show(format!(
                    "{count} nodes, {speed} a second, a proof of about {guess} in view, {memory}"
                ));
            }
            Event::Resumed { nodes } => {
                self.resumed_nodes.store(nodes, Relaxed);
                progress
                    .note(format_args!("resuming from {path} at {} nodes", units::count(nodes)));
            }
            Event::UnusableCheckpoint(cause) => progress.note(format_args!(
                "warning: starting afresh, because {path} cannot be used: {cause}"
            )),
            Event::NotSaved(cause) => {
                if !self.is_unsaved.swap(true, Relaxed) {
                    progress.note(format_args!("warning: cannot write {path}: {cause}"));
                }
            }
            Event::Saved => self.is_unsaved.store(false, Relaxed),
            Event::OutOfMemory => {
                progress.note("what has been proved fills the memory; raise --memory");
            }
        }
    }
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    if args.memory < MIN_MEMORY {
        return Err(Failure::usage(format_args!("--memory is under {}", units::size(MIN_MEMORY))));
    }
    let (line, winner) = (read_line(&args)?, Color::from(args.side));
    destination::check(&args.out, &args.guide, options)?;
    let guide = read_guide(&args.guide, &line)?;
    let joins_out = destination::proof_files(&args.proofs)
        .iter()
        .any(|file| files::is_same_file(&args.out, file));
    if joins_out {
        // What cannot be joined should fail now, and not after the search.
        Proof::merge(&[Proof::open(&args.out)?], options.rules)?;
    }
    let memory = args.memory.min(usize::MAX as u64);
    let table_memory = (memory / 4).min(MAX_TABLE_MEMORY) as usize;
    // That leaves an eighth for the search, at least.
    let proof_memory = memory / 8 * 5;
    let stored = Stored::within(&proofs::open(&args.proofs, options.rules)?, &line, proof_memory);
    if stored.left_out > 0 {
        let lines = units::counted(stored.left_out as u64, "line", "lines");
        let needed = units::size(stored.bytes_for_all / 5 * 8 + (1 << 20));
        note(format_args!(
            "warning: --memory leaves no room for {lines} of the stored proofs; {needed} would"
        ));
    }
    let block_memory = (table_memory / 8).min(Tablebase::BLOCK_CACHE_BYTES);
    let tables = Tablebase::open(&options.tables, options.rules)
        .without_mapping(block_memory)
        .with_memory(table_memory - block_memory);
    if tables.tables()?.is_empty() {
        let folder = options.tables.display();
        note(format_args!("note: {folder} has no tables, so every line must be played to its end"));
    }

    let interrupted = interrupt_flag().map_err(Failure::finding)?;
    let checkpoint = checkpoint(&args.out, options.rules, &line, winner);
    let search =
        Search { progress: Progress::endless(), resumed_nodes: 0.into(), is_unsaved: false.into() };
    let report = |event| search.show(event, checkpoint.path());
    let mut solver = Solver::new(&tables)
        .threads(units::threads_or_all(args.threads))
        .memory((memory - stored.bytes.min(proof_memory)) as usize - table_memory)
        .max_nodes(args.nodes.unwrap_or(u64::MAX))
        .stop(&interrupted)
        .proofs(&stored.proofs)
        .guide(&guide)
        .report(&report);
    if let Some(time) = args.time {
        solver = solver.deadline(solver.now() + time);
    }
    // A device such as /dev/null has nothing beside it.
    let is_resumable = !files::is_stream(&args.out);
    if is_resumable {
        solver = solver.checkpoint(&checkpoint);
    }
    let outcome = solver.solve(&line, winner);
    search.progress.clear();
    let outcome = outcome?;
    let (seconds, speed) = (search.progress.seconds(), search.speed(outcome.nodes));

    if let Verdict::Proved(proof) = &outcome.verdict {
        confirm(proof, &tables)?;
        if joins_out {
            Proof::merge(&[Proof::open(&args.out)?, proof.clone()], options.rules)?
                .save(&args.out)?;
            note(format_args!("{} is an input, so it keeps its other lines", args.out.display()));
        } else {
            proof.save(&args.out)?;
        }
    }
    let mut exit = Exit::Success;
    match outcome.verdict {
        _ if !is_resumable => {}
        Verdict::Unknown if search.is_unsaved.into_inner() => {
            exit = Failure::finding("the search could not be saved, so its latest work is lost")
                .report();
        }
        Verdict::Unknown => note(format_args!(
            "saved {}; the same command goes on from there",
            checkpoint.path().display()
        )),
        // There is none after a short search.
        _ => checkpoint.remove(),
    }
    print(&outcome, &line, &args, (seconds, speed), options.json).map(|verdict| verdict.and(exit))
}

/// Nothing is written that the independent checker refuses.
fn confirm(proof: &Proof, tables: &Tablebase) -> Result<(), Failure> {
    match checker::check_with_tables_at_hand(proof, tables).map_err(|refusal| *refusal) {
        Ok(None) => Ok(()),
        Ok(Some(error)) => {
            note(format_args!("warning: table wins were taken on trust, because {error}"));
            Ok(())
        }
        Err(checker::Refusal { line, fault }) => Err(Failure::finding(format_args!(
            "the proof that was found fails its check: {fault}\n  line: {}",
            proofs::describe(&line)
        ))),
    }
}

fn print(
    outcome: &Outcome,
    line: &Line,
    args: &Args,
    (seconds, speed): (f64, u64),
    is_json: bool,
) -> Result<Exit, Failure> {
    let (winner, end) = (Color::from(args.side), line.end());
    let (verdict, exit, proof) = match &outcome.verdict {
        Verdict::Proved(proof) => ("proved", Exit::Success, Some(proof)),
        Verdict::Refuted => ("refuted", Exit::Finding, None),
        Verdict::Unknown => ("unknown", Exit::NoAnswer, None),
    };
    let root = proof.map(|proof| &proof.roots()[0]);
    let first = outcome.best.map(|mv| san::write(&end, mv));
    let mut output = Output::new();
    if is_json {
        output.json(&json!({
            "verdict": verdict, "for": winner.name(), "fen": end.to_string(),
            "move": first, "nodes": outcome.nodes, "seconds": seconds, "nodes_per_second": speed,
            "proof_nodes": root.map_or(0, |root| root.positions),
            "longest": root.map_or(0, |root| root.longest),
            "bytes": proof.map_or(0, |proof| proof.bytes().len()),
        }))?;
    } else {
        let claim = match (&outcome.verdict, first) {
            (Verdict::Proved(_), Some(m)) => {
                format!("{winner} wins with {}", pgn::numbered(&end, &m))
            }
            (Verdict::Proved(_), None) => format!("{winner} wins"),
            (Verdict::Refuted, _) => format!("{winner} cannot force a win"),
            (Verdict::Unknown, _) => "the search stopped before an answer".into(),
        };
        let (nodes, time) =
            (units::counted(outcome.nodes, "node", "nodes"), units::duration(seconds));
        output.line(format_args!("{verdict}: {claim} ({nodes} in {time})"))?;
        if let Some((proof, root)) = proof.zip(root) {
            let (out, size) = (args.out.display(), units::size(proof.bytes().len() as u64));
            output.line(format_args!("wrote {out}: {}, {size}", proofs::extent(root)))?;
        }
    }
    output.flush().map(|()| exit)
}
