//! `antitb check`: gives opening lines their verdicts.

mod report;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use antitb_lines::check::{Coverage, Judge};
use antitb_lines::pgn::{self, Game, Unreadable};
use antitb_lines::text;
use antitb_proof::{Proof, ProofError};
use antitb_rules::{Color, Position, Rules};
use antitb_solve::prove::Solver;
use antitb_support::files::write_output;
use antitb_tables::Tablebase;

use super::output::note;
use super::proofs::{self, Side};
use super::{Exit, Failure, Options, units};
use report::{Place, Report};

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
    stored.extend(Proof::repertoire_under(rules));
    let tables = Tablebase::open(&options.tables, rules);
    let solver = Solver::new(&tables).threads(units::threads_or_all(args.threads)).proofs(&stored);
    let mut check = Check {
        judge: Judge::new(solver, &tables, side, args.time, |fault| {
            note(format_args!("warning: a proof was refused: {fault}"));
        }),
        side,
        rules,
        coverage: Coverage::default(),
        report: Report::new(side, options.json),
        annotated: args.pgn.as_ref().map(|_| String::new()),
        has_noted_rules: false,
    };
    for (game, text) in (1..).zip(&args.line) {
        check.game(None, game, pgn::argument(text, start))?;
    }
    for path in &args.files {
        let name = path.display().to_string();
        let mut games = 0;
        match text::read(path, pgn::MAX_FILE_BYTES) {
            Ok(text) => {
                for game in pgn::games(&text, start) {
                    games += 1;
                    check.game(Some(&name), games, game)?;
                }
                if games == 0 {
                    check.report.fail(Failure::usage(format_args!("{name} holds no line")));
                }
            }
            Err(failure) => check.report.fail(failure.into()),
        }
    }
    if let Some((path, text)) = args.pgn.zip(check.annotated)
        && let Err(cause) = write_output(&path, |file| file.write_all(text.as_bytes()))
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
        game.leaves().into_iter().for_each(|leaf| self.coverage.add(&game.line(leaf), self.side));
        let place = place(game.row);
        for line in self.judge.lines(&mut game) {
            self.report.line(place, &line?)?;
        }
        if let Some(annotated) = &mut self.annotated {
            *annotated += &pgn::to_pgn(&game, self.rules);
        }
        Ok(())
    }
}
