//! The order of a slice's plies: each side's wins in time, and then those that come too late.

use antitb_rules::{CLOCK_LIMIT, Color, Value, Wdl};
use antitb_support::{kernel, stored_as};
use antitb_tables::planes::{Level, Plane, Region, Row, Values, Workers, valid};

use super::checkpoint::Checkpoint;
use super::retrograde::{Chase, Known, Player};
use super::tally::Batch;

/// How far a slice without pawns has come. Other slices are not saved, and start at the default.
#[derive(Clone, Copy, Default)]
pub(super) struct Bookmark {
    /// Counts from 1, in the order of [`Game::later_plies`].
    pub(super) chase: u8,
    /// The last ply of that chase that is done.
    pub(super) ply: u16,
    /// Whether an earlier chase was still finding positions at the limit of the clock.
    pub(super) outlasts_clock: bool,
}

stored_as!(Bookmark { chase, ply, outlasts_clock });

/// Both sides in one stage, once captures, pawn moves and stalemates are known.
pub(super) struct Game<'a> {
    pub(super) region: Region<'a>,
    pub(super) workers: Workers,
    pub(super) stage: &'a Row,
    pub(super) players: [Player<'a>; 2],
    pub(super) batches: &'a mut Vec<Batch>,
    pub(super) checkpoint: Option<&'a Checkpoint<'a>>,
    /// What was done before a checkpoint, and is skipped.
    pub(super) start: Bookmark,
    pub(super) now: Bookmark,
}

impl Game<'_> {
    /// `results` are those of the stalemates, by side to move.
    pub(super) fn play(mut self, stalemates: &[Option<Plane>; 2], results: [Wdl; 2]) {
        if self.start.chase == 0 {
            self.count_zeroing(false, stalemates, results);
        }
        if self.region.layout.order().has_pawns() {
            self.first_ply(stalemates, results);
        }
        self.later_plies(stalemates, results);
    }

    /// Runs `plies` for the wins of `winner` until one finds nothing; says whether none was empty.
    fn chase(&mut self, winner: Color, plies: impl Iterator<Item = u16>, known: Known<'_>) -> bool {
        self.now.chase += 1;
        let (start, now) = (self.start, self.now);
        if now.chase < start.chase {
            return false;
        }
        let [white, black] = &mut self.players;
        let (winner, loser) = if winner == Color::White { (white, black) } else { (black, white) };
        let mut chase = Chase::new(self.region, self.workers, winner, loser);
        plies.filter(|&ply| now.chase > start.chase || ply > start.ply).all(|ply| {
            let has_found = chase.step(ply, known, self.batches);
            if let Some(checkpoint) = self.checkpoint.filter(|_| has_found) {
                let players = chase.players();
                let (sides, losses) = (players.map(|p| &*p.side), players.map(|p| &*p.losses));
                checkpoint.save_if_due(&(Bookmark { ply, ..now }, sides, losses, &*self.batches));
            }
            has_found
        })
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
                kernel!(region.simd, finished_games, || {
                    let (valid, wins) = (
                        valid(region.layout, region.first + row),
                        wins.map_or(&Row::EMPTY, |plane| &plane[row]),
                    );
                    out[0].update(|i, _| !valid[i] | wins[i]);
                    if let Some(losses) = losses {
                        out[1].update(|i, _| !losses[row][i]);
                    }
                },);
            });
            self.chase(winner, 1..=1, Known::Finished { won: &won, not_lost: not_lost.as_deref() });
        }
    }

    fn later_plies(&mut self, stalemates: &[Option<Plane>; 2], results: [Wdl; 2]) {
        let limit = CLOCK_LIMIT as u16;
        for winner in Color::ALL {
            let outlasts_clock = self.chase(winner, 2..=limit, Known::InTime);
            self.now.outlasts_clock |= outlasts_clock;
        }
        let is_fine = |player: &Player<'_>| {
            player.side.values.is_fine() || player.pushes.as_ref().is_some_and(Values::is_fine)
        };
        if !self.now.outlasts_clock && !self.players.iter().any(is_fine) {
            return;
        }
        if self.start.chase <= self.now.chase {
            self.refine();
            self.count_zeroing(true, stalemates, results);
        }
        for winner in Color::ALL {
            self.chase(winner, limit + 1..=limit + 1, Known::InTime);
            self.chase(winner, limit + 2.., Known::Eventually);
        }
        self.players.iter_mut().for_each(|player| player.side.values.coarsen());
    }

    fn refine(&mut self) {
        // The plies so far changed only the outer levels.
        for player in &mut self.players {
            player.side.values.refine(self.workers);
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
                kernel!(region.simd, count_zeroing, || {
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
                            batch.add(region.layout, region.first + row, found, found.summary());
                        }
                    }
                },);
                batches
            });
            self.batches.extend(runs.into_iter().flatten());
        }
    }
}
