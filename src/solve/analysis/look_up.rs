//! What the rules, the tables, the stored proofs and the books say of one position.

use antitb_proof::{Proof, Subproof};
use antitb_rules::{Color, Position};
use antitb_tables::{Error, RootMove};

use super::analyser::Analyser;
use super::answer::Distances;
use super::outcome::{Basis, Bounds, Outcome};
use super::standing::{SUREST, Standing, points_for};
use crate::book::Book;
use crate::endings::{Reading, TableWin};

/// A stored proof, and the way in which it wins a position.
pub(super) type Stored<'a> = (&'a Proof, Subproof);

impl<'a> Analyser<'a> {
    /// The standing of a game in which a side has no men, or the mover no move.
    pub(super) fn game_over(&self, position: &Position) -> Option<Standing> {
        let outcome = Outcome::of(position, position.outcome(self.rules())?);
        let plies = (outcome != Outcome::Drawn).then_some(0);
        Some(Standing { plies, ..Standing::proved(outcome, Basis::GameEnd) })
    }

    /// For a game that goes on. It also gives the proof that has settled it, if one has.
    pub(super) fn look_up(
        &self,
        position: &Position,
        history: &[Position],
        hurry: &dyn Fn() -> bool,
    ) -> Result<(Standing, Option<Stored<'a>>), Error> {
        let seen_twice = position.seen_twice(history);
        let known = self.by_tables(position, history, &seen_twice, hurry)?;
        let stored = known.outcome().is_none().then(|| self.find(position, &seen_twice)).flatten();
        let bounds =
            stored.as_ref().map_or(Bounds::OPEN, |(_, won)| Bounds::of(Outcome::Won(won.winner)));
        let mut known = known.narrowed(bounds, Basis::Proof);
        if known.outcome().is_none()
            && let Some((winner, _)) = self.by_books(position).filter(|_| seen_twice.is_empty())
        {
            known = known.narrowed(Bounds::of(Outcome::Won(winner)), Basis::Book);
        }
        Ok((known, stored))
    }

    /// The winner and the size of the proof, for a game in which no position has stood twice.
    pub(super) fn by_books(&self, position: &Position) -> Option<(Color, u32)> {
        self.books.iter().find_map(|book| book.side().zip(book.proved(position)))
    }

    /// The first book with a move for a position. One that has proved it goes before the others.
    pub(super) fn book_for(&self, position: &Position) -> Option<&'a Book> {
        let mut books = self.books.iter().filter(|book| book.best_move(position).is_some());
        books.clone().find(|book| book.proved(position).is_some()).or_else(|| books.next())
    }

    pub(super) fn by_tables(
        &self,
        position: &Position,
        history: &[Position],
        seen_twice: &[Position],
        hurry: &dyn Fn() -> bool,
    ) -> Result<Standing, Error> {
        let (endings, proved) = (&self.endings, |outcome| Standing::proved(outcome, Basis::Tables));
        if !endings.may_have(position) {
            return Ok(Standing::UNKNOWN);
        }
        let favourite = match endings.optional(position, endings.favourite(position))? {
            None => return Ok(Standing::UNKNOWN),
            Some(None) => return Ok(proved(Outcome::Drawn)),
            Some(Some(favourite)) => favourite,
        };
        Ok(match endings.optional(position, endings.confirm(position, favourite, seen_twice))? {
            Some(TableWin::InTime(_)) => proved(Outcome::Won(favourite)),
            Some(TableWin::TooLate) => proved(Outcome::Drawn),
            Some(TableWin::InDoubt) => {
                let moves = self.table_moves(position, history, hurry)?.unwrap_or_default();
                let standings = moves.iter().map(|m| standing_of_table_move(position, m));
                standings.reduce(|a, b| a.or(b, position.turn())).unwrap_or(likely_win(favourite))
            }
            None => likely_win(favourite),
        })
    }

    /// Every legal move, best first, if the tables have them all.
    pub(super) fn table_moves(
        &self,
        position: &Position,
        history: &[Position],
        hurry: &dyn Fn() -> bool,
    ) -> Result<Option<Vec<RootMove>>, Error> {
        let endings = &self.endings;
        if !endings.may_have_moves_of(position) {
            return Ok(None);
        }
        let go_without = |error| endings.optional::<()>(position, Err(error)).map(drop);
        let ranked = endings.tables.root_moves_until(position, history, hurry, &go_without);
        endings.optional(position, ranked)
    }

    pub(super) fn reading(&self, position: &Position) -> Result<Reading, Error> {
        let endings = &self.endings;
        let read = endings.may_have(position).then(|| Reading::of(endings.tables, position));
        Ok(endings.optional(position, read.transpose())?.flatten().unwrap_or_default())
    }

    pub(super) fn distances(&self, position: &Position) -> Result<Distances, Error> {
        self.reading(position).map(|Reading { dtz, dtw, .. }| Distances { dtz, dtw })
    }

    /// The first proof that wins a position without passing one of `seen_twice`.
    pub(super) fn find(&self, position: &Position, seen_twice: &[Position]) -> Option<Stored<'a>> {
        let avoided = if position.clock() > 0 { seen_twice } else { &[] };
        let find =
            |proof: &'a Proof| Some((proof, proof.find_avoiding(position, avoided)?.strategy));
        self.proofs.iter().find_map(find)
    }
}

/// Where the search for a saving repetition was cut short, a win or a loss may yet be a draw.
pub(super) fn standing_of_table_move(position: &Position, ranked: &RootMove) -> Standing {
    match Outcome::of(position, ranked.category) {
        Outcome::Won(favourite) if !ranked.certain => likely_win(favourite),
        outcome => Standing::proved(outcome, Basis::Tables),
    }
}

/// The tables give a side the win, but the game's clock or history may make it a draw.
fn likely_win(favourite: Color) -> Standing {
    let holds = Standing::UNKNOWN.narrowed(Bounds::no_win_for(!favourite), Basis::Tables);
    holds.with_estimate(points_for(favourite, SUREST))
}
