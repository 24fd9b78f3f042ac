//! Sets that a move may lead into.

use std::borrow::Borrow;

use antitb_support::simd::prefetch;

use crate::index::LocalRow;
use crate::planes::sets::packed::SparsePlane;
use crate::planes::sets::row::Row;
use crate::planes::sets::word::{Word, WordSet};

/// A set of positions with the opponent to move. It must hold no impossible placement.
pub trait Targets {
    /// The words of a row that can matter.
    fn words(&self, row: LocalRow) -> WordSet;

    /// One word.
    fn word(&self, row: LocalRow, i: Word) -> u64;

    /// A whole row.
    fn row(&self, row: LocalRow) -> impl Borrow<Row>;

    /// Starts to bring a row into the cache, if there is such a row and that helps.
    fn prefetch(&self, _: LocalRow) {}

    /// The same for one word of a row that there is.
    fn prefetch_word(&self, _: LocalRow, _: Word) {}
}

impl Targets for [Row] {
    #[inline(always)]
    fn words(&self, _: LocalRow) -> WordSet {
        WordSet::ALL
    }

    #[inline(always)]
    fn word(&self, row: LocalRow, i: Word) -> u64 {
        self[row][i]
    }

    #[inline(always)]
    fn row(&self, row: LocalRow) -> impl Borrow<Row> {
        &self[row]
    }

    #[inline(always)]
    fn prefetch(&self, row: LocalRow) {
        self.get(row.0).inspect(|row| row.prefetch());
    }

    #[inline(always)]
    fn prefetch_word(&self, row: LocalRow, i: Word) {
        prefetch(&self[row][i]);
    }
}

impl Targets for SparsePlane {
    #[inline(always)]
    fn words(&self, row: LocalRow) -> WordSet {
        self.packed_row(row).words
    }

    #[inline(always)]
    fn word(&self, row: LocalRow, i: Word) -> u64 {
        self.packed_row(row).word(i)
    }

    #[inline(always)]
    fn row(&self, row: LocalRow) -> impl Borrow<Row> {
        self.packed_row(row).unpack()
    }
}
