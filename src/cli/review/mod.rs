//! `antitb review`: where each game was won and lost.

mod player;
mod puzzles;
mod report;
mod unfinished;

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use antitb_lines::pgn::{Game, Unreadable, to_pgn};
use antitb_lines::review::{Review, Reviewer, Summary};
use antitb_rules::{Color, Position};
use antitb_support::files;

use super::games::{self, PgnFile, Place};
use super::means::{self, AnalysisArgs, Means};
use super::note::note;
use super::output::Output;
use super::progress::Progress;
use super::{Exit, Failure, Options, destination, proofs, units};
use player::Player;
use puzzles::Puzzles;
use unfinished::Unfinished;

#[derive(clap::Args)]
pub(super) struct Args {
    /// PGN, lichess's NDJSON, or one game to a row; may be compressed, a folder, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Only this player's games, and only this player's mistakes
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// The search time for each game
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = proofs::parse_seconds)]
    time: Duration,
    /// Write the games with evaluations, marks and better lines as PGN. If the run is stopped, the same command goes on from there
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    /// Write the positions in which a win was missed and only one move wins, as PGN
    #[arg(long, value_name = "FILE")]
    puzzles: Option<PathBuf>,
    #[command(flatten)]
    means: AnalysisArgs,
}

struct Run<'a> {
    reviewer: Reviewer<'a>,
    player: Option<Player<'a>>,
    options: &'a Options,
    place: Place,
    output: Output,
    annotated: Option<PgnFile>,
    unfinished: Option<Unfinished>,
    puzzles: Option<Puzzles>,
    /// What the searches draw on. Findings that were saved with other means are not used.
    means: String,
    /// The games whose findings an earlier run has saved.
    restored: u64,
    summary: Summary,
    /// The games that are passed over, as a player's export from lichess has many.
    other_variants: u64,
    exit: Exit,
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    let mut files = games::files(&args.files)?;
    let outputs = Vec::from_iter(args.pgn.iter().chain(&args.puzzles));
    // What a run that was stopped has written into a folder of games is none of them.
    if let Some(unfinished) =
        args.pgn.as_deref().and_then(unfinished::path).filter(|path| path.exists())
    {
        destination::check(&unfinished, &files)?;
        let is_output = |file: &PathBuf| outputs.iter().any(|out| files::is_same_file(out, file));
        files.retain(|file| args.files.contains(file) || !is_output(file));
    }
    let inputs =
        [files.clone(), destination::proof_files(&args.means.proofs), args.means.book.clone()]
            .concat();
    destination::check_all(&outputs, &inputs)?;
    let mut means = args.means.open(options)?;
    let puzzles = args.puzzles.clone().map(|path| Puzzles::create(path, &mut means)).transpose()?;
    let interrupted = means::interrupt_flag()?;
    let mut run = Run {
        reviewer: Reviewer {
            analyser: args.means.analyser(&means),
            cache: &mut means.cache()?,
            time: args.time,
            is_cancelled: &|| interrupted.load(Relaxed),
        },
        player: args.player.as_deref().map(Player::new),
        options,
        place: Place::default(),
        output: if outputs.is_empty() { Output::new() } else { Output::beside_a_file() },
        annotated: args.pgn.clone().map(PgnFile::create).transpose()?,
        unfinished: args.pgn.as_deref().map_or(Ok(None), Unfinished::open)?,
        puzzles,
        means: describe(&means)?,
        restored: 0,
        summary: Summary::default(),
        other_variants: 0,
        exit: Exit::Success,
    };
    let reading = games::read_files(&files, Position::START, &mut run, |run, games| {
        for game in games {
            run.game(game)?;
        }
        // Ctrl-C also ends a program that feeds us, and its games must not pass for all.
        run.check_interrupt()
    });
    Ok(run
        .finish(reading.unwrap_or_else(Failure::report))?
        .and(proofs::report_faults(&means.stored)))
}

/// Tells apart the releases, and the sets of tables, proofs and books, that could review a game otherwise.
fn describe(means: &Means) -> Result<String, Failure> {
    let tables = means.tables.tables()?.len();
    let positions: u64 = means.stored.iter().map(|proof| proof.positions()).sum();
    let in_books: u64 = means
        .books
        .iter()
        .flat_map(|book| book.starts().iter().map(|start| book.positions(start)))
        .sum();
    Ok(format!("{} {tables} {positions} {in_books}", env!("CARGO_PKG_VERSION")))
}

/// The name in a game's tag for one side.
fn name(game: &Game, side: Color) -> Option<String> {
    game.tag(side.name())
}

/// A name is anyone's text, and must not steer the terminal.
fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

impl AsMut<Place> for Run<'_> {
    fn as_mut(&mut self) -> &mut Place {
        &mut self.place
    }
}

impl Run<'_> {
    fn fail(&mut self, failure: Failure) {
        self.exit = self.exit.and(failure.report());
    }

    fn check_interrupt(&self) -> Result<(), Failure> {
        if (self.reviewer.is_cancelled)() {
            let place = &self.place;
            return Err(Failure::new(Exit::NoAnswer, format_args!("interrupted at {place}")));
        }
        Ok(())
    }

    fn game(&mut self, game: Result<Game, Unreadable>) -> Result<(), Failure> {
        let (row, named) =
            game.as_ref().map_or_else(|fault| (fault.row, None), |game| (game.row, game.rules));
        self.place.start_game(row, named, self.options.rules);
        match game {
            Ok(game) => self.review(game)?,
            Err(fault) if fault.is_other_variant() => self.other_variants += 1,
            Err(Unreadable { reason, .. }) => {
                self.fail(Failure::usage(format_args!("{}: {reason}", self.place)));
                if self.options.json {
                    self.output.json(&self.place.unreadable(&reason))?;
                }
            }
        }
        self.output.flush()
    }

    fn review(&mut self, mut game: Game) -> Result<(), Failure> {
        let side = match self.player.as_mut().map(|player| player.sides(&game)) {
            Some([false, false]) => return self.check_interrupt(),
            Some([true, false]) => Some(Color::White),
            Some([false, true]) => Some(Color::Black),
            _ => None,
        };
        let subject = format!("{} {}", self.means, self.reviewer.subject(&game, side));
        let saved = self.unfinished.as_ref().and_then(|file| {
            self.reviewer.restore(&game, side, &file.findings(&subject, self.reviewer.time)?)
        });
        let is_new = saved.is_none();
        let review = saved.map_or_else(|| self.search(&game, side), Ok)?;
        if let Some(puzzles) = &mut self.puzzles {
            puzzles.add(&self.reviewer, &game, &review)?;
        }
        self.check_interrupt()?;
        self.restored += u64::from(!is_new);
        // A game is saved before it is shown, so that a kill loses none that the user has seen.
        if let Some(file) = &mut self.annotated {
            review.annotate(&mut game);
            let pgn = to_pgn(&game, self.options.rules);
            if let Some(unfinished) = self.unfinished.as_mut().filter(|_| is_new) {
                unfinished.add(&pgn, subject, self.reviewer.time, review.findings())?;
            }
            file.write(&pgn)?;
        }
        self.summary.add(&review);
        if let Some((_, true)) = review.broken_off {
            self.exit = self.exit.and(Exit::Finding);
        }
        if self.options.json {
            self.output.json(&report::as_json(&self.place, &game, &review))
        } else {
            report::print_game(&self.place, &game, &review, &mut self.output)
        }
    }

    fn search(&mut self, game: &Game, side: Option<Color>) -> Result<Review, Failure> {
        let progress = Progress::endless();
        let done = units::counted(self.summary.all.games, "game", "games");
        progress.show(format!("{}, after {done}", self.place));
        let review = self.reviewer.review(game, side)?;
        progress.clear();
        Ok(review)
    }

    /// Gives the output its name, and keeps the work unless the output has all of it.
    fn finish_files(&mut self, mut is_whole: bool) {
        // A mistyped input must not cost the file that is there.
        let puzzles = self.puzzles.take().filter(|_| self.summary.all.games > 0);
        if let Some(Err(failure)) = puzzles.map(|puzzles| puzzles.finish(is_whole)) {
            self.fail(failure);
        }
        let file = self.annotated.take().filter(|_| self.summary.all.games > 0);
        is_whole &= file.is_some();
        let finish = if is_whole { PgnFile::finish } else { PgnFile::finish_in_part };
        if let Some(Err(failure)) = file.map(finish) {
            is_whole = false;
            self.fail(failure);
        }
        match self.unfinished.take() {
            Some(unfinished) if is_whole || unfinished.is_empty() => unfinished.remove(),
            Some(unfinished) => note(format_args!(
                "saved the games that are done in {}; the same command goes on from there",
                unfinished.path().display()
            )),
            None => {}
        }
    }

    /// `reading` is the exit code for whatever has kept games from being read.
    fn finish(mut self, reading: Exit) -> Result<Exit, Failure> {
        self.exit = self.exit.and(reading);
        if self.restored > 0 {
            let games = units::counted(self.restored, "game", "games");
            note(format_args!("note: an earlier run had done {games}"));
        }
        if self.other_variants > 0 {
            let games = units::counted(self.other_variants, "game", "games");
            note(format_args!("note: passed over {games} of other variants"));
        }
        self.finish_files(reading == Exit::Success);
        if self.summary.all.games == 0 {
            if self.exit == Exit::Success || self.player.is_some() && reading == Exit::Success {
                let whose = self.player.as_ref().map(Player::absence).unwrap_or_default();
                self.fail(Failure::usage(format_args!("there is no game of antichess{whose}")));
            }
            return Ok(self.exit);
        }
        if !self.options.json {
            report::print_summary(&self.summary, &mut self.output)?;
        }
        Ok(self.output.finish().err().map_or(self.exit, |stop| stop.report().and(self.exit)))
    }
}
