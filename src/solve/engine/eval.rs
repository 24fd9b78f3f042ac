//! A guess at the value of a position: how much harder the other side's win is than the mover's.

use antitb_rules::Position;
use antitb_support::kernel;
use antitb_support::simd::Simd;

use crate::network::{NETWORK, cost};

/// The centipawns for a unit of cost.
const SCALE: f32 = 100.0;

/// The score for the side to move.
pub(super) fn evaluate(position: &Position, simd: Simd) -> i32 {
    let outputs = kernel!(simd, run_network, || NETWORK.outputs(position),);
    (SCALE * (cost(outputs[1]) - cost(outputs[0]))) as i32
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::{games, seeded};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn both_colours_get_the_same_score(game in games()) {
            let simd = Simd::detect();
            for position in game.positions().take(game.moves.len()) {
                let swapped = position.with_colors_swapped();
                prop_assert_eq!(evaluate(&position, simd), evaluate(&swapped, simd));
            }
        }
    }
}
