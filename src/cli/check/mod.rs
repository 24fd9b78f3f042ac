//! `antitb check`: gives opening lines their verdicts.

mod gaps;
mod judge;
mod report;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use super::lines::{self, Game, Unreadable};
use super::output::note;
use super::proofs::{self, Side};
use super::{Exit, Failure, Options, units};
use crate::proof::{Proof, ProofError, write_atomically};
use crate::solve::Solver;
use crate::{Color, Position, Rules, Tablebase};
use gaps::Coverage;
use judge::Judge;
use report::{Place, Report, Row};

/// The NAGs for `??` and `?`.
const BLUNDER: u8 = 4;
const MARKED_BAD: [u8; 2] = [2, BLUNDER];

#[derive(clap::Args)]
pub(super) struct Args {
    /// PGN, or one line of moves to a row; - is standard input
    #[arg(value_name = "FILE", required_unless_present_any = ["line", "fen"])]
    files: Vec<PathBuf>,
    /// A line in SAN, UCI or Polish notation; may be repeated
    #[arg(long, value_name = "MOVES")]
    line: Vec<String>,
    /// Where lines without a FEN tag start [default: the starting position]
    #[arg(long)]
    fen: Option<String>,
    /// The side that is meant to win
    #[arg(long = "for", value_enum, default_value = "white", ignore_case = true)]
    side: Side,
    /// A proof, or a folder of them, to use besides the 1.e3 repertoire
    #[arg(long, value_name = "DIR")]
    proofs: Vec<PathBuf>,
    /// The search time for each line; 0 searches nothing
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = proofs::parse_seconds)]
    time: Duration,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = units::parse_threads)]
    threads: Option<usize>,
    /// Write the games with their verdicts and mistakes as PGN
    #[arg(long, value_name = "FILE", visible_alias = "annotate")]
    pgn: Option<PathBuf>,
}

struct Check<'a> {
    judge: Judge<'a>,
    side: Color,
    rules: Rules,
    coverage: Coverage,
    report: Report,
    annotated: Option<String>,
    has_noted_rules: bool,
}

pub(super) fn run(mut args: Args, options: &Options) -> Result<Exit, Failure> {
    let start = args.fen.as_deref().map_or(Ok(Position::START), str::parse)?;
    if let Some(out) = &args.pgn {
        proofs::check_is_no_input(out, &args.files)?;
    }
    if args.files.is_empty() && args.line.is_empty() {
        args.line.push(String::new());
    }
    let (side, rules) = (Color::from(args.side), options.rules);
    let mut stored = proofs::open(&args.proofs, rules)?;
    stored.extend(Some(Proof::repertoire()).filter(|proof| proof.rules() == rules));
    let tables = Tablebase::open(&options.tables, rules);
    let solver = Solver::new(&tables).threads(units::threads_or_all(args.threads)).proofs(&stored);
    let mut check = Check {
        judge: Judge::new(solver, &tables, side, args.time),
        side,
        rules,
        coverage: Coverage::default(),
        report: Report::new(side, options.json),
        annotated: args.pgn.as_ref().map(|_| String::new()),
        has_noted_rules: false,
    };
    for (game, text) in (1..).zip(&args.line) {
        check.game(None, game, lines::argument(text, start))?;
    }
    for path in &args.files {
        let name = path.display().to_string();
        let mut games = 0;
        match lines::read_file(path) {
            Ok(text) => {
                for game in lines::games(&text, start) {
                    games += 1;
                    check.game(Some(&name), games, game)?;
                }
                if games == 0 {
                    check.report.fail(Failure::usage(format_args!("{name} holds no line")));
                }
            }
            Err(failure) => check.report.fail(failure),
        }
    }
    if let Some((path, text)) = args.pgn.zip(check.annotated)
        && let Err(cause) = write_atomically(&path, |file| file.write_all(text.as_bytes()))
    {
        check.report.fail(ProofError::io("write", &path, cause).into());
    }
    check.report.finish(check.coverage.gaps())
}

impl Check<'_> {
    fn game(
        &mut self,
        file: Option<&str>,
        number: u64,
        game: Result<Game, Unreadable>,
    ) -> Result<(), Failure> {
        let place = |row| Place { file, game: number, row };
        let mut game = match game {
            Ok(game) => game,
            Err(Unreadable { row, reason }) => return self.report.unreadable(place(row), &reason),
        };
        if let Some(named) =
            game.rules.filter(|&named| named != self.rules && !self.has_noted_rules)
        {
            self.has_noted_rules = true;
            note(format_args!(
                "note: {}: its Variant means --rules {named}, and it is checked under {} rules",
                place(game.row),
                self.rules
            ));
        }
        self.judge.start_game();
        for leaf in game.leaves() {
            self.coverage.add(&game.line(leaf), self.side);
            let row = match game.illegal_move(leaf) {
                Some(_) => Row::new(place(game.row), &game, leaf, None, &[], self.side),
                None => {
                    let (finding, mistakes) = self.judge.judge(&game, leaf)?;
                    let row = Row::new(place(game.row), &game, leaf, finding, &mistakes, self.side);
                    for (mistake, described) in mistakes.iter().zip(&row.mistakes) {
                        let node = &mut game.nodes[mistake.node];
                        if !node.nags.iter().any(|nag| MARKED_BAD.contains(nag)) {
                            node.nags.push(BLUNDER);
                        }
                        add_once(&mut node.comments, described.to_string());
                    }
                    add_once(&mut game.nodes[leaf].comments, row.conclusion());
                    row
                }
            };
            self.report.line(&row)?;
        }
        if let Some(annotated) = &mut self.annotated {
            *annotated += &lines::to_pgn(&game, self.rules);
        }
        Ok(())
    }
}

/// Lines share moves, and a file may be annotated twice.
fn add_once(comments: &mut Vec<String>, comment: String) {
    if !comments.contains(&comment) {
        comments.push(comment);
    }
}
