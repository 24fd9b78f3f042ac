//! Retrograde iteration. Ply by ply, an undecided position is
//!
//! - won if some piece move reaches a position that is lost, and
//! - lost if no piece move reaches a position that is not won, and no pawn move does better.
//!
//! What is undecided when a ply finds nothing is drawn. One side's wins and the other's losses
//! follow only from each other, so an [`Iteration`] finds those of one winner.

use antitb_rules::{CLOCK_LIMIT, Color, Value};
use antitb_support::kernel;
use antitb_tables::index::LocalRow;
use antitb_tables::planes::{Level, Region, Row, Targets, WordSet, Workers};

use crate::frontier::{DirtyWords, OpenWords};
use crate::histogram::Bin;
use crate::side_to_move::{Loss, SideToMove, USUAL_LOSS};

/// The search for the wins of one side and the losses of the other.
pub(crate) struct Iteration<'a, 'b> {
    region: Region<'a>,
    workers: Workers,
    winner: &'a mut SideToMove<'b>,
    loser: &'a mut SideToMove<'b>,
    /// The predecessors of the last ply's losses, and of this ply's.
    may_win: DirtyWords,
    may_win_next: DirtyWords,
    /// The predecessors of the last ply's wins.
    may_lose: DirtyWords,
    open_to_win: OpenWords,
    open_to_lose: OpenWords,
    /// By row, the words that the last ply lost. Before the first ply, any may be new.
    just_lost: Option<Vec<WordSet>>,
}

/// Which positions a ply takes as won and lost.
#[derive(Clone, Copy)]
pub(crate) enum Known<'a> {
    /// Only the games that are over: where the winner has won, and where the loser has not lost.
    GameOver { won: &'a [Row], not_lost: Option<&'a [Row]> },
    /// Those decided within the fifty-move rule.
    InTime,
    /// Also the cursed wins and blessed losses.
    Eventually,
}

impl<'a, 'b> Iteration<'a, 'b> {
    pub(crate) fn new(
        region: Region<'a>,
        workers: Workers,
        winner: &'a mut SideToMove<'b>,
        loser: &'a mut SideToMove<'b>,
    ) -> Self {
        let dirty = |words| DirtyWords::new(&region, words, workers.parallel);
        Iteration {
            region,
            workers,
            winner,
            loser,
            may_win: dirty(WordSet::ALL),
            may_win_next: dirty(WordSet::EMPTY),
            may_lose: dirty(WordSet::ALL),
            open_to_win: OpenWords::all(&region),
            open_to_lose: OpenWords::all(&region),
            just_lost: None,
        }
    }

    /// Decides the positions of distance `ply`, counts them in `bins`, and says whether there were
    /// any.
    pub(crate) fn step(&mut self, ply: u16, known: Known<'_>, bins: &mut Vec<Bin>) -> bool {
        let before = bins.len();
        // Wins and losses must both follow from earlier plies alone, so the losses wait.
        let lost = self.find_losses(ply, known, bins);
        self.find_and_enter_wins(ply, known, bins);
        self.enter_losses(ply, lost.into_iter().flatten());
        std::mem::swap(&mut self.may_win, &mut self.may_win_next);
        bins.len() > before
    }

    /// Finds the positions with no move that escapes the winner's wins. Appends them to the loser's
    /// records, and returns their rows and words.
    fn find_losses(
        &mut self,
        ply: u16,
        known: Known<'_>,
        bins: &mut Vec<Bin>,
    ) -> Vec<Vec<(LocalRow, WordSet)>> {
        let records = std::mem::take(&mut self.loser.losses);
        let (region, loser, winner) = (self.region, &*self.loser, self.winner.color);
        let escapes = Targets::outside(known.won(self.winner));
        let [not_lost, won] = levels(ply).map(|level| loser.side.values.at_least(level));
        let saved_by_pawn = loser.pushes.as_ref().map_or(won, |best| best.at_least(levels(ply)[0]));
        let (excluded, open) = (loser.excluded(), &self.open_to_lose);
        let (may_lose, may_win) = (&self.may_lose, &self.may_win_next);

        let chunks = self.workers.map_chunks(records, |chunk| {
            let mut bin = Bin::new(loser.color, Value::from_dtz(-i32::from(ply)));
            let mut changed = Vec::new();
            kernel!(region.simd, find_losses, || {
                for (row, records) in chunk {
                    let dirty = may_lose.take(row) & open.get(row);
                    if dirty.is_empty() {
                        continue;
                    }
                    let (not_lost, won) = (&not_lost[row], &won[row]);
                    let (excluded, saved) = (&excluded[row], &saved_by_pawn[row]);
                    let undecided = |i| not_lost[i] & !(won[i] | excluded[i] | saved[i]);
                    let (mut lost, words) = open.positions(row, dirty, undecided);
                    let words =
                        region.remove_reaching(row, loser.color, &escapes, &mut lost, words);
                    if !words.is_empty() {
                        records.extend(words.iter().map(|i| Loss::new(i, lost[i], ply)));
                        bin.add(region.layout, region.table_row(row), &lost, words);
                        may_win.mark_predecessors(&region, row, words, winner);
                        changed.push((row, words));
                    }
                }
            });
            (bin, changed)
        });

        self.loser.losses = records;
        bins.extend(chunks.iter().map(|chunk| chunk.0).filter(|bin| bin.count > 0));
        chunks.into_iter().map(|chunk| chunk.1).collect()
    }

    /// Finds the positions with a move into the loser's losses, and marks them won.
    fn find_and_enter_wins(&mut self, ply: u16, known: Known<'_>, bins: &mut Vec<Bin>) {
        let Some(not_lost) = known.not_lost(self.loser) else { return };
        let losses = Targets::outside(not_lost).only_in(self.just_lost.as_deref());
        let [low, high] = levels(ply);
        let mut won = std::mem::take(self.winner.side.values.at_least_mut(high));
        let (region, winner, loser) = (self.region, &*self.winner, self.loser.color);
        let (not_lost, excluded) = (winner.side.values.at_least(low), winner.excluded());
        let (may_win, may_lose, open) = (&self.may_win, &self.may_lose, &self.open_to_win);

        let chunks = self.workers.map_chunks(&mut won, |chunk| {
            let mut bin = Bin::new(winner.color, Value::from_dtz(ply.into()));
            kernel!(region.simd, find_wins, || {
                for (row, won) in chunk {
                    let dirty = may_win.take(row) & open.get(row);
                    if dirty.is_empty() {
                        continue;
                    }
                    let (not_lost, excluded) = (&not_lost[row], &excluded[row]);
                    let undecided = |i| not_lost[i] & !(won[i] | excluded[i]);
                    let (mut found, words) = open.positions(row, dirty, undecided);
                    if words.is_empty() {
                        continue;
                    }
                    let mut still_undecided = found;
                    region.remove_reaching(row, winner.color, &losses, &mut still_undecided, words);
                    found.remove(&still_undecided);
                    let words = found.nonempty_words();
                    if !words.is_empty() {
                        words.iter().for_each(|i| won[i] |= found[i]);
                        bin.add(region.layout, region.table_row(row), &found, words);
                        may_lose.mark_predecessors(&region, row, words, loser);
                    }
                }
            });
            bin
        });

        *self.winner.side.values.at_least_mut(high) = won;
        bins.extend(chunks.into_iter().filter(|bin| bin.count > 0));
    }

    /// Marks as lost the newest records of some rows, one for each of their words.
    fn enter_losses(&mut self, ply: u16, lost: impl Iterator<Item = (LocalRow, WordSet)>) {
        let not_lost = self.loser.side.values.at_least_mut(levels(ply)[0]);
        let just_lost = self.just_lost.get_or_insert_with(|| vec![WordSet::EMPTY; not_lost.len()]);
        just_lost.fill(WordSet::EMPTY);
        for (row, words) in lost {
            let records = &mut self.loser.losses[row];
            let newest = records.len() - words.len();
            for loss in &records[newest..] {
                not_lost[row][loss.word()] &= !loss.bits;
            }
            if ply == USUAL_LOSS {
                records.truncate(newest);
                records.shrink_to_fit();
            }
            just_lost[row] = words;
        }
    }

    /// White and Black.
    pub(crate) fn sides(&self) -> [&SideToMove<'b>; 2] {
        let (winner, loser) = (&*self.winner, &*self.loser);
        if winner.color == Color::White { [winner, loser] } else { [loser, winner] }
    }
}

impl<'a> Known<'a> {
    fn won(self, winner: &'a SideToMove<'_>) -> &'a [Row] {
        match self {
            Known::GameOver { won, .. } => won,
            Known::InTime => winner.side.values.at_least(Level::Win),
            Known::Eventually => winner.side.values.at_least(Level::Cursed),
        }
    }

    /// `None` if nothing is lost.
    fn not_lost(self, loser: &'a SideToMove<'_>) -> Option<&'a [Row]> {
        match self {
            Known::GameOver { not_lost, .. } => not_lost,
            Known::InTime => Some(loser.side.values.at_least(Level::Blessed)),
            Known::Eventually => Some(loser.side.values.at_least(Level::Draw)),
        }
    }
}

/// The level that a ply's losses leave, and the one that its wins enter.
fn levels(ply: u16) -> [Level; 2] {
    if u32::from(ply) <= CLOCK_LIMIT {
        [Level::Blessed, Level::Win]
    } else {
        [Level::Draw, Level::Cursed]
    }
}
