//! The network in floats, forward and backward.

use antitb_rules::{Position, squares};

use super::sample::Sample;
use crate::math::{sigmoid, softmax};
use crate::network::features::Features;
use crate::network::move_features::{Lookahead, MoveFeatures};
use crate::network::weights::{HIDDEN, OUTPUTS, POLICY_LANES, SUMMARY, WIDTH, Weights};

/// What each output's loss counts for, and then the policy's.
const EMPHASIS: Losses = [6.0, 6.0, 3.0, 0.7, 3.0, 3.0, 0.35];

/// The sums of each output's excess cross-entropy, and then the policy's.
pub type Losses = [f32; OUTPUTS + 1];

/// The neurons of one sample.
pub(super) struct Pass {
    rows: Vec<usize>,
    head: usize,
    sums: [f32; WIDTH],
    summary: [f32; SUMMARY],
    /// The lanes of the summary that are not 0.
    active: Vec<usize>,
    lookahead: Lookahead,
    moves: Vec<(MoveFeatures, [f32; HIDDEN])>,
    pub(super) shares: Vec<f32>,
    pooled: [f32; 2 * HIDDEN],
    last: [f32; HIDDEN],
    pub(super) outputs: [f32; OUTPUTS],
}

impl Pass {
    pub(super) fn new() -> Pass {
        let (rows, active, moves, shares) = Default::default();
        Pass {
            rows,
            active,
            head: 0,
            sums: [0.0; _],
            summary: [0.0; _],
            lookahead: Lookahead::new(),
            moves,
            shares,
            pooled: [0.0; _],
            last: [0.0; _],
            outputs: [0.0; _],
        }
    }

    #[inline(always)]
    pub(super) fn forward(&mut self, weights: &Weights<f32>, sample: &Sample, is_mirrored: bool) {
        let position: &Position = &sample.position(is_mirrored);
        let features = Features::of(position);
        self.rows.clear();
        for at in squares(features.occupied) {
            self.rows.extend(features.men[at.index()].map(usize::from));
        }
        self.rows.extend(features.totals.map(usize::from));
        // So many sums fit in the registers.
        const TILE: usize = 128;
        for (tile, stored) in self.sums.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
            let mut sums = [0.0; TILE];
            for &row in &self.rows {
                add(&mut sums, 1.0, &weights.position[row].as_chunks().0[tile]);
            }
            *stored = sums;
        }
        for lane in 0..SUMMARY {
            self.summary[lane] = clip(self.sums[lane]) * clip(self.sums[SUMMARY + lane]);
        }
        self.head = features.head();
        let head = &weights.heads[self.head];
        let mut middle = *head.biases;
        self.active.clear();
        self.active.resize(SUMMARY, 0);
        let mut count = 0;
        for lane in 0..SUMMARY {
            self.active[count] = lane;
            count += usize::from(self.summary[lane] != 0.0);
        }
        self.active.truncate(count);
        for &lane in &self.active {
            add(&mut middle, self.summary[lane], &head.middle[lane]);
        }
        self.lookahead.run(position, &features, sample.moves(is_mirrored));
        let [context, last] = middle.as_chunks::<HIDDEN>().0 else { unreachable!() };

        self.moves.clear();
        self.shares.clear();
        for &mv in &self.lookahead.moves {
            let mut neurons = *context;
            for row in mv.rows {
                add(&mut neurons, 1.0, &weights.moves[usize::from(row)]);
            }
            rectify(&mut neurons);
            let mut both = *weights.squares[usize::from(mv.squares[0])];
            add(&mut both, 1.0, &weights.squares[usize::from(mv.squares[1])]);
            self.shares.push(dot(&neurons, &head.policy) + dot(for_policy(&self.summary), &both));
            self.moves.push((mv, neurons));
        }
        softmax(&mut self.shares);
        let (mut mean, mut greatest) = ([0.0; HIDDEN], [0.0; HIDDEN]);
        for ((_, neurons), &share) in self.moves.iter().zip(&self.shares) {
            add(&mut mean, share, neurons);
            for lane in 0..HIDDEN {
                greatest[lane] =
                    if neurons[lane] > greatest[lane] { neurons[lane] } else { greatest[lane] };
            }
        }
        self.pooled[..HIDDEN].copy_from_slice(&mean);
        self.pooled[HIDDEN..].copy_from_slice(&greatest);
        let mut last = *last;
        for (&input, line) in self.pooled.iter().zip(&head.pooled) {
            add(&mut last, input, line);
        }
        self.last = last;
        rectify(&mut self.last);
        for at in 0..OUTPUTS {
            self.outputs[at] = sigmoid(head.output_biases[at] + dot(&self.last, &head.outputs[at]));
        }
    }

    pub(super) fn add_losses(&self, sample: &Sample, losses: &mut Losses) {
        let excess = |wanted: f32, found: f32| {
            if wanted > 0.0 { wanted * (wanted / found.max(1e-7)).ln() } else { 0.0 }
        };
        for ((loss, wanted), &found) in losses.iter_mut().zip(sample.outputs()).zip(&self.outputs) {
            let Some(wanted) = wanted else { continue };
            *loss += excess(wanted, found) + excess(1.0 - wanted, 1.0 - found);
        }
        losses[OUTPUTS] += sample
            .shares()
            .zip(&self.shares)
            .map(|(wanted, &found)| excess(wanted, found))
            .sum::<f32>();
    }

    /// Adds the gradient of the cross-entropies. The shares count as given where they weigh the mean.
    #[inline(always)]
    pub(super) fn backward(
        &self,
        weights: &Weights<f32>,
        sample: &Sample,
        slopes: &mut Weights<f32>,
    ) {
        let (head, head_slopes) = (&weights.heads[self.head], &mut slopes.heads[self.head]);
        let (mut by_last, mut by_pooled) = ([0.0; HIDDEN], [0.0; 2 * HIDDEN]);
        for (at, wanted) in sample.outputs().into_iter().enumerate() {
            let excess = wanted.map_or(0.0, |wanted| EMPHASIS[at] * (self.outputs[at] - wanted));
            head_slopes.output_biases[at] += excess;
            add(&mut head_slopes.outputs[at], excess, &self.last);
            add(&mut by_last, excess, &head.outputs[at]);
        }
        pass_where_active(&mut by_last, &self.last);
        for (lane, &input) in self.pooled.iter().enumerate().filter(|input| *input.1 != 0.0) {
            add(&mut head_slopes.pooled[lane], input, &by_last);
            by_pooled[lane] = dot(&by_last, &head.pooled[lane]);
        }
        let [by_mean, by_greatest] = by_pooled.as_chunks_mut::<HIDDEN>().0 else { unreachable!() };

        let emphasis = if sample.has_shares() { EMPHASIS[OUTPUTS] } else { 0.0 };
        let (mut by_context, mut by_summary) = ([0.0; HIDDEN], [0.0; SUMMARY]);
        for (((mv, neurons), &share), wanted) in
            self.moves.iter().zip(&self.shares).zip(sample.shares())
        {
            let (excess, mut by_neurons) = (emphasis * (share - wanted), [0.0; HIDDEN]);
            for lane in 0..HIDDEN {
                let is_greatest = neurons[lane] == self.pooled[HIDDEN + lane];
                by_neurons[lane] = if is_greatest { by_greatest[lane] } else { 0.0 };
                by_greatest[lane] -= by_neurons[lane];
            }
            add(&mut by_neurons, share, by_mean);
            add(&mut by_neurons, excess, &head.policy);
            pass_where_active(&mut by_neurons, neurons);
            add(&mut by_context, 1.0, &by_neurons);
            for row in mv.rows {
                add(&mut slopes.moves[usize::from(row)], 1.0, &by_neurons);
            }
            // Most moves are rightly given no chance, and teach the wide rows nothing.
            if excess.abs() > 1e-3 * EMPHASIS[OUTPUTS] {
                add(&mut head_slopes.policy, excess, neurons);
                for row in mv.squares.map(usize::from) {
                    add(&mut slopes.squares[row], excess, for_policy(&self.summary));
                    add(&mut by_summary.as_chunks_mut().0[0], excess, &weights.squares[row]);
                }
            }
        }
        let mut by_middle = [0.0; 2 * HIDDEN];
        by_middle[..HIDDEN].copy_from_slice(&by_context);
        by_middle[HIDDEN..].copy_from_slice(&by_last);
        add(&mut head_slopes.biases, 1.0, &by_middle);
        for &lane in &self.active {
            add(&mut head_slopes.middle[lane], self.summary[lane], &by_middle);
            by_summary[lane] += dot(&by_middle, &head.middle[lane]);
        }
        let mut by_sums = [0.0; WIDTH];
        for lane in 0..SUMMARY {
            let (a, b) = (self.sums[lane], self.sums[SUMMARY + lane]);
            by_sums[lane] = if clip(a) == a { by_summary[lane] * clip(b) } else { 0.0 };
            by_sums[SUMMARY + lane] = if clip(b) == b { by_summary[lane] * clip(a) } else { 0.0 };
        }
        for &row in &self.rows {
            add(&mut slopes.position[row], 1.0, &by_sums);
        }
    }
}

#[inline(always)]
fn for_policy(summary: &[f32; SUMMARY]) -> &[f32; POLICY_LANES] {
    &summary.as_chunks().0[0]
}

#[inline(always)]
fn clip(sum: f32) -> f32 {
    sum.clamp(0.0, 1.0)
}

#[inline(always)]
fn rectify(sums: &mut [f32; HIDDEN]) {
    for sum in sums {
        *sum = if *sum > 0.0 { *sum } else { 0.0 };
    }
}

#[inline(always)]
fn add<const N: usize>(sums: &mut [f32; N], factor: f32, terms: &[f32; N]) {
    for lane in 0..N {
        sums[lane] += factor * terms[lane];
    }
}

/// Floats are added in the order that the code gives, so it gives that of a vector.
#[inline(always)]
fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let sums = std::hint::black_box(sums);
    ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]))
}

#[inline(always)]
fn pass_where_active(slopes: &mut [f32; HIDDEN], neurons: &[f32; HIDDEN]) {
    for lane in 0..HIDDEN {
        slopes[lane] = if neurons[lane] > 0.0 { slopes[lane] } else { 0.0 };
    }
}
