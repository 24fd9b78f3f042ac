//! `antitb analyse`: who wins a position, or else who stands better.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use antitb_lines::{json, published, san};
use antitb_rules::{Line, MAX_MEN, Move, Position};
use antitb_solve::analysis::{
    Analyser, Analysis, Basis, Budget, Cache, Candidate, Outcome, Question, Scope, Search,
};

use super::means::{self, AnalysisArgs};
use super::output::Output;
use super::progress::Progress;
use super::{Exit, Failure, Options, batch, games, proofs, units};

const SHOWN_TRIES: usize = 3;
/// The plies that are shown of a line that is only a guess.
const GUESSED_PLIES: usize = 8;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A FEN [default: the starting position]
    #[arg(value_name = "POSITION")]
    position: Vec<String>,
    /// Moves to play first, in SAN or UCI notation
    #[arg(long, value_name = "MOVES", default_value = "", hide_default_value = true)]
    line: String,
    /// Read one position from each row of this file, or of standard input for -
    #[arg(long, value_name = "FILE", conflicts_with_all = ["position", "line"])]
    batch: Option<PathBuf>,
    /// Go on until every move is settled, and not only the best
    #[arg(long)]
    all_moves: bool,
    /// The longest search for a position; an exact answer or Ctrl-C ends it sooner
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = proofs::parse_seconds)]
    time: Duration,
    #[command(flatten)]
    means: AnalysisArgs,
}

/// The analyses of one run, which share a cache.
struct Analyses<'a> {
    analyser: Analyser<'a>,
    cache: Cache,
    args: &'a Args,
    interrupted: &'a AtomicBool,
}

struct Analysed {
    end: Position,
    analysis: Analysis,
    /// What others have proved of an opening that stays unproved.
    known: Option<String>,
    seconds: f64,
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    // A shell splits a FEN without quotes.
    let fen = Some(args.position.join(" ")).filter(|_| !args.position.is_empty());
    if let Some(text) = fen.as_ref().filter(|text| !text.contains('/')) {
        return Err(Failure::usage(format_args!(
            "{text:?} is no FEN; moves from the starting position go in --line"
        )));
    }
    let line = games::read_line(games::start(fen.as_deref())?, &args.line)?;
    let means = args.means.open(options)?;
    let interrupted = &means::interrupt_flag()?;
    let (analyser, cache) = (args.means.analyser(&means), means.cache()?);
    let (mut analyses, mut output) =
        (Analyses { analyser, cache, args: &args, interrupted }, Output::new());
    let print = |answer: Analysed, output: &mut Output| {
        match (options.json, &args.batch) {
            (true, _) => {
                let mut object = json::analysis(&answer.end, &answer.analysis, answer.known);
                // It is a path, which the server's visitors are not told.
                object["proof"] = answer.analysis.proof.into();
                output.json(&object)?;
            }
            (false, Some(_)) => output.line(batch_row(&answer))?,
            (false, None) => print_page(answer, output)?,
        }
        output.flush()?;
        if args.batch.is_some() && interrupted.load(Relaxed) {
            return Err(Failure::new(Exit::NoAnswer, "interrupted before the end of the batch"));
        }
        Ok(())
    };
    let exit = match &args.batch {
        Some(path) => {
            let answer =
                |fen: &str| analyses.answer(&Line { start: fen.parse()?, moves: Vec::new() });
            batch::run(path, options.json, &mut output, answer, print)?
        }
        None => print(analyses.answer(&line)?, &mut output).map(|()| Exit::Success)?,
    };
    output.flush().map(|()| exit.and(proofs::report_faults(&means.stored)))
}

impl Analyses<'_> {
    fn answer(&mut self, line: &Line) -> Result<Analysed, Failure> {
        let (end, history, interrupted) = (line.end(), line.history(), self.interrupted);
        let (progress, deadline) = (Progress::endless(), Instant::now() + self.args.time);
        let report = |analysis: &Analysis| {
            let (nodes, line) =
                (units::count(analysis.effort.nodes), guessed(&end, &analysis.line));
            progress.show(format!("{}, {nodes} nodes: {line}", result(analysis)));
        };
        let should_stop = |_| Instant::now() >= deadline || interrupted.load(Relaxed);
        let question = Question {
            scope: if self.args.all_moves { Scope::AllMoves } else { Scope::Lines(1) },
            budget: Budget::Search(Search { report: Some(&report), ..Search::until(&should_stop) }),
            ..Question::after_line(&end, &history)
        };
        let analysis = self.analyser.judge(&question, Some(&mut self.cache))?;
        progress.clear();
        if analysis.effort.is_out_of_memory {
            progress.note("warning: what has been proved fills the memory; raise --memory");
        }
        let known = published::about(line, self.analyser.stored_proofs(), self.analyser.rules());
        let known = known.filter(|_| analysis.outcome.is_none());
        Ok(Analysed { end, analysis, known, seconds: progress.seconds() })
    }
}

/// The FEN, the outcome, what has proved it, the score, the plies and the line, between tabs.
fn batch_row(Analysed { end, analysis, .. }: &Analysed) -> String {
    let (outcome, by) =
        (analysis.outcome.map_or("?", Outcome::name), analysis.by.map_or("?", Basis::name));
    let plies = match analysis.plies {
        Some(plies) if analysis.plies_exact => plies.to_string(),
        Some(plies) => format!("<={plies}"),
        None => "?".into(),
    };
    let line = if analysis.outcome.is_some() {
        san::write_line(end, &analysis.line)
    } else {
        guessed(end, &analysis.line)
    };
    format!("{end}\t{outcome}\t{by}\t{:.3}\t{plies}\t{line}", analysis.score)
}

fn print_page(
    Analysed { end, analysis, known, seconds }: Analysed,
    output: &mut Output,
) -> Result<(), Failure> {
    output.line(end)?;
    output.line(headline(&analysis, seconds))?;
    let mut rows = rows(&end, &analysis).into_iter().chain(known);
    rows.try_for_each(|row| output.line(format_args!("  {row}")))
}

fn result(analysis: &Analysis) -> String {
    let Some(plies @ 1..) = analysis.plies else { return analysis.standing.to_string() };
    let bound = if analysis.plies_exact { "in exactly" } else { "within" };
    format!("{} {bound} {}", analysis.standing, units::counted(plies.into(), "ply", "plies"))
}

fn headline(analysis: &Analysis, seconds: f64) -> String {
    let mut text = result(analysis);
    if let Some((ply, rule)) = analysis.draw {
        return format!("{text}, by {rule} at ply {ply}");
    }
    if let Some(basis) = analysis.by {
        text += &format!(", by {}", basis.in_words());
    }
    if analysis.effort.nodes > 0 {
        let nodes = units::counted(analysis.effort.nodes, "node", "nodes");
        text += &format!(" ({nodes} in {})", units::duration(seconds));
    }
    text
}

fn guessed(position: &Position, line: &[Move]) -> String {
    san::write_line(position, &line[..line.len().min(GUESSED_PLIES)])
}

/// The line of a win, or the best tries, and then the moves whose outcomes are proved.
fn rows(&end: &Position, analysis: &Analysis) -> Vec<String> {
    let mut rows = Vec::new();
    if matches!(analysis.outcome, Some(Outcome::Won(_))) && !analysis.line.is_empty() {
        let last = Line { start: end, moves: analysis.line.clone() }.end();
        let rest = match last.occupied().count_ones() as usize {
            _ if last.legal_moves().is_empty() => "",
            ..MAX_MEN if analysis.by != Some(Basis::Book) => {
                ", and so on in a table that is missing"
            }
            _ => ", and so on beyond the book's moves",
        };
        rows.push(san::write_line(&end, &analysis.line) + rest);
    }
    let tries = analysis.moves.iter().filter(|m| m.outcome.is_none() && analysis.outcome.is_none());
    for Candidate { score, line, is_book_move, .. } in tries.take(SHOWN_TRIES) {
        let source = if *is_book_move { " (a book's move, not proved)" } else { "" };
        rows.push(format!("about {:2.0}%: {}{source}", 100.0 * score, guessed(&end, line)));
    }
    let (won, lost) = (Outcome::Won(end.turn()), Outcome::Won(!end.turn()));
    for (outcome, verb) in [(won, "win"), (Outcome::Drawn, "draw"), (lost, "lose")] {
        let moves = analysis.moves.iter().filter(|m| m.outcome == Some(outcome));
        let names = Vec::from_iter(moves.map(|m| san::write(&end, m.mv)));
        if !names.is_empty() && analysis.outcome != Some(lost) {
            let is_open = outcome == won && analysis.moves.iter().any(|m| m.outcome.is_none());
            let rest = if is_open { " (other moves may too)" } else { "" };
            rows.push(format!("proved to {verb}: {}{rest}", names.join(" ")));
        }
    }
    rows
}
