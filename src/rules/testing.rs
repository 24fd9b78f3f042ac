//! Positions and games for property tests.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{Color, Line, Material, Position, Role, Square};

/// So many cases, which are the same on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Positions of any of these materials, with either side to move.
pub fn positions(materials: Vec<Material>) -> impl Strategy<Value = Position> {
    (select(materials), any::<u64>())
        .prop_map(|(material, seed)| random_position(material, &mut fastrand::Rng::with_seed(seed)))
}

/// [`games_from`] the starting position.
pub fn games() -> impl Strategy<Value = Line> {
    games_from(Position::START)
}

/// Games of up to 200 random plies. They shrink to shorter games.
pub fn games_from(start: Position) -> impl Strategy<Value = Line> {
    prop::collection::vec(any::<u16>(), 0..200).prop_map(move |choices| {
        let mut position = start;
        let moves = choices.into_iter().map_while(|choice| {
            let moves = position.legal_moves();
            let m = moves[usize::from(choice).checked_rem(moves.len())?];
            position = position.after(m);
            Some(m)
        });
        Line { start, moves: moves.collect() }
    })
}

/// A uniformly random placement of `material`, with either side to move.
pub fn random_position(material: Material, rng: &mut fastrand::Rng) -> Position {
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

/// UCI moves from a FEN, or from the starting position if that is empty.
pub fn line(fen: &str, moves: &str) -> Line {
    let start = if fen.is_empty() { Position::START } else { fen.parse().unwrap() };
    let mut line = Line { start, moves: Vec::new() };
    for uci in moves.split_whitespace() {
        line.moves.push(line.end().parse_uci(uci).expect(uci));
    }
    line
}
