//! A position and its moves, with whatever the tables at hand know of them.
//!
//! Unlike a probe, this goes on where a table is missing.

use antitb_lines::san;
use antitb_rules::{CLOCK_LIMIT, Category, Color, Material, Move, Position, Role, Value, Wdl};
use antitb_tables::{Error, Tablebase};

/// One position, for its side to move.
pub(super) struct Verdict {
    pub(super) position: Position,
    /// The result, if the game is over.
    pub(super) outcome: Option<Wdl>,
    /// Lichess declares it drawn, whatever the tables say.
    pub(super) is_dead: bool,
    pub(super) value: Option<Value>,
    /// The depth to win, if the tables have it.
    pub(super) dtw: Option<i32>,
    /// The table for want of which there is no value.
    pub(super) missing: Option<Material>,
}

impl Verdict {
    pub(super) fn new(tables: &Tablebase, position: Position) -> Result<Verdict, Error> {
        let outcome = position.outcome(tables.rules());
        let is_dead = position.is_dead(tables.rules());
        let (value, missing) = match tables.value(&position) {
            Ok(value) => (Some(value), None),
            Err(Error::Missing(_) | Error::TooManyMen { .. })
                if is_dead && position.role(Role::Pawn) == 0 =>
            {
                (Some(Value::from_dtz(0)), None)
            }
            Err(Error::Missing(file)) => (None, Some(file.material)),
            Err(Error::TooManyMen { .. }) => (None, None),
            Err(error) => return Err(error),
        };
        Ok(Verdict { position, outcome, is_dead, value, dtw: tables.dtw(&position)?, missing })
    }

    pub(super) fn category(&self) -> Option<Category> {
        self.value.map(|value| value.category(self.position.clock()))
    }

    /// The tables ignore dead positions with pawns, and the page shows a game as lichess would rule it.
    pub(super) fn in_a_game(&self, by_tables: Option<Category>) -> Option<Category> {
        if self.is_dead && self.outcome.is_none() { Some(Wdl::Draw) } else { by_tables }
    }

    pub(super) fn dtz(&self) -> Option<i32> {
        self.value.map(|value| value.dtz)
    }

    /// The game is over, though both sides have men.
    pub(super) fn is_stalemate(&self) -> bool {
        self.outcome.is_some() && Color::ALL.iter().all(|&color| self.position.side(color) != 0)
    }
}

/// A legal move.
pub(super) struct Choice {
    pub(super) mv: Move,
    pub(super) san: String,
    pub(super) zeroing: bool,
    pub(super) captured: Option<Role>,
    pub(super) after: Verdict,
    /// For the opponent. Once the clock has run out, no move brings back a win.
    pub(super) category: Option<Category>,
}

impl Choice {
    /// The distance that the move scores for the side that plays it.
    pub(super) fn score(&self) -> Option<i32> {
        self.after.value.map(|value| value.score_of_move(self.zeroing))
    }
}

pub(super) struct Values {
    pub(super) root: Verdict,
    pub(super) choices: Vec<Choice>,
}

impl Values {
    pub(super) fn new(tables: &Tablebase, position: Position) -> Result<Values, Error> {
        let (moves, them) = (position.legal_moves(), position.side(!position.turn()));
        let mut choices = Vec::with_capacity(moves.len());
        for &mv in moves.iter().filter(|_| them != 0) {
            let after = Verdict::new(tables, position.after(mv))?;
            let taken = antitb_rules::squares(them & !after.position.side(!position.turn())).next();
            let category = after.category().map(|category| match category {
                Wdl::Win if position.clock() >= CLOCK_LIMIT => Wdl::CursedWin,
                Wdl::Loss if position.clock() >= CLOCK_LIMIT => Wdl::BlessedLoss,
                category => category,
            });
            choices.push(Choice {
                mv,
                san: mark_ending(san::write(&position, mv), after.outcome),
                zeroing: position.is_zeroing(mv),
                captured: taken.map(|square| position.role_at(square)),
                after,
                category,
            });
        }
        let root = match value_by_moves(&choices) {
            Some(value) if !position.is_dead(tables.rules()) => Verdict {
                position,
                outcome: None,
                is_dead: false,
                value: Some(value),
                dtw: tables.dtw(&position)?,
                missing: None,
            },
            _ => Verdict::new(tables, position)?,
        };
        Ok(Values { root, choices })
    }

    /// One winning move settles the result, even where the distance is unknown.
    pub(super) fn category(&self) -> Option<Category> {
        let wins = || self.choices.iter().any(|choice| choice.category == Some(Wdl::Loss));
        self.root.category().or_else(|| wins().then_some(Wdl::Win))
    }
}

/// The best score, if no unknown move could beat it.
fn value_by_moves(choices: &[Choice]) -> Option<Value> {
    let scores = || choices.iter().map(Choice::score);
    let best = scores().flatten().max_by_key(|&score| Value::preference(score))?;
    (best == 1 || scores().all(|score| score.is_some())).then(|| Value::from_dtz(best))
}

/// Lichess writes `#` after a move that decides the game, for whichever side.
pub(super) fn mark_ending(mut san: String, outcome: Option<Wdl>) -> String {
    if outcome.is_some_and(|outcome| outcome != Wdl::Draw) {
        san.push('#');
    }
    san
}

/// The name of a result that may be unknown.
pub(super) fn name(category: Option<Category>) -> &'static str {
    category.map_or("unknown", Wdl::name)
}
