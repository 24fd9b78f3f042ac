//! Seeded positions for property tests.

use super::{Color, Material, Position, Role, Square};

/// A uniformly random placement of `material`, with either side to move.
pub(crate) fn random_position(material: Material, rng: &mut fastrand::Rng) -> Position {
    let mut position = Position::empty(Color::ALL[rng.usize(..2)]);
    for (color, role) in material.list() {
        let range = if role == Role::Pawn { 8..56 } else { 0..64 };
        let square = std::iter::repeat_with(|| Square::at(rng.usize(range.clone())))
            .find(|square| position.occupied() & square.bit() == 0)
            .unwrap();
        position.toggle(color, role, square);
    }
    position
}
