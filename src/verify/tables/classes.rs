//! The verifier's own numbering of a table's placements, and their symmetry classes.
//!
//! A number's digits are the first man's square, the side to move, then the other men's squares.
//! The board is turned so that the first man stands on the least square that symmetry allows.

use std::cmp::Ordering;

use antitb_rules::{Color, MAX_MEN, Material, PAWN_SQUARES, Position, Role, Square, interop};
use arrayvec::ArrayVec;
use shakmaty::variant::Antichess;
use shakmaty::{Board, Piece, Setup};

/// In octal a square is its rank, then its file.
const FILES: u64 = 0o07_07_07_07_07_07_07;
const RANKS: u64 = FILES << 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    /// Six bits for each man, in the order of the material's name, the first man's highest.
    squares: u64,
    pub(super) turn: Color,
}

#[derive(Clone, Copy)]
struct Symmetry {
    transposes: bool,
    /// The bits that it then inverts.
    flips: u64,
}

impl Symmetry {
    #[inline]
    fn apply(self, squares: u64) -> u64 {
        let transposed = (squares & FILES) << 3 | (squares & RANKS) >> 3;
        (if self.transposes { transposed } else { squares }) ^ self.flips
    }
}

struct Man {
    color: Color,
    role: Role,
    piece: Piece,
    allowed: u64,
    /// Where its square lies in a placement.
    shift: usize,
}

impl Man {
    #[inline]
    fn square(&self, placement: &Placement) -> u64 {
        placement.squares >> self.shift & 63
    }
}

pub(super) struct Classes {
    men: ArrayVec<Man, MAX_MEN>,
    /// The first man's shift, where a number has the side to move.
    head: usize,
    /// The steps of a bubble sort of like men: each the shift of the later of two neighbours.
    sorting: Vec<usize>,
    has_equal_sides: bool,
    symmetries: Vec<Symmetry>,
    /// The squares on which the first man is numbered.
    homes: Vec<u64>,
    /// For each square: a symmetry that takes it home, and that home's place.
    way_home: [(Symmetry, usize); 64],
}

impl Classes {
    pub(super) fn new(material: Material) -> Classes {
        let head = 6 * (material.men() - 1);
        let man = |(at, (color, role))| Man {
            color,
            role,
            piece: interop::their_role(role).of(interop::their_color(color)),
            allowed: if role == Role::Pawn { PAWN_SQUARES } else { !0 },
            shift: head - 6 * at,
        };
        let men: ArrayVec<Man, MAX_MEN> = material.list().enumerate().map(man).collect();
        let runs = men.chunk_by(|a, b| a.piece == b.piece);
        let rounds = runs.flat_map(|run| (1..run.len()).rev().map(|last| &run[1..=last]));

        // Pawns allow only the first two: the identity and the left-right mirror.
        let symmetries: Vec<_> = (0..if material.pawns() > 0 { 2 } else { 8 })
            .map(|at| Symmetry {
                transposes: at >= 4,
                flips: [0, FILES, RANKS, FILES | RANKS][at % 4] >> (6 * (MAX_MEN - men.len())),
            })
            .collect();
        let least_image = |square: u64| {
            let images = symmetries.iter().map(|&s| (s, s.apply(square) & 63));
            images.min_by_key(|&(_, image)| image).expect("there is the identity")
        };
        let homes: Vec<u64> = (0..64).filter(|&square| least_image(square).1 == square).collect();
        Classes {
            sorting: rounds.flatten().map(|man| man.shift).collect(),
            has_equal_sides: material.is_symmetric(),
            way_home: std::array::from_fn(|square| {
                let (symmetry, image) = least_image(square as u64);
                (symmetry, homes.partition_point(|&home| home < image))
            }),
            men,
            head,
            symmetries,
            homes,
        }
    }

    /// All numbers are below this.
    pub(super) fn len(&self) -> u64 {
        (2 * self.homes.len() as u64) << self.head
    }

    #[inline]
    pub(super) fn number(&self, placement: &Placement) -> u64 {
        let (symmetry, home) = self.way_home[(placement.squares >> self.head & 63) as usize];
        let others = symmetry.apply(placement.squares) & !(!0 << self.head);
        (2 * home as u64 + placement.turn as u64) << self.head | others
    }

    /// The placement after a move that changes only one man's square.
    #[inline]
    pub(super) fn after(&self, placement: &Placement, from: u64, to: u64) -> Placement {
        let moved = |man: &Man| u64::from(man.square(placement) == from) << man.shift;
        let mover: u64 = self.men.iter().map(moved).sum();
        Placement { squares: placement.squares ^ (mover * (from ^ to)), turn: !placement.turn }
    }

    /// `None` where two men share a square or a pawn is on a back rank.
    #[inline]
    pub(super) fn placement(&self, number: u64) -> Option<Placement> {
        let head = (number >> self.head) as usize;
        let squares = self.homes[head / 2] << self.head | number & !(!0 << self.head);
        self.legal(squares, Color::ALL[head % 2])
    }

    pub(super) fn random(&self, rng: &mut fastrand::Rng) -> Placement {
        loop {
            let (squares, turn) = (rng.u64(..64 << self.head), Color::ALL[rng.usize(..2)]);
            if let Some(placement) = self.legal(squares, turn) {
                return placement;
            }
        }
    }

    #[inline]
    fn legal(&self, squares: u64, turn: Color) -> Option<Placement> {
        let (placement, mut occupied) = (Placement { squares, turn }, 0);
        for man in &self.men {
            let bit = 1 << man.square(&placement);
            if bit & man.allowed & !occupied == 0 {
                return None;
            }
            occupied |= bit;
        }
        Some(placement)
    }

    /// The image of some squares, with like men in ascending order.
    #[inline]
    fn image(&self, squares: u64, symmetry: Symmetry) -> u64 {
        self.sorting.iter().fold(symmetry.apply(squares), |squares, &shift| {
            let (earlier, later) = (squares >> (shift + 6) & 63, squares >> shift & 63);
            let exchange = if earlier > later { (earlier ^ later) * 0o01_01 } else { 0 };
            squares ^ exchange << shift
        })
    }

    /// The member that stands for a placement's class: the least of its images, with White to
    /// move where both sides have the same men.
    pub(super) fn representative(
        &self,
        Placement { mut squares, mut turn }: Placement,
    ) -> Placement {
        if self.has_equal_sides && turn == Color::Black {
            let half = 3 * self.men.len();
            let exchanged = (squares & !(!0 << half)) << half | squares >> half;
            (squares, turn) = (exchanged ^ RANKS & !(!0 << (2 * half)), Color::White);
        }
        let images = self.symmetries.iter().map(|&symmetry| self.image(squares, symmetry));
        Placement { squares: images.fold(squares, u64::min), turn }
    }

    /// For a representative, the placements of its class that have the same side to move.
    #[inline]
    pub(super) fn class_size(&self, placement: &Placement) -> Option<u64> {
        if self.has_equal_sides && placement.turn == Color::Black {
            return None;
        }
        let mut fixing = 0u32;
        for &symmetry in &self.symmetries {
            match self.image(placement.squares, symmetry).cmp(&placement.squares) {
                Ordering::Less => return None,
                order => fixing += u32::from(order.is_eq()),
            }
        }
        Some(self.symmetries.len() as u64 >> fixing.ilog2())
    }

    #[inline]
    pub(super) fn theirs(&self, placement: &Placement) -> Antichess {
        let mut board = Board::empty();
        for man in &self.men {
            board.set_piece_at(shakmaty::Square::new(man.square(placement) as u32), man.piece);
        }
        interop::set_up(Setup {
            board,
            turn: interop::their_color(placement.turn),
            ..Setup::empty()
        })
    }

    #[inline]
    pub(super) fn ours(&self, placement: &Placement) -> Position {
        let mut position = Position::empty(placement.turn);
        for man in &self.men {
            position.toggle(man.color, man.role, Square::at(man.square(placement) as usize));
        }
        position
    }

    /// The position must have this table's men, with the colours that its name gives them.
    #[inline]
    pub(super) fn placement_of(&self, position: &Position) -> Placement {
        let (mut squares, mut left) = (0, position.occupied());
        for man in &self.men {
            let square = Square::first_of(position.men(man.color, man.role) & left);
            left ^= square.bit();
            squares = squares << 6 | square.index() as u64;
        }
        Placement { squares, turn: position.turn() }
    }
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
            ("PPPvK", 48 * 47 * 46 / 6 * 61),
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
