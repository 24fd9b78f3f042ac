//! Puzzles: the positions of a game in which a win was missed, and exactly one move wins.
//!
//! "Exactly one" rests on the tables, or on a checked proof that the opponent wins after each other
//! move. A draw that only a search has found cannot be checked, and so makes no puzzle.

use antitb_proof::Subproof;
use antitb_rules::{Color, Line, Move};
use antitb_solve::analysis::{Analyser, Bounds, Budget, Question, Scope, SolveError};
use web_time::Instant;

use super::{Ply, Review, Reviewer};
use crate::check::check_search;
use crate::pgn::Game;
use crate::san;

/// A solution has at most six of the solver's moves.
pub const MOST_PLIES: usize = 11;
/// The tag by which lichess knows a chapter that is to be played, and not just read.
const EXERCISE: (&str, &str) = ("ChapterMode", "gamebook");
/// A puzzle's first comment starts with this. Other people's exercises make no such claim.
const CLAIM: &str = "Only one move wins.";
/// What a puzzle takes over from its game.
const KEPT_TAGS: [&str; 4] = ["Date", "UTCDate", "White", "Black"];

pub struct Puzzle {
    /// It ends with a move of the solver's.
    pub solution: Line,
    played: Move,
}

pub struct PuzzleFinder<'a> {
    pub analyser: Analyser<'a>,
    pub should_stop: &'a (dyn Fn() -> bool + Sync),
}

impl PuzzleFinder<'_> {
    /// As much of a winning line as has only one win at each of the winner's moves, if its first has.
    ///
    /// A puzzle starts from a FEN, so the game's earlier positions play no part.
    pub fn solution(&self, win: &Line) -> Result<Option<Line>, SolveError> {
        let (solver, mut length) = (win.start.turn(), 0);
        for plies in (0..win.moves.len().min(MOST_PLIES)).step_by(2) {
            let (before, wanted) = (win.prefix(plies), win.moves[plies]);
            let others = Vec::from_iter(before.end().moves().into_iter().filter(|&m| m != wanted));
            // Once the first move is proved to win, the one that is left at each later step must.
            let is_won = plies > 0 || self.bounds(win.prefix(1), solver)?.winner() == Some(solver);
            if !is_won || !self.all_fail(&before, &others)? {
                break;
            }
            // A forced move is no reason to go on.
            if !others.is_empty() {
                length = plies + 1;
            }
        }
        Ok((length > 0).then(|| win.prefix(length)))
    }

    fn all_fail(&self, line: &Line, moves: &[Move]) -> Result<bool, SolveError> {
        let mover = line.end().turn();
        for &mv in moves {
            if self.bounds(line.with(mv), !mover)?.may_win(mover) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What look-ups say of the end of a line, or else a checked proof that `winner` wins.
    fn bounds(&self, mut line: Line, winner: Color) -> Result<Bounds, SolveError> {
        // These may lead into a table's draw.
        while let Some(capture) = line.end().only_capture() {
            line.moves.push(capture);
        }
        let (end, history) = (line.end(), line.history());
        let ask = |budget| {
            let question =
                Question { scope: Scope::Result, budget, ..Question::after_line(&end, &history) };
            self.analyser.judge(&question, None).map(|answer| answer.standing.bounds)
        };
        let is_sound = &|found: &Subproof| check_search(&self.analyser, &line, found).is_ok();
        let found = ask(Budget::Proof { winner, should_stop: self.should_stop, is_sound })?;
        if found.winner() == Some(winner) { Ok(found) } else { ask(Budget::LookUp) }
    }
}

impl Reviewer<'_> {
    /// The missed wins share the time of a game. Their searches take so many bytes beside the cache.
    pub fn puzzles(&self, review: &Review, bytes: usize) -> Result<Vec<Puzzle>, SolveError> {
        let missed = Vec::from_iter(review.plies.iter().filter(|ply| ply.misses_win()));
        let (end, is_cancelled) = (Instant::now() + self.time, self.is_cancelled);
        let mut puzzles = Vec::new();
        for (done, &Ply { from, mv, better, .. }) in missed.iter().enumerate() {
            let deadline = Instant::now() + (end - Instant::now()) / (missed.len() - done) as u32;
            let should_stop = &|| Instant::now() >= deadline || is_cancelled();
            let finder = PuzzleFinder { analyser: self.analyser.memory(bytes), should_stop };
            let win = Line { start: *from, moves: better.clone().unwrap_or_default() };
            puzzles.extend(finder.solution(&win)?.map(|solution| Puzzle { solution, played: *mv }));
        }
        Ok(puzzles)
    }
}

impl Puzzle {
    /// As a chapter of a study, with the players and the link of the game that it comes from.
    pub fn to_game(&self, source: &Game, number: u64) -> Game {
        let Line { start, moves } = &self.solution;
        let (mut game, solver, link) = (Game::new(*start), start.turn(), source.link());
        moves.iter().fold(0, |node, &mv| game.add(node, mv));
        game.set_title(&format!("Puzzle {number}: {solver} to move and win"), solver);
        game.set_tag(EXERCISE.0, EXERCISE.1);
        link.iter().for_each(|link| game.set_tag("Site", link));
        let is_kept = |name: &str| KEPT_TAGS.iter().any(|kept| kept.eq_ignore_ascii_case(name));
        game.tags.extend(source.tags.iter().filter(|tag| is_kept(&tag.0)).cloned());
        let played = san::numbered(start, self.played);
        let link = link.map_or(String::new(), |link| format!(" {link}"));
        game.nodes[0].comment_once(&format!("{CLAIM} The game went {played}.{link}"));
        game
    }
}

/// The solution of a puzzle that [`Puzzle::to_game`] has written.
pub fn solution_in(game: &Game) -> Option<Line> {
    let [end] = game.leaves()[..] else { return None };
    let has_claim = game.nodes[0].comments.iter().any(|text| text.starts_with(CLAIM.as_bytes()));
    (end > 0 && has_claim && game.tag(EXERCISE.0).is_some_and(|mode| mode == EXERCISE.1))
        .then(|| game.line(end))
}
