//! A game of Hex or Star in the terminal.

use std::io::{self, BufRead, IsTerminal, Write};
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use fastrand::Rng;

use super::{Error, record, seed_or_new};
use crate::game::{Game, Move};
use crate::search::{self, Budget};

#[derive(Args)]
pub(super) struct Options {
    /// Who opens the game
    #[arg(long, value_name = "PLAYER", default_value = "human")]
    first: Player,
    /// Who answers
    #[arg(long, value_name = "PLAYER", default_value = "computer")]
    second: Player,
    /// The computer's time for each move
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    time: Duration,
    /// Search this many playouts instead of for a time, so that a seed repeats a game exactly
    #[arg(long, value_name = "N", conflicts_with = "time", value_parser = value_parser!(u32).range(1..))]
    playouts: Option<u32>,
    /// Seed for the computer's and the random player's choices
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Go on from these moves, such as "f6 g5"
    #[arg(long)]
    moves: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Player {
    Human,
    Computer,
    Random,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a positive number of seconds, such as 0.5")
}

/// Plays until the game ends or a person leaves it.
pub(super) fn run(
    game: Game,
    options: &Options,
    json: bool,
    out: &mut dyn Write,
) -> Result<Game, Error> {
    let players = [options.first, options.second];
    let seed = if players == [Player::Human; 2] { 0 } else { seed_or_new(options.seed) };
    let mut session = Session {
        game: record::replay(game, options.moves.as_deref().unwrap_or_default())?,
        players,
        budget: options.playouts.map_or(Budget::Time(options.time), Budget::Playouts),
        rng: Rng::with_seed(seed),
        out: if json { &mut io::stderr() } else { out },
    };
    while session.game.outcome().is_none() && session.take_turn()? {}
    Ok(session.game)
}

struct Session<'a> {
    game: Game,
    players: [Player; 2],
    budget: Budget,
    rng: Rng,
    out: &'a mut dyn Write,
}

impl Session<'_> {
    /// Returns false if the player leaves.
    fn take_turn(&mut self) -> io::Result<bool> {
        let color = self.game.turn();
        let m = match self.players[self.game.seat(color) as usize] {
            Player::Human => return self.ask(),
            Player::Computer => search::choose(&mut self.game, self.budget, &mut self.rng),
            Player::Random => search::random_move(&self.game, &mut self.rng),
        };
        writeln!(self.out, "{} plays {}.", record::player(&self.game, color), self.game.name(m))?;
        self.game.play(m).expect("the program chooses among legal moves");
        Ok(true)
    }

    fn ask(&mut self) -> io::Result<bool> {
        record::print_board(&self.game, self.out)?;
        let extras = [(Move::Swap, " swap (take over the first stone),"), (Move::Pass, " pass,")];
        let extras: String =
            extras.iter().filter(|(m, _)| self.game.check(*m).is_ok()).map(|e| e.1).collect();
        let help = format!("Type a cell (its letter, then its number),{extras} undo or quit.");
        writeln!(self.out, "{help}")?;
        loop {
            write!(self.out, "{}> ", record::player(&self.game, self.game.turn()))?;
            self.out.flush()?;
            let typed = read_word()?;
            if typed.is_none() || !io::stdin().is_terminal() {
                writeln!(self.out)?;
            }
            match typed.as_deref() {
                None | Some("quit" | "exit" | "q") => return Ok(false),
                Some("" | "help" | "?") => writeln!(self.out, "{help}")?,
                Some("undo") if self.undo() => return Ok(true),
                Some("undo") => writeln!(self.out, "There is no move of yours to undo.")?,
                Some(word) => match self.game.parse(word).and_then(|m| self.game.play(m)) {
                    Ok(()) => return Ok(true),
                    Err(error) => writeln!(self.out, "Try again: {error}.")?,
                },
            }
        }
    }

    /// Takes back the last move that a person made, and the answer to it.
    fn undo(&mut self) -> bool {
        let played = self.game.moves().len();
        // The seats take turns, swap or no swap.
        let last = (0..played).rev().find(|index| self.players[index % 2] == Player::Human);
        last.inspect(|&last| (last..played).for_each(|_| self.game.undo())).is_some()
    }
}

/// The next line of input, in lower case and without spaces.
fn read_word() -> io::Result<Option<String>> {
    let line = io::stdin().lock().split(b'\n').next().transpose()?;
    Ok(line.map(|line| {
        let blank = |c: char| c.is_whitespace() || c == '\u{feff}';
        String::from_utf8_lossy(&line).replace(blank, "").to_lowercase()
    }))
}
