//! What the commands that read books share.

use std::path::{Path, PathBuf};

use antitb_lines::book::{self, BookError};
use antitb_proof::{Proof, Subproof};
use antitb_rules::{Line, Position, Rules};
use antitb_solve::book::Book;
use antitb_support::files::Valuable;
use antitb_tables::Tablebase;
use antitb_verify::proof::check_found;

use super::note::note;
use super::proofs::{self, is_repertoire};
use super::{Failure, games};

impl From<BookError> for Failure {
    fn from(error: BookError) -> Failure {
        match error {
            BookError::Text(error) => error.into(),
            BookError::Book(error) => error.into(),
            BookError::Empty(_) => Failure::usage(error),
        }
    }
}

/// A book, a file of lines, or the built-in book.
pub(super) fn open(path: &Path, rules: Rules) -> Result<Book, Failure> {
    if is_repertoire(path) {
        return Ok(Book::repertoire().check_rules(rules).map(|()| Book::repertoire())?);
    }
    Ok(book::open(path, rules, |warning| note(format_args!("warning: {warning}")))?)
}

/// The books and the folders of lines that `--book` names, and then the built-in one where it holds.
pub(super) fn with_repertoire(paths: &[PathBuf], rules: Rules) -> Result<Vec<Book>, Failure> {
    let named = games::files(paths)?.into_iter().map(|path| open(&path, rules));
    named.chain(Book::repertoire_under(rules).map(Ok)).collect()
}

/// For arguments that may name either. `repertoire` names both of those that are built in.
pub(super) fn or_proofs(
    paths: &[PathBuf],
    rules: Rules,
) -> Result<(Vec<Proof>, Vec<Book>), Failure> {
    let is_text = |path: &PathBuf| {
        path.is_file() && matches!(Valuable::at(path), Ok(None | Some(Valuable::Book)))
    };
    let (texts, others): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_text);
    let books = texts.iter().chain(others.iter().filter(|path| is_repertoire(path)));
    let proofs = if others.is_empty() { Vec::new() } else { proofs::open_some(&others, rules)? };
    Ok((proofs, books.map(|path| open(path, rules)).collect::<Result<_, _>>()?))
}

/// Whether a part of a book's proof passes the independent checker, with no table taken on trust.
pub(super) fn passes(
    part: &Subproof,
    is_proved: &dyn Fn(&Position) -> bool,
    tables: &Tablebase,
) -> bool {
    let line = Line { start: part.start, moves: Vec::new() };
    let fault = match check_found(&line, part, is_proved, tables) {
        Ok(None) => return true,
        Ok(Some(missing)) => missing.to_string(),
        Err(refusal) => format!("{}\n  line: {}", refusal.fault, proofs::describe(&refusal.line)),
    };
    note(format_args!("warning: a proof was refused: {fault}"));
    false
}
