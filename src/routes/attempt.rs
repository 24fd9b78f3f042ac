//! Judges a move that a user tries in place of a mistake.

use std::time::Duration;

use antitb_lines::json;
use antitb_rules::{Line, Move};
use antitb_solve::analysis::{
    Analyser, Basis, Budget, Cache, Mistake, Outcome, Question, Search, SolveError, Standing,
};
use serde_json::{Value, json};
use web_time::Instant;

use super::app::App;
use super::reply::Refusal;
use super::request::Request;
use super::work::{JobKind, Work};

/// For the tried move, and again for the review's.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// The line ends before the mistake. `won` says that the review has proved `better` to win.
pub(super) fn attempt(Request { query, caller, .. }: Request) -> Result<Work, Refusal> {
    let line = query.line()?;
    let legal = |name| {
        let text: String = query.required(name)?;
        line.end().parse_uci(&text).ok_or_else(|| {
            Refusal::bad_request(format_args!("the parameter {name} is no legal move"))
        })
    };
    let (tried, better) = (legal("move")?, legal("better")?);
    let attempt =
        TriedMove { is_won: query.optional("won")?.unwrap_or(false), line, tried, better };
    let Ok(time) = caller.search_time else {
        let look_up = move |app: &App| {
            let answer =
                attempt.judge(|line| standing(&app.analyser(), line, Budget::LookUp, None))?;
            Ok::<_, SolveError>(json!({"answer": answer}))
        };
        return Ok(Work::look_up(look_up));
    };
    Ok(Work::job(JobKind::Search, move |app, client| {
        app.with_cache(|cache| {
            attempt.judge(|line| {
                let deadline = Instant::now() + SEARCH_TIME.min(time / 2);
                let should_stop = |_| Instant::now() >= deadline || client.has_gone();
                standing(
                    &app.job_analyser(),
                    line,
                    Budget::Search(Search::until(&should_stop)),
                    Some(cache),
                )
            })
        })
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
