//! A table's counts and records, as its file states them.

use antitb_rules::{Color, Material, Position, Wdl};

use super::tablebase::Tablebase;
use crate::error::Error;
use crate::format::{Kind, SideSummary, Summary};
use crate::index::Key;

/// What a table holds.
///
/// Counts take every placement on the full board: like men are interchangeable, no pawn stands on
/// a back rank, and there is no en passant right.
///
/// ```
/// # let tables = antitb_generate::testing::tables(2);
/// let stats = tables.stats("KvR".parse()?)?;
/// assert_eq!((stats.white.win, stats.black.win, stats.zugzwangs), (1848, 3136, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The men, with the colours as they were asked for.
    pub material: Material,
    /// With White to move.
    pub white: SideStats,
    /// With Black to move.
    pub black: SideStats,
    /// The size of the WDL file.
    pub wdl_bytes: u64,
    /// The size of the DTZ file, or 0 if there is none.
    pub dtz_bytes: u64,
    /// The size of the DTW file, or 0 if there is none.
    pub dtw_bytes: u64,
    /// A digest of all values, which is the same for every right build.
    pub digest: u64,
    /// Mutual zugzwangs: placements without a capture in which each side would do better to pass.
    pub zugzwangs: u64,
    /// A few of them with White to move, those lost by whoever moves first.
    pub zugzwang_examples: Vec<Position>,
}

/// The positions of a table with one side to move.
///
/// ```
/// # let tables = antitb_generate::testing::tables(2);
/// let (position, dtz) = tables.stats("KvR".parse()?)?.black.longest_win.unwrap();
/// assert_eq!((dtz, tables.value(&position)?.dtz), (34, 34));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct SideStats {
    pub win: u64,
    pub cursed_win: u64,
    pub draw: u64,
    pub blessed_loss: u64,
    pub loss: u64,
    /// The greatest distance, won or lost.
    pub max_dtz: u32,
    /// The number of positions at each distance but 0, in rising order.
    pub distances: Vec<(i32, u64)>,
    /// A win of the greatest distance, cursed or not, and that distance.
    pub longest_win: Option<(Position, u32)>,
    /// What the DTW file holds, if there is one.
    pub dtw: Option<DepthStats>,
}

/// The depths to win of a table with one side to move. They ignore the fifty-move rule.
///
/// ```
/// # let tables = antitb_generate::testing::tables_with_dtw(2);
/// let (position, dtw) = tables.stats("KvR".parse()?)?.black.dtw.unwrap().deepest_win.unwrap();
/// assert_eq!((dtw, tables.dtw(&position)?), (34, Some(34)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DepthStats {
    /// The number of positions at each depth but 0, in rising order.
    pub depths: Vec<(i32, u64)>,
    /// A win of the greatest depth, and that depth.
    pub deepest_win: Option<(Position, u32)>,
}

impl Tablebase {
    /// The counts and records of a table. They were taken when it was built, so this is quick.
    pub fn stats(&self, material: Material) -> Result<Stats, Error> {
        let table = self.prober.catalog.by_material(material)?;
        let reader = table.reader(Kind::Wdl).map_err(|error| *error)?;
        let if_present = |kind| match table.reader(kind).map_err(|error| *error) {
            Err(Error::Missing(_)) => Ok(None),
            reader => reader.map(Some),
        };
        let (dtz, dtw) = (if_present(Kind::Dtz)?, if_present(Kind::Dtw)?);
        let depths = dtw.map(|reader| reader.summary()).transpose()?;
        let (summary, order, swapped) =
            (reader.summary()?, reader.order(), material != table.material());
        let stored_turn = |turn: Color| if swapped { !turn } else { turn };
        let position = |key: Key, turn: Color| {
            let stored = order.position(key, stored_turn(turn));
            if swapped { stored.with_colors_swapped() } else { stored }
        };
        let [white, black] = Color::ALL.map(|turn| {
            let side = |summary: &Summary| {
                let side = &summary.sides[stored_turn(turn) as usize];
                side_stats(side, order.positions(), |key| position(key, turn))
            };
            let dtw = depths.as_ref().map(side).map(|found| DepthStats {
                depths: found.distances,
                deepest_win: found.longest_win,
            });
            SideStats { dtw, ..side(&summary) }
        });
        Ok(Stats {
            material,
            white,
            black,
            wdl_bytes: reader.bytes(),
            dtz_bytes: dtz.map_or(0, |reader| reader.bytes()),
            dtw_bytes: dtw.map_or(0, |reader| reader.bytes()),
            digest: reader.digest(),
            zugzwangs: summary.zugzwangs,
            zugzwang_examples: summary
                .zugzwang_examples
                .iter()
                .map(|&key| position(key, Color::White))
                .collect(),
        })
    }
}

fn side_stats(side: &SideSummary, positions: u64, position: impl Fn(Key) -> Position) -> SideStats {
    let count = |wdl| {
        side.counts.iter().filter(|(value, _)| value.wdl == wdl).map(|(_, count)| count).sum()
    };
    let [loss, blessed_loss, _, cursed_win, win] = Wdl::ALL.map(count);
    let distances: Vec<_> = side
        .counts
        .iter()
        .map(|(value, count)| (value.dtz, *count))
        .filter(|&(dtz, _)| dtz != 0)
        .collect();
    let longest = distances.iter().map(|&(dtz, _)| dtz.max(0).unsigned_abs()).max();
    SideStats {
        win,
        cursed_win,
        draw: positions - win - cursed_win - blessed_loss - loss,
        blessed_loss,
        loss,
        max_dtz: distances.iter().map(|(dtz, _)| dtz.unsigned_abs()).max().unwrap_or(0),
        longest_win: side.longest_win.map(position).zip(longest),
        distances,
        dtw: None,
    }
}
