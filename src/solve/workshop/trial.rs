//! Gives two contestants the same job, so that its luck cancels out.

use std::ops::{Range, RangeInclusive};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use antitb_rules::{Color, Position};
use fastrand::Rng;

use super::contestant::{Allowance, Contestant};
use super::openings::opening;
use super::sequential::Tally;
use crate::analysis::{Analysis, NEARLY_WON, points_for};
use crate::search::{Heuristics, SolveError};

/// All but the first two are random, so that no two trials are alike.
const OPENING_PLIES: RangeInclusive<u32> = 4..=6;
/// The built-in search picks the jobs, with so many nodes for a move.
const UMPIRE_NODES: u64 = 1500;
/// An opening is kept if White's estimate is within these.
const EVEN: Range<f32> = 0.25..0.75;
/// A proof counts as taking this share of the allowance besides, so that the quickest do not decide.
const LEAST_COST: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// Two games from one opening, with the colours exchanged. The gain is in points for each game,
    /// above a half.
    Games,
    /// One win to prove. The gain is the logarithm of how many times as quick the candidate is.
    Proofs,
}

impl Trial {
    /// What the candidate gains on the job with this number.
    pub(super) fn run(
        self,
        [candidate, base]: [&Contestant; 2],
        job: u64,
    ) -> Result<f64, SolveError> {
        let (heuristics, allowance) = (Heuristics::default(), Allowance::Nodes(UMPIRE_NODES));
        let umpire = Contestant { heuristics, allowance, varies: false, ..*base };
        let mut rng = Rng::with_seed(job);
        if self == Trial::Proofs {
            let (position, winner) = nearly_won_position(&umpire, &mut rng)?;
            // The second finds the tables warm, so they take turns.
            let (order, sign) = if job.is_multiple_of(2) {
                ([base, candidate], 1.0)
            } else {
                ([candidate, base], -1.0)
            };
            return Ok(
                sign * (cost(order[0], position, winner)? / cost(order[1], position, winner)?).ln()
            );
        }
        let start = even_opening(&umpire, &mut rng)?;
        let white_points = |sides| -> Result<f64, SolveError> {
            Ok(Contestant::play(sides, start, |_, _| true)?.map_or(0.5, |end| end.score().into()))
        };
        Ok((white_points([candidate, base])? - white_points([base, candidate])?) / 2.0)
    }
}

/// Plays games from random openings until `pick` takes something from one of their positions. It ends a
/// game by giving `Some(None)`.
fn find<T>(
    umpire: &Contestant,
    rng: &mut Rng,
    pick: impl Fn(&Position, &Analysis) -> Option<Option<T>>,
) -> Result<T, SolveError> {
    loop {
        let (plies, mut picked) = (rng.u32(OPENING_PLIES), None);
        Contestant::play([umpire; 2], opening(rng, plies), |position, analysis| {
            picked = pick(position, analysis);
            picked.is_none()
        })?;
        if let Some(found) = picked.flatten() {
            return Ok(found);
        }
    }
}

fn even_opening(umpire: &Contestant, rng: &mut Rng) -> Result<Position, SolveError> {
    find(umpire, rng, |&position, analysis| {
        Some(EVEN.contains(&analysis.score).then_some(position))
    })
}

/// The first position of a game in which a side looks like winning, with that side.
fn nearly_won_position(
    umpire: &Contestant,
    rng: &mut Rng,
) -> Result<(Position, Color), SolveError> {
    find(umpire, rng, |&position, analysis| {
        let is_ahead = |&side: &Color| points_for(side, analysis.score) >= NEARLY_WON;
        let winner = Color::ALL.into_iter().find(is_ahead)?;
        Some(analysis.outcome.is_none().then_some((position, winner)))
    })
}

/// In the unit of its allowance.
fn cost(solver: &Contestant, position: Position, winner: Color) -> Result<f64, SolveError> {
    let start = Instant::now();
    let nodes = solver.solve(position, winner)?;
    let (spent, allowed) = match solver.allowance {
        Allowance::Time(time) => (start.elapsed().as_secs_f64(), time.as_secs_f64()),
        Allowance::Nodes(most) | Allowance::Clock(most) => (nodes as f64, most as f64),
    };
    Ok(spent.min(allowed) + LEAST_COST * allowed)
}

/// Does the jobs on all threads of the pool, until one says to stop.
pub(super) fn for_each_job(
    jobs: Range<u64>,
    work: impl Fn(u64) -> Result<bool, SolveError> + Sync,
) -> Result<(), SolveError> {
    let next = AtomicU64::new(jobs.start);
    let ends = rayon::broadcast(|_| {
        let mut own =
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&job| job < jobs.end);
        let end = own.find_map(|job| work(job).map(|goes_on| (!goes_on).then_some(())).transpose());
        next.fetch_max(jobs.end, Relaxed);
        end.unwrap_or(Ok(()))
    });
    ends.into_iter().collect()
}

/// Tallies what a candidate gains over the base on some jobs. `hear` gets the tally after each, and says
/// whether to go on.
pub fn compare(
    trial: Trial,
    contestants: [&Contestant; 2],
    jobs: Range<u64>,
    hear: impl Fn(&Tally) -> bool + Sync,
) -> Result<Tally, SolveError> {
    let state = Mutex::new((Tally::default(), true));
    for_each_job(jobs, |job| {
        let gain = trial.run(contestants, job)?;
        let (tally, goes_on) = &mut *state.lock().expect("no thread has panicked");
        if *goes_on {
            tally.add(gain);
            *goes_on = hear(tally);
        }
        Ok(*goes_on)
    })?;
    Ok(state.into_inner().expect("no thread has panicked").0)
}
