//! Once the winner is proved, looks for the shortest win or the longest defence.

use antitb_rules::{CLOCK_LIMIT, Color, Move};

use super::lengths::{FULL, Interruption, LengthSearch};
use super::outcome::Basis;
use super::question::Search;
use super::root::{MoveState, RootState};
use crate::search::SolveError;

/// The search gives up after so many nodes without news, which take about ten seconds. Each further
/// ply would take several times as long again.
const PATIENCE_NODES: u64 = 100_000_000;
/// A turn may take this many nodes, or as many as all earlier turns of its kind.
const FIRST_TURN_NODES: u64 = 1 << 12;
/// A search within this breadth is as good as a full one.
const MOST_BREADTH: u8 = 64;

/// One of the two searches below a move. They all take turns.
struct LengthTask {
    mv: Move,
    /// [`FULL`] for the search that raises the lower bound.
    breadth: u8,
    nodes: u64,
    is_over: bool,
}

impl RootState<'_> {
    /// It has what the search for the result has left of the budget.
    pub(super) fn shorten(&mut self, search: &Search) -> Result<(), SolveError> {
        let Some(winner) = self.winner_to_shorten() else { return Ok(()) };
        let most_nodes = search.most_nodes();
        self.effort.need = 1.0;
        let both = |m: &MoveState| {
            [FULL, 0].map(|breadth| LengthTask { mv: m.mv, breadth, nodes: 0, is_over: false })
        };
        let mut tasks = Vec::from_iter(self.moves.iter().flat_map(both));
        (0..self.moves.len()).try_for_each(|at| self.take_bounds(at, winner).map(drop))?;
        let mut last_node = most_nodes.min(self.effort.nodes + PATIENCE_NODES);
        while self.effort.nodes < last_node
            && !(search.should_stop)(self.effort)
            && let Some((task, at, plies)) = self.next_turn(&mut tasks, winner)
        {
            let mut turn = LengthSearch {
                lengths: self.lengths,
                endings: &self.analyser.endings,
                side: winner,
                nodes: 0,
                max_nodes: task.nodes.max(FIRST_TURN_NODES).min(last_node - self.effort.nodes),
                should_stop: &|| (search.should_stop)(self.effort),
            };
            let ending = turn.run(&self.position.after(task.mv), plies, task.breadth);
            task.nodes += turn.nodes;
            self.effort.nodes += turn.nodes;
            let before = self.by_moves();
            let is_news = self.take_bounds(at, winner)?;
            match ending {
                Ok(()) if is_news => {}
                // It would only find again a win that the clock or a repetition spoils.
                Ok(()) if task.breadth >= MOST_BREADTH => task.is_over = true,
                Ok(()) => task.breadth += 1,
                Err(Interruption::Paused) => {}
                Err(Interruption::Full) => break,
                Err(Interruption::Table(error)) => return Err(error.into()),
            }
            self.rank();
            let after = self.by_moves();
            if (after.least_plies, after.plies) != (before.least_plies, before.plies) {
                last_node = most_nodes.min(self.effort.nodes + PATIENCE_NODES);
            }
            if after.plies != before.plies {
                self.tell(search)?;
            }
        }
        self.tell(search)
    }

    /// The task that has had least, the place of its move, and the plies after it to search. The
    /// best move gets as much as all others together.
    fn next_turn<'t>(
        &self,
        tasks: &'t mut [LengthTask],
        winner: Color,
    ) -> Option<(&'t mut LengthTask, usize, u8)> {
        let (whole, is_winner) = (self.by_moves(), winner == self.position.turn());
        let turn = |task: &'t mut LengthTask| {
            let at = self.moves.iter().position(|m| m.mv == task.mv)?;
            let (m, next) = (&self.moves[at], self.position.after(task.mv));
            // A win must beat the best so far, and a defence matters while it may be the longest.
            let to_beat = if is_winner { whole.plies.unwrap_or(u32::MAX) } else { m.most_plies() };
            let matters = if is_winner {
                m.known.bounds.may_win(winner)
            } else {
                to_beat > whole.least_plies
            };
            let most = (to_beat.checked_sub(2)?).min(CLOCK_LIMIT.saturating_sub(next.clock()));
            let least = m.known.least_plies.saturating_sub(1);
            let plies = if task.breadth == FULL { least.max(2).min(most) } else { most };
            (matters && least <= most && !task.is_over).then_some((task, at, plies as u8))
        };
        let spent = |(task, at, _): &(&mut LengthTask, usize, u8)| {
            task.nodes / if *at == 0 { self.moves.len() as u64 } else { 1 }
        };
        tasks.iter_mut().filter_map(turn).min_by_key(spent)
    }

    /// Takes over what the lengths know of a move, and says whether that is news.
    fn take_bounds(&mut self, at: usize, winner: Color) -> Result<bool, SolveError> {
        let next = self.position.after(self.moves[at].mv);
        let least = self.lengths.of(&self.analyser.endings, &next, winner)?.least;
        let (most, m) = (self.sure_length(&next, winner)?, &mut self.moves[at]);
        if !m.known.bounds.may_win(winner) {
            return Ok(false);
        }
        most.inspect(|_| m.settle(winner, Basis::Search));
        let least = u32::from(least) + 1;
        let is_longer = least > m.known.least_plies;
        m.is_line_whole &= !is_longer;
        m.known.least_plies = m.known.least_plies.max(least);
        Ok(m.take_length(most) || is_longer)
    }
}
