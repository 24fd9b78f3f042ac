//! Turns a WDL file back into planes: what it leaves out is worked out a row at a time.

use antitb_rules::{Color, Wdl};
use antitb_support::kernel;

use crate::error::Error;
use crate::format::{Reader, SideSummary, Spot, shard_men};
use crate::index::{Key, Layout, LocalRow, Order, Rows, TableRow};
use crate::planes::{
    Captures, Grid, Level, Plane, Pushes, Region, Row, Side, Source, Threats, Values, Workers,
    all_if, has_bare_pawns, stalemates,
};

/// The most rows of a shard: one for each square of its one outer man that moves.
const SHARD_ROWS: usize = 64;
/// An allowance for the small allocations of [`unpack`].
const SMALL_BYTES: usize = 64 << 10;

/// The grids of `turns`, in that order.
pub fn unpack(
    reader: &Reader,
    turns: &[Color],
    source: Source<'_>,
    workers: Workers,
) -> Result<Vec<Grid>, Error> {
    let summary = reader.summary()?;
    let layout = Layout::new(reader.order().clone());
    let region = Region { layout: &layout, rows: layout.rows(), simd: workers.simd };
    // Captures hold copies of smaller tables, so they are kept only to answer bare pawns.
    let evaluate = |turn: Color| {
        let captures = Captures::new(&layout, turn, source, workers)?;
        let side = captures.evaluate(layout.rows(), workers);
        Ok::<_, Error>((side, has_bare_pawns(layout.order(), !turn).then_some(captures)))
    };
    let ((white, by_white), (black, by_black)) = (evaluate(Color::White)?, evaluate(Color::Black)?);
    let (mut sides, replies) = ([white, black], [by_black, by_white]);
    // Bare pawns get their values from the positions that they move into, which must come first.
    let bare = turns.iter().find(|&&turn| has_bare_pawns(layout.order(), turn));
    for turn in bare.map_or(turns.to_vec(), |&bare| vec![!bare, bare]) {
        let [white, black] = &mut sides;
        let (own, opponent) = if turn == Color::White { (white, black) } else { (black, white) };
        if has_cursed(&summary.sides[turn as usize]) {
            own.values.add_cursed_planes(workers);
        }
        let pushes = replies[turn as usize].as_ref().map(|replies| {
            let solved = |row: TableRow| (&opponent.values, row.in_whole_table());
            let (pushes, cursed) =
                (Pushes::without_promotions(&layout, turn, replies), opponent.values.has_cursed());
            pushes.evaluate(layout.rows(), own, &Row::FULL, &solved, cursed, workers)
        });
        let (levels, forced) = (own.values.levels(), &own.forced);
        let decoder = Decoder { reader, region, turn, levels, forced, opponent, pushes };
        decoder.decode(&mut own.values, workers)?;
    }
    let mut values = sides.map(|side| Some(side.values));
    let grids = turns.iter().filter_map(|&turn| values[turn as usize].take());
    Ok(grids.map(|values| Grid { layout: layout.clone(), values }).collect())
}

fn has_cursed(side: &SideSummary) -> bool {
    side.counts.iter().any(|(value, _)| matches!(value.wdl, Wdl::CursedWin | Wdl::BlessedLoss))
}

/// The most memory that [`unpack`] holds at once on one thread, beside its sources. `cursed` says
/// whether the fifty-move rule changes a value in the table or in one of those.
pub fn peak_bytes(order: &Order, cursed: bool) -> usize {
    let rows = Layout::most_rows(order);
    let views = Color::ALL.map(|turn| Captures::bytes(order, turn, cursed));
    let lookups = rows.min(SHARD_ROWS) * Row::BITS * size_of::<Lookup>();
    let passing = if Color::ALL.into_iter().any(|turn| has_bare_pawns(order, turn)) {
        views[0] + views[1] + Grid::bytes(order, true) + lookups
    } else {
        views[0].max(views[1]).max(lookups)
    };
    let sides = 2 * (Grid::bytes(order, cursed) + Plane::bytes(rows));
    Layout::bytes(order) + sides + passing + SMALL_BYTES
}

/// A spot to look up, and where its result goes: the row within the shard, the word and the bit.
type Lookup = (Spot, [u8; 3]);

#[inline(always)]
fn meaning(symbol: u16) -> Option<Wdl> {
    Wdl::ALL.get(usize::from(symbol)).copied()
}

/// Values one side's positions without a capture.
struct Decoder<'a> {
    reader: &'a Reader,
    /// The whole table.
    region: Region<'a>,
    turn: Color,
    levels: &'static [Level],
    forced: &'a [Row],
    opponent: &'a Side,
    /// The best pawn move, where the side has bare pawns.
    pushes: Option<Values>,
}

impl Decoder<'_> {
    fn decode(&self, values: &mut Values, workers: Workers) -> Result<(), Error> {
        let layout = self.region.layout;
        let shards = layout.runs(layout.rows(), shard_men(layout.order()));
        let shards = shards.into_iter().map(|rows| (rows, rows.count()));
        let results = workers.map_parts(&mut values.planes, shards, |rows, planes| {
            kernel!(workers.simd, unpack_shard, || self.decode_shard(rows, planes))
        });
        results.into_iter().collect::<Result<(), _>>().map_err(|error| *error)
    }

    /// `planes` hold just the shard's rows. Its stored positions go through the tree together.
    #[inline(always)]
    fn decode_shard(&self, rows: Rows, planes: &mut [&mut [Row]]) -> Result<(), Box<Error>> {
        let mut lookups = Vec::with_capacity(rows.count() * Row::BITS);
        for row in rows.iter() {
            let (in_table, in_shard) = (row.in_whole_table(), rows.local(row));
            let forced = &self.forced[in_table];
            let threats = Threats::of(&self.region, in_table, self.turn, forced, self.opponent);
            self.enter_unstored(row, &threats, planes.iter_mut().map(|plane| &mut plane[in_shard]));
            self.list_stored(row, in_shard, &threats, planes, &mut lookups)?;
        }
        if lookups.is_empty() {
            return Ok(());
        }
        self.reader.classify(
            self.region.layout.key(rows.first()),
            self.turn,
            &mut lookups,
            #[inline(always)]
            |symbol, lookups| {
                self.enter(planes, lookups, meaning(symbol)?);
                Some(())
            },
        )
    }

    /// Enters what the file leaves out, and marks what it stores as lost for now.
    #[inline(always)]
    fn enter_unstored<'r>(
        &self,
        row: TableRow,
        threats: &Threats,
        planes: impl Iterator<Item = &'r mut Row>,
    ) {
        let (layout, forced) = (self.region.layout, &self.forced[row.in_whole_table()]);
        let over = stalemates(layout, row, self.turn, &threats.only_threats);
        let men = |color| layout.order().slots_of(color).count() as u32;
        let result = self.reader.file().rules.stalemate(men(self.turn), men(!self.turn));
        for (plane, &level) in planes.zip(self.levels) {
            let best = match &self.pushes {
                Some(pushes) => &pushes.at_least(level)[row.in_whole_table()],
                None => threats.at_least(level),
            };
            let met = all_if(level.is_met_by(result));
            plane.update(|i, bits| bits & forced[i] | best[i] & !threats.stored[i] | over[i] & met);
        }
    }

    /// Adds a row's stored positions to `lookups`. The few whose representatives lie in another
    /// shard are looked up and entered at once.
    #[inline(always)]
    fn list_stored(
        &self,
        row: TableRow,
        in_shard: LocalRow,
        threats: &Threats,
        planes: &mut [&mut [Row]],
        lookups: &mut Vec<Lookup>,
    ) -> Result<(), Box<Error>> {
        let (order, first) = (self.region.layout.order(), self.region.layout.key(row));
        let hints = threats.hints();
        let lookup = |stored: Key, key: Key| {
            (Spot::new(stored, hints.holds(key)), [in_shard.0 as u8, (key >> 8) as u8, key as u8])
        };
        let all_are_representatives = order.is_oriented_by_outer_men(first)
            && !order.repeats(order.row_man())
            && !order.repeats(order.word_man());
        if all_are_representatives {
            threats.stored.for_each(
                #[inline(always)]
                |key| lookups.push(lookup(first | key, key)),
            );
            return Ok(());
        }
        let mut failure = None;
        threats.stored.for_each(
            #[inline(always)]
            |key| {
                let stored = order.representative(first | key);
                if Spot::shard_part(stored) == Spot::shard_part(first) {
                    return lookups.push(lookup(stored, key));
                }
                match self.reader.lookup(stored, self.turn, hints.holds(key), meaning) {
                    Ok(wdl) => self.enter(planes, &[lookup(stored, key)], wdl),
                    Err(error) => failure = Some(error),
                }
            },
        );
        failure.map_or(Ok(()), Err)
    }

    /// Raises some positions from a loss to `wdl`.
    #[inline(always)]
    fn enter(&self, planes: &mut [&mut [Row]], lookups: &[Lookup], wdl: Wdl) {
        let met = planes.iter_mut().zip(self.levels).filter(|(_, level)| level.is_met_by(wdl));
        for (plane, _) in met {
            for &(_, [row, word, bit]) in lookups {
                plane[usize::from(row)].insert_if(Key::from(word) << 8 | Key::from(bit), true);
            }
        }
    }
}
