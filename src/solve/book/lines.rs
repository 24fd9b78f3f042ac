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

    /// Keeps whichever knows more: a proof, the one at the higher clock, or the one with more work.
    fn merge(&mut self, other: &Entry) {
        match (self.state, other.state) {
            (State::Open(own), State::Open(theirs)) => {
                let mut lesser = other.clone();
                if theirs.work > own.work {
                    std::mem::swap(self, &mut lesser);
                }
                self.add_moves(&lesser.moves);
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
            entries.entry(key).or_default().merge(entry);
        }
    }

    /// The same lines with nothing taken on trust. Its side keeps only its best moves.
    pub fn into_guide(self) -> Book {
        let mut guide = Book { side: None, men: 0, entries: Arc::default(), ..self.clone() };
        self.for_each_entry(|position, entry| {
            let hinted = match entry.state {
                State::Proved { positions, .. } => positions.saturating_add(LEAST_POSITIONS) as f32,
                State::Open(open) if open.hinted > 0.0 || open.left.is_infinite() => open.hinted,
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
            if position.only_capture().is_none()
                && let Entry { moves, state: State::Open(open) } = self.entry_mut(&position)
            {
                (open.hinted, open.work) =
                    (open.hinted.max(POSITIONS_PER_LINE), open.work.max(work));
                moves.extend(Some(mv).filter(|mv| !moves.contains(mv)));
            }
        }
    }

    /// Notes how a search stands in a position that is not proved. Its `moves` are in order.
    pub(crate) fn note(&mut self, position: &Position, news: Open, moves: &[Move]) {
        let entry = self.entry_mut(position);
        let State::Open(old) = entry.state else { return };
        let (work, points) = (news.work.max(old.work), news.points.or(old.points));
        entry.state = State::Open(Open { work, points, hinted: old.hinted, left: news.left });
        let earlier = std::mem::take(&mut entry.moves);
        // A guide's moves stay in front, until they are refuted.
        let in_order = if old.hinted > 0.0 { [&earlier, moves] } else { [moves, &earlier] };
        if news.left.is_finite() {
            in_order.into_iter().for_each(|moves| entry.add_moves(moves));
        }
    }

    fn add_start(&mut self, start: Position) {
        if !self.starts.contains(&start) {
            self.starts.push(start);
        }
    }
}
