//! A guess at the value of a position: how much harder the other side's win is than the mover's.

use crate::Position;
use crate::network::{NETWORK, cost};
use crate::simd::Simd;

/// The centipawns for a unit of cost.
const SCALE: f32 = 100.0;

/// The score for the side to move.
pub(super) fn evaluate(position: &Position, simd: Simd) -> i32 {
    let outputs = simd.run(
        #[inline(always)]
        || NETWORK.outputs(position),
    );
    (SCALE * (cost(outputs[1]) - cost(outputs[0]))) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_colours_get_the_same_score() {
        let (mut rng, evaluate) =
            (fastrand::Rng::with_seed(5), |p: &_| evaluate(p, Simd::detect()));
        for _ in 0..100 {
            let mut position = Position::START;
            while let Some(mv) = rng.choice(position.moves()).filter(|_| position.clock() < 20) {
                assert_eq!(evaluate(&position), evaluate(&position.with_colors_swapped()));
                position = position.after(mv);
            }
        }
    }
}
