use antitb_rules::testing::{games, seeded};
use proptest::prelude::*;

use super::*;

fn evaluate(evaluator: &mut Evaluator, position: &Position) -> (Guess, Vec<f32>) {
    (evaluator.evaluate(position, &position.moves()), evaluator.shares.clone())
}

fn evaluate_afresh(position: &Position) -> (Guess, Vec<f32>) {
    evaluate(&mut Evaluator::new(Network::built_in(), Simd::detect()), position)
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn a_guess_depends_neither_on_earlier_positions_nor_on_the_processor(game in games()) {
        let mut evaluators = Vec::from_iter(Simd::available().map(|simd| Evaluator::new(Network::built_in(), simd)));
        for position in game.positions().filter(|position| !position.moves().is_empty()) {
            let expected = evaluate_afresh(&position);
            for evaluator in &mut evaluators {
                prop_assert_eq!(&evaluate(evaluator, &position), &expected, "{}", position);
            }
        }
    }
}

#[test]
fn positions_with_very_many_moves_or_men_get_a_guess() {
    for fen in [
        "QQQQQQ2/Q6Q/Q6Q/Q6Q/Q7/7Q/6P1/1Q5n w - -",
        "8/1Q1Q1Q1Q/8/Q1Q1Q1Q1/8/1Q1Q1Q2/P7/k7 w - -",
        "qqqqqqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQQQQQ w - -",
        "n1n1n1n1/PPPPPPPP/8/8/8/8/8/8 w - -",
    ] {
        let (guess, shares) = evaluate_afresh(&fen.parse().unwrap());
        assert!(guess.sizes.iter().all(|size| (2.0..=MAX_SIZE).contains(size)), "{fen}");
        assert!((shares.iter().sum::<f32>() - 1.0).abs() < 0.001, "{fen}");
    }
}

#[test]
fn it_knows_that_e4_loses_and_that_the_start_is_far_from_a_proof() {
    let after_e4 = Position::START.after(Position::START.parse_uci("e2e4").unwrap());
    let (guess, _) = evaluate_afresh(&after_e4);
    assert!(guess.sizes[0] < guess.sizes[1] && guess.result > 0.0, "{guess:?}");
    assert!(evaluate_afresh(&Position::START).0.sizes.iter().all(|&size| size > 1e4));
}
