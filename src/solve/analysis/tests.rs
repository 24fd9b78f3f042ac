use antitb_generate::testing::{tables, tables_with_dtw};
use antitb_rules::testing::{line, random_position};
use antitb_rules::{Color, Line, Material};

use super::*;

fn history(line: &Line) -> Vec<Position> {
    line.positions().take(line.moves.len()).collect()
}

fn study(analyser: Analyser, line: &Line, lines: usize, nodes: u64) -> Analysis {
    let (end, history) = (line.end(), history(line));
    let question = Question { lines, nodes: Some(nodes), ..Question::new(&end, &history) };
    analyser.ask(&question, &mut Cache::new(Purpose::Study, 8 << 20).unwrap()).unwrap()
}

/// The outcome of a game that goes on by `moves`, which must be legal and draw by no rule.
fn ending(game: &Line, moves: &[Move]) -> Option<Outcome> {
    let whole = Line { start: game.start, moves: [&game.moves, moves].concat() };
    assert!(
        whole.positions().zip(&whole.moves).all(|(at, mv)| at.moves().contains(mv)),
        "{whole:?}"
    );
    assert_eq!(whole.drawn_after(Rules::Lichess), None, "{whole:?}");
    whole.end().outcome(Rules::Lichess).map(|result| Outcome::of(&whole.end(), result))
}

/// Three men at any clock, after moves that are often taken back.
fn shuffles(count: usize) -> impl Iterator<Item = Line> {
    let mut rng = fastrand::Rng::with_seed(18);
    let materials = Vec::from_iter(Material::all(3).into_iter().filter(|m| m.men() == 3));
    let game = move || {
        let start = random_position(*rng.choice(&materials)?, &mut rng);
        let mut game =
            Line { start: start.with_clock(rng.u32(..2) * rng.u32(70..95)), moves: Vec::new() };
        for _ in 0..rng.usize(..8) {
            let (moves, earlier) = (game.end().moves(), game.moves.iter().nth_back(1));
            let back = earlier.map(|mv| Move::new(mv.to(), mv.from(), None));
            game.moves.push(back.filter(|mv| moves.contains(mv)).or(rng.choice(moves))?);
        }
        Some(game).filter(|game| {
            game.drawn_after(Rules::Lichess).is_none() && !game.end().moves().is_empty()
        })
    };
    std::iter::repeat_with(game).flatten().take(count)
}

#[test]
fn what_the_search_proves_of_a_position_and_its_moves_is_what_the_tables_say() {
    let mut proved = [0; 3];
    for game in shuffles(600) {
        let truth = study(Analyser::new(tables(3)), &game, 1, 0);
        assert_eq!(truth.by, Some(Basis::Tables));
        let found = study(Analyser::new(tables(2)), &game, 3, 5000);
        assert!(found.outcome.is_none() || found.outcome == truth.outcome, "{game:?}");
        for m in found.moves.iter().filter(|m| m.outcome.is_some()) {
            let known = truth.moves.iter().find(|known| known.mv == m.mv).unwrap();
            assert_eq!(m.outcome, known.outcome, "{} after {game:?}", m.mv);
        }
        for analysis in [&truth, &found] {
            if let Some(won @ Outcome::Won(_)) = analysis.outcome {
                assert_eq!(ending(&game, &analysis.line), Some(won), "{game:?}");
            }
        }
        found.outcome.inspect(|outcome| proved[(2.0 * outcome.score()) as usize] += 1);
    }
    assert!(proved.iter().all(|&count| count > 20), "{proved:?}");
}

#[test]
fn the_length_of_a_win_is_that_of_its_line_and_no_less_than_the_depth_to_win() {
    let mut measured = 0;
    for game in shuffles(300) {
        let found = study(Analyser::new(tables_with_dtw(2)), &game, 1, 5000);
        let Some(plies) = found.plies else { continue };
        let least = tables_with_dtw(3).dtw(&game.end()).unwrap().unwrap().unsigned_abs();
        assert!(plies >= least && plies as usize == found.line.len(), "{game:?}: {found:?}");
        measured += 1;
    }
    assert!(measured > 100, "{measured}");
}

#[test]
fn either_side_s_win_is_found_whoever_is_to_move() {
    for (moves, winner) in
        [("e2e4", Color::Black), ("e2e3 d7d5", Color::White), ("e2e4 b7b5", Color::Black)]
    {
        let game = line("", moves);
        let found = study(Analyser::new(tables(0)).threads(2), &game, 1, u64::MAX);
        assert_eq!((found.outcome, found.by), (Some(Outcome::Won(winner)), Some(Basis::Search)));
        assert_eq!(ending(&game, &found.line), found.outcome, "{moves}");
    }
}

#[test]
fn a_defender_in_a_stored_proof_takes_the_largest_defence_with_no_search() {
    let (proofs, game) = ([Proof::repertoire()], line("", "e2e3 c7c6 f1b5 c6b5"));
    let analyser = Analyser::new(tables(0)).proofs(&proofs);
    let mut game = game;
    game.moves.push(study(analyser, &game, 1, 0).line[0]);
    let found = study(analyser, &game, 1, 0);
    assert_eq!((found.outcome, found.by), (Some(Outcome::Won(Color::White)), Some(Basis::Proof)));
    assert_eq!((found.line[0], found.effort.nodes), (proofs[0].branches(&game.end())[0].mv, 0));
}

#[test]
fn estimates_stay_short_of_proofs_and_fall_with_their_rank() {
    for (moves, mover) in [("g2g3 b7b6", Color::White), ("g2g3", Color::Black)] {
        let found = study(Analyser::new(tables(0)), &line("", moves), 1, 20_000);
        assert_eq!((found.outcome, found.by, found.score), (None, None, found.moves[0].score));
        assert!(found.moves.is_sorted_by_key(|m| -points_for(mover, m.score)), "{found:?}");
        for m in &found.moves {
            assert_eq!(m.outcome.is_none(), (0.009..0.991).contains(&m.score), "{m:?}");
        }
    }
}

#[test]
fn a_search_for_several_lines_goes_on_after_the_first_win() {
    let found =
        study(Analyser::new(tables(0)), &line("8/8/8/8/8/8/R7/R6k w - - 0 1", "a1h1"), 1, 100);
    assert_eq!((found.by, found.moves.len()), (Some(Basis::GameEnd), 0));
    let game = line("7k/8/8/8/8/8/8/R7 w - - 0 1", "");
    let found = study(Analyser::new(tables(0)), &game, 3, u64::MAX);
    for m in &found.moves[..3] {
        assert_eq!(ending(&game, &m.line), Some(Outcome::Won(Color::White)), "{m:?}");
    }
}

#[test]
fn a_draw_by_rule_ends_a_study_but_not_play() {
    let (analyser, position) =
        (Analyser::new(tables(0)), line("7k/8/8/8/8/8/8/R7 w - - 100 90", "").start);
    let question = Question { depth: Some(1), ..Question::new(&position, &[]) };
    let ask =
        |purpose| analyser.ask(&question, &mut Cache::new(purpose, 1 << 20).unwrap()).unwrap();
    assert_eq!(ask(Purpose::Study), Analysis::of_end(Outcome::Drawn));
    assert_eq!(ask(Purpose::Play).moves.len(), 14);
}
