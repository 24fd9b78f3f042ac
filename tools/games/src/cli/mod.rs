//! The `antitb-games` command.

mod derby;
mod play;
mod record;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, value_parser};
use serde_json::json;

use crate::game::{Game, MoveError, Rules};
use crate::grid::{Color, Grid, MAX_HEX_SIZE};
use crate::solver;

/// Hex, Star and the chess demolition derby.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print results as JSON, one object a line
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Join your two sides of a rhombus with a chain of stones
    #[command(subcommand)]
    Hex(HexCommand),
    /// Build groups that touch as much of the border as you can
    #[command(subcommand)]
    Star(StarCommand),
    /// Watch the chess pieces move at random, each for itself
    Derby(derby::Options),
}

#[derive(Subcommand)]
enum HexCommand {
    /// Play against the computer or another person
    Play {
        #[command(flatten)]
        board: HexBoard,
        #[command(flatten)]
        options: play::Options,
    },
    /// Print the board and the result after a list of moves
    Replay {
        #[command(flatten)]
        board: HexBoard,
        #[command(flatten)]
        moves: record::MoveList,
    },
    /// Print the first moves that win by force without the swap rule
    Solve {
        /// Cells along each side, up to 5
        #[arg(long, value_parser = value_parser!(u8).range(1..=i64::from(solver::MAX_SIZE)))]
        size: u8,
    },
}

#[derive(Subcommand)]
enum StarCommand {
    /// Play against the computer or another person
    Play(play::Options),
    /// Print the board and the result after a list of moves
    Replay(record::MoveList),
}

#[derive(Args)]
struct HexBoard {
    /// Cells along each side, up to 19
    #[arg(long, default_value_t = 11, value_parser = value_parser!(u8).range(1..=i64::from(MAX_HEX_SIZE)))]
    size: u8,
    /// Let the second player take over the first move
    #[arg(long)]
    swap: bool,
}

impl HexBoard {
    fn game(&self) -> Game {
        Game::new(Rules::Hex { size: self.size, swap: self.swap })
    }
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("move {number}: {cause}")]
    Move { number: usize, cause: MoveError },
    #[error("the list holds no moves")]
    NoMoves,
    #[error("cannot read {name}: {cause}")]
    Input { name: String, cause: io::Error },
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(crate) fn main() -> ExitCode {
    match run(Cli::parse(), &mut io::stdout().lock()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(if matches!(error, Error::Move { .. }) { 1 } else { 2 })
        }
    }
}

fn run(Cli { command, json }: Cli, out: &mut dyn Write) -> Result<(), Error> {
    let game = match command {
        Command::Derby(options) => return Ok(derby::run(&options, json, out)?),
        Command::Hex(HexCommand::Solve { size }) => return Ok(solve(size, json, out)?),
        Command::Hex(HexCommand::Play { board, options }) => {
            play::run(board.game(), &options, json, out)?
        }
        Command::Star(StarCommand::Play(options)) => {
            play::run(Game::new(Rules::Star), &options, json, out)?
        }
        Command::Hex(HexCommand::Replay { board, moves }) => moves.replay(board.game())?,
        Command::Star(StarCommand::Replay(moves)) => moves.replay(Game::new(Rules::Star))?,
    };
    Ok(record::print(&game, json, out)?)
}

fn solve(size: u8, json: bool, out: &mut dyn Write) -> io::Result<()> {
    let wins = solver::winning_first_moves(size);
    let grid = Grid::hex(size);
    let names: Vec<_> = wins.iter().map(|&cell| grid.name(cell)).collect();
    if json {
        return writeln!(out, "{}", json!({ "winning_moves": names }));
    }
    let marks: Vec<_> =
        grid.cells().map(|cell| wins.contains(&cell).then_some(Color::Black)).collect();
    writeln!(out, "{}", grid.draw(&marks, None))?;
    writeln!(out, "Winning first moves ({} of {}): {}", wins.len(), marks.len(), names.join(" "))
}

/// The user's seed, or else a new one, which is announced so that the run can be repeated.
fn seed_or_new(seed: Option<u64>) -> u64 {
    seed.unwrap_or_else(|| {
        let seed = fastrand::u32(..).into();
        eprintln!("Seed: {seed}");
        seed
    })
}
