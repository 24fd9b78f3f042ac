//! Gives the lines of games their verdicts, and annotates the games with them.

mod checker;
mod gaps;
mod in_order;
mod many;
mod verdict;

use antitb_solve::analysis::{SolveError, Standing};

use crate::pgn::Game;
pub use checker::LineChecker;
pub(crate) use checker::check_search;
pub use gaps::{Coverage, Gap};
pub use many::{Listener, Many};
pub use verdict::{JudgedLine, Verdict};

/// The NAGs for `??` and `?`.
const BLUNDER: u8 = 4;
const MARKED_BAD: [u8; 2] = [2, BLUNDER];

impl LineChecker<'_> {
    /// Judges the lines of a game one by one, and adds the verdicts and mistakes to its comments.
    fn lines(&mut self, game: &mut Game) -> impl Iterator<Item = Result<JudgedLine, SolveError>> {
        self.start_game(game);
        game.leaves().into_iter().map(|leaf| self.annotate(game, leaf))
    }

    fn annotate(&mut self, game: &mut Game, leaf: usize) -> Result<JudgedLine, SolveError> {
        if game.illegal_move(leaf).is_some() {
            return Ok(JudgedLine::new(game, leaf, Standing::UNKNOWN, &[], self));
        }
        let (standing, mistakes) = self.check(game, leaf)?;
        let line = JudgedLine::new(game, leaf, standing, &mistakes, self);
        for (mistake, named) in mistakes.iter().zip(&line.mistakes) {
            let node = &mut game.nodes[mistake.node];
            if !node.nags.iter().any(|nag| MARKED_BAD.contains(nag)) {
                node.nags.push(BLUNDER);
            }
            node.comment_once(&named.to_string());
        }
        // The moves from a castling on are not written, so its verdict goes before it.
        let last = game.path(leaf).into_iter().rfind(|&node| game.nodes[node].mv().is_some());
        game.nodes[last.unwrap_or(0)].comment_once(&line.conclusion());
        Ok(line)
    }
}
