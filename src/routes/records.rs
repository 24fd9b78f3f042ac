//! A table's counts and longest wins in JSON, as the explorer and `antitb stats` both give them.

use antitb_rules::{CLOCK_LIMIT, Position, Wdl};
use antitb_tables::{RealWin, SideStats, Tablebase};
use serde_json::{Value, json};

/// The win that takes longest to the end of the game, whatever the fifty-move rule says.
#[derive(Clone, Copy)]
pub struct DeepestWin {
    pub position: Position,
    pub dtw: u32,
    /// Whether that rule draws it. A probe tells, and may lack a smaller table.
    pub is_cursed: Option<bool>,
}

impl DeepestWin {
    pub fn of(tables: &Tablebase, side: &SideStats) -> Option<DeepestWin> {
        let (position, dtw) = side.dtw.as_ref()?.deepest_win?;
        let result = if side.cursed_win > 0 { tables.wdl(&position).ok() } else { Some(Wdl::Win) };
        Some(DeepestWin { position, dtw, is_cursed: result.map(|wdl| wdl == Wdl::CursedWin) })
    }
}

/// A win that the fifty-move rule may draw.
pub fn longest_win((position, dtz): (Position, u32)) -> Value {
    json!({ "fen": position.to_string(), "dtz": dtz, "cursed": dtz > CLOCK_LIMIT })
}

/// A win within that rule.
pub fn longest_real_win(win: RealWin) -> Value {
    json!({ "fen": win.position.map(|position| position.to_string()), "dtz": win.dtz })
}

pub fn deepest_win(win: DeepestWin) -> Value {
    json!({ "fen": win.position.to_string(), "dtw": win.dtw, "cursed": win.is_cursed })
}

/// One side's counts, in the order of [`Wdl::ALL`].
pub fn counts(side: &SideStats) -> [u64; 5] {
    [side.loss, side.blessed_loss, side.draw, side.cursed_win, side.win]
}
