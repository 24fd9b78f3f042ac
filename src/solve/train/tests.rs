use antitb_generate::testing::tables;
use antitb_support::simd::Simd;
use tempfile::TempDir;

use super::gradient::Pass;
use super::*;
use crate::network::weights::{SCALE, Weights};
use crate::network::{DISCOUNT, Evaluator, NETWORK, WEIGHTS};

fn samples(games: u64) -> Vec<Sample> {
    let tree = &mut Tree::new(TREE_BYTES).unwrap();
    (0..games).flat_map(|seed| games::play(&NETWORK, tables(3), tree, seed).unwrap()).collect()
}

#[test]
fn the_network_in_whole_numbers_agrees_with_that_in_floats() {
    let weights = Weights::read(WEIGHTS, |weight| f32::from(weight) / SCALE).unwrap();
    let (mut pass, mut evaluator) = (Pass::new(), Evaluator::new(&NETWORK, Simd::detect()));
    for sample in samples(20) {
        pass.forward(&weights, &sample, false);
        let guess = evaluator.evaluate(&sample.position, &Vec::from_iter(sample.moves(false)));
        let found = [
            guess.sizes[0].powf(-DISCOUNT),
            guess.sizes[1].powf(-DISCOUNT),
            (1.0 + guess.result) / 2.0,
        ];
        // No proof has under two positions.
        let most = 2f32.powf(-DISCOUNT);
        let expected = [pass.outputs[0].min(most), pass.outputs[1].min(most), pass.outputs[2]];
        let pairs = found.iter().zip(&expected).chain(evaluator.shares.iter().zip(&pass.shares));
        pairs
            .for_each(|(a, b)| assert!((a - b).abs() < 0.06, "{a} for {b} in {}", sample.position));
    }
}

#[test]
fn fitting_lowers_every_loss_on_samples_of_other_games() {
    let (folder, all) = (TempDir::new().unwrap(), samples(150));
    let (seen, unseen) = all.split_at(all.len() - 1000);
    let (mut window, mut learner) =
        (Window::open(folder.path().join("samples")).unwrap(), Learner::untrained());
    window.extend(seen).unwrap();
    let before = learner.test(unseen);
    (0..96).for_each(|_| learner.fit(&window, 4.0 * RATE));
    let after = learner.test(unseen);
    assert!(
        after.iter().zip(before).all(|(&after, before)| after < before),
        "{before:?} {after:?}"
    );
}

#[test]
fn a_file_of_samples_that_was_cut_short_loses_only_its_last() {
    let (folder, all) = (TempDir::new().unwrap(), samples(2));
    let path = folder.path().join("samples");
    Window::open(path.clone()).unwrap().extend(&all).unwrap();
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
    let mut window = Window::open(path.clone()).unwrap();
    assert_eq!(window.len(), all.len() - 1);
    window.extend(&all[all.len() - 1..]).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), bytes);
    assert!(
        window.draw(50, &mut fastrand::Rng::with_seed(1)).iter().all(|drawn| all.contains(drawn))
    );
}
