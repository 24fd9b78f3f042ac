//! A neural network that guesses a position's result, the chance of a draw, the size of each side's proof, and the best moves.
//!
//! The guesses steer the search, and no verdict rests on them. `train` makes the weights.

mod army;
mod boards;
pub(crate) mod built_in;
pub(crate) mod features;
mod lanes;
pub(crate) mod move_features;
#[cfg(test)]
mod tests;
pub(crate) mod weights;

use antitb_rules::{Color, MIRROR_RANKS, Move, Position, Square, squares};
use antitb_support::kernel;
use antitb_support::simd::Simd;

use self::features::Features;
use self::lanes::{LANES, Lanes};
use self::move_features::Lookahead;
pub use self::weights::Network;
use self::weights::{
    COARSE_BITS, HIDDEN, Head, Line, OUTPUTS, POLICY_LANES, SCALE, SCALE_BITS, SUMMARY,
    WEIGHT_SHIFT, WIDTH,
};
use crate::math::{exp, ln, sigmoid, softmax};

/// The network gives a proof of `n` positions as the *chance* `n^-DISCOUNT`, which is 0 where there is
/// none. A mean of chances leans toward the small proofs, as a search that tries them first does.
pub(crate) const DISCOUNT: f32 = 0.2;
/// In the sums of the first layer.
const ONE: i16 = 1 << (SCALE_BITS - COARSE_BITS);

/// So many blocks of sums fit in the registers.
const TILE: usize = if cfg!(target_family = "wasm") { 1 } else { 2 };

/// No guess is larger.
pub(crate) const MAX_SIZE: f32 = 1e17;

/// What the network makes of a position, for the mover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Guess {
    /// The positions in a proof of the mover's win, and of the other side's.
    pub(crate) sizes: [f32; 2],
    /// The same for a *hold*: a proof that the side wins or draws.
    pub(crate) holds: [f32; 2],
    /// The expected result, from -1 to 1.
    pub(crate) result: f32,
    /// The chance of a draw.
    pub(crate) draws: f32,
}

/// The first layer of the last position that one side had to move in.
#[derive(Clone)]
struct Accumulator {
    features: Features,
    sums: Line<i16, WIDTH>,
}

/// Runs the network, and is the quicker the more alike its positions are.
pub(crate) struct Evaluator<'a> {
    network: &'a Network,
    simd: Simd,
    accumulators: Box<[Accumulator; 2]>,
    lookahead: Lookahead,
    neurons: Vec<Line<i16, HIDDEN>>,
    /// For each move of the last position, its chance of being the best.
    pub(crate) shares: Vec<f32>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(network: &'a Network, simd: Simd) -> Evaluator<'a> {
        let empty = Accumulator { features: Features::NONE, sums: Line::default() };
        let accumulators = Box::new([empty.clone(), empty]);
        Evaluator {
            network,
            simd,
            accumulators,
            lookahead: Lookahead::new(),
            neurons: Vec::new(),
            shares: Vec::new(),
        }
    }

    /// `moves` are the legal ones, of which there must be some.
    #[inline(never)]
    pub(crate) fn evaluate(&mut self, position: &Position, moves: &[Move]) -> Guess {
        kernel!(
            self.simd,
            run_network,
            portable: self.run::<lanes::Portable>(position, moves),
            avx2: self.run::<lanes::x86::Avx2>(position, moves),
            avx512: self.run::<lanes::x86::Avx512>(position, moves),
        )
    }

    #[inline(always)]
    fn run<L: Lanes>(&mut self, position: &Position, moves: &[Move]) -> Guess {
        let is_black = position.turn() == Color::Black;
        let seen = &if is_black { position.with_colors_swapped() } else { *position };
        let accumulator = &mut self.accumulators[usize::from(is_black)];
        accumulator.update::<L>(self.network, Features::of(seen));
        let (summary, features) = (accumulator.summary(), &accumulator.features);
        let upper = &self.network.upper;
        let head = &upper.heads[features.head()];
        self.lookahead.run(seen, features, moves.iter().map(|&mv| flipped(mv, is_black)));
        let [context, last] = layer(blocks::<L, 2>(&head.biases[..]), &summary, &head.middle);

        self.neurons.resize(moves.len(), Line::default());
        self.shares.resize(moves.len(), 0.0);
        // The moves of one man come in a row.
        let (mut origin, mut by_origin, mut greatest) = (u16::MAX, L::NO_PRODUCTS, L::splat(0));
        for ((mv, neurons), logit) in
            self.lookahead.moves.iter().zip(&mut self.neurons).zip(&mut self.shares)
        {
            let mut sums = context;
            for row in mv.rows {
                sums = sums.add(L::load(&upper.moves[usize::from(row)]));
            }
            let sums = sums.max(L::splat(0));
            (**neurons, greatest) = (sums.to_array(), greatest.max(sums));
            let [from, to] = mv.squares;
            if from != origin {
                origin = from;
                by_origin = dot::<L>(&summary, &upper.squares[usize::from(from)], L::NO_PRODUCTS);
            }
            let by_squares = dot::<L>(&summary, &upper.squares[usize::from(to)], by_origin);
            *logit = to_float(L::total(sums.dot(L::load(&head.policy), by_squares)));
        }
        softmax(&mut self.shares);
        let mut pooled = [0; 2 * HIDDEN];
        pooled[..HIDDEN].copy_from_slice(&mean(&self.neurons, &self.shares));
        pooled[HIDDEN..].copy_from_slice(&greatest.to_array());
        let [own, other, points, draws, own_hold, other_hold] = outputs(head, last, &pooled);
        let (result, draws) = (2.0 * sigmoid(points) - 1.0, sigmoid(draws));
        let [own, other, own_hold, other_hold] = sizes([own, other, own_hold, other_hold]);
        Guess { sizes: [own, other], holds: [own_hold, other_hold], result, draws }
    }
}

/// A move as it is on the board with the colours exchanged.
#[inline(always)]
pub(crate) fn flipped(mv: Move, flips: bool) -> Move {
    let flip = |square: Square| Square::at(square.index() ^ (MIRROR_RANKS * usize::from(flips)));
    Move::new(flip(mv.from()), flip(mv.to()), mv.promotion())
}

/// The sizes of proofs whose chances have these logits. A game that is not over needs two positions.
#[inline(always)]
fn sizes(mut logits: [f32; 4]) -> [f32; 4] {
    for logit in &mut logits {
        *logit = exp(ln(1.0 + exp(-*logit)) / DISCOUNT).clamp(2.0, MAX_SIZE);
    }
    logits
}

impl Accumulator {
    /// Adds and takes away only the rows that differ. Sums wrap, so that loses nothing.
    #[inline(always)]
    fn update<L: Lanes>(&mut self, network: &Network, features: Features) {
        let (mut lists, mut counts) = ([[0; 128]; 2], [0; 2]);
        let mut note = |old: u16, new: u16| {
            for (which, row) in [old, new].into_iter().enumerate() {
                lists[which][counts[which] % 128] = row;
                counts[which] += usize::from((old != new) & (row != 0));
            }
        };
        for at in squares(self.features.occupied | features.occupied) {
            let (old, new) = (self.features.men[at.index()], features.men[at.index()]);
            note(old[0], new[0]);
            note(old[1], new[1]);
        }
        for (&old, &new) in self.features.totals.iter().zip(&features.totals) {
            note(old, new);
        }
        let [gone, come] = &lists;
        for (tile, stored) in self.sums.as_chunks_mut::<{ TILE * LANES }>().0.iter_mut().enumerate()
        {
            let weights =
                |row: u16| &network.first[usize::from(row)].as_chunks().0[tile * TILE..][..TILE];
            let mut sums = blocks::<L, TILE>(stored);
            for &row in &gone[..counts[0]] {
                for (sum, old) in sums.iter_mut().zip(weights(row)) {
                    *sum = sum.sub(L::widen(old));
                }
            }
            for &row in &come[..counts[1]] {
                for (sum, new) in sums.iter_mut().zip(weights(row)) {
                    *sum = sum.add(L::widen(new));
                }
            }
            for (stored, sum) in stored.as_chunks_mut().0.iter_mut().zip(sums) {
                *stored = sum.to_array();
            }
        }
        self.features = features;
    }

    #[inline(always)]
    fn summary(&self) -> [i16; SUMMARY] {
        // The high half of a product is one instruction, so each factor is first scaled up.
        let clipped = |lane: usize| {
            i32::from(self.sums[lane].clamp(0, ONE) << ((16 - SCALE_BITS) / 2 + COARSE_BITS))
        };
        let mut summary = [0; SUMMARY];
        for (lane, product) in summary.iter_mut().enumerate() {
            *product = ((clipped(lane) * clipped(SUMMARY + lane)) >> 16) as i16;
        }
        summary
    }
}

/// The mean of the moves' neurons by their shares.
#[inline(always)]
fn mean(neurons: &[Line<i16, HIDDEN>], shares: &[f32]) -> [i16; HIDDEN] {
    let mut mean = [0i16; HIDDEN];
    for (neurons, &share) in neurons.iter().zip(shares) {
        let share = u32::from((share * f32::from(u16::MAX)) as u16);
        for lane in 0..HIDDEN {
            mean[lane] =
                mean[lane].wrapping_add(((u32::from(neurons[lane] as u16) * share) >> 16) as i16);
        }
    }
    mean
}

#[inline(always)]
fn outputs<L: Lanes>(head: &Head<i16>, start: L, pooled: &[i16; 2 * HIDDEN]) -> [f32; OUTPUTS] {
    let [last] = layer([start], pooled, &head.pooled);
    let (last, mut outputs) = (last.max(L::splat(0)), [0.0; OUTPUTS]);
    for (at, output) in outputs.iter_mut().enumerate() {
        let bias = i32::from(head.output_biases[at]) << SCALE_BITS;
        let sum = L::total(last.dot(L::load(&head.outputs[at]), L::NO_PRODUCTS));
        *output = to_float(sum.wrapping_add(bias));
    }
    outputs
}

/// Adds each input times its weights to `sums`. None is negative, and most are 0 and cost nothing.
///
/// The high half of a product is one instruction, so both factors are scaled up as far as they can be.
/// That gives half of each term, rounded down, which takes 1 from it on average.
#[inline(always)]
fn layer<L: Lanes, const INPUTS: usize, const BLOCKS: usize, const N: usize>(
    mut sums: [L; BLOCKS],
    inputs: &[i16; INPUTS],
    weights: &[Line<i16, N>; INPUTS],
) -> [L; BLOCKS] {
    const INPUT_SHIFT: u32 = 15 - SCALE_BITS - WEIGHT_SHIFT;
    let (mut halves, mut terms) = ([L::splat(0); BLOCKS], 0);
    for (inputs, weights) in inputs.as_chunks().0.iter().zip(weights.as_chunks::<LANES>().0) {
        let (active, mut scaled) = (L::load(inputs).positive(), [0; LANES]);
        for (lane, &input) in inputs.iter().enumerate() {
            scaled[lane] = input.min(i16::MAX >> INPUT_SHIFT) << INPUT_SHIFT;
        }
        terms += active.count_ones();
        for lane in squares(active).map(Square::index) {
            for (half, weights) in halves.iter_mut().zip(weights[lane].as_chunks().0) {
                *half = half.add(L::load(weights).scale(scaled[lane]));
            }
        }
    }
    for (sum, half) in sums.iter_mut().zip(halves) {
        *sum = sum.add(half).add(half).add(L::splat(terms as i16));
    }
    sums
}

#[inline(always)]
fn blocks<L: Lanes, const BLOCKS: usize>(lanes: &[i16]) -> [L; BLOCKS] {
    let mut blocks = [L::splat(0); BLOCKS];
    for (block, lanes) in blocks.iter_mut().zip(lanes.as_chunks().0) {
        *block = L::load(lanes);
    }
    blocks
}

/// What a square adds to a move's logit.
#[inline(always)]
fn dot<L: Lanes>(
    summary: &[i16; SUMMARY],
    weights: &[i16; POLICY_LANES],
    mut so_far: L::Products,
) -> L::Products {
    for (inputs, weights) in summary.as_chunks().0.iter().zip(weights.as_chunks().0) {
        so_far = L::load(inputs).dot(L::load(weights), so_far);
    }
    so_far
}

/// A sum of products of two scaled numbers.
#[inline(always)]
fn to_float(sum: i32) -> f32 {
    sum as f32 / (SCALE * SCALE)
}
