//! The value of the best capture, for whole rows at once.

use std::ops::Range;
use std::sync::Arc;

use antitb_rules::{Color, Material, Role, Square, attacks};
use antitb_support::kernel;

use super::steps::spread_words;
use super::{Grid, Half, Level, Plane, Row, SQUARE, Values, View, Workers, if_holds};
use crate::error::Error;
use crate::index::{Layout, Man, Order, Placement};

/// Supplies the smaller tables.
pub type Source<'a> = &'a (dyn Fn(Half) -> Result<Arc<Grid>, Error> + Sync);

/// One side to move in a region.
pub struct Side {
    /// The positions with a capture, and the placements that are no position.
    pub forced: Plane,
    pub values: Values,
}

/// One man taking another, and becoming some role as it does.
struct Capture {
    capturer: usize,
    victim: usize,
    /// Where the victim must stand: a pawn promotes on the last rank, and only there.
    landing: u64,
    /// What follows, or `None` if the victim was the last of its side, which then has won.
    view: Option<View>,
}

/// Every way in which one side of a table can capture.
pub struct Captures<'a> {
    layout: &'a Layout,
    ways: Vec<Capture>,
    /// The tables that captures lead to, and whether each has the colours exchanged.
    tables: Vec<(Material, Arc<Grid>, bool)>,
}

impl<'a> Captures<'a> {
    pub fn new(
        layout: &'a Layout,
        turn: Color,
        source: Source<'_>,
        workers: Workers,
    ) -> Result<Captures<'a>, Error> {
        let (ways, wanted) = list_ways(layout.order(), turn);
        let (mut loaded, mut tables) = (Vec::new(), Vec::new());
        for (men, slots) in wanted {
            let material =
                Material::from_list(slots.iter().map(|&slot| (men[slot].color, men[slot].role)));
            let (half, swapped) = Half::of(material, !turn);
            let grid = material.has_both_sides().then(|| source(half)).transpose()?;
            tables.extend(grid.clone().map(|grid| (material, grid, swapped)));
            loaded.push(grid.map(|grid| (grid, swapped, men, slots)));
        }
        let views = workers.map(loaded, |loaded| {
            let (grid, swapped, men, slots) = loaded?;
            let view = View::new(grid, swapped, &men, &slots, workers);
            Some(view.with_row_man(slots[slots.len() - 2], workers))
        });
        let ways =
            ways.into_iter().map(|(way, place)| Capture { view: views[place].clone(), ..way });
        Ok(Captures { layout, ways: ways.collect(), tables })
    }

    /// The most memory that the views take, with one more for a copy on the way.
    pub fn bytes(order: &Order, turn: Color, fine: bool) -> usize {
        let views = list_ways(order, turn).1.into_iter().filter(|(_, slots)| slots.len() >= 2).map(
            |(men, slots)| {
                let view = Order::new(slots.iter().map(|&slot| men[slot]));
                Grid::bytes(&view, fine) + Layout::bytes(&view)
            },
        );
        let unmerged_rows = (1 << (6 * order.outer().saturating_sub(1)))
            / if order.has_pawns() { 2 } else { 4 }
            + 1;
        views.sum::<usize>() + (Level::all(fine).len() + 1) * Plane::bytes(unmerged_rows)
    }

    /// Whether the fifty-move rule may change the value of some capture.
    pub fn is_fine(&self) -> bool {
        self.tables.iter().any(|(_, grid, _)| grid.values.is_fine())
    }

    /// The value of one position that has a capture, which may be en passant.
    #[inline(always)]
    pub fn value(&self, position: &antitb_rules::Position) -> antitb_rules::Wdl {
        let mut best = antitb_rules::Wdl::Loss;
        position.for_each_capture(|m| {
            let next = position.after(m);
            let material = Material::of(&next);
            // No table means that the opponent has no men left.
            if let Some((_, grid, swapped)) = self.tables.iter().find(|table| table.0 == material) {
                best = best.max(-grid.wdl(&next, *swapped));
            }
        });
        best
    }

    /// Values the positions of `rows` that have a capture, and calls the others drawn.
    pub fn evaluate(&self, rows: Range<usize>, workers: Workers) -> Side {
        let fine = self.is_fine();
        let mut side =
            Side { forced: Plane::new(rows.len()), values: Values::new(rows.len(), fine) };
        let planes = std::iter::once(&mut side.forced).chain(&mut side.values.planes);
        workers.fill(planes.map(|plane| &mut plane[..]), |row, out| {
            kernel!(workers.simd, best_captures, || self.evaluate_row(
                rows.start + row,
                Level::all(fine),
                out
            ),);
        });
        side.values.coarsen();
        side
    }

    /// Fills `out` with the forced positions and then each level.
    #[inline(always)]
    fn evaluate_row(&self, row: usize, levels: &[Level], out: &mut [&mut Row]) {
        let (forced, best) = out.split_first_mut().expect("a plane of forced positions");
        let (placement, occupied) = (self.layout.placement(row), self.layout.occupied(row));
        let valid = super::valid(self.layout, row);
        forced.update(|i, _| !valid[i]);
        for level in best.iter_mut() {
            **level = **forced;
        }
        for way in &self.ways {
            let Some(available) = self.available(way, &placement, occupied) else { continue };
            forced.update(|i, word| word | available[i]);
            let Some(view) = &way.view else { continue };
            let outer = self.layout.order().outer();
            let mut after = placement;
            after[way.capturer] = placement[way.victim];
            let place = view.locate(&after);
            for (best, level) in best.iter_mut().zip(levels) {
                let level = level.opposite();
                let reply = if way.capturer < outer {
                    view.row(place, level)
                } else if way.capturer == outer {
                    Row([view.word(place, &after, level); 64])
                } else if way.victim == outer {
                    let word = view.word(place, &after, level);
                    Row::from_fn(|i| if_holds(word, i))
                } else {
                    let row = view.row(place, level);
                    Row::from_fn(|i| if_holds(row[i], placement[way.victim].into()))
                };
                best.update(|i, word| word | available[i] & !reply[i]);
            }
        }
        for not_lost in &mut best[..levels.len() / 2] {
            not_lost.update(|i, word| word | !forced[i]);
        }
    }

    /// The placements in which a capture can be made, or `None` if the outer men rule it out.
    #[inline(always)]
    fn available(&self, way: &Capture, placement: &Placement, occupied: u64) -> Option<Row> {
        let order = self.layout.order();
        let (outer, man) = (order.outer(), order.men()[way.capturer]);
        // Seen from the victim, a pawn attacks backward.
        let reversed = Man { color: !man.color, ..man };
        let square = |slot: usize| Square::at(placement[slot].into());
        if way.capturer.min(way.victim) >= outer {
            let forward = way.capturer == outer;
            let mut lines = spread_words(if forward { man } else { reversed }, &SQUARE, occupied);
            lines.update(|i, word| {
                word & if forward { way.landing } else { if_holds(way.landing, i) }
            });
            return Some(lines);
        }
        // One of the two is an outer man. Look from it toward the other.
        let (man, from, other, allowed) = if way.capturer < outer {
            (man, square(way.capturer), way.victim, way.landing)
        } else {
            (
                reversed,
                square(way.victim),
                way.capturer,
                if_holds(way.landing, square(way.victim).index()),
            )
        };
        let seen = attacks::of(man.color, man.role, from, occupied) & allowed;
        let between = attacks::between(from);
        if other < outer {
            return (seen & square(other).bit() != 0).then(
                #[inline(always)]
                || Row::avoiding(between[square(other).index()]),
            );
        }
        if seen == 0 {
            return None;
        }
        Some(if other == outer {
            Row::from_fn(|i| if_holds(seen, i) & !between[i])
        } else {
            let behind = attacks::behind(from);
            Row::from_fn(|i| seen & !behind[i])
        })
    }
}

/// A view to build: the men after a capture, and the slots of those that are left.
type Wanted = (Vec<Man>, Vec<usize>);

/// Each way to capture with the number of its view, which many share, and the distinct views.
fn list_ways(order: &Order, turn: Color) -> (Vec<(Capture, usize)>, Vec<Wanted>) {
    let men = order.men();
    let slots = |color: Color| (0..men.len()).filter(move |&slot| men[slot].color == color);
    let mut wanted: Vec<Wanted> = Vec::new();
    let mut ways = Vec::new();
    for (capturer, victim) in slots(turn).flat_map(|c| slots(!turn).map(move |v| (c, v))) {
        let mut outcomes = vec![(men[capturer].role, men[capturer].domain())];
        if men[capturer].is_pawn() && !men[victim].is_pawn() {
            outcomes.extend(Role::PIECES.map(|role| (role, turn.rank_mask(7))));
        }
        for (role, landing) in outcomes {
            let mut after = men.to_vec();
            after[capturer].role = role;
            let view = (after, slots_after(men.len(), capturer, victim));
            let place = wanted.iter().position(|other| *other == view).unwrap_or_else(|| {
                wanted.push(view);
                wanted.len() - 1
            });
            ways.push((Capture { capturer, victim, landing, view: None }, place));
        }
    }
    (ways, wanted)
}

/// The slots that are left after a capture. An outer capturer takes the place of an inner victim.
fn slots_after(men: usize, capturer: usize, victim: usize) -> Vec<usize> {
    let mut slots: Vec<usize> = (0..men).collect();
    if capturer < men - 2 && victim >= men - 2 {
        slots[victim] = capturer;
        slots.remove(capturer);
    } else {
        slots.remove(victim);
    }
    slots
}
