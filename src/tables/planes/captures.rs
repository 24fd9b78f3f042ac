//! The value of the best capture, for whole rows at once.

use std::sync::Arc;

use antitb_rules::{Color, Material, Position, Square, Wdl};
use antitb_support::kernel;

use super::capture::{Capture, Survivors};
use super::grid::{Grid, Half, Source};
use super::level::Level;
use super::masks::valid;
use super::plane::Plane;
use super::row::Row;
use super::values::{Side, Values};
use super::view::View;
use super::word::all_if;
use super::workers::Workers;
use crate::error::Error;
use crate::index::{Layout, Man, Order, Placement, Rows, SQUARE_BITS, TableRow};

/// A table that captures lead to.
struct Subtable {
    material: Material,
    grid: Arc<Grid>,
    /// Whether the grid has the colours exchanged.
    swapped: bool,
}

/// Every way in which one side of a table can capture, with the tables that follow.
pub struct Captures<'a> {
    layout: &'a Layout,
    /// There is no view if the victim was the last of its side, which then has won.
    captures: Vec<(Capture, Option<View>)>,
    subtables: Vec<Subtable>,
}

impl<'a> Captures<'a> {
    /// Reads the smaller tables, and copies those whose men come in an awkward order.
    pub fn new(
        layout: &'a Layout,
        turn: Color,
        source: Source<'_>,
        workers: Workers,
    ) -> Result<Captures<'a>, Error> {
        let (captures, distinct) = captures_by_survivors(layout.order(), turn);
        let (mut loaded, mut subtables) = (Vec::new(), Vec::new());
        for survivors in distinct {
            let material = Man::material(survivors.iter());
            let (half, swapped) = Half::of(material, !turn);
            let grid = material.has_both_sides().then(|| source(half)).transpose()?;
            subtables.extend(grid.clone().map(|grid| Subtable { material, grid, swapped }));
            loaded.push(grid.map(|grid| (grid, swapped, survivors)));
        }
        let views = workers.map(loaded, |loaded| {
            let (grid, swapped, Survivors { men, slots }) = loaded?;
            let view = View::new(grid, swapped, &men, &slots, workers);
            Some(view.with_row_man(slots[slots.len() - 2], workers))
        });
        let captures = captures.into_iter().map(|(capture, at)| (capture, views[at].clone()));
        Ok(Captures { layout, captures: captures.collect(), subtables })
    }

    /// The most memory that the views take, with one more for a copy on the way.
    pub fn bytes(order: &Order, turn: Color, cursed: bool) -> usize {
        let distinct = captures_by_survivors(order, turn).1;
        let views = distinct.iter().filter(|left| left.slots.len() >= 2).map(|left| {
            let view = Order::new(left.iter());
            Grid::bytes(&view, cursed) + Layout::bytes(&view)
        });
        // That copy may part like men, so count on symmetry alone, and on a weak one.
        let addresses = 1 << (SQUARE_BITS * order.outer_men().len().saturating_sub(1));
        let copied_rows = addresses / if order.has_pawns() { 2 } else { 4 } + 1;
        views.sum::<usize>() + (Level::needed(cursed).len() + 1) * Plane::bytes(copied_rows)
    }

    /// Whether the fifty-move rule may change the value of some capture.
    pub(super) fn has_cursed(&self) -> bool {
        self.subtables.iter().any(|table| table.grid.values.has_cursed())
    }

    /// The result of one position that has a capture, which may be en passant.
    #[inline(always)]
    pub(super) fn best(&self, position: &Position) -> Wdl {
        let mut best = Wdl::Loss;
        position.for_each_capture(|m| {
            let next = position.after(m);
            let material = Material::of(&next);
            // No table means that the opponent has no men left.
            if let Some(table) = self.subtables.iter().find(|table| table.material == material) {
                best = best.max(-table.grid.wdl(&next, table.swapped));
            }
        });
        best
    }

    /// Values the positions of `rows` that have a capture, and calls the others drawn.
    pub fn evaluate(&self, rows: Rows, workers: Workers) -> Side {
        let mut forced = Plane::new(rows.count());
        let mut values = Values::new(rows.count(), self.has_cursed());
        let levels = values.levels();
        workers.fill(std::iter::once(&mut forced).chain(&mut values.planes), |row, out| {
            let row = rows.table_row(row);
            kernel!(workers.simd, best_captures, || self.evaluate_row(row, levels, out));
        });
        values.drop_unused_cursed_planes();
        Side { forced, values }
    }

    /// Fills `out` with the forced positions and then each level.
    #[inline(always)]
    fn evaluate_row(&self, row: TableRow, levels: &[Level], out: &mut [&mut Row]) {
        let (forced, best) = out.split_first_mut().expect("a plane of forced positions");
        let (placement, occupied) = (self.layout.placement(row), self.layout.occupied(row));
        let valid = valid(self.layout, row);
        forced.update(|i, _| !valid[i]);
        for level in best.iter_mut() {
            **level = **forced;
        }
        for (capture, view) in &self.captures {
            let Some(available) = capture.available(self.layout.order(), &placement, occupied)
            else {
                continue;
            };
            **forced |= &available;
            if let Some(view) = view {
                self.enter_capture(capture, view, placement, &available, levels, best);
            }
        }
        let levels_of_a_draw = levels.len() / 2;
        for not_lost in &mut best[..levels_of_a_draw] {
            not_lost.update(|i, bits| bits | !forced[i]);
        }
    }

    /// Raises `best` to the value of one capture, where that is `available`.
    #[inline(always)]
    fn enter_capture(
        &self,
        &Capture { capturer, victim, .. }: &Capture,
        view: &View,
        placement: Placement,
        available: &Row,
        levels: &[Level],
        best: &mut [&mut Row],
    ) {
        let row_man = self.layout.order().row_man();
        let mut after = placement;
        after[capturer] = placement[victim];
        let located = view.locate(&after);
        for (best, level) in best.iter_mut().zip(levels) {
            // What follows does not depend on where the capturer came from.
            let level = level.opposite();
            let reply = if capturer < row_man {
                view.row(located, level)
            } else if capturer == row_man {
                Row::word_man_on(view.word(located, &after, level))
            } else if victim == row_man {
                // The word man ends on the row man's square.
                Row::row_man_on(view.word(located, &after, level))
            } else {
                // The word man ends on an outer man's square.
                let (row, to) = (view.row(located, level), Square::at(placement[victim].into()));
                Row::from_fn(|i| all_if(row[i] & to.bit() != 0))
            };
            best.update(|i, bits| bits | available[i] & !reply[i]);
        }
    }
}

/// Each capture with the place of its survivors in the second list. Many share one, and so a view.
fn captures_by_survivors(order: &Order, turn: Color) -> (Vec<(Capture, usize)>, Vec<Survivors>) {
    let mut distinct = Vec::new();
    let captures = Capture::all(order, turn).into_iter().map(|capture| {
        let survivors = capture.survivors(order);
        let at = distinct.iter().position(|other| *other == survivors).unwrap_or_else(|| {
            distinct.push(survivors);
            distinct.len() - 1
        });
        (capture, at)
    });
    (captures.collect(), distinct)
}
