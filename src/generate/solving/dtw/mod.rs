//! A table's depths to win, as a [`Measure`].
//!
//! The plies are those of any retrograde iteration. But a capture or pawn move does not start the
//! count anew, so each position enters at the ply that its best such move gives: `zeroing` works
//! that out, and `entries` sorts the positions by it. The table's results are known already, and
//! keep the draws out of the iteration.

mod entries;
mod zeroing;

use std::io;

use antitb_rules::Color;
use antitb_support::kernel;
use antitb_support::pause::finish;
use antitb_tables::Error;
use antitb_tables::format::{Depth, Kind, Spot};
use antitb_tables::index::{Order, Rows};
use antitb_tables::planes::masks::{keep_representatives, valid};
use antitb_tables::planes::{DepthRow, Grid, Half, Row, Solved, WordSet};
use antitb_tables::unpack::unpack;

use self::entries::Entries;
use self::zeroing::{Buffers, DepthZeroing};
use crate::counting::histogram::Bin;
use crate::counting::zugzwangs::Zugzwangs;
use crate::solving::measure::{EarlyEnd, Measure};
use crate::solving::sets::{ByPly, SetId};
use crate::solving::stage::{SliceSpace, Stage};
use crate::solving::task::TableTask;
use crate::storing::stored_values::StoredValues;

/// The sets that hold a solved stage, and the depth that a ply of each stands for.
type Decided = (ByPly, fn(u16) -> Depth);
const QUIET: [Decided; 2] = [(SetId::Won, Depth::won), (SetId::Lost, Depth::lost)];
const FORCED: [Decided; 2] = [(SetId::ForcedWin, Depth::won), (SetId::ForcedLoss, Depth::lost)];

/// By side to move, a table's results and the moves that lead out of a slice.
pub(crate) struct Dtw<'a> {
    results: Vec<Grid>,
    zeroing: [DepthZeroing<'a>; 2],
}

impl<'a> Dtw<'a> {
    pub(crate) fn new(task: &TableTask<'a>, order: &Order) -> Result<Dtw<'a>, Error> {
        let (cache, simd) = (task.cache, task.workers.simd);
        let reader = cache.open(task.material, Kind::Wdl)?;
        let results = finish(unpack(&reader, &Color::ALL, &|half| cache.get(half), simd))?;
        let zeroing = |turn| DepthZeroing::new(task, order, turn);
        Ok(Dtw { results, zeroing: [zeroing(Color::White)?, zeroing(Color::Black)?] })
    }
}

impl Measure for Dtw<'_> {
    type Values = Vec<DepthRow>;

    fn new_values(rows: usize) -> Vec<DepthRow> {
        vec![DepthRow::all(Depth::DRAW); rows]
    }

    fn look_ahead(
        &self,
        stage: Stage<'_>,
        solved: [&dyn Solved<Vec<DepthRow>>; 2],
        _: [Option<&mut Vec<DepthRow>>; 2],
        _: &mut SliceSpace,
    ) -> Result<Vec<Bin>, EarlyEnd> {
        let Stage { region, sets, .. } = stage;
        let found =
            stage.workers.map(stage.chunks.to_vec(), |chunk| {
                let (mut bins, mut buffers) = (Vec::new(), Buffers::new(region.simd));
                for (turn, zeroing) in Color::ALL.into_iter().zip(&self.zeroing) {
                    let (results, mut entries) = (&self.results[turn as usize], Entries::default());
                    for block in region.layout.blocks(chunk) {
                        let ahead = solved[!turn as usize];
                        let found = zeroing.evaluate(stage, block, results, ahead, &mut buffers)?;
                        kernel!(region.simd, sort_by_ply, || for (row, found) in
                            block.iter().zip(found)
                        {
                            entries.add_row(region.rows.local(row), found);
                        });
                    }
                    bins.extend(entries.count_forced(&region, turn));
                    entries
                        .into_sets()
                        .try_for_each(|(set, found)| sets.put(chunk, turn, set, found))?;
                }
                Ok(bins)
            });
        Ok(found.into_iter().collect::<Result<Vec<_>, EarlyEnd>>()?.concat())
    }

    fn enter_values(
        &self,
        Stage { region, chunks, sets, workers, .. }: Stage<'_>,
        turn: Color,
        values: &mut Vec<DepthRow>,
    ) -> io::Result<()> {
        let results = workers.map_parts(chunks, [&mut values[..]], |chunk, _, [rows]| {
            for (set, depth) in QUIET.into_iter().chain(FORCED) {
                for (ply, positions) in sets.by_ply(chunk, turn, set)? {
                    let depth = depth(ply);
                    kernel!(region.simd, enter_depths, || for (row, found) in positions.rows() {
                        rows[chunk.local(region.table_row(row))].fill(found, depth);
                    });
                }
            }
            Ok(())
        });
        results.into_iter().collect()
    }

    fn pick_stored(
        &self,
        Stage { region, sets, in_stage, .. }: Stage<'_>,
        chunk: Rows,
        take: impl Fn(Rows, StoredValues) -> io::Result<()>,
    ) -> io::Result<Zugzwangs> {
        let (layout, blocks) = (region.layout, region.layout.blocks(chunk));
        let mut stored = Vec::from_iter(blocks.iter().map(|_| StoredValues::default()));
        let representatives = Vec::from_iter(chunk.iter().map(|row| {
            let mut positions = valid(layout, row).and(in_stage);
            kernel!(region.simd, pick_once, || keep_representatives(layout, row, &mut positions));
            positions
        }));
        let mut found = Row::EMPTY;
        for &turn in Half::turns(layout.order().material()) {
            let mut lists = Vec::new();
            for (set, depth) in QUIET {
                let by_ply = sets.by_ply(chunk, turn, set)?.into_iter();
                lists.extend(by_ply.map(|(ply, positions)| (depth(ply), positions)));
            }
            kernel!(region.simd, list_depths, || for (depth, positions) in &lists {
                for (row, positions) in positions.rows() {
                    let (row, mut words) = (region.table_row(row), WordSet::EMPTY);
                    for (i, bits) in positions.iter() {
                        found[i] = bits & representatives[chunk.local(row)][i];
                        words.insert_if(i, found[i] != 0);
                    }
                    let block = blocks.partition_point(|block| block.end_before(row));
                    let [symbols, _] = &mut stored[block].0[turn as usize];
                    symbols.add(
                        Spot::new(layout.key(row), *depth < Depth::DRAW),
                        depth.plies(),
                        &found,
                        words,
                    );
                }
            });
        }
        blocks.into_iter().zip(stored).try_for_each(|(block, stored)| take(block, stored))?;
        Ok(Zugzwangs::default())
    }
}
