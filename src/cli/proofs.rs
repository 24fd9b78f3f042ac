//! `antitb verify --proof` and `antitb merge`, and what the commands about proofs share.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use antitb_lines::san;
use antitb_proof::{Proof, ProofError, Root};
use antitb_rules::{Color, Line, Position, Rules};
use antitb_solve::prove::SolveError;
use antitb_tables::Tablebase;
use antitb_verify::proof::{self as checker, Fault, Refusal};
use clap::ValueEnum;
use serde_json::json;

use super::output::Output;
use super::{Exit, Failure, Options, destination, units};

/// Names the proofs that come with antitb, unless a file has this name.
const REPERTOIRE: &str = "repertoire";
/// Ten years; a longer time would overflow the clock.
const MAX_SECONDS: f64 = 3.2e8;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Side {
    White,
    Black,
}

impl From<Side> for Color {
    fn from(side: Side) -> Color {
        Color::ALL[side as usize]
    }
}

pub(super) fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().trim_end_matches('s').parse().ok().filter(|&s: &f64| s >= 0.0);
    let seconds = seconds.ok_or("write a number of seconds, such as 0.5 or 60")?;
    Ok(Duration::from_secs_f64(seconds.min(MAX_SECONDS)))
}

impl From<ProofError> for Failure {
    fn from(error: ProofError) -> Failure {
        match error {
            ProofError::Io { action: "read", .. } => Failure::usage(error),
            _ => Failure::finding(error),
        }
    }
}

impl From<SolveError> for Failure {
    fn from(error: SolveError) -> Failure {
        match error {
            SolveError::Table(error) => error.into(),
            error => Failure::finding(error),
        }
    }
}

fn is_repertoire(path: &Path) -> bool {
    path == Path::new(REPERTOIRE) && !path.exists()
}

/// Opens files, folders of them, and the repertoire.
pub(super) fn open(paths: &[PathBuf], rules: Rules) -> Result<Vec<Proof>, Failure> {
    let mut proofs = Vec::new();
    for path in paths {
        if is_repertoire(path) {
            Proof::repertoire().check_rules(rules)?;
            proofs.push(Proof::repertoire());
        } else {
            for proof in Proof::open_each(path, rules) {
                proofs.push(proof?);
            }
        }
    }
    Ok(proofs)
}

/// Like [`open`], for a command that makes `out` from at least one proof.
pub(super) fn open_some(paths: &[PathBuf], rules: Rules) -> Result<Vec<Proof>, Failure> {
    let proofs = open(paths, rules)?;
    if proofs.is_empty() {
        return Err(Failure::usage(format_args!("{} holds no *.proof file", paths[0].display())));
    }
    Ok(proofs)
}

/// A line in words: its moves, after its FEN unless it starts as a game does.
pub(super) fn describe(line: &Line) -> String {
    let moves = san::write_line(&line.start, &line.moves);
    match (line.start == Position::START, moves.is_empty()) {
        (true, true) => "the starting position".into(),
        (true, false) => moves,
        (false, true) => line.start.to_string(),
        (false, false) => format!("{}: {moves}", line.start),
    }
}

pub(super) fn uci(line: &Line) -> Vec<String> {
    line.moves.iter().map(ToString::to_string).collect()
}

pub(super) fn extent(root: &Root) -> String {
    let positions = units::counted(root.positions, "position", "positions");
    format!("{positions}, longest line {}", units::counted(root.longest.into(), "ply", "plies"))
}

/// `antitb verify --proof`.
pub(super) fn verify(path: &Path, options: &Options) -> Result<Exit, Failure> {
    let proof =
        if is_repertoire(path) { Proof::repertoire() } else { Proof::open_unchecked(path)? };
    // After a failed checksum the check goes on, to find the line that the damage spoils.
    let mut exit = match proof.check_nodes() {
        Ok(()) => Exit::Success,
        Err(error) => Failure::from(error).report(),
    };
    if let Err(error) = proof.check_rules(options.rules) {
        let first = describe(&proof.roots()[0].line);
        return Err(Failure::finding(format_args!("{error}\n  line: {first}")));
    }
    let (tables, mut output) = (options.tablebase(None), Output::new());
    let is_intact = exit == Exit::Success;
    for root in proof.roots() {
        let started = Instant::now();
        let result = checker::check(&proof, root, &tables);
        let seconds = started.elapsed().as_secs_f64();
        let (line, fault) = match result.map_err(|refusal| *refusal) {
            Ok(()) if is_intact => (root.line.clone(), None),
            Ok(()) => continue,
            Err(Refusal { fault: Fault::Table(error), .. }) => {
                output.flush()?;
                return Ok(exit.and(table_failure(error, &proof, &tables).report()));
            }
            Err(Refusal { line, fault }) => (line, Some(fault.to_string())),
        };
        if options.json {
            output.json(&json!({
                "proof": proof.name(), "valid": fault.is_none(), "for": root.winner.name(),
                "fen": line.start.to_string(), "line": san::write_line(&line.start, &line.moves),
                "uci": uci(&line), "error": fault, "proof_nodes": root.positions,
                "longest": root.longest, "seconds": seconds,
            }))?;
        } else if fault.is_none() {
            let (line, time) = (describe(&line), units::duration(seconds));
            output.line(format_args!("{line}: {} wins ({}, {time})", root.winner, extent(root)))?;
        }
        output.flush()?;
        if let Some(fault) = fault {
            let message =
                format!("{} is no proof: {fault}\n  line: {}", proof.name(), describe(&line));
            exit = exit.and(Failure::finding(message).report());
        }
    }
    Ok(exit)
}

/// Names every table that the proof lacks, rather than the first.
fn table_failure(error: antitb_tables::Error, proof: &Proof, tables: &Tablebase) -> Failure {
    let mut failure = Failure::from(error);
    let present = tables.tables().unwrap_or_default();
    let absent: Vec<_> = proof.tables().iter().filter(|table| !present.contains(table)).collect();
    if let Some(men) = absent.iter().map(|table| table.men()).max().filter(|_| absent.len() > 1) {
        let count = absent.len();
        failure.message +=
            &format!("\n  the proof needs {count} missing tables; --men {men} builds all");
    }
    failure
}

#[derive(clap::Args)]
pub(super) struct MergeArgs {
    /// Proof files, folders of them, or `repertoire` for the one that comes with antitb
    #[arg(value_name = "PROOF", required = true)]
    proofs: Vec<PathBuf>,
    /// Where to write the result, which may be one of the inputs
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn merge(args: MergeArgs, options: &Options) -> Result<Exit, Failure> {
    // Every root of an input is kept, so the output may be one of them.
    destination::check(&args.out, &[], options)?;
    let merged = Proof::merge(&open_some(&args.proofs, options.rules)?, options.rules)?;
    merged.save(&args.out)?;
    let (roots, bytes) = (merged.roots().len() as u64, merged.bytes().len() as u64);
    let positions: u64 = merged.roots().iter().map(|root| root.positions).sum();
    let mut output = Output::new();
    if options.json {
        output.json(&json!({"roots": roots, "proof_nodes": positions, "bytes": bytes}))?;
    } else {
        let (lines, size) = (units::counted(roots, "line", "lines"), units::size(bytes));
        let positions = units::counted(positions, "position", "positions");
        output.line(format_args!("wrote {}: {lines}, {positions}, {size}", args.out.display()))?;
    }
    output.flush().map(|()| Exit::Success)
}
