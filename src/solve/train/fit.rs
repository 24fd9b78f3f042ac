//! Fits the weights to samples, by Adam.

use antitb_support::kernel;
use antitb_support::simd::Simd;
use fastrand::Rng;

use super::gradient::{Losses, Pass};
use super::sample::Sample;
use super::window::Window;
use crate::network::Network;
use crate::network::weights::{COARSE_BITS, SCALE, WIDTH, Weights, coarse};

/// The samples of one step.
pub const BATCH: usize = 1024;
const DECAY: f32 = 0.02;
/// The average is over about so many steps, and takes in the weights of one in so many.
const HORIZON: f32 = 600.0;
const STEPS_BETWEEN_MEANS: u32 = 16;
/// Keeps the sums of every layer within 16 bits.
const MAX_WEIGHT: f32 = 3.99;
/// The search keeps each weight of the first layer in a byte.
const MAX_FIRST_WEIGHT: f32 = ((i8::MAX as i32) << COARSE_BITS) as f32 / SCALE;

pub struct Learner {
    weights: Weights<f32>,
    /// The mean of the recent weights, which has less of the steps' noise. It plays, and is saved.
    average: Weights<f32>,
    gradients: Weights<f32>,
    /// The running means of each gradient, and of its square.
    means: Weights<f32>,
    squares: Weights<f32>,
    steps: u32,
    is_new: bool,
    pass: Pass,
    rng: Rng,
}

impl Learner {
    fn new(weights: Weights<f32>) -> Learner {
        let [gradients, means, squares] = [(); 3].map(|()| Weights::zero());
        Learner {
            average: weights.clone(),
            weights,
            gradients,
            means,
            squares,
            steps: 0,
            is_new: false,
            pass: Pass::new(),
            rng: Rng::new(),
        }
    }

    /// Starts from random weights.
    pub fn untrained() -> Learner {
        let (mut rng, mut weights) = (Rng::with_seed(1), Weights::zero());
        for line in weights.lines() {
            let spread = if line.len() > 128 { 0.12 } else { 0.3 };
            line.fill_with(|| spread * (rng.f32() - 0.5));
        }
        weights
            .position
            .iter_mut()
            .flat_map(|line| &mut **line)
            .for_each(|weight| *weight += 0.005);
        weights.squares.fill(Default::default());
        // At first every win is out of reach, and knowledge spreads back from the ends of games.
        weights
            .heads
            .iter_mut()
            .for_each(|head| head.output_biases = [-2.5, -2.5, 0.0, -2.0, -2.5, -2.5]);
        Learner { is_new: true, rng, ..Learner::new(weights) }
    }

    /// Goes on from a file of weights, unless its length is wrong.
    pub fn resume(file: &[u8]) -> Option<Learner> {
        Weights::read(file, |weight| f32::from(weight) / SCALE).map(Learner::new)
    }

    pub fn file(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for line in self.average.lines() {
            let whole = line.iter().map(|weight| (weight * SCALE).round() as i16);
            // The bits that are never used would only keep the file from being compressed.
            let used = |weight| {
                if line.len() == WIDTH { i16::from(coarse(weight)) << COARSE_BITS } else { weight }
            };
            bytes.extend(whole.map(used).flat_map(i16::to_le_bytes));
        }
        bytes
    }

    pub(super) fn network(&mut self) -> Network {
        Network::read(&self.file()).expect("it has the same shape")
    }

    /// Whether it started from random weights.
    pub(super) fn is_new(&self) -> bool {
        self.is_new
    }

    /// The mean losses.
    pub(super) fn test(&mut self, samples: &[Sample]) -> Losses {
        let mut losses = Losses::default();
        kernel!(Simd::detect(), test_samples, || for sample in samples {
            self.pass.forward(&self.average, sample, false);
            self.pass.add_losses(sample, &mut losses);
        });
        losses.map(|sum| sum / samples.len() as f32)
    }

    /// Learns from one batch of the samples, drawn at random.
    pub(super) fn fit(&mut self, window: &Window, rate: f32) {
        let batch = window.draw(BATCH, &mut self.rng);
        kernel!(Simd::detect(), fit_batch, || {
            for sample in &batch {
                self.pass.forward(&self.weights, sample, self.rng.bool());
                self.pass.backward(&self.weights, sample, &mut self.gradients);
            }
            self.step(rate);
            if self.steps.is_multiple_of(STEPS_BETWEEN_MEANS) {
                let pull = STEPS_BETWEEN_MEANS as f32 / HORIZON;
                for (means, weights) in self.average.lines().into_iter().zip(self.weights.lines()) {
                    means
                        .iter_mut()
                        .zip(weights)
                        .for_each(|(mean, weight)| *mean += pull * (*weight - *mean));
                }
            }
        });
    }

    #[inline(always)]
    fn step(&mut self, rate: f32) {
        self.steps += 1;
        // The mean squares start at 0, which makes the first steps too long.
        let rate = rate * (self.steps as f32 / 300.0).min(1.0);
        let moments = self.means.lines().into_iter().zip(self.squares.lines());
        for ((weights, gradients), (means, squares)) in
            self.weights.lines().into_iter().zip(self.gradients.lines()).zip(moments)
        {
            let most = if weights.len() == WIDTH { MAX_FIRST_WEIGHT } else { MAX_WEIGHT };
            for ((weight, gradient), (mean, square)) in
                weights.iter_mut().zip(gradients).zip(means.iter_mut().zip(squares))
            {
                // The tiny term keeps the moments of unused rows from becoming slow subnormal numbers.
                let gradient = std::mem::take(gradient) + 1e-12;
                *mean += 0.1 * (gradient - *mean);
                *square += 0.005 * (gradient * gradient - *square);
                *weight -= rate * (*mean / (square.sqrt() + 1e-2) + DECAY * *weight);
                *weight = weight.clamp(-most, most);
            }
        }
    }
}
