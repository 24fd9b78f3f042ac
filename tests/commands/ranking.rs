use antitb::{Material, Position, Rules, Tablebase, Wdl};

use crate::common::three_man_tables;
use crate::{letters_of, random_fens};

/// Random positions of every table, at clocks that include the last to win and the first too late.
fn positions(tables: &Tablebase) -> impl Iterator<Item = Position> {
    let fens = Material::all(3).into_iter().flat_map(|m| random_fens(&letters_of(m), 7).take(12));
    fens.flat_map(|fen| {
        let position: Position = fen.parse().unwrap();
        let last = 100u32.saturating_sub(tables.value(&position).unwrap().dtz.unsigned_abs());
        [0, last, last + 1].map(|clock| position.with_clock(clock.min(99)))
    })
}

#[test]
fn the_first_move_keeps_the_result_and_later_ones_are_no_better() {
    let tables = Tablebase::open(three_man_tables(), Rules::Lichess);
    for position in positions(&tables) {
        let moves = tables.ranked_moves(&position).unwrap();
        assert_eq!(moves.len(), position.moves().len());
        assert!(moves.is_sorted_by_key(|m| (m.category, m.value.wdl)), "{position}");
        let category = tables.value(&position).unwrap().category(position.clock());
        assert!(moves.first().is_none_or(|best| best.category == -category), "{position}");
    }
}

#[test]
fn the_best_line_ends_the_game_with_the_promised_result() {
    let tables = Tablebase::open(three_man_tables(), Rules::Lichess);
    let board = |at: &Position| (at.bitboards(), at.turn(), at.en_passant());
    for start in positions(&tables) {
        let mut game = vec![start];
        for m in tables.best_line(&start).unwrap() {
            let last = game.last().unwrap();
            assert!(last.clock() < 100, "{start}");
            game.push(last.play(m).unwrap());
        }
        let end = game.last().unwrap();
        let result = match end.outcome(Rules::Lichess) {
            Some(result) if end.turn() == start.turn() => result,
            Some(result) => -result,
            None => {
                let men = end.bitboards();
                let visits = game.iter().filter(|at| board(at) == board(end)).count();
                assert!(end.clock() == 100 || visits == 3 || men.bishops == men.white | men.black);
                Wdl::Draw
            }
        };
        let promised = match tables.value(&start).unwrap().category(start.clock()) {
            Wdl::CursedWin | Wdl::BlessedLoss => Wdl::Draw,
            category => category,
        };
        assert_eq!(result, promised, "{start}");
    }
}

#[test]
fn bishops_on_opposite_colours_have_moves_but_no_line() {
    let tables = Tablebase::open(three_man_tables(), Rules::Lichess);
    let position = "8/8/8/8/8/8/8/Bb6 w".parse().unwrap();
    assert_eq!(tables.ranked_moves(&position).unwrap().len(), 7);
    assert_eq!(tables.best_line(&position).unwrap(), []);
}
