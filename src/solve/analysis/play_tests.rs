//! The judge as a player, which keeps its tree from move to move.

use std::collections::HashSet;

use antitb_generate::testing::tables;
use antitb_proof::testing::publish;
use antitb_rules::testing::line;
use antitb_rules::{Color, Line, Move, Rules};

use super::tests::shuffles;
use super::*;
use crate::prove::{ProofStatus, Solver};

fn new_cache() -> Cache {
    Cache::new(Purpose::Play, 2 << 20).unwrap()
}

fn think(
    analyser: Analyser,
    game: &Line,
    cache: &mut Cache,
    nodes: u64,
    seed: Option<u64>,
) -> Analysis {
    let (end, history) = (game.end(), game.history());
    let budget = Budget::Search(Search { nodes: Some(nodes), ..Search::until(&|_| false) });
    let question =
        Question { budget, seed, seeks_exact_length: false, ..Question::new(&end, &history) };
    analyser.judge(&question, Some(cache)).unwrap()
}

/// Asserts that the tables give each outcome that was found for a move, and returns their analysis.
fn confirm_by_tables(found: &Analysis, game: &Line) -> Analysis {
    let truth = think(Analyser::new(tables(3)), game, &mut new_cache(), 1, None);
    for m in found.moves.iter().filter(|m| m.outcome.is_some()) {
        let known = truth.moves.iter().find(|known| known.mv == m.mv).unwrap();
        assert_eq!(m.outcome, known.outcome, "{} after {game:?}", m.mv);
    }
    truth
}

fn then(game: &Line, moves: &[Move]) -> Line {
    Line { start: game.start, moves: [&game.moves, moves].concat() }
}

#[test]
fn after_the_expected_moves_a_player_still_knows_the_line_that_follows() {
    let analyser = Analyser::new(tables(0));
    for (fen, moves) in
        [("", "g2g3 b7b6"), ("", "e2e3 b7b5"), ("kk6/8/7n/8/8/N7/8/5KKK w - - 0 1", "")]
    {
        for plies in 0..4 {
            let (game, cache) =
                (line(fen, moves), &mut Cache::new(Purpose::Play, 16 << 20).unwrap());
            let expected = think(analyser, &game, cache, 5000, None).line;
            let later = then(&game, &expected[..plies]);
            let [kept, fresh] = [cache, &mut new_cache()].map(|cache| {
                let moves = think(analyser, &later, cache, 1, None).moves;
                moves.into_iter().find(|m| m.mv == expected[plies]).unwrap().line
            });
            assert!(kept.len() > fresh.len(), "{later:?}: {kept:?} against {fresh:?}");
        }
    }
}

#[test]
fn what_a_player_proves_with_its_old_tree_is_what_the_tables_say() {
    let (mut rng, mut proved) = (fastrand::Rng::with_seed(29), 0);
    for mut game in shuffles(150) {
        let cache = &mut new_cache();
        for _ in 0..12 {
            if game.end().moves().is_empty() || game.drawn_after(Rules::Lichess).is_some() {
                break;
            }
            let found = think(Analyser::new(tables(2)), &game, cache, 1500, None);
            confirm_by_tables(&found, &game);
            proved += found.moves.iter().filter(|m| m.outcome.is_some()).count();
            // The same position is asked again, a move is taken back or undone, or play goes on.
            let back = game.moves.iter().nth_back(1).map(|mv| Move::new(mv.to(), mv.from(), None));
            match rng.u32(..6) {
                0 => {}
                1 => _ = game.moves.pop(),
                2 | 3 => game.moves.extend(back.filter(|mv| game.end().moves().contains(mv))),
                _ => game.moves.push(found.moves[0].mv),
            }
        }
    }
    assert!(proved > 1000, "{proved}");
}

#[test]
fn a_tree_is_not_kept_for_a_game_that_turns_out_to_have_more_history() {
    let (analyser, mut compared) = (Analyser::new(tables(0)), 0);
    for game in shuffles(300).filter(|game| game.moves.len() >= 6) {
        let (bare, cache) = (Line { start: game.end(), moves: Vec::new() }, &mut new_cache());
        think(analyser, &bare, cache, 2000, None);
        if game.start.clock() + game.moves.len() as u32 == game.end().clock() {
            assert!(cache.trees[0].1.inheritance(&Vec::from_iter(game.positions())).is_empty());
            compared += usize::from(!cache.trees[0].1.inheritance(&[game.end()]).is_empty());
        }
    }
    assert!(compared > 5, "{compared}");
}

#[test]
fn a_player_finds_a_win_in_stored_proofs_that_begin_two_plies_later() {
    let (solver, mut game) = (Solver::new(tables(0)), line("", "e2e3 g7g6"));
    let repertoire = antitb_proof::Proof::repertoire();
    let hardest = |game: &Line| repertoire.branches(&game.end())[0].mv;
    while game.end().turn() == Color::Black || game.end().after(hardest(&game)).moves().len() == 1 {
        game.moves.push(hardest(&game));
    }
    let winning = then(&game, &[hardest(&game)]);
    let prove = |defence| {
        let line = then(&winning, &[defence]);
        let ProofStatus::Proved(top) = solver.solve(&line, Color::White).unwrap().verdict else {
            panic!()
        };
        publish(&line, &top, &solver.resolver(None))
    };
    let proofs = Vec::from_iter(winning.end().moves().into_iter().map(prove));
    let nodes = |analyser| {
        let found = think(
            analyser,
            &game,
            &mut Cache::new(Purpose::Play, 64 << 20).unwrap(),
            3_000_000,
            None,
        );
        assert_eq!(found.outcome, Some(Outcome::Won(Color::White)));
        found.effort.nodes
    };
    let [alone, helped] =
        [&[][..], &proofs].map(|proofs| nodes(Analyser::new(tables(0)).proofs(proofs)));
    assert!(2 * helped < alone, "{helped} {alone}");
}

#[test]
fn a_player_takes_from_a_stored_proof_no_win_that_the_clock_or_a_repetition_spoils() {
    let (solver, mut spoilt) = (Solver::new(tables(2)).max_nodes(20_000), 0);
    for game in shuffles(300) {
        let fresh = Line { start: game.end().with_clock(0), moves: Vec::new() };
        let prove = |winner| match solver.solve(&fresh, winner).unwrap().verdict {
            ProofStatus::Proved(top) => Some(publish(&fresh, &top, &solver.resolver(None))),
            _ => None,
        };
        let proofs = Vec::from_iter(Color::ALL.into_iter().find_map(prove));
        for game in [Line { start: game.end().with_clock(97), moves: Vec::new() }, game] {
            let analyser = Analyser::new(tables(2)).proofs(&proofs);
            let found = think(analyser, &game, &mut new_cache(), 1500, None);
            let truth = confirm_by_tables(&found, &game);
            spoilt += usize::from(!proofs.is_empty() && truth.outcome == Some(Outcome::Drawn));
        }
    }
    assert!(spoilt > 20, "{spoilt}");
}

#[test]
fn seeds_vary_the_game_but_choose_no_move_that_looks_much_worse() {
    let (analyser, mut games) = (Analyser::new(tables(0)), HashSet::new());
    for seed in 0..20 {
        let mut game = line("", "g2g3");
        for ply in 0..16 {
            let [plain, varied] = [None, Some(16 * seed + ply)]
                .map(|seed| think(analyser, &game, &mut new_cache(), 500, seed));
            let chosen = plain.moves.iter().find(|m| m.mv == varied.moves[0].mv).unwrap();
            assert!((plain.score - chosen.score).abs() < 0.1, "{game:?}");
            game.moves.push(chosen.mv);
        }
        games.insert(game.moves);
    }
    assert!(games.len() >= 5, "{}", games.len());
}

#[test]
fn a_close_choice_needs_more_than_the_usual_time_and_a_forced_move_none() {
    let need = |fen, moves| {
        think(Analyser::new(tables(0)), &line(fen, moves), &mut new_cache(), 3000, None).effort.need
    };
    // Each move has its mirror image.
    assert!(need("k6k/8/8/8/8/8/8/K6K w - - 0 1", "") > 1.0);
    assert_eq!(need("", "e2e3 b7b5"), 0.0);
}
