//! A position with what a search has found out about it.

use antitb_rules::{Bitboards, Color, Move, Position, Role, Square};
use borsh::{BorshDeserialize, BorshSerialize};

use crate::math::softmax;
use crate::network::weights::OUTPUTS;
use crate::network::{DISCOUNT, flipped};
use crate::search::{Estimate, Node};

#[derive(Clone, PartialEq)]
pub(super) struct Sample {
    /// With White to move, at clock 0.
    pub(super) position: Position,
    pub(super) outputs: [f32; OUTPUTS],
    /// Each with its share, as a fraction of the largest number.
    moves: Vec<(Move, u16)>,
}

/// White's men, those of each role, the en passant square or 0, the number of moves, and the outputs.
type Heading = (u64, [u64; 6], u8, u8, [f32; OUTPUTS]);

/// Ranks the moves of a position. Where one side is winning, a unit is a factor of e in the size of its
/// proof, and where neither is, the results decide.
pub(super) fn merit(estimate: &Estimate, side: Color) -> f32 {
    estimate.lead(side) + 4.0 * estimate.result_for(side)
}

impl Sample {
    /// Every move of the node must have been tried.
    pub(super) fn of(node: Node, position: &Position, estimate: &Estimate) -> Sample {
        let (mover, is_black) = (position.turn(), position.turn() == Color::Black);
        let chance = |color: Color| estimate.size(color).powf(-DISCOUNT);
        let branches = Vec::from_iter(node.branches().take(u8::MAX.into()));
        let mut shares =
            Vec::from_iter(branches.iter().map(|branch| merit(&branch.estimate, mover)));
        softmax(&mut shares);
        let moves = branches.iter().zip(shares);
        Sample {
            position: if is_black { position.with_colors_swapped() } else { *position }
                .without_counters(),
            outputs: [chance(mover), chance(!mover), (1.0 + estimate.result_for(mover)) / 2.0],
            moves: moves
                .map(|(branch, share)| {
                    (flipped(branch.mv, is_black), (share * f32::from(u16::MAX)) as u16)
                })
                .collect(),
        }
    }

    pub(super) fn write(&self, bytes: &mut Vec<u8>) {
        let Sample { position, outputs, moves } = self;
        let (roles, passed) = (
            Role::ALL.map(|role| position.role(role)),
            position.en_passant().map_or(0, Square::index),
        );
        let heading: Heading =
            (position.side(Color::White), roles, passed as u8, moves.len() as u8, *outputs);
        heading.serialize(bytes).expect("no output is NaN");
        bytes.extend(
            moves.iter().flat_map(|&(mv, share)| [mv.to_bits(), share]).flat_map(u16::to_le_bytes),
        );
    }

    /// Takes one from the start of `bytes`, unless they hold none.
    pub(super) fn read(bytes: &mut &[u8]) -> Option<Sample> {
        let (white, roles, passed, count, outputs) = Heading::deserialize(bytes).ok()?;
        let ([kings, queens, rooks, bishops, knights, pawns], black) =
            (roles, roles.iter().fold(white, |men, set| men ^ set));
        let board = Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns };
        let position =
            Position::new(board, Color::White, (passed > 0).then(|| Square::at(passed.into())), 0)
                .ok()?;
        let moves = bytes.split_off(..4 * usize::from(count))?.as_chunks().0.iter();
        let moves = moves.map(|&[a, b, c, d]| {
            (Move::from_bits(u16::from_le_bytes([a, b])), u16::from_le_bytes([c, d]))
        });
        Some(Sample { position, outputs, moves: moves.collect() })
    }

    /// In a mirror the a-file is the h-file.
    #[inline(always)]
    pub(super) fn position(&self, is_mirrored: bool) -> Position {
        if !is_mirrored {
            return self.position;
        }
        let Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns } =
            self.position.bitboards();
        let [white, black, kings, queens, rooks, bishops, knights, pawns] =
            [white, black, kings, queens, rooks, bishops, knights, pawns]
                .map(|set| set.reverse_bits().swap_bytes());
        let board = Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns };
        let passed = self.position.en_passant().map(|square| mirrored(square, true));
        Position::new(board, Color::White, passed, 0).expect("a mirror keeps a position possible")
    }

    #[inline(always)]
    pub(super) fn moves(&self, is_mirrored: bool) -> impl Iterator<Item = Move> {
        let image = move |square| mirrored(square, is_mirrored);
        self.moves
            .iter()
            .map(move |(mv, _)| Move::new(image(mv.from()), image(mv.to()), mv.promotion()))
    }

    #[inline(always)]
    pub(super) fn shares(&self) -> impl Iterator<Item = f32> {
        self.moves.iter().map(|&(_, share)| f32::from(share) / f32::from(u16::MAX))
    }
}

#[inline(always)]
fn mirrored(square: Square, is_mirrored: bool) -> Square {
    Square::at(square.index() ^ (7 * usize::from(is_mirrored)))
}
