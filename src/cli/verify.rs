//! `antitb verify`.

use std::path::PathBuf;
use std::time::Instant;

use antitb_rules::Material;
use antitb_verify::{Digests, Report, Stop, Syzygy, Verifier};
use clap::Args;
use serde_json::json;

use super::note::note;
use super::output::Output;
use super::{Exit, Failure, Options, units};

#[derive(Args)]
pub(super) struct Verify {
    /// Tables to check [default: all in the folder]
    #[arg(value_name = "MATERIAL")]
    materials: Vec<Material>,
    /// Check this many random positions of each table instead of all
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
    /// Also compare with the Syzygy tables in this folder
    #[arg(long, value_name = "SYZYGY_DIR")]
    against: Option<PathBuf>,
    /// Check this proof instead of tables; `repertoire` is the one that comes with antitb
    #[arg(long, value_name = "FILE", conflicts_with_all = ["materials", "sample", "against"])]
    proof: Option<PathBuf>,
    /// Prove again all that this book calls proved; `repertoire` is the one that comes with antitb
    #[arg(long, value_name = "FILE", conflicts_with_all = ["materials", "sample", "against", "proof"])]
    book: Option<PathBuf>,
    /// Only the part of the book after these moves
    #[arg(long, value_name = "MOVES", requires = "book")]
    line: Option<String>,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = units::parse_threads)]
    threads: Option<usize>,
    /// Memory for the tables [default: 1G, 64M with --sample, 512M with --proof or --book]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    memory: Option<u64>,
}

impl Verify {
    pub(super) fn run(self, options: &Options, digests: Digests) -> Result<Exit, Failure> {
        let pool = units::pool(self.threads)?;
        if let Some(path) = &self.proof {
            return pool.install(|| super::verify_proof::run(path, self.memory, options));
        }
        if let Some(path) = &self.book {
            let line = self.line.as_deref();
            return pool.install(|| super::verify_book::run(path, line, self.memory, options));
        }
        let open = |folder: &PathBuf| {
            Syzygy::open(folder, options.rules).map_err(|error| {
                Failure::usage(format_args!("cannot read {}: {error}", folder.display()))
            })
        };
        let default_memory = if self.sample.is_some() { 64 << 20 } else { 1 << 30 };
        let verifier = Verifier {
            folder: &options.tables,
            rules: options.rules,
            digests,
            sample: self.sample,
            memory: self.memory.unwrap_or(default_memory).try_into().unwrap_or(usize::MAX),
            syzygy: self.against.as_ref().map(open).transpose()?,
        };
        let materials = self.tables(options, verifier.syzygy.as_ref())?;

        let (started, mut output) = (Instant::now(), Output::new());
        let (mut exit, mut sound, mut positions) = (Exit::Success, 0, 0);
        for &material in &materials {
            let report = pool.install(|| verifier.table(material)).map_err(failure);
            let ending = match &report {
                Ok(report) if report.faults.is_empty() => Exit::Success,
                Ok(_) => Exit::Finding,
                Err(failure) => failure.exit,
            };
            exit = exit.and(ending);
            sound += u64::from(ending == Exit::Success);
            positions += report.as_ref().map_or(0, |report| report.positions);
            print(material, &report, options, &mut output)
                .map_err(|stop| Failure { exit: stop.exit.and(exit), ..stop })?;
        }
        note(format_args!(
            "{} of {} passed; {} checked in {}",
            units::count(sound),
            units::counted(materials.len() as u64, "table", "tables"),
            units::counted(positions, "position", "positions"),
            units::duration(started.elapsed().as_secs_f64()),
        ));
        Ok(exit)
    }

    fn tables(&self, options: &Options, syzygy: Option<&Syzygy>) -> Result<Vec<Material>, Failure> {
        if !self.materials.is_empty() {
            return Ok(self.materials.iter().map(|material| material.table()).collect());
        }
        let mut found = options.tablebase(None).tables()?;
        let (folder, all) = (options.tables.display(), found.len());
        found.retain(|&material| syzygy.is_none_or(|syzygy| syzygy.has(material)));
        let nothing = |message| Err(Failure::new(Exit::NoAnswer, message));
        match (all, found.len()) {
            (0, _) => return Err(Failure::no_tables(&options.tables)),
            (_, 0) => {
                return nothing(format!("the Syzygy folder has none of the tables in {folder}"));
            }
            (all, kept) if kept < all => {
                let skipped = units::counted((all - kept) as u64, "table", "tables");
                note(format_args!("skipping {skipped} with no Syzygy file to compare with"));
            }
            _ => {}
        }
        Ok(found)
    }
}

fn failure(stop: Stop) -> Failure {
    match stop {
        Stop::Table(error) => error.into(),
        Stop::NotInSyzygy(_) => Failure::new(Exit::NoAnswer, stop),
        Stop::Syzygy(_) => Failure::finding(stop),
    }
}

fn print(
    material: Material,
    report: &Result<Report, Failure>,
    options: &Options,
    output: &mut Output,
) -> Result<(), Failure> {
    let name = material.to_string();
    match report {
        Ok(report) if options.json => output.json(&json!({
            "material": name,
            "ok": report.faults.is_empty(),
            "positions": report.positions,
            "mismatches": report.mismatches,
            "digest": format!("{:016x}", report.digest),
            "digest_known": report.is_digest_known,
            "dtw": report.has_dtw,
            "faults": report.faults,
        }))?,
        Ok(report) => {
            let passed = if report.positions == 0 { "checksums ok" } else { "ok" };
            let verdict = if report.faults.is_empty() { passed } else { "FAILED" };
            let known = if report.is_digest_known { " (known)" } else { "" };
            let depths = if report.has_dtw { ", with DTW" } else { "" };
            output.line(format_args!(
                "{name:<8} {verdict:<6} {:>14} positions, digest {:016x}{known}{depths}",
                units::count(report.positions),
                report.digest
            ))?;
        }
        Err(Failure { message, .. }) if options.json => {
            output.json(&json!({"material": name, "ok": false, "error": message}))?;
        }
        Err(_) => output.line(format_args!("{name:<8} FAILED"))?,
    }
    output.flush()?;
    match report {
        Ok(report) => {
            report.faults.iter().for_each(|fault| note(format!("error: {name}: {fault}")))
        }
        Err(failure) => note(format_args!("error: {}", failure.message)),
    }
    Ok(())
}
