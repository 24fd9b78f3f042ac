use std::collections::{HashMap, HashSet};

use fastrand::Rng;

use super::*;
use crate::grid::MAX_HEX_SIZE;

const HEX_3: Rules = Rules::Hex { size: 3, swap: true };

fn random_stones(game: &Game, empty_share: f64, rng: &mut Rng) -> Vec<Option<Color>> {
    let black_share = rng.f64();
    let mut stone =
        || (rng.f64() >= empty_share).then(|| Color::ALL[usize::from(rng.f64() >= black_share)]);
    game.stones.iter().map(|_| stone()).collect()
}

fn scores(game: &Game) -> [u32; 2] {
    Color::ALL.map(|color| game.score(&game.stones, color))
}

/// Star's score from the printed rules alone: centred rows, with cells two units apart.
fn flood_fill_score(stones: &[Option<Color>], color: Color) -> u32 {
    let rows = [5, 6, 7, 8, 9, 10, 9, 8, 7, 6].into_iter().zip(0..);
    let places = rows
        .flat_map(|(length, y): (i32, i32)| (0..length).map(move |index| (2 * index - length, y)));
    let board: HashMap<_, _> = places.zip(stones.iter().copied()).collect();
    let mut seen = HashSet::new();
    let mut total = 0;
    for &start in board.keys() {
        let mut border = HashSet::new();
        let mut waiting = vec![start];
        while let Some((x, y)) = waiting.pop() {
            if !board.contains_key(&(x, y)) {
                border.insert((x, y));
            } else if board[&(x, y)] == Some(color) && seen.insert((x, y)) {
                let steps = [(-2, 0), (2, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)];
                waiting.extend(steps.map(|(dx, dy)| (x + dx, y + dy)));
            }
        }
        if border.len() >= 3 {
            total += border.len() as u32 - 2;
        }
    }
    total
}

#[test]
fn a_full_hex_board_has_exactly_one_winner() {
    let mut rng = Rng::with_seed(1);
    for size in 1..=MAX_HEX_SIZE {
        let mut game = Game::new(Rules::Hex { size, swap: false });
        for _ in 0..500 {
            game.stones = random_stones(&game, 0.0, &mut rng);
            assert_eq!(scores(&game).iter().sum::<u32>(), 1, "\n{}", game.draw());
        }
    }
}

#[test]
fn star_scores_agree_with_a_plain_flood_fill() {
    let mut rng = Rng::with_seed(2);
    let mut game = Game::new(Rules::Star);
    for _ in 0..2000 {
        game.stones = random_stones(&game, rng.f64(), &mut rng);
        let expected = Color::ALL.map(|color| flood_fill_score(&game.stones, color));
        assert_eq!(scores(&game), expected, "\n{}", game.draw());
    }
}

#[test]
fn star_scores_add_up_to_31_on_a_full_board() {
    let mut rng = Rng::with_seed(3);
    let mut game = Game::new(Rules::Star);
    for _ in 0..10_000 {
        game.stones = random_stones(&game, 0.0, &mut rng);
        assert_eq!(scores(&game).iter().sum::<u32>(), 31, "\n{}", game.draw());
    }
}

#[test]
fn a_lone_corner_stone_is_worth_one_and_a_lone_edge_stone_nothing() {
    assert_eq!(scores(&Game::after(Rules::Star, "f1 h1")), [1, 0]);
}

#[test]
fn black_joins_top_to_bottom_and_white_left_to_right() {
    assert_eq!(Game::after(HEX_3, "c1 a1 b2 b1 a3").outcome(), Some(Outcome::Win(Color::Black)));
    assert_eq!(Game::after(HEX_3, "a1 a2 b1 b2 c1 c2").outcome(), Some(Outcome::Win(Color::White)));
    assert_eq!(Game::after(HEX_3, "a1 a2 b2 b1 c3").outcome(), None);
}

#[test]
fn a_swap_gives_black_to_the_second_player_and_the_move_to_the_first() {
    for (rules, moves) in [(HEX_3, "b2 swap"), (Rules::Star, "e5 swap")] {
        let mut game = Game::after(rules, moves);
        assert_eq!(game.turn(), Color::White);
        assert_eq!(Color::ALL.map(|color| game.seat(color)), [Seat::Second, Seat::First]);
        assert_eq!(game.check(Move::Swap), Err(MoveError::SwapOutOfTurn));
        game.undo();
        assert_eq!(game.seat(game.turn()), Seat::Second);
    }
}

#[test]
fn two_passes_in_turn_end_star() {
    let outcome = |moves| Game::after(Rules::Star, moves).outcome();
    assert_eq!(outcome("f1 pass e5 pass"), None);
    assert_eq!(outcome("f1 pass pass"), Some(Outcome::Win(Color::Black)));
    assert_eq!(outcome("f1 j1 pass pass"), Some(Outcome::Draw));
}

#[test]
fn a_move_against_the_rules_is_refused_with_its_reason() {
    let plain = Rules::Hex { size: 2, swap: false };
    let refusal = |rules, moves, m| Game::after(rules, moves).play(m).unwrap_err();
    assert_eq!(refusal(plain, "a1", Move::Place(0)), MoveError::Occupied("a1".into()));
    assert_eq!(refusal(plain, "a1", Move::Swap), MoveError::SwapIsOff);
    assert_eq!(refusal(plain, "a1", Move::Pass), MoveError::PassInHex);
    assert_eq!(refusal(plain, "a1 b1 a2", Move::Place(3)), MoveError::Over);
    assert_eq!(refusal(Rules::Star, "", Move::Pass), MoveError::OpeningPass);
}
