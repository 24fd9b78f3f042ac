//! Settles the moves that need no search.

use std::cmp::Reverse;

use antitb_proof::{Positions, Subproof};
use antitb_rules::{MAX_MEN, Material, Move, Position, Wdl};
use antitb_tables::{Error, RootMove};

use super::answer::Distances;
use super::look_up::{Stored, standing_of_table_move};
use super::outcome::{Basis, Bounds, Outcome};
use super::root::{MoveState, RootState};
use super::standing::Standing;
use crate::book::Book;
use crate::endings::Reading;

impl<'a> RootState<'a> {
    /// `kept` is a win that an earlier search has found.
    pub(super) fn look_up(&mut self, kept: Option<&Positions>) -> Result<(), Error> {
        let (history, hurry) = (self.question.history, self.question.hurry);
        if let Some(ranked) = self.analyser.table_moves(&self.position, history, hurry)? {
            self.take_from_tables(ranked)?;
        } else {
            let (own, stored) = self.analyser.look_up(&self.position, history, hurry)?;
            self.take_from_next_positions()?;
            self.take_from_proofs(stored)?;
            self.take_from_books();
            self.take_from_earlier_searches(kept)?;
            self.take_from_own_position(own);
        }
        self.take_distances()
    }

    /// Of the drawing moves, the one that leaves the largest share of losing replies comes first.
    fn take_from_tables(&mut self, mut ranked: Vec<RootMove>) -> Result<(), Error> {
        ranked.retain(|ranked| self.moves.iter().any(|m| m.mv == ranked.mv));
        let draws = ranked.iter().take_while(|m| m.category == Wdl::Draw && m.dtz == 0);
        let risks = draws.take_while(|_| !(self.question.hurry)()).map(|m| self.risk(m.mv));
        if let Some((riskiest, _)) = risks.enumerate().max_by_key(|risk| risk.1) {
            ranked[..=riskiest].rotate_right(1);
        }
        self.moves =
            ranked.iter().map(|ranked| self.table_move(ranked)).collect::<Result<_, _>>()?;
        self.is_ranked = true;
        // Here the tables go by the distance to zeroing, but a length that is sure is better still.
        if ranked.iter().any(|m| m.dtw.is_none()) || !self.seen_twice.is_empty() {
            let mover = self.position.turn();
            for alike in self.moves.chunk_by_mut(|a, b| a.winner() == b.winner()) {
                match alike[0].winner() {
                    Some(winner) if winner == mover => alike.sort_by_key(MoveState::most_plies),
                    Some(_) => alike.sort_by_key(|m| Reverse(m.most_plies())),
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// How many in a thousand of the replies to a drawing move lose.
    fn risk(&self, draw: Move) -> usize {
        let (next, tables) = (self.position.after(draw), self.analyser.tables());
        let replies = next.legal_moves();
        let loses = |&&reply: &&Move| matches!(tables.wdl(&next.after(reply)), Ok(Wdl::Win));
        1000 * replies.iter().filter(loses).count() / replies.len().max(1)
    }

    fn table_move(&self, ranked: &RootMove) -> Result<MoveState, Error> {
        let mut m = MoveState::new(ranked.mv);
        m.known = standing_of_table_move(&self.position, ranked);
        m.distances = Distances { dtz: Some(ranked.dtz), dtw: ranked.dtw };
        if let Some(winner) = m.winner() {
            let next = self.position.after(m.mv);
            m.known.least_plies = ranked.dtw.map_or(0, i32::unsigned_abs);
            m.take_length(self.sure_length(&next, winner)?);
        }
        Ok(m)
    }

    /// The rules and the tables may settle some of the moves, though not all.
    fn take_from_next_positions(&mut self) -> Result<(), Error> {
        let (analyser, history) = (self.analyser, self.history());
        for at in 0..self.moves.len() {
            let (mv, next) = (self.moves[at].mv, self.position.after(self.moves[at].mv));
            let known = match analyser.game_over(&next) {
                Some(over) => over,
                None if next.draw(analyser.rules(), &history).is_some() => {
                    Standing::proved(Outcome::Drawn, Basis::GameEnd)
                }
                None if !analyser.endings.may_have(&next) => continue,
                None => {
                    let seen_twice = next.seen_twice(&history);
                    analyser.by_tables(&next, &history, &seen_twice, self.question.hurry)?
                }
            };
            let reading = analyser.reading(&next)?;
            let dtz = reading.score_of_move(self.position.is_zeroing(mv));
            let dtw = dtz.zip(reading.dtw).map(|(dtz, left)| dtz.signum() - left);
            (self.moves[at].known, self.moves[at].distances) =
                (known.a_ply_earlier(), Distances { dtz, dtw });
        }
        Ok(())
    }

    /// `own` is the proof that has the position itself.
    fn take_from_proofs(&mut self, own: Option<Stored<'a>>) -> Result<(), Error> {
        let (analyser, position, history) = (self.analyser, self.position, self.history());
        self.source = own.as_ref().map(|own| own.0.name());
        self.proof_move =
            own.as_ref().and_then(|(_, strategy)| strategy.winning_move(&position, strategy.node));
        // A caller who names moves is choosing among them, and with the proof's needs no other.
        let is_enough = self.question.is_for_one_move()
            && self.question.moves.is_some()
            && self.moves.iter().any(|m| Some(m.mv) == self.proof_move);
        // The defences are ranked by these, which one look-up gives however short the time is.
        let branches = own.as_ref().filter(|_| !is_enough);
        let branches = branches.map_or(Vec::new(), |(proof, _)| proof.branches(&position));
        for at in 0..self.moves.len() {
            let (mv, next) = (self.moves[at].mv, position.after(self.moves[at].mv));
            let has_time = !(self.question.hurry)();
            let below =
                own.as_ref().and_then(|(proof, strategy)| Some((*proof, strategy.after(mv)?)));
            let is_wanted = has_time && !is_enough && self.moves[at].known.outcome().is_none();
            let elsewhere =
                || is_wanted.then(|| analyser.find(&next, &next.seen_twice(&history)))?;
            let Some((proof, strategy)) = below.or_else(elsewhere) else { continue };
            let count = || 1 + proof.branches(&next).iter().map(|b| b.positions).sum::<u64>();
            let size = branches.iter().find(|branch| branch.mv == mv).map(|b| b.positions);
            self.moves[at].proof_size = size.or_else(|| is_wanted.then(count));
            self.take_strategy(at, &strategy, Basis::Proof)?;
        }
        Ok(())
    }

    fn take_from_books(&mut self) {
        let (analyser, position, history) = (self.analyser, self.position, self.history());
        if analyser.books.is_empty() {
            return;
        }
        let book = analyser.book_for(&position).filter(|_| self.proof_move.is_none());
        let choices = book.map_or(Vec::new(), |book| book.choices(&position));
        let is_proved = book.is_some_and(|book| book.proved(&position).is_some());
        for m in &mut self.moves {
            let next = position.after(m.mv);
            m.is_book_move = choices.contains(&m.mv);
            if m.known.outcome().is_none() && next.seen_twice(&history).is_empty() {
                // The winner's move may lead to a table, and so to no entry.
                let own = (is_proved && m.is_book_move).then(|| (position.turn(), 1));
                let Some((winner, size)) = analyser.by_books(&next).or(own) else { continue };
                m.settle(winner, Basis::Book);
                m.proof_size = Some(size.into());
            }
        }
        self.source = self.source.or(book.map(Book::name));
        // A player's own lines, and a proof that the clock has outrun, stand against any search.
        let open = book.and_then(|book| book.outlook(&position)).filter(|open| open.hinted == 0.0);
        self.book_work = open.map_or(f32::INFINITY, |open| open.work);
    }

    fn take_from_earlier_searches(&mut self, kept: Option<&Positions>) -> Result<(), Error> {
        // It knows nothing of this game, and might walk into a third occurrence.
        let kept = kept.filter(|_| self.seen_twice.is_empty());
        let kept = kept.and_then(|kept| kept.find(&self.position));
        for at in 0..self.moves.len() {
            let (mv, next) = (self.moves[at].mv, self.position.after(self.moves[at].mv));
            if let Some(strategy) = kept.as_ref().and_then(|kept| kept.strategy.after(mv)) {
                self.take_strategy(at, &strategy, Basis::Search)?;
            }
            for winner in [self.position.turn(), !self.position.turn()] {
                if self.moves[at].known.bounds.may_win(winner)
                    && let Some(plies) = self.sure_length(&next, winner)?
                {
                    let has_depth = self.analyser.reading(&next)?.dtw.is_some()
                        && !next.may_die_before_table_win(self.analyser.rules());
                    let by = if has_depth { Basis::Tables } else { Basis::Search };
                    self.moves[at].settle(winner, by);
                    self.moves[at].take_length(Some(plies));
                }
            }
        }
        Ok(())
    }

    /// Settles a move by the strategy that starts after it.
    fn take_strategy(&mut self, at: usize, strategy: &Subproof, by: Basis) -> Result<(), Error> {
        self.moves[at].settle(strategy.winner, by);
        if !(self.question.hurry)() {
            self.measure(at, vec![self.moves[at].mv], strategy)?;
        }
        Ok(())
    }

    /// No move is better than the position, even where its own table is missing.
    fn take_from_own_position(&mut self, own: Standing) {
        let Some(by) = own.by else { return };
        let mover = self.position.turn();
        let at_most = own.bounds.or(Bounds::OPEN, !mover);
        self.moves.iter_mut().for_each(|m| m.known = m.known.narrowed(at_most, by));
        if self.moves.len() == self.position.legal_moves().len() {
            self.own = own;
        }
    }

    fn take_distances(&mut self) -> Result<(), Error> {
        let (position, endings) = (&self.position, &self.analyser.endings);
        let by_moves = Reading::value_by_moves(self.moves.iter().map(|m| m.distances.dtz));
        self.distances = match by_moves {
            Some(value) => {
                let dtw = endings.optional(position, endings.tables.dtw(position))?.flatten();
                Distances { dtz: Some(value.dtz), dtw }
            }
            None => self.analyser.distances(position)?,
        };
        Ok(())
    }

    /// The table that would give the values which are lacking. Building it builds all that play
    /// leads to. One with the most men is never named, since few machines could build it.
    pub(super) fn missing_table(&self) -> Option<Material> {
        let unknown = self.moves.iter().find(|m| m.distances.dtz.is_none())?;
        let positions: [Position; 2] = [self.position, self.position.after(unknown.mv)];
        positions.iter().map(|at| Material::of(at).table()).find(|table| table.men() < MAX_MEN)
    }
}
