//! Root moves under the fifty-move rule and repetition, against a solver that uses no table.

use std::collections::{HashMap, HashSet};

use antitb::{Bitboards, Color, Position, Rules, Tablebase, Wdl};
use antitb_generate::Generator;

type Key = (Bitboards, Color);

fn key(position: &Position) -> Key {
    (position.bitboards(), position.turn())
}

/// Every position of a white rook against a black king.
fn rook_against_king() -> Vec<Position> {
    let pairs = (0..64).flat_map(|rook| (0..64).map(move |king| (1 << rook, 1 << king)));
    let boards = pairs.map(|(rooks, kings)| Bitboards {
        white: rooks,
        black: kings,
        rooks,
        kings,
        ..Bitboards::default()
    });
    let turns = |board| [Color::White, Color::Black].map(|t| Position::new(board, t, None, 0));
    boards.flat_map(turns).flatten().collect()
}

fn children(position: &Position) -> impl Iterator<Item = Position> {
    position.moves().into_iter().filter_map(|mv| position.play(mv))
}

/// The signed plies to the end of the game from each decided position, where `drawn` are draws.
fn solve(graph: &[(Key, Vec<Key>)], drawn: &HashSet<Key>) -> HashMap<Key, i32> {
    let mut solved = HashMap::new();
    for plies in 1.. {
        let open =
            graph.iter().filter(|(key, _)| !solved.contains_key(key) && !drawn.contains(key));
        let found: Vec<_> = open
            .filter_map(|(key, children)| {
                let mut values = children.iter().map(|child| solved.get(child).copied());
                // Taking the last man loses.
                if children.iter().any(|(board, _)| board.white == 0 || board.black == 0) {
                    Some((*key, -1))
                } else if values.clone().any(|value| value.is_some_and(|value| value < 0)) {
                    Some((*key, plies))
                } else {
                    values.all(|value| value.is_some()).then_some((*key, -plies))
                }
            })
            .collect();
        if found.is_empty() {
            break;
        }
        solved.extend(found);
    }
    solved
}

fn with_tables(test: impl FnOnce(&Tablebase)) {
    let folder = tempfile::tempdir().unwrap();
    let generator = Generator::new(folder.path(), Rules::Lichess);
    generator.plan(&["RvK".parse().unwrap()]).unwrap().run(|_| {}).unwrap();
    test(&Tablebase::open(folder.path(), Rules::Lichess));
}

#[test]
fn every_root_move_has_its_true_result_whatever_has_been_repeated() {
    with_tables(|tables| {
        let all = rook_against_king();
        let graph: Vec<_> =
            all.iter().map(|p| (key(p), children(p).map(|child| key(&child)).collect())).collect();
        let deep: Vec<_> = all.iter().filter(|p| tables.value(p).unwrap().dtz.abs() > 6).collect();
        let (mut rng, mut changed_further_on) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..60 {
            let start = *deep[rng.usize(..deep.len())];
            let slack = rng.u32(..8).pow(2);
            let root =
                start.with_clock(100 - tables.value(&start).unwrap().dtz.unsigned_abs() - slack);
            // Positions on the best lines are those whose repetition matters.
            let mut history = Vec::new();
            for _ in 0..rng.usize(1..12) {
                let mut position = root;
                for _ in 0..rng.usize(1..6) {
                    let moves = tables.root_moves(&position, &[]).unwrap();
                    let best = moves.iter().filter(|m| m.dtz == moves[0].dtz).collect::<Vec<_>>();
                    position = position.play(rng.choice(best).unwrap().mv).unwrap();
                }
                history.extend([position, position]);
            }
            let solved = solve(&graph, &history.iter().map(key).collect());

            let moves = tables.root_moves(&root, &history).unwrap();
            assert!(moves.is_sorted_by_key(|m| std::cmp::Reverse(m.category)));
            for m in moves {
                let next = root.play(m.mv).unwrap();
                let in_time = |plies: &&i32| next.clock() + plies.unsigned_abs() <= 100;
                let expected = solved.get(&key(&next)).filter(in_time).map_or(0, |p| -p.signum());
                assert_eq!((m.category as i32 / 2, m.certain), (expected, true), "{root} {m:?}");
                let by_clock_alone = -tables.category(&next).unwrap();
                let at_once = history.iter().any(|earlier| key(earlier) == key(&next));
                changed_further_on += u32::from(m.category != by_clock_alone && !at_once);
            }
        }
        assert!(changed_further_on > 20, "{changed_further_on}");
    });
}

#[test]
fn a_winner_who_picks_any_winning_move_still_wins() {
    with_tables(|tables| {
        let (all, mut rng) = (rook_against_king(), fastrand::Rng::with_seed(2));
        let won: Vec<_> = all.iter().filter(|p| tables.value(p).unwrap().dtz > 6).collect();
        let mut repetitions = 0;
        for _ in 0..20 {
            let mut position = won[rng.usize(..won.len())].with_clock(rng.u32(..70));
            let (winner, mut history) = (position.turn(), Vec::new());
            while position.outcome(Rules::Lichess).is_none() {
                let seen = |p: &Position| history.iter().filter(|h| key(h) == key(p)).count();
                assert!(position.clock() < 100 && seen(&position) < 2, "{history:?}");
                repetitions += seen(&position);
                let mut moves = tables.root_moves(&position, &history).unwrap();
                if position.turn() == winner {
                    moves.retain(|m| m.category == Wdl::Win && m.certain);
                }
                // Both sides go back wherever they can, and otherwise take their time.
                let after = moves.iter().map(|m| (position.play(m.mv).unwrap(), m.dtz.abs()));
                let (next, _) = after.max_by_key(|(next, dtz)| (seen(next), *dtz)).unwrap();
                history.push(std::mem::replace(&mut position, next));
            }
            assert_eq!(position.turn(), winner);
            assert_eq!(position.outcome(Rules::Lichess), Some(Wdl::Win));
        }
        assert!(repetitions > 20, "{repetitions}");
    });
}
