use antitb_generate::testing::tables;
use antitb_proof::testing::publish;
use antitb_proof::write::{Journal, Resolver};
use antitb_rules::testing::{line, random_position};
use antitb_rules::{Color, Line, Material};
use antitb_verify::proof::ProofChecker;

use super::*;
use crate::constants::{Constants, Group};
use crate::prove::{ProofStatus, Solver};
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

/// The positions in a proof of a line before and after trimming, if one is found. The second has passed
/// the checker, and starts with the same move.
fn trimmed_sizes(line: &Line, winner: Color) -> Option<[u64; 2]> {
    let (tables, folder) = (tables(2), tempfile::tempdir().unwrap());
    let solver = Solver::new(tables).max_nodes(20_000);
    let ProofStatus::Proved(top) = solver.solve(line, winner).unwrap().verdict else { return None };
    let old = publish(line, &top, &solver.resolver(None));
    let journal = &Journal::open(&folder.path().join("journal")).unwrap();
    let resolver = Resolver::of(&old);
    let trim = Trim { tables, resolver, journal, effort: 10, memory: 1 << 20, report: &|_| () };
    let top = trim.root(line, old.top(&old.roots()[0]).unwrap()).unwrap();
    let new = publish(line, &top, &solver.resolver(Some(journal)));
    ProofChecker::new(&new, tables).check(&new.roots()[0]).unwrap();
    assert_eq!(new.winning_move(&line.end()), old.winning_move(&line.end()));
    Some([old.positions(), new.positions()])
}

#[test]
fn trimming_makes_the_proofs_of_openings_smaller() {
    let sizes = ["e2e4", "d2d4", "d2d3", "e2e4 b7b5 f1b5 g8f6"]
        .map(|moves| trimmed_sizes(&line("", moves), Color::Black).unwrap());
    let [old, new] = [0, 1].map(|at| sizes.iter().map(|sizes| sizes[at]).sum::<u64>());
    assert!(new < old, "{sizes:?}");
}

#[test]
fn a_trimmed_ending_still_wins_in_time() {
    let (mut rng, materials) = (fastrand::Rng::with_seed(1), Material::all(6));
    let sizes = (0..150).filter_map(|_| {
        let start = random_position(*rng.choice(&materials).unwrap(), &mut rng);
        let line = Line { start: start.with_clock(rng.u32(85..100)), moves: Vec::new() };
        trimmed_sizes(&line, start.turn())
    });
    assert!(sizes.filter(|[old, new]| new < old).count() > 3);
}
