//! A small neural network that guesses how large a proof each side would need to win a position.
//!
//! The guesses steer the solver and the engine. No verdict rests on them. `train` makes the
//! weights. The layers use whole numbers, so every processor gets the same outputs.

mod features;

use std::array::from_fn;
use std::sync::LazyLock;

pub(crate) use features::{Features, ROWS};

use antitb_rules::Position;

/// The neurons of the first layer, and of the second.
pub(crate) const WIDTH: usize = 64;
pub(crate) const HIDDEN: usize = 16;
/// A weight of 1 is stored as this.
pub(crate) const SCALE: i32 = 512;
/// The natural logarithm of the size of a proof that is out of reach, or does not exist.
pub(crate) const MAX_COST: f32 = 18.0;

#[repr(align(64))]
struct Line([i16; WIDTH]);

/// The layers above the first.
struct Head {
    weights: [Line; HIDDEN],
    biases: [i32; HIDDEN],
    outputs: [[i32; HIDDEN]; 2],
    output_biases: [i32; 2],
}

pub(crate) struct Network {
    rows: Vec<Line>,
    /// For a mover who is free, and for one who must capture.
    heads: [Head; 2],
}

pub(crate) static NETWORK: LazyLock<Network> =
    LazyLock::new(|| Network::new(read_weights(include_bytes!("weights.bin"))));

/// A file of weights is little-endian 16-bit numbers: the rows, and then each head in lines of
/// [`HIDDEN`]. Those are one for each neuron of the first layer, the biases, one for each output,
/// and one that starts with the biases of the outputs.
pub(crate) fn read_weights(file: &[u8]) -> impl Iterator<Item = i16> {
    file.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair))
}

impl Network {
    pub(crate) fn new(mut weights: impl Iterator<Item = i16>) -> Network {
        let mut next = |_| weights.next().expect("there is a weight for every place");
        let rows = (0..ROWS).map(|_| Line(from_fn(&mut next))).collect();
        let heads = from_fn(|_| {
            let lines: [[i16; HIDDEN]; WIDTH] = from_fn(|_| from_fn(&mut next));
            let [biases, own, other, last] = from_fn(|_| from_fn(&mut next).map(i32::from));
            let weights = from_fn(|neuron| Line(lines.map(|line| line[neuron])));
            Head { weights, biases, outputs: [own, other], output_biases: [last[0], last[1]] }
        });
        Network { rows, heads }
    }

    /// It has an array of its own for the sums, which then stay in registers.
    #[inline(always)]
    fn first_layer(&self, features: &Features) -> [i16; WIDTH] {
        let (mut sums, mut neurons) = ([0i16; WIDTH], [0; WIDTH]);
        for &row in &features.rows {
            let Line(weights) = self.rows[usize::from(row)];
            for lane in 0..WIDTH {
                sums[lane] = sums[lane].wrapping_add(weights[lane]);
            }
        }
        // A compiler that knows the neurons to be positive passes over the fast signed multiply-add.
        let zero = std::hint::black_box(0);
        for lane in 0..WIDTH {
            neurons[lane] = sums[lane].max(zero);
        }
        neurons
    }

    /// For a win of the mover and of the other side, the numbers that [`cost`] makes sense of.
    ///
    /// Sums wrap, which no position met in play makes them do.
    #[inline(always)]
    pub(crate) fn outputs(&self, position: &Position) -> [f32; 2] {
        let features = Features::of(position);
        let first = self.first_layer(&features);
        let head = &self.heads[usize::from(features.must_capture)];
        let mut sums = [0i32; HIDDEN];
        for (sum, line) in sums.iter_mut().zip(&head.weights) {
            for (&input, &weight) in first.iter().zip(&line.0) {
                *sum = sum.wrapping_add(i32::from(input) * i32::from(weight));
            }
        }
        let [mut own, mut other] = head.output_biases.map(|bias| bias * SCALE);
        for (neuron, sum) in sums.into_iter().enumerate() {
            let second = 0.max((sum >> SCALE.ilog2()) + head.biases[neuron]);
            own = own.wrapping_add(second.wrapping_mul(head.outputs[0][neuron]));
            other = other.wrapping_add(second.wrapping_mul(head.outputs[1][neuron]));
        }
        [own, other].map(|output| output as f32 / (SCALE * SCALE) as f32)
    }
}

/// The natural logarithm of the positions in a proof.
pub(crate) fn cost(output: f32) -> f32 {
    MAX_COST / (1.0 + (-output).exp())
}
