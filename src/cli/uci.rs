//! `antitb uci`: plays.

use std::io;

use super::Options;
use super::exit::{Exit, Failure};

pub(super) fn run(options: &Options) -> Result<Exit, Failure> {
    antitb_uci::run(io::stdin().lock(), io::stdout(), options.tables.clone(), options.rules)
        .map_err(|error| Failure::finding(format_args!("cannot read commands: {error}")))?;
    Ok(Exit::Success)
}
