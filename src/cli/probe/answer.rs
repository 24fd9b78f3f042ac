//! What `probe` knows of a position, in the shape of its JSON.

use std::fmt::Display;

use serde::{Serialize, Serializer};

use crate::san::{self, Namer};
use crate::{Category, Error, Move, Position, Tablebase, Value, Wdl};

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) moves: bool,
    pub(super) best_line: bool,
}

#[derive(Serialize)]
pub(super) struct Answer {
    #[serde(rename = "fen", serialize_with = "as_text")]
    pub(super) position: Position,
    #[serde(flatten)]
    pub(super) verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) moves: Option<Vec<Choice>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) best_line: Option<Vec<NamedMove>>,
    #[serde(skip)]
    pub(super) is_over: bool,
}

/// `None` stands for what cannot be known without a DTZ file.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Verdict {
    #[serde(serialize_with = "as_name")]
    pub(super) category: Option<Category>,
    #[serde(serialize_with = "as_number")]
    pub(super) wdl: Wdl,
    pub(super) dtz: Option<i32>,
}

#[derive(Serialize)]
pub(super) struct NamedMove {
    #[serde(serialize_with = "as_text")]
    pub(super) uci: Move,
    pub(super) san: String,
}

#[derive(Serialize)]
pub(super) struct Choice {
    #[serde(flatten)]
    pub(super) name: NamedMove,
    pub(super) zeroing: bool,
    /// The opponent's, after the move.
    #[serde(flatten)]
    pub(super) verdict: Verdict,
}

fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&value.to_string())
}

fn as_name<S: Serializer>(category: &Option<Category>, serializer: S) -> Result<S::Ok, S::Error> {
    category.map(Category::name).serialize(serializer)
}

fn as_number<S: Serializer>(wdl: &Wdl, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_i8(*wdl as i8)
}

pub(super) fn lacks_only_distances(error: &Error) -> bool {
    matches!(error, Error::Missing(file) if file.path.extension().is_some_and(|end| end == "dtz"))
}

impl Verdict {
    fn exact(value: Value, category: Category) -> Verdict {
        Verdict { category: Some(category), wdl: value.wdl, dtz: Some(value.dtz) }
    }

    /// As much as the files that are there can tell.
    fn best_known(tables: &Tablebase, position: &Position) -> Result<Verdict, Error> {
        match tables.value(position) {
            Ok(value) => Ok(Verdict::exact(value, value.category(position.clock()))),
            Err(error) if lacks_only_distances(&error) => {
                let wdl = tables.wdl(position)?;
                let clock_matters = position.clock() > 0 && matches!(wdl, Wdl::Win | Wdl::Loss);
                Ok(Verdict { category: (!clock_matters).then_some(wdl), wdl, dtz: None })
            }
            Err(error) => Err(error),
        }
    }
}

impl Answer {
    fn new(tables: &Tablebase, position: &Position, verdict: Verdict) -> Answer {
        let is_over = position.outcome(tables.rules()).is_some();
        Answer { position: *position, verdict, moves: None, best_line: None, is_over }
    }

    pub(super) fn exact(
        tables: &Tablebase,
        position: &Position,
        request: Request,
    ) -> Result<Answer, Error> {
        let value = tables.value(position)?;
        let verdict = Verdict::exact(value, value.category(position.clock()));
        let mut answer = Answer::new(tables, position, verdict);
        if request.moves {
            let ranked = tables.ranked_moves(position)?.into_iter();
            let verdicts = ranked.map(|m| (m.mv, Verdict::exact(m.value, m.category)));
            answer.moves = Some(choices(position, verdicts));
        }
        if request.best_line {
            let mut at = *position;
            let name = |uci| {
                let san = san::write(&at, uci);
                at = at.after(uci);
                NamedMove { uci, san }
            };
            answer.best_line = Some(tables.best_line(position)?.into_iter().map(name).collect());
        }
        Ok(answer)
    }

    /// Ranks the moves by result. Among winning moves, those sure to make progress come first;
    /// among losing moves, last.
    pub(super) fn without_distances(
        tables: &Tablebase,
        position: &Position,
        request: Request,
    ) -> Result<Answer, Error> {
        let mut answer = Answer::new(tables, position, Verdict::best_known(tables, position)?);
        if request.moves {
            let judge = |m| Ok((m, Verdict::best_known(tables, &position.after(m))?));
            let mut verdicts =
                position.moves().into_iter().map(judge).collect::<Result<Vec<_>, Error>>()?;
            verdicts.sort_by_key(|&(m, Verdict { category, wdl, dtz })| {
                // A win that the clock may spoil ranks between a sure one and a cursed one.
                let unsure = 2 * wdl as i32 - (wdl as i32).signum();
                let result = category.map_or(unsure, |category| 2 * category as i32);
                let is_progress = position.is_zeroing(m) || dtz == Some(0);
                (result, wdl, is_progress == (wdl > Wdl::Draw), dtz.map(|dtz| -dtz), m)
            });
            answer.moves = Some(choices(position, verdicts.into_iter()));
        }
        Ok(answer)
    }
}

fn choices(position: &Position, verdicts: impl Iterator<Item = (Move, Verdict)>) -> Vec<Choice> {
    let namer = Namer::new(position);
    let choice = |(uci, verdict)| Choice {
        name: NamedMove { uci, san: namer.name(uci) },
        zeroing: position.is_zeroing(uci),
        verdict,
    };
    verdicts.map(choice).collect()
}
