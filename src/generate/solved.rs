//! The pawn slices that are done.

use antitb_rules::Color;
use antitb_support::stored_as;
use antitb_tables::index::{Layout, LocalRow, Rows, TableRow};
use antitb_tables::planes::{Grid, Values, Workers};

/// The values of a slice that later ones may move into.
pub(crate) struct SolvedSlice {
    pub(crate) rows: Rows,
    /// By side to move.
    pub(crate) values: [Values; 2],
}

stored_as!(SolvedSlice { rows, values });

/// Solved slices, in the order of their rows.
#[derive(Default)]
pub(crate) struct SolvedSlices {
    slices: Vec<SolvedSlice>,
    has_cursed: bool,
}

stored_as!(SolvedSlices, |solved| solved.slices, |slices| SolvedSlices::new(slices));

impl SolvedSlices {
    pub(crate) fn new(mut slices: Vec<SolvedSlice>) -> SolvedSlices {
        slices.sort_unstable_by_key(|slice| slice.rows.first());
        let has_cursed = slices.iter().flat_map(|slice| &slice.values).any(Values::has_cursed);
        SolvedSlices { slices, has_cursed }
    }

    pub(crate) fn into_vec(self) -> Vec<SolvedSlice> {
        self.slices
    }

    /// Whether any of their values have cursed planes.
    pub(crate) fn has_cursed(&self) -> bool {
        self.has_cursed
    }

    /// The values of the slice that has `row`, and the row's place among them.
    #[inline]
    pub(crate) fn find(&self, row: TableRow, turn: Color) -> (&Values, LocalRow) {
        let slice = &self.slices[self.slices.partition_point(|slice| slice.rows.end_before(row))];
        (&slice.values[turn as usize], slice.rows.local(row))
    }

    /// Puts all slices of a table together as the grids of `turns`.
    pub(crate) fn join(mut self, layout: &Layout, turns: &[Color], workers: Workers) -> Vec<Grid> {
        let grid = |values| Grid { layout: layout.clone(), values };
        if let [_] = self.slices[..] {
            let sides = Color::ALL.into_iter().zip(self.slices.remove(0).values);
            return sides.filter(|side| turns.contains(&side.0)).map(|side| grid(side.1)).collect();
        }
        turns.iter().map(|&turn| grid(self.copy(layout.rows(), turn, workers))).collect()
    }

    fn copy(&self, rows: Rows, turn: Color, workers: Workers) -> Values {
        let cursed = self.slices.iter().any(|slice| slice.values[turn as usize].has_cursed());
        let mut whole = Values::new(rows.count(), cursed);
        let levels = whole.levels();
        workers.fill(&mut whole.planes, |row, out| {
            let (values, at) = self.find(rows.table_row(row), turn);
            for (out, &level) in out.iter_mut().zip(levels) {
                **out = values.at_least(level)[at];
            }
        });
        whole
    }
}
