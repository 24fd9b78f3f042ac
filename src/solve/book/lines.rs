//! Puts open lines into a book: a guide's, another book's, and those of a search.

use std::sync::Arc;

use antitb_rules::{Line, Move, Position};

use super::{Book, Entry, LEAST_POSITIONS, Open, State, Step};

/// What each line below a position is taken to add to its proof, in positions. That is the cost of a
/// line of Watkins's.
const POSITIONS_PER_LINE: f32 = 1300.0;

impl Entry {
    fn add_moves(&mut self, moves: &[Move]) {
        for &mv in moves {
            if !self.moves.contains(&mv) {
                self.moves.push(mv);
            }
        }
    }

    fn put_first(&mut self, moves: &[Move]) {
        let earlier = std::mem::replace(&mut self.moves, moves.to_vec());
        self.add_moves(&earlier);
    }

    /// Keeps whichever knows more: a proof, the one at the higher clock, or the one with more work. But
    /// a guide's moves go before those of any search.
    fn merge(&mut self, other: &Entry) {
        match (self.state, other.state) {
            (State::Open(own), State::Open(theirs)) => {
                let mut lesser = other.clone();
                // The file rounds the work, which must not undo a refutation.
                let weight =
                    |open: Open| (open.work + 1.0) * if open.is_refuted() { 2.0 } else { 1.0 };
                if weight(theirs) > weight(own) {
                    std::mem::swap(self, &mut lesser);
                }
                self.add_moves(&lesser.moves);
                if theirs.hinted > 0.0 && theirs.work == 0.0 {
                    self.put_first(&other.moves);
                }
                if let State::Open(open) = &mut self.state {
                    open.hinted = own.hinted.max(theirs.hinted);
                }
            }
            (State::Proved { .. }, State::Open(_)) => {}
            (State::Proved { clock: own, .. }, State::Proved { clock, .. }) if own >= clock => {}
            (_, State::Proved { .. }) => *self = other.clone(),
        }
    }
}

#[doc(hidden)]
impl Book {
    /// Adds a line as a hint, as far as it is not proved already.
    pub fn add_line(&mut self, line: &Line) {
        self.add_start(line.start);
        for (ply, position) in line.positions().enumerate() {
            let next = line.moves.get(ply..=ply);
            if next.is_some() && position.only_capture().is_some() {
                continue;
            }
            let entry = self.entry_mut(&position);
            let State::Open(open) = &mut entry.state else { return };
            open.hinted += POSITIONS_PER_LINE;
            entry.add_moves(next.unwrap_or_default());
        }
    }

    /// Takes over all that another book knows. Both must be for one side and one set of rules, unless
    /// the other is [a guide](Book::into_guide).
    pub fn merge(&mut self, other: &Book) {
        other.starts.iter().for_each(|&start| self.add_start(start));
        self.men = self.men.max(other.men);
        let entries = Arc::make_mut(&mut self.entries);
        for (&key, entry) in other.entries.iter() {
            entries.entry(key).and_modify(|own| own.merge(entry)).or_insert_with(|| entry.clone());
        }
    }

    /// The same lines with nothing taken on trust. Its side keeps only its best moves.
    pub fn into_guide(self) -> Book {
        let mut guide = Book { side: None, men: 0, entries: Arc::default(), ..self.clone() };
        self.for_each_entry(|position, entry| {
            let hinted = match entry.state {
                State::Proved { positions, .. } => positions.saturating_add(LEAST_POSITIONS) as f32,
                State::Open(open) if open.hinted > 0.0 || open.is_refuted() => open.hinted,
                State::Open(open) => open.left.max(POSITIONS_PER_LINE),
            };
            let is_own_turn = self.side == Some(position.turn());
            let moves = if is_own_turn { self.choices(position) } else { entry.moves.clone() };
            *guide.entry_mut(position) =
                Entry { moves, state: State::Open(Open { hinted, ..Open::default() }) };
        });
        guide
    }

    /// Lines that hold all of its moves from a position on.
    pub(crate) fn lines_from(&self, start: &Position) -> Vec<Line> {
        let mut lines = Vec::new();
        self.walk([Line { start: *start, moves: Vec::new() }], |step| {
            if let Step::Down { line, entry, .. } = step
                && entry.is_none_or(|entry| entry.moves.is_empty())
            {
                lines.extend(Some(line.clone()).filter(|line| !line.moves.is_empty()));
            }
        });
        lines
    }

    /// Only what guides have put into it, and it has yet to prove.
    pub fn hints(&self) -> Book {
        let is_hinted =
            |entry: &Entry| matches!(entry.state, State::Open(open) if open.hinted > 0.0);
        let hinted = self.entries.iter().filter(|(_, entry)| is_hinted(entry));
        let entries = Arc::new(hinted.map(|(&key, entry)| (key, entry.clone())).collect());
        Book { entries, ..self.clone() }
    }

    /// Adds the moves that lead to the root of a search. They are its user's choice, and so hints.
    pub(super) fn add_way(&mut self, line: &Line) {
        self.add_start(line.start);
        let work = self.outlook(&line.end()).map_or(0.0, |open| open.work);
        for (position, &mv) in line.positions().zip(&line.moves) {
            if position.only_capture().is_some() {
                continue;
            }
            let entry = self.entry_mut(&position);
            if let State::Open(open) = &mut entry.state {
                let was_hinted = open.hinted > 0.0;
                (open.hinted, open.work) =
                    (open.hinted.max(POSITIONS_PER_LINE), open.work.max(work));
                if was_hinted { entry.add_moves(&[mv]) } else { entry.put_first(&[mv]) }
            } else if !entry.moves.contains(&mv) {
                // A proved entry lists only its proof's moves, so no other line could reach the work.
                self.add_start(position.after(mv));
            }
        }
    }

    /// Notes how a search stands in a position that is not proved. Its `moves` are in order.
    pub(crate) fn note(&mut self, position: &Position, news: Open, moves: &[Move]) {
        let entry = self.entry_mut(position);
        let State::Open(old) = entry.state else { return };
        let points = news.points.or(old.points.filter(|_| !old.is_refuted()));
        entry.state =
            State::Open(Open { work: news.work.max(old.work), points, hinted: old.hinted, ..news });
        // A guide's moves stay in front, until they are refuted.
        if old.hinted > 0.0 { entry.add_moves(moves) } else { entry.put_first(moves) }
    }

    fn add_start(&mut self, start: Position) {
        if !self.starts.contains(&start) {
            self.starts.push(start);
        }
    }
}
