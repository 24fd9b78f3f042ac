//! The explorer's analysis of a position and review of a game, as the commands give them.

use std::time::Duration;

use antitb_lines::json;
use antitb_lines::pgn::Game;
use antitb_lines::review::Reviewer;
use antitb_lines::review::puzzle::{MOST_PLIES, PuzzleFinder};
use antitb_rules::{Color, Position, Rules};
use antitb_solve::analysis::{Analysis, Budget, Candidate, Outcome, Question, Search};
use serde_json::{Value, json};
use web_time::Instant;

use super::explanation::SHOWN_PLIES;
use super::reply::{self, Refusal};
use super::request::{Caller, Query, Request};
use super::work::{JobKind, Work};

/// For each win that a game has missed.
const PUZZLE_TIME: Duration = Duration::from_secs(3);

pub(super) fn analysis(Request { query, caller, .. }: Request) -> Result<Work, Refusal> {
    let (time, line) = (time(&caller, &query)?, query.line()?);
    Ok(Work::job(JobKind::Search, move |app, client| {
        let (end, deadline) = (line.end(), Instant::now() + time);
        let as_json = |analysis: &Analysis| with_steps(&end, analysis, app.tables.rules());
        let history = line.history();
        let should_stop = |_| Instant::now() >= deadline || client.has_gone();
        let report = |analysis: &Analysis| client.tell(&json!({"progress": as_json(analysis)}));
        let question = Question {
            budget: Budget::Search(Search { report: Some(&report), ..Search::until(&should_stop) }),
            hurry: &|| client.has_gone(),
            ..Question::after_line(&end, &history)
        };
        let analysis = app.with_cache(|cache| app.job_analyser().judge(&question, Some(cache)));
        Ok(as_json(&analysis?))
    }))
}

pub(super) fn review(Request { query, caller, .. }: Request) -> Result<Work, Refusal> {
    let (time, line) = (time(&caller, &query)?, query.line()?);
    Ok(Work::job(JobKind::Search, move |app, client| {
        let mut game = Game::new(line.start);
        line.moves.iter().fold(0, |node, &mv| game.add(node, mv));
        let review = app.with_cache(|cache| {
            let is_cancelled = &|| client.has_gone();
            Reviewer { analyser: app.job_analyser(), cache, time, is_cancelled }.review(&game, None)
        })?;
        let mut plies = json::plies(&review);
        for (object, ply) in plies.iter_mut().zip(&review.plies) {
            (object["mark"], object["remark"]) =
                (json!(ply.mark()), json!(ply.remark(Color::White)));
            if let Some(better) = &ply.better {
                let shown = &better[..better.len().min(MOST_PLIES)];
                object["mistake"]["line"] = reply::steps(&ply.from, shown, app.tables.rules());
                object["mistake"]["misses_win"] = ply.misses_win().into();
            }
        }
        let (outcome, score) = (review.start.outcome().map(Outcome::name), review.start.score);
        Ok(json!({"start": {"outcome": outcome, "score": json::score(score)}, "plies": plies}))
    }))
}

/// The line is a win that was missed. The answer's `solution` is null if it makes no puzzle.
pub(super) fn puzzle(Request { query, caller, .. }: Request) -> Result<Work, Refusal> {
    let (time, win) = (time(&caller, &query)?.min(PUZZLE_TIME), query.line()?);
    Ok(Work::job(JobKind::Search, move |app, client| {
        let (deadline, bytes) = (Instant::now() + time, app.release_cache());
        let should_stop = &|| Instant::now() >= deadline || client.has_gone();
        let finder = PuzzleFinder { analyser: app.job_analyser().memory(bytes), should_stop };
        let solution = finder.solution(&win).map_err(|error| app.refuse(error))?;
        Ok(json!({"solution": solution.as_ref().map(reply::in_uci)}))
    }))
}

/// An analysis whose line can be played, and in which each move that loses has its refutation.
fn with_steps(position: &Position, analysis: &Analysis, rules: Rules) -> Value {
    let mut object = json::analysis(position, analysis, None);
    object["line"] = reply::steps(position, &analysis.line, rules);
    let lost = analysis.moves.iter().filter(|m| m.outcome == Some(Outcome::Won(!position.turn())));
    let refutation = |m: &Candidate| {
        let moves = Vec::from_iter(m.line.iter().copied().skip(1).take(SHOWN_PLIES));
        (m.mv.to_string(), reply::steps(&position.after(m.mv), &moves, rules))
    };
    object["refutations"] = lost.map(refutation).collect();
    object
}

/// A request may ask for less than the server allows.
fn time(caller: &Caller, query: &Query) -> Result<Duration, Refusal> {
    let most = caller.search_time.map_err(Refusal::forbidden)?;
    let asked = query.optional("milliseconds")?.map(Duration::from_millis);
    Ok(asked.map_or(most, |asked| asked.min(most)))
}
