//! Trains the network on games against itself.
//!
//! Each round plays some games with the current weights, and then fits them to the newest samples.

mod fit;
mod games;
mod search;

use antitb_tables::{Error, Tablebase};
use rayon::prelude::*;

use crate::network::Network;
pub use fit::Learner;

const GAMES_PER_ROUND: u64 = 128;
/// How often a sample is learnt from, on average.
const PASSES: usize = 6;
/// The samples that are kept, at most. They are never more than the newer half of all.
const MAX_SAMPLES: usize = 12_000_000;
const FIRST_RATE: f32 = 0.0015;
const LAST_RATE: f32 = 0.00003;

/// After each round, `report` gets its number, the samples so far and the error of the costs.
pub fn train(
    mut learner: Learner,
    tables: &Tablebase,
    rounds: u64,
    mut report: impl FnMut(&Learner, u64, usize, f32) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut samples, mut made) = (Vec::new(), 0);
    for round in 0..rounds {
        let network = Network::new(learner.stored_weights());
        let seeds = round * GAMES_PER_ROUND..(round + 1) * GAMES_PER_ROUND;
        let games = seeds.into_par_iter().map(|seed| games::play(&network, tables, seed));
        let fresh = games.collect::<Result<Vec<_>, _>>()?.concat();
        made += fresh.len();
        samples.extend_from_slice(&fresh);
        let kept = MAX_SAMPLES.min(made / 2).max(fresh.len());
        if samples.len() > 2 * kept {
            samples.drain(..samples.len() - kept);
        }
        let newest = &samples[samples.len().saturating_sub(kept)..];
        let rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * round as f32 / rounds as f32;
        let error = learner.fit(newest, PASSES * fresh.len(), rate);
        report(&learner, round + 1, made, error.sqrt())?;
    }
    Ok(())
}
