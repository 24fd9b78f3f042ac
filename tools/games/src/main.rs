//! Three companion games: Hex, Star and the chess demolition derby.

mod cli;
mod derby;
mod game;
mod grid;
mod search;
mod solver;

fn main() -> std::process::ExitCode {
    cli::main()
}
