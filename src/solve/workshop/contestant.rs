//! One version of the search, which plays games and looks for proofs as the engine and the solver do.

use std::time::{Duration, Instant};

use antitb_rules::{Color, Position};
use antitb_tables::Tablebase;

use crate::analysis::{
    Analyser, Analysis, Budget, Cache, Effort, Outcome, Purpose, Question, Search,
};
use crate::endings::Endings;
use crate::engine::{Game, Lag, Limits};
use crate::prove::Solver;
use crate::search::{Heuristics, SolveError};

/// A game in which neither side has captured or moved a pawn for so many plies counts as drawn.
const DRAWN_CLOCK: u32 = 40;
/// A clock of nodes gains one part in so many of its start with each move.
const INCREMENTS_PER_CLOCK: u64 = 100;
/// On such a clock a node stands for this time, so that the engine's own rules can share it out.
const NODE_TIME: Duration = Duration::from_millis(1);
/// About what a search of a second, or of so many nodes, can fill.
const BYTES_PER_SECOND: f64 = 400e6;
const BYTES_PER_NODE: u64 = 200;

/// What a search may spend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Allowance {
    /// For each move or proof. The outcome is the same on every machine.
    Nodes(u64),
    /// The same in time, which also counts what a node costs.
    Time(Duration),
    /// Nodes for a whole game, which the player shares out as it would its time.
    Clock(u64),
}

#[derive(Clone, Copy)]
pub struct Contestant<'a> {
    pub heuristics: Heuristics<'a>,
    pub tables: &'a Tablebase,
    /// It leaves larger tables alone.
    pub men: u32,
    pub allowance: Allowance,
    /// Whether it varies among equal moves.
    pub varies: bool,
}

/// A contestant in the course of a game.
struct Player<'a> {
    contestant: &'a Contestant<'a>,
    cache: Cache,
    nodes: u64,
}

impl Contestant<'_> {
    fn bytes(&self) -> usize {
        let filled = match self.allowance {
            Allowance::Nodes(nodes) => nodes.saturating_mul(BYTES_PER_NODE) as usize,
            Allowance::Time(time) => (time.as_secs_f64() * BYTES_PER_SECOND) as usize,
            Allowance::Clock(nodes) => nodes.saturating_mul(BYTES_PER_NODE / 8) as usize,
        };
        filled.saturating_mul(4).clamp(1 << 20, 1 << 30)
    }

    /// The nodes that it takes to find out whether a side wins, or else to spend its allowance.
    pub(crate) fn solve(&self, position: Position, winner: Color) -> Result<u64, SolveError> {
        let endings = Endings { tables: self.tables, men: self.men, on_fault: None };
        let solver = Solver::with(endings, self.heuristics).memory(self.bytes());
        let start = Instant::now();
        let is_late = || matches!(self.allowance, Allowance::Time(time) if start.elapsed() >= time);
        let solver = match self.allowance {
            Allowance::Nodes(nodes) | Allowance::Clock(nodes) => solver.max_nodes(nodes),
            Allowance::Time(_) => solver.until(&is_late),
        };
        Ok(solver.solve_from(position, Vec::new(), winner)?.nodes)
    }

    /// Plays on until a rule ends the game, or a player has proved its own win. `sides` are by colour.
    /// `hear` gets each position with its analysis, and says whether to go on.
    pub(crate) fn play(
        sides: [&Contestant; 2],
        start: Position,
        mut hear: impl FnMut(&Position, &Analysis) -> bool,
    ) -> Result<Option<Outcome>, SolveError> {
        let mut players = [Player::new(sides[0])?, Player::new(sides[1])?];
        let (mut game, rules) = (Game::new(start), sides[0].tables.rules());
        loop {
            let position = *game.position();
            if let Some(result) = position.outcome(rules) {
                return Ok(Some(Outcome::of(&position, result)));
            } else if position.clock() >= DRAWN_CLOCK
                || position.draw(rules, game.history()).is_some()
            {
                return Ok(Some(Outcome::Drawn));
            } else if let [forced] = position.legal_moves()[..] {
                game.push(forced);
                continue;
            }
            let analysis = players[position.turn() as usize].think(&game)?;
            if !hear(&position, &analysis) {
                return Ok(None);
            } else if analysis.outcome == Some(Outcome::Won(position.turn())) {
                return Ok(analysis.outcome);
            }
            game.push(analysis.moves[0].mv);
        }
    }
}

impl<'a> Player<'a> {
    fn new(contestant: &'a Contestant<'a>) -> Result<Player<'a>, SolveError> {
        let cache = Cache::new(Purpose::Play, contestant.bytes())?;
        Ok(Player { contestant, cache, nodes: 0 })
    }

    fn think(&mut self, game: &Game) -> Result<Analysis, SolveError> {
        let Contestant { heuristics, tables, men, allowance, varies } = *self.contestant;
        let (start, time_of) = (Instant::now(), |nodes: u64| NODE_TIME.mul_f64(nodes as f64));
        let (mut nodes, mut budget) = (None, None);
        match allowance {
            Allowance::Nodes(most) => nodes = Some(most),
            Allowance::Time(_) => {}
            Allowance::Clock(clock) => {
                let increment = clock / INCREMENTS_PER_CLOCK;
                let left =
                    (clock + game.moves().len() as u64 / 2 * increment).saturating_sub(self.nodes);
                let (time, increment) = ([Some(time_of(left)); 2], [time_of(increment); 2]);
                let limits = Limits { time, increment, ..Limits::default() };
                budget = limits.budget(Color::White, Lag::default(), heuristics.constants);
            }
        }
        let should_stop = |Effort { nodes, need, .. }| match allowance {
            Allowance::Time(time) => start.elapsed() >= time,
            _ => budget.is_some_and(|budget| time_of(nodes) >= budget.for_need(need)),
        };
        let question = Question {
            seeks_exact_length: false,
            whole_lines: false,
            seed: varies.then_some(self.nodes),
            budget: Budget::Search(Search { nodes, ..Search::until(&should_stop) }),
            ..Question::new(game.position(), game.history())
        };
        let analyser = Analyser::with_tables_of(tables, men).steered_by(heuristics);
        let analysis = analyser.judge(&question, Some(&mut self.cache))?;
        self.nodes += analysis.effort.nodes;
        Ok(analysis)
    }
}
