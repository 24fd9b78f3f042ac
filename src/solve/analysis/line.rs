//! Plays wins out to the end of the game, and measures them.

use antitb_proof::{Node, Subproof};
use antitb_rules::{Color, Move, Position};
use antitb_tables::Error;

use super::outcome::Outcome;
use super::root::RootState;

/// A larger strategy takes too long to walk for its length.
pub(super) const MAX_MEASURED_POSITIONS: u32 = 10_000;

/// Some plies to the end of the game, and the last of a strategy's moves on the way first.
type Longest = Option<(u32, Vec<Move>)>;

impl RootState<'_> {
    /// Gives a move the length and the longest line of the strategy that follows the `forced` moves,
    /// of which it is the first. The strategy has to be small, and its tables need their depths.
    pub(super) fn measure(
        &mut self,
        at: usize,
        forced: Vec<Move>,
        strategy: &Subproof,
    ) -> Result<(), Error> {
        let mut positions_left = MAX_MEASURED_POSITIONS;
        let longest =
            self.descend(strategy, &strategy.start, strategy.node, &mut positions_left)?;
        let Some((plies, line)) = longest else { return Ok(()) };
        let whole = forced.len() as u32 + plies;
        for played in (1..forced.len()).rev() {
            let position = forced[..played].iter().fold(self.position, |at, &mv| at.after(mv));
            self.lengths.note_win(&position, strategy.winner, whole - played as u32);
        }
        if self.moves[at].take_length(Some(whole - 1)) {
            self.moves[at].line = forced.into_iter().chain(line.into_iter().rev()).collect();
        }
        Ok(())
    }

    fn descend(
        &mut self,
        strategy: &Subproof,
        position: &Position,
        node: u32,
        positions_left: &mut u32,
    ) -> Result<Longest, Error> {
        let edges = match strategy.nodes().get(node).filter(|_| *positions_left > 0) {
            Some(Node::Moves(edges)) => edges,
            Some(Node::Over) => return Ok(Some((0, Vec::new()))),
            Some(Node::Table { .. }) => {
                return Ok(self
                    .sure_length(position, strategy.winner)?
                    .map(|plies| (plies, Vec::new())));
            }
            Some(Node::Reference) | None => return Ok(None),
        };
        *positions_left -= 1;
        let mut longest = None;
        for (mv, next) in edges {
            let below = self.descend(strategy, &position.after(mv), next, positions_left)?;
            let Some((plies, mut line)) = below else { return Ok(None) };
            line.push(mv);
            longest = longest.max(Some((plies + 1, line)));
        }
        longest
            .as_ref()
            .inspect(|(plies, _)| self.lengths.note_win(position, strategy.winner, *plies));
        Ok(longest)
    }

    /// The plies within which `winner` wins a later position, by the tables' depths or earlier searches.
    pub(super) fn sure_length(
        &self,
        position: &Position,
        winner: Color,
    ) -> Result<Option<u32>, Error> {
        self.lengths.sure(&self.analyser.endings, position, winner, &self.seen_twice)
    }

    /// Takes the lines that were asked for on, as far as they are known.
    pub(super) fn finish_lines(&mut self) -> Result<(), Error> {
        for at in 0..self.moves.len().min(self.question.lines()) {
            let m = &self.moves[at];
            let Some(winner) = m.winner().filter(|_| !m.is_line_whole) else { continue };
            let (mut line, next) = (m.line.clone(), self.position.after(m.mv));
            // The lengths may know a better defence than the strategy that was measured.
            if m.known.plies.is_some()
                && self.sure_length(&next, winner)?.map(|plies| plies + 1) == m.known.plies
            {
                line.truncate(1);
                line.extend(self.lengths.line(
                    &self.analyser.endings,
                    next,
                    winner,
                    self.question.whole_lines,
                )?);
            }
            if self.question.whole_lines {
                line = self.finished(line, winner)?;
            }
            (self.moves[at].line, self.moves[at].is_line_whole) = (line, true);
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
        let mut books = analyser.books.iter().filter(|book| book.winner(position) == Some(winner));
        let stored =
            stored.or_else(|| books.find_map(|book| book.moves(position).first().copied()));
        Ok(stored.or(if let [only] = position.legal_moves()[..] { Some(only) } else { None }))
    }
}
