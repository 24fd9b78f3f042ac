//! Solves one placement of the outer pawns, given those in which they stand further on.

use std::ops::Range;

use antitb_rules::{Color, Rules, Wdl};
use antitb_support::{kernel, stored_as};
use antitb_tables::index::Layout;
use antitb_tables::planes::pushes::{Pushes, standing};
use antitb_tables::planes::tactics::{cornered, stalemates};
use antitb_tables::planes::{Captures, Level, Plane, Region, Row, Side, Values, Workers};

use super::checkpoint::Checkpoint;
use super::game::{Bookmark, Game};
use super::retrograde::{Loss, Player};
use super::tally::Batch;

/// What every slice of a table needs.
pub(super) struct Solver<'a> {
    pub(super) layout: &'a Layout,
    pub(super) rules: Rules,
    pub(super) captures: &'a [Captures<'a>; 2],
    pub(super) pushes: [Option<Pushes<'a>>; 2],
}

/// The values of a slice that later ones may move into.
pub(super) struct Finished {
    pub(super) rows: Range<usize>,
    pub(super) values: [Values; 2],
}

stored_as!(Finished { rows, values });

pub(super) struct Slice<'a> {
    solver: &'a Solver<'a>,
    workers: Workers,
    pub(super) rows: Range<usize>,
    pub(super) sides: [Side; 2],
    /// By side and row.
    pub(super) losses: [Vec<Vec<Loss>>; 2],
    pub(super) batches: Vec<Batch>,
    checkpoint: Option<&'a Checkpoint<'a>>,
}

impl<'a> Solver<'a> {
    /// Solves `rows`. `ahead` is sorted by row, and has every slice that a pawn move leads to.
    pub(super) fn solve(
        &'a self,
        rows: Range<usize>,
        ahead: &[Finished],
        ahead_is_fine: bool,
        workers: Workers,
        checkpoint: Option<&'a Checkpoint<'a>>,
    ) -> Slice<'a> {
        let saved = checkpoint.and_then(Checkpoint::load);
        let (start, sides, losses, batches) = saved.unwrap_or_else(|| {
            let sides =
                self.captures.each_ref().map(|captures| captures.evaluate(rows.clone(), workers));
            (Bookmark::default(), sides, [(); 2].map(|()| vec![Vec::new(); rows.len()]), Vec::new())
        });
        let mut slice = Slice { solver: self, workers, rows, sides, losses, batches, checkpoint };
        for stage in self.stages() {
            slice.solve_stage(&stage, ahead, ahead_is_fine, start);
        }
        slice
    }

    /// A table with fewer than two pieces has pawns as inner men. Its rows are solved in parts,
    /// from the one in which those pawns are most advanced. Any other row is a single part.
    fn stages(&self) -> Vec<Row> {
        let (layout, order) = (self.layout, self.layout.order());
        let mut stages = vec![Row::FULL];
        for slot in (order.outer()..order.len()).filter(|&slot| order.men()[slot].is_pawn()) {
            let mut split = vec![Row::EMPTY; stages.len() + 5];
            for behind in 0..6 {
                let there =
                    standing(layout, 0, slot, order.men()[slot].color.rank_mask(6 - behind as u8));
                for (part, stage) in split[behind..].iter_mut().zip(&stages) {
                    part.update(|i, word| word | stage[i] & there[i]);
                }
            }
            stages = split;
        }
        stages
    }

    pub(super) fn stalemate(&self, turn: Color) -> Wdl {
        let material = self.layout.order().material();
        self.rules.stalemate(material.side_men(turn) as u32, material.side_men(!turn) as u32)
    }
}

impl<'a> Slice<'a> {
    pub(super) fn region(&self) -> Region<'a> {
        Region { layout: self.solver.layout, first: self.rows.start, simd: self.workers.simd }
    }

    fn solve_stage(
        &mut self,
        stage: &Row,
        ahead: &[Finished],
        ahead_is_fine: bool,
        start: Bookmark,
    ) {
        let (solver, region) = (self.solver, self.region());
        let workers = self.workers.for_rows(self.rows.len());
        let pushes = Color::ALL.map(|turn| self.best_pushes(turn, stage, ahead, ahead_is_fine));
        let stalemates = Color::ALL
            .map(|turn| pushes[turn as usize].as_ref().map(|_| self.stalemates(turn, stage)));
        let mut closed = [None, None];
        if solver.layout.order().has_pawns() {
            for turn in Color::ALL {
                let at = turn as usize;
                closed[at] = Some(self.enter_pawn_play(
                    turn,
                    stage,
                    pushes[at].as_ref(),
                    stalemates[at].as_deref(),
                ));
            }
        }

        let ([white, black], [white_losses, black_losses]) = (&mut self.sides, &mut self.losses);
        let ([white_pushes, black_pushes], [white_closed, black_closed]) = (pushes, closed);
        let game = Game {
            region,
            workers,
            stage,
            batches: &mut self.batches,
            checkpoint: self.checkpoint,
            start,
            now: Bookmark { outlasts_clock: start.outlasts_clock, ..Bookmark::default() },
            players: [
                Player {
                    color: Color::White,
                    side: white,
                    closed: white_closed,
                    pushes: white_pushes,
                    losses: white_losses,
                },
                Player {
                    color: Color::Black,
                    side: black,
                    closed: black_closed,
                    pushes: black_pushes,
                    losses: black_losses,
                },
            ],
        };
        let results = Color::ALL.map(|turn| solver.stalemate(turn));
        game.play(&stalemates, results);
    }

    fn best_pushes(
        &self,
        turn: Color,
        stage: &Row,
        ahead: &[Finished],
        ahead_is_fine: bool,
    ) -> Option<Values> {
        let (pushes, opponent) = (self.solver.pushes[turn as usize].as_ref()?, !turn as usize);
        let solved = |row: usize| {
            if self.rows.contains(&row) {
                return (&self.sides[opponent].values, row - self.rows.start);
            }
            let slice = &ahead[ahead.partition_point(|slice| slice.rows.end <= row)];
            (&slice.values[opponent], row - slice.rows.start)
        };
        let fine = ahead_is_fine || self.sides[opponent].values.is_fine();
        Some(pushes.evaluate(
            self.rows.clone(),
            &self.sides[turn as usize],
            stage,
            &solved,
            fine,
            self.workers,
        ))
    }

    fn stalemates(&self, turn: Color, stage: &Row) -> Plane {
        let (region, own, opponent) =
            (self.region(), &self.sides[turn as usize], &self.sides[!turn as usize]);
        let mut found = Plane::new(self.rows.len());
        self.workers.fill([&mut found[..]], |row, out| {
            kernel!(region.simd, find_stalemates, || {
                let quiet = Row::from_fn(|i| stage[i] & !own.forced[row][i]);
                let cornered = cornered(&region, row, turn, &quiet, opponent);
                *out[0] = stalemates(region.layout, region.first + row, turn, &cornered);
            },);
        });
        found
    }

    /// Enters stalemates and winning pawn moves, and returns the positions that piece moves don't
    /// decide in this stage.
    fn enter_pawn_play(
        &mut self,
        turn: Color,
        stage: &Row,
        pushes: Option<&Values>,
        stalemates: Option<&[Row]>,
    ) -> Plane {
        let (workers, result) = (self.workers, self.solver.stalemate(turn));
        let Side { forced, values } = &mut self.sides[turn as usize];
        if pushes.is_some_and(Values::is_fine) {
            values.refine(workers);
        }
        let (levels, mut closed) = (Level::all(values.is_fine()), Plane::new(forced.len()));
        let planes = std::iter::once(&mut closed).chain(&mut values.planes);
        workers.fill(planes.map(|plane| &mut plane[..]), |row, out| {
            kernel!(workers.simd, enter_pawn_play, || {
                let (over, forced) =
                    (stalemates.map_or(&Row::EMPTY, |plane| &plane[row]), &forced[row]);
                out[0].update(|i, _| forced[i] | over[i] | !stage[i]);
                let Some(pushes) = pushes else { return };
                for (values, &level) in out[1..].iter_mut().zip(levels) {
                    let (pushed, met) = (
                        &pushes.at_least(level)[row],
                        u64::from(level.is_met_by(result)).wrapping_neg(),
                    );
                    values.update(|i, word| (word | pushed[i]) & !over[i] | over[i] & met);
                }
            },);
        });
        closed
    }
}
