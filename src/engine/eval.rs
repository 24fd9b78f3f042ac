//! A guess at the value of a position in which the mover has no capture.
//!
//! Games are lost by running out of moves that offer nothing, so what counts most is how many such
//! moves each side has. Shedding men early is no gain: it leaves fewer of them.

use crate::{Color, Position, Role};

/// The worth of having a man, in the order of [`Role::ALL`].
const MEN: [i32; 6] = [60, 10, 35, -10, 25, 25];
/// The first king is the best source of waiting moves.
const HAS_KING: i32 = 60;
/// By the number of safe moves. The last few are worth the most.
const SAFE_MOVES: [i32; 32] = [
    0, 130, 215, 280, 330, 372, 408, 440, 468, 493, 516, 537, 556, 574, 590, 605, 619, 632, 644,
    656, 667, 677, 687, 696, 705, 713, 721, 729, 736, 743, 750, 756,
];
/// For each square on which a man can be offered, which forces the reply.
const OFFER: i32 = 6;
const TEMPO: i32 = 20;

/// The score for the side to move.
pub(super) fn evaluate(position: &Position) -> i32 {
    let attacked = Color::ALL.map(|color| position.attacked_by(color, position.occupied()));
    let score = |color: Color| side_score(position, color, attacked[!color as usize]);
    score(position.turn()) - score(!position.turn()) + TEMPO
}

fn side_score(position: &Position, color: Color, attacked: u64) -> i32 {
    let empty = !position.occupied();
    let steps = color.advance(position.men(color, Role::Pawn)) & empty;
    let (mut safe, mut offers) = ((steps & !attacked).count_ones(), steps & attacked);
    position.for_each_piece(color, !empty, |_, reach| {
        safe += (reach & empty & !attacked).count_ones();
        offers |= reach & empty & attacked;
    });
    let men = Role::ALL.map(|role| position.men(color, role).count_ones() as i32);
    men.iter().zip(MEN).map(|(count, worth)| count * worth).sum::<i32>()
        + HAS_KING * i32::from(men[Role::King as usize] > 0)
        + SAFE_MOVES[(safe as usize).min(SAFE_MOVES.len() - 1)]
        + OFFER * offers.count_ones() as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_colours_get_the_same_score() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..100 {
            let mut position = Position::START;
            while let Some(mv) = rng.choice(position.moves()).filter(|_| position.clock() < 20) {
                assert_eq!(evaluate(&position), evaluate(&position.with_colors_swapped()));
                position = position.after(mv);
            }
        }
    }
}
