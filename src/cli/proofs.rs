//! What the commands about proofs share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use antitb_lines::san;
use antitb_proof::{Proof, ProofError, Root};
use antitb_rules::{Color, Line, Position, Rules};
use antitb_solve::prove::SolveError;
use clap::ValueEnum;

use super::{Exit, Failure, units};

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

pub(super) fn is_repertoire(path: &Path) -> bool {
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

/// Like [`open`], followed by the repertoire under the rules for which it holds.
pub(super) fn with_repertoire(paths: &[PathBuf], rules: Rules) -> Result<Vec<Proof>, Failure> {
    Ok(open(paths, rules)?.into_iter().chain(Proof::repertoire_under(rules)).collect())
}

/// Like [`open`], for a command that makes `out` from at least one proof.
pub(super) fn open_some(paths: &[PathBuf], rules: Rules) -> Result<Vec<Proof>, Failure> {
    let proofs = open(paths, rules)?;
    if proofs.is_empty() {
        return Err(Failure::usage(format_args!("{} holds no *.proof file", paths[0].display())));
    }
    Ok(proofs)
}

/// Tells of the damage that has cost look-ups their answers.
pub(super) fn report_faults(proofs: &[Proof]) -> Exit {
    let faults = proofs.iter().filter_map(Proof::take_fault);
    faults.fold(Exit::Success, |exit, fault| exit.and(Failure::finding(fault).report()))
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

pub(super) fn extent(root: &Root) -> String {
    let positions = units::counted(root.positions, "position", "positions");
    format!("{positions}, longest line {}", units::counted(root.longest.into(), "ply", "plies"))
}
