//! `antitb check`: gives opening lines their verdicts.

mod report;

use std::path::PathBuf;
use std::time::Duration;

use antitb_lines::check::{LineChecker, Many};
use antitb_lines::pgn;
use antitb_rules::Color;
use antitb_solve::analysis::Analyser;
use antitb_solve::memory::MemoryBudget;

use super::note::note;
use super::proofs::{self, Side};
use super::{Exit, Failure, Options, books, destination, games, units};
use report::Report;

/// Without a search few tables are probed often, and memory should not grow with the games.
const MEMORY_WITHOUT_SEARCH: MemoryBudget =
    MemoryBudget { tables: 12 << 20, proofs: 128 << 20, search: 0 };
const MEMORY: usize = 512 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// PGN, lichess's NDJSON, or rows of moves, FEN or EPD; may be compressed, a folder, or - for standard input
    #[arg(value_name = "FILE", required_unless_present_any = ["line", "fen"])]
    files: Vec<PathBuf>,
    /// A line in SAN, UCI or Polish notation; may be repeated
    #[arg(long, value_name = "MOVES")]
    line: Vec<String>,
    /// Where lines without a FEN tag start [default: the starting position]
    #[arg(long)]
    fen: Option<String>,
    /// The side that is meant to win
    #[arg(long = "for", value_enum, default_value = "white", ignore_case = true)]
    side: Side,
    /// A proof, or a folder of them, to use besides the 1.e3 repertoire
    #[arg(long, value_name = "DIR")]
    proofs: Vec<PathBuf>,
    /// A book, or any lines, to use besides the built-in book
    #[arg(long, value_name = "FILE")]
    book: Vec<PathBuf>,
    /// The search time for each line; 0 searches nothing
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = proofs::parse_seconds)]
    time: Duration,
    /// For the search, or without one for the games [default: one for each core]
    #[arg(long, value_name = "N", value_parser = units::parse_threads)]
    threads: Option<usize>,
    /// Write the games with their verdicts and mistakes as PGN
    #[arg(long, value_name = "FILE", visible_alias = "annotate")]
    pgn: Option<PathBuf>,
}

pub(super) fn run(mut args: Args, options: &Options) -> Result<Exit, Failure> {
    let start = games::start(args.fen.as_deref())?;
    args.files = games::files(&args.files)?;
    if let Some(out) = &args.pgn {
        let inputs =
            [args.files.clone(), destination::proof_files(&args.proofs), args.book.clone()]
                .concat();
        destination::check(out, &inputs)?;
    }
    if args.files.is_empty() && args.line.is_empty() {
        args.line.push(String::new());
    }
    let (side, rules) = (Color::from(args.side), options.rules);
    let stored = proofs::with_repertoire(&args.proofs, rules)?;
    let books = books::with_repertoire(&args.book, rules)?;
    let memory = match args.time.is_zero() {
        true => MEMORY_WITHOUT_SEARCH,
        false => MemoryBudget::with_search(MEMORY, &stored),
    };
    let tables = memory.open(&options.tables, rules, &stored);
    let threads = units::threads_or_all(args.threads);
    let analyser =
        Analyser::new(&tables).threads(threads).memory(memory.search).proofs(&stored).books(&books);
    let checker = LineChecker::new(analyser, side, args.time, |fault| {
        note(format_args!("warning: a proof was refused: {fault}"));
    });
    let mut many = Many::new(checker, threads, args.pgn.is_some());
    let mut report = Report::new(side, args.pgn, options)?;
    many.check(args.line.iter().map(|text| pgn::argument(text, start)), &mut report)?;
    let reading = games::read_files(&args.files, start, &mut report, |report, games| {
        many.check(games, report)
    })?;
    let exit = report.finish(reading, many.coverage())?;
    Ok(exit.and(proofs::report_faults(&stored)))
}
