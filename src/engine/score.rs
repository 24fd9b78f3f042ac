//! The scale of scores, always for the side to move.

use crate::Wdl;

pub(super) const MAX_PLY: usize = 160;
/// A finished game that is won. Each ply on the way takes 1 off.
pub(super) const WIN: i32 = 30_000;
/// A win that a table or a proof vouches for, whose end is not in sight.
pub(super) const KNOWN_WIN: i32 = 20_000;
/// Scores beyond this are wins and not guesses.
pub(super) const DECIDED: i32 = KNOWN_WIN - 1000;

/// A result `plies` from the root, where a win at the root itself is worth `win`.
pub(super) fn of_result(wdl: Wdl, win: i32, plies: usize) -> i32 {
    match wdl {
        Wdl::Win => win - plies as i32,
        Wdl::Loss => plies as i32 - win,
        _ => 0,
    }
}

/// The score as counted from `plies` further down the line.
pub(super) fn shifted(score: i32, plies: i32) -> i32 {
    if score.abs() > DECIDED { score + score.signum() * plies } else { score }
}

/// The score as UCI writes it.
pub(super) fn spell(score: i32) -> String {
    if score.abs() <= KNOWN_WIN {
        return format!("score cp {score}");
    }
    // A winner's last man is taken on an even ply, so both parities occur for both sides.
    format!("score mate {}", score.signum() * ((WIN - score.abs() + 1) / 2))
}
