//! A proof or a book as a study: games with variations, in which the most stubborn defence is the main line.

use std::cmp::Reverse;

use antitb_proof::{Key, KeyMap, MAX_PLIES, Proof};
use antitb_rules::{Color, Line, Move, Position, Rules};
use antitb_solve::book::Book;

use crate::pgn::Game;
use crate::san;

/// Lichess refuses a chapter of 3,000 moves, variations included.
pub const LICHESS_CHAPTER_MOVES: usize = 2999;

/// A study there has at most so many.
pub const LICHESS_CHAPTERS: u64 = 64;

const OPEN: &str = "open: not proved";

pub struct Study<'a> {
    pub proof: Option<&'a Proof>,
    /// It serves where the proof does not.
    pub book: Option<&'a Book>,
    pub rules: Rules,
    pub winner: Color,
    /// The defences of a position with a smaller proof are left out.
    pub min_size: u64,
    /// The moves of one game. A line that does not fit starts the next.
    pub chapter_moves: usize,
}

/// A move of the study.
struct Branch {
    mv: Move,
    /// Those of its proof, or what the work on an open line would amount to.
    positions: u64,
    status: Status,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Proved,
    /// It only leads to a proof's roots.
    LeadIn,
    Open,
}

/// One walk through the proof.
struct Walk<'a, E> {
    study: &'a Study<'a>,
    /// The moves so far, each with its comment.
    path: Vec<(Move, Option<String>)>,
    /// The positions on the way, to which a player's own lines may return.
    above: Vec<Key>,
    /// The positions whose defences have been given.
    shown: KeyMap<Key, ()>,
    chapter: Game,
    /// The move at which the chapter's first line leaves the line before it.
    first_new_move: Option<String>,
    give: &'a mut dyn FnMut(Game, Option<String>) -> Result<(), E>,
}

impl Study<'_> {
    /// The positions of the proof below the end of a line, if it has any.
    pub fn size(&self, line: &Line) -> Option<u64> {
        let (end, seen_twice) = (line.end(), line.seen_twice());
        let is_spoilt = line.drawn_after(self.rules).is_some()
            || match self.proof_of(&end) {
                Some(proof) => proof.find_avoiding(&end, &seen_twice).is_none(),
                None => self.is_won(&end) && !seen_twice.is_empty(),
            };
        let size = self.branches(&end).iter().map(|branch| branch.positions).sum::<u64>();
        (!is_spoilt && (size > 0 || self.is_won(&end))).then_some(size)
    }

    fn proof_of(&self, position: &Position) -> Option<&Proof> {
        self.proof.filter(|proof| proof.winner(position).is_some())
    }

    pub fn is_won(&self, position: &Position) -> bool {
        let by_proof = self.proof.and_then(|proof| proof.winner(position));
        by_proof.or_else(|| self.book?.winner(position)) == Some(self.winner)
    }

    /// Gives the games in order, each after the first with the move at which it takes over.
    pub fn chapters<E>(
        &self,
        line: &Line,
        give: &mut dyn FnMut(Game, Option<String>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut walk = Walk {
            study: self,
            path: line.moves.iter().map(|&mv| (mv, None)).collect(),
            above: Vec::new(),
            shown: KeyMap::default(),
            chapter: Game::new(line.start),
            first_new_move: None,
            give,
        };
        walk.descend(&line.end(), u64::MAX, Status::LeadIn)?;
        (walk.give)(walk.chapter, walk.first_new_move)
    }

    /// The winner's move, or the defences from the largest, or the moves toward the winner's roots.
    fn branches(&self, position: &Position) -> Vec<Branch> {
        let mut branches = self.proof.map_or(Vec::new(), |proof| self.in_proof(proof, position));
        let book = self.book.filter(|book| book.side() != Some(!self.winner));
        let Some(book) = book.filter(|_| self.proof_of(position).is_none()) else {
            return branches;
        };
        let moves = if position.turn() == self.winner {
            book.choices(position)
        } else {
            book.moves(position)
        };
        for mv in moves {
            let next = position.after(mv);
            let is_proved = book.proved(&next).or(book.proved(position)).is_some();
            let status = if is_proved { Status::Proved } else { Status::Open };
            let positions = book.positions(&next).max(1);
            match branches.iter_mut().find(|branch| branch.mv == mv) {
                Some(known) if known.status == Status::LeadIn => known.positions += positions,
                Some(_) => {}
                None => branches.push(Branch { mv, positions, status }),
            }
        }
        branches.sort_by_key(|branch| Reverse(branch.positions));
        branches
    }

    fn in_proof(&self, proof: &Proof, position: &Position) -> Vec<Branch> {
        let (mut branches, winner) = (proof.branches(position), proof.winner(position));
        let leads_to_root = |mv: Move| {
            let mut roots = proof.roots().iter().filter(|root| root.winner == self.winner);
            roots.any(|root| root.line.positions().any(|at| at.repeats(&position.after(mv))))
        };
        branches.retain(|branch| {
            winner.map_or_else(|| leads_to_root(branch.mv), |side| side == self.winner)
        });
        let status = |proved| if proved { Status::Proved } else { Status::LeadIn };
        let ours = |branch: antitb_proof::Branch| Branch {
            mv: branch.mv,
            positions: branch.positions,
            status: status(branch.proved),
        };
        branches.into_iter().map(ours).collect()
    }
}

impl<E> Walk<'_, E> {
    /// Every line ends with the defender to move, or where the proof does.
    fn descend(&mut self, position: &Position, size: u64, status: Status) -> Result<(), E> {
        let Study { winner, min_size, rules, .. } = *self.study;
        let is_small = position.turn() != winner && size < min_size && status != Status::LeadIn;
        let branches = if is_small { Vec::new() } else { self.study.branches(position) };
        if branches.is_empty() {
            return self.end_line(match status {
                Status::Proved if is_small => Some(format!("{} more", positions(size))),
                _ if position.outcome(rules).is_some() => None,
                _ if self.study.proof_of(position).is_some() => Some("won by the tables".into()),
                _ if status == Status::Proved || self.study.is_won(position) => {
                    Some("proved; a short search finds the rest".into())
                }
                _ => Some(OPEN.into()),
            });
        }
        let key = Key::of(position);
        if self.above.contains(&key) || branches.len() > 1 && self.shown.insert(key, ()).is_some() {
            return self.end_line(Some("transposes to an earlier line".into()));
        } else if self.above.len() >= MAX_PLIES {
            return self.end_line(Some("cut short".into()));
        }
        self.above.push(key);
        if position.turn() != winner {
            self.name_open_defences(position, &branches);
        }
        let is_choice = branches.len() > 1;
        for Branch { mv, positions: size, status: next } in branches {
            let comment = match next {
                Status::Open => (is_choice || status != next).then(|| OPEN.into()),
                _ => is_choice.then(|| positions(size)),
            };
            self.path.push((mv, comment));
            self.descend(&position.after(mv), size, next)?;
            self.path.pop();
        }
        self.above.pop();
        Ok(())
    }

    /// On the way to a proof's roots, a study would otherwise pass for the whole truth.
    fn name_open_defences(&mut self, position: &Position, branches: &[Branch]) {
        let mut open = position.moves();
        open.retain(|&mv| branches.iter().all(|branch| branch.mv != mv));
        if open.is_empty() {
            return;
        }
        let names = Vec::from_iter(open.into_iter().map(|mv| san::write(position, mv)));
        let heading = match self.study.book {
            _ if self.study.is_won(position) => "proved too, by a short search",
            Some(book) if book.entry(position).is_some() => "not in this book",
            _ => "not in this proof",
        };
        let text = format!("{heading}: {}", names.join(" "));
        match self.path.last_mut() {
            Some((_, Some(size))) => *size = format!("{size}; {text}"),
            Some((_, comment)) => *comment = Some(text),
            None => self.chapter.nodes[0].comment_once(&text),
        }
    }

    fn end_line(&mut self, comment: Option<String>) -> Result<(), E> {
        let (mut node, mut known) = (0, 0);
        while let Some(child) =
            self.path.get(known).and_then(|branch| self.chapter.child(node, branch.0))
        {
            (node, known) = (child, known + 1);
        }
        let moves = self.chapter.nodes.len() - 1;
        if moves > 0 && moves + self.path.len() - known > self.study.chapter_moves {
            let first_new = san::numbered(&self.chapter.nodes[node].position, self.path[known].0);
            let next = Game::new(self.chapter.nodes[0].position);
            let full = std::mem::replace(&mut self.chapter, next);
            (self.give)(full, self.first_new_move.replace(first_new))?;
            (node, known) = (0, 0);
        }
        for (mv, size) in &self.path[known..] {
            node = self.chapter.add(node, *mv);
            size.iter().for_each(|size| self.chapter.nodes[node].comment_once(size));
        }
        comment.iter().for_each(|comment| self.chapter.nodes[node].comment_once(comment));
        Ok(())
    }
}

fn positions(count: u64) -> String {
    format!("{count} {}", if count == 1 { "position" } else { "positions" })
}
