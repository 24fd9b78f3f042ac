//! Checks random positions of a table, in little memory.

use antitb_rules::Material;
use rayon::prelude::*;

use super::classes::Classes;
use super::recompute::{Findings, Recomputer};
use super::stop::Stop;

/// Positions in one parallel task. Each task has its own seed, so any number of threads checks the
/// same positions.
const RUN: u64 = 64;

pub(super) fn check(
    recomputer: &Recomputer<'_>,
    material: Material,
    count: u64,
) -> Result<Findings, Stop> {
    let classes = Classes::new(material);
    let seed = u64::from(crc32fast::hash(material.to_string().as_bytes())) << 32;
    let check_run = |mut findings, run: u64| {
        let mut rng = fastrand::Rng::with_seed(seed ^ run);
        for _ in 0..RUN.min(count - run * RUN) {
            recomputer.probe(&classes.theirs(&classes.random(&mut rng)), &mut findings)?;
        }
        Ok(findings)
    };
    (0..count.div_ceil(RUN))
        .into_par_iter()
        .try_fold(Findings::default, check_run)
        .try_reduce(Findings::default, |a, b| Ok(a.join(b)))
}
