//! `antitb solve`: searches for a proof.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::output::{Output, note};
use super::proofs::{self, Side};
use super::{Exit, Failure, Options, lines, units};
use crate::proof::{Line, Proof, ProofError};
use crate::san;
use crate::solve::{Checkpoint, Event, Guide, Outcome, Solver, Verdict};
use crate::verify::proof as checker;
use crate::{Color, Position, Tablebase};

const MIN_MEMORY: u64 = 16 << 20;
/// Every table of up to four men fits in this.
const MAX_TABLE_MEMORY: u64 = 1 << 30;
/// Between two rows of progress, where standard error is no terminal.
const LOG_SECONDS: u64 = 10;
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
    let game = lines::argument(&args.line, start)
        .map_err(|fault| Failure::usage(format_args!("--line: {}", fault.reason)))?;
    let [leaf] = game.leaves()[..] else {
        return Err(Failure::usage("--line: give one line, without variations"));
    };
    match game.illegal_move(leaf) {
        Some((_, complaint)) => Err(Failure::finding(format_args!("--line: {complaint}"))),
        None => Ok(game.line(leaf)),
    }
}

/// A guide's lines may begin where a game does, at `--fen`, or where the search does.
fn read_guide(files: &[PathBuf], root: &Line) -> Result<Guide, Failure> {
    let mut guide = Guide::default();
    let mut starts = vec![Position::START, root.start, root.end()];
    starts.dedup();
    for file in files {
        let text = lines::read_file(file)?;
        let mut read_from = |&start: &Position| {
            let mut complaints = Vec::new();
            for game in lines::games(&text, start) {
                match game {
                    Err(fault) => complaints.push((fault.row, fault.reason)),
                    Ok(game) => game.leaves().into_iter().for_each(|leaf| {
                        guide.add(&game.line(leaf));
                        complaints.extend(game.illegal_move(leaf).map(|c| (game.row, c.1.into())));
                    }),
                }
            }
            complaints
        };
        let mut complaints = read_from(&starts[0]);
        for start in &starts[1..] {
            if !complaints.is_empty() {
                complaints = std::cmp::min_by_key(complaints, read_from(start), Vec::len);
            }
        }
        for (row, complaint) in complaints.iter().take(MAX_GUIDE_WARNINGS) {
            note(format_args!("warning: {}, row {row}: {complaint}", file.display()));
        }
        if complaints.len() > MAX_GUIDE_WARNINGS {
            note(format_args!("warning: {} lines of the guide are faulty", complaints.len()));
        }
    }
    Ok(guide)
}

/// Finds out now, rather than after hours of search.
fn check_is_writable(out: &Path) -> Result<(), ProofError> {
    let mut trial = out.as_os_str().to_owned();
    trial.push(format!(".{}.partial", std::process::id()));
    let result = match out.metadata() {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Ok(()),
        _ => fs::write(&trial, "").and_then(|()| fs::remove_file(&trial)),
    };
    result.map_err(|cause| ProofError::io("write", out, cause))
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

struct Progress {
    bar: ProgressBar,
    started: Instant,
    resumed_nodes: AtomicU64,
    logged_rows: AtomicU64,
}

impl Progress {
    fn speed(&self, nodes: u64) -> u64 {
        let created = nodes.saturating_sub(self.resumed_nodes.load(Relaxed));
        (created as f64 / self.started.elapsed().as_secs_f64()) as u64
    }

    fn show(&self, event: Event, checkpoint: &Checkpoint) {
        let path = checkpoint.path().display();
        let message = match event {
            Event::Searching { nodes, odds, bytes } => {
                let (count, speed) = (units::count(nodes), units::count(self.speed(nodes)));
                let memory = units::size(bytes as u64);
                let row = format!("{count} nodes, {speed} a second, outlook {odds:+.1}, {memory}");
                let due = self.started.elapsed().as_secs() / LOG_SECONDS;
                if io::stderr().is_terminal() || self.logged_rows.swap(due, Relaxed) == due {
                    self.bar.set_message(row);
                    return self.bar.tick();
                }
                row
            }
            Event::Resumed { nodes } => {
                self.resumed_nodes.store(nodes, Relaxed);
                format!("resuming from {path} at {} nodes", units::count(nodes))
            }
            Event::UnusableCheckpoint(cause) => {
                format!("warning: starting afresh, because {path} cannot be used: {cause}")
            }
            Event::OutOfMemory => "what has been proved fills the memory; raise --memory".into(),
        };
        self.bar.suspend(|| note(message));
    }
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    if args.memory < MIN_MEMORY {
        return Err(Failure::usage(format_args!("--memory is under {}", units::size(MIN_MEMORY))));
    }
    let (line, winner) = (read_line(&args)?, Color::from(args.side));
    proofs::check_is_no_input(&args.out, &args.guide)?;
    check_is_writable(&args.out)?;
    let guide = read_guide(&args.guide, &line)?;
    let stored = proofs::open(&args.proofs, options.rules)?;
    let memory = args.memory.min(usize::MAX as u64);
    let table_memory = (memory / 4).min(MAX_TABLE_MEMORY);
    let tables = Tablebase::open(&options.tables, options.rules).with_memory(table_memory as usize);
    if tables.tables()?.is_empty() {
        let folder = options.tables.display();
        note(format_args!("note: {folder} has no tables, so every line must be played to its end"));
    }

    let interrupted = interrupt_flag().map_err(Failure::finding)?;
    let checkpoint = Checkpoint::new(&args.out, options.rules, &line, winner);
    let (bar, started) = (ProgressBar::new_spinner(), Instant::now());
    let progress = Progress { bar, started, resumed_nodes: 0.into(), logged_rows: 0.into() };
    let report = |event| progress.show(event, &checkpoint);
    let mut solver = Solver::new(&tables)
        .threads(units::threads_or_all(args.threads))
        .memory((memory - table_memory) as usize)
        .max_nodes(args.nodes.unwrap_or(u64::MAX))
        .stop(&interrupted)
        .proofs(&stored)
        .guide(&guide)
        .report(&report)
        .shrink();
    if let Some(time) = args.time {
        solver = solver.deadline(started + time);
    }
    // A device such as /dev/null has nothing beside it.
    let is_resumable = args.out.metadata().ok().is_none_or(|found| found.is_file());
    if is_resumable {
        solver = solver.checkpoint(&checkpoint);
    }
    let outcome = solver.solve(&line, winner);
    progress.bar.finish_and_clear();
    let outcome = outcome?;
    let (seconds, speed) = (started.elapsed().as_secs_f64(), progress.speed(outcome.nodes));

    if let Verdict::Proved(proof) = &outcome.verdict {
        confirm(proof, &tables)?;
        proof.save(&args.out)?;
    }
    match outcome.verdict {
        _ if !is_resumable => {}
        Verdict::Unknown => note(format_args!(
            "saved {}; the same command goes on from there",
            checkpoint.path().display()
        )),
        // There is none after a short search.
        _ => drop(fs::remove_file(checkpoint.path())),
    }
    print(&outcome, &line, &args, (seconds, speed), options.json)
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
    let first = outcome.moves.first().filter(|_| proof.is_some()).map(|m| san::write(&end, m.0));
    let mut output = Output::new();
    if is_json {
        output.json(&json!({
            "verdict": verdict, "for": proofs::side_name(winner), "fen": end.to_string(),
            "move": first, "nodes": outcome.nodes, "seconds": seconds, "nodes_per_second": speed,
            "proof_nodes": root.map_or(0, |root| root.positions),
            "longest": root.map_or(0, |root| root.longest),
            "bytes": proof.map_or(0, |proof| proof.bytes().len()),
        }))?;
    } else {
        let claim = match (&outcome.verdict, first) {
            (Verdict::Proved(_), Some(m)) => {
                format!("{winner} wins with {}", lines::numbered(&end, &m))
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
