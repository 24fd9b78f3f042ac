//! `antitb export pgn`.

use std::path::{Path, PathBuf};

use antitb_lines::pgn::{Game, MAX_GAME_MOVES, to_pgn};
use antitb_lines::study::{LICHESS_CHAPTER_MOVES, LICHESS_CHAPTERS, Study};
use antitb_proof::Proof;
use antitb_rules::{Color, Line, Position};
use antitb_solve::book::Book;
use serde_json::json;

use super::ending;
use crate::games::{self, PgnFile};
use crate::note::note;
use crate::output::Output;
use crate::proofs::Side;
use crate::{Exit, Failure, Options, books, destination, proofs, units};

/// By default a part is given its defences if it has one in so many of the positions. That makes
/// some thousands of moves of any large proof.
const DEFAULT_PARTS: u64 = 200;
/// With more parts, the positions that have been shown would take gigabytes to remember.
const MAX_PARTS: u64 = 50_000_000;
/// In the place of a proof, it asks for an ending.
const TABLES: &str = "tables";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A proof file, a book, `repertoire` for all that comes with antitb, or `tables` for an ending
    #[arg(value_name = "PROOF")]
    proof: PathBuf,
    /// Only the part after these moves, in SAN or UCI notation
    #[arg(long, value_name = "MOVES")]
    line: Option<String>,
    /// Where the line starts [default: where the proof does]
    #[arg(long)]
    fen: Option<String>,
    /// Whose wins to write [default: White's, if there are any]
    #[arg(long = "for", value_enum, ignore_case = true)]
    side: Option<Side>,
    /// End a line where fewer positions are left [default: a 200th of the whole]
    #[arg(long, value_name = "N")]
    min_size: Option<u64>,
    /// Split it into games that fit the chapters of a lichess study
    #[arg(long)]
    chapters: bool,
    /// The file to write; may be .zst, .gz, .bz2 or .xz
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

/// The line that was asked for, or else an empty one from each position that the proof starts at.
fn lines(args: &Args, proof: Option<&Proof>, book: Option<&Book>) -> Result<Vec<Line>, Failure> {
    let (roots, mut starts) = (proof.into_iter().flat_map(Proof::roots), Vec::new());
    for start in roots.map(|root| &root.line.start).chain(book.into_iter().flat_map(Book::starts)) {
        starts.extend(Some(*start).filter(|start| !starts.contains(start)));
    }
    if args.line.is_none() && args.fen.is_none() {
        return Ok(starts.into_iter().map(|start| Line { start, moves: Vec::new() }).collect());
    }
    let first = starts.first().copied().unwrap_or(Position::START);
    let start = args.fen.as_deref().map_or(Ok(first), str::parse)?;
    Ok(vec![games::read_line(start, args.line.as_deref().unwrap_or(""))?])
}

fn holds_proofs(path: &Path) -> bool {
    path.exists() && !destination::proof_files(&[path.to_owned()]).is_empty()
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    let paths = std::slice::from_ref(&args.proof);
    destination::check(&args.out, &destination::proof_files(paths))?;
    let explain = |line: &Line| ending::run(line, args.side.map(Color::from), &args.out, options);
    if args.proof.as_os_str() == TABLES && !holds_proofs(&args.proof) {
        if args.fen.is_none() && args.line.is_none() {
            return Err(Failure::usage("name the ending with --fen"));
        }
        return explain(&lines(&args, None, None)?[0]);
    }
    let (proofs, books) = books::or_proofs(paths, options.rules)?;
    let (proof, book) = (super::at_most_one(&proofs, &args.proof)?, books.first());
    let take_fault = || proof.and_then(Proof::take_fault).map_or(Ok(()), Err);
    let lines = lines(&args, proof, book)?;
    let chapter_moves = if args.chapters { LICHESS_CHAPTER_MOVES } else { MAX_GAME_MOVES };
    let study =
        |winner| Study { proof, book, rules: options.rules, winner, min_size: 1, chapter_moves };
    let size = |study: &Study| {
        lines.iter().filter_map(|line| study.size(line)).reduce(u64::saturating_add)
    };
    let sides = args.side.map_or(Color::ALL.to_vec(), |side| vec![side.into()]);
    let Some((size, mut study)) = sides.into_iter().map(study).find_map(|s| Some((size(&s)?, s)))
    else {
        take_fault()?;
        let name = proof.map(Proof::name).or(book.map(Book::name)).unwrap_or_default();
        let line = lines.first().map_or("any line".into(), proofs::describe);
        return Err(Failure::new(
            Exit::NoAnswer,
            format_args!("{name} has no such win after {line}"),
        ));
    };
    // A proof that starts in a table has no move of its own.
    if let (0, [line], Some(_)) = (size, &lines[..], proof)
        && options.tablebase(None).root_moves(&line.end(), &[]).is_ok()
    {
        return explain(line);
    }
    study.min_size = args.min_size.unwrap_or(size / DEFAULT_PARTS).max(1);
    if size / study.min_size > MAX_PARTS {
        let (size, least) = (units::count(size), size.div_ceil(MAX_PARTS));
        return Err(Failure::usage(format_args!(
            "{size} positions take --min-size {least} or more"
        )));
    }

    let (mut file, mut games, mut moves) = (PgnFile::create(args.out.clone())?, 0, 0);
    for line in lines.iter().filter(|line| study.size(line).is_some()) {
        study.chapters(line, &mut |mut game: Game, first_new| {
            let from = first_new.map(|mv| format!(", from {mv}")).unwrap_or_default();
            let kind = if book.is_none() || study.is_won(&line.end()) { "wins" } else { "lines" };
            let title = format!("{}'s {kind}, {}{from}", study.winner, proofs::describe(line));
            game.set_title(&title, study.winner);
            (games, moves) = (games + 1, moves + game.nodes.len() as u64 - 1);
            file.write(&to_pgn(&game, options.rules))
        })?;
    }
    // A study with a hole would pass for a whole one.
    take_fault()?;
    file.finish()?;
    if args.chapters && games > LICHESS_CHAPTERS {
        note(format_args!(
            "note: a lichess study has {LICHESS_CHAPTERS} chapters at most; raise --min-size"
        ));
    }
    let mut output = Output::new();
    if options.json {
        let (side, min_size) = (study.winner.name(), study.min_size);
        output.json(&json!({"for": side, "games": games, "moves": moves, "min_size": min_size}))?;
    } else {
        output.line(format_args!(
            "wrote {}: {} in {} for {}, down to {}",
            args.out.display(),
            units::counted(moves, "move", "moves"),
            units::counted(games, "game", "games"),
            study.winner,
            units::counted(study.min_size, "position", "positions"),
        ))?;
    }
    output.flush().map(|()| Exit::Success)
}
