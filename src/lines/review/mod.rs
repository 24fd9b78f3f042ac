//! Finds where a game was won and lost.
//!
//! At each ply only the moves that were *not* played are analysed. A position is then worth the
//! better of those and of the position that follows, so that every proof serves all plies before
//! it, and no two verdicts on a game can disagree.

mod annotate;
pub mod puzzle;
mod saved;
mod summary;

use std::time::Duration;

use antitb_rules::{Color, Move, Position};
use antitb_solve::analysis::{
    Analyser, Analysis, Basis, Budget, Cache, MISTAKE_POINTS, Mistake, NEARLY_WON, Outcome,
    Question, Search, SolveError, Standing,
};
use web_time::Instant;

pub use self::saved::Findings;
pub use self::summary::{Counts, Summary, opening};
use crate::pgn::{Game, Step};

/// The share of a game's time that goes to a first look at every ply.
const FIRST_PASS: f64 = 0.3;
/// Each later pass gives a ply so many times as long, so that little of the work is done twice.
const GROWTH: u32 = 3;
/// The plies that are shown of a better line that is only a guess.
const GUESSED_PLIES: usize = 6;

pub struct Review {
    /// The side whose mistakes are named, if not both.
    pub player: Option<Color>,
    pub start: Standing,
    pub plies: Vec<Ply>,
    /// Why the main line could not be followed to its end, and whether that is for an illegal move.
    pub broken_off: Option<(String, bool)>,
}

pub struct Ply {
    /// The game's node after the move.
    node: usize,
    pub from: Position,
    pub mv: Move,
    pub before: Standing,
    pub after: Standing,
    /// A line that starts with a better move, if this one is a mistake.
    pub better: Option<Vec<Move>>,
}

impl Ply {
    /// What is wrong with it, if it is named as a mistake.
    pub fn mistake(&self) -> Option<Mistake> {
        self.better.as_ref().and(Mistake::between(self.before, self.after, self.from.turn()))
    }

    /// Whether it is a mistake in a position that is proved to be won.
    pub fn misses_win(&self) -> bool {
        self.better.is_some() && self.before.bounds.winner() == Some(self.from.turn())
    }
}

impl Review {
    /// The side whose points its scores are given in.
    pub fn viewer(&self) -> Color {
        self.player.unwrap_or(Color::White)
    }

    /// Each run of plies that starts in a proved win, and ends in the next proof of another outcome.
    pub fn wins_thrown_away(&self) -> impl Iterator<Item = (Color, &[Ply])> {
        self.plies.split_inclusive(|ply| ply.after.outcome().is_some()).filter_map(|run| {
            let (before, after) = (run[0].before.outcome()?, run.last()?.after.outcome()?);
            let Outcome::Won(side) = before else { return None };
            (after != before && self.player.is_none_or(|own| own == side)).then_some((side, run))
        })
    }
}

pub struct Reviewer<'a> {
    pub analyser: Analyser<'a>,
    pub cache: &'a mut Cache,
    /// For each game.
    pub time: Duration,
    /// Ends a review before its time.
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

/// A game's main line, while it is reviewed.
struct MainLine {
    nodes: Vec<usize>,
    positions: Vec<Position>,
    moves: Vec<Move>,
    /// The analyser knows no castling, so nothing is proved before this ply.
    first_provable: usize,
    /// The ply at which a rule has drawn the game, or else the last.
    end: usize,
    /// For each position, the analysis of the moves that were not played.
    others: Vec<Option<Analysis>>,
    standings: Vec<Standing>,
}

impl Reviewer<'_> {
    /// Only the mistakes of `player` are named, if there is one.
    pub fn review(&mut self, game: &Game, player: Option<Color>) -> Result<Review, SolveError> {
        let deadline = Instant::now() + self.time;
        let mut line = MainLine::new(game, &self.analyser);
        let mut slice = self.time.mul_f64(FIRST_PASS) / (line.end as u32 + 1);
        self.pass(&mut line, slice, deadline, |_, _| true)?;
        loop {
            let doubts = (0..=line.end).filter(|&ply| line.is_in_doubt(ply)).count() as u32;
            let left = deadline.saturating_duration_since(Instant::now());
            // A search starts afresh at its root, so a shorter one would only know less.
            if doubts == 0 || left <= slice || (self.is_cancelled)() {
                return Ok(line.review(game, player));
            }
            slice = (slice * GROWTH).min(slice.max(left / doubts));
            let is_due = |line: &MainLine, ply| {
                line.is_in_doubt(ply) && Instant::now() + slice / 2 < deadline
            };
            self.pass(&mut line, slice, deadline, is_due)?;
        }
    }

    /// Works backwards through the game.
    fn pass(
        &mut self,
        line: &mut MainLine,
        slice: Duration,
        deadline: Instant,
        is_due: impl Fn(&MainLine, usize) -> bool,
    ) -> Result<(), SolveError> {
        for ply in (0..=line.end).rev() {
            line.update(ply);
            if line.is_open(ply) && is_due(line, ply) {
                let (until, is_cancelled) =
                    (deadline.min(Instant::now() + slice), self.is_cancelled);
                let should_stop = |_| Instant::now() >= until || is_cancelled();
                let question = Question {
                    moves: Some(&line.moves_not_played(ply)),
                    seeks_exact_length: false,
                    budget: Budget::Search(Search::until(&should_stop)),
                    ..Question::new(&line.positions[ply], &line.positions[..ply])
                };
                line.others[ply] = Some(self.analyser.judge(&question, Some(self.cache))?);
                line.update(ply);
            }
        }
        Ok(())
    }
}

impl MainLine {
    fn new(game: &Game, analyser: &Analyser) -> MainLine {
        let next = |&node: &usize| game.nodes[node].children.first().copied();
        let is_legal = |&node: &usize| node == 0 || game.nodes[node].mv().is_some();
        let nodes = Vec::from_iter(std::iter::successors(Some(0), next).take_while(is_legal));
        let steps = || nodes.iter().map(|&node| &game.nodes[node]);
        let drawn = game.drawn_after(nodes[nodes.len() - 1], analyser.rules());
        MainLine {
            positions: steps().map(|node| node.position).collect(),
            moves: steps().filter_map(|node| node.mv()).collect(),
            first_provable: steps().take_while(|node| node.castling.any()).count(),
            end: drawn.map_or(nodes.len() - 1, |(ply, _)| ply),
            others: vec![None; nodes.len()],
            standings: vec![Standing::proved(Outcome::Drawn, Basis::GameEnd); nodes.len()],
            nodes,
        }
    }

    fn moves_not_played(&self, ply: usize) -> Vec<Move> {
        let played = self.moves.get(ply).filter(|_| ply < self.end);
        self.positions[ply].moves().into_iter().filter(|mv| Some(mv) != played).collect()
    }

    /// The standing after the move that was played.
    fn next(&self, ply: usize) -> Option<Standing> {
        (ply < self.end).then(|| self.standings[ply + 1])
    }

    fn update(&mut self, ply: usize) {
        let mover = self.positions[ply].turn();
        let played = self.next(ply).map(Standing::a_ply_earlier);
        let standing = match (played, self.others[ply].as_ref().map(|others| others.standing)) {
            (Some(played), Some(other)) => played.or(other, mover),
            (Some(played), None) if self.is_open(ply) => played.or(played.as_estimate(), mover),
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => return,
        };
        self.standings[ply] =
            if ply < self.first_provable { standing.as_estimate() } else { standing };
    }

    /// Whether a search could change its standing.
    fn is_open(&self, ply: usize) -> bool {
        let position = &self.positions[ply];
        let is_enough = |next: Standing| {
            next.bounds.winner() == Some(position.turn()) || position.legal_moves().len() == 1
        };
        !self.next(ply).is_some_and(is_enough)
            && !self.others[ply].as_ref().is_some_and(|others| others.effort.is_settled)
    }

    /// Whether it is where the proofs end, or may be where the game turned.
    fn is_in_doubt(&self, ply: usize) -> bool {
        let (mover, standing) = (self.positions[ply].turn(), self.standings[ply]);
        let is_telling = |next: Standing| {
            next.outcome().is_some()
                || standing.points(mover) - next.points(mover) > MISTAKE_POINTS / 2.0
        };
        let is_lopsided = standing.score.max(1.0 - standing.score) >= NEARLY_WON;
        ply >= self.first_provable
            && self.is_open(ply)
            && (is_lopsided || self.next(ply).is_none_or(is_telling))
    }

    fn better(&self, ply: usize) -> Option<Vec<Move>> {
        let (mover, before, after) =
            (self.positions[ply].turn(), self.standings[ply], self.next(ply)?);
        Mistake::between(before, after, mover)?;
        let shown = if before.outcome().is_some() { usize::MAX } else { GUESSED_PLIES };
        let others = self.others[ply].as_ref()?;
        Some(others.moves.first()?.line.iter().copied().take(shown).collect())
    }

    fn review(&self, game: &Game, player: Option<Color>) -> Review {
        let ply = |(ply, &mv): (usize, &Move)| {
            let from = self.positions[ply];
            Ply {
                node: self.nodes[ply + 1],
                from,
                mv,
                before: self.standings[ply],
                after: self.standings[ply + 1],
                better: self.better(ply).filter(|_| player.is_none_or(|side| side == from.turn())),
            }
        };
        let last = &game.nodes[self.nodes[self.nodes.len() - 1]];
        let unplayed = last.children.first().map(|&node| &game.nodes[node].step);
        let broken_off =
            unplayed.and_then(|step| Some((step.complaint()?, matches!(step, Step::Illegal(_)))));
        Review {
            player,
            start: self.standings[0],
            plies: self.moves.iter().enumerate().map(ply).collect(),
            broken_off,
        }
    }
}
