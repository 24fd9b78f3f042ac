//! Solves a *pawn slice*: one placement of the outer pawns, given those in which they stand further
//! on. A table without pawns is a single slice.

use antitb_rules::{Color, Rules};
use antitb_support::kernel;
use antitb_tables::index::{Layout, Rows, TableRow};
use antitb_tables::planes::masks::standing;
use antitb_tables::planes::{
    Captures, Plane, Pushes, Region, Row, Side, Values, Workers, all_if, only_threats, stalemates,
};

use crate::checkpoint::Checkpoint;
use crate::histogram::Bin;
use crate::passes::{Passes, ResumePoint};
use crate::side_to_move::{Loss, SideToMove, Stalemates};
use crate::solved::SolvedSlices;

/// A pawn stands on one of so many ranks.
const PAWN_RANKS: usize = 6;

/// What every slice of a table needs.
pub(crate) struct Solver<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) rules: Rules,
    /// By side to move.
    pub(crate) captures: &'a [Captures<'a>; 2],
    pub(crate) pushes: [Option<Pushes<'a>>; 2],
}

/// A slice, with all that its solving has found.
pub(crate) struct Slice<'a> {
    solver: &'a Solver<'a>,
    workers: Workers,
    checkpoint: Option<&'a Checkpoint<'a>>,
    pub(crate) region: Region<'a>,
    pub(crate) sides: [Side; 2],
    /// By side and row.
    pub(crate) losses: [Vec<Vec<Loss>>; 2],
    pub(crate) bins: Vec<Bin>,
}

impl<'a> Solver<'a> {
    /// Solves `rows`. `ahead` has every other slice that a pawn move leads to.
    pub(crate) fn solve(
        &'a self,
        rows: Rows,
        ahead: &SolvedSlices,
        workers: Workers,
        checkpoint: Option<&'a Checkpoint<'a>>,
    ) -> Slice<'a> {
        let saved = checkpoint.and_then(Checkpoint::load);
        let (start, sides, losses, bins) = saved.unwrap_or_else(|| {
            let sides = self.captures.each_ref().map(|captures| captures.evaluate(rows, workers));
            let losses = Color::ALL.map(|_| vec![Vec::new(); rows.count()]);
            (ResumePoint::default(), sides, losses, Vec::new())
        });
        let region = Region { layout: self.layout, rows, simd: workers.simd };
        let mut slice = Slice { solver: self, workers, checkpoint, region, sides, losses, bins };
        for stage in stages(self.layout) {
            slice.solve_stage(&stage, ahead, start);
        }
        slice
    }
}

/// The parts of every row, in the order in which to solve them.
///
/// A table with fewer than two pieces has pawns as inner men, whose moves stay within a row. Its
/// stage `n` has the placements in which those pawns are, together, `n` steps short of their
/// seventh ranks. Any other table has a single stage.
fn stages(layout: &Layout) -> Vec<Row> {
    let (order, mut stages) = (layout.order(), vec![Row::FULL]);
    let inner_men = [order.row_man(), order.word_man()];
    for pawn in inner_men.into_iter().filter(|&slot| order[slot].is_pawn()) {
        let mut split = vec![Row::EMPTY; stages.len() + PAWN_RANKS - 1];
        for short in 0..PAWN_RANKS {
            let rank = order[pawn].color.rank_mask((PAWN_RANKS - short) as u8);
            let there = standing(layout, layout.rows().first(), pawn, rank);
            for (part, stage) in split[short..].iter_mut().zip(&stages) {
                part.update(|i, bits| bits | stage[i] & there[i]);
            }
        }
        stages = split;
    }
    stages
}

impl Slice<'_> {
    fn solve_stage(&mut self, stage: &Row, ahead: &SolvedSlices, start: ResumePoint) {
        let mut pushes = Color::ALL.map(|turn| self.best_pushes(turn, stage, ahead));
        let stalemates = Color::ALL.map(|turn| self.stalemates(turn, stage));
        let mut excluded = Color::ALL.map(|turn| {
            let (pushes, stalemates) = (pushes[turn as usize].as_ref(), &stalemates[turn as usize]);
            let has_pawns = self.region.layout.order().has_pawns();
            has_pawns.then(|| self.enter_pawn_play(turn, stage, pushes, stalemates))
        });
        let mut state = self.sides.iter_mut().zip(&mut self.losses);
        let sides = Color::ALL.map(|color| {
            let (side, losses) = state.next().expect("two sides");
            let (excluded, pushes) =
                (excluded[color as usize].take(), pushes[color as usize].take());
            SideToMove { color, side, excluded, pushes, losses }
        });
        let passes = Passes {
            region: self.region,
            workers: self.workers.for_rows(self.region.rows.count()),
            stage,
            sides,
            stalemates: &stalemates,
            bins: &mut self.bins,
            checkpoint: self.checkpoint,
            start,
        };
        passes.run();
    }

    /// `None` if the side has no pawn.
    fn best_pushes(&self, turn: Color, stage: &Row, ahead: &SolvedSlices) -> Option<Values> {
        let (pushes, rows) = (self.solver.pushes[turn as usize].as_ref()?, self.region.rows);
        let (own, replies) = (&self.sides[turn as usize], &self.sides[!turn as usize].values);
        // An inner pawn moves into an earlier stage of this slice.
        let solved = |row: TableRow| {
            if rows.contains(row) { (replies, rows.local(row)) } else { ahead.find(row, !turn) }
        };
        let cursed = ahead.has_cursed() || replies.has_cursed();
        Some(pushes.evaluate(rows, own, stage, &solved, cursed, self.workers))
    }

    fn stalemates(&self, turn: Color, stage: &Row) -> Stalemates {
        let (region, material) = (self.region, self.region.layout.order().material());
        let (own, opponent) = (&self.sides[turn as usize], &self.sides[!turn as usize]);
        let has_pawn = self.solver.pushes[turn as usize].is_some();
        let mut positions = has_pawn.then(|| Plane::new(region.rows.count()));
        self.workers.fill(&mut positions, |row, out| {
            kernel!(region.simd, find_stalemates, || {
                let quiet = Row::from_fn(|i| stage[i] & !own.forced[row][i]);
                let candidates = only_threats(&region, row, turn, &quiet, opponent);
                *out[0] = stalemates(region.layout, region.table_row(row), turn, &candidates);
            });
        });
        let men = |color| material.side_men(color) as u32;
        Stalemates { positions, result: self.solver.rules.stalemate(men(turn), men(!turn)) }
    }

    /// Enters stalemates and winning pawn moves, and returns the positions that piece moves don't
    /// decide in this stage.
    fn enter_pawn_play(
        &mut self,
        turn: Color,
        stage: &Row,
        pushes: Option<&Values>,
        stalemates: &Stalemates,
    ) -> Plane {
        let (workers, Side { forced, values }) = (self.workers, &mut self.sides[turn as usize]);
        if pushes.is_some_and(Values::has_cursed) {
            values.add_cursed_planes(workers);
        }
        let (levels, mut excluded) = (values.levels(), Plane::new(forced.len()));
        workers.fill(std::iter::once(&mut excluded).chain(&mut values.planes), |row, out| {
            kernel!(workers.simd, enter_pawn_play, || {
                let (over, forced) = (stalemates.row(row), &forced[row]);
                out[0].update(|i, _| forced[i] | over[i] | !stage[i]);
                let Some(pushes) = pushes else { return };
                for (values, &level) in out[1..].iter_mut().zip(levels) {
                    let pushed = &pushes.at_least(level)[row];
                    let met = all_if(level.is_met_by(stalemates.result));
                    values.update(|i, bits| (bits | pushed[i]) & !over[i] | over[i] & met);
                }
            });
        });
        excluded
    }
}
