//! `antitb verify --book`.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use antitb_lines::san;
use antitb_rules::{Color, Line, Position};
use antitb_solve::book::Book;
use antitb_solve::prove::{Claims, Confirmation, SolveError};
use antitb_tables::Tablebase;
use serde_json::json;

use super::output::Output;
use super::progress::Progress;
use super::proofs::describe;
use super::{Exit, Failure, Options, books, games, units};

/// The default for the tables. Each thread has a tree besides, which few searches fill.
const TABLE_BYTES: u64 = 512 << 20;
const TREE_BYTES: usize = 512 << 20;
/// The text names so many of the proved lines, from the shortest.
const SHOWN_LINES: usize = 20;

pub(super) fn run(
    path: &Path,
    line: Option<&str>,
    memory: Option<u64>,
    options: &Options,
) -> Result<Exit, Failure> {
    let (book, started) = (books::open(path, options.rules)?, Instant::now());
    let side = book.side().unwrap_or(Color::White);
    let claims = Claims::below(&book, side, lines(&book, line)?);
    let tables = options.tablebase(memory.or(Some(TABLE_BYTES)));
    let men = tables.tables()?.iter().map(|table| table.men() as u32).max().unwrap_or(0);
    if men < book.table_men() && !claims.list.is_empty() {
        let (name, men) = (book.name(), book.table_men());
        return Err(Failure::new(
            Exit::NoAnswer,
            format_args!(
                "{name} was proved with tables of {men} men; `antitb generate --men {men}` builds them"
            ),
        ));
    }
    let results = confirm_all(&claims, &tables)?;

    // A claim holds only if all that it may rest on do, so one fault leaves every line in doubt.
    let is_whole = results.iter().all(|&result| result == Confirmation::Confirmed);
    let mut rows = Vec::from_iter(claims.list.iter().zip(results));
    rows.retain(
        |&(claim, result)| if is_whole { claim.is_top } else { result != Confirmation::Confirmed },
    );
    rows.sort_by_key(|(claim, _)| claim.line.moves.len());
    let (mut output, mut exit) = (Output::new(), Exit::Success);
    for (rank, &(claim, result)) in rows.iter().enumerate() {
        let (Line { start, moves }, fault) = (&claim.line, fault(result));
        if options.json {
            output.json(&json!({
                "book": book.name(), "valid": is_whole, "for": side.name(), "fen": start.to_string(),
                "line": san::write_line(start, moves), "uci": Vec::from_iter(moves.iter().map(ToString::to_string)),
                "error": fault.map(|fault| fault.1), "proof_nodes": claim.positions,
            }))?;
        } else if is_whole && rank < SHOWN_LINES {
            output.line(format_args!("{}: {side} wins", describe(&claim.line)))?;
        }
        if let Some((ending, fault)) = fault {
            let message = format!(
                "{} calls a line proved, but {fault}\n  line: {}",
                book.name(),
                describe(&claim.line)
            );
            exit = exit.and(Failure::new(ending, message).report());
        }
    }
    if is_whole && !options.json {
        output.line(format_args!(
            "confirmed {} with {} in {}; {} open",
            units::counted(rows.len() as u64, "proved line", "proved lines"),
            units::counted(claims.list.len() as u64, "position", "positions"),
            units::duration(started.elapsed().as_secs_f64()),
            units::counted(claims.open, "position is", "positions are"),
        ))?;
    }
    output.flush().map(|()| exit)
}

fn lines(book: &Book, moves: Option<&str>) -> Result<Vec<Line>, Failure> {
    let Some(moves) = moves else { return Ok(book.tops()) };
    let line = games::read_line(book.starts().first().copied().unwrap_or(Position::START), moves)?;
    if book.entry(&line.end()).is_none() {
        let (name, line) = (book.name(), describe(&line));
        return Err(Failure::new(Exit::NoAnswer, format_args!("{name} has nothing after {line}")));
    }
    Ok(vec![line])
}

fn confirm_all(claims: &Claims, tables: &Tablebase) -> Result<Vec<Confirmation>, Failure> {
    let checker =
        |part: &_, is_proved: &dyn Fn(&Position) -> bool| books::passes(part, is_proved, tables);
    let (progress, count) = (Progress::bounded(), claims.list.len());
    let (next, results) = (AtomicUsize::new(0), Mutex::new(vec![Confirmation::Unknown; count]));
    let work = || {
        let mut confirmer = claims.confirmer(tables, &checker, TREE_BYTES)?;
        while let place = next.fetch_add(1, Relaxed)
            && place < count
        {
            let result = confirmer.confirm(place).inspect_err(|_| next.store(count, Relaxed))?;
            results.lock().expect("no thread has panicked")[place] = result;
            let done = units::counted(place as u64, "position", "positions");
            progress.show_share(place as f64 / count as f64, format!("{done} confirmed"));
        }
        Ok(())
    };
    rayon::broadcast(|_| work()).into_iter().collect::<Result<(), SolveError>>()?;
    Ok(results.into_inner().expect("no thread has panicked"))
}

fn fault(result: Confirmation) -> Option<(Exit, &'static str)> {
    match result {
        Confirmation::Confirmed => None,
        Confirmation::Refuted => Some((Exit::Finding, "it is not won, or not by the book's move")),
        Confirmation::Refused => Some((Exit::Finding, "the proof that was found fails its check")),
        Confirmation::Unknown => Some((Exit::NoAnswer, "a long search has found no proof of it")),
    }
}
