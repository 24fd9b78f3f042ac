use std::sync::atomic::Ordering::Relaxed;

use antitb_generate::testing::{tables, tables_with_dtw};
use antitb_proof::Proof;
use antitb_rules::testing::{line, random_position};
use antitb_rules::{Color, Line, Material, Move, Rules};

use super::*;

fn study_of(analyser: Analyser, line: &Line, scope: Scope, nodes: u64) -> Analysis {
    let (end, history) = (line.end(), line.history());
    let budget = Budget::Search(Search { nodes: Some(nodes), ..Search::until(&|_| false) });
    let question = Question { scope, budget, ..Question::after_line(&end, &history) };
    analyser.judge(&question, Some(&mut Cache::new(Purpose::Study, 8 << 20).unwrap())).unwrap()
}

fn study(analyser: Analyser, line: &Line, lines: usize, nodes: u64) -> Analysis {
    study_of(analyser, line, Scope::Lines(lines), nodes)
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
pub(super) fn shuffles(count: usize) -> impl Iterator<Item = Line> {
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
        let scope = [Scope::Lines(3), Scope::AllMoves][game.moves.len() % 2];
        let found = study_of(Analyser::new(tables(2)), &game, scope, 5000);
        let allows =
            |found: Standing, truth: Standing| found.bounds.and(truth.bounds) == truth.bounds;
        assert!(allows(found.standing, truth.standing), "{game:?}");
        for m in &found.moves {
            let known = truth.moves.iter().find(|known| known.mv == m.mv).unwrap();
            assert!(allows(m.standing, known.standing), "{} after {game:?}", m.mv);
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
fn the_bounds_on_a_length_hold_the_depth_to_win_and_an_exact_one_is_that_of_its_line() {
    let mut exact = 0;
    for (game, smaller) in
        shuffles(400).zip([tables_with_dtw(2), tables(2), tables(0)].iter().cycle())
    {
        let found = study(Analyser::new(smaller), &game, 1, 50_000);
        let Some(plies) = found.plies else { continue };
        let depth = tables_with_dtw(3).dtw(&game.end()).unwrap().unwrap().unsigned_abs();
        assert!(plies >= depth && plies as usize >= found.line.len(), "{game:?}: {found:?}");
        assert_eq!(ending(&game, &found.line), found.outcome, "{game:?}");
        if found.plies_exact && game.moves.is_empty() && game.start.clock() == 0 {
            assert_eq!((plies, found.line.len() as u32), (depth, depth), "{game:?}: {found:?}");
            let left = tables_with_dtw(3).dtw(&game.end().after(found.line[0])).unwrap().unwrap();
            assert_eq!(left.unsigned_abs() + 1, depth, "{game:?}: {found:?}");
        }
        assert!(!found.plies_exact || found.line.len() as u32 == plies, "{game:?}: {found:?}");
        // With all its tables, and whatever has been repeated.
        let known = study(Analyser::new(tables_with_dtw(3)), &game, 1, 0);
        assert!(
            known.plies.is_none_or(|plies| plies as usize >= known.line.len()),
            "{game:?}: {known:?}"
        );
        exact += usize::from(found.plies_exact);
    }
    assert!(exact > 100, "{exact}");
}

#[test]
fn a_proved_loss_begins_with_the_longest_defence() {
    let game = line("8/N4k2/6P1/1p6/8/4P3/3r4/8 w - - 0 1", "");
    for smaller in [tables(0), tables_with_dtw(3)] {
        let found = study(Analyser::new(smaller), &game, 1, u64::MAX);
        assert_eq!((found.plies, found.plies_exact), (Some(9), true));
        assert_eq!((found.line[0].to_string().as_str(), found.line.len()), ("a7b5", 9));
    }
}

#[test]
fn a_player_who_has_announced_a_length_keeps_to_it_with_no_more_search() {
    let (mut games, mut rng) = (0, fastrand::Rng::with_seed(27));
    for (mut game, smaller) in shuffles(150).zip([tables(2), tables_with_dtw(2)].iter().cycle()) {
        let mut cache = Cache::new(Purpose::Play, 8 << 20).unwrap();
        let mut ask = |game: &Line, budget| {
            let (end, history) = (game.end(), game.history());
            let question = Question { budget, ..Question::new(&end, &history) };
            Analyser::new(smaller).judge(&question, Some(&mut cache)).unwrap()
        };
        let first =
            ask(&game, Budget::Search(Search { nodes: Some(20_000), ..Search::until(&|_| false) }));
        let (Some(mut left), Some(Outcome::Won(winner))) = (first.plies, first.outcome) else {
            continue;
        };
        games += 1;
        while let Some(any) =
            rng.choice(game.end().moves()).filter(|_| left + game.end().clock() <= 100)
        {
            let known = ask(&game, Budget::LookUp);
            assert!(known.plies.is_some_and(|plies| plies <= left), "{game:?}: {known:?}");
            game.moves.push(if game.end().turn() == winner { known.line[0] } else { any });
            left -= 1;
        }
    }
    assert!(games > 40, "{games}");
}

#[test]
fn a_player_keeps_a_win_whose_length_is_not_known() {
    let mut game = line("", "e2e3 b8a6 f1a6 b7a6");
    let (analyser, mut cache) =
        (Analyser::new(tables(3)), Cache::new(Purpose::Play, 64 << 20).unwrap());
    let is_proved = std::sync::atomic::AtomicBool::new(false);
    let (report, should_stop) = (
        |analysis: &Analysis| is_proved.store(analysis.outcome.is_some(), Relaxed),
        |_| is_proved.load(Relaxed),
    );
    let mut budget = Budget::Search(Search {
        keeps_win: true,
        report: Some(&report),
        ..Search::until(&should_stop)
    });
    while game.end().outcome(Rules::Lichess).is_none() {
        let (end, history) = (game.end(), game.history());
        let question = Question { budget, whole_lines: false, ..Question::new(&end, &history) };
        let found = analyser.judge(&question, Some(&mut cache)).unwrap();
        assert!(
            found.outcome == Some(Outcome::Won(Color::White)) || found.moves.len() == 1,
            "{game:?}"
        );
        game.moves.push(found.moves[0].mv);
        budget = Budget::LookUp;
    }
}

#[test]
fn all_moves_are_settled_though_some_win_only_by_a_return_to_the_position() {
    let mut settled = 0;
    for game in shuffles(60) {
        let found = study_of(Analyser::new(tables(2)), &game, Scope::AllMoves, 50_000);
        let is_whole = found.moves.iter().all(|m| m.outcome.is_some());
        assert!(is_whole || !found.effort.is_settled, "{game:?}: {found:?}");
        settled += usize::from(is_whole);
    }
    assert!(settled > 15, "{settled}");
}

#[test]
fn either_side_s_win_is_found_whoever_is_to_move() {
    for (moves, winner) in
        [("e2e4", Color::Black), ("e2e3 d7d5", Color::White), ("e2e4 b7b5", Color::Black)]
    {
        let game = line("", moves);
        let found = study(Analyser::new(tables(0)).threads(2), &game, 1, 1_000_000);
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
    let found = study(Analyser::new(tables(0)), &game, 3, 5_000_000);
    for m in &found.moves[..3] {
        assert_eq!(ending(&game, &m.line), Some(Outcome::Won(Color::White)), "{m:?}");
    }
}

#[test]
fn a_draw_by_rule_ends_a_study_but_not_play() {
    let (analyser, position) =
        (Analyser::new(tables(0)), line("7k/8/8/8/8/8/8/R7 w - - 100 90", "").start);
    let question = Question::new(&position, &[]);
    let ask = |purpose| {
        analyser.judge(&question, Some(&mut Cache::new(purpose, 1 << 20).unwrap())).unwrap()
    };
    let ended = ask(Purpose::Study);
    assert_eq!((ended.outcome, ended.by), (Some(Outcome::Drawn), Some(Basis::GameEnd)));
    assert_eq!(ask(Purpose::Play).moves.len(), 14);
}
