//! A search that goes on from a book, and keeps it up to date.

use antitb_proof::{Strategies, Strategy};
use antitb_rules::{Line, Position};

use super::{ProofStatus, Solution, SolveError, Solver};
use crate::book::Keeper;

impl Solver<'_> {
    /// It looks for the best moves of both sides, as a player does, and not for the smallest proof.
    pub fn for_play(self) -> Self {
        Solver { is_for_play: true, ..self }
    }

    /// Searches the keeper's line. A proof that it gives refers to the book.
    pub fn extend(&self, keeper: &Keeper) -> Result<Solution, SolveError> {
        let (line, solver) = (keeper.line(), Solver { saved: None, proofs: &[], ..*self });
        let solution = solver.extend_at(keeper, line)?;
        // A win reaches back over the winner's own moves, and over forced ones.
        for earlier in (0..line.moves.len()).rev().map(|plies| line.prefix(plies)) {
            let position = earlier.end();
            let has_no_say = position.turn() == keeper.side() || position.moves().len() == 1;
            let next = position.after(line.moves[earlier.moves.len()]);
            if !has_no_say || keeper.book().proved(&next).is_none() {
                break;
            }
            Solver { workers: None, ..solver }.max_nodes(0).extend_at(keeper, &earlier)?;
        }
        self.tell_saved(keeper.save());
        Ok(solution)
    }

    fn extend_at(&self, keeper: &Keeper, line: &Line) -> Result<Solution, SolveError> {
        let (book, side, root) = (keeper.book().clone(), keeper.side(), line.end());
        let best = book.best_move(&root);
        if book.proved(&root).is_some()
            && (best.is_some() || root.turn() != side)
            && line.seen_twice().is_empty()
            && line.drawn_after(self.rules()).is_none()
        {
            let proof = Strategies::default().subproof(root, side, Strategy::REFERENCE);
            return Ok(Solution::without_search(ProofStatus::Proved(proof), best));
        }
        let (hints, vouch) = (book.hints(), |at: &Position| Some((side, book.proved(at)?)));
        let solver = Solver { keeper: Some((keeper, &book)), ..*self };
        let mut solution = solver.voucher(&vouch).guide(&hints).solve(line, side)?;
        if matches!(&solution.verdict, ProofStatus::Proved(proof) if !keeper.enter(proof)) {
            solution.verdict = ProofStatus::Unknown;
        }
        Ok(solution)
    }
}
