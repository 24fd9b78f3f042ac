//! Settles the moves that the tables or the stored proofs know.

use antitb_proof::{Proof, Subproof};
use antitb_rules::{CLOCK_LIMIT, Move, Position, Wdl};
use antitb_tables::{Error, RootMove as TableMove};

use super::answer::{Basis, Outcome};
use super::root::{Root, RootMove, SUREST};
use super::{Analyser, SolveError};
use crate::search::excuse;

impl Analyser<'_> {
    /// Whether the folder may hold this position. Where a dead position may spoil a table's win,
    /// the search decides.
    pub(crate) fn has_table_for(&self, position: &Position) -> bool {
        let after_capture = position.occupied().count_ones() - u32::from(position.has_capture());
        after_capture <= self.table_men && !position.may_die_before_table_win(self.rules())
    }

    /// Every legal move, best first, if the tables have them all.
    pub(super) fn table_moves(
        &self,
        position: &Position,
        history: &[Position],
        hurry: &dyn Fn() -> bool,
    ) -> Result<Option<Vec<TableMove>>, Error> {
        if !self.has_table_for(position) {
            return Ok(None);
        }
        let excuse = |error| excuse(self.bystander, position, error);
        let ranked = self.tables.root_moves_until(position, history, hurry, &excuse);
        ranked.map(Some).or_else(|error| excuse(error).map(|()| None))
    }

    /// The first proof that wins a position without passing one of `seen_twice`.
    pub(super) fn find(
        &self,
        at: &Position,
        seen_twice: &[Position],
    ) -> Option<(&Proof, Subproof)> {
        let avoided = if at.clock() > 0 { seen_twice } else { &[] };
        self.proofs
            .iter()
            .find_map(|proof| Some((proof, proof.find_avoiding(at, avoided)?.strategy)))
    }

    /// How many in a thousand of the replies to a drawing move lose.
    fn risk(&self, position: &Position, draw: Move) -> usize {
        let next = position.after(draw);
        let replies = next.legal_moves();
        let loses = |&&reply: &&Move| matches!(self.tables.wdl(&next.after(reply)), Ok(Wdl::Win));
        1000 * replies.iter().filter(loses).count() / replies.len().max(1)
    }
}

impl Root<'_> {
    pub(super) fn look_up(&mut self) -> Result<(), SolveError> {
        let (history, hurry) = (self.question.history, self.question.hurry);
        match self.analyser.table_moves(&self.position, history, hurry)? {
            Some(ranked) => self.take_from_tables(ranked),
            None => self.take_from_proofs()?,
        }
        Ok(())
    }

    /// Of the drawing moves, the one that leaves the largest share of losing replies comes first.
    fn take_from_tables(&mut self, mut ranked: Vec<TableMove>) {
        ranked.retain(|ranked| self.moves.iter().any(|m| m.mv == ranked.mv));
        let draws = ranked.iter().take_while(|m| m.category == Wdl::Draw && m.dtz == 0);
        let risks = draws.take_while(|_| !(self.question.hurry)());
        let risks = risks.map(|m| self.analyser.risk(&self.position, m.mv));
        if let Some((riskiest, _)) = risks.enumerate().max_by_key(|risk| risk.1) {
            ranked[..=riskiest].rotate_right(1);
        }
        self.moves = ranked.iter().map(|ranked| self.table_move(ranked)).collect();
        self.is_ranked = true;
    }

    fn table_move(&self, ranked: &TableMove) -> RootMove {
        let mut m = RootMove { by: Basis::Tables, ..RootMove::new(ranked.mv) };
        if !ranked.certain {
            m.points = if ranked.category == Wdl::Win { SUREST } else { 1.0 - SUREST };
            return m;
        }
        m.settle(Outcome::of(&self.position, ranked.category), Basis::Tables);
        if m.winner.is_some() {
            // The end is in sight where neither the clock nor a repetition can come between.
            let is_sure = |&plies: &u32| {
                self.position.clock().saturating_add(plies) <= CLOCK_LIMIT
                    && self.seen_twice.is_empty()
            };
            m.plies = ranked.dtw.map(i32::unsigned_abs).filter(is_sure);
            m.dtz = Some(ranked.dtz.unsigned_abs());
        }
        m
    }

    fn take_from_proofs(&mut self) -> Result<(), SolveError> {
        let (analyser, position, history) = (self.analyser, self.position, self.history());
        let own = analyser.find(&position, &self.seen_twice);
        let own_move =
            own.as_ref().and_then(|(_, strategy)| strategy.winning_move(&position, strategy.node));
        // A player who has the proof's move needs no other.
        let is_enough =
            self.question.lines == 1 && self.moves.iter().any(|m| Some(m.mv) == own_move);
        // The defences are ranked by these, which one look-up gives however short the time is.
        let defences = own.as_ref().filter(|_| own_move.is_none());
        let defences = defences.map_or(Vec::new(), |(proof, _)| proof.branches(&position));
        for at in 0..self.moves.len() {
            let (mv, next) = (self.moves[at].mv, position.after(self.moves[at].mv));
            let has_time = !(self.question.hurry)();
            let below =
                own.as_ref().and_then(|(proof, strategy)| Some((*proof, strategy.after(mv)?)));
            let is_wanted =
                || has_time && !is_enough && next.draw(analyser.rules(), &history).is_none();
            let elsewhere =
                || is_wanted().then(|| analyser.find(&next, &next.seen_twice(&history)))?;
            let Some((proof, strategy)) = below.or_else(elsewhere) else { continue };
            let size = match defences.iter().find(|defence| defence.mv == mv) {
                Some(defence) => defence.positions,
                // The proof's own move stays first, because following those never repeats a position.
                None if Some(mv) == own_move || !has_time => 0,
                None => 1 + proof.branches(&next).iter().map(|b| b.positions).sum::<u64>(),
            };
            let longest = if has_time { self.longest_line(&strategy)? } else { None };
            let m = &mut self.moves[at];
            m.settle(Outcome::Won(strategy.winner), Basis::Proof);
            m.size = size as f32;
            if let Some((plies, line)) = longest {
                m.plies = Some(1 + plies);
                m.line.extend(line);
            }
        }
        Ok(())
    }
}
