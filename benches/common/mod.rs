//! Seeded random positions.

use antitb::{Bitboards, Color, Material, Position};

/// An endless supply of uniformly random placements, each of a random one of `tables`, with either
/// colour as the stronger side and either to move.
pub fn random_positions(tables: &[Material], seed: u64) -> impl Iterator<Item = Position> + use<> {
    let names: Vec<String> = tables.iter().map(Material::to_string).collect();
    let mut rng = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(move || {
        let name = &names[rng.usize(..names.len())];
        let (mut sides, mut roles, mut side) = ([0u64; 2], [0u64; 6], rng.usize(..2));
        for letter in name.chars() {
            let Some(role) = "KQRBNP".find(letter) else {
                side ^= 1;
                continue;
            };
            let squares = if letter == 'P' { 8..56 } else { 0..64 };
            let bit = std::iter::repeat_with(|| 1 << rng.u32(squares.clone()))
                .find(|bit| (sides[0] | sides[1]) & bit == 0)
                .unwrap();
            sides[side] |= bit;
            roles[role] |= bit;
        }
        let ([white, black], [kings, queens, rooks, bishops, knights, pawns]) = (sides, roles);
        let board = Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns };
        Position::new(board, if rng.bool() { Color::White } else { Color::Black }, None, 0).unwrap()
    })
}

pub fn has_capture(position: &Position) -> bool {
    position.moves().first().is_some_and(|m| position.man_at(m.to()).is_some())
}
