//! Plays wins out to the end of the game.

use antitb_proof::{Node, Subproof};
use antitb_rules::{CLOCK_LIMIT, Color, Move, Position};
use antitb_tables::Error;

use super::answer::Outcome;
use super::root::Root;
use crate::search::excuse;

/// A larger strategy takes too long to walk for its length.
pub(super) const MAX_MEASURED_POSITIONS: u32 = 10_000;

/// Some plies to the end of the game, and the last of a strategy's moves on the way first.
type Longest = Option<(u32, Vec<Move>)>;

impl Root<'_> {
    /// The most plies that a strategy takes to end the game, with its moves in that line. It has to
    /// be a small one, and the tables that it ends in need their depths.
    pub(super) fn longest_line(&self, strategy: &Subproof) -> Result<Longest, Error> {
        let mut positions_left = MAX_MEASURED_POSITIONS;
        let longest =
            self.descend(strategy, &strategy.start, strategy.node, &mut positions_left)?;
        Ok(longest.map(|(plies, line)| (plies, line.into_iter().rev().collect())))
    }

    fn descend(
        &self,
        strategy: &Subproof,
        position: &Position,
        node: u32,
        positions_left: &mut u32,
    ) -> Result<Longest, Error> {
        match strategy.nodes().get(node).filter(|_| *positions_left > 0) {
            Some(Node::Over) => Ok(Some((0, Vec::new()))),
            Some(Node::Table { .. }) => Ok(self.depth(position)?.map(|plies| (plies, Vec::new()))),
            Some(Node::Moves(edges)) => {
                *positions_left -= 1;
                let mut longest = None;
                for (mv, next) in edges {
                    let below =
                        self.descend(strategy, &position.after(mv), next, positions_left)?;
                    let Some((plies, mut line)) = below else { return Ok(None) };
                    line.push(mv);
                    longest = longest.max(Some((plies + 1, line)));
                }
                Ok(longest)
            }
            Some(Node::Reference) | None => Ok(None),
        }
    }

    /// The depth to win, where neither the clock nor a repetition can come between.
    fn depth(&self, position: &Position) -> Result<Option<u32>, Error> {
        let dtw = self.analyser.tables.dtw(position);
        let dtw =
            dtw.or_else(|error| excuse(self.analyser.bystander, position, error).map(|()| None))?;
        let is_sure = |&plies: &u32| {
            position.clock() + plies <= CLOCK_LIMIT
                && (position.clock() == 0 || self.seen_twice.is_empty())
        };
        Ok(dtw.map(i32::unsigned_abs).filter(is_sure))
    }

    /// Takes the lines that were asked for on through the tables and the stored proofs.
    pub(super) fn finish_lines(&mut self) -> Result<(), Error> {
        for at in 0..self.moves.len().min(self.question.lines) {
            let m = &self.moves[at];
            if let Some(winner) = m.winner.filter(|_| !m.is_line_whole) {
                self.moves[at].line = self.finished(m.line.clone(), winner)?;
                self.moves[at].is_line_whole = true;
            }
        }
        Ok(())
    }

    fn finished(&self, mut line: Vec<Move>, winner: Color) -> Result<Vec<Move>, Error> {
        let (mut position, mut history) = (self.position, self.question.history.to_vec());
        for ply in 0.. {
            if ply == line.len() {
                let next = self.next_move(&position, &history, winner)?;
                let Some(mv) = next else { break };
                line.push(mv);
            }
            history.push(position);
            position = position.after(line[ply]);
        }
        Ok(line)
    }

    /// The winner's move, or the defence that is hardest to beat.
    fn next_move(
        &self,
        position: &Position,
        history: &[Position],
        winner: Color,
    ) -> Result<Option<Move>, Error> {
        let (analyser, hurry) = (self.analyser, self.question.hurry);
        if position.outcome(analyser.rules()).is_some() || hurry() {
            return Ok(None);
        }
        if let Some(ranked) = analyser.table_moves(position, history, hurry)? {
            let is_won = Outcome::of(position, ranked[0].category) == Outcome::Won(winner);
            return Ok(is_won.then_some(ranked[0].mv));
        }
        let stored = analyser.find(position, &self.seen_twice).and_then(|(proof, strategy)| {
            let is_choice = position.turn() != winner && position.legal_moves().len() > 1;
            let largest = || proof.branches(position).first().map(|branch| branch.mv);
            if is_choice { largest() } else { strategy.winning_move(position, strategy.node) }
        });
        Ok(stored.or(if let [only] = position.legal_moves()[..] { Some(only) } else { None }))
    }
}
