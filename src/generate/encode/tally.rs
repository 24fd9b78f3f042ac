//! Counts the spots of a node by class, at each value of each feature.

use antitb_rules::attacks::FILE_A;
use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::format::Spot;
use antitb_tables::format::spot::{FIRST_STEP, HINT, SET_BYTES};

use super::entropy::ClassCounts;
use super::symbols::SpotWord;

/// The features of so many spots are worked out together, on vectors.
const BLOCK: usize = 256;
/// They are counted from so many places in turn. Neighbours share most features, and an addition must
/// wait for the last one to the same count.
const STREAMS: usize = 8;
/// Where the counts of each feature begin, and where the last ones end.
const STARTS: [usize; HINT + 1] = [0, 64, 128, 192, 448, 704, 960];

// The features, as `Spot::features` gives them.
const WORD_MAN: usize = 0;
const ROW_MAN: usize = 1;
const OUTER_MAN: usize = 2;
const WORD_TO_ROW_MAN: usize = 3;
const WORD_TO_OUTER_MAN: usize = 4;
const ROW_TO_OUTER_MAN: usize = 5;

/// For each feature but the hint, which the root has split on, the counts at each value.
#[derive(Debug, PartialEq)]
#[repr(align(64))]
pub(super) struct Tally {
    counts: [ClassCounts; STARTS[HINT]],
    /// Whether the steps are counted, or only the squares. They are four fifths of the values.
    has_steps: bool,
}

impl Tally {
    pub(super) const EMPTY: Tally = Tally { counts: [ClassCounts::ZERO; _], has_steps: true };

    /// Begins again with no spots. Without steps, their counts are arbitrary.
    pub(super) fn clear(&mut self, has_steps: bool) {
        self.has_steps = has_steps;
        let end = STARTS[self.features(true)];
        self.counts[..end].fill(ClassCounts::ZERO);
    }

    /// How many features it has counted, leaving out the steps unless they are wanted.
    #[inline(always)]
    pub(super) fn features(&self, with_steps: bool) -> usize {
        if self.has_steps && with_steps { HINT } else { FIRST_STEP }
    }

    pub(super) fn has_steps(&self) -> bool {
        self.has_steps
    }

    #[inline(always)]
    pub(super) fn values(&self, feature: usize) -> &[ClassCounts] {
        &self.counts[STARTS[feature]..][..8 * SET_BYTES[feature]]
    }

    #[inline(always)]
    fn count(&mut self, feature: usize, value: u8, spots: ClassCounts) {
        self.counts[STARTS[feature] + usize::from(value)] += spots;
    }

    /// Counts some spots of one class.
    #[inline(never)]
    pub(super) fn add(&mut self, spots: &[u32], class: usize, simd: Simd) {
        let one = ClassCounts::of(class, 1);
        if self.has_steps {
            kernel!(simd, tally_spots, || self.add_features::<HINT>(spots, one));
        } else {
            kernel!(simd, tally_squares, || self.add_features::<FIRST_STEP>(spots, one));
        }
    }

    #[inline(always)]
    fn add_features<const FEATURES: usize>(&mut self, spots: &[u32], one: ClassCounts) {
        let mut features = [[0; BLOCK]; FEATURES];
        for spots in spots.chunks(BLOCK) {
            for (at, &bits) in spots.iter().enumerate() {
                let values = Spot::from_bits(bits).features();
                (0..FEATURES).for_each(|feature| features[feature][at] = values[feature]);
            }
            let each = spots.len() / STREAMS;
            for at in 0..each {
                for stream in 0..STREAMS {
                    self.count_spot(&features, stream * each + at, one);
                }
            }
            for at in STREAMS * each..spots.len() {
                self.count_spot(&features, at, one);
            }
        }
    }

    #[inline(always)]
    fn count_spot(&mut self, features: &[[u8; BLOCK]], at: usize, one: ClassCounts) {
        for (feature, values) in features.iter().enumerate() {
            self.count(feature, values[at % BLOCK], one);
        }
    }

    /// The same for whole words, each of which costs about as much as two single spots.
    #[inline(never)]
    pub(super) fn add_words(&mut self, words: &[SpotWord], class: usize, simd: Simd) {
        kernel!(simd, tally_words, || {
            let (mut by_row_man, mut by_outer_man) = (Pairs([[0; _]; _]), Pairs([[0; _]; _]));
            // Words come in runs with one square of the outer man, whose sums stay in registers.
            let outer_man = |word: &SpotWord| Spot::from_bits(word.0).features()[OUTER_MAN];
            let mut rest = words;
            while let Some(outer) = rest.first().map(outer_man) {
                let (mut in_run, mut spots_in_run) = ([0; 8], ClassCounts::ZERO);
                while let [word @ (first, bits), later @ ..] = rest
                    && outer_man(word) == outer
                {
                    let (values, ones) = (Spot::from_bits(*first).features(), Pairs::spread(*bits));
                    let spots = ClassCounts::of(class, bits.count_ones() as usize);
                    self.count(ROW_MAN, values[ROW_MAN], spots);
                    if self.has_steps {
                        self.count(ROW_TO_OUTER_MAN, values[ROW_TO_OUTER_MAN], spots);
                    }
                    by_row_man.add(values[ROW_MAN], &ones);
                    (0..8).for_each(|file| in_run[file] += ones[file]);
                    spots_in_run += spots;
                    rest = later;
                }
                self.count(OUTER_MAN, outer, spots_in_run);
                by_outer_man.add(outer, &in_run);
            }
            self.merge(WORD_MAN, &by_row_man.by_word_man(), class);
            if self.has_steps {
                self.merge(WORD_TO_ROW_MAN, by_row_man.by_step().as_flattened(), class);
                self.merge(WORD_TO_OUTER_MAN, by_outer_man.by_step().as_flattened(), class);
            }
        });
    }

    #[inline(always)]
    fn merge(&mut self, feature: usize, by_value: &[u16], class: usize) {
        for (counts, &spots) in self.counts[STARTS[feature]..].iter_mut().zip(by_value) {
            *counts += ClassCounts::of(class, spots.into());
        }
    }

    /// Turns a node's tally into that of its first branch, and `counted` into that of its second.
    ///
    /// `counted` has each class in one branch only: in the second, those that `in_second` keeps.
    /// The other branch has the rest of that class.
    #[inline(always)]
    pub(super) fn divide(&mut self, counted: &mut Tally, in_second: ClassCounts) {
        self.has_steps = counted.has_steps;
        let end = STARTS[self.features(true)];
        for (whole, counted) in self.counts[..end].iter_mut().zip(&mut counted.counts) {
            let first = (*whole - *counted).merge(*counted, in_second);
            (*whole, *counted) = (first, *whole - first);
        }
    }
}

/// Counts spots by the squares of two men: by one man's, and then by the word man's file and
/// rank, both counted down from h8. A count fits in a byte, since the third man has 64 squares.
#[repr(align(64))]
struct Pairs([[u8; 64]; 64]);

impl Pairs {
    /// A count of 1 for each square of a bitboard, as a word for each file with a byte for each rank.
    #[inline(always)]
    fn spread(word_man: u64) -> [u64; 8] {
        let mut ones = [0; 8];
        (0..8).for_each(|from_h| ones[from_h] = word_man.swap_bytes() >> (7 - from_h) & FILE_A);
        ones
    }

    /// Adds such counts to those for one square of the other man.
    #[inline(always)]
    fn add(&mut self, square: u8, added: &[u64; 8]) {
        let files = self.0[usize::from(square) % 64].as_chunks_mut::<8>().0;
        for (counts, added) in files.iter_mut().zip(added) {
            *counts = (u64::from_le_bytes(*counts) + added).to_le_bytes();
        }
    }

    #[inline(always)]
    fn by_word_man(&self) -> [u16; 64] {
        let mut sums = [0; 64];
        self.0.iter().for_each(|counts| add_to(&mut sums, counts));
        std::array::from_fn(|square| sums[8 * (7 - square % 8) + 7 - square / 8])
    }

    /// By the step from the word man to the other, in ranks and then in files.
    ///
    /// A step is the sum of the other man's square and the word man's as it is counted here. So
    /// each of the former adds a run of counts to a run of steps, first for files and then ranks.
    #[inline(always)]
    fn by_step(&self) -> [[u16; 16]; 15] {
        let mut by_files = [[0; 15 * 8]; 8];
        for file in 0..8 {
            for (rank, sums) in by_files.iter_mut().enumerate() {
                add_to(&mut sums[8 * file..], &self.0[8 * rank + file]);
            }
        }
        let mut by_both = [[0; 15]; 15];
        for (rank, by_files) in by_files.iter().enumerate() {
            for (sums, counts) in by_both.iter_mut().zip(by_files.as_chunks::<8>().0) {
                add_to(&mut sums[rank..], counts);
            }
        }
        let mut steps = [[0; 16]; 15];
        for (files, sums) in by_both.iter().enumerate() {
            steps.iter_mut().zip(sums).for_each(|(steps, &sum)| steps[files] = sum);
        }
        steps
    }
}

#[inline(always)]
fn add_to<const N: usize>(sums: &mut [u16], counts: &[impl Copy + Into<u16>; N]) {
    for (sum, &count) in sums[..N].iter_mut().zip(counts) {
        *sum += count.into();
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::squares;
    use antitb_rules::testing::seeded;
    use proptest::collection::btree_map;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(30))]

        #[test]
        fn words_count_as_their_spots_do(words in btree_map(0..4096u32, any::<u64>(), 0..3000)) {
            let words = Vec::from_iter(words.into_iter().map(|(word, bits)| (word << 6, bits)));
            let mut singly = Tally::EMPTY;
            for &(first, bits) in &words {
                let spots = Vec::from_iter(squares(bits).map(|at| first | at.index() as u32));
                singly.add(&spots, 1, Simd::detect());
            }
            for simd in Simd::available() {
                let mut by_words = Tally::EMPTY;
                by_words.add_words(&words, 1, simd);
                prop_assert_eq!(&by_words, &singly);
            }
        }
    }
}
