//! Solves one placement of the outer pawns, given those in which they stand further on.

use std::ops::Range;

use super::retrograde::{Chase, Known, Loss, Player};
use super::tally::Batch;
use crate::index::Layout;
use crate::planes::pushes::{Pushes, standing};
use crate::planes::tactics::{cornered, stalemates};
use crate::planes::{Captures, Level, Plane, Region, Row, Side, Values, Workers, valid};
use crate::rules::{CLOCK_LIMIT, Color, Rules, Value, Wdl};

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

pub(super) struct Slice<'a> {
    solver: &'a Solver<'a>,
    workers: Workers,
    pub(super) rows: Range<usize>,
    pub(super) sides: [Side; 2],
    /// By side and row.
    pub(super) losses: [Vec<Vec<Loss>>; 2],
    pub(super) batches: Vec<Batch>,
}

impl<'a> Solver<'a> {
    /// Solves `rows`. `ahead` is sorted by row, and has every slice that a pawn move leads to.
    pub(super) fn solve(
        &'a self,
        rows: Range<usize>,
        ahead: &[Finished],
        ahead_is_fine: bool,
        workers: Workers,
    ) -> Slice<'a> {
        let sides =
            self.captures.each_ref().map(|captures| captures.evaluate(rows.clone(), workers));
        let losses = [(); 2].map(|()| vec![Vec::new(); rows.len()]);
        let mut slice = Slice { solver: self, workers, rows, sides, losses, batches: Vec::new() };
        for stage in self.stages() {
            slice.solve_stage(&stage, ahead, ahead_is_fine);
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

    fn solve_stage(&mut self, stage: &Row, ahead: &[Finished], ahead_is_fine: bool) {
        let (solver, region) = (self.solver, self.region());
        let workers = self.workers.for_rows(self.rows.len());
        let pushes = Color::ALL.map(|turn| self.best_pushes(turn, stage, ahead, ahead_is_fine));
        let stalemates = Color::ALL
            .map(|turn| pushes[turn as usize].as_ref().map(|_| self.stalemates(turn, stage)));
        let has_pawns = solver.layout.order().has_pawns();
        let mut closed = [None, None];
        if has_pawns {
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
        let mut game = Game {
            region,
            workers,
            stage,
            batches: &mut self.batches,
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
        game.count_zeroing(false, &stalemates, results);
        if has_pawns {
            game.first_ply(&stalemates, results);
        }
        game.later_plies(&stalemates, results);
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
            region.simd.run(
                #[inline(always)]
                || {
                    let quiet = Row::from_fn(|i| stage[i] & !own.forced[row][i]);
                    let cornered = cornered(&region, row, turn, &quiet, opponent);
                    *out[0] = stalemates(region.layout, region.first + row, turn, &cornered);
                },
            );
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
            values.refine();
        }
        let (levels, mut closed) = (Level::all(values.is_fine()), Plane::new(forced.len()));
        let planes = std::iter::once(&mut closed).chain(&mut values.planes);
        workers.fill(planes.map(|plane| &mut plane[..]), |row, out| {
            workers.simd.run(
                #[inline(always)]
                || {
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
                },
            );
        });
        closed
    }
}

/// Both sides in one stage, once captures, pawn moves and stalemates are known.
struct Game<'a> {
    region: Region<'a>,
    workers: Workers,
    stage: &'a Row,
    players: [Player<'a>; 2],
    batches: &'a mut Vec<Batch>,
}

impl Game<'_> {
    /// Runs `plies` for the wins of `winner` until one finds nothing; says whether none was empty.
    fn chase(
        &mut self,
        winner: Color,
        mut plies: impl Iterator<Item = u16>,
        known: Known<'_>,
    ) -> bool {
        let [white, black] = &mut self.players;
        let (winner, loser) = if winner == Color::White { (white, black) } else { (black, white) };
        let mut chase = Chase::new(self.region, self.workers, winner, loser);
        plies.all(|ply| chase.step(ply, known, self.batches))
    }

    /// A piece move that ends the game scores as a capture does, and so does having no piece move.
    fn first_ply(&mut self, stalemates: &[Option<Plane>; 2], results: [Wdl; 2]) {
        let (region, rows) = (self.region, self.players[0].losses.len());
        for winner in Color::ALL {
            let over = |turn: Color, result: Wdl| {
                stalemates[turn as usize].as_deref().filter(|_| results[turn as usize] == result)
            };
            let (wins, losses) = (over(winner, Wdl::Win), over(!winner, Wdl::Loss));
            let (mut won, mut not_lost) = (Plane::new(rows), losses.map(|_| Plane::new(rows)));
            let planes = std::iter::once(&mut won).chain(&mut not_lost);
            self.workers.fill(planes.map(|plane| &mut plane[..]), |row, out| {
                region.simd.run(
                    #[inline(always)]
                    || {
                        let (valid, wins) = (
                            valid(region.layout, region.first + row),
                            wins.map_or(&Row::EMPTY, |plane| &plane[row]),
                        );
                        out[0].update(|i, _| !valid[i] | wins[i]);
                        if let Some(losses) = losses {
                            out[1].update(|i, _| !losses[row][i]);
                        }
                    },
                );
            });
            self.chase(winner, 1..=1, Known::Finished { won: &won, not_lost: not_lost.as_deref() });
        }
    }

    fn later_plies(&mut self, stalemates: &[Option<Plane>; 2], results: [Wdl; 2]) {
        let limit = CLOCK_LIMIT as u16;
        let outlasts_clock = Color::ALL.map(|winner| self.chase(winner, 2..=limit, Known::InTime));
        let is_fine = |player: &Player<'_>| {
            player.side.values.is_fine() || player.pushes.as_ref().is_some_and(Values::is_fine)
        };
        if outlasts_clock == [false; 2] && !self.players.iter().any(is_fine) {
            return;
        }
        // The plies so far changed only the outer levels.
        for player in &mut self.players {
            player.side.values.refine();
            self.workers.fill(
                player.side.values.planes.iter_mut().map(|plane| &mut plane[..]),
                |_, levels| {
                    let [blessed, draw, cursed, win] = levels else {
                        unreachable!("refined values have four levels")
                    };
                    draw.update(|i, word| word & blessed[i]);
                    cursed.update(|i, word| word | win[i]);
                },
            );
        }
        self.count_zeroing(true, stalemates, results);
        for winner in Color::ALL {
            self.chase(winner, limit + 1..=limit + 1, Known::InTime);
            self.chase(winner, limit + 2.., Known::Eventually);
        }
        self.players.iter_mut().for_each(|player| player.side.values.coarsen());
    }

    /// Counts the stalemates and what captures and pawn moves decide: in time, or else `late`.
    fn count_zeroing(&mut self, late: bool, stalemates: &[Option<Plane>; 2], results: [Wdl; 2]) {
        let (region, stage) = (self.region, self.stage);
        for (player, (stalemates, result)) in
            self.players.iter_mut().zip(stalemates.iter().zip(results))
        {
            let [blessed, draw, cursed, win] =
                [0, 1, 2, 3].map(|at| player.side.values.at_least(Level::all(true)[at]));
            let (color, distance) = (player.color, if late { 101 } else { 1 });
            let runs = self.workers.runs(player.losses, |first, run| {
                let values = [
                    Value::from_dtz(distance),
                    Value::from_dtz(-distance),
                    Value::finished(result),
                ];
                let mut batches = values.map(|value| Batch::new(color, value));
                region.simd.run(
                    #[inline(always)]
                    || {
                        for row in first..first + run.len() {
                            let (valid, over) = (
                                valid(region.layout, region.first + row),
                                stalemates.as_ref().map_or(&Row::EMPTY, |plane| &plane[row]),
                            );
                            let (blessed, draw, cursed, win) =
                                (&blessed[row], &draw[row], &cursed[row], &win[row]);
                            let going = Row::from_fn(|i| valid[i] & stage[i] & !over[i]);
                            let found = if late {
                                [
                                    Row::from_fn(|i| going[i] & cursed[i] & !win[i]),
                                    Row::from_fn(|i| going[i] & blessed[i] & !draw[i]),
                                    Row::EMPTY,
                                ]
                            } else {
                                [
                                    Row::from_fn(|i| going[i] & win[i]),
                                    Row::from_fn(|i| going[i] & !blessed[i]),
                                    *over,
                                ]
                            };
                            for (batch, found) in batches.iter_mut().zip(&found) {
                                batch.add(
                                    region.layout,
                                    region.first + row,
                                    found,
                                    found.summary(),
                                );
                            }
                        }
                    },
                );
                batches
            });
            self.batches.extend(runs.into_iter().flatten());
        }
    }
}
