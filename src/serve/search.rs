//! The explorer's analysis of a position and review of a game, as the commands give them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use antitb_lines::json;
use antitb_lines::pgn::Game;
use antitb_lines::review::Reviewer;
use antitb_solve::analysis::{Analyser, Analysis, Budget, Outcome, Question, Search};
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use serde_json::json;

use super::app::App;
use super::caller::Caller;
use super::jobs::Kind;
use super::reply::{self, Refusal};

pub(super) async fn analysis(
    State(app): State<Arc<App>>,
    caller: Caller,
    uri: Uri,
) -> Result<Response, Refusal> {
    let (time, line) = (time(&caller, &uri)?, reply::line(&uri)?);
    Ok(app.start_job(Kind::Search, move |app, client| {
        let (end, deadline) = (line.end(), Instant::now() + time);
        let as_json = |analysis: &Analysis| json::analysis(&end, analysis, None);
        let history = line.history();
        let should_stop = |_| Instant::now() >= deadline || client.has_gone();
        let report = |analysis: &Analysis| client.tell(&json!({"progress": as_json(analysis)}));
        let question = Question {
            budget: Budget::Search(Search { report: Some(&report), ..Search::until(&should_stop) }),
            hurry: &|| client.has_gone(),
            ..Question::after_line(&end, &history)
        };
        let analysis = app.jobs.with_cache(|cache| analyser(app).judge(&question, Some(cache)));
        Ok(as_json(&analysis.map_err(|error| app.refuse(error))?))
    }))
}

pub(super) async fn review(
    State(app): State<Arc<App>>,
    caller: Caller,
    uri: Uri,
) -> Result<Response, Refusal> {
    let (time, line) = (time(&caller, &uri)?, reply::line(&uri)?);
    Ok(app.start_job(Kind::Search, move |app, client| {
        let mut game = Game::new(line.start);
        line.moves.iter().fold(0, |node, &mv| game.add(node, mv));
        let review = app.jobs.with_cache(|cache| {
            let is_cancelled = &|| client.has_gone();
            Reviewer { analyser: analyser(app), cache, time, is_cancelled }.review(&game, None)
        });
        let review = review.map_err(|error| app.refuse(error))?;
        let mut plies = json::plies(&review);
        for (object, ply) in plies.iter_mut().zip(&review.plies) {
            (object["mark"], object["remark"]) = (json!(ply.mark()), json!(ply.remark()));
        }
        let (outcome, score) = (review.start.outcome().map(Outcome::name), review.start.score);
        Ok(json!({"start": {"outcome": outcome, "score": json::score(score)}, "plies": plies}))
    }))
}

/// For searches, which have tables of their own.
pub(super) fn analyser(app: &App) -> Analyser<'_> {
    Analyser::new(&app.jobs.tables).proofs(&app.proofs).books(&app.books)
}

/// A request may ask for less than the server allows.
fn time(caller: &Caller, uri: &Uri) -> Result<Duration, Refusal> {
    let most = caller.search_time.map_err(Refusal::forbidden)?;
    let asked = reply::optional(uri, "milliseconds")?.map(Duration::from_millis);
    Ok(asked.map_or(most, |asked| asked.min(most)))
}
