//! Choosing a move: from tables, then from proofs and books, then by another engine or our own thinking.

use antitb_rules::Move;
use antitb_solve::analysis::{Analysis, Basis, Bounds, Cache, Outcome, Purpose, SolveError};
use antitb_solve::engine::{Lag, Openings, Thinker};

use super::delegate::{self, Delegate};
use super::info::Info;
use super::options::Options;

/// The answer to one `go`, while it is looked for.
pub(super) struct Turn<'a> {
    pub thinker: Thinker<'a>,
    pub options: &'a Options,
    pub openings: &'a Openings,
    pub cache: &'a mut Cache,
    pub delegate: &'a mut Option<Delegate>,
    pub lag: Lag,
    pub info: Info<'a>,
}

fn best_line(mut analysis: Analysis) -> Vec<Move> {
    analysis.moves.swap_remove(0).line
}

impl Turn<'_> {
    /// The move, and the replies that are expected.
    pub fn choose(&mut self, allowed: &[Move]) -> Result<Vec<Move>, SolveError> {
        let (Thinker { game, limits, timer, lines, seed, .. }, purpose) =
            (self.thinker, self.cache.purpose());
        let (position, is_play) = (game.position(), purpose == Purpose::Play);
        let known = self.thinker.look_up(self.cache, allowed)?;
        if let Some(outcome) = known.outcome.filter(|_| known.moves.is_empty()) {
            self.info.tell_end(outcome);
            return Ok(Vec::new());
        }
        // A clock has no time for the length of a loss in which there is no choice.
        let is_forced = is_play && limits.has_clock() && allowed.len() == 1;
        if known.effort.is_settled || is_forced && known.outcome.is_some() {
            // What an earlier search has proved is a proof by now.
            let by = known
                .by
                .map_or(Basis::Tables, |by| if by == Basis::Search { Basis::Proof } else { by });
            self.info.tell(&known, Some(by.name()));
            return Ok(best_line(known));
        }
        // Only the first of several lines has to be worth playing.
        if lines > 1 || known.moves[0].standing.bounds.winner().is_some() {
            return self.think(allowed);
        }
        let bounds = || known.moves.iter().map(|candidate| candidate.standing.bounds);
        let is_playable = |own: Bounds| {
            own.winner().is_none()
                && !bounds().any(|other| own.is_inferior_to(other, position.turn()))
        };
        let playable =
            known.moves.iter().filter(|candidate| is_playable(candidate.standing.bounds));
        let mut moves = Vec::from_iter(playable.map(|candidate| candidate.mv));
        if is_play && timer.budget.is_some() {
            // Only a clock saves the time. Otherwise it goes into the tree for the next move.
            if moves.len() == 1 && limits.has_clock() {
                return Ok(moves);
            }
            if let Some(mv) = self.openings.opening_move(position, &moves, seed.unwrap_or(0)) {
                self.info.tell_move(mv, "opening");
                return Ok(vec![mv]);
            }
        }
        let is_in_book = known.moves[0].is_book_move;
        if !is_in_book && let Some(choice) = self.ask_delegate(&moves) {
            return Ok(choice);
        }
        // A stored loss may still be the longest, if all other moves lose too.
        let is_lost = |mv: &&Move| {
            known.moves.iter().any(|m| m.mv == **mv && m.standing.bounds.winner().is_some())
        };
        moves.extend(allowed.iter().filter(is_lost));
        self.think(&moves)
    }

    fn wins(&self, analysis: &Analysis) -> bool {
        analysis.moves[0].outcome == Some(Outcome::Won(self.info.mover))
    }

    fn think(&mut self, moves: &[Move]) -> Result<Vec<Move>, SolveError> {
        let report = |analysis: &Analysis| self.info.tell(analysis, None);
        let analysis = self.thinker.think(self.cache, moves, Some(&report))?;
        if analysis.effort.is_out_of_memory {
            self.info.output.warn("what the search has proved fills its memory; raise Hash");
        }
        if self.wins(&analysis) && self.thinker.keeps_win {
            return Ok(self.by_solver(analysis));
        } else if analysis.moves[0].is_book_move && analysis.outcome.is_none() {
            self.info.tell(&analysis, Some("open book"));
        }
        Ok(best_line(analysis))
    }

    fn by_solver(&self, analysis: Analysis) -> Vec<Move> {
        self.info.tell(&analysis, Some("solver"));
        best_line(analysis)
    }

    /// The other engine's move, or a win that is found beside it. Without either, the timer is set
    /// to what is left.
    fn ask_delegate(&mut self, moves: &[Move]) -> Option<Vec<Move>> {
        let (engine, options, output) = (self.delegate.as_mut()?, self.options, self.info.output);
        let Thinker { game, limits, timer, .. } = self.thinker;
        let mut ask =
            || engine.choose(game, moves, limits, timer.signals, options.overhead, output);
        // A limit of depth or nodes asks for the same move every time.
        let (answer, own) = match options.solver && (timer.budget.is_some() || !limits.is_bounded())
        {
            true => self.thinker.think_beside(self.cache, moves, ask),
            false => (ask(), None),
        };
        let lost = Some(Outcome::Won(!self.info.mover));
        let candidates = own.iter().filter(|own| own.outcome != lost).flat_map(|own| &own.moves);
        let losing = Vec::from_iter(candidates.filter(|m| m.outcome == lost).map(|m| m.mv));
        let won = own.filter(|own| self.wins(own));
        match answer {
            Ok(_) if won.is_some() => {}
            Ok(line) if losing.contains(&line[0]) => {
                output.note(format_args!("{} loses by force", line[0]));
            }
            Ok(line) if moves.contains(&line[0]) => return Some(line),
            // Some engines know no `searchmoves`.
            Ok(line) => output.note(format_args!("the engine's {} is ruled out", line[0])),
            Err(fault) => {
                delegate::report(options, &fault, output);
                *self.delegate = None;
            }
        }
        self.thinker.timer = timer.for_the_rest(limits, self.info.mover, self.lag);
        won.map(|won| self.by_solver(won))
    }
}
