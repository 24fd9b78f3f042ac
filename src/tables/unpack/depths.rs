//! Turns a DTW file back into rows of depths.

use std::sync::Arc;

use antitb_rules::{Color, Wdl, squares};
use antitb_support::kernel;
use antitb_support::simd::Simd;

use super::lookups::{Lookups, Translation};
use crate::error::Error;
use crate::format::{Depth, Reader};
use crate::index::{Key, LocalRow, Order, Placement};
use crate::planes::masks::valid;
use crate::planes::{DepthCaptures, DepthRow, DepthSource, Depths, Grid, Row, Word};

/// Some positions of a row.
pub struct Asked {
    /// The outer men.
    pub placement: Placement,
    /// The positions whose depths are wanted.
    pub positions: Row,
    /// Those of them in which a win may as well come out as a draw.
    pub only_if_lost: Row,
}

/// One side to move of a table, whose men may come in any order.
pub struct DepthDecoder {
    reader: Reader,
    results: Arc<Grid>,
    order: Order,
    turn: Color,
    captures: DepthCaptures,
    simd: Simd,
}

impl DepthDecoder {
    /// It takes the table's DTW file, and the results of the half in which `turn`, in the colours of
    /// `order`, is to move.
    pub fn new(
        (reader, results): (Reader, Arc<Grid>),
        (order, turn): (Order, Color),
        source: DepthSource<'_>,
        simd: Simd,
    ) -> Result<DepthDecoder, Error> {
        let captures = DepthCaptures::new(&order, turn, source, simd)?;
        Ok(DepthDecoder { reader, results, order, turn, captures, simd })
    }

    /// Appends to `found` a row for each of up to 64 that are `asked`.
    pub fn read(
        &self,
        asked: &[Asked],
        found: &mut Vec<DepthRow>,
        lookups: &mut Lookups,
    ) -> Result<(), Error> {
        let (file, first) = (Translation::new(&self.reader, &self.order, self.turn), found.len());
        found.resize(first + asked.len(), DepthRow::all(Depth::WORST));
        let rows = &mut found[first..];
        for (row, Asked { placement, positions, only_if_lost }) in asked.iter().enumerate() {
            let quiet = self.captures.raise(placement, positions, &mut rows[row]);
            let (first, mut won, mut lost) = (file.key(placement), Row::EMPTY, Row::EMPTY);
            kernel!(self.simd, find_decided, || {
                for word in quiet.nonempty_words().iter() {
                    (won[word], lost[word]) = self.decided(&file, first, word, quiet[word]);
                }
                let stored = Row::from_fn(|i| lost[i] | won[i] & !only_if_lost[i]);
                quiet.without(&stored).for_each(|key| rows[row].set(key, Depth::DRAW));
                lookups.add(&file, (LocalRow(row), placement), &stored, &lost);
            });
        }
        lookups.finish(&file, |plies, places| {
            let depths = [Depth::from_symbol(plies, false)?, Depth::from_symbol(plies, true)?];
            places.for_each(|row, key, is_lost| rows[row].set(key, depths[usize::from(is_lost)]));
            Some(())
        })
    }

    /// The won and the lost among some positions of a word, whatever the clock.
    #[inline(always)]
    fn decided(
        &self,
        file: &Translation<'_>,
        first: Key,
        word: Word,
        positions: u64,
    ) -> (u64, u64) {
        let (mut won, mut lost) = (0, 0);
        for square in squares(positions) {
            let inner = file.inner_key(word.square().index() as Key, square.index() as Key);
            let wdl = self.results.wdl_of_key(first ^ inner);
            won |= u64::from(wdl > Wdl::Draw) << square.index();
            lost |= u64::from(wdl < Wdl::Draw) << square.index();
        }
        (won, lost)
    }

    /// Every position. The men must be in the table's own order.
    pub fn read_all(&self) -> Result<Depths, Error> {
        let (layout, mut lookups) = (self.results.layout.clone(), Lookups::new(self.simd));
        let mut rows = Vec::with_capacity(layout.rows().count());
        for block in layout.blocks(layout.rows()) {
            let asked = block.iter().map(|row| Asked {
                placement: layout.placement(row),
                positions: valid(&layout, row),
                only_if_lost: Row::EMPTY,
            });
            self.read(&Vec::from_iter(asked), &mut rows, &mut lookups)?;
        }
        Ok(Depths { layout, rows })
    }
}
