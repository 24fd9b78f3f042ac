//! Turns a WDL file back into planes: what it leaves out is worked out a row at a time.

use std::ops::Range;

use antitb_rules::{Color, Wdl};
use antitb_support::kernel;

use crate::error::Error;
use crate::format::{Reader, Spot, shard_men};
use crate::index::{Key, Layout, Order};
use crate::planes::pushes::Pushes;
use crate::planes::tactics::{Tactics, has_bare_pawns, stalemates};
use crate::planes::{Captures, Grid, Level, Plane, Region, Row, Side, Source, Values, Workers};

/// The grids of `turns`, in that order.
pub fn unpack(
    reader: &Reader,
    turns: &[Color],
    source: Source<'_>,
    workers: Workers,
) -> Result<Vec<Grid>, Error> {
    let summary = reader.summary()?;
    let layout = Layout::new(reader.order().clone());
    let evaluate = |turn: Color| {
        let captures = Captures::new(&layout, turn, source, workers)?;
        let side = captures.evaluate(0..layout.rows(), workers);
        Ok::<_, Error>((side, has_bare_pawns(layout.order(), !turn).then_some(captures)))
    };
    let ((white, by_white), (black, by_black)) = (evaluate(Color::White)?, evaluate(Color::Black)?);
    let (mut sides, replies) = ([white, black], [by_black, by_white]);
    // Bare pawns get their values from the positions that they move into, which must come first.
    let bare = turns.iter().find(|&&turn| has_bare_pawns(layout.order(), turn));
    for turn in bare.map_or(turns.to_vec(), |&bare| vec![!bare, bare]) {
        let [white, black] = &mut sides;
        let (own, opponent) = if turn == Color::White { (white, black) } else { (black, white) };
        let is_cursed = |wdl| matches!(wdl, Wdl::CursedWin | Wdl::BlessedLoss);
        if summary.sides[turn as usize].counts.iter().any(|(value, _)| is_cursed(value.wdl)) {
            own.values.refine(workers);
        }
        let region = Region { layout: &layout, first: 0, simd: workers.simd };
        let levels = Level::all(own.values.is_fine());
        let pushed = replies[turn as usize].as_ref().map(|replies| {
            let (values, pushes) =
                (&opponent.values, Pushes::without_promotions(&layout, turn, replies));
            pushes.evaluate(
                0..layout.rows(),
                own,
                &Row::FULL,
                &|row| (values, row),
                values.is_fine(),
                workers,
            )
        });
        let filler = Filler { reader, region, turn, levels, forced: &own.forced, opponent, pushed };
        let shards = layout.runs(0..layout.rows(), shard_men(layout.order()));
        let planes = own.values.planes.iter_mut().map(|plane| &mut plane[..]);
        let filled = workers.parts(planes, shards, |rows, planes| {
            kernel!(workers.simd, unpack_shard, || filler.fill(rows, planes),)
        });
        filled.into_iter().collect::<Result<(), _>>().map_err(|error| *error)?;
    }
    let mut values = sides.map(|side| Some(side.values));
    let grids = turns.iter().filter_map(|&turn| values[turn as usize].take());
    Ok(grids.map(|values| Grid { layout: layout.clone(), values }).collect())
}

/// The most memory that [`unpack`] holds at once on one thread, beside its sources. `fine` says
/// whether the fifty-move rule changes a value in the table or in one of those.
pub fn peak_bytes(order: &Order, fine: bool) -> usize {
    let rows = Layout::most_rows(order);
    let views = Color::ALL.map(|turn| Captures::bytes(order, turn, fine));
    let items = rows.min(64) * 4096 * size_of::<Item>();
    let passing = if Color::ALL.into_iter().any(|turn| has_bare_pawns(order, turn)) {
        views[0] + views[1] + Grid::bytes(order, true) + items
    } else {
        views[0].max(views[1]).max(items)
    };
    Layout::bytes(order)
        + 2 * (Grid::bytes(order, fine) + Plane::bytes(rows))
        + passing
        + (64 << 10)
}

/// A spot to look up, and where its value goes: the row within the shard, the word and the bit.
type Item = (Spot, [u8; 3]);

struct Filler<'a> {
    reader: &'a Reader,
    region: Region<'a>,
    turn: Color,
    levels: &'static [Level],
    forced: &'a [Row],
    opponent: &'a Side,
    /// The best pawn move, where the side has bare pawns.
    pushed: Option<Values>,
}

impl Filler<'_> {
    /// Values the positions without a capture in the rows of one shard.
    #[inline(always)]
    fn fill(&self, rows: Range<usize>, planes: &mut [&mut [Row]]) -> Result<(), Box<Error>> {
        let (layout, order) = (self.region.layout, self.region.layout.order());
        let meaning = |symbol: u16| Wdl::ALL.get(usize::from(symbol)).copied();
        let mut items: Vec<Item> = Vec::with_capacity(rows.len() * 4096);
        for (at, row) in rows.clone().enumerate() {
            let tactics =
                Tactics::of(&self.region, row, self.turn, &self.forced[row], self.opponent);
            self.enter_tactics(row, &tactics, planes.iter_mut().map(|plane| &mut plane[at]));
            let (first, hints) = (
                layout.key(row),
                &tactics.floor[Level::Draw.place(self.opponent.values.is_fine())],
            );
            let item = |stored: Key, key: Key| {
                (Spot::new(stored, hints.holds(key)), [at as u8, (key >> 8) as u8, key as u8])
            };
            if order.is_oriented_by_outer_men(first)
                && !order.repeats(order.outer())
                && !order.repeats(order.outer() + 1)
            {
                tactics.stored.for_each(
                    #[inline(always)]
                    |key| items.push(item(first | key, key)),
                );
                continue;
            }
            let mut failure = None;
            tactics.stored.for_each(
                #[inline(always)]
                |key| {
                    let stored = order.representative(first | key);
                    if stored >> 24 == first >> 24 {
                        return items.push(item(stored, key));
                    }
                    match self.reader.lookup(stored, self.turn, hints.holds(key), meaning) {
                        Ok(wdl) => self.enter(planes, &[item(stored, key)], wdl),
                        Err(error) => failure = Some(error),
                    }
                },
            );
            failure.map_or(Ok(()), Err)?;
        }
        if items.is_empty() {
            return Ok(());
        }
        self.reader.classify(
            layout.key(rows.start),
            self.turn,
            &mut items,
            #[inline(always)]
            |symbol, items| {
                self.enter(planes, items, meaning(symbol)?);
                Some(())
            },
        )
    }

    /// Enters what the file leaves out, and marks what it stores as lost for now.
    #[inline(always)]
    fn enter_tactics<'r>(
        &self,
        row: usize,
        tactics: &Tactics,
        planes: impl Iterator<Item = &'r mut Row>,
    ) {
        let (layout, forced) = (self.region.layout, &self.forced[row]);
        let over = stalemates(layout, row, self.turn, &tactics.cornered);
        let own = layout.order().men().iter().filter(|man| man.color == self.turn).count();
        let result =
            self.reader.file().rules.stalemate(own as u32, (layout.order().len() - own) as u32);
        for (plane, level) in planes.zip(self.levels) {
            let floor = match &self.pushed {
                Some(pushed) => &pushed.at_least(*level)[row],
                None => &tactics.floor[level.place(self.opponent.values.is_fine())],
            };
            let met = u64::from(level.is_met_by(result)).wrapping_neg();
            plane
                .update(|i, word| word & forced[i] | floor[i] & !tactics.stored[i] | over[i] & met);
        }
    }

    #[inline(always)]
    fn enter(&self, planes: &mut [&mut [Row]], items: &[Item], wdl: Wdl) {
        for (plane, _) in
            planes.iter_mut().zip(self.levels).filter(|(_, level)| level.is_met_by(wdl))
        {
            for &(_, [row, word, bit]) in items {
                plane[usize::from(row)][word.into()] |= 1 << (bit & 63);
            }
        }
    }
}
