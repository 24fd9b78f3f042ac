use antitb_generate::testing::tables;
use antitb_rules::{Color, Position, Wdl};
use antitb_support::simd::Simd;
use tempfile::TempDir;

use super::gradient::Pass;
use super::sample::Labels;
use super::*;
use crate::network::built_in::WEIGHTS;
use crate::network::weights::{SCALE, Weights};
use crate::network::{DISCOUNT, Evaluator, Network};

fn samples(games: u64) -> Vec<Sample> {
    let tree = &mut Tree::new(TREE_BYTES).unwrap();
    let play = |seed| super::samples(Heuristics::default(), Endings::new(tables(3)), tree, seed);
    (0..games).map(play).flat_map(Result::unwrap).collect()
}

#[test]
fn the_network_in_whole_numbers_agrees_with_that_in_floats() {
    let weights = Weights::read(WEIGHTS, |weight| f32::from(weight) / SCALE).unwrap();
    let (mut pass, mut evaluator) =
        (Pass::new(), Evaluator::new(Network::built_in(), Simd::detect()));
    for sample in samples(20) {
        pass.forward(&weights, &sample, false);
        let guess = evaluator.evaluate(&sample.position, &Vec::from_iter(sample.moves(false)));
        let found = [
            guess.sizes[0].powf(-DISCOUNT),
            guess.sizes[1].powf(-DISCOUNT),
            (1.0 + guess.result) / 2.0,
            guess.draws,
            guess.holds[0].powf(-DISCOUNT),
            guess.holds[1].powf(-DISCOUNT),
        ];
        // No proof has under two positions.
        let most = 2f32.powf(-DISCOUNT);
        let [own, other, points, draws, own_hold, other_hold] = pass.outputs;
        let expected = [
            own.min(most),
            other.min(most),
            points,
            draws,
            own_hold.min(most),
            other_hold.min(most),
        ];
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

#[test]
fn a_file_of_samples_that_is_damaged_before_its_end_is_refused() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("samples");
    Window::open(path.clone()).unwrap().extend(&samples(2)).unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[..100].fill(0xff);
    std::fs::write(&path, &bytes).unwrap();
    let refusal = Window::open(path).err().unwrap().to_string();
    assert!(refusal.contains("damaged at byte 0"), "{refusal}");
}

#[test]
fn a_sample_is_the_same_for_either_colour() {
    let position: Position = "8/1p6/8/8/2K5/8/8/6k1 b - - 40 70".parse().unwrap();
    let labels =
        |mv| Labels { sizes: [Some(32.0), None], moves: vec![(mv, 1.0)], ..Labels::default() };
    let swapped = position.with_colors_swapped();
    let [black, white] = [(position, "b7b5"), (swapped, "b2b4")]
        .map(|(position, uci)| Sample::new(&position, &labels(position.parse_uci(uci).unwrap())));
    for sample in [black, white] {
        assert_eq!(sample.position(false), swapped.with_move_number(1));
        assert!((sample.outputs()[0].unwrap() - 0.5).abs() < 1e-4 && sample.outputs()[1].is_none());
        let best = sample.moves(false).zip(sample.shares()).find(|&(_, share)| share == 1.0);
        assert_eq!(best.unwrap().0.to_string(), "b2b4");
    }
}

#[test]
fn where_the_teacher_has_a_table_no_game_is_labelled_against_it() {
    let truth = Endings::new(tables(3));
    let (tree, mut checked) = (&mut Tree::new(TREE_BYTES).unwrap(), 0);
    for seed in 0..400 {
        let record =
            games::play(Heuristics::default(), truth, tree, &mut Rng::with_seed(seed)).unwrap();
        for sample in record.samples.iter().filter(|sample| truth.may_have(&sample.position)) {
            let points = sample.outputs()[2].unwrap();
            match truth.tables.wdl(&sample.position).unwrap() {
                Wdl::Win => assert!(points > 0.5, "{points} in {}", sample.position),
                Wdl::Loss => assert!(points < 0.5, "{points} in {}", sample.position),
                _ => assert!((points - 0.5).abs() < 0.3, "{points} in {}", sample.position),
            }
            checked += 1;
        }
    }
    assert!(checked > 20, "{checked}");
}

#[test]
fn a_proof_labels_only_the_side_and_the_claim_that_it_is_for() {
    let (tree, endings) = (&mut Tree::new(TREE_BYTES).unwrap(), Endings::new(tables(3)));
    let root = Position::START.after(Position::START.parse_uci("g2g3").unwrap());
    for (claim, outputs) in [(Claim::Win, 0..2), (Claim::Hold, 4..6)] {
        let job = (claim, (root, Color::White));
        let samples =
            proofs::prove(Heuristics::default(), endings, tree, job, &mut Rng::with_seed(1))
                .unwrap();
        assert!(samples.len() > 20);
        for sample in samples {
            let known =
                sample.outputs().into_iter().enumerate().filter(|output| output.1.is_some());
            assert!(matches!(Vec::from_iter(known)[..], [(at, _)] if outputs.contains(&at)));
        }
    }
}
