//! What the engine says.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use antitb_rules::Move;
use antitb_solve::engine::Listener;

/// The most warnings that one game gets: a damaged set of tables could give thousands.
const WARNING_LIMIT: usize = 50;

/// The client's end of the conversation, shared by all threads.
pub(super) struct Output {
    sink: Mutex<Box<dyn Write + Send>>,
    warned: Mutex<HashSet<String>>,
}

impl Output {
    pub fn new(sink: impl Write + Send + 'static) -> Output {
        Output { sink: Mutex::new(Box::new(sink)), warned: Mutex::default() }
    }

    /// Sends one line, whatever characters the text holds.
    pub fn line(&self, text: impl Display) {
        let line = text.to_string().replace(char::is_control, " ") + "\n";
        let mut sink = self.sink.lock().unwrap_or_else(PoisonError::into_inner);
        // A client that has gone away also closes the input, which ends the session.
        let _ = sink.write_all(line.as_bytes()).and_then(|()| sink.flush());
    }

    pub fn note(&self, text: impl Display) {
        self.line(format_args!("info string {text}"));
    }

    /// A note that is given once in a game.
    pub fn warn(&self, text: impl Display) {
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        if warned.len() < WARNING_LIMIT && warned.insert(text.to_string()) {
            self.note(text);
        }
    }

    pub fn forget_warnings(&self) {
        self.warned.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

impl Listener for Output {
    fn failed(&self, fault: &dyn Display) {
        self.warn(fault);
    }

    fn found_no_tables(&self, folder: &Path) {
        self.warn(format_args!(
            "no tables in {}; build them with antitb generate --men 4, and set TablePath",
            folder.display()
        ));
    }
}

/// Moves in UCI notation, with spaces between.
pub(super) fn spell_moves(moves: &[Move]) -> String {
    moves.iter().map(Move::to_string).collect::<Vec<_>>().join(" ")
}
