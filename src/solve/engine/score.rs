//! The scale of scores, always for the side to move.

use antitb_rules::Wdl;

/// A finished game that is won. Each ply on the way takes 1 off.
pub const WIN: i32 = 30_000;
/// A win that a table or a proof vouches for, whose end is not in sight.
pub const KNOWN_WIN: i32 = 20_000;

/// A result `plies` from the root, where a win at the root itself is worth `win`.
pub fn of_result(wdl: Wdl, win: i32, plies: usize) -> i32 {
    match wdl {
        Wdl::Win => win - plies as i32,
        Wdl::Loss => plies as i32 - win,
        _ => 0,
    }
}

/// An expected result from -1 to 1, as centipawns: 100 for each step of the logarithm of its odds.
pub(super) fn of_guess(result: f32) -> i32 {
    (200.0 * result.clamp(-0.9999, 0.9999).atanh()) as i32
}
