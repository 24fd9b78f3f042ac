//! The positions of one table from which random ones are drawn.
//!
//! A *pool* has every position that meets a query, and perhaps more, and its size is known exactly.
//! A table's file counts the positions of each value and the zugzwangs, so the pool starts as one of
//! those sets. If too many of its positions then fail the other conditions, it is counted again with
//! all of them.

use std::ops::ControlFlow;

use antitb_rules::{Color, Material, Position, Role, Value, Wdl};
use antitb_tables::format::Kind;
use antitb_tables::index::{Key, Order, Symmetry};
use antitb_tables::planes::Half;
use antitb_tables::{Error, SideStats, Tablebase};
use fastrand::Rng;
use rayon::prelude::*;

use super::query::{ANY_DISTANCE, Query};
use crate::planning::plan::Generator;

/// A scan gets through about so many positions in the time of a probe.
const SCANNED_PER_PROBE: u64 = 500;
/// Even the smallest scan takes the time of so many probes.
const LEAST_SCAN: u64 = 10_000;

/// A position of a pool, in little memory.
pub(super) type Drawn = (Key, Color);

/// What a pool reads.
#[derive(Clone, Copy)]
pub(super) struct Means<'a> {
    pub(super) generator: &'a Generator,
    pub(super) tables: &'a Tablebase,
    /// The memory that is in use beside a scan.
    pub(super) bytes: usize,
}

pub(super) struct Pool {
    order: Order,
    turns: Vec<Color>,
    /// The number of placements with those sides to move.
    placements: u64,
    /// What a drawn position must meet.
    wanted: Query,
    /// What the pool's positions meet, and how many they are.
    members: Query,
    pub(super) size: u64,
    /// The probes that were spent on positions that turned out not to be wanted.
    wasted: u64,
}

impl Pool {
    pub(super) fn new(
        tables: &Tablebase,
        material: Material,
        wanted: Query,
    ) -> Result<Pool, Error> {
        let stats = tables.stats(material)?;
        if stats.dtz_bytes == 0 {
            tables.check_kinds(material, &[Kind::Dtz])?;
        }
        let turns = wanted.turn.map_or(Half::turns(material).into(), |turn| vec![turn]);
        let count = |query: &Query| {
            let sides = turns.iter().map(|&turn| [&stats.white, &stats.black][turn as usize]);
            sides.map(|side| count_by_value(side, query)).sum::<u64>()
        };
        let any = Query { turn: wanted.turn, ..Query::default() };
        let by_value = Query { is_zugzwang: false, has_only_move: false, ..wanted.clone() };
        let zugzwangs = stats.zugzwangs * turns.len() as u64;
        let (size, members) = match count(&by_value) {
            size if wanted.is_zugzwang && zugzwangs < size => {
                (zugzwangs, Query { is_zugzwang: true, ..any.clone() })
            }
            size => (size, by_value),
        };
        let (order, placements) = (Order::of(material), count(&any));
        Ok(Pool { order, turns, placements, wanted, members, size, wasted: 0 })
    }

    pub(super) fn position(&self, (key, turn): Drawn) -> Position {
        self.order.position(key, turn)
    }

    /// Draws so many members, each on its own. Those that are not wanted come as `None`.
    pub(super) fn draw(
        &mut self,
        count: usize,
        means: Means<'_>,
        rng: &mut Rng,
    ) -> Result<Vec<Option<Drawn>>, Error> {
        let probes_for_each = self.placements / self.size;
        let guessing = probes_for_each.saturating_mul(count as u64);
        let members = if probes_for_each > 1 && guessing > self.scan_cost() {
            self.pick_from_scan(count, means, rng)?
        } else {
            // With a seed for each, it does not matter which thread draws it.
            let seeds = Vec::from_iter((0..count).map(|_| rng.u64(..)));
            let guess = |seed| self.guess(means.tables, Rng::with_seed(seed));
            seeds.into_par_iter().map(guess).collect::<Result<_, _>>()?
        };
        if self.members == self.wanted {
            return Ok(members.into_iter().map(Some).collect());
        }
        let if_wanted =
            |drawn| Ok(self.wanted.is_met(means.tables, &self.position(drawn))?.then_some(drawn));
        let drawn: Vec<_> = members.into_par_iter().map(if_wanted).collect::<Result<_, Error>>()?;
        let refused = drawn.iter().filter(|drawn| drawn.is_none()).count() as u64;
        self.wasted = self.wasted.saturating_add(refused.saturating_mul(probes_for_each));
        Ok(drawn)
    }

    /// Leaves only the wanted positions, once the others have cost as much as that does. So a draw
    /// ends even if none is wanted.
    pub(super) fn narrow_if_wasteful(&mut self, means: Means<'_>) -> Result<(), Error> {
        if self.wasted > self.scan_cost() {
            let mut size = 0;
            self.scan(&self.wanted, means, |_| {
                size += 1;
                ControlFlow::Continue(())
            })?;
            (self.members, self.size, self.wasted) = (self.wanted.clone(), size, 0);
        }
        Ok(())
    }

    /// In probes. It must not depend on the machine, or a seed would not fix what is drawn.
    fn scan_cost(&self) -> u64 {
        let symmetries = Symmetry::group(self.order.has_pawns()).count() as u64;
        LEAST_SCAN + (self.placements / SCANNED_PER_PROBE + self.size) / symmetries
    }

    /// Puts the men on random squares until that gives a member.
    fn guess(&self, tables: &Tablebase, mut rng: Rng) -> Result<Drawn, Error> {
        loop {
            let (mut key, mut occupied) = (0, 0u64);
            // Pawns come first, so each man has as many free squares wherever the others stand.
            for man in self.order.men() {
                let squares = if man.role == Role::Pawn { 8..56 } else { 0..64 };
                let mut tries = std::iter::repeat_with(|| rng.u64(squares.clone()));
                let square = tries.find(|square| occupied >> square & 1 == 0).expect("endless");
                (key, occupied) = (key << 8 | square, occupied | 1 << square);
            }
            let drawn = (key, self.turns[usize::from(rng.u8(..self.turns.len() as u8))]);
            if self.members.is_met(tables, &self.position(drawn))? {
                return Ok(drawn);
            }
        }
    }

    /// Draws numbers, and takes the members that a scan meets in those places.
    fn pick_from_scan(
        &self,
        count: usize,
        means: Means<'_>,
        rng: &mut Rng,
    ) -> Result<Vec<Drawn>, Error> {
        let mut places = Vec::from_iter((0..count).map(|_| rng.u64(..self.size)));
        places.sort_unstable();
        let (mut picked, mut place) = (Vec::with_capacity(count), 0);
        self.scan(&self.members, means, |member| {
            while places.get(picked.len()) == Some(&place) {
                picked.push(member);
            }
            place += 1;
            if picked.len() < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        if picked.len() < count {
            let (table, tables) = (self.order.material().table(), means.tables);
            let file = Kind::Wdl.file(tables.folder(), table, tables.rules());
            return Err(file.damaged("it has fewer positions than its summary counts"));
        }
        rng.shuffle(&mut picked);
        Ok(picked)
    }

    /// Visits every placement that meets a query, mirror images too.
    fn scan(
        &self,
        query: &Query,
        Means { generator, tables, bytes }: Means<'_>,
        mut visit: impl FnMut(Drawn) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        let mut images = Vec::new();
        query.list_beside(bytes, self.order.material(), generator, tables, |positions| {
            positions.iter().try_for_each(|position| {
                let (key, turn) = (self.order.key(position, false), position.turn());
                // Reading the key back from the board puts like men in order.
                let image = |symmetry: Symmetry| {
                    self.order.key(&self.position((symmetry.bytes(key), turn)), false)
                };
                images.clear();
                images.extend(Symmetry::group(self.order.has_pawns()).map(image));
                images.sort_unstable();
                images.dedup();
                images.iter().try_for_each(|&key| visit((key, turn)))
            })
        })
    }
}

/// How many placements have the results and distances of a query.
fn count_by_value(side: &SideStats, query: &Query) -> u64 {
    let totals = [side.loss, side.blessed_loss, side.draw, side.cursed_win, side.win];
    let count = |wdl: Wdl| {
        let at_distances = |range: &std::ops::RangeInclusive<u32>| {
            let is_counted =
                |dtz: i32| Value::from_dtz(dtz).wdl == wdl && range.contains(&dtz.unsigned_abs());
            let counted = side.distances.iter().filter(|&&(dtz, _)| is_counted(dtz));
            counted.map(|&(_, count)| count).sum::<u64>()
        };
        let at_zero = totals[wdl.index()] - at_distances(&ANY_DISTANCE);
        at_distances(&query.dtz) + if query.dtz.contains(&0) { at_zero } else { 0 }
    };
    Wdl::ALL.into_iter().filter(|wdl| query.results.contains(wdl)).map(count).sum()
}
