//! Lists the positions of a table that meet some conditions.
//!
//! A scan picks out, a row at a time, those that may. The prober then has the last word on each.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::Path;
use std::sync::Mutex;

use antitb_rules::{Color, Material, Position, Rules, Value, Wdl};
use antitb_tables::format::Kind;
use antitb_tables::index::{Layout, Order};
use antitb_tables::planes::masks::keep_representatives;
use antitb_tables::planes::{Half, Row};
use antitb_tables::{Error, Tablebase};
use rayon::prelude::*;

use crate::counting::zugzwangs::neither_wins_and_one_loses;
use crate::planning::plan::Generator;
use crate::scan::{ScannedRow, ScannedSide, Scanner};
use crate::scratch::lock;

/// So many positions are probed together, which takes some milliseconds.
pub(super) const BATCH: usize = 4096;
/// The prober's memory: about the files of a five-man table, and the four-man ones that it leads to.
const PROBER_BYTES: usize = 64 << 20;
pub(super) const ANY_DISTANCE: RangeInclusive<u32> = 0..=u32::MAX;

/// What a position at clock 0 must be like. By default any will do.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// The side to move. Without one, a table with equal sides lists only White's positions.
    pub turn: Option<Color>,
    /// The results to choose from.
    pub results: Vec<Wdl>,
    /// The distance, without its sign.
    pub dtz: RangeInclusive<u32>,
    /// Whether each side must rather pass, with no capture at hand.
    pub is_zugzwang: bool,
    /// Whether just one of several moves must keep the result.
    pub has_only_move: bool,
}

impl Default for Query {
    fn default() -> Query {
        let (results, dtz) = (Wdl::ALL.into(), ANY_DISTANCE);
        Query { turn: None, results, dtz, is_zugzwang: false, has_only_move: false }
    }
}

impl Query {
    /// Opens tables within the memory that a query counts for them.
    pub fn tables(folder: &Path, rules: Rules) -> Tablebase {
        Tablebase::open(folder, rules).within(PROBER_BYTES)
    }

    /// Hands `found` some positions of `material` at a time until it breaks, one of each symmetry class
    /// and always in the same order. `generator` must have the folder of the [`Query::tables`]. The work
    /// runs on the current rayon pool.
    pub fn list(
        &self,
        material: Material,
        generator: &Generator,
        tables: &Tablebase,
        found: impl FnMut(Vec<Position>) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        self.list_beside(PROBER_BYTES, material, generator, tables, found)
    }

    /// The same, with so many bytes of the generator's memory in use for the prober and the caller.
    pub(super) fn list_beside(
        &self,
        bytes: usize,
        material: Material,
        generator: &Generator,
        tables: &Tablebase,
        found: impl FnMut(Vec<Position>) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        // This also refuses what is no table.
        tables.check_kinds(material, &[])?;
        let scanner = Scanner::new(generator, &[material.table()], 1, |_| bytes as u64)?;
        tables.check_kinds(material, &Kind::USUAL)?;
        let (table, layout) = (material.table(), &Layout::new(Order::of(material.table())));
        let (turns, swapped) = match self.turn.map(|turn| Half::of(material, turn)) {
            Some((half, swapped)) => (vec![half.turn], swapped),
            None => (Half::turns(table).to_vec(), table != material),
        };
        // How the last batch ended stands beside the next.
        let state = Mutex::new((Vec::new(), found, Ok(ControlFlow::Continue(()))));
        let hand_over = |least: usize| {
            let (batch, found, ending) = &mut *lock(&state);
            if batch.len() >= least && matches!(ending, Ok(ControlFlow::Continue(()))) {
                *ending = self.confirmed(tables, std::mem::take(batch)).map(found);
            }
            ending.clone().unwrap_or(ControlFlow::Break(()))
        };
        scanner.run(layout, true, &|row| {
            for &turn in &turns {
                let (mut candidates, batch) = (self.candidates(row, turn), &mut lock(&state).0);
                keep_representatives(layout, row.row, &mut candidates);
                candidates.for_each(|key| {
                    let position = layout.order().position(layout.key(row.row) | key, turn);
                    batch.push(if swapped { position.with_colors_swapped() } else { position });
                });
            }
            hand_over(if row.ends_chunk { 1 } else { BATCH })
        })?;
        lock(&state).2.clone().map(drop)
    }

    fn candidates(&self, row: &ScannedRow<'_>, turn: Color) -> Row {
        let ScannedSide { values, distances, .. } = &row.sides[turn as usize];
        let (mut found, mut too_near_or_far) = (Row::EMPTY, Row::EMPTY);
        let mut in_range = Row::EMPTY;
        for &(dtz, positions) in distances {
            let is_in_range = self.dtz.contains(&dtz.unsigned_abs());
            let set = if is_in_range { &mut in_range } else { &mut too_near_or_far };
            positions.iter().for_each(|(i, bits)| set[i] |= bits);
        }
        for &result in &self.results {
            let positions = values.exactly(result);
            // Where the scan gives no distance, it is at most that of a threat.
            let zeroing = result.zeroing_dtz().unsigned_abs();
            let mut unlisted = if zeroing <= 1 { 0..=2 * zeroing } else { zeroing..=zeroing };
            let may_be_unlisted = unlisted.any(|dtz| self.dtz.contains(&dtz));
            found |= &if may_be_unlisted {
                positions.without(&too_near_or_far)
            } else {
                positions.and(&in_range)
            };
        }
        if self.is_zugzwang {
            let [white, black] = &row.sides;
            found &= &neither_wins_and_one_loses([&white.values, &black.values])
                .and(&white.quiet)
                .and(&black.quiet);
        }
        found.and(&row.positions)
    }

    fn confirmed(&self, tables: &Tablebase, batch: Vec<Position>) -> Result<Vec<Position>, Error> {
        let check = |position| {
            self.candidate_is_met(tables, &position).map(|is| is.then_some(position)).transpose()
        };
        batch.into_par_iter().filter_map(check).collect()
    }

    /// Whether a position meets every condition but that of the side to move.
    pub(super) fn is_met(&self, tables: &Tablebase, position: &Position) -> Result<bool, Error> {
        let takes_any_result = Wdl::ALL.iter().all(|wdl| self.results.contains(wdl));
        Ok((!self.is_zugzwang || is_zugzwang(tables, position)?)
            && (takes_any_result || self.results.contains(&tables.wdl(position)?))
            && self.candidate_is_met(tables, position)?)
    }

    /// The conditions that a scan leaves open.
    fn candidate_is_met(&self, tables: &Tablebase, position: &Position) -> Result<bool, Error> {
        if self.has_only_move && !has_only_move(tables, position)? {
            return Ok(false);
        }
        let is_in_range = |value: Value| self.dtz.contains(&value.dtz.unsigned_abs());
        Ok(self.dtz == ANY_DISTANCE || is_in_range(tables.value(position)?))
    }
}

fn is_zugzwang(tables: &Tablebase, position: &Position) -> Result<bool, Error> {
    let passed = Position::new(position.bitboards(), !position.turn(), None, 0);
    let passed = passed.expect("either side may be to move");
    if position.has_capture() || passed.has_capture() {
        return Ok(false);
    }
    let results = [tables.wdl(position)?, tables.wdl(&passed)?];
    Ok(results.contains(&Wdl::Loss) && !results.contains(&Wdl::Win))
}

fn has_only_move(tables: &Tablebase, position: &Position) -> Result<bool, Error> {
    let (result, moves, mut keeping) = (tables.wdl(position)?, position.legal_moves(), 0);
    for next in moves.iter().map(|&m| position.after(m)) {
        // Only a move's own ply can carry a win past the clock, so most need no distance.
        let left = tables.wdl(&next)?;
        let may_keep = left == -result || left as i8 == -2 * result as i8;
        keeping += usize::from(may_keep && tables.category(&next)? == -result);
        if keeping > 1 {
            break;
        }
    }
    Ok(keeping == 1 && moves.len() > 1)
}
