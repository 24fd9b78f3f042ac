//! The command line: one file for each command, and what they share.
//!
//! This is a part of `antitb`, and its interface may change in any release.

mod analyse;
mod batch;
mod bench;
mod book;
mod books;
mod check;
mod data_folder;
mod destination;
mod double_click;
mod exit;
mod export;
mod find;
mod games;
mod generate;
mod import;
mod manual;
mod means;
mod merge;
mod note;
mod options;
mod output;
mod probe;
mod progress;
mod proofs;
mod publish;
mod repairs;
mod review;
mod serve;
mod solve;
mod stats;
mod uci;
mod units;
mod verify;
mod verify_book;
mod verify_proof;
#[cfg(feature = "train")]
mod workshop;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::{panic, thread};

use antitb_solve::engine::STACK_BYTES;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use antitb_verify::Digests;
use exit::{Exit, Failure};
use options::Options;

/// Endgame tablebases for antichess
#[derive(Parser)]
#[command(name = "antitb", version, after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Find out who wins any position, or else who stands better
    #[command(alias = "analyze")]
    Analyse(analyse::Args),
    /// Show where games were won and lost
    Review(review::Args),
    /// Build tables, and all that they depend on
    Generate(generate::Generate),
    /// Give the values and the best moves of positions
    Probe(probe::Probe),
    /// Show the counts, longest wins and sizes of tables, or sum up the folder
    Stats(stats::Statistics),
    /// List the positions of a table by result, distance, zugzwang or only move, or draw random ones
    Find(find::Args),
    /// Check tables or a proof with an independent move generator
    Verify(verify::Verify),
    /// Serve the lichess tablebase API, and an explorer for the browser
    Serve(serve::Serve),
    /// Check opening lines and games
    Check(check::Args),
    /// Search for a proof that one side wins
    Solve(solve::Args),
    /// Join proofs into one file
    Merge(merge::Args),
    /// Write the winning moves of proofs as an opening book
    Book(book::Args),
    /// Write tables or a proof for another program or machine
    #[command(subcommand)]
    Export(export::Format),
    /// Make a proof of one of Watkins's files, and check it
    Import(import::Args),
    /// Play as a UCI engine. This is the default when the input is not a terminal
    Uci,
    /// Run a fixed search, and print its nodes and its speed
    Bench,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Train the network that steers the solver and the engine
    #[cfg(feature = "train")]
    Train(workshop::train::Args),
    /// Test whether other constants or another network beat the built-in ones
    #[cfg(feature = "train")]
    Compare(workshop::compare::Args),
    /// Tune the constants of the search
    #[cfg(feature = "train")]
    Tune(workshop::tune::Args),
    /// Search for a smaller proof of the same lines
    #[cfg(feature = "train")]
    Trim(workshop::trim::Args),
}

fn run(command: Command, options: &Options, digests: Digests) -> Result<Exit, Failure> {
    match command {
        Command::Analyse(args) => analyse::run(args, options),
        Command::Review(args) => review::run(args, options),
        Command::Generate(command) => command.run(options),
        Command::Probe(command) => command.run(options),
        Command::Stats(command) => command.run(options),
        Command::Find(args) => find::run(args, options),
        Command::Verify(command) => command.run(options, digests),
        Command::Serve(command) => command.run(options),
        Command::Check(args) => check::run(args, options),
        Command::Solve(args) => solve::run(args, options),
        Command::Merge(args) => merge::run(args, options),
        Command::Book(args) => book::run(args, options),
        Command::Export(format) => export::run(format, options),
        Command::Import(args) => import::run(args, options),
        Command::Uci => uci::run(options),
        Command::Bench => bench::run(options),
        Command::Completions { shell } => manual::completions(Cli::command(), shell),
        Command::Man => manual::man(Cli::command()),
        #[cfg(feature = "train")]
        Command::Train(args) => workshop::train::run(args, options),
        #[cfg(feature = "train")]
        Command::Compare(args) => workshop::compare::run(args, options),
        #[cfg(feature = "train")]
        Command::Tune(args) => workshop::tune::run(args, options),
        #[cfg(feature = "train")]
        Command::Trim(args) => workshop::trim::run(args, options),
    }
}

/// Runs the command that the process's arguments name.
pub fn main(digests: Digests) -> ExitCode {
    // Proofs are walked by recursion, and on Windows the main thread has only 1 MiB of stack.
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        match builder.spawn_scoped(scope, || dispatch(digests)) {
            Ok(command) => command.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
            Err(_) => dispatch(digests),
        }
    })
}

fn dispatch(digests: Digests) -> ExitCode {
    let matches = Cli::command().get_matches();
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let command = match cli.command {
        Some(command) => command,
        None if double_click::has_happened() => return double_click::run(cli.options).into(),
        // Many chess GUIs can pass no arguments to an engine.
        None if !io::stdin().is_terminal() => Command::Uci,
        None => {
            note::note(Cli::command().render_help().to_string().trim_end());
            return Exit::Usage.into();
        }
    };
    if !matches!(command, Command::Generate(_)) && !options::names_a_folder(&matches) {
        cli.options.fall_back_on_data_folder();
    }
    run(command, &cli.options, digests).unwrap_or_else(Failure::report).into()
}
