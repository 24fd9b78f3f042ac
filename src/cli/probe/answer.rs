//! What `probe` knows of a position, in the shape of its JSON.

use std::fmt::Display;

use antitb_lines::san;
use antitb_rules::{Category, Move, Position, Value, Wdl};
use antitb_tables::{Error, PartialValue, Tablebase};
use serde::{Serialize, Serializer};

#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) moves: bool,
    pub(crate) best_line: bool,
}

#[derive(Serialize)]
pub(crate) struct Answer {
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

/// `None` stands for what cannot be known without a DTZ or DTW file.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Verdict {
    #[serde(serialize_with = "as_name")]
    pub(super) category: Option<Category>,
    #[serde(serialize_with = "as_number")]
    pub(super) wdl: Wdl,
    pub(super) dtz: Option<i32>,
    pub(super) dtw: Option<i32>,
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

impl Verdict {
    fn exact(value: Value, category: Category, dtw: Option<i32>) -> Verdict {
        Verdict { category: Some(category), wdl: value.wdl, dtz: Some(value.dtz), dtw }
    }

    fn partial(PartialValue { category, wdl, dtz }: PartialValue) -> Verdict {
        Verdict { category, wdl, dtz, dtw: None }
    }
}

impl Answer {
    fn new(tables: &Tablebase, position: &Position, verdict: Verdict) -> Answer {
        let is_over = position.outcome(tables.rules()).is_some();
        Answer { position: *position, verdict, moves: None, best_line: None, is_over }
    }

    pub(crate) fn exact(
        tables: &Tablebase,
        position: &Position,
        request: Request,
    ) -> Result<Answer, Error> {
        let value = tables.value(position)?;
        let verdict =
            Verdict::exact(value, value.category(position.clock()), tables.dtw(position)?);
        let mut answer = Answer::new(tables, position, verdict);
        if request.moves {
            let ranked = tables.ranked_moves(position)?.into_iter();
            let verdicts = ranked.map(|m| (m.mv, Verdict::exact(m.value, m.category, m.dtw)));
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

    pub(super) fn without_distances(
        tables: &Tablebase,
        position: &Position,
        request: Request,
    ) -> Result<Answer, Error> {
        let verdict = Verdict {
            dtw: tables.dtw(position)?,
            ..Verdict::partial(tables.partial_value(position)?)
        };
        let mut answer = Answer::new(tables, position, verdict);
        if request.moves {
            let ranked = tables.partly_ranked_moves(position)?.into_iter();
            answer.moves = Some(choices(position, ranked.map(|(m, v)| (m, Verdict::partial(v)))));
        }
        Ok(answer)
    }
}

fn choices(position: &Position, verdicts: impl Iterator<Item = (Move, Verdict)>) -> Vec<Choice> {
    let choice = |(uci, verdict)| Choice {
        name: NamedMove { uci, san: san::write(position, uci) },
        zeroing: position.is_zeroing(uci),
        verdict,
    };
    verdicts.map(choice).collect()
}
