//! Longest wins in JSON, as the explorer and `antitb stats` both give them.

use antitb_rules::{CLOCK_LIMIT, Position};
use antitb_tables::RealWin;
use serde_json::{Value, json};

/// A win that the fifty-move rule may draw.
pub fn longest_win((position, dtz): (Position, u32)) -> Value {
    json!({ "fen": position.to_string(), "dtz": dtz, "cursed": dtz > CLOCK_LIMIT })
}

/// A win within that rule.
pub fn longest_real_win(win: RealWin) -> Value {
    json!({ "fen": win.position.map(|position| position.to_string()), "dtz": win.dtz })
}

/// The win that takes longest to the end of the game, whatever that rule says.
pub fn deepest_win((position, dtw): (Position, u32)) -> Value {
    json!({ "fen": position.to_string(), "dtw": dtw })
}
