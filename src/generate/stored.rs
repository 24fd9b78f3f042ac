//! Picks out of a solved chunk the values that its files must store.

use std::io;

use antitb_rules::{Color, Wdl};
use antitb_support::{kernel, stored_as};
use antitb_tables::format::Spot;
use antitb_tables::index::{Rows, TableRow};
use antitb_tables::planes::{Level, Listing, PackedRows, Region, Row, RowValues};

use crate::encode::Symbols;
use crate::outcome::{Outcome, OutcomeRows};
use crate::retrograde::{FIRST_CURSED_PLY, Field};
use crate::scratch::Spill;
use crate::sets::Set;
use crate::zugzwangs::Zugzwangs;

/// What some rows of one shard add to the files, by side to move and then by kind of file.
#[derive(Default)]
pub(crate) struct StoredValues(pub(crate) [[Symbols; 2]; 2]);

stored_as!(StoredValues, |values| values.0, |symbols| StoredValues(symbols));

impl StoredValues {
    pub(crate) fn append(&mut self, later: &StoredValues) {
        let pairs = self.0.as_flattened_mut().iter_mut().zip(later.0.as_flattened());
        pairs.for_each(|(all, more)| all.append(more));
    }
}

impl Spill for StoredValues {
    fn shrink(&mut self) -> usize {
        self.0.as_flattened_mut().iter_mut().map(Symbols::shrink).sum()
    }
}

/// Hands `take` the stored values of each block of a chunk, and gives the chunk's zugzwangs.
pub(crate) fn pick_stored(
    Field { region, sets, .. }: Field<'_>,
    chunk: Rows,
    take: impl Fn(Rows, StoredValues) -> io::Result<()>,
) -> io::Result<Zugzwangs> {
    let read = |turn| {
        let get = |set| sets.get(chunk, turn, set).map(Option::unwrap_or_default);
        io::Result::Ok((turn, Outcome::read(sets, chunk, turn)?, get(Set::Stored)?, get(Set::Hinted)?))
    };
    let sides = [read(Color::White)?, read(Color::Black)?];
    let mut sides = sides.each_ref().map(|(turn, outcome, stored, hinted)| Side {
        // A side without pieces loses by a pawn move, so its result fixes its distance.
        has_distances: region.layout.order().has_piece(*turn),
        outcome: outcome.rows(),
        stored: stored.rows(),
        hinted: hinted.rows(),
    });
    let (mut zugzwangs, mut listing) = (Zugzwangs::default(), Listing::default());
    for block in region.layout.blocks(chunk) {
        let mut stored = StoredValues::default();
        kernel!(region.simd, list_stored, || for row in block.iter() {
            let mut values = [RowValues::lost(), RowValues::lost()];
            for ((side, symbols), values) in sides.iter_mut().zip(&mut stored.0).zip(&mut values) {
                *values = side.add_row(&region, row, &mut listing, symbols);
            }
            zugzwangs.add_row(region.layout, row, &values);
        });
        take(block, stored)?;
    }
    Ok(zugzwangs)
}

/// The rows of one side to move that are not yet read.
struct Side<'a> {
    has_distances: bool,
    outcome: OutcomeRows<'a>,
    stored: PackedRows<'a>,
    hinted: PackedRows<'a>,
}

impl Side<'_> {
    /// Lists a row's spots for both files, and gives its results.
    #[inline(always)]
    fn add_row(&mut self, region: &Region<'_>, row: TableRow, listing: &mut Listing, [wdl, dtz]: &mut [Symbols; 2]) -> RowValues {
        let (first, row) = (region.layout.key(row), region.rows.local(row));
        let (stored, hinted) = (self.stored.row(row), self.hinted.row(row));
        let positions = &stored.unpack();
        // In the DTZ file the hint marks a blessed loss.
        let values = self.outcome.values(
            row,
            #[inline(always)]
            |ply, lost| {
                if self.has_distances && !(lost.words & stored.words).is_empty() {
                    let (words, hint) = (lost.iter().map(|(i, bits)| (i, bits & positions[i])), ply >= FIRST_CURSED_PLY);
                    dtz.add(hint, ply, listing.of_words(words, Spot::new(first, hint).bits()));
                }
            },
        );
        let hints = &hinted.unpack();
        for (hint, rest) in [(false, &mut positions.without(hints)), (true, &mut hints.clone())] {
            // The best result comes first. Every other one is cursed or blessed.
            for result in Wdl::ALL.into_iter().rev().step_by(if values.has_cursed() { 1 } else { 2 }) {
                let met = Level::of(result).map_or(&Row::FULL, |level| values.at_least(level));
                let spots = listing.of_row(&rest.and(met), Spot::new(first, hint).bits());
                wdl.add(hint, result.index() as u16, spots);
                rest.remove(met);
            }
        }
        values
    }
}
