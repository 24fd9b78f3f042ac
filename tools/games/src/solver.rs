//! An exact solver for small Hex boards.
//!
//! Each result comes with a *carrier*: the empty cells that the winner needs. A move outside the
//! carrier of a known win for the opponent loses in the same way, so it is never searched.

use std::cmp::Reverse;
use std::collections::HashMap;

use fastrand::Rng;

use crate::grid::{Cell, Color};

pub(crate) const MAX_SIZE: u8 = 5;

/// A set of cells, as bit `8 * row + column`. The unused columns keep shifts from wrapping.
type Cells = u64;

/// The first moves with which Black wins by force when there is no swap.
pub(crate) fn winning_first_moves(size: u8) -> Vec<Cell> {
    let mut solver = Solver::new(size);
    let bits: Vec<_> = each(solver.board).collect();
    let mut wins = Vec::new();
    for (cell, &bit) in bits.iter().enumerate() {
        // Half a turn of the board leaves the game as it is.
        let opposite = bits.len() - 1 - cell;
        let won = if opposite < cell {
            wins.contains(&opposite)
        } else {
            !solver.solve([bit, 0], Color::White).mover_wins
        };
        if won {
            wins.push(cell);
        }
    }
    wins
}

#[derive(Clone, Copy)]
struct Proof {
    mover_wins: bool,
    carrier: Cells,
}

struct Solver {
    board: Cells,
    /// For each colour, the cells along its two sides.
    sides: [[Cells; 2]; 2],
    /// By Black's stones and White's, whose numbers also tell the turn.
    known: HashMap<[Cells; 2], Proof>,
    /// Orders the moves, which affects only the speed.
    rng: Rng,
}

impl Solver {
    fn new(size: u8) -> Solver {
        let last = size - 1;
        let top: Cells = (1 << size) - 1;
        let left: Cells = (0..size).map(|row| 1 << (8 * row)).sum();
        let sides = [[top, top << (8 * last)], [left, left << last]];
        Solver { board: top * left, sides, known: HashMap::new(), rng: Rng::with_seed(0) }
    }

    fn solve(&mut self, stones: [Cells; 2], turn: Color) -> Proof {
        if self.joins(stones[!turn as usize], !turn) {
            return Proof { mover_wins: false, carrier: 0 };
        }
        if let Some(&proof) = self.known.get(&stones) {
            return proof;
        }
        let mut proof = Proof { mover_wins: false, carrier: 0 };
        let mut must_play = self.board & !(stones[0] | stones[1]);
        for cell in self.ordered_moves(stones, turn) {
            if must_play & cell == 0 {
                continue;
            }
            let mut after = stones;
            after[turn as usize] |= cell;
            let reply = self.solve(after, !turn);
            if !reply.mover_wins {
                proof = Proof { mover_wins: true, carrier: reply.carrier | cell };
                break;
            }
            must_play &= reply.carrier;
            proof.carrier |= reply.carrier;
        }
        self.known.insert(stones, proof);
        proof
    }

    fn joins(&self, stones: Cells, color: Color) -> bool {
        let [from, to] = self.sides[color as usize];
        flood(from & stones, stones) & to != 0
    }

    /// The empty cells, by how often each decides the game when all are filled at random.
    fn ordered_moves(&mut self, stones: [Cells; 2], turn: Color) -> Vec<Cells> {
        let empty = self.board & !(stones[0] | stones[1]);
        let ours = stones[turn as usize];
        if let Some(win) = each(empty).find(|cell| self.joins(ours | cell, turn)) {
            return vec![win];
        }
        let mut merit = [0u32; 64];
        for _ in 0..empty.count_ones().pow(2) / 2 {
            let taken = self.rng.u64(..) & empty;
            let (loser, owned) = if self.joins(ours | taken, turn) {
                (!turn, stones[!turn as usize] | empty & !taken)
            } else {
                (turn, ours | taken)
            };
            let [near, far] =
                self.sides[loser as usize].map(|side| side | spread(flood(side & owned, owned)));
            each(near & far & empty).for_each(|cell| merit[cell.trailing_zeros() as usize] += 1);
        }
        let mut moves: Vec<_> = each(empty).collect();
        moves.sort_by_key(|cell| Reverse(merit[cell.trailing_zeros() as usize]));
        moves
    }
}

/// The cells and their neighbours, on the board or off it.
fn spread(cells: Cells) -> Cells {
    cells | cells << 1 | cells >> 1 | cells << 7 | cells >> 7 | cells << 8 | cells >> 8
}

fn flood(mut reached: Cells, within: Cells) -> Cells {
    loop {
        let grown = spread(reached) & within;
        if grown == reached {
            return reached;
        }
        reached = grown;
    }
}

fn each(mut cells: Cells) -> impl Iterator<Item = Cells> {
    std::iter::from_fn(move || {
        let lowest = cells & cells.wrapping_neg();
        cells ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Game, Move, Rules};
    use crate::search::random_move;

    fn wins_by_minimax(game: &mut Game) -> bool {
        let empty: Vec<_> = game.empty_cells().collect();
        empty.into_iter().any(|cell| {
            game.play(Move::Place(cell)).is_ok() && {
                let reply_wins = wins_by_minimax(game);
                game.undo();
                !reply_wins
            }
        })
    }

    #[test]
    fn small_boards_have_their_known_numbers_of_winning_first_moves() {
        assert_eq!([1, 2, 3, 4, 5].map(|size| winning_first_moves(size).len()), [1, 2, 5, 4, 13]);
    }

    #[test]
    fn the_solver_agrees_with_plain_minimax() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut solver = Solver::new(4);
        for _ in 0..200 {
            let mut game = Game::new(Rules::Hex { size: 4, swap: false });
            for _ in 0..rng.usize(8..12) {
                if game.outcome().is_none() {
                    game.play(random_move(&game, &mut rng)).unwrap();
                }
            }
            let stones = Color::ALL.map(|color| {
                let cells = each(solver.board).zip(game.stones());
                cells.filter(|(_, stone)| **stone == Some(color)).map(|(bit, _)| bit).sum()
            });
            let solved = solver.solve(stones, game.turn()).mover_wins;
            assert_eq!(solved, wins_by_minimax(&mut game), "\n{}", game.draw());
        }
    }
}
