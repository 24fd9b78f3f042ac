//! Every front end gives each move the same result from the same look-ups.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use antitb::{Analyser, Book, Color, Move, Outcome, Position, Proof, Rules, Tablebase};
use serde_json::Value;

use crate::Server;
use crate::common::{command, run, three_man_tables};

const POSITIONS: usize = 500;
/// Endings in the tables, just above them and near a dead position, and openings in the repertoire.
const STARTS: [(&str, &str); 10] = [
    ("8/8/8/3K4/8/8/8/5r2 b", ""),
    ("8/8/2n5/8/8/8/R7/K7 w", ""),
    ("7k/8/8/8/8/8/8/KR6 b", ""),
    ("7b/8/8/8/8/2P5/8/7B w", ""),
    ("6kk/8/8/8/8/8/8/KN6 w", ""),
    ("7r/p7/8/8/8/8/6P1/1N6 b", ""),
    ("", "e2e3 d7d5"),
    ("", "e2e4"),
    ("", "e2e3"),
    ("", "g1f3 g8f6"),
];

/// `white`, `black` or `draw` for each move that has a result.
type Results = BTreeMap<String, String>;

struct Game {
    /// The last is the one in question.
    positions: Vec<Position>,
    moves: Vec<Move>,
}

impl Game {
    fn end(&self) -> Position {
        self.positions[self.moves.len()]
    }

    fn play(&mut self, mv: Move) {
        self.positions.push(self.end().play(mv).unwrap());
        self.moves.push(mv);
    }

    fn text(&self) -> String {
        Vec::from_iter(self.moves.iter().map(Move::to_string)).join(" ")
    }

    fn goes_on(&self) -> bool {
        let is_drawn =
            self.end().draw(Rules::Lichess, &self.positions[..self.moves.len()]).is_some();
        !is_drawn && !self.end().moves().is_empty()
    }

    fn repeats(&self) -> bool {
        !self.end().seen_twice(&self.positions[..self.moves.len()]).is_empty()
    }

    /// The outcome that a result of the mover's stands for.
    fn outcome(&self, result: &str) -> Option<String> {
        match result {
            "unknown" => None,
            "win" => Some(self.end().turn().to_string().to_lowercase()),
            "loss" => Some((!self.end().turn()).to_string().to_lowercase()),
            _ => Some("draw".into()),
        }
    }
}

/// The clock is often late, and moves are often taken back.
fn games() -> Vec<Game> {
    let mut rng = fastrand::Rng::with_seed(27);
    let game = |&(fen, opening): &(&str, &str)| {
        let clock = rng.u32(..2) * rng.u32(65..98);
        let start = fen.parse().map_or(Position::START, |start: Position| start.with_clock(clock));
        let mut game = Game { positions: vec![start], moves: Vec::new() };
        opening.split_whitespace().for_each(|uci| game.play(game.end().parse_uci(uci).unwrap()));
        for _ in 0..rng.usize(..8) {
            let (moves, earlier) = (game.end().moves(), game.moves.iter().nth_back(1));
            let back = earlier.map(|mv| Move::new(mv.to(), mv.from(), None));
            let back = back.filter(|mv| moves.contains(mv) && rng.u32(..8) > 0);
            game.play(back.or(rng.choice(moves)).filter(|_| game.goes_on())?);
        }
        Some(game).filter(Game::goes_on)
    };
    STARTS.iter().cycle().filter_map(game).take(POSITIONS).collect()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

fn results(moves: &Value, outcome: impl Fn(&Value) -> Option<String>) -> Results {
    moves.as_array().unwrap().iter().filter_map(|m| Some((text(&m["uci"]), outcome(m)?))).collect()
}

fn json(args: &[&str], input: &str) -> Vec<Value> {
    run(command(three_man_tables(), args).arg("--json"), input.as_bytes()).json()
}

/// Calls `agree` with each game and what the explorer shows of its moves.
fn with_explorer(mut agree: impl FnMut(&Server, &Game, &Results)) {
    let (server, mut seen) = (Server::with_three_men(), BTreeMap::<String, usize>::new());
    for game in games() {
        let (start, moves) = (game.positions[0], game.text().replace(' ', "+"));
        let shown = server.json(&format!("/explorer/position?fen={start}&moves={moves}"));
        let known = results(&shown["moves"], |m| game.outcome(m["result"].as_str().unwrap()));
        agree(&server, &game, &known);
        let kinds = shown["moves"].as_array().unwrap().iter().map(|m| text(&m["result"]));
        let kinds = kinds.chain(game.repeats().then(|| "repetition".into()));
        kinds.for_each(|kind| *seen.entry(kind).or_default() += 1);
    }
    assert!(seen.len() == 7 && seen.values().all(|&count| count >= 30), "{seen:?}");
}

/// A front end that always takes a first look with its search may know more, and nothing else.
fn assert_includes(found: &Results, known: &Results, game: &Game) {
    let same = known.iter().all(|(mv, outcome)| found.get(mv) == Some(outcome));
    assert!(same, "{} {}: {found:?} against {known:?}", game.positions[0], game.text());
}

#[test]
fn analyse_and_the_library_agree_with_the_explorer() {
    let (tables, proofs) =
        (Tablebase::open(three_man_tables(), Rules::Lichess), [Proof::repertoire()]);
    let books = [Book::repertoire()];
    let analyser = Analyser::new(&tables).proofs(&proofs).books(&books);
    let analyser = analyser.time(Duration::ZERO).memory(1 << 20);
    with_explorer(|_, game, known| {
        let (start, line) = (game.positions[0].to_string(), game.text());
        let printed = &json(&["analyse", &start, "--line", &line, "--time", "0"], "")[0];
        let looked_up =
            |m: &Value| m["outcome"].as_str().filter(|_| m["by"] != "search").map(String::from);
        assert_eq!(results(&printed["moves"], looked_up), *known, "{start} {line}");
        let analysis = analyser.analyse(&game.end(), &game.positions[..game.moves.len()]).unwrap();
        let found = analysis
            .moves
            .iter()
            .filter_map(|m| Some((m.mv.to_string(), m.outcome?.name().into())));
        assert_includes(&found.collect(), known, game);
    });
}

#[test]
fn check_and_review_agree_with_the_explorer() {
    let (mut lines, mut outcomes) = (Vec::new(), Vec::new());
    with_explorer(|_, game, known| {
        for mv in game.end().moves() {
            lines.push(format!("{} moves {} {mv}\n", game.positions[0], game.text()));
            outcomes.push(known.get(&mv.to_string()).cloned());
        }
    });
    for side in [Color::White, Color::Black].map(|side| Outcome::Won(side).name()) {
        let verdicts = json(&["check", "-", "--time", "0", "--for", side], &lines.concat());
        assert_eq!(verdicts.len(), lines.len() + 1);
        for ((line, outcome), checked) in lines.iter().zip(&outcomes).zip(verdicts) {
            let expected =
                outcome.as_ref().map(|outcome| if outcome == side { "proved" } else { "refuted" });
            assert_eq!(checked["verdict"], expected.unwrap_or("unknown"), "{line}");
        }
    }
    // A review looks at every ply of a line, so a part of them has to do.
    let known = lines.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_some());
    let (lines, outcomes): (String, Vec<_>) =
        known.step_by(5).map(|(line, outcome)| (line.as_str(), outcome)).unzip();
    let reviews = json(&["review", "-", "--time", "0", "--threads", "1"], &lines);
    assert_eq!(reviews.len(), outcomes.len());
    for ((review, outcome), line) in reviews.iter().zip(outcomes).zip(lines.lines()) {
        let last = review["plies"].as_array().unwrap().last().unwrap();
        assert_eq!(last["outcome"].as_str(), outcome.as_deref(), "{line}");
    }
}

#[test]
fn the_engine_agrees_with_the_explorer() {
    let mut engine = command(three_man_tables(), &["uci"]);
    let mut engine = engine.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut rows) =
        (engine.stdin.take().unwrap(), BufReader::new(engine.stdout.take().unwrap()).lines());
    writeln!(input, "setoption name MultiPV value 100\nsetoption name UCI_ShowWDL value true")
        .unwrap();
    with_explorer(|_, game, known| {
        writeln!(input, "position fen {} moves {}\ngo nodes 1", game.positions[0], game.text())
            .unwrap();
        let infos =
            rows.by_ref().map(Result::unwrap).take_while(|row| !row.starts_with("bestmove"));
        let result = |row: String| {
            let sure =
                [(" wdl 1000 0 0 ", "win"), (" wdl 0 1000 0 ", "draw"), (" wdl 0 0 1000 ", "loss")];
            let (_, result) = sure.into_iter().find(|(wdl, _)| row.contains(wdl))?;
            Some((row.split_once(" pv ")?.1.split(' ').next()?.to_owned(), game.outcome(result)?))
        };
        assert_includes(&infos.filter_map(result).collect(), known, game);
    });
    drop(input);
    assert!(engine.wait().unwrap().success());
}

/// They take a bare position, and so know of no repetition.
#[test]
fn probe_and_the_lichess_route_agree_with_the_explorer() {
    let (mut fens, mut expected) = (String::new(), Vec::new());
    // Their results are the opponent's.
    let by_category = |game: &Game, answer: &Value| {
        results(&answer["moves"], |m| match m["category"].as_str().unwrap() {
            "win" => game.outcome("loss"),
            "loss" => game.outcome("win"),
            other => game.outcome(other),
        })
    };
    with_explorer(|server, game, known| {
        if !game.repeats() && game.end().occupied().count_ones() <= 3 {
            assert_eq!(
                by_category(game, &server.probe(&game.end().to_string())),
                *known,
                "{}",
                game.end()
            );
            fens += &format!("{}\n", game.end());
            expected.push((Game { positions: vec![game.end()], moves: Vec::new() }, known.clone()));
        }
    });
    let answers = json(&["probe", "--batch", "-"], &fens);
    assert!(answers.len() == expected.len() && answers.len() > 100);
    for ((game, known), answer) in expected.iter().zip(answers) {
        assert_eq!(by_category(game, &answer), *known, "{}", game.end());
    }
}
