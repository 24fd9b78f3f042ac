//! Analysing positions of any size.

use std::ptr::{null, null_mut, slice_from_raw_parts_mut};
use std::time::Duration;

use antitb::{Analyser, Analysis, Basis, Color, Outcome};

use crate::book::antitb_book;
use crate::position::{self, antitb_move, antitb_position};
use crate::proof::antitb_proof;
use crate::status::{antitb_status, close, guard, input, output, Failure, ANTITB_ERROR_ARGUMENT};
use crate::tablebase::antitb_tablebase;

/// Nothing is proved, and the score is an estimate.
pub const ANTITB_OUTCOME_UNKNOWN: i32 = 0;
pub const ANTITB_OUTCOME_WHITE: i32 = 1;
pub const ANTITB_OUTCOME_BLACK: i32 = 2;
pub const ANTITB_OUTCOME_DRAW: i32 = 3;

/// A legal move, with the outcome and the score after it.
#[repr(C)]
pub struct antitb_candidate {
    pub outcome: i32,
    pub score: f32,
    pub r#move: antitb_move,
}

/// What is known or guessed of a position. Later releases may add fields at its end.
#[repr(C)]
pub struct antitb_analysis {
    /// An ANTITB_OUTCOME constant.
    pub outcome: i32,
    /// White's expected points, from 0 to 1. An estimate is from 0.01 to 0.99.
    pub score: f32,
    /// A win ends the game within so many plies, or -1 where that is not known.
    pub plies: i32,
    /// The play that is expected. That of a win runs to the end of the game, unless it comes to a
    /// table that is missing.
    pub line: *const antitb_move,
    pub line_length: usize,
    /// Best first for the side to move.
    pub moves: *const antitb_candidate,
    pub move_count: usize,
    /// Whether it is proved that there is no quicker win than `plies`.
    pub plies_exact: bool,
    /// Whether the outcome comes from a book's proved line.
    pub by_book: bool,
    /// Whether a book has the first of `moves`. Unless there is an outcome, its line is open.
    pub is_book_move: bool,
}

fn code(outcome: Option<Outcome>) -> i32 {
    match outcome {
        None => ANTITB_OUTCOME_UNKNOWN,
        Some(Outcome::Won(Color::White)) => ANTITB_OUTCOME_WHITE,
        Some(Outcome::Won(Color::Black)) => ANTITB_OUTCOME_BLACK,
        Some(Outcome::Drawn) => ANTITB_OUTCOME_DRAW,
    }
}

impl From<Analysis> for antitb_analysis {
    fn from(analysis: Analysis) -> antitb_analysis {
        let line: Box<[antitb_move]> = analysis.line.iter().map(|&mv| mv.into()).collect();
        let moves: Box<[_]> = (analysis.moves.iter())
            .map(|m| antitb_candidate {
                outcome: code(m.outcome),
                score: m.score,
                r#move: m.mv.into(),
            })
            .collect();
        antitb_analysis {
            outcome: code(analysis.outcome),
            score: analysis.score,
            plies: analysis.plies.map_or(-1, |plies| plies as i32),
            plies_exact: analysis.plies_exact,
            by_book: analysis.by == Some(Basis::Book),
            is_book_move: analysis.moves.first().is_some_and(|best| best.is_book_move),
            line_length: line.len(),
            line: Box::into_raw(line).cast(),
            move_count: moves.len(),
            moves: Box::into_raw(moves).cast(),
        }
    }
}

impl Drop for antitb_analysis {
    fn drop(&mut self) {
        // SAFETY: both arrays came from boxes of these lengths, and C gets the struct as const.
        unsafe {
            drop(Box::from_raw(slice_from_raw_parts_mut(self.line.cast_mut(), self.line_length)));
            drop(Box::from_raw(slice_from_raw_parts_mut(self.moves.cast_mut(), self.move_count)));
        }
    }
}

/// Finds out who wins any position, or else who stands better: from the tables, from `proof`, which
/// may be null, and by a search of up to `seconds`. A missing table is searched through.
///
/// `history` is as for antitb_probe_root(). `threads` and `memory`, in bytes, are for the search;
/// 0 stands for one thread and for 256 MiB. On failure `*analysis` is null.
///
/// # Safety
/// Each pointer is null or valid.
#[no_mangle]
pub unsafe extern "C" fn antitb_analyse(
    tablebase: *const antitb_tablebase,
    proof: *const antitb_proof,
    position: *const antitb_position,
    history: *const antitb_position,
    history_length: usize,
    seconds: f64,
    threads: u32,
    memory: usize,
    analysis: *mut *const antitb_analysis,
) -> antitb_status {
    // SAFETY: the caller's promise.
    unsafe {
        antitb_analyse_with_book(
            tablebase,
            proof,
            null(),
            position,
            history,
            history_length,
            seconds,
            threads,
            memory,
            analysis,
        )
    }
}

/// Like antitb_analyse(), and also from `book`, which may be null.
///
/// # Safety
/// Each pointer is null or valid.
#[no_mangle]
pub unsafe extern "C" fn antitb_analyse_with_book(
    tablebase: *const antitb_tablebase,
    proof: *const antitb_proof,
    book: *const antitb_book,
    position: *const antitb_position,
    history: *const antitb_position,
    history_length: usize,
    seconds: f64,
    threads: u32,
    memory: usize,
    analysis: *mut *const antitb_analysis,
) -> antitb_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (handle, tables, proof, book, position, history) = unsafe {
            (
                output(analysis, "analysis")?.write(null_mut()),
                &input(tablebase, "tablebase")?.0,
                proof.as_ref(),
                book.as_ref(),
                input(position, "position")?.checked()?,
                position::history(history, history_length)?,
            )
        };
        let time = Duration::try_from_secs_f64(seconds)
            .map_err(|error| Failure::new(ANTITB_ERROR_ARGUMENT, format!("seconds: {error}")))?;
        let proofs = proof.map_or(&[][..], |proof| std::slice::from_ref(&proof.0));
        let books = book.map_or(&[][..], |book| std::slice::from_ref(&book.0));
        let analyser =
            Analyser::new(tables).proofs(proofs).books(books).time(time).threads(threads as usize);
        let analyser = if memory == 0 { analyser } else { analyser.memory(memory) };
        *handle = Box::into_raw(Box::new(analyser.analyse(&position, &history)?.into()));
        Ok(())
    })
}

/// Frees an analysis with its arrays. Null is ignored.
///
/// # Safety
/// It came from antitb_analyse(), and is not used again.
#[no_mangle]
pub unsafe extern "C" fn antitb_analysis_free(analysis: *const antitb_analysis) {
    // SAFETY: the caller's promise, and antitb_analyse made it from a box.
    unsafe { close(analysis.cast_mut()) }
}
