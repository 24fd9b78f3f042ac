//! The scale of scores, always for the side to move.

use antitb_rules::Wdl;

pub const MAX_PLY: usize = 160;
/// A finished game that is won. Each ply on the way takes 1 off.
pub const WIN: i32 = 30_000;
/// A win that a table or a proof vouches for, whose end is not in sight.
pub const KNOWN_WIN: i32 = 20_000;
/// Scores beyond this are wins and not guesses.
pub const DECIDED: i32 = KNOWN_WIN - 1000;

/// A result `plies` from the root, where a win at the root itself is worth `win`.
pub fn of_result(wdl: Wdl, win: i32, plies: usize) -> i32 {
    match wdl {
        Wdl::Win => win - plies as i32,
        Wdl::Loss => plies as i32 - win,
        _ => 0,
    }
}

/// The score as counted from `plies` further down the line.
pub fn shifted(score: i32, plies: i32) -> i32 {
    if score.abs() > DECIDED { score + score.signum() * plies } else { score }
}
