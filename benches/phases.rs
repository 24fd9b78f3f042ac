//! Profiles `antitb generate` with Linux's `perf`, and sums up its time by phase.
//!
//! ```sh
//! cargo bench --bench phases -- --threads 2 KPPvKP
//! ```
//!
//! The arguments are those of `generate`. Unless they name a folder, it starts from an empty one.

use std::error::Error;
use std::process::{Command, Stdio};

/// Each phase, with parts of the names of its functions. The first that matches counts.
const PHASES: [(&str, &[&str]); 13] = [
    ("the system, mostly for fresh memory", &["[k]"]),
    ("compressing: solving ribbons", &["encode::ribbon", "encode::elimination"]),
    ("compressing: sifting spots", &["keep_passing", "keep_zeros", "list_questions"]),
    ("compressing: growing trees", &["encode::"]),
    (
        "asking ribbons and partitioning, to compress or unpack",
        &["partition::", "answers::", "equations::"],
    ),
    (
        "unpacking promoted and smaller tables",
        &["unpack::", "promoted::", "promotion::", "format::"],
    ),
    ("handing values over to promotions", &["handover::", "exchange_inner_men"]),
    ("putting smaller tables in order", &["view::", "index::"]),
    ("captures and pawn moves, to solve or unpack", &["zeroing::", "replies::"]),
    ("piece moves, to solve or unpack", &["piece_moves::"]),
    ("picking out what is stored", &["stored::", "storing::"]),
    ("the rest of solving", &["solving::", "counting::", "planes::", "scratch::"]),
    ("copying and allocation", &["alloc", "free", "unlink_chunk", "mem"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let samples = folder.path().join("perf.data");
    let recorded = Command::new("perf")
        .args(["record", "--quiet", "--freq", "500", "--output"])
        .arg(&samples)
        .args([env!("CARGO_BIN_EXE_antitb"), "generate"])
        // Cargo adds this one.
        .args(std::env::args().skip(1).filter(|argument| argument != "--bench"))
        .env("ANTITB_TABLES", folder.path().join("tables"))
        .stdout(Stdio::null())
        .status()
        .map_err(|cause| format!("cannot run perf: {cause}"))?;
    if !recorded.success() {
        return Err(format!("perf record ended with {recorded}").into());
    }
    let report = Command::new("perf")
        .args(["report", "--quiet", "--stdio", "--fields", "period,symbol", "--input"])
        .arg(&samples)
        .output()?;
    let mut periods = [0.0; PHASES.len() + 1];
    for line in String::from_utf8_lossy(&report.stdout).lines() {
        let Some((period, function)) = line.trim().split_once(' ') else { continue };
        let phase =
            PHASES.iter().position(|(_, parts)| parts.iter().any(|part| function.contains(part)));
        periods[phase.unwrap_or(PHASES.len())] += period.parse::<f64>()?;
    }
    let total: f64 = periods.iter().sum();
    if total == 0.0 {
        return Err(
            format!("perf has no samples: {}", String::from_utf8_lossy(&report.stderr)).into()
        );
    }
    println!("| phase | share of the time |\n|---|---|");
    for (name, period) in PHASES.iter().map(|phase| phase.0).chain(["other"]).zip(periods) {
        println!("| {name} | {:.1}% |", 100.0 * period / total);
    }
    Ok(())
}
