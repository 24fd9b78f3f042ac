//! Tunes constants by simultaneous perturbation (Spall's SPSA).
//!
//! Each step moves every constant up or down at random for one contestant, and the other way for its
//! rival. All of them then take a small step toward the winner's.

use std::ops::Range;
use std::sync::Mutex;

use fastrand::Rng;

use super::contestant::Contestant;
use super::trial::{Trial, for_each_job};
use crate::constants::{Constant, Constants};
use crate::search::{Heuristics, SolveError};

/// A constant is tried this share of its range to either side.
const NUDGE: f32 = 0.125;
/// A step is this share of a nudge for each unit of gain, at the start. It falls to a fifth of that.
const RATE: f32 = 0.08;
const LAST_RATE_SHARE: f32 = 0.2;

/// Moves each constant by so many nudges, times its sign.
fn nudged(mut constants: Constants, signs: &[(&Constant, f32)], nudges: f32) -> Constants {
    for &(&Constant { least, most, value, .. }, sign) in signs {
        let value = value(&mut constants);
        *value = (*value + sign * nudges * NUDGE * (most - least)).clamp(least, most);
    }
    constants
}

/// The steps of SPSA. `gain` tells by how much the first constants beat the second on a job.
pub(super) fn descend(
    start: Constants,
    tuned: &[&Constant],
    jobs: Range<u64>,
    gain: impl Fn([&Constants; 2], u64) -> Result<f64, SolveError> + Sync,
    hear: impl Fn(u64, Constants) + Sync,
) -> Result<Constants, SolveError> {
    let state = Mutex::new((0, start));
    let lock = || state.lock().expect("no thread has panicked");
    for_each_job(jobs.clone(), |job| {
        let mut rng = Rng::with_seed(!job);
        let signs =
            Vec::from_iter(tuned.iter().map(|&row| (row, if rng.bool() { 1.0 } else { -1.0 })));
        let middle = lock().1;
        let [up, down] = [1.0, -1.0].map(|nudges| nudged(middle, &signs, nudges));
        let gain = gain([&up, &down], job)? as f32;
        let (steps, constants) = &mut *lock();
        let done = *steps as f32 / (jobs.end - jobs.start) as f32;
        let rate = RATE * (1.0 - done * (1.0 - LAST_RATE_SHARE));
        (*steps, *constants) = (*steps + 1, nudged(*constants, &signs, rate * gain));
        hear(*steps, *constants);
        Ok(true)
    })?;
    Ok(lock().1)
}

/// Tunes some of a contestant's constants, with a step for each job. `hear` gets the number of steps so
/// far, and the constants.
pub fn tune(
    trial: Trial,
    start: &Contestant,
    tuned: &[&Constant],
    jobs: Range<u64>,
    hear: impl Fn(u64, Constants) + Sync,
) -> Result<Constants, SolveError> {
    let gain = |rivals: [&Constants; 2], job| {
        let [up, down] = rivals.map(|constants| Contestant {
            heuristics: Heuristics { constants, ..start.heuristics },
            ..*start
        });
        trial.run([&up, &down], job)
    };
    descend(*start.heuristics.constants, tuned, jobs, gain, hear)
}
