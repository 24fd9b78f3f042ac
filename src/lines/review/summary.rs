//! What many reviews add up to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use antitb_rules::Position;

use super::Review;
use crate::san;

/// Antichess openings have few names, and most are settled by the first two plies.
const OPENING_PLIES: usize = 2;

/// A game's first moves, if it starts as games do.
pub fn opening(review: &Review) -> Option<String> {
    let start = review.plies.first().map(|ply| ply.from).filter(|&from| from == Position::START)?;
    let moves = Vec::from_iter(review.plies.iter().take(OPENING_PLIES).map(|ply| ply.mv));
    Some(san::write_line(&start, &moves))
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub games: u64,
    pub mistakes: u64,
    pub wins_missed: u64,
    /// Those of them after which a worse outcome is proved.
    pub wins_thrown_away: u64,
}

#[derive(Default)]
pub struct Summary {
    pub all: Counts,
    by_opening: BTreeMap<String, Counts>,
}

impl Summary {
    pub fn add(&mut self, review: &Review) {
        let own = opening(review).map(|opening| self.by_opening.entry(opening).or_default());
        for counts in own.into_iter().chain([&mut self.all]) {
            counts.games += 1;
            for ply in &review.plies {
                counts.mistakes += u64::from(ply.better.is_some());
                counts.wins_missed += u64::from(ply.misses_win());
                counts.wins_thrown_away +=
                    u64::from(ply.misses_win() && ply.after.outcome.is_some());
            }
        }
    }

    /// The openings after which wins were missed, from the most.
    pub fn wasteful_openings(&self) -> Vec<(&str, Counts)> {
        let wasteful = self.by_opening.iter().filter(|(_, counts)| counts.wins_missed > 0);
        let mut openings = Vec::from_iter(wasteful.map(|(name, &counts)| (name.as_str(), counts)));
        openings.sort_by_key(|(_, counts)| Reverse(counts.wins_missed));
        openings
    }
}
