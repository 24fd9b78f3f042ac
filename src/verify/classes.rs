//! The verifier's own numbering of a table's placements, and their symmetry classes.
//!
//! A number's digits are the first man's square, the side to move, then the other men's squares.
//! The board is turned so that the first man stands on the least square that symmetry allows.

use std::cmp::Ordering;

use arrayvec::ArrayVec;
use shakmaty::variant::Antichess;
use shakmaty::{Board, Setup};

use super::bridge;
use crate::rules::{MAX_MEN, PAWN_SQUARES, squares};
use crate::{Color, Material, Position, Role, Square};

/// The identity and the left-right mirror, which pawns allow, then the other six.
const SYMMETRIES: [[u8; 64]; 8] = {
    let mut images = [[0; 64]; 8];
    let mut at = 0;
    while at < 8 * 64 {
        let (symmetry, square) = (at / 64, at as u8 % 64);
        let turned = if symmetry < 4 { square } else { square % 8 * 8 + square / 8 };
        images[symmetry][square as usize] = turned ^ [0, 7, 56, 63][symmetry % 4];
        at += 1;
    }
    images
};

/// The men's squares, in the order of the material's name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub(super) squares: [u8; MAX_MEN],
    pub(super) turn: Color,
}

pub(super) struct Classes {
    men: ArrayVec<(Color, Role), MAX_MEN>,
    /// How many men are like the first, itself included.
    leaders: usize,
    has_equal_sides: bool,
    symmetries: &'static [[u8; 64]],
    /// The squares on which the first man is numbered.
    homes: Vec<u8>,
    /// For each square: a symmetry that takes it home, and that home's place.
    way_home: [(&'static [u8; 64], usize); 64],
}

impl Classes {
    pub(super) fn new(material: Material) -> Classes {
        let men: ArrayVec<_, MAX_MEN> = material.list().collect();
        let symmetries = &SYMMETRIES[..if material.pawns() > 0 { 2 } else { 8 }];
        let best = |at: usize| symmetries.iter().min_by_key(|s| s[at]).unwrap_or(&SYMMETRIES[0]);
        let homes: Vec<u8> = (0..64).filter(|&at| best(at.into())[usize::from(at)] == at).collect();
        Classes {
            leaders: men.iter().filter(|&&man| man == men[0]).count(),
            has_equal_sides: material.is_symmetric(),
            way_home: std::array::from_fn(|at| {
                (best(at), homes.partition_point(|&home| home < best(at)[at]))
            }),
            men,
            symmetries,
            homes,
        }
    }

    /// All numbers are below this.
    pub(super) fn len(&self) -> usize {
        (2 * self.homes.len()) << self.shift(0)
    }

    /// Where a man's square lies in a number. The first man's place has the side to move.
    fn shift(&self, man: usize) -> usize {
        6 * (self.men.len() - 1 - man)
    }

    #[inline]
    pub(super) fn number(&self, placement: &Placement) -> usize {
        let (symmetry, home) = self.way_home[usize::from(placement.squares[0] % 64)];
        let others = placement.squares[1..self.men.len()].iter();
        others.fold(2 * home + placement.turn as usize, |number, &square| {
            number << 6 | usize::from(symmetry[usize::from(square % 64)])
        })
    }

    /// The number after a move that changes only one man's square.
    #[inline]
    pub(super) fn number_after(&self, number: usize, at: &Placement, from: u8, to: u8) -> usize {
        match at.squares.iter().position(|&square| square == from) {
            Some(man @ 1..) => {
                number ^ 1 << self.shift(0) ^ usize::from(from ^ to) << self.shift(man)
            }
            _ => {
                let mut next = Placement { turn: !at.turn, ..*at };
                next.squares[0] = to;
                self.number(&next)
            }
        }
    }

    /// `None` where two men share a square or a pawn is on a back rank.
    #[inline]
    pub(super) fn placement(&self, number: usize) -> Option<Placement> {
        let head = number >> self.shift(0);
        let mut squares = [self.homes[head / 2]; MAX_MEN];
        for (man, square) in squares.iter_mut().enumerate().take(self.men.len()).skip(1) {
            *square = (number >> self.shift(man)) as u8 % 64;
        }
        Some(Placement { squares, turn: Color::ALL[head % 2] }).filter(|at| self.is_legal(at))
    }

    #[inline]
    pub(super) fn is_legal(&self, placement: &Placement) -> bool {
        let mut occupied = 0;
        self.men.iter().zip(placement.squares).all(|(&(_, role), square)| {
            let allowed = if role == Role::Pawn { PAWN_SQUARES } else { !0 } & !occupied;
            occupied |= 1 << square;
            allowed >> square & 1 == 1
        })
    }

    /// The placement's image, with like men in ascending order.
    #[inline]
    fn image(&self, mut squares: [u8; MAX_MEN], symmetry: &[u8; 64]) -> [u8; MAX_MEN] {
        for man in 0..self.men.len() {
            squares[man] = symmetry[usize::from(squares[man] % 64)];
            let mut at = man;
            while at > 0 && self.men[at - 1] == self.men[at] && squares[at - 1] > squares[at] {
                squares.swap(at - 1, at);
                at -= 1;
            }
        }
        squares
    }

    /// The member that stands for a placement's class: the least of its images, with White to
    /// move where both sides have the same men.
    pub(super) fn representative(&self, mut placement: Placement) -> Placement {
        if self.has_equal_sides && placement.turn == Color::Black {
            let squares = &mut placement.squares[..self.men.len()];
            squares.rotate_left(self.men.len() / 2);
            squares.iter_mut().for_each(|square| *square ^= 56);
            placement.turn = Color::White;
        }
        let images = self.symmetries.iter().map(|symmetry| self.image(placement.squares, symmetry));
        let least = images.min_by_key(|&squares| order(squares));
        Placement { squares: least.unwrap_or(placement.squares), ..placement }
    }

    /// For a representative, the placements of its class that have the same side to move.
    #[inline]
    pub(super) fn class_size(&self, placement: &Placement) -> Option<u64> {
        if self.has_equal_sides && placement.turn == Color::Black {
            return None;
        }
        let (squares, mut fixing) = (placement.squares, 0);
        for symmetry in self.symmetries {
            let mut leaders = squares[..self.leaders].iter();
            if leaders.any(|&square| symmetry[usize::from(square % 64)] <= squares[0]) {
                match order(self.image(squares, symmetry)).cmp(&order(squares)) {
                    Ordering::Less => return None,
                    Ordering::Equal => fixing += 1,
                    Ordering::Greater => {}
                }
            }
        }
        Some(u64::from(self.symmetries.len() as u8 / fixing))
    }

    #[inline]
    pub(super) fn theirs(&self, placement: &Placement) -> Antichess {
        let mut board = Board::empty();
        for (&(color, role), square) in self.men.iter().zip(placement.squares) {
            let piece = bridge::their_role(role).of(bridge::their_color(color));
            board.set_piece_at(shakmaty::Square::new(square.into()), piece);
        }
        bridge::set_up(Setup { board, turn: bridge::their_color(placement.turn), ..Setup::empty() })
    }

    #[inline]
    pub(super) fn ours(&self, placement: &Placement) -> Position {
        let mut position = Position::empty(placement.turn);
        for (&(color, role), square) in self.men.iter().zip(placement.squares) {
            position.toggle(color, role, Square::at(square.into()));
        }
        position
    }

    /// The position must have this table's men, with the colours that its name gives them.
    #[inline]
    pub(super) fn placement_of(&self, position: &Position) -> Placement {
        let (mut placement, mut left) =
            (Placement { squares: [0; MAX_MEN], turn: position.turn() }, position.occupied());
        for (&(color, role), square) in self.men.iter().zip(&mut placement.squares) {
            let found = squares(position.men(color, role) & left).next();
            let found = found.expect("the position has the table's men");
            left ^= found.bit();
            *square = found.index() as u8;
        }
        placement
    }
}

/// Orders squares as words are ordered.
#[inline]
fn order([a, b, c, d, e, f]: [u8; MAX_MEN]) -> u64 {
    u64::from_be_bytes([0, 0, a, b, c, d, e, f])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_classes_add_up_to_every_placement() {
        let pairs = |n: u64| n * (n - 1) / 2;
        for (name, placements) in [
            ("KvR", 64 * 63),
            ("PvP", 48 * 47),
            ("NNvB", pairs(64) * 62),
            ("KPvP", 48 * 47 * 62),
            ("PPvK", pairs(48) * 62),
            ("RRvRR", pairs(64) * pairs(62)),
        ] {
            let classes = Classes::new(name.parse().unwrap());
            let mut total = 0;
            for (number, at) in (0..classes.len()).filter_map(|n| Some((n, classes.placement(n)?)))
            {
                assert_eq!(classes.number(&at), number);
                let size = classes.class_size(&at);
                assert_eq!(size.is_some(), classes.number(&classes.representative(at)) == number);
                total += size.filter(|_| at.turn == Color::White).unwrap_or(0);
            }
            assert_eq!(total, placements, "{name}");
        }
    }
}
