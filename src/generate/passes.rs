//! The order of a slice's plies: each side's wins in time, and then the cursed ones.
//!
//! A *pass* is one retrograde iteration, over a range of plies and for one winner.

use antitb_rules::{CLOCK_LIMIT, Color, Wdl};
use antitb_support::{kernel, stored_as};
use antitb_tables::planes::masks::valid;
use antitb_tables::planes::{Plane, Region, Row, Workers};

use crate::checkpoint::Checkpoint;
use crate::histogram::Bin;
use crate::retrograde::{Iteration, Known};
use crate::side_to_move::{SideToMove, Stalemates};
use crate::zeroing::{Outcomes, count_zeroing};

const LAST_PLY_IN_TIME: u16 = CLOCK_LIMIT as u16;
const FIRST_CURSED_PLY: u16 = LAST_PLY_IN_TIME + 1;

/// How far a slice without pawns has come. Other slices are not saved, and start at the default.
#[derive(Clone, Copy, Default)]
pub(crate) struct ResumePoint {
    /// Counts from 1, in the order of [`Passes::run`].
    pass: u8,
    /// The last ply of that pass that is done.
    ply: u16,
    /// Whether an earlier pass was still finding positions at the limit of the clock.
    outlasts_clock: bool,
}

stored_as!(ResumePoint { pass, ply, outlasts_clock });

/// Both sides in one stage, once captures, pawn moves and stalemates are entered.
pub(crate) struct Passes<'a> {
    pub(crate) region: Region<'a>,
    pub(crate) workers: Workers,
    pub(crate) stage: &'a Row,
    pub(crate) sides: [SideToMove<'a>; 2],
    pub(crate) stalemates: &'a [Stalemates; 2],
    pub(crate) bins: &'a mut Vec<Bin>,
    pub(crate) checkpoint: Option<&'a Checkpoint<'a>>,
    /// What was done before a checkpoint, and is skipped.
    pub(crate) start: ResumePoint,
}

impl Passes<'_> {
    /// Decides every position of the stage.
    pub(crate) fn run(mut self) {
        let mut now = ResumePoint { pass: 0, ..self.start };
        if self.start.pass == 0 {
            self.count_zeroing(Outcomes::InTime);
        }
        if self.region.layout.order().has_pawns() {
            for winner in Color::ALL {
                self.first_ply(&mut now, winner);
            }
        }
        for winner in Color::ALL {
            now.outlasts_clock |= self.pass(&mut now, winner, 2..=LAST_PLY_IN_TIME, Known::InTime);
        }
        if now.outlasts_clock || self.sides.iter().any(SideToMove::has_cursed) {
            self.cursed_plies(&mut now);
        }
    }

    /// A piece move that ends the game scores as a capture does, and so does having no piece move.
    /// Both need pawns.
    fn first_ply(&mut self, now: &mut ResumePoint, winner: Color) {
        let (region, rows) = (self.region, self.region.rows.count());
        let wins = self.stalemates[winner as usize].with_result(Wdl::Win);
        let losses = self.stalemates[!winner as usize].with_result(Wdl::Loss);
        let (mut won, mut not_lost) = (Plane::new(rows), losses.map(|_| Plane::new(rows)));
        self.workers.fill(std::iter::once(&mut won).chain(&mut not_lost), |row, out| {
            kernel!(region.simd, games_over, || {
                let valid = valid(region.layout, region.table_row(row));
                let wins = wins.map_or(&Row::EMPTY, |plane| &plane[row]);
                out[0].update(|i, _| !valid[i] | wins[i]);
                if let Some(losses) = losses {
                    out[1].update(|i, _| !losses[row][i]);
                }
            });
        });
        let known = Known::GameOver { won: &won, not_lost: not_lost.as_deref() };
        self.pass(now, winner, 1..=1, known);
    }

    /// Goes on past the limit of the clock, on the two middle levels.
    fn cursed_plies(&mut self, now: &mut ResumePoint) {
        if self.start.pass <= now.pass {
            self.prepare_cursed_planes();
            self.count_zeroing(Outcomes::Cursed);
        }
        for winner in Color::ALL {
            // A zeroing move into a cursed ending has this distance too, so the first of these
            // plies must not yet see it.
            self.pass(now, winner, FIRST_CURSED_PLY..=FIRST_CURSED_PLY, Known::InTime);
            self.pass(now, winner, FIRST_CURSED_PLY + 1.., Known::Eventually);
        }
        for side in &mut self.sides {
            side.side.values.drop_unused_cursed_planes();
        }
    }

    /// Runs `plies` for the wins of `winner` until one finds nothing; says whether none was empty.
    fn pass(
        &mut self,
        now: &mut ResumePoint,
        winner: Color,
        plies: impl Iterator<Item = u16>,
        known: Known<'_>,
    ) -> bool {
        now.pass += 1;
        let (start, now) = (self.start, *now);
        if now.pass < start.pass {
            return false;
        }
        let [white, black] = &mut self.sides;
        let (winner, loser) = if winner == Color::White { (white, black) } else { (black, white) };
        let mut iteration = Iteration::new(self.region, self.workers, winner, loser);
        for ply in plies.filter(|&ply| now.pass > start.pass || ply > start.ply) {
            if !iteration.step(ply, known, self.bins) {
                return false;
            }
            if let Some(checkpoint) = self.checkpoint {
                let both = iteration.sides();
                let (sides, losses) = (both.map(|one| &*one.side), both.map(|one| &*one.losses));
                checkpoint.save_if_due(&(ResumePoint { ply, ..now }, sides, losses, &*self.bins));
            }
        }
        true
    }

    /// The plies so far changed only the lowest and the highest level. This brings the two between
    /// them up to date.
    fn prepare_cursed_planes(&mut self) {
        for side in &mut self.sides {
            let values = &mut side.side.values;
            values.add_cursed_planes(self.workers);
            self.workers.fill(&mut values.planes, |_, levels| {
                let [blessed, draw, cursed, win] = levels else {
                    unreachable!("all four levels have planes")
                };
                **draw &= blessed;
                **cursed |= win;
            });
        }
    }

    fn count_zeroing(&mut self, outcomes: Outcomes) {
        for (side, stalemates) in self.sides.iter_mut().zip(self.stalemates) {
            let (region, workers) = (self.region, self.workers);
            self.bins
                .extend(count_zeroing(region, workers, self.stage, side, stalemates, outcomes));
        }
    }
}
