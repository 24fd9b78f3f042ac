//! What the engine says.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use antitb_rules::Move;
use antitb_solve::engine::score::{KNOWN_WIN, WIN};
use antitb_solve::engine::{Iteration, Listener};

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
    fn searched(&self, Iteration { depth, score, nodes, table_hits, time, line }: &Iteration) {
        self.line(format_args!(
            "info depth {depth} {} nodes {nodes} nps {} tbhits {table_hits} time {} pv {}",
            spell_score(*score),
            u128::from(*nodes) * 1_000_000 / time.as_micros().max(1),
            time.as_millis(),
            spell_moves(line),
        ));
    }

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

/// The score as UCI writes it.
pub(super) fn spell_score(score: i32) -> String {
    if score.abs() <= KNOWN_WIN {
        return format!("score cp {score}");
    }
    // A winner's last man is taken on an even ply, so both parities occur for both sides.
    format!("score mate {}", score.signum() * ((WIN - score.abs() + 1) / 2))
}
