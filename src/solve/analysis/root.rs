//! What is known of each move of the position in question, and what that adds up to.

use antitb_rules::{Color, Move, Position};

use super::answer::{Analysis, Basis, Candidate, Effort, Outcome, points_for};
use super::principal::merit;
use super::{Analyser, Purpose, Question, SolveError};
use crate::search::Goal;

/// No estimate comes nearer to a win, so that none looks like a proof.
pub const SUREST: f32 = 0.99;

pub(super) struct RootMove {
    pub(super) mv: Move,
    pub(super) by: Basis,
    pub(super) winner: Option<Color>,
    /// By colour, whether that side is shown to have no forced win after it.
    pub(super) is_refuted: [bool; 2],
    /// A guess at the mover's points, and the promise and the work that the search ranks it by.
    pub(super) points: f32,
    pub(super) promise: f32,
    pub(super) work: f32,
    /// The positions of its proof.
    pub(super) size: f32,
    pub(super) line: Vec<Move>,
    pub(super) is_line_whole: bool,
    pub(super) plies: Option<u32>,
    pub(super) dtz: Option<u32>,
}

impl RootMove {
    pub(super) fn new(mv: Move) -> RootMove {
        RootMove {
            mv,
            by: Basis::Search,
            winner: None,
            is_refuted: [false; 2],
            points: 0.5,
            promise: 0.0,
            work: 1.0,
            size: 0.0,
            line: vec![mv],
            is_line_whole: false,
            plies: None,
            dtz: None,
        }
    }

    pub(super) fn settle(&mut self, outcome: Outcome, by: Basis) {
        self.winner = if let Outcome::Won(winner) = outcome { Some(winner) } else { None };
        self.is_refuted = Color::ALL.map(|side| self.winner != Some(side));
        self.by = by;
    }

    fn is_drawn(&self) -> bool {
        self.is_refuted == [true; 2]
    }

    /// Whether a search with this goal has something to find out about it.
    pub(super) fn is_open(&self, goal: Goal) -> bool {
        self.winner.is_none()
            && match goal {
                Goal::Play => !self.is_drawn(),
                Goal::Prove(side) => !self.is_refuted[side as usize],
            }
    }

    /// The guess at the mover's points, within what is proved.
    fn points(&self, mover: Color) -> f32 {
        let most = if self.is_refuted[mover as usize] { 0.5 } else { SUREST };
        let least = if self.is_refuted[!mover as usize] { 0.5 } else { 1.0 - SUREST };
        self.points.clamp(least, most)
    }
}

pub(super) struct Root<'a> {
    pub(super) analyser: &'a Analyser<'a>,
    pub(super) question: &'a Question<'a>,
    purpose: Purpose,
    pub(super) position: Position,
    pub(super) seen_twice: Vec<Position>,
    pub(super) moves: Vec<RootMove>,
    /// The tables have put the moves in order, and leave nothing to search for.
    pub(super) is_ranked: bool,
    pub(super) effort: Effort,
}

impl<'a> Root<'a> {
    pub(super) fn new(
        analyser: &'a Analyser<'a>,
        question: &'a Question<'a>,
        purpose: Purpose,
    ) -> Root<'a> {
        let position = *question.position;
        let moves = question.moves.map_or_else(|| position.moves(), <[Move]>::to_vec);
        Root {
            analyser,
            question,
            purpose,
            position,
            seen_twice: position.seen_twice(question.history),
            moves: moves.into_iter().map(RootMove::new).collect(),
            is_ranked: false,
            effort: Effort::default(),
        }
    }

    /// The game's positions so far, this one included.
    pub(super) fn history(&self) -> Vec<Position> {
        let earlier = self.question.history;
        let recent = &earlier[earlier.len().saturating_sub(self.position.clock() as usize)..];
        [recent, &[self.position]].concat()
    }

    pub(super) fn is_settled(&self) -> bool {
        let mover = self.position.turn();
        let wins = self.moves.iter().filter(|m| m.winner == Some(mover)).count();
        let is_known = self.question.lines == 1 && self.outcome().is_some();
        self.is_ranked
            || is_known
            || wins >= self.question.lines
            || !self.moves.iter().any(|m| m.is_open(Goal::Play))
    }

    /// In play the search counts any return to the game's positions as a draw, which proves none.
    fn proves_draws(&self) -> bool {
        self.is_ranked || self.purpose == Purpose::Study
    }

    fn outcome(&self) -> Option<Outcome> {
        let (mover, moves) = (self.position.turn(), || self.moves.iter());
        if moves().any(|m| m.winner == Some(mover)) {
            Some(Outcome::Won(mover))
        } else if moves().all(|m| m.winner == Some(!mover)) {
            Some(Outcome::Won(!mover))
        } else {
            let is_drawn =
                moves().all(|m| m.is_refuted[mover as usize]) && moves().any(RootMove::is_drawn);
            (is_drawn && self.proves_draws()).then_some(Outcome::Drawn)
        }
    }

    /// The search counts a return to the root as a draw. So a quiet move that it calls drawn may be
    /// a detour that wins, unless the root is drawn.
    fn outcome_after(&self, m: &RootMove, outcome: Option<Outcome>) -> Option<Outcome> {
        let is_exact = || {
            let next = self.position.after(m.mv);
            self.is_ranked
                || outcome == Some(Outcome::Drawn)
                || next.clock() == 0
                || next.draw(self.analyser.rules(), &self.history()).is_some()
        };
        let is_drawn = || m.is_drawn() && self.proves_draws() && is_exact();
        m.winner.map(Outcome::Won).or_else(|| is_drawn().then_some(Outcome::Drawn))
    }

    /// The smallest wins come first. Then come the moves of most merit, and last the losses, from
    /// the longest if all lengths are known, and else from the hardest to prove.
    pub(super) fn rank(&mut self) {
        let mover = self.position.turn();
        let most_work = self.moves.iter().fold(1.0, |most, m| m.work.max(most));
        let knows_lengths =
            self.moves.iter().all(|m| m.winner != Some(!mover) || m.plies.is_some());
        let worth = |m: &RootMove| match (m.winner, m.plies) {
            (Some(winner), _) if winner == mover => (2, -m.size, false),
            (Some(_), Some(plies)) if knows_lengths => (0, plies as f32, false),
            (Some(_), _) => (0, m.size, false),
            _ if m.is_drawn() => (1, merit(0.0, most_work), true),
            _ if m.is_refuted[mover as usize] => (1, merit(m.promise.min(0.0), m.work), false),
            _ => (1, merit(m.promise, m.work), false),
        };
        if !self.is_ranked {
            self.moves.sort_by(|a, b| {
                let (a, b) = (worth(a), worth(b));
                b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then(b.2.cmp(&a.2))
            });
        }
    }

    /// The guess at the mover's points, once the moves are ranked.
    pub(super) fn points(&self) -> f32 {
        let mover = self.position.turn();
        let best = self.moves.iter().find(|m| m.winner.is_none());
        best.map_or(0.5, |best| best.points(mover))
    }

    pub(super) fn analysis(&mut self) -> Result<Analysis, SolveError> {
        self.rank();
        if self.question.whole_lines {
            self.finish_lines()?;
        }
        let (mover, outcome) = (self.position.turn(), self.outcome());
        // A move that has withstood more work may rank above one with a better guess.
        let mut ceiling = SUREST;
        let candidate = |m: &RootMove| {
            let outcome = self.outcome_after(m, outcome);
            if m.winner.is_none() {
                ceiling = if m.is_drawn() { 0.5 } else { m.points(mover).min(ceiling) };
            }
            let score = outcome.map_or(points_for(mover, ceiling), Outcome::score);
            Candidate { mv: m.mv, outcome, score, line: m.line.clone(), plies: m.plies, dtz: m.dtz }
        };
        let (moves, best) = (Vec::from_iter(self.moves.iter().map(candidate)), &self.moves[0]);
        // A win rests on one move, and any other outcome on all.
        let counted = &self.moves[..if best.winner == Some(mover) { 1 } else { moves.len() }];
        let longest = counted.iter().try_fold(0, |longest, m| Some(m.plies?.max(longest)));
        Ok(Analysis {
            outcome,
            by: outcome.and(counted.iter().map(|m| m.by).max()),
            score: outcome.map_or(moves[0].score, Outcome::score),
            line: best.line.clone(),
            plies: longest,
            moves,
            effort: Effort { is_settled: self.is_settled(), ..self.effort },
        })
    }
}
