//! Retrograde iteration. Ply by ply, a position that the lookahead has left open is
//!
//! - won if some piece move reaches a position that is lost, and
//! - lost if it is endangered, and no piece move reaches a position that is not won.
//!
//! What is open when a ply finds nothing is drawn. One side's wins and the other's losses follow
//! only from each other, so an [`Iteration`] finds those of one winner. Past the limit of the clock
//! the same loop finds cursed wins and blessed losses.

use std::borrow::Borrow;
use std::io;

use antitb_rules::{CLOCK_LIMIT, Color, Value};
use antitb_support::kernel;
use antitb_tables::index::{LocalRow, Rows};
use antitb_tables::planes::{Packed, Region, Row, Targets, Word, WordSet, Workers, Workspace};

use crate::frontier::{DirtyWords, WordSets};
use crate::histogram::{Bin, Histogram};
use crate::sets::{Set, Sets};

/// The lookahead has found all losses up to this ply, and all wins but those by a move into them.
pub(crate) const FIRST_PLY: u16 = 2;
pub(crate) const FIRST_CURSED_PLY: u16 = CLOCK_LIMIT as u16 + 1;
/// A threat is a ply longer than the capture that follows.
const CURSED_THREAT_PLY: u16 = FIRST_CURSED_PLY + 1;

/// Up to so many words of a row are copied singly, and more as a whole row.
const SPARSE: usize = 8;

/// A plane, with the words of each row that can matter.
struct Marked<'a> {
    rows: &'a mut [Row],
    words: WordSets,
}

impl Targets for Marked<'_> {
    #[inline(always)]
    fn words(&self, row: LocalRow) -> WordSet {
        self.words.get(row)
    }

    #[inline(always)]
    fn word(&self, row: LocalRow, i: Word) -> u64 {
        self.rows[row][i]
    }

    #[inline(always)]
    fn row(&self, row: LocalRow) -> impl Borrow<Row> {
        &self.rows[row]
    }
}

/// A stage of a slice, cut into chunks.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub(crate) region: Region<'a>,
    pub(crate) chunks: &'a [Rows],
    pub(crate) sets: &'a Sets<'a>,
    pub(crate) workers: Workers,
}

/// The search for the wins of one side and the losses of the other.
pub(crate) struct Iteration<'a> {
    field: Field<'a>,
    winner: Color,
    /// The winner's open positions, and the loser's endangered ones.
    unwon: Marked<'a>,
    endangered: Marked<'a>,
    /// The loser's losses. Only the words that the last ply changed can matter.
    lost: Marked<'a>,
    /// The predecessors of the last ply's losses, and of its wins.
    may_win: DirtyWords,
    may_lose: DirtyWords,
}

impl<'a> Iteration<'a> {
    /// Takes the open positions out of the sets.
    pub(crate) fn new(
        field: Field<'a>,
        winner: Color,
        space: &'a mut Workspace,
    ) -> io::Result<Self> {
        let Field { region, workers, .. } = field;
        let marked = |rows| Marked { rows, words: WordSets::new(&region, WordSet::EMPTY) };
        let [mut unwon, mut endangered, mut lost] = space.planes(region.rows.count()).map(marked);
        for plane in [&mut unwon, &mut endangered, &mut lost] {
            workers.map_parts(field.chunks, [plane.rows], |_, _, [rows]| rows.fill(Row::EMPTY));
        }
        field.add(&mut unwon, winner, Set::Unwon, None)?;
        field.add(&mut endangered, !winner, Set::Endangered, None)?;
        let [may_win, may_lose] = [WordSet::EMPTY, WordSet::ALL]
            .map(|words| DirtyWords::new(&region, words, workers.parallel));
        Ok(Iteration { field, winner, unwon, endangered, lost, may_win, may_lose })
    }

    /// Decides and counts the positions of distance `ply`, and gives the next ply that can find any.
    pub(crate) fn step(&mut self, ply: u16, histogram: &mut Histogram) -> io::Result<Option<u16>> {
        let (field, winner) = (self.field, self.winner);
        if ply == FIRST_CURSED_PLY {
            field.pack(&self.unwon, winner, Set::UnwonInTime)?;
        }
        if ply >= FIRST_CURSED_PLY {
            field.add(
                &mut self.endangered,
                !winner,
                Set::EndangeredFrom(ply),
                Some(&self.may_lose),
            )?;
        }
        // Both follow from earlier plies alone. New wins would change what is lost, so they wait.
        let mut bins = if ply > FIRST_PLY { self.find_losses(ply)? } else { Vec::new() };
        self.enter_losses(ply - 1)?;
        bins.extend(self.find_wins(ply)?);
        let has_found = bins.iter().any(|bin| bin.count > 0);
        histogram.extend(bins);

        let has_cursed = || {
            let has = |ply| {
                field.sets.has(field.chunks, winner, Set::WonBy(ply))
                    || field.sets.has(field.chunks, !winner, Set::EndangeredFrom(ply))
            };
            has(FIRST_CURSED_PLY) || has(CURSED_THREAT_PLY)
        };
        if has_found || ply == FIRST_PLY || ply == FIRST_CURSED_PLY {
            return Ok(Some(ply + 1));
        }
        Ok((ply < FIRST_CURSED_PLY && has_cursed()).then_some(FIRST_CURSED_PLY))
    }

    /// Puts the winner's open positions back into the sets.
    pub(crate) fn keep_unwon(&self) -> io::Result<()> {
        self.field.pack(&self.unwon, self.winner, Set::Unwon)
    }

    /// The same for the loser, so that a new iteration can go on from here.
    pub(crate) fn keep_endangered(&self) -> io::Result<()> {
        self.field.pack(&self.endangered, !self.winner, Set::Endangered)
    }

    /// Moves to the losses the endangered positions that have no move to an open one.
    fn find_losses(&mut self, ply: u16) -> io::Result<Vec<Bin>> {
        let (Field { region, chunks, sets, workers }, loser) = (self.field, !self.winner);
        let (open, escapes) = (&self.endangered.words, &self.unwon);
        let bins = workers.map_parts(chunks, [self.endangered.rows], |chunk, _, [endangered]| {
            let mut bin = Bin::new(loser, Value::from_dtz(-i32::from(ply)));
            let (mut found, mut lost) = (Packed::default(), Row::EMPTY);
            kernel!(region.simd, find_losses, || for (in_table, endangered) in
                chunk.iter().zip(endangered)
            {
                let row = region.rows.local(in_table);
                let dirty = self.may_lose.take(row) & open.get(row);
                if dirty.is_empty() {
                    continue;
                }
                copy_words(&mut lost, endangered, dirty);
                let words = region.remove_reaching(row, loser, escapes, &mut lost, dirty);
                if !words.is_empty() {
                    open.set(row, open.get(row) & !take_out(endangered, &lost, words));
                    found.push_words(row, &lost, words);
                    bin.add_words(region.layout, in_table, &lost, words);
                }
            });
            sets.put(chunk, loser, Set::Lost(ply), found).map(|()| bin)
        });
        bins.into_iter().collect()
    }

    /// Makes the losses of a ply the targets, and marks their predecessors.
    fn enter_losses(&mut self, ply: u16) -> io::Result<()> {
        let (Field { region, chunks, sets, workers }, changed) = (self.field, &self.lost.words);
        let results = workers.map_parts(chunks, [self.lost.rows], |chunk, _, [lost]| {
            chunk.iter().for_each(|row| changed.set(region.rows.local(row), WordSet::EMPTY));
            let Some(losses) = sets.get(chunk, !self.winner, Set::Lost(ply))? else {
                return Ok(());
            };
            kernel!(region.simd, enter_losses, || for (row, found) in losses.rows() {
                let lost = &mut lost[chunk.local(region.table_row(row))];
                found.iter().for_each(|(i, bits)| lost[i] = bits);
                changed.set(row, found.words);
                self.may_win.mark_predecessors(&region, row, found.words, self.winner);
            });
            Ok(())
        });
        results.into_iter().collect()
    }

    /// Closes the open positions that have a move into the losses, or that a zeroing move wins now.
    fn find_wins(&mut self, ply: u16) -> io::Result<Vec<Bin>> {
        let (Field { region, chunks, sets, workers }, winner) = (self.field, self.winner);
        let (open, losses) = (&self.unwon.words, &self.lost);
        let bins = workers.map_parts(chunks, [self.unwon.rows], |chunk, _, [unwon]| {
            let mut bin = Bin::new(winner, Value::from_dtz(ply.into()));
            let by_zeroing = if ply >= FIRST_CURSED_PLY {
                sets.get(chunk, winner, Set::WonBy(ply))?
            } else {
                None
            };
            let mut by_zeroing = by_zeroing.as_deref().map(Packed::rows).unwrap_or_default();
            let mut found = Row::EMPTY;
            kernel!(region.simd, find_wins, || for (in_table, unwon) in chunk.iter().zip(unwon) {
                let row = region.rows.local(in_table);
                let (dirty, by_zeroing) = (self.may_win.take(row), by_zeroing.row(row));
                let dirty = (dirty | by_zeroing.words) & open.get(row);
                if dirty.is_empty() {
                    continue;
                }
                copy_words(&mut found, unwon, dirty);
                region.remove_reaching(row, winner, losses, &mut found, dirty);
                by_zeroing.iter().for_each(|(i, bits)| found[i] &= !bits);
                let words = complement(&mut found, unwon, dirty);
                if !words.is_empty() {
                    open.set(row, open.get(row) & !take_out(unwon, &found, words));
                    bin.add_words(region.layout, in_table, &found, words);
                    self.may_lose.mark_predecessors(&region, row, words, !winner);
                }
            });
            Ok(bin)
        });
        bins.into_iter().collect()
    }
}

impl Field<'_> {
    /// Moves a set into a plane, and marks its words as `dirty`.
    fn add(
        &self,
        plane: &mut Marked<'_>,
        turn: Color,
        set: Set,
        dirty: Option<&DirtyWords>,
    ) -> io::Result<()> {
        let (region, words) = (self.region, &plane.words);
        let results = self.workers.map_parts(self.chunks, [plane.rows], |chunk, _, [rows]| {
            let Some(positions) = self.sets.take(chunk, turn, set)? else { return Ok(()) };
            kernel!(region.simd, unpack_set, || for (row, added) in positions.rows() {
                let out = &mut rows[chunk.local(region.table_row(row))];
                added.iter().for_each(|(i, bits)| out[i] |= bits);
                words.set(row, words.get(row) | added.words);
                dirty.inspect(|dirty| dirty.mark(row, added.words));
            });
            Ok(())
        });
        results.into_iter().collect()
    }

    fn pack(&self, plane: &Marked<'_>, turn: Color, set: Set) -> io::Result<()> {
        let results = self.workers.map(self.chunks.to_vec(), |chunk| {
            let mut packed = Packed::default();
            kernel!(self.region.simd, pack_set, || for row in chunk.iter() {
                let row = self.region.rows.local(row);
                packed.push_words(row, &plane.rows[row], plane.words.get(row));
            });
            self.sets.put(chunk, turn, set, packed)
        });
        results.into_iter().collect()
    }
}

/// Copies at least these words.
#[inline(always)]
fn copy_words(to: &mut Row, from: &Row, words: WordSet) {
    if words.len() > SPARSE {
        to.update(|i, _| from[i]);
    } else {
        words.iter().for_each(|i| to[i] = from[i]);
    }
}

/// Turns some words of `part` into the rest of `whole`, and gives those that are then not empty.
#[inline(always)]
fn complement(part: &mut Row, whole: &Row, words: WordSet) -> WordSet {
    if words.len() > SPARSE {
        part.update(|i, bits| bits ^ whole[i]);
        return part.nonempty_words() & words;
    }
    words.filter(|i| {
        part[i] ^= whole[i];
        part[i] != 0
    })
}

/// Takes some words of `part` out of `whole`, and gives those that are then empty.
#[inline(always)]
fn take_out(whole: &mut Row, part: &Row, words: WordSet) -> WordSet {
    words.filter(|i| {
        whole[i] &= !part[i];
        whole[i] == 0
    })
}
