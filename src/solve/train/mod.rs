//! Trains the network on games against itself.
//!
//! Each round plays some games with the current weights, and meanwhile fits them to the samples of
//! earlier games.

mod fit;
mod games;
mod gradient;
mod sample;
#[cfg(test)]
mod tests;
mod window;

use antitb_tables::Tablebase;
use rayon::prelude::*;

pub use self::fit::{BATCH, Learner};
pub use self::gradient::Losses;
use self::sample::Sample;
pub use self::window::Window;
use crate::search::{SolveError, Tree};

/// The games of a round.
const GAMES: u32 = 256;
/// No game has needed a quarter of this.
const TREE_BYTES: usize = 64 << 20;
const RATE: f32 = 0.0008;
/// The rate falls to this share over the second half of a run, which leaves less of the steps' noise.
const LAST_RATE_SHARE: f32 = 0.05;
/// A trained network would learn fewer samples by heart, and get worse.
const ENOUGH_SAMPLES: f32 = 8e6;

/// Fits `passes` samples for each that the games make. After each round, `report` hears its number,
/// and the losses on samples that the learner has yet to see.
pub fn train(
    learner: &mut Learner,
    window: &mut Window,
    tables: &Tablebase,
    (rounds, passes): (u64, usize),
    mut report: impl FnMut(&mut Learner, &Window, u64, Losses) -> Result<(), SolveError>,
) -> Result<(), SolveError> {
    let (mut seeds, mut newest) = (fastrand::Rng::new(), 0);
    for round in 0..rounds {
        let (network, first) = (learner.network(), seeds.u64(..) / 2);
        let play = || {
            let games = (0..GAMES).into_par_iter().with_min_len(8).map_init(
                || Tree::new(TREE_BYTES),
                |tree, game| match tree {
                    Ok(tree) => games::play(&network, tables, tree, first + u64::from(game)),
                    Err(cause) => Err(SolveError::Memory(cause.kind().into())),
                },
            );
            games.collect::<Result<Vec<_>, _>>()
        };
        let left = 1.0 - round as f32 / rounds as f32;
        let caution = (window.len() as f32 / ENOUGH_SAMPLES).min(1.0);
        let caution = if learner.is_new() { caution.max(0.2) } else { caution * caution };
        let rate = RATE * caution * (2.0 * left).clamp(LAST_RATE_SHARE, 1.0);
        let fit = || (0..passes * newest / BATCH).for_each(|_| learner.fit(window, rate));
        let fresh: Vec<Sample> = rayon::join(fit, play).1?.into_iter().flatten().collect();
        newest = fresh.len();
        window.extend(&fresh)?;
        let losses = learner.test(&fresh[..newest / 8]);
        report(learner, window, round + 1, losses)?;
    }
    Ok(())
}
