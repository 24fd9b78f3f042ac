//! Shows best play from a position, and why each bad move fails.

use antitb_lines::ending::best_play;
use antitb_solve::analysis::{Outcome, Question, Scope, SolveError};
use serde_json::{Map, json};

use super::reply::{self, Refusal};
use super::request::Request;
use super::work::Work;

/// They fit on a row beside their move.
pub(super) const SHOWN_PLIES: usize = 5;
const BEST_PLIES: usize = 8;

/// `refutations` has each move that is known to lose or to spoil a win, with the best play after it.
pub(super) fn lines(Request { query, .. }: Request) -> Result<Work, Refusal> {
    let line = query.line()?;
    Ok(Work::look_up(move |app| {
        let (end, history, analyser) = (line.end(), line.history(), app.analyser());
        let question = Question {
            scope: Scope::AllMoves,
            whole_lines: false,
            ..Question::after_line(&end, &history)
        };
        let (analysis, mut lines) = (analyser.judge(&question, None)?, Map::new());
        for candidate in &analysis.moves {
            let fails = match candidate.outcome {
                Some(Outcome::Drawn) => analysis.outcome == Some(Outcome::Won(end.turn())),
                outcome => outcome == Some(Outcome::Won(!end.turn())),
            };
            if fails {
                let moves = best_play(&analyser, &line.with(candidate.mv), SHOWN_PLIES)?;
                let steps = reply::steps(&end.after(candidate.mv), &moves, analyser.rules());
                lines.insert(candidate.mv.to_string(), steps);
            }
        }
        let best = reply::steps(&end, &best_play(&analyser, &line, BEST_PLIES)?, analyser.rules());
        Ok::<_, SolveError>(json!({"best": best, "refutations": lines}))
    }))
}
