//! `antitb uci`: plays.

use std::io;

use super::Options;
use super::exit::{Exit, Failure};

pub(super) fn run(options: &Options) -> Result<Exit, Failure> {
    antitb_uci::run(io::stdin(), io::stdout(), options.tables.clone(), options.rules)
        .map_err(Failure::finding)?;
    Ok(Exit::Success)
}
