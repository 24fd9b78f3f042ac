//! Endgame tablebases for antichess.
//!
//! A [`Tablebase`] gives the exact [`Value`] of a [`Position`] of up to seven men, fifty-move rule
//! included. With the feature `generate`, a `Generator` builds the tables. With `analysis`, an
//! `Analyser` judges positions of any size.

#![warn(missing_docs)]

#[cfg(feature = "generate")]
pub use antitb_generate::{Generator, Job, Plan, Progress};
pub use antitb_proof::{Proof, ProofError};
pub use antitb_rules::{
    Bitboards, Category, Color, Material, MaterialError, Move, Position, PositionError, Role,
    Rules, Square, Value, Wdl,
};
#[cfg(feature = "analysis")]
pub use antitb_solve::analysis::{Analyser, Analysis, Basis, Candidate, Outcome, SolveError};
#[cfg(feature = "analysis")]
pub use antitb_solve::book::Book;
pub use antitb_tables::{
    DepthStats, Error, RankedMove, RootMove, SideStats, Stats, TableFile, Tablebase,
};

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli {
    /// Runs the command that the process's arguments name.
    pub fn main() -> std::process::ExitCode {
        // The lists are a part of this package, so it hands them down.
        antitb_cli::main(antitb_cli::Digests {
            lichess: include_str!("../tables/digests-lichess.tsv"),
            fics: include_str!("../tables/digests-fics.tsv"),
        })
    }
}
