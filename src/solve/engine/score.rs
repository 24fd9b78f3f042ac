//! The scale of scores, always for the side to move.

use antitb_rules::Color;

use crate::analysis::{Candidate, Outcome, points_for};

/// A finished game that is won. Each ply on the way takes 1 off.
pub const WIN: i32 = 30_000;
/// A win that a table or a proof vouches for, whose end is not in sight. A table's distance to
/// zeroing comes off it.
pub const KNOWN_WIN: i32 = 20_000;

/// A win ends within `plies`. An estimate has 100 centipawns for each factor of e in its odds.
pub fn centipawns(candidate: &Candidate, plies: Option<u32>, mover: Color) -> i32 {
    let Some(Outcome::Won(winner)) = candidate.outcome else {
        let points = points_for(mover, candidate.score);
        return (100.0 * (points / (1.0 - points)).ln()).round() as i32;
    };
    let known = KNOWN_WIN - candidate.distances.dtz.unwrap_or(0).abs();
    let score = plies.map_or(known, |plies| WIN - plies as i32);
    if winner == mover { score } else { -score }
}

/// The moves to mate, for either side: a winner's last man is taken on the loser's turn.
pub fn moves_in(plies: u32) -> i32 {
    plies.div_ceil(2) as i32
}

/// The wins, draws and losses in a thousand games, from White's points and the chance of a draw.
pub fn per_mille(score: f32, draws: f32, mover: Color) -> [u32; 3] {
    let points = points_for(mover, score);
    let draws = draws.min(2.0 * points.min(1.0 - points));
    let [wins, draws] = [points - draws / 2.0, draws].map(|share| (1000.0 * share).round() as u32);
    let draws = draws.min(1000 - wins);
    [wins, draws, 1000 - wins - draws]
}
