//! The one function from a game so far and a budget to what is known of it.

use std::sync::atomic::Ordering::Relaxed;

use antitb_proof::Proof;
use antitb_rules::{Draw, Position};
use web_time::Instant;

use super::analyser::Analyser;
use super::answer::Analysis;
use super::cache::{Cache, Purpose};
use super::outcome::{Basis, Bounds, Outcome};
use super::question::{Budget, Question, Scope, Search};
use super::root::RootState;
use super::standing::Standing;
use crate::prove::{ProofStatus, Solver};
use crate::search::SolveError;

impl Analyser<'_> {
    /// Analyses a position under the fifty-move rule and threefold repetition.
    ///
    /// `history` is as for [`Tablebase::root_moves`](antitb_tables::Tablebase::root_moves). A missing
    /// table is searched through; a damaged table or proof is an error, as is a proof or book under other rules.
    pub fn analyse(
        &self,
        position: &Position,
        history: &[Position],
    ) -> Result<Analysis, SolveError> {
        self.proofs.iter().try_for_each(|proof| proof.check_rules(self.rules()))?;
        self.books.iter().try_for_each(|book| book.check_rules(self.rules()))?;
        let start = Instant::now();
        let should_stop =
            |_| start.elapsed() >= self.time || self.stop.is_some_and(|flag| flag.load(Relaxed));
        let budget = Budget::Search(Search::until(&should_stop));
        let analysis =
            self.judge(&Question { budget, ..Question::new(position, history) }, None)?;
        let fault = self.proofs.iter().find_map(Proof::take_fault);
        fault.map_or(Ok(analysis), |fault| Err(fault.into()))
    }

    /// Answers a question. A `cache` lets it build on earlier answers, which must have been given
    /// under the same tables, proofs and books.
    #[doc(hidden)]
    pub fn judge(
        &self,
        question: &Question,
        cache: Option<&mut Cache>,
    ) -> Result<Analysis, SolveError> {
        let purpose = cache.as_ref().map_or(Purpose::Study, |cache| cache.purpose());
        if let Some(ended) = self.ended(question, purpose)? {
            return Ok(ended);
        } else if question.scope == Scope::Result {
            return self.result(question);
        }
        match (cache, question.budget) {
            (Some(Cache { trees, lengths, kept, .. }), budget) => {
                let mut root = RootState::new(self, question, purpose, lengths);
                root.look_up(kept.as_ref())?;
                if let Budget::Search(search) = budget {
                    root.search(trees, &search)?;
                    // This comes first, since the search for a shorter win may take all the time.
                    if search.keeps_win && !(question.hurry)() {
                        *kept = root.proved_win(trees).or(kept.take());
                    }
                    root.shorten(&search)?;
                }
                root.analysis()
            }
            (None, Budget::Search(_)) => {
                self.judge(question, Some(&mut Cache::new(purpose, self.memory)?))
            }
            (None, _) => self.judge(question, Some(&mut Cache::default())),
        }
    }

    /// A player goes on after a draw that nobody has claimed.
    fn ended(&self, question: &Question, purpose: Purpose) -> Result<Option<Analysis>, SolveError> {
        let draw = self.first_draw(question).filter(|_| purpose == Purpose::Study);
        let standing = match draw {
            Some(_) => Standing::proved(Outcome::Drawn, Basis::GameEnd),
            None => match self.game_over(question.position) {
                Some(standing) => standing,
                None => return Ok(None),
            },
        };
        let mut analysis = Analysis { draw, ..Analysis::of(standing) };
        if question.scope == Scope::AllMoves {
            analysis.distances = self.distances(question.position)?;
        }
        Ok(Some(analysis))
    }

    fn first_draw(&self, question: &Question) -> Option<(usize, Draw)> {
        let Question { position, history, counts_earlier_draws, .. } = *question;
        let earlier = history.iter().enumerate().take_while(|_| counts_earlier_draws);
        (earlier.chain([(history.len(), position)]))
            .find_map(|(ply, at)| Some((ply, at.draw(self.rules(), &history[..ply])?)))
    }

    /// The answer that says nothing of the moves, but for one that a search has found to win.
    fn result(&self, question: &Question) -> Result<Analysis, SolveError> {
        let Question { position, history, hurry, .. } = *question;
        let known = self.look_up(position, history, hurry)?.0;
        let Budget::Proof { winner, should_stop, is_sound } = question.budget else {
            return Ok(Analysis::of(known));
        };
        if known.outcome().is_some() || !known.bounds.may_win(winner) {
            return Ok(Analysis::of(known));
        }
        let solver =
            Solver::with(self.endings, self.heuristics()).threads(self.threads).memory(self.memory);
        let vouch = |at: &Position| self.by_books(at);
        let solver = solver.proofs(self.proofs).voucher(&vouch).until(should_stop);
        let found = solver.solve_from(*position, position.seen_twice(history), winner)?;
        let (bounds, best) = match found.verdict {
            ProofStatus::Proved(proof) if is_sound(&proof) => {
                (Bounds::of(Outcome::Won(winner)), found.best)
            }
            ProofStatus::Refuted => (Bounds::no_win_for(winner), None),
            _ => (Bounds::OPEN, None),
        };
        Ok(Analysis {
            line: Vec::from_iter(best),
            ..Analysis::of(known.narrowed(bounds, Basis::Search))
        })
    }
}
