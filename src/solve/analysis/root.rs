//! What is known of each move of the position in question, and what that adds up to.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use antitb_rules::{Color, Move, Position};

use super::analyser::Analyser;
use super::answer::{Analysis, Candidate, Distances, Effort};
use super::cache::Purpose;
use super::lengths::Lengths;
use super::outcome::{Basis, Bounds, Outcome};
use super::question::{Question, Scope};
use super::standing::{SUREST, Standing, points_for};
use crate::constants::Constants;
use crate::math::exp;
use crate::search::{Goal, SolveError, trusted_value};

pub(super) struct MoveState {
    pub(super) mv: Move,
    /// What is sure, with the latest estimate.
    pub(super) known: Standing,
    /// The wins that the search has ruled out. It counts every repetition as a draw, so these are not
    /// always sure.
    pub(super) refuted: Bounds,
    pub(super) distances: Distances,
    /// The evaluation and the work by which the search ranks it.
    pub(super) value: f32,
    pub(super) work: f32,
    /// From 0 to 1, where play is to vary.
    luck: f32,
    /// Its estimate of the chance of a draw.
    pub(super) draws: f32,
    pub(super) is_book_move: bool,
    /// The positions of a stored proof, and of the search's own.
    pub(super) proof_size: Option<u64>,
    pub(super) search_size: f32,
    pub(super) line: Vec<Move>,
    pub(super) is_line_whole: bool,
}

impl MoveState {
    pub(super) fn new(mv: Move) -> MoveState {
        MoveState {
            mv,
            known: Standing::UNKNOWN,
            refuted: Bounds::OPEN,
            distances: Distances::default(),
            value: 0.0,
            work: 1.0,
            luck: 0.0,
            draws: 0.0,
            is_book_move: false,
            proof_size: None,
            search_size: 0.0,
            line: vec![mv],
            is_line_whole: false,
        }
    }

    pub(super) fn settle(&mut self, winner: Color, by: Basis) {
        self.known = self.known.narrowed(Bounds::of(Outcome::Won(winner)), by);
    }

    /// Takes the length of the win that follows the move, if that is news. Says whether it is.
    pub(super) fn take_length(&mut self, after_move: Option<u32>) -> bool {
        let plies = after_move.map(|plies| plies + 1).filter(|&plies| plies < self.most_plies());
        if plies.is_some() {
            (self.known.plies, self.line, self.is_line_whole) = (plies, vec![self.mv], false);
        }
        plies.is_some()
    }

    pub(super) fn most_plies(&self) -> u32 {
        self.known.plies.unwrap_or(u32::MAX)
    }

    pub(super) fn winner(&self) -> Option<Color> {
        self.known.bounds.winner()
    }

    /// As the search has them.
    pub(super) fn bounds(&self) -> Bounds {
        self.known.bounds.and(self.refuted)
    }

    /// Whether a search with this goal has something to find out about it.
    pub(super) fn is_open(&self, goal: Goal) -> bool {
        self.bounds().outcome().is_none()
            && match goal {
                Goal::Play => true,
                Goal::Prove(side) => self.bounds().may_win(side),
            }
    }

    /// The estimate of the mover's points, within the search's bounds.
    fn points(&self, mover: Color) -> f32 {
        self.known.narrowed(self.refuted, Basis::Search).points(mover)
    }

    fn size(&self) -> f32 {
        self.proof_size.map_or(self.search_size, |size| size as f32)
    }
}

pub(super) struct RootState<'a> {
    pub(super) analyser: &'a Analyser<'a>,
    pub(super) question: &'a Question<'a>,
    pub(super) purpose: Purpose,
    pub(super) lengths: &'a mut Lengths,
    pub(super) position: Position,
    pub(super) seen_twice: Vec<Position>,
    /// What the look-ups say of the position itself.
    pub(super) own: Standing,
    pub(super) distances: Distances,
    /// The name of the stored proof or the book that has the position.
    pub(super) source: Option<&'a str>,
    pub(super) proof_move: Option<Move>,
    /// The nodes that have gone into a book's move. A longer search knows better.
    pub(super) book_work: f32,
    pub(super) moves: Vec<MoveState>,
    /// The tables have put the moves in order, and leave nothing to search for.
    pub(super) is_ranked: bool,
    pub(super) effort: Effort,
}

impl<'a> RootState<'a> {
    pub(super) fn new(
        analyser: &'a Analyser<'a>,
        question: &'a Question<'a>,
        purpose: Purpose,
        lengths: &'a mut Lengths,
    ) -> RootState<'a> {
        let position = *question.position;
        let moves = question.moves.map_or_else(|| position.moves(), <[Move]>::to_vec);
        let drawn = |mv: Move| {
            let hash =
                |seed| BuildHasherDefault::<DefaultHasher>::new().hash_one((mv.to_bits(), seed));
            let luck = f32::from(question.seed.map_or(0, hash) as u16) / f32::from(u16::MAX);
            MoveState { luck, ..MoveState::new(mv) }
        };
        RootState {
            analyser,
            question,
            purpose,
            lengths,
            position,
            seen_twice: position.seen_twice(question.history),
            own: Standing::UNKNOWN,
            distances: Distances::default(),
            source: None,
            proof_move: None,
            book_work: 0.0,
            moves: moves.into_iter().map(drawn).collect(),
            is_ranked: false,
            effort: Effort::default(),
        }
    }

    /// The game's positions since the last capture or pawn move, this one included.
    pub(super) fn history(&self) -> Vec<Position> {
        let earlier = self.question.history;
        let recent = &earlier[earlier.len().saturating_sub(self.position.clock() as usize)..];
        [recent, &[self.position]].concat()
    }

    /// Whether every result that was asked for is known.
    pub(super) fn has_results(&self) -> bool {
        let mover = self.position.turn();
        let wins = self.moves.iter().filter(|m| m.winner() == Some(mover)).count();
        self.is_ranked
            || self.question.is_for_one_move() && self.by_moves().outcome().is_some()
            || matches!(self.question.scope, Scope::Lines(lines) if wins >= lines)
            || !self.moves.iter().any(|m| m.is_open(Goal::Play))
    }

    /// The winner, if the length of the win is still to be looked for. The tables, the stored
    /// proofs and the books answer at once instead, and so does a player who came to the board with a win.
    pub(super) fn winner_to_shorten(&self) -> Option<Color> {
        let standing = self.by_moves();
        let winner = standing.bounds.winner()?;
        let plays_on = self.purpose == Purpose::Play
            && winner == self.position.turn()
            && self.effort.nodes == 0;
        let is_stored = self.is_ranked || matches!(standing.by, Some(Basis::Proof | Basis::Book));
        let is_wanted = self.question.seeks_exact_length && !plays_on && !is_stored;
        (is_wanted && !standing.has_exact_length()).then_some(winner)
    }

    /// What is sure of a move.
    ///
    /// In play the search counts any return to the game's positions as a draw, which proves none. In a
    /// study it still counts a return to the root as one. So a quiet move in which it finds no win may
    /// be a detour that wins, unless no move does.
    pub(super) fn standing_of(&self, m: &MoveState) -> Standing {
        let mover = self.position.turn();
        let is_no_detour = || {
            self.position.is_zeroing(m.mv) || !self.moves.iter().any(|m| m.bounds().may_win(mover))
        };
        let sure = match self.purpose {
            Purpose::Play => Bounds::OPEN,
            Purpose::Study if m.refuted.may_win(mover) || is_no_detour() => m.refuted,
            Purpose::Study => m.refuted.or(Bounds::OPEN, mover),
        };
        m.known.narrowed(sure, Basis::Search)
    }

    pub(super) fn by_moves(&self) -> Standing {
        let standings = self.moves.iter().map(|m| self.standing_of(m));
        standings.reduce(|a, b| a.or(b, self.position.turn())).unwrap_or(Standing::UNKNOWN)
    }

    /// First come the wins, from the shortest and then the smallest. A stored proof's own move goes
    /// before those of other proofs, because following it never repeats a position. Then come a
    /// book's open moves, those that the search likes best, and last the losses, from the longest and then the hardest
    /// to prove.
    pub(super) fn rank(&mut self) {
        if self.is_ranked {
            return;
        }
        let mover = self.position.turn();
        let most_work = self.most_work();
        let bounds = Vec::from_iter(self.moves.iter().map(|m| m.known.bounds));
        let is_inferior =
            |m: &MoveState| bounds.iter().any(|&b| m.known.bounds.is_inferior_to(b, mover));
        let worth = |m: &MoveState| {
            let (plies, is_proof_move) = (m.most_plies() as f32, Some(m.mv) == self.proof_move);
            let class = match m {
                m if is_inferior(m) => 1.0,
                m if self.follows_book(m) => 2.5,
                _ => 2.0,
            };
            match m.winner() {
                Some(winner) if winner != mover => {
                    [0.0, plies, m.known.least_plies as f32, m.size()]
                }
                Some(_) if is_proof_move || m.is_book_move => [4.0, -plies, 1.0, 0.0],
                Some(_) if m.known.by == Some(Basis::Proof) && self.proof_move.is_some() => {
                    [3.0, -plies, -m.size(), 0.0]
                }
                Some(_) => [4.0, -plies, -m.size(), 0.0],
                None => {
                    let is_drawn = f32::from(!m.is_open(Goal::Play));
                    [class, self.liking(m, most_work), is_drawn, 0.0]
                }
            }
        };
        let worths = Vec::from_iter(self.moves.iter().map(worth));
        let mut ranked = Vec::from_iter(worths.into_iter().zip(self.moves.drain(..)));
        ranked.sort_by(|(a, _), (b, _)| {
            b.iter()
                .zip(a)
                .fold(std::cmp::Ordering::Equal, |order, (b, a)| order.then(b.total_cmp(a)))
        });
        self.moves.extend(ranked.into_iter().map(|(_, m)| m));
    }

    fn follows_book(&self, m: &MoveState) -> bool {
        m.is_book_move
            && self.effort.nodes as f32 <= self.book_work
            && m.is_open(Goal::Prove(self.position.turn()))
    }

    fn most_work(&self) -> f32 {
        self.moves.iter().fold(1.0, |most, m| m.work.max(most))
    }

    /// How well the search likes a move that neither side is proved to win.
    fn liking(&self, m: &MoveState, most_work: f32) -> f32 {
        let constants = self.analyser.constants();
        let (value, work) = match m.bounds().may_win(self.position.turn()) {
            _ if !m.is_open(Goal::Play) => (0.0, most_work),
            true => (m.value, m.work),
            false => (m.value.min(0.0), m.work),
        };
        trusted_value(constants, value, work) + constants.variety * m.luck
    }

    /// The share of a move's usual time that the choice deserves, once the moves are ranked.
    pub(super) fn need(&self) -> f32 {
        let Constants { easy_need, hard_need, need_gap, .. } = *self.analyser.constants();
        match &self.moves[..] {
            [best, ..] if best.winner().is_some() => 1.0,
            [best, ..] if self.follows_book(best) => easy_need,
            [best, next, ..] if next.winner().is_none() => {
                let most_work = self.most_work();
                let gap = self.liking(best, most_work) - self.liking(next, most_work);
                easy_need + (hard_need - easy_need) * exp(-gap.max(0.0) / need_gap)
            }
            _ => 0.0,
        }
    }

    /// The estimate of the mover's points, once the moves are ranked.
    pub(super) fn points(&self) -> f32 {
        let best = self.moves.iter().find(|m| m.winner().is_none());
        best.map_or(0.5, |best| best.points(self.position.turn()))
    }

    pub(super) fn analysis(&mut self) -> Result<Analysis, SolveError> {
        self.rank();
        self.finish_lines()?;
        let mover = self.position.turn();
        // A move that has withstood more work may rank above one with a better estimate.
        let mut ceiling = SUREST;
        let searched = self.moves.iter().find(|m| m.winner().is_none() && !self.follows_book(m));
        let searched = searched.map_or(0.0, |m| m.points(mover));
        let candidate = |m: &MoveState| {
            let points = if self.follows_book(m) {
                // A longer search has chosen a book's move, but a player's own may be poor.
                m.points(mover).max(if self.book_work.is_finite() { searched } else { 0.0 })
            } else {
                if m.winner().is_none() {
                    ceiling =
                        if m.is_open(Goal::Play) { m.points(mover).min(ceiling) } else { 0.5 };
                }
                ceiling
            };
            let standing = self.standing_of(m).with_estimate(points_for(mover, points));
            let MoveState { mv, distances, proof_size, is_book_move, .. } = *m;
            let (outcome, score, line) = (standing.outcome(), standing.score, m.line.clone());
            let draws =
                if m.is_open(Goal::Play) { m.draws } else { f32::from(m.winner().is_none()) };
            Candidate {
                mv,
                outcome,
                score,
                is_book_move,
                draws,
                standing,
                distances,
                proof_size,
                line,
            }
        };
        let moves = Vec::from_iter(self.moves.iter().map(candidate));
        let best = moves.iter().fold(0.0, |best, m| m.standing.points(mover).max(best));
        let mut standing = self.by_moves().with_estimate(points_for(mover, best));
        // It is not this game that has ended, so looking one move ahead counts as a search.
        standing.by = standing.by.map(|by| if by == Basis::GameEnd { Basis::Search } else { by });
        standing = self.own.by.map_or(standing, |by| standing.narrowed(self.own.bounds, by));
        // The move that wins may be unknown, where a proof hands over to a table that is missing.
        let has_line = standing.bounds.winner() == self.moves[0].winner();
        let is_settled = self.has_results() && self.winner_to_shorten().is_none();
        Ok(Analysis {
            line: if has_line { moves[0].line.clone() } else { Vec::new() },
            moves,
            distances: self.distances,
            proof: self.source.map(str::to_owned),
            missing: self.missing_table(),
            effort: Effort { is_settled, ..self.effort },
            ..Analysis::of(standing)
        })
    }
}
