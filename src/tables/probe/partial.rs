//! What can be said of a position when DTZ files may be missing.

use antitb_rules::{Category, Move, Position, Wdl};

use super::tablebase::Tablebase;
use crate::error::Error;

/// A value in which `None` stands for what cannot be known without a DTZ file.
#[derive(Clone, Copy, Debug)]
pub struct PartialValue {
    /// The result at the position's own clock.
    pub category: Option<Category>,
    /// The result at clock 0.
    pub wdl: Wdl,
    /// The exact distance.
    pub dtz: Option<i32>,
}

#[doc(hidden)]
impl Tablebase {
    /// As much as the files that are there can tell.
    pub fn partial_value(&self, position: &Position) -> Result<PartialValue, Error> {
        match self.value(position) {
            Ok(value) => {
                let category = Some(value.category(position.clock()));
                Ok(PartialValue { category, wdl: value.wdl, dtz: Some(value.dtz) })
            }
            Err(error) if error.lacks_only_distances() => {
                let wdl = self.wdl(position)?;
                let clock_matters = position.clock() > 0 && matches!(wdl, Wdl::Win | Wdl::Loss);
                Ok(PartialValue { category: (!clock_matters).then_some(wdl), wdl, dtz: None })
            }
            Err(error) => Err(error),
        }
    }

    /// Every move with the opponent's value after it, best first by result. Among winning moves,
    /// those sure to make progress come first; among losing moves, last.
    pub fn partly_ranked_moves(
        &self,
        position: &Position,
    ) -> Result<Vec<(Move, PartialValue)>, Error> {
        let judge = |m| Ok((m, self.partial_value(&position.after(m))?));
        let mut moves =
            position.moves().into_iter().map(judge).collect::<Result<Vec<_>, Error>>()?;
        moves.sort_by_key(|&(m, PartialValue { category, wdl, dtz })| {
            // A win that the clock may spoil ranks between a sure one and a cursed one.
            let unsure = 2 * wdl as i32 - (wdl as i32).signum();
            let result = category.map_or(unsure, |category| 2 * category as i32);
            let is_progress = position.is_zeroing(m) || dtz == Some(0);
            (result, wdl, is_progress == (wdl > Wdl::Draw), dtz.map(|dtz| -dtz), m)
        });
        Ok(moves)
    }
}
