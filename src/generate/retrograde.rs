//! The retrograde loop: ply by ply, a position is won if some piece move reaches a lost one, and
//! lost if none reaches one that is not won.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use antitb_rules::{Color, Value, squares};
use antitb_support::{kernel, stored_as};
use antitb_tables::planes::steps::spread;
use antitb_tables::planes::{Level, Plane, Region, Row, Side, Targets, Values, Workers, if_holds};

use super::tally::Batch;

/// Most losses take this many plies, so they go unrecorded.
pub(super) const USUAL_LOSS: u16 = 2;

/// Positions of one word that are lost in `ply` plies.
#[derive(Clone, Copy)]
pub(super) struct Loss {
    pub(super) bits: u64,
    pub(super) word: u8,
    pub(super) ply: u16,
}

stored_as!(Loss { bits, word, ply });

/// For each row, the words that are worth a look. They keep the long tail of plies cheap.
struct Marks(Vec<AtomicU64>);

impl Marks {
    fn new(rows: usize, words: u64) -> Marks {
        Marks((0..rows).map(|_| AtomicU64::new(words)).collect())
    }

    #[inline(always)]
    fn take(&self, row: usize) -> u64 {
        let words = self.0[row].load(Relaxed);
        if words != 0 {
            self.0[row].store(0, Relaxed);
        }
        words
    }

    /// Marks the words from which a piece of `color` can move into the `changed` words of `row`.
    /// Piece moves are reversible, so these are the words that it can move to.
    #[inline(always)]
    fn mark_predecessors(
        &self,
        region: &Region<'_>,
        row: usize,
        color: Color,
        changed: u64,
        shared: bool,
    ) {
        let layout = region.layout;
        let mark = |row: usize, words: u64| {
            let mut words = words;
            for symmetry in layout.stabilizer(region.first + row) {
                words |= symmetry.preimage(words);
            }
            let marked = self.0[row].load(Relaxed);
            if !shared {
                self.0[row].store(marked | words, Relaxed);
            } else if words & !marked != 0 {
                self.0[row].fetch_or(words, Relaxed);
            }
        };
        let outer = layout.order().outer();
        let mover = |slot: usize| {
            Some(layout.order().men()[slot]).filter(|man| man.color == color && !man.is_pawn())
        };
        let by_row_man = mover(outer)
            .map_or(0, |man| spread(man, changed, !layout.occupied(region.first + row)));
        mark(row, by_row_man | mover(outer + 1).map_or(0, |_| changed));
        for slot in 0..outer {
            region.for_each_outer_move(
                row,
                slot,
                color,
                #[inline(always)]
                |next, symmetry, passed| {
                    mark(next, symmetry.inverse().preimage(changed & !passed));
                },
            );
        }
    }
}

/// One side to move while it is being solved.
pub(super) struct Player<'a> {
    pub(super) color: Color,
    pub(super) side: &'a mut Side,
    /// The positions that piece moves don't decide, where these are more than `side.forced`.
    pub(super) closed: Option<Plane>,
    /// The best pawn move of each position.
    pub(super) pushes: Option<Values>,
    pub(super) losses: &'a mut [Vec<Loss>],
}

impl Player<'_> {
    fn closed(&self) -> &[Row] {
        self.closed.as_deref().unwrap_or(&self.side.forced)
    }
}

/// The wins of one side and the losses of the other, which feed only each other.
pub(super) struct Chase<'a, 'b> {
    region: Region<'a>,
    workers: Workers,
    winner: &'a mut Player<'b>,
    loser: &'a mut Player<'b>,
    may_win: Marks,
    may_win_next: Marks,
    may_lose: Marks,
    /// For each side, the words that may still have an undecided position.
    live: [Marks; 2],
    /// The words that the last ply lost, or `None` where any may be new.
    just_lost: Option<Vec<u64>>,
}

/// What a ply looks back on, where that is not simply all that is decided so far.
#[derive(Clone, Copy)]
pub(super) enum Known<'a> {
    /// Only the finished games: where the winner has won, and where the loser has not lost.
    Finished { won: &'a [Row], not_lost: Option<&'a [Row]> },
    /// The positions decided within the fifty-move rule.
    InTime,
    /// All decided positions.
    Eventually,
}

impl<'a, 'b> Chase<'a, 'b> {
    pub(super) fn new(
        region: Region<'a>,
        workers: Workers,
        winner: &'a mut Player<'b>,
        loser: &'a mut Player<'b>,
    ) -> Self {
        let marks = |words| Marks::new(winner.losses.len(), words);
        let (may_win, may_win_next, may_lose, live) =
            (marks(!0), marks(0), marks(!0), [marks(!0), marks(!0)]);
        Chase {
            region,
            workers,
            winner,
            loser,
            may_win,
            may_win_next,
            may_lose,
            live,
            just_lost: None,
        }
    }

    /// By colour.
    pub(super) fn players(&self) -> [&Player<'b>; 2] {
        Color::ALL
            .map(|color| if color == self.winner.color { &*self.winner } else { &*self.loser })
    }

    /// Decides the positions of distance `ply`, and says whether there were any.
    pub(super) fn step(&mut self, ply: u16, known: Known<'_>, batches: &mut Vec<Batch>) -> bool {
        let before = batches.len();
        // Both halves of a ply must see only earlier plies, so losses are entered last.
        let lost = self.find_losses(ply, known, batches);
        self.enter_wins(ply, known, batches);
        let not_lost = self.loser.side.values.at_least_mut(levels(ply).0);
        let just_lost = self.just_lost.get_or_insert_with(|| vec![0; not_lost.len()]);
        just_lost.fill(0);
        for (row, words) in lost.into_iter().flatten() {
            let losses = &mut self.loser.losses[row];
            let first = losses.len() - words.count_ones() as usize;
            for loss in &losses[first..] {
                not_lost[row][loss.word.into()] &= !loss.bits;
            }
            if ply == USUAL_LOSS {
                losses.truncate(first);
                losses.shrink_to_fit();
            }
            just_lost[row] = words;
        }
        std::mem::swap(&mut self.may_win, &mut self.may_win_next);
        batches.len() > before
    }

    /// Records new losses, and returns their rows and words.
    fn find_losses(
        &mut self,
        ply: u16,
        known: Known<'_>,
        batches: &mut Vec<Batch>,
    ) -> Vec<Vec<(usize, u64)>> {
        let (region, shared, (low, high)) = (self.region, self.workers.parallel, levels(ply));
        let escapes = Targets::outside(match known {
            Known::Finished { won, .. } => won,
            Known::InTime => self.winner.side.values.at_least(Level::Win),
            Known::Eventually => self.winner.side.values.at_least(Level::Cursed),
        });
        let losses = std::mem::take(&mut self.loser.losses);
        let (loser, chaser) = (&*self.loser, self.winner.color);
        let (closed, not_lost, won) =
            (loser.closed(), loser.side.values.at_least(low), loser.side.values.at_least(high));
        // A pawn move that does better than lose keeps a position from being lost.
        let held = loser.pushes.as_ref().map_or(won, |pushes| pushes.at_least(low));
        let (may_lose, live, may_win) = (&self.may_lose, &self.live[1], &self.may_win_next);
        let runs = self.workers.runs(losses, |first, losses| {
            let (mut batch, mut changed) =
                (Batch::new(loser.color, Value::from_dtz(-i32::from(ply))), Vec::new());
            kernel!(region.simd, find_losses, || {
                for (row, losses) in (first..).zip(losses) {
                    let words = may_lose.take(row) & live.0[row].load(Relaxed);
                    if words == 0 {
                        continue;
                    }
                    let (closed, not_lost, won, held) =
                        (&closed[row], &not_lost[row], &won[row], &held[row]);
                    let (mut open, pending) = undecided(live, row, words, |i| {
                        not_lost[i] & !(closed[i] | won[i] | held[i])
                    });
                    let lost =
                        region.remove_reaching(row, loser.color, &escapes, &mut open, pending);
                    if lost != 0 {
                        losses.extend(squares(lost).map(|at| Loss {
                            bits: open[at.index()],
                            word: at.index() as u8,
                            ply,
                        }));
                        batch.add(region.layout, region.first + row, &open, lost);
                        may_win.mark_predecessors(&region, row, chaser, lost, shared);
                        changed.push((row, lost));
                    }
                }
            },);
            (batch, changed)
        });
        self.loser.losses = losses;
        batches.extend(runs.iter().map(|run| run.0).filter(|batch| batch.count > 0));
        runs.into_iter().map(|run| run.1).collect()
    }

    fn enter_wins(&mut self, ply: u16, known: Known<'_>, batches: &mut Vec<Batch>) {
        let (region, shared, (low, high)) = (self.region, self.workers.parallel, levels(ply));
        let not_lost = match known {
            Known::Finished { not_lost: None, .. } => return,
            Known::Finished { not_lost: Some(not_lost), .. } => not_lost,
            Known::InTime => self.loser.side.values.at_least(Level::Blessed),
            Known::Eventually => self.loser.side.values.at_least(Level::Draw),
        };
        let lost = Targets { words: self.just_lost.as_deref(), ..Targets::outside(not_lost) };
        let mut won = std::mem::take(self.winner.side.values.at_least_mut(high));
        let (winner, chased) = (&*self.winner, self.loser.color);
        let (closed, not_lost) = (winner.closed(), winner.side.values.at_least(low));
        let (may_win, live, may_lose) = (&self.may_win, &self.live[0], &self.may_lose);
        let runs = self.workers.runs(&mut won, |first, won| {
            let mut batch = Batch::new(winner.color, Value::from_dtz(ply.into()));
            kernel!(region.simd, find_wins, || {
                for (row, won) in (first..).zip(won) {
                    let words = may_win.take(row) & live.0[row].load(Relaxed);
                    if words == 0 {
                        continue;
                    }
                    let (closed, not_lost) = (&closed[row], &not_lost[row]);
                    let (mut found, pending) =
                        undecided(live, row, words, |i| not_lost[i] & !(closed[i] | won[i]));
                    if pending == 0 {
                        continue;
                    }
                    let mut left = found;
                    region.remove_reaching(row, winner.color, &lost, &mut left, pending);
                    found.update(|i, word| word & !left[i]);
                    let words = found.summary();
                    if words != 0 {
                        squares(words).for_each(|at| won[at.index()] |= found[at.index()]);
                        batch.add(region.layout, region.first + row, &found, words);
                        may_lose.mark_predecessors(&region, row, chased, words, shared);
                    }
                }
            },);
            batch
        });
        *self.winner.side.values.at_least_mut(high) = won;
        batches.extend(runs.into_iter().filter(|batch| batch.count > 0));
    }
}

/// The planes that a ply's losses leave and its wins enter.
fn levels(ply: u16) -> (Level, Level) {
    if u32::from(ply) <= antitb_rules::CLOCK_LIMIT {
        (Level::Blessed, Level::Win)
    } else {
        (Level::Draw, Level::Cursed)
    }
}

/// The `open` positions in the given words of a row, and their summary. Words with none leave `live`.
#[inline(always)]
fn undecided(live: &Marks, row: usize, words: u64, open: impl Fn(usize) -> u64) -> (Row, u64) {
    let mut found = Row::EMPTY;
    if words.count_ones() > 8 {
        found.update(|i, _| open(i) & if_holds(words, i));
    } else {
        squares(words).for_each(|at| found[at.index()] = open(at.index()));
    }
    let pending = found.summary();
    live.0[row].store(live.0[row].load(Relaxed) & (pending | !words), Relaxed);
    (found, pending)
}
