//! Retrograde iteration. Ply by ply, a position that the lookahead has left open is
//!
//! - won if some piece move reaches a position that is lost, and
//! - lost if it is endangered, and no piece move reaches a position that is not won.
//!
//! What is open when a ply finds nothing is drawn. One side's wins and the other's losses follow
//! only from each other, so an [`Iteration`] finds those of one winner. Past the limit of the clock
//! the same loop finds cursed wins and blessed losses.
//!
//! For the depth to win nothing is decided beforehand. Captures and pawn moves enter at any ply, and
//! positions with a capture take part as targets.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::io;

use antitb_rules::{CLOCK_LIMIT, Color, Value};
use antitb_support::kernel;
use antitb_tables::index::LocalRow;
use antitb_tables::planes::{Packed, Row, Targets, Word, WordSet};

use super::frontier::{DirtyWords, WordSets};
use super::sets::{ByPly, SetId};
use super::stage::{SliceSpace, Stage};
use crate::counting::histogram::{Bin, Histogram};
use crate::metric::Metric;

/// The lookahead has found all losses up to this ply, and all wins but those by a move into them.
const FIRST_PLY: u16 = 2;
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

    #[inline(always)]
    fn prefetch(&self, row: LocalRow) {
        self.rows.prefetch(row);
    }

    #[inline(always)]
    fn prefetch_word(&self, row: LocalRow, i: Word) {
        self.rows.prefetch_word(row, i);
    }
}

/// The search for the wins of one side and the losses of the other.
pub(crate) struct Iteration<'a> {
    stage: Stage<'a>,
    winner: Color,
    /// The winner's open positions, and the loser's endangered ones.
    unwon: Marked<'a>,
    endangered: Marked<'a>,
    /// The loser's losses. Only the words that the last ply changed can matter.
    lost: Marked<'a>,
    /// The predecessors of the last ply's losses, and of its wins.
    may_win: DirtyWords,
    may_lose: DirtyWords,
    /// Whether each ply's wins go into the sets, as its losses do.
    keeps_wins: bool,
    /// Only for the depth to win.
    entering: Option<Entering<'a>>,
}

/// What captures and pawn moves are yet to decide.
struct Entering<'a> {
    /// The plies at which they decide anything.
    plies: BTreeSet<u16>,
    /// The winner's positions with a capture that are not yet won.
    forced: Marked<'a>,
}

impl Metric {
    /// The ply with which an iteration begins.
    pub(crate) fn first_ply(self) -> u16 {
        if self == Metric::Dtz { FIRST_PLY } else { 0 }
    }
}

impl<'a> Iteration<'a> {
    /// Takes the open positions out of the sets.
    pub(crate) fn new(
        stage: Stage<'a>,
        winner: Color,
        (metric, keeps_wins): (Metric, bool),
        space: &'a mut SliceSpace,
    ) -> io::Result<Self> {
        let Stage { region, chunks, sets, workers, .. } = stage;
        let cleared = |rows: &'a mut [Row]| {
            workers.map_parts(chunks, [&mut *rows], |_, _, [rows]| rows.fill(Row::EMPTY));
            Marked { rows, words: WordSets::new(&region, WordSet::EMPTY) }
        };
        let [mut unwon, mut endangered, lost] =
            space.planes.planes(region.rows.count()).map(cleared);
        stage.add(&mut unwon, winner, SetId::Unwon, None)?;
        stage.add(&mut endangered, !winner, SetId::Endangered, None)?;
        let mut entering = None;
        if metric == Metric::Dtw {
            let mut forced = cleared(space.forced.reuse(region.rows.count()));
            stage.add(&mut forced, winner, SetId::Forced, None)?;
            let entries: [(Color, ByPly); 4] = [
                (winner, SetId::WonBy),
                (winner, SetId::ForcedWin),
                (!winner, SetId::EndangeredFrom),
                (!winner, SetId::ForcedLoss),
            ];
            let plies = |&chunk| {
                entries.into_iter().flat_map(move |(turn, set)| sets.plies(chunk, turn, set))
            };
            entering = Some(Entering { plies: chunks.iter().flat_map(plies).collect(), forced });
        }
        let [may_win, may_lose] = [WordSet::EMPTY, WordSet::ALL]
            .map(|words| DirtyWords::new(&region, words, workers.parallel));
        Ok(Iteration {
            stage,
            winner,
            unwon,
            endangered,
            lost,
            may_win,
            may_lose,
            keeps_wins,
            entering,
        })
    }

    /// Decides and counts the positions of distance `ply`, and gives the next ply that can find any.
    pub(crate) fn step(&mut self, ply: u16, histogram: &mut Histogram) -> io::Result<Option<u16>> {
        let (stage, winner) = (self.stage, self.winner);
        let (is_dtz, is_entry) = match &self.entering {
            None => (true, ply >= FIRST_CURSED_PLY),
            Some(entering) => (false, entering.plies.contains(&ply)),
        };
        if is_dtz && ply == FIRST_CURSED_PLY {
            stage.pack(&self.unwon, winner, SetId::UnwonInTime)?;
        }
        if is_entry {
            let dirty = Some(&self.may_lose);
            stage.add(&mut self.endangered, !winner, SetId::EndangeredFrom(ply), dirty)?;
        }
        // Both follow from earlier plies alone. New wins would change what is lost, so they wait.
        let mut bins = if is_dtz && ply == FIRST_PLY { Vec::new() } else { self.find_losses(ply)? };
        if let Some(before) = ply.checked_sub(1) {
            self.enter_losses(before)?;
        }
        bins.extend(self.find_wins(ply, is_entry)?);
        if is_entry {
            self.close_forced(ply)?;
        }
        let has_found = bins.iter().any(|bin| bin.count > 0);
        histogram.extend(bins);

        if let Some(Entering { plies, .. }) = &self.entering {
            return Ok(if has_found || is_entry {
                Some(ply + 1)
            } else {
                plies.range(ply..).next().copied()
            });
        }
        let has_cursed = || {
            let has = |ply| {
                stage.sets.has(stage.chunks, winner, SetId::WonBy(ply))
                    || stage.sets.has(stage.chunks, !winner, SetId::EndangeredFrom(ply))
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
        self.stage.pack(&self.unwon, self.winner, SetId::Unwon)
    }

    /// The same for all else that is open, so that a new iteration can go on from here.
    pub(crate) fn keep_the_rest(&self) -> io::Result<()> {
        if let Some(Entering { forced, .. }) = &self.entering {
            self.stage.pack(forced, self.winner, SetId::Forced)?;
        }
        self.stage.pack(&self.endangered, !self.winner, SetId::Endangered)
    }

    /// Moves to the losses the endangered positions that have no move to an open one.
    fn find_losses(&mut self, ply: u16) -> io::Result<Vec<Bin>> {
        let (Stage { region, chunks, sets, workers, .. }, loser) = (self.stage, !self.winner);
        let (open, escapes) = (&self.endangered.words, &self.unwon);
        let bins = workers.map_parts(chunks, [self.endangered.rows], |chunk, _, [endangered]| {
            let mut bin = Bin::new(loser, Value::from_dtz(-i32::from(ply)));
            let (mut found, mut lost) = (Packed::default(), Row::EMPTY);
            kernel!(region.simd, find_losses, || self.may_lose.take_each(
                (&region, chunk),
                (open, endangered),
                #[inline(always)]
                |in_table, dirty, endangered| {
                    let row = region.rows.local(in_table);
                    copy_words(&mut lost, endangered, dirty);
                    let mut words = region.remove_reaching(row, loser, escapes, &mut lost, dirty);
                    if let Some(Entering { forced, .. }) = &self.entering {
                        words = region.remove_reaching(row, loser, forced, &mut lost, words);
                    }
                    if !words.is_empty() {
                        open.set(row, open.get(row) & !take_out(endangered, &lost, words));
                        found.push_words(row, &lost, words);
                        bin.add_words(region.layout, in_table, &lost, words);
                    }
                }
            ));
            sets.put(chunk, loser, SetId::Lost(ply), found).map(|()| bin)
        });
        bins.into_iter().collect()
    }

    /// Makes the losses of a ply the targets, and marks their predecessors.
    fn enter_losses(&mut self, ply: u16) -> io::Result<()> {
        let (Stage { region, chunks, sets, workers, .. }, changed) = (self.stage, &self.lost.words);
        let results = workers.map_parts(chunks, [self.lost.rows], |chunk, _, [lost]| {
            chunk.iter().for_each(|row| changed.set(region.rows.local(row), WordSet::EMPTY));
            let both = [SetId::Lost(ply), SetId::ForcedLoss(ply)];
            for &set in &both[..1 + usize::from(self.entering.is_some())] {
                let Some(losses) = sets.get(chunk, !self.winner, set)? else { continue };
                kernel!(region.simd, enter_losses, || for (row, found) in losses.rows() {
                    let lost = &mut lost[chunk.local(region.table_row(row))];
                    // Earlier losses no longer matter, so a word need not be read first.
                    let same_ply = changed.get(row);
                    found.iter().for_each(|(i, bits)| {
                        lost[i] = if same_ply.is_empty() { bits } else { lost[i] | bits };
                    });
                    changed.set(row, same_ply | found.words);
                    self.may_win.mark_predecessors(&region, row, found.words, self.winner);
                });
            }
            Ok(())
        });
        results.into_iter().collect()
    }

    /// Closes the open positions that have a move into the losses, or that a zeroing move wins now.
    fn find_wins(&mut self, ply: u16, is_entry: bool) -> io::Result<Vec<Bin>> {
        let (Stage { region, chunks, sets, workers, .. }, winner) = (self.stage, self.winner);
        let (open, losses) = (&self.unwon.words, &self.lost);
        let bins = workers.map_parts(chunks, [self.unwon.rows], |chunk, _, [unwon]| {
            let mut bin = Bin::new(winner, Value::from_dtz(ply.into()));
            let by_zeroing =
                if is_entry { sets.get(chunk, winner, SetId::WonBy(ply))? } else { None };
            let by_zeroing = by_zeroing.unwrap_or_default();
            by_zeroing.rows().for_each(|(row, won)| self.may_win.mark(row, won.words));
            let (mut by_zeroing, mut found, mut kept) =
                (by_zeroing.rows(), Row::EMPTY, Packed::default());
            kernel!(region.simd, find_wins, || self.may_win.take_each(
                (&region, chunk),
                (open, unwon),
                #[inline(always)]
                |in_table, dirty, unwon| {
                    let row = region.rows.local(in_table);
                    copy_words(&mut found, unwon, dirty);
                    region.remove_reaching(row, winner, losses, &mut found, dirty);
                    by_zeroing.skip_to(row).iter().for_each(|(i, bits)| found[i] &= !bits);
                    let words = complement(&mut found, unwon, dirty);
                    if !words.is_empty() {
                        open.set(row, open.get(row) & !take_out(unwon, &found, words));
                        bin.add_words(region.layout, in_table, &found, words);
                        self.may_lose.mark_predecessors(&region, row, words, !winner);
                        if self.keeps_wins {
                            kept.push_words(row, &found, words);
                        }
                    }
                }
            ));
            if !kept.is_empty() {
                sets.put(chunk, winner, SetId::Won(ply), kept)?;
            }
            Ok(bin)
        });
        bins.into_iter().collect()
    }

    /// Closes the positions whose captures win now.
    fn close_forced(&mut self, ply: u16) -> io::Result<()> {
        let (Stage { region, chunks, sets, workers, .. }, winner) = (self.stage, self.winner);
        let Some(Entering { forced: Marked { rows, words: open }, .. }) = &mut self.entering else {
            return Ok(());
        };
        let results = workers.map_parts(chunks, [rows], |chunk, _, [forced]| {
            let Some(wins) = sets.get(chunk, winner, SetId::ForcedWin(ply))? else { return Ok(()) };
            kernel!(region.simd, close_forced, || for (row, won) in wins.rows() {
                let forced = &mut forced[chunk.local(region.table_row(row))];
                won.iter().for_each(|(i, bits)| forced[i] &= !bits);
                open.set(row, open.get(row) & !won.words.filter(|i| forced[i] == 0));
                self.may_lose.mark_predecessors(&region, row, won.words, !winner);
            });
            Ok(())
        });
        results.into_iter().collect()
    }
}

impl Stage<'_> {
    /// Moves a set into a plane, and marks its words as `dirty`.
    fn add(
        &self,
        plane: &mut Marked<'_>,
        turn: Color,
        set: SetId,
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

    fn pack(&self, plane: &Marked<'_>, turn: Color, set: SetId) -> io::Result<()> {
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
