//! Corrects the network's guesses by tables that the search does not otherwise use. So the network
//! learns exact results for the endings just above its users' tables.

use antitb_rules::{Position, Wdl};

use crate::endings::Endings;
use crate::network::{Guess, MAX_SIZE};

/// Few wins take so long that an earlier clock would spoil them.
const LAST_SAFE_CLOCK: u32 = 50;
/// A win that the network has not seen counts as having a proof of this size.
const UNSEEN_WIN_SIZE: f32 = 1e9;

/// A table that is missing or damaged gives none.
pub(super) fn result(endings: &Endings, position: &Position) -> Option<Wdl> {
    let is_known = endings.may_have(position) && position.clock() <= LAST_SAFE_CLOCK;
    is_known.then(|| endings.tables.wdl(position).ok())?
}

pub(super) fn correct(endings: &Endings, position: &Position, guess: Guess) -> Guess {
    let [own, other] = guess.sizes.map(|size| size.min(UNSEEN_WIN_SIZE));
    let [own_hold, other_hold] = guess.holds;
    match result(endings, position) {
        Some(Wdl::Win) => {
            Guess { sizes: [own, MAX_SIZE], holds: [own_hold, MAX_SIZE], result: 1.0, draws: 0.0 }
        }
        Some(Wdl::Loss) => Guess {
            sizes: [MAX_SIZE, other],
            holds: [MAX_SIZE, other_hold],
            result: -1.0,
            draws: 0.0,
        },
        Some(_) => Guess { sizes: [MAX_SIZE; 2], result: 0.0, draws: 1.0, ..guess },
        None => guess,
    }
}
