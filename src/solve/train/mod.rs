//! Trains the network on games against itself, and on the proofs that those games come to.
//!
//! Each round plays some games with the current weights, and meanwhile fits them to the samples of
//! earlier games.

mod fit;
mod games;
mod gradient;
mod proofs;
mod sample;
mod teacher;
#[cfg(test)]
mod tests;
mod window;

use std::ops::Range;

use antitb_tables::Tablebase;
use fastrand::Rng;
use rayon::prelude::*;

pub use self::fit::{BATCH, Learner};
pub use self::games::TABLE_MEN;
pub use self::gradient::Losses;
use self::proofs::Claim;
use self::sample::Sample;
pub use self::window::Window;
use crate::endings::Endings;
use crate::search::{Heuristics, SolveError, Tree};

/// The games of a round.
const GAMES: u32 = 512;
/// The solver works on each claim in a position of one game in so many, if that has any for it.
const GAMES_PER_PROOF: [(Claim, u32); 2] = [(Claim::Win, 12), (Claim::Hold, 4)];
/// No game has needed a quarter of this.
const TREE_BYTES: usize = 64 << 20;
/// The losses are measured on one new sample in so many.
const SAMPLES_PER_TEST: usize = 16;
const RATE: f32 = 0.0008;
/// The rate falls to this share over the second half of a run, which leaves less of the steps' noise.
const LAST_RATE_SHARE: f32 = 0.05;
/// A trained network would learn fewer samples by heart and get worse, so it takes fewer and shorter steps.
const ENOUGH_SAMPLES: f32 = 8e6;

/// The samples of one game, and of the proofs that it may come to.
fn samples(
    heuristics: Heuristics,
    endings: Endings,
    tree: &mut Tree,
    seed: u64,
) -> Result<Vec<Sample>, SolveError> {
    let rng = &mut Rng::with_seed(seed);
    let mut record = games::play(heuristics, endings, tree, rng)?;
    for (claim, games) in GAMES_PER_PROOF {
        if rng.u32(..games) == 0
            && let Some(job) = rng.choice(claim.jobs(&record.open))
        {
            record.samples.extend(proofs::prove(heuristics, endings, tree, (claim, job), rng)?);
        }
    }
    Ok(record.samples)
}

/// Does the `rounds` that are left of a run, and fits `passes` samples for each that the games make.
/// After each round, `report` hears its number, and the losses on samples that the learner has yet to see.
pub fn train(
    learner: &mut Learner,
    window: &mut Window,
    tables: &Tablebase,
    (rounds, passes): (Range<u64>, usize),
    mut report: impl FnMut(&mut Learner, &Window, u64, Losses) -> Result<(), SolveError>,
) -> Result<(), SolveError> {
    let (endings, mut seeds, mut newest) = (Endings::new(tables), Rng::new(), 0);
    for round in rounds.clone() {
        let (network, first) = (learner.network(), seeds.u64(..) / 2);
        let heuristics = Heuristics { network: &network, ..Heuristics::default() };
        let play = || {
            let games = (0..GAMES).into_par_iter().with_min_len(32).map_init(
                || Tree::new(TREE_BYTES),
                |tree, game| match tree {
                    Ok(tree) => samples(heuristics, endings, tree, first + u64::from(game)),
                    Err(cause) => Err(SolveError::Memory(cause.kind().into())),
                },
            );
            games.collect::<Result<Vec<_>, _>>()
        };
        let left = 1.0 - round as f32 / rounds.end as f32;
        let caution = (window.len() as f32 / ENOUGH_SAMPLES).min(1.0);
        let caution = if learner.is_new() { caution.max(0.2) } else { caution };
        let rate = RATE * caution * (2.0 * left).clamp(LAST_RATE_SHARE, 1.0);
        let steps = (caution * (passes * newest / BATCH) as f32).ceil() as usize;
        let fit = || (0..steps).for_each(|_| learner.fit(window, rate));
        let fresh: Vec<Sample> = rayon::join(fit, play).1?.into_iter().flatten().collect();
        newest = fresh.len();
        window.extend(&fresh)?;
        let losses = learner.test(&fresh[..newest / SAMPLES_PER_TEST]);
        report(learner, window, round + 1, losses)?;
    }
    Ok(())
}
