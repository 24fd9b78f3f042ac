//! How a command ends: exit codes, and the failures that lead to them.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use antitb_lines::text::TextError;
use antitb_rules::{MaterialError, PositionError};
use antitb_tables::Error;

use super::note::note;

pub(super) const HELP: &str = "\
Exit codes:
  0  done, and all is well
  1  a finding or a failure: a damaged file, a mismatch, an I/O error
  2  bad usage or unreadable input
  3  no answer: a table is missing, or the budget ran out";

/// An exit code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Exit {
    #[default]
    Success = 0,
    Finding = 1,
    Usage = 2,
    NoAnswer = 3,
}

impl Exit {
    /// Where several codes apply, the lowest of 1 to 3 is returned.
    #[must_use]
    pub(super) fn and(self, other: Exit) -> Exit {
        std::cmp::min_by_key(self, other, |&exit| (exit == Exit::Success, exit as u8))
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit as u8)
    }
}

/// Why a command, or one item of it, gave no result.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub(super) exit: Exit,
    pub(super) message: String,
}

impl Failure {
    pub(super) fn new(exit: Exit, message: impl Display) -> Failure {
        Failure { exit, message: message.to_string() }
    }

    pub(super) fn finding(message: impl Display) -> Failure {
        Failure::new(Exit::Finding, message)
    }

    pub(super) fn usage(message: impl Display) -> Failure {
        Failure::new(Exit::Usage, message)
    }

    pub(super) fn no_tables(folder: &Path) -> Failure {
        let folder = folder.display();
        Failure::new(Exit::NoAnswer, format!("{folder} has no tables; see antitb generate --help"))
    }

    /// The reader of our output has left, which needs no message.
    pub(super) fn closed_pipe() -> Failure {
        Failure::new(Exit::Success, "")
    }

    /// Tells the user, and gives the exit code.
    pub(super) fn report(self) -> Exit {
        if !self.message.is_empty() {
            note(format_args!("error: {}", self.message));
        }
        self.exit
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let exit = match error {
            Error::Missing(_) | Error::TooManyMen { .. } | Error::DoesNotFit { .. } => {
                Exit::NoAnswer
            }
            Error::TooLargeFor { .. } => Exit::Usage,
            _ => Exit::Finding,
        };
        Failure::new(exit, error)
    }
}

impl From<PositionError> for Failure {
    fn from(error: PositionError) -> Failure {
        Failure::usage(error)
    }
}

impl From<TextError> for Failure {
    fn from(error: TextError) -> Failure {
        Failure::usage(error)
    }
}

impl From<MaterialError> for Failure {
    fn from(error: MaterialError) -> Failure {
        Failure::usage(error)
    }
}

#[cfg(test)]
mod tests {
    use super::Exit::*;

    #[test]
    fn the_lowest_code_above_zero_wins() {
        assert_eq!(Success.and(Success), Success);
        assert_eq!(Success.and(NoAnswer), NoAnswer);
        assert_eq!(NoAnswer.and(Usage).and(Success), Usage);
        assert_eq!(Finding.and(Usage), Finding);
    }
}
