//! Unpacks from their files the tables that a promotion leads to, as far as it can reach them.

use antitb_rules::Color;
use antitb_support::kernel;
use antitb_tables::Error;
use antitb_tables::format::{Kind, Reader};
use antitb_tables::index::{Layout, Order, Rows};
use antitb_tables::planes::masks::standing;
use antitb_tables::planes::{
    Captures, Pushes, Region, Replies, RowValues, Values, ValuesPart, Workspace, has_bare_pawns,
};
use antitb_tables::unpack::{Decoder, Lookups};

use crate::planning::promoting::{Promoting, promotion_squares};
use crate::scratch::Spares;
use crate::solving::promotion::{Promotion, Slices};
use crate::solving::task::TableTask;

/// Lowers a promotion from the order `before` to the tables that it still lacks.
pub(super) fn unpack_lacking(
    Promotion { promoting, layout, replies, lacking }: &mut Promotion,
    before: &Order,
    task: &TableTask<'_>,
) -> Result<(), Error> {
    let turn = promoting.turn;
    // Bare pawns get their values from the positions that they move into.
    let mut after_pushes =
        (has_bare_pawns(layout.order(), !turn) && !lacking.is_empty()).then(|| {
            Vec::from_iter(replies.iter().map(|(rows, _)| (*rows, Values::new(rows.count()))))
        });
    for role in lacking.drain(..) {
        let layout =
            &layout.shared_with(&promoting.order(before, role)).expect("the role is no matter");
        let table = Unpacking {
            task,
            layout,
            reader: task.cache.open(layout.order().material().table(), Kind::Wdl)?,
            captures: task.captures(layout.order())?,
            promoting,
            spare: Spares::new(),
        };
        if let Some(slices) = &mut after_pushes {
            table.lower(turn, slices, true, None)?;
        }
        table.lower(!turn, replies, false, after_pushes.as_ref())?;
    }
    Ok(())
}

/// The table of one role.
struct Unpacking<'a> {
    task: &'a TableTask<'a>,
    layout: &'a Layout,
    reader: Reader,
    captures: [Captures; 2],
    promoting: &'a Promoting,
    /// For the look-ups and the values of a block.
    spare: Spares<Box<(Lookups, Vec<RowValues>)>>,
}

impl Unpacking<'_> {
    /// Lowers `slices` to the table's values, or sets them if they are new.
    fn lower(
        &self,
        turn: Color,
        slices: &mut Slices,
        are_new: bool,
        after_pushes: Option<&Slices>,
    ) -> Result<(), Error> {
        let (layout, workers, order) = (self.layout, self.task.workers, self.layout.order());
        let [own, others] = [turn, !turn].map(|side| &self.captures[side as usize]);
        let pushes = after_pushes.map(|solved| Pushes {
            layout,
            turn,
            replies: others,
            solved,
            simd: workers.simd,
        });
        let regions = self.regions(turn, slices);
        let lanes =
            self.task.lanes_for(regions.iter().map(|(rows, _)| rows.count()).max().unwrap_or(0));
        workers.in_lanes(lanes, regions, |space: &mut Workspace, (rows, slices)| {
            let region = Region { layout, rows, simd: workers.simd };
            let replies = order
                .has_piece(turn)
                .then(|| Replies::new(&region, others, space, &region.chunks(), workers));
            let decoder = Decoder {
                reader: &self.reader,
                region,
                turn,
                captures: own,
                replies: replies.as_ref(),
                pushes,
            };
            slices
                .iter_mut()
                .try_for_each(|(rows, values)| self.lower_slice(&decoder, *rows, values, are_new))
        })
    }

    /// The slices by region. Each is its own, unless the new piece can move on from it.
    fn regions<'s>(
        &self,
        turn: Color,
        mut slices: &'s mut [(Rows, Values)],
    ) -> Vec<(Rows, &'s mut [(Rows, Values)])> {
        if turn != self.promoting.turn {
            return slices.chunks_mut(1).map(|slice| (slice[0].0, slice)).collect();
        }
        let regions = self.layout.runs(self.layout.rows(), self.layout.order().outer_pawns());
        let with_slices = regions.into_iter().map(|rows| {
            let count = slices.partition_point(|(slice, _)| rows.contains(slice.first()));
            (rows, slices.split_off_mut(..count).expect("so many are left"))
        });
        with_slices.collect()
    }

    fn lower_slice(
        &self,
        decoder: &Decoder<'_>,
        rows: Rows,
        values: &mut Values,
        is_new: bool,
    ) -> Result<(), Error> {
        let (layout, workers) = (self.layout, self.task.workers);
        // What starts as lost costs no work.
        let wanted =
            standing(layout, rows.first(), self.promoting.piece, promotion_squares(layout.order()));
        let lower_block =
            |block: Rows,
             part: &mut ValuesPart<'_>,
             (lookups, found): &mut (Lookups, Vec<RowValues>)| {
                if found.len() < block.count() {
                    found.resize(block.count(), RowValues::lost());
                }
                let found = &mut found[..block.count()];
                kernel!(workers.simd, read_promotions, || for (row, found) in
                    block.iter().zip(&mut *found)
                {
                    if is_new {
                        found.reset().into_iter().for_each(|level| level.update(|i, _| wanted[i]));
                    } else {
                        part.read(rows.local(row), found);
                    }
                });
                decoder.lower(block, found, lookups)?;
                kernel!(workers.simd, keep_promotions, || for (row, found) in
                    block.iter().zip(&*found)
                {
                    part.set(rows.local(row), found);
                });
                Ok(())
            };
        let chunks = Region { rows, ..decoder.region }.chunks();
        let results = values.rewrite(&chunks, workers, |chunk, part| {
            self.spare.lend(
                || Box::new((Lookups::new(workers.simd), Vec::new())),
                |buffers| {
                    layout
                        .blocks(chunk)
                        .into_iter()
                        .try_for_each(|block| lower_block(block, part, buffers))
                },
            )
        });
        results.into_iter().collect()
    }
}
