//! Turns a DTW file back into rows of depths.

use antitb_rules::Color;
use antitb_support::simd::Simd;

use super::lookups::{Lookups, Translation};
use crate::error::Error;
use crate::format::{Depth, Reader};
use crate::index::{Layout, LocalRow, Order, Placement};
use crate::planes::masks::valid;
use crate::planes::{DepthCaptures, DepthRow, DepthSource, Depths, Row};

/// One side to move of a table, whose men may come in any order.
pub struct DepthDecoder {
    reader: Reader,
    order: Order,
    turn: Color,
    captures: DepthCaptures,
    simd: Simd,
}

impl DepthDecoder {
    /// `reader` has the table's DTW file, and `turn` is in the colours of `order`.
    pub fn new(
        reader: Reader,
        (order, turn): (Order, Color),
        source: DepthSource<'_>,
        simd: Simd,
    ) -> Result<DepthDecoder, Error> {
        let captures = DepthCaptures::new(&order, turn, source, simd)?;
        Ok(DepthDecoder { reader, order, turn, captures, simd })
    }

    /// Appends to `found` a row for each of up to 64 that are `asked`, as a placement of the outer
    /// men and some of its positions.
    pub fn read(
        &self,
        asked: &[(Placement, Row)],
        found: &mut Vec<DepthRow>,
        lookups: &mut Lookups,
    ) -> Result<(), Error> {
        let (file, first) = (Translation::new(&self.reader, &self.order, self.turn), found.len());
        found.resize(first + asked.len(), DepthRow::all(Depth::WORST));
        let rows = &mut found[first..];
        for (row, (placement, positions)) in asked.iter().enumerate() {
            let quiet = self.captures.raise(placement, positions, &mut rows[row]);
            lookups.add(&file, (LocalRow(row), placement), &quiet, &Row::EMPTY);
        }
        lookups.finish(&file, |symbol, places| {
            let depth = Depth::from_symbol(symbol)?;
            places.for_each(|(row, key)| rows[row].set(key, depth));
            Some(())
        })
    }

    /// Every position. The men must be in the table's own order.
    pub fn read_all(&self) -> Result<Depths, Error> {
        let (layout, mut lookups) = (Layout::new(self.order.clone()), Lookups::new(self.simd));
        let mut rows = Vec::with_capacity(layout.rows().count());
        for block in layout.blocks(layout.rows()) {
            let asked = block.iter().map(|row| (layout.placement(row), valid(&layout, row)));
            self.read(&Vec::from_iter(asked), &mut rows, &mut lookups)?;
        }
        Ok(Depths { layout, rows })
    }
}
