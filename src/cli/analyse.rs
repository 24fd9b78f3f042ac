//! `antitb analyse`: who wins a position, or else who stands better.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use antitb_lines::review::Standing;
use antitb_lines::{json, published, san};
use antitb_rules::{Line, Move, Position};
use antitb_solve::analysis::{Analysis, Candidate, Outcome, Question};

use super::means::{self, AnalysisArgs};
use super::output::Output;
use super::progress::Progress;
use super::{Exit, Failure, Options, games, proofs, units};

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
    /// The longest search; a proof or Ctrl-C ends it sooner
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = proofs::parse_seconds)]
    time: Duration,
    #[command(flatten)]
    means: AnalysisArgs,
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
    let (end, drawn) = (line.end(), line.drawn_after(options.rules));
    let history = line.history();
    let interrupted = means::interrupt_flag()?;
    let (progress, deadline) = (Progress::endless(), Instant::now() + args.time);
    let report = |analysis: &Analysis| {
        let (nodes, line) = (units::count(analysis.effort.nodes), guessed(&end, &analysis.line));
        progress.show(format!("{}, {nodes} nodes: {line}", Standing::of(analysis)));
    };
    let question = Question {
        should_stop: &|| Instant::now() >= deadline || interrupted.load(Relaxed),
        report: Some(&report),
        ..Question::new(&end, &history)
    };
    let analysis = match drawn {
        // Moves after a draw by rule change nothing.
        Some(_) => Analysis::of_end(Outcome::Drawn),
        None => args.means.analyser(&means).ask(&question, &mut means.cache()?)?,
    };
    progress.clear();
    if analysis.effort.is_out_of_memory {
        progress.note("warning: what has been proved fills the memory; raise --memory");
    }
    let known = published::about(&line, &means.stored, options.rules)
        .filter(|_| analysis.outcome.is_none());
    let mut output = Output::new();
    if options.json {
        output.json(&json::analysis(&end, &analysis, known))?;
    } else {
        output.line(end)?;
        match drawn {
            Some((ply, rule)) => {
                output.line(format_args!("proved: a draw, by {rule} at ply {ply}"))?
            }
            None => output.line(headline(&analysis, progress.seconds()))?,
        }
        let rows = rows(&line, &analysis).into_iter().chain(known);
        rows.into_iter().try_for_each(|row| output.line(format_args!("  {row}")))?;
    }
    output.flush().map(|()| proofs::report_faults(&means.stored))
}

fn headline(analysis: &Analysis, seconds: f64) -> String {
    let mut text = Standing::of(analysis).to_string();
    if let Some(plies @ 1..) = analysis.plies {
        text += &format!(" within {}", units::counted(plies.into(), "ply", "plies"));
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
fn rows(line: &Line, analysis: &Analysis) -> Vec<String> {
    let (end, mut rows) = (line.end(), Vec::new());
    if matches!(analysis.outcome, Some(Outcome::Won(_))) && !analysis.line.is_empty() {
        let last = Line { start: end, moves: analysis.line.clone() }.end();
        let rest = if last.legal_moves().is_empty() {
            ""
        } else {
            ", and so on in a table that is missing"
        };
        rows.push(san::write_line(&end, &analysis.line) + rest);
    }
    let tries = analysis.moves.iter().filter(|m| m.outcome.is_none() && analysis.outcome.is_none());
    for Candidate { score, line, .. } in tries.take(SHOWN_TRIES) {
        rows.push(format!("about {:2.0}%: {}", 100.0 * score, guessed(&end, line)));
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
