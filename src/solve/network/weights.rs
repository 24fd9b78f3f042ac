//! The shape of the network, whose weights are whole numbers in use and floats in training.

use std::ops::{Deref, DerefMut};

use super::features::{HEADS, ROWS};
use super::move_features::{MOVE_ROWS, SQUARE_ROWS};

/// The sums of the first layer. They are multiplied in pairs, which gives the *summary* of a position.
pub(crate) const WIDTH: usize = 512;
pub(crate) const SUMMARY: usize = WIDTH / 2;
/// So many of its lanes bear directly on a move's logit.
pub(crate) const POLICY_LANES: usize = 128;
/// The neurons of each move, and of the last layer.
pub(crate) const HIDDEN: usize = 64;
/// The mover's chance of a proof that it wins and the other side's, the mover's points, the chance of a
/// draw, and each side's chance of a proof that it does not lose.
pub(crate) const OUTPUTS: usize = 6;
/// A weight of 1 is stored as 2 to this power.
pub(crate) const SCALE_BITS: u32 = 10;
pub(crate) const SCALE: f32 = (1 << SCALE_BITS) as f32;
/// The first layer is the one that outgrows the processor's cache. So it is used without so many of its
/// lowest bits, which leaves a byte for each weight.
pub(crate) const COARSE_BITS: u32 = 2;
/// The search has the weights between the upper layers scaled up by so many bits, which they have to spare.
pub(super) const WEIGHT_SHIFT: u32 = 3;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Line<T, const N: usize>([T; N]);

impl<T, const N: usize> Deref for Line<T, N> {
    type Target = [T; N];

    #[inline(always)]
    fn deref(&self) -> &[T; N] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for Line<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; N] {
        &mut self.0
    }
}

impl<T: Copy + Default, const N: usize> Default for Line<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Line([T::default(); N])
    }
}

/// The layers above the first.
#[derive(Clone)]
pub(crate) struct Head<T> {
    /// From the summary to the neurons of every move, and then to those of the last layer.
    pub(crate) middle: [Line<T, { 2 * HIDDEN }>; SUMMARY],
    pub(crate) biases: Line<T, { 2 * HIDDEN }>,
    /// From a move's neurons to its logit.
    pub(crate) policy: Line<T, HIDDEN>,
    /// To the last layer from the moves' neurons: their mean by the policy, and their greatest.
    pub(crate) pooled: [Line<T, HIDDEN>; 2 * HIDDEN],
    pub(crate) outputs: [Line<T, HIDDEN>; OUTPUTS],
    pub(crate) output_biases: [T; OUTPUTS],
}

#[derive(Clone)]
pub(crate) struct Weights<T> {
    pub(crate) position: Vec<Line<T, WIDTH>>,
    pub(crate) moves: Vec<Line<T, HIDDEN>>,
    /// From the summary to the logit of a move from or to a square.
    pub(crate) squares: Vec<Line<T, POLICY_LANES>>,
    pub(crate) heads: Vec<Head<T>>,
}

impl<T: Copy + Default> Weights<T> {
    pub(crate) fn zero() -> Weights<T> {
        let head = Head {
            middle: [Line::default(); _],
            biases: Line::default(),
            policy: Line::default(),
            pooled: [Line::default(); _],
            outputs: [Line::default(); _],
            output_biases: [T::default(); _],
        };
        Weights {
            position: vec![Line::default(); ROWS],
            moves: vec![Line::default(); MOVE_ROWS],
            squares: vec![Line::default(); SQUARE_ROWS],
            heads: vec![head; HEADS],
        }
    }

    /// All weights, in the order of their file.
    pub(crate) fn lines(&mut self) -> Vec<&mut [T]> {
        fn each<T, const N: usize>(lines: &mut [Line<T, N>]) -> impl Iterator<Item = &mut [T]> {
            lines.iter_mut().map(|line| &mut line[..])
        }
        let mut all = Vec::from_iter(each(&mut self.position));
        all.extend(each(&mut self.moves).chain(each(&mut self.squares)));
        for head in &mut self.heads {
            all.extend(
                each(&mut head.middle).chain(each(&mut head.pooled)).chain(each(&mut head.outputs)),
            );
            all.extend([&mut head.biases[..], &mut head.policy[..], &mut head.output_biases[..]]);
        }
        all
    }

    /// From a file of little-endian 16-bit numbers, unless its length is wrong.
    pub(crate) fn read(file: &[u8], convert: impl Fn(i16) -> T) -> Option<Weights<T>> {
        let (mut weights, mut numbers) = (Weights::zero(), file.chunks(2));
        for weight in weights.lines().into_iter().flatten() {
            *weight = convert(i16::from_le_bytes(numbers.next()?.try_into().ok()?));
        }
        numbers.next().is_none().then_some(weights)
    }
}

/// The weights as the search uses them.
pub struct Network {
    pub(super) first: Vec<Line<i8, WIDTH>>,
    /// These lack the first layer.
    pub(super) upper: Weights<i16>,
}

impl Network {
    /// From a file of weights, unless its length is wrong.
    pub fn read(file: &[u8]) -> Option<Network> {
        let mut upper = Weights::read(file, |weight| weight)?;
        for head in &mut upper.heads {
            let middle = head.middle.iter_mut().flat_map(|line| &mut **line);
            let pooled = head.pooled.iter_mut().flat_map(|line| &mut **line);
            middle.chain(pooled).for_each(|weight| *weight <<= WEIGHT_SHIFT);
        }
        let rows = std::mem::take(&mut upper.position);
        Some(Network { first: rows.iter().map(|row| Line(row.map(coarse))).collect(), upper })
    }
}

pub(crate) fn coarse(weight: i16) -> i8 {
    let rounded = (i32::from(weight) + (1 << COARSE_BITS) / 2) >> COARSE_BITS;
    rounded.clamp(i8::MIN.into(), i8::MAX.into()) as i8
}
