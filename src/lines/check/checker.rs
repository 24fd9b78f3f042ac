//! Asks the judge about the positions of a game, and finds the moves that change them.

use std::collections::HashMap;
use std::time::Duration;

use antitb_proof::Subproof;
use antitb_rules::{Color, Line, Move, Position};
use antitb_solve::analysis::{
    Analyser, Analysis, Basis, Bounds, Budget, Mistake, Outcome, Question, Scope, SolveError,
    Standing,
};
use antitb_verify::proof::{Fault, FaultyLine, check_found};
use web_time::Instant;

use crate::pgn::Game;

/// What is known of a position.
#[derive(Clone, Copy)]
struct Finding {
    standing: Standing,
    /// The winning move, where a search has found one.
    best: Option<Move>,
}

/// A move that is proved to be worse than another.
pub(super) struct Blunder {
    pub node: usize,
    pub mistake: Mistake,
    pub better: Option<Move>,
}

#[derive(Clone)]
pub struct LineChecker<'a> {
    pub(super) analyser: Analyser<'a>,
    pub(super) side: Color,
    pub(super) time: Duration,
    /// Hears of a proof that the independent checker refuses. Its line stays unknown.
    refused: fn(&Fault),
    /// Every search for `side`, so that lines which start alike do not repeat one. An unknown
    /// result comes with the time that it had.
    searched: HashMap<Line, Result<Finding, Duration>>,
    /// For the nodes of the current game that have been looked up.
    findings: Vec<Option<Finding>>,
}

/// So many searches are remembered, and then forgotten all at once.
const MAX_SEARCHED: usize = 100_000;

/// The part of the way to a node that can still matter: all since the last capture or pawn move, or
/// since the last right to castle was lost.
fn recent_line(game: &Game, node: usize) -> Line {
    let (mut first, mut moves) = (&game.nodes[node], Vec::new());
    while let Some(m) = first.mv()
        && first.position.clock() > 0
        && !game.nodes[first.parent].castling.any()
    {
        moves.push(m);
        first = &game.nodes[first.parent];
    }
    moves.reverse();
    Line { start: first.position, moves }
}

/// Hands the independent checker what a search has added to an analyser's proofs and books.
pub(crate) fn check_search(
    analyser: &Analyser,
    line: &Line,
    found: &Subproof,
) -> Result<(), Box<FaultyLine>> {
    let winner = Some(found.winner);
    let is_won = |at: &Position| {
        analyser.stored_proofs().iter().any(|proof| proof.winner(at) == winner)
            || analyser.stored_books().iter().any(|book| book.winner(at) == winner)
    };
    check_found(line, found, &is_won, analyser.tables()).map(drop)
}

impl<'a> LineChecker<'a> {
    pub fn new(analyser: Analyser<'a>, side: Color, time: Duration, refused: fn(&Fault)) -> Self {
        LineChecker {
            analyser,
            side,
            time,
            refused,
            searched: HashMap::new(),
            findings: Vec::new(),
        }
    }

    pub(super) fn start_game(&mut self, game: &Game) {
        self.findings.clear();
        self.findings.resize(game.nodes.len(), None);
    }

    fn standing(&self, node: usize) -> Standing {
        self.findings[node].map_or(Standing::UNKNOWN, |finding| finding.standing)
    }

    /// Whether it is known if the side wins.
    fn is_decided(&self, standing: Standing) -> bool {
        standing.outcome().is_some() || !standing.bounds.may_win(self.side)
    }

    fn ask(
        &self,
        position: &Position,
        history: &[Position],
        budget: Budget,
    ) -> Result<Finding, SolveError> {
        let question =
            Question { scope: Scope::Result, budget, ..Question::new(position, history) };
        let Analysis { standing, line, .. } = self.analyser.judge(&question, None)?;
        Ok(Finding { standing, best: line.first().copied() })
    }

    /// The standing at the end of the line that ends at `leaf`, and the blunders of both sides in it.
    pub(super) fn check(
        &mut self,
        game: &Game,
        leaf: usize,
    ) -> Result<(Standing, Vec<Blunder>), SolveError> {
        if game.nodes[leaf].castling.any() {
            return Ok((Standing::UNKNOWN, Vec::new()));
        }
        let deadline = Instant::now() + self.time;
        let (mut path, drawn) = (game.path(leaf), game.drawn_after(leaf, self.analyser.rules()));
        // Moves after a draw by rule change nothing.
        path.truncate(drawn.map_or(usize::MAX, |(plies, _)| plies + 1));
        let end = path[path.len() - 1];
        if drawn.is_some() {
            // The judge knows no castling, and a rule may have drawn the game while a right remained.
            let standing = Standing::proved(Outcome::Drawn, Basis::GameEnd);
            self.findings[end] = Some(Finding { standing, best: None });
        }
        path.retain(|&node| !game.nodes[node].castling.any());
        let mut history = Vec::new();
        for &node in &path {
            let position = game.nodes[node].position;
            if position.clock() == 0 {
                history.clear();
            }
            if self.findings[node].is_none() {
                self.findings[node] = Some(self.ask(&position, &history, Budget::LookUp)?);
            }
            history.push(position);
        }
        self.search(game, end, deadline)?;
        // What is left of the time goes to finding out where the win was lost.
        for &[before, after] in path.array_windows().rev() {
            if self.standing(after).bounds.may_win(self.side) {
                break;
            }
            let position = &game.nodes[before].position;
            if position.turn() == self.side && position.legal_moves().len() > 1 {
                self.search(game, before, deadline)?;
            } else if let Some(finding) = &mut self.findings[before] {
                finding.standing =
                    finding.standing.narrowed(Bounds::no_win_for(self.side), Basis::Search);
            }
        }
        let blunders = path.iter().skip(1).filter_map(|&node| self.blunder(game, node).transpose());
        Ok((self.standing(end), blunders.collect::<Result<_, _>>()?))
    }

    fn search(&mut self, game: &Game, node: usize, deadline: Instant) -> Result<(), SolveError> {
        if self.is_decided(self.standing(node)) || self.time.is_zero() {
            return Ok(());
        }
        let (line, time) = (recent_line(game, node), deadline - Instant::now());
        let result = match self.searched.get(&line) {
            Some(&Ok(finding)) => Ok(finding),
            Some(&Err(spent)) if time < spent + spent / 4 => return Ok(()),
            _ if time.is_zero() => return Ok(()),
            _ => {
                let is_sound = &|found: &Subproof| {
                    let checked = check_search(&self.analyser, &line, found);
                    checked.inspect_err(|refusal| (self.refused)(&refusal.fault)).is_ok()
                };
                let should_stop = &|| Instant::now() >= deadline;
                let budget = Budget::Proof { winner: self.side, should_stop, is_sound };
                let finding = self.ask(&line.end(), &line.history(), budget)?;
                if self.is_decided(finding.standing) { Ok(finding) } else { Err(time) }
            }
        };
        if self.searched.len() >= MAX_SEARCHED {
            self.searched.clear();
        }
        self.searched.insert(line, result);
        self.findings[node] = result.ok().or(self.findings[node]);
        Ok(())
    }

    fn blunder(&self, game: &Game, node: usize) -> Result<Option<Blunder>, SolveError> {
        let parent = game.nodes[node].parent;
        let (position, before) = (game.nodes[parent].position, self.standing(parent));
        let mistake = Mistake::between(before, self.standing(node), position.turn());
        let Some(mistake) = mistake.filter(|mistake| mistake.is_proved()) else { return Ok(None) };
        let mut better = self.findings[parent].and_then(|finding| finding.best);
        let history = Vec::from_iter(recent_line(game, parent).positions());
        for mv in position.moves() {
            if better.is_some() {
                break;
            }
            let after = self.ask(&position.after(mv), &history, Budget::LookUp)?.standing.bounds;
            let keeps = match mistake {
                Mistake::ThrowsAwayWin => after.winner() == Some(position.turn()),
                _ => !after.may_win(!position.turn()),
            };
            better = keeps.then_some(mv);
        }
        Ok(Some(Blunder { node, mistake, better }))
    }
}
