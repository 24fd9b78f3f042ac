//! Judges a move that a user tries in place of a mistake.

use std::sync::Arc;
use std::time::{Duration, Instant};

use antitb_lines::json;
use antitb_rules::{Line, Move};
use antitb_solve::analysis::{
    Analyser, Basis, Budget, Cache, Mistake, Outcome, Question, Search, SolveError, Standing,
};
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use serde_json::{Value, json};

use super::app::App;
use super::caller::Caller;
use super::jobs::Kind;
use super::reply::{self, Refusal};
use super::search;

/// For the tried move, and again for the review's.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// The line ends before the mistake. `won` says that the review has proved `better` to win.
pub(super) async fn attempt(
    State(app): State<Arc<App>>,
    caller: Caller,
    uri: Uri,
) -> Result<Response, Refusal> {
    let line = reply::line(&uri)?;
    let legal = |name| {
        let text: String = reply::required(&uri, name)?;
        line.end().parse_uci(&text).ok_or_else(|| {
            Refusal::bad_request(format_args!("the parameter {name} is no legal move"))
        })
    };
    let (tried, better) = (legal("move")?, legal("better")?);
    let attempt =
        TriedMove { is_won: reply::optional(&uri, "won")?.unwrap_or(false), line, tried, better };
    let Ok(time) = caller.search_time else {
        let look_up = move |app: &App| {
            let answer =
                attempt.judge(|line| standing(&app.analyser(), line, Budget::LookUp, None))?;
            Ok::<_, SolveError>(json!({"answer": answer}))
        };
        return app.answer_slowly(look_up).await;
    };
    Ok(app.start_job(Kind::Search, move |app, client| {
        let answer = app.jobs.with_cache(|cache| {
            attempt.judge(|line| {
                let deadline = Instant::now() + SEARCH_TIME.min(time / 2);
                let should_stop = |_| Instant::now() >= deadline || client.has_gone();
                standing(
                    &search::analyser(app),
                    line,
                    Budget::Search(Search::until(&should_stop)),
                    Some(cache),
                )
            })
        });
        answer.map_err(|error| app.refuse(error))
    }))
}

struct TriedMove {
    line: Line,
    tried: Move,
    better: Move,
    is_won: bool,
}

impl TriedMove {
    fn judge(
        &self,
        mut standing: impl FnMut(&Line) -> Result<Standing, SolveError>,
    ) -> Result<Value, SolveError> {
        let (mover, mut after) = (self.line.end().turn(), |mv| standing(&self.line.with(mv)));
        let tried = after(self.tried)?;
        let best = match tried.bounds.winner() == Some(mover) || self.is_won {
            true => Standing::proved(Outcome::Won(mover), Basis::Search),
            false => after(self.better)?,
        };
        let mistake = Mistake::between(best.or(tried, mover), tried, mover);
        Ok(json!({
            "outcome": tried.outcome().map(Outcome::name), "score": json::score(tried.score),
            "mark": mistake.map_or("", Mistake::mark),
        }))
    }
}

fn standing(
    analyser: &Analyser,
    line: &Line,
    budget: Budget,
    cache: Option<&mut Cache>,
) -> Result<Standing, SolveError> {
    let (end, history) = (line.end(), line.history());
    let question = Question {
        seeks_exact_length: false,
        whole_lines: false,
        budget,
        ..Question::after_line(&end, &history)
    };
    Ok(analyser.judge(&question, cache)?.standing)
}
