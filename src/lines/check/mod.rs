//! Gives the lines of games their verdicts, and annotates the games with them.

mod gaps;
mod judge;
mod verdict;

use antitb_solve::prove::SolveError;

use crate::pgn::Game;
pub use gaps::{Coverage, Gap};
pub use judge::Judge;
pub use verdict::{JudgedLine, Verdict};

/// The NAGs for `??` and `?`.
const BLUNDER: u8 = 4;
const MARKED_BAD: [u8; 2] = [2, BLUNDER];

impl Judge<'_> {
    /// Judges the lines of a game one by one, and adds the verdicts and mistakes to its comments.
    pub fn lines(
        &mut self,
        game: &mut Game,
    ) -> impl Iterator<Item = Result<JudgedLine, SolveError>> {
        self.start_game();
        game.leaves().into_iter().map(|leaf| self.annotate(game, leaf))
    }

    fn annotate(&mut self, game: &mut Game, leaf: usize) -> Result<JudgedLine, SolveError> {
        if game.illegal_move(leaf).is_some() {
            return Ok(JudgedLine::new(game, leaf, None, &[], self.side));
        }
        let (finding, mistakes) = self.judge(game, leaf)?;
        let line = JudgedLine::new(game, leaf, finding, &mistakes, self.side);
        for (mistake, named) in mistakes.iter().zip(&line.mistakes) {
            let node = &mut game.nodes[mistake.node];
            if !node.nags.iter().any(|nag| MARKED_BAD.contains(nag)) {
                node.nags.push(BLUNDER);
            }
            add_once(&mut node.comments, named.to_string());
        }
        add_once(&mut game.nodes[leaf].comments, line.conclusion());
        Ok(line)
    }
}

/// Lines share moves, and a file may be annotated twice.
fn add_once(comments: &mut Vec<String>, comment: String) {
    if !comments.contains(&comment) {
        comments.push(comment);
    }
}
