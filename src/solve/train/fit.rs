//! Fits the weights to samples, by Adam on the cross-entropy of each cost as a share of the most.

use antitb_support::kernel;
use antitb_support::simd::Simd;
use fastrand::Rng;

use super::games::Sample;
use crate::network::{self, Features, HIDDEN, MAX_COST, ROWS, WIDTH};

/// The layers above the first: a line of weights for each of its neurons, then the lines below.
type Head = [[f32; HIDDEN]; HEAD_LINES];
const BIASES: usize = WIDTH;
const OUTPUTS: usize = WIDTH + 1;
const OUTPUT_BIASES: usize = WIDTH + 3;
const HEAD_LINES: usize = WIDTH + 4;

const SCALE: f32 = network::SCALE as f32;
const BATCH: usize = 2048;
const FIRST_WEIGHTS: usize = ROWS * WIDTH;
const WEIGHTS: usize = FIRST_WEIGHTS + 2 * HEAD_LINES * HIDDEN;
/// Keeps the sums of the first layer within 16 bits.
const MAX_WEIGHT: f32 = 4.0;
const DECAY: f32 = 0.02;

/// Each vector is in the order of the file of weights.
pub struct Learner {
    weights: Vec<f32>,
    gradients: Vec<f32>,
    /// The running means of each gradient, and of its square.
    means: Vec<f32>,
    squares: Vec<f32>,
    rng: Rng,
}

fn layers(all: &mut [f32]) -> (&mut [[f32; WIDTH]], &mut [Head]) {
    let (rows, heads) = all.split_at_mut(FIRST_WEIGHTS);
    (rows.as_chunks_mut().0, heads.as_chunks_mut().0.as_chunks_mut().0)
}

impl Learner {
    /// Starts from random weights.
    pub fn untrained() -> Learner {
        let mut rng = Rng::with_seed(1);
        let spread = |place| if place < FIRST_WEIGHTS { 0.1 } else { 0.4 };
        let mut weights: Vec<_> = (0..WEIGHTS).map(|at| spread(at) * (rng.f32() - 0.5)).collect();
        // At first every win is out of reach, and knowledge spreads back from the ends of games.
        for head in layers(&mut weights).1 {
            (head[BIASES], head[OUTPUT_BIASES]) = ([0.3; HIDDEN], [1.0; HIDDEN]);
        }
        let zeros = || vec![0.0; WEIGHTS];
        Learner { weights, gradients: zeros(), means: zeros(), squares: zeros(), rng }
    }

    /// Goes on from a file of weights, unless its length is wrong.
    pub fn resume(file: &[u8]) -> Option<Learner> {
        let weights = network::read_weights(file).map(|weight| f32::from(weight) / SCALE).collect();
        (file.len() == 2 * WEIGHTS).then(|| Learner { weights, ..Learner::untrained() })
    }

    pub(super) fn stored_weights(&self) -> impl Iterator<Item = i16> {
        self.weights.iter().map(|weight| (weight * SCALE).round() as i16)
    }

    pub fn file(&self) -> Vec<u8> {
        self.stored_weights().flat_map(i16::to_le_bytes).collect()
    }

    /// Learns from `count` of the samples, drawn at random. Gives their mean squared error of cost.
    pub(super) fn fit(&mut self, samples: &[Sample], count: usize, rate: f32) -> f32 {
        let (mut error, batches, simd) = (0.0, count.div_ceil(BATCH), Simd::detect());
        for _ in 0..batches {
            let batch: Vec<_> =
                (0..BATCH).map(|_| samples[self.rng.usize(..samples.len())]).collect();
            kernel!(simd, fit_batch, || {
                for sample in &batch {
                    error += self.add_gradients(sample);
                }
                self.step(rate);
            },);
        }
        error / (2 * batches * BATCH) as f32
    }

    #[inline(always)]
    fn add_gradients(&mut self, sample: &Sample) -> f32 {
        let mut features = Features::of(&sample.position);
        if self.rng.bool() {
            features.mirror();
        }
        let ((rows, heads), (row_slopes, head_slopes)) =
            (layers(&mut self.weights), layers(&mut self.gradients));
        let which = usize::from(features.must_capture);
        let (head, slopes) = (&heads[which], &mut head_slopes[which]);

        let mut first = [0.0; WIDTH];
        for &row in &features.rows {
            add(&mut first, 1.0, &rows[usize::from(row)]);
        }
        first.iter_mut().for_each(|neuron| *neuron = neuron.max(0.0));
        let mut second = head[BIASES];
        for neuron in 0..WIDTH {
            add(&mut second, first[neuron], &head[neuron]);
        }
        second.iter_mut().for_each(|neuron| *neuron = neuron.max(0.0));

        let (mut error, mut by_second, mut by_first) = (0.0, [0.0; HIDDEN], [0.0; WIDTH]);
        for side in 0..2 {
            let output = head[OUTPUT_BIASES][side] + dot(&head[OUTPUTS + side], &second);
            let excess = network::cost(output) - sample.costs[side];
            error += excess * excess;
            slopes[OUTPUT_BIASES][side] += excess / MAX_COST;
            add(&mut slopes[OUTPUTS + side], excess / MAX_COST, &second);
            add(&mut by_second, excess / MAX_COST, &head[OUTPUTS + side]);
        }
        pass_where_active(&mut by_second, &second);
        add(&mut slopes[BIASES], 1.0, &by_second);
        for neuron in 0..WIDTH {
            add(&mut slopes[neuron], first[neuron], &by_second);
            by_first[neuron] = dot(&head[neuron], &by_second);
        }
        pass_where_active(&mut by_first, &first);
        for &row in &features.rows {
            add(&mut row_slopes[usize::from(row)], 1.0, &by_first);
        }
        error
    }

    #[inline(always)]
    fn step(&mut self, rate: f32) {
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((weight, gradient), (mean, square)) in
            self.weights.iter_mut().zip(&mut self.gradients).zip(moments)
        {
            // The tiny term keeps the moments of unused rows from becoming slow subnormal numbers.
            let gradient = std::mem::take(gradient) + 1e-12;
            *mean += 0.1 * (gradient - *mean);
            *square += 0.005 * (gradient * gradient - *square);
            *weight -= rate * (*mean / (square.sqrt() + 1e-3) + DECAY * *weight);
            *weight = weight.clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
    }
}

#[inline(always)]
fn add<const N: usize>(sums: &mut [f32; N], factor: f32, terms: &[f32; N]) {
    for lane in 0..N {
        sums[lane] += factor * terms[lane];
    }
}

#[inline(always)]
fn dot(a: &[f32; HIDDEN], b: &[f32; HIDDEN]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline(always)]
fn pass_where_active<const N: usize>(slopes: &mut [f32; N], neurons: &[f32; N]) {
    for lane in 0..N {
        slopes[lane] = if neurons[lane] > 0.0 { slopes[lane] } else { 0.0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::Network;

    #[test]
    fn the_stored_network_gives_the_costs_that_it_was_taught() {
        let lessons = [("8/8/8/8/8/8/7R/k7 w", [2.0, 15.0]), ("r6k/8/8/8/8/8/8/R7 b", [12.0, 6.0])];
        let samples = lessons.map(|(fen, costs)| Sample { position: fen.parse().unwrap(), costs });
        let mut learner = Learner::untrained();
        learner.fit(&samples, 150 * BATCH, 0.003);
        let network = Network::new(learner.stored_weights());
        for Sample { position, costs } in samples {
            let found = network.outputs(&position).map(network::cost);
            assert!((0..2).all(|side| (found[side] - costs[side]).abs() < 0.3), "{found:?}");
        }
    }
}
