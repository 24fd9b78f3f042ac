//! A position with what a search or a game has found out about it.

use antitb_rules::{Bitboards, Color, Move, Position, Role, Square};
use borsh::{BorshDeserialize, BorshSerialize};

use crate::network::weights::OUTPUTS;
use crate::network::{DISCOUNT, flipped};
use crate::search::Prospect;

/// The part of a label that comes from how the game went on. The rest is the search's, which has less
/// noise, but learns slowly of what lies far ahead.
const PLAYED_SHARE: f32 = 0.3;

/// What is known of a position, for the mover. The network learns nothing from a part that is missing.
#[derive(Default)]
pub(super) struct Labels {
    /// The positions in a proof of the mover's win, and of the other side's.
    pub(super) sizes: [Option<f32>; 2],
    /// The same for a proof that it does not lose.
    pub(super) holds: [Option<f32>; 2],
    /// By the search, and by how the game went on.
    pub(super) prospects: Option<[Prospect; 2]>,
    /// Those that should be tried first, each with its share.
    pub(super) moves: Vec<(Move, f32)>,
}

/// A number from 0 to 1, in units of the last place.
type Fraction = u16;

#[derive(Clone, PartialEq)]
pub(super) struct Sample {
    /// With White to move.
    pub(super) position: Position,
    /// Those of the wins, and then of the holds.
    chances: [Option<Fraction>; 4],
    /// The points and the draws of each prospect.
    prospects: Option<[[Fraction; 2]; 2]>,
    /// All that are legal. Their shares add up to 1, or to 0 if they are not known.
    moves: Vec<(Move, Fraction)>,
}

/// White's men, those of each role, the en passant square or 0, the clock, the number of moves, and
/// the other labels.
type Heading = (u64, [u64; 6], [u8; 3], [Option<Fraction>; 4], Option<[[Fraction; 2]; 2]>);

/// No sample takes more.
pub(super) const MOST_BYTES: usize = 2 * size_of::<Heading>() + 4 * u8::MAX as usize;

fn fraction(number: f32) -> Fraction {
    (number * f32::from(Fraction::MAX)).round() as Fraction
}

#[inline(always)]
fn number(fraction: Fraction) -> f32 {
    f32::from(fraction) / f32::from(Fraction::MAX)
}

impl Sample {
    pub(super) fn new(position: &Position, labels: &Labels) -> Sample {
        let is_black = position.turn() == Color::Black;
        let share =
            |mv| labels.moves.iter().find(|known| known.0 == mv).map_or(0.0, |known| known.1);
        let moves = position.legal_moves().into_iter().take(u8::MAX.into());
        let stored = |Prospect { result, draws }| [(1.0 + result) / 2.0, draws].map(fraction);
        Sample {
            position: if is_black { position.with_colors_swapped() } else { *position }
                .with_move_number(1),
            chances: [labels.sizes[0], labels.sizes[1], labels.holds[0], labels.holds[1]]
                .map(|size| Some(fraction(size?.powf(-DISCOUNT)))),
            prospects: labels.prospects.map(|both| both.map(stored)),
            moves: moves.map(|mv| (flipped(mv, is_black), fraction(share(mv)))).collect(),
        }
    }

    /// What the network should give.
    #[inline(always)]
    pub(super) fn outputs(&self) -> [Option<f32>; OUTPUTS] {
        let blend = |at: usize| {
            let [searched, played] = self.prospects?.map(|prospect| number(prospect[at]));
            Some(searched + PLAYED_SHARE * (played - searched))
        };
        let chance = |at: usize| self.chances[at].map(number);
        [chance(0), chance(1), blend(0), blend(1), chance(2), chance(3)]
    }

    pub(super) fn write(&self, bytes: &mut Vec<u8>) {
        let Sample { position, chances, prospects, moves } = self;
        let roles = Role::ALL.map(|role| position.role(role));
        let passed = position.en_passant().map_or(0, Square::index);
        let counts = [passed as u8, position.clock() as u8, moves.len() as u8];
        let heading: Heading = (position.side(Color::White), roles, counts, *chances, *prospects);
        heading.serialize(bytes).expect("a vector takes any bytes");
        bytes.extend(
            moves.iter().flat_map(|&(mv, share)| [mv.to_bits(), share]).flat_map(u16::to_le_bytes),
        );
    }

    /// Takes one from the start of `bytes`, unless they hold none.
    pub(super) fn read(bytes: &mut &[u8]) -> Option<Sample> {
        let (white, roles, [passed, clock, count], chances, prospects) =
            Heading::deserialize(bytes).ok()?;
        let ([kings, queens, rooks, bishops, knights, pawns], black) =
            (roles, roles.iter().fold(white, |men, set| men ^ set));
        let board = Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns };
        let passed = (passed > 0).then(|| Square::at(passed.into()));
        let position = Position::new(board, Color::White, passed, clock.into()).ok()?;
        let moves = bytes.split_off(..4 * usize::from(count))?.as_chunks().0.iter();
        let moves = moves.map(|&[a, b, c, d]| {
            (Move::from_bits(u16::from_le_bytes([a, b])), u16::from_le_bytes([c, d]))
        });
        Some(Sample { position, chances, prospects, moves: moves.collect() })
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
        Position::new(board, Color::White, passed, self.position.clock())
            .expect("a mirror keeps a position possible")
    }

    #[inline(always)]
    pub(super) fn moves(&self, is_mirrored: bool) -> impl Iterator<Item = Move> {
        let image = move |square| mirrored(square, is_mirrored);
        self.moves
            .iter()
            .map(move |(mv, _)| Move::new(image(mv.from()), image(mv.to()), mv.promotion()))
    }

    #[inline(always)]
    pub(super) fn has_shares(&self) -> bool {
        self.moves.iter().any(|&(_, share)| share > 0)
    }

    #[inline(always)]
    pub(super) fn shares(&self) -> impl Iterator<Item = f32> {
        self.moves.iter().map(|&(_, share)| number(share))
    }
}

#[inline(always)]
fn mirrored(square: Square, is_mirrored: bool) -> Square {
    Square::at(square.index() ^ (7 * usize::from(is_mirrored)))
}
