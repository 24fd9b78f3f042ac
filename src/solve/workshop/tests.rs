use antitb_generate::testing::tables;

use super::*;
use crate::constants::{Constants, Group};
use crate::search::Heuristics;

fn contestant(allowance: Allowance) -> Contestant<'static> {
    Contestant {
        heuristics: Heuristics::default(),
        tables: tables(3),
        men: 3,
        allowance,
        varies: false,
    }
}

fn tally(trial: Trial, contestants: [&Contestant; 2], jobs: u64) -> Tally {
    compare(trial, contestants, 0..jobs, |_| true).unwrap()
}

#[test]
fn a_contestant_gains_nothing_on_any_job_against_itself() {
    for (trial, allowance) in [
        (Trial::Games, Allowance::Nodes(300)),
        (Trial::Games, Allowance::Clock(5000)),
        (Trial::Proofs, Allowance::Nodes(20_000)),
    ] {
        let tally = tally(trial, [&contestant(allowance); 2], 6);
        assert_eq!((tally.count, tally.mean()), (6, 0.0));
        assert!(tally.margin() < 1e-3);
    }
}

#[test]
fn more_nodes_win_more_games() {
    let [strong, weak] = [1500, 50].map(|nodes| contestant(Allowance::Nodes(nodes)));
    let tally = tally(Trial::Games, [&strong, &weak], 30);
    assert!(tally.mean() > tally.margin(), "{tally:?}");
}

#[test]
fn a_prover_that_spreads_its_work_evenly_is_slower() {
    let base = contestant(Allowance::Nodes(50_000));
    let constants = &Constants { prover_temperature: 50.0, ..Constants::TUNED };
    let spread = Contestant { heuristics: Heuristics { constants, ..base.heuristics }, ..base };
    let tally = tally(Trial::Proofs, [&spread, &base], 40);
    assert!(tally.mean() < -tally.margin(), "{tally:?}");
}

#[test]
fn tuning_finds_the_top_of_a_noisy_hill_and_leaves_other_constants_alone() {
    let tuned = Vec::from_iter(Constants::TABLE.iter().filter(|row| row.group == Group::Clock));
    let height =
        |at: &Constants| -((at.horizon - 22.0) / 10.0).powi(2) - (at.easy_need - 0.8).powi(2);
    let gain = |[up, down]: [&Constants; 2], job| {
        Ok(f64::from(height(up) - height(down)) + fastrand::Rng::with_seed(job).f64() - 0.5)
    };
    let found = tuning::descend(Constants::TUNED, &tuned, 0..4000, gain, |_, _| ()).unwrap();
    assert!((found.horizon - 22.0).abs() < 1.0 && (found.easy_need - 0.8).abs() < 0.1, "{found:?}");
    assert_eq!(found.trust, Constants::TUNED.trust);
}
