//! Plays the network against itself. A game is one line of a search tree, so each of its positions is
//! labelled on the way back, with all that the rest of the game has shown.

use antitb_rules::{CLOCK_LIMIT, Color, Position};
use fastrand::Rng;

use super::sample::{Labels, Sample};
use super::teacher;
use crate::constants::Constants;
use crate::endings::Endings;
use crate::math::{exp, softmax};
use crate::network::Guess;
use crate::search::{
    Branch, Estimate, Goal, Halt, Heuristics, Link, Node, Prospect, Searcher, SolveError, Solved,
    Task, TerminalTest, Tree,
};
use crate::workshop::openings::{hard_reply, opening};

/// Most users have the tables of so many men, and so the games end there.
pub const TABLE_MEN: u32 = 4;
/// A draw can be proved only among so few men, and is worth a search only with such a chance.
pub(super) const ENDING_MEN: u32 = 9;
pub(super) const LEAST_DRAWS: f32 = 0.1;
/// One game in this many starts before the first reply, or the network would never see those positions.
const EARLY_SHARE: u32 = 32;
/// One game in this many goes on where the tables begin, for users without them.
const TABLELESS_SHARE: u32 = 8;
/// A game that only shuffles its men teaches little, and ends at this clock. But one in so many goes
/// on until a rule draws it.
pub(super) const MAX_CLOCK: u32 = 16;
const PLAYED_OUT_SHARE: u32 = 4;
/// From that clock on, one position in so many gives a sample.
const SHUFFLES_PER_SAMPLE: u32 = 3;
const MAX_PLIES: u32 = 250;
/// Besides a look at each move, a position gets so many nodes before the game goes on from it, and so
/// many on the way back. More samples teach more than better ones do.
const NODES_BEFORE: u64 = 24;
const NODES_AFTER: u64 = 12;
/// How far a game's moves stray from the best, in units of merit. At 1, a defence is as likely as
/// its part of the proof is large.
const TEMPERATURES: [f32; 4] = [0.15, 0.3, 0.6, 1.2];
/// One game in this many is a *siege*, and goes as a line of a proof of 1.e3 does: White plays its best
/// and Black tries anything. These are their temperatures.
const SIEGE_SHARE: u32 = 3;
const SIEGE_TEMPERATURES: [f32; 2] = [0.15, 1.6];
/// So many first plies stray further, and by more the earlier they are.
const OPENING_PLIES: u32 = 10;
const OPENING_TEMPERATURE: f32 = 0.12;
/// Most positions of a proof follow a move that no player would make. So this share of a game's
/// positions also get a few plies aside, whose first is chosen at this temperature.
const ASIDE_SHARE: f32 = 0.15;
const ASIDE_TEMPERATURE: f32 = 6.0;
/// What the expected result counts for in a move's merit.
const RESULT_MERIT: f32 = 5.0;
/// So much of how the game goes on carries back over the best move. Over another it is less by a
/// factor of e for each so much of the result that the move gives up.
const CARRIED_SHARE: f32 = 0.985;
const CARRIED_REGRET: f32 = 0.5;

/// What a game gives.
#[derive(Default)]
pub(super) struct Record {
    pub(super) samples: Vec<Sample>,
    /// Its positions that the search has not settled, each with its estimate.
    pub(super) open: Vec<(Position, Estimate)>,
}

struct Game<'a> {
    tree: &'a Tree,
    task: &'a Task<'a>,
    searcher: Searcher<'a>,
    rng: Rng,
    /// By colour.
    temperatures: [f32; 2],
    max_clock: u32,
    teacher: Endings<'a>,
    record: Record,
    /// Where the game was decided.
    end: Option<Position>,
}

/// Ranks the moves of a position. Where one side is winning, a unit is a factor of e in the size of its
/// proof, and where neither is, the results decide.
fn merit(constants: &Constants, estimate: &Estimate, side: Color) -> f32 {
    estimate.lead(constants, side) + RESULT_MERIT * estimate.prospect(side).result
}

/// Any tables of `endings` correct the network, but only those of up to [`TABLE_MEN`] end a line.
pub(super) fn play(
    heuristics: Heuristics,
    endings: Endings,
    tree: &mut Tree,
    rng: &mut Rng,
) -> Result<Record, SolveError> {
    let plies = if rng.u32(..EARLY_SHARE) == 0 { rng.u32(..2) } else { rng.u32(..6).max(3) - 1 };
    let (mut position, temperatures) = match rng.u32(..SIEGE_SHARE) {
        0 => (hard_reply(rng), SIEGE_TEMPERATURES),
        _ => (opening(rng, plies), [TEMPERATURES[rng.usize(..TEMPERATURES.len())]; 2]),
    };
    let mut record = Record::default();
    let max_clock = if rng.u32(..PLAYED_OUT_SHARE) == 0 { CLOCK_LIMIT } else { MAX_CLOCK };
    let teacher = |position: &Position, guess: Guess| teacher::correct(&endings, position, guess);
    for (men, plies) in [(TABLE_MEN, 2..MAX_PLIES), (0, OPENING_PLIES..2 * OPENING_PLIES)] {
        tree.clear();
        let ends = Endings { men: endings.men.min(men), ..endings };
        let terminal = TerminalTest::new(ends, Vec::new(), Goal::Play);
        let task = &Task { teacher: Some(&teacher), ..Task::new(heuristics, terminal, position) };
        let (searcher, end) = (Searcher::new(tree, task, &|| false), None);
        let mut game = Game {
            tree,
            task,
            searcher,
            rng: rng.fork(),
            temperatures,
            max_clock,
            teacher: endings,
            record,
            end,
        };
        if let Err(Halt::Table(error)) = game.start(position, plies.start, plies.end) {
            return Err((*error).into());
        }
        record = game.record;
        let Some(end) = game.end.filter(|_| rng.u32(..TABLELESS_SHARE) == 0) else { break };
        position = end;
    }
    Ok(record)
}

// Each of these gives White's prospect by how the game goes on.
impl<'a> Game<'a> {
    fn start(&mut self, position: Position, ply: u32, last: u32) -> Result<Prospect, Halt> {
        if let Some(solved) = self.task.terminal.solve(&position, &[])? {
            self.end = Some(position);
            return Ok(match solved {
                Solved::Won(winner, _) => Estimate::won(winner, 1.0).prospect(Color::White),
                Solved::Drawn => Prospect::DRAWN,
            });
        }
        let node = self.searcher.open(&position, &position.moves())?;
        self.go_on(node, &position, ply, last)
    }

    fn go_on(
        &mut self,
        node: Node<'a>,
        position: &Position,
        ply: u32,
        last: u32,
    ) -> Result<Prospect, Halt> {
        self.searcher.try_all(node, position)?;
        let (mut estimate, mut later) = (self.searcher.visit(node, position, NODES_BEFORE)?, None);
        if ply < last && position.clock() <= self.max_clock {
            let is_shuffling = position.clock() > MAX_CLOCK;
            if self.rng.f32() < ASIDE_SHARE && !is_shuffling {
                let plies = self.rng.u32(1..=4);
                self.follow(node, position, ASIDE_TEMPERATURE, ply + 1, last.min(ply + plies))?;
            }
            let opening = OPENING_TEMPERATURE * OPENING_PLIES.saturating_sub(ply) as f32;
            let temperature = self.temperatures[position.turn() as usize] + opening;
            later = Some(self.follow(node, position, temperature, ply + 1, last)?);
            estimate = self.searcher.visit(node, position, NODES_AFTER)?;
        }
        // What is proved, or what the tables know, is surer than any game.
        let searched = estimate.prospect(Color::White);
        let is_sure = node.solved().is_some() || teacher::result(&self.teacher, position).is_some();
        let later = later.filter(|_| !is_sure);
        let played = later.map_or(searched, |(later, carried)| searched.toward(later, carried));
        self.note(node, position, ply, &estimate, played);
        Ok(played)
    }

    /// Goes on with a move that is drawn by its merit. It also gives the share of the prospect that
    /// carries back over that move.
    fn follow(
        &mut self,
        node: Node<'a>,
        position: &Position,
        temperature: f32,
        ply: u32,
        last: u32,
    ) -> Result<(Prospect, f32), Halt> {
        let constants = self.task.heuristics.constants;
        let merit = |branch: &Branch| merit(constants, &branch.estimate, position.turn());
        let mut gumbel = || -(-self.rng.f32().max(f32::MIN_POSITIVE).ln()).ln();
        let draw = |branch: Branch| (merit(&branch) + temperature * gumbel(), branch);
        let (_, branch) =
            node.branches().map(draw).max_by(|a, b| a.0.total_cmp(&b.0)).expect("a node has moves");
        let best = node.branches().max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(branch);
        let result = |branch: Branch| branch.estimate.prospect(Color::White).result;
        let regret = result(best) - result(branch);
        let (_, end) = branch.play(position);
        // The network sees no history, so the search is told of none.
        let prospect = match branch.link {
            Link::Open(next) => self.go_on(self.tree.node(next), &end, ply, last)?,
            _ => self.start(end, ply, last)?,
        };
        // What the move was known to give up says nothing against the position.
        let result = (prospect.result + regret).clamp(-1.0, 1.0);
        Ok((Prospect { result, ..prospect }, CARRIED_SHARE * exp(-regret.abs() / CARRIED_REGRET)))
    }

    /// Makes a sample of a node, all of whose moves have been tried.
    fn note(
        &mut self,
        node: Node,
        position: &Position,
        ply: u32,
        estimate: &Estimate,
        played: Prospect,
    ) {
        if node.solved().is_none() {
            self.record.open.push((*position, *estimate));
        }
        // Every game has much the same first positions.
        let is_common = self.rng.u32(..6) > ply;
        if is_common || position.clock() > MAX_CLOCK && self.rng.u32(..SHUFFLES_PER_SAMPLE) > 0 {
            return;
        }
        let (mover, constants) = (position.turn(), self.task.heuristics.constants);
        let merits = node.branches().map(|branch| merit(constants, &branch.estimate, mover));
        let mut shares = Vec::from_iter(merits);
        softmax(&mut shares);
        let sizes = [mover, !mover].map(|side| Some(estimate.size(side)));
        let has_no_draw =
            estimate.draws < LEAST_DRAWS || position.occupied().count_ones() > ENDING_MEN;
        let labels = Labels {
            sizes,
            // Without a draw to prove, a side holds only by winning.
            holds: if has_no_draw { sizes } else { [None; 2] },
            prospects: Some([estimate.prospect(mover), played.for_side(mover)]),
            moves: node.branches().map(|branch| branch.mv).zip(shares).collect(),
        };
        self.record.samples.push(Sample::new(position, &labels));
    }
}
