//! Picks out of a solved slice the values that its files must store.

use antitb_rules::{Color, Wdl, squares};
use antitb_support::{kernel, stored_as};
use antitb_tables::index::{Key, LocalRow, Rows};
use antitb_tables::planes::masks::representatives;
use antitb_tables::planes::{Half, Level, Row, Threats, Values};

use crate::encode::Entry;
use crate::side_to_move::{Loss, USUAL_LOSS};
use crate::slice::Slice;
use crate::zugzwangs::Zugzwangs;

/// What some rows of one shard add to the files.
#[derive(Default)]
pub(crate) struct StoredValues {
    /// By side to move.
    pub(crate) wdl: [Vec<Entry>; 2],
    pub(crate) dtz: [Vec<Entry>; 2],
    pub(crate) zugzwangs: Zugzwangs,
}

stored_as!(StoredValues { wdl, dtz, zugzwangs });

impl StoredValues {
    /// Those of some rows of a slice.
    pub(crate) fn of(slice: &Slice<'_>, rows: Rows) -> StoredValues {
        let region = slice.region;
        let turns = Half::turns(region.layout.order().material());
        let mut stored = StoredValues::default();
        kernel!(region.simd, pick_stored, || {
            for row in rows.iter() {
                let row = region.rows.local(row);
                for &turn in turns {
                    stored.add_row(slice, row, turn);
                }
                stored.zugzwangs.add_row(&region, row, &slice.sides);
            }
        });
        stored
    }

    /// Adds the entries of later rows.
    pub(crate) fn append(&mut self, later: &StoredValues) {
        let lists = self.wdl.iter_mut().chain(&mut self.dtz);
        for (all, more) in lists.zip(later.wdl.iter().chain(&later.dtz)) {
            all.extend_from_slice(more);
        }
    }

    #[inline(always)]
    fn add_row(&mut self, slice: &Slice<'_>, row: LocalRow, turn: Color) {
        let (region, side) = (&slice.region, turn as usize);
        let (own, opponent) = (&slice.sides[side], &slice.sides[!turn as usize]);
        let threats = Threats::of(region, row, turn, &own.forced[row], opponent);
        let (layout, in_table) = (region.layout, region.table_row(row));
        let positions = &representatives(layout, in_table, &threats.stored);
        let stored = StoredRow { first: layout.key(in_table), positions, values: &own.values, row };
        stored.list_results(threats.hints(), &mut self.wdl[side]);
        // A side without pieces loses by a pawn move, so its result fixes its distance.
        if layout.order().has_piece(turn) {
            stored.list_losses(&slice.losses[side][row], &mut self.dtz[side]);
        }
    }
}

/// The positions of one row and side to move that the prober's search leaves open.
struct StoredRow<'a> {
    /// The row's key.
    first: Key,
    positions: &'a Row,
    values: &'a Values,
    row: LocalRow,
}

impl StoredRow<'_> {
    #[inline(always)]
    fn at_least(&self, level: Level) -> &Row {
        &self.values.at_least(level)[self.row]
    }

    /// The entries of the WDL file. They come one result at a time, the best first, so that the
    /// inner loop only lists bits.
    #[inline(always)]
    fn list_results(&self, hints: &Row, entries: &mut Vec<Entry>) {
        let (first, mut rest) = (self.first, *self.positions);
        // Every other result is cursed or blessed.
        for wdl in Wdl::ALL.into_iter().rev().step_by(if self.values.has_cursed() { 1 } else { 2 })
        {
            let met = Level::of(wdl).map_or(&Row::FULL, |level| self.at_least(level));
            let found = Row::from_fn(|i| rest[i] & met[i]);
            rest.remove(met);
            found.for_each(
                #[inline(always)]
                |key| entries.push(Entry::new(first | key, hints.holds(key), wdl.index() as u16)),
            );
        }
    }

    /// The entries of the DTZ file, in which the hint marks a blessed loss.
    #[inline(always)]
    fn list_losses(&self, records: &[Loss], entries: &mut Vec<Entry>) {
        let (not_lost, blessed) = (self.at_least(Level::Draw), self.at_least(Level::Blessed));
        let (first, mut lost) = (self.first, Row::from_fn(|i| self.positions[i] & !not_lost[i]));
        let mut list =
            |key: Key, ply| entries.push(Entry::new(first | key, blessed.holds(key), ply));
        for loss in records {
            for square in squares(lost[loss.word()] & loss.bits) {
                list(loss.word().key(square), loss.ply);
            }
            lost[loss.word()] &= !loss.bits;
        }
        lost.for_each(|key| list(key, USUAL_LOSS));
    }
}
