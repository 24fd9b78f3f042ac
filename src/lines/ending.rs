//! Explains an ending: best play, the only moves, and why the natural tries fail.

use antitb_rules::{Color, Line, MAX_MEN, Move, Wdl};
use antitb_solve::analysis::{
    Analyser, Analysis, Budget, Cache, Candidate, Outcome, Purpose, Question, Scope, Search,
    SolveError,
};
use antitb_tables::Tablebase;

use crate::pgn::Game;
use crate::study::LICHESS_CHAPTER_MOVES;

/// The NAGs for `!` and `??`. In books on endings, `!` marks an only move.
const ONLY_MOVE: u8 = 1;
const BLUNDER: u8 = 4;
/// A draw has no end to play toward, and a refutation is plain after a few moves.
const DRAWN_PLIES: usize = 12;
const REFUTATION_PLIES: usize = 8;
/// A try is *natural* if a search of so many nodes, without tables, does not see it lose.
const GLANCE_NODES: u64 = 400;
const GLANCE_BYTES: usize = 4 << 20;
const MOST_NATURAL_TRIES: usize = 3;

fn look_up(analyser: &Analyser, line: &Line, scope: Scope) -> Result<Analysis, SolveError> {
    let (end, history) = (line.end(), line.history());
    let question = Question { scope, whole_lines: false, ..Question::after_line(&end, &history) };
    analyser.judge(&question, None)
}

/// Best play from the end of a line, as far as look-ups know it, and for at most so many plies. It
/// stops where a position comes again.
pub fn best_play(analyser: &Analyser, line: &Line, plies: usize) -> Result<Vec<Move>, SolveError> {
    let mut played = line.clone();
    for _ in 0..plies {
        let Analysis { outcome, moves, .. } = look_up(analyser, &played, Scope::Lines(1))?;
        let is_best = |best: &&Candidate| outcome.is_some() && best.outcome == outcome;
        let Some(best) = moves.first().filter(is_best) else { break };
        played.moves.push(best.mv);
        if outcome == Some(Outcome::Drawn) && !played.seen_twice().is_empty() {
            break;
        }
    }
    Ok(played.moves.split_off(line.moves.len()))
}

/// The ending at the end of a line as a study, with its outcome. There is none if the tables do not
/// settle it.
pub fn study(tables: &Tablebase, line: &Line) -> Result<Option<(Game, Outcome)>, SolveError> {
    // The judge would pass over a table that is missing, and the user should hear its name.
    tables.root_moves(&line.end(), &[])?;
    let analyser = Analyser::with_tables_of(tables, MAX_MEN as u32);
    let start = look_up(&analyser, line, Scope::AllMoves)?;
    let Some(outcome) = start.outcome else { return Ok(None) };
    let mut game = Game::new(line.start);
    let top = line.moves.iter().fold(0, |node, &mv| game.add(node, mv));
    game.nodes[top]
        .comment_once(&in_words(outcome, start.distances.category(outcome, &line.end())));
    game.result = match outcome {
        Outcome::Won(Color::White) => "1-0",
        Outcome::Won(Color::Black) => "0-1",
        Outcome::Drawn => "1/2-1/2",
    };
    let cache = Cache::new(Purpose::Study, GLANCE_BYTES)?;
    let mut writer = Writer { analyser, game, cache, has_chosen: [false; 2] };
    let plies = if outcome == Outcome::Drawn { DRAWN_PLIES } else { usize::MAX };
    for (node, failing) in writer.add_best_play(top, plies)? {
        writer.add_tries(node, failing)?;
    }
    Ok(Some((writer.game, outcome)))
}

fn in_words(outcome: Outcome, category: Wdl) -> String {
    match outcome {
        Outcome::Won(winner) => format!("{winner} wins"),
        Outcome::Drawn if category == Wdl::Draw => "a draw".into(),
        Outcome::Drawn => "a draw by the fifty-move rule".into(),
    }
}

struct Writer<'a> {
    analyser: Analyser<'a>,
    game: Game,
    cache: Cache,
    /// By colour, whether the main line has had a choice in which that side could go wrong.
    has_chosen: [bool; 2],
}

impl Writer<'_> {
    /// It gives each node on the way at which some moves spoil the result, with those moves.
    fn add_best_play(
        &mut self,
        mut node: usize,
        plies: usize,
    ) -> Result<Vec<(usize, Vec<Candidate>)>, SolveError> {
        let mut choices = Vec::new();
        for mv in best_play(&self.analyser, &self.game.line(node), plies)? {
            let Analysis { outcome, moves, .. } =
                look_up(&self.analyser, &self.game.line(node), Scope::AllMoves)?;
            let (failing, others): (Vec<_>, Vec<_>) =
                moves.into_iter().partition(|m| m.outcome.is_some() && m.outcome != outcome);
            let next = self.game.add(node, mv);
            if !failing.is_empty() {
                self.game.nodes[next].nags.extend((others.len() == 1).then_some(ONLY_MOVE));
                choices.push((node, failing));
            }
            node = next;
        }
        Ok(choices)
    }

    /// A side's first choice gets every move that fails, and the later ones only the natural tries.
    fn add_tries(&mut self, node: usize, mut tries: Vec<Candidate>) -> Result<(), SolveError> {
        let position = self.game.nodes[node].position;
        if std::mem::replace(&mut self.has_chosen[position.turn() as usize], true) {
            let natural = self.natural(node, &tries)?;
            tries.retain(|tried| natural.contains(&tried.mv));
        }
        for Candidate { mv, outcome, distances, .. } in tries {
            let has_room = self.game.nodes.len() + REFUTATION_PLIES <= LICHESS_CHAPTER_MOVES;
            let Some(outcome) = outcome.filter(|_| has_room) else { break };
            let next = self.game.add(node, mv);
            self.game.nodes[next].nags.push(BLUNDER);
            let category = distances.category(outcome, &position);
            self.game.nodes[next].comment_once(&in_words(outcome, category));
            self.add_best_play(next, REFUTATION_PLIES)?;
        }
        Ok(())
    }

    fn natural(&mut self, node: usize, tries: &[Candidate]) -> Result<Vec<Move>, SolveError> {
        let position = self.game.nodes[node].position;
        let question = Question {
            moves: Some(&Vec::from_iter(tries.iter().map(|tried| tried.mv))),
            seeks_exact_length: false,
            whole_lines: false,
            budget: Budget::Search(Search {
                nodes: Some(GLANCE_NODES),
                ..Search::until(&|_| false)
            }),
            ..Question::new(&position, &[])
        };
        let without_tables = Analyser::with_tables_of(self.analyser.tables(), 0);
        let liked = without_tables.judge(&question, Some(&mut self.cache))?.moves.into_iter();
        let lost = Some(Outcome::Won(!position.turn()));
        Ok(liked.filter(|m| m.outcome != lost).take(MOST_NATURAL_TRIES).map(|m| m.mv).collect())
    }
}
