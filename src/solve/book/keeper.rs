//! Keeps a book's file up to date while a search adds to it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use antitb_proof::{ProofError, Subproof};
use antitb_rules::{Color, Line, Position};
use antitb_support::files::{NewFile, Seen};

use super::Book;

/// Says whether a subproof passes the independent checker, which may trust just those references that
/// the second argument vouches for.
pub type Checker<'a> = &'a (dyn Fn(&Subproof, &dyn Fn(&Position) -> bool) -> bool + Sync);

pub struct Keeper<'a> {
    book: RwLock<Book>,
    side: Color,
    /// It leads to the root of the search.
    line: Line,
    path: PathBuf,
    /// The file as it was when this last wrote it.
    written: Mutex<Option<Seen>>,
    checker: Checker<'a>,
}

impl<'a> Keeper<'a> {
    /// For a search of the win of `side` from the end of a line. The book must not be the other side's.
    pub fn new(
        book: Book,
        line: Line,
        side: Color,
        path: &Path,
        checker: Checker<'a>,
    ) -> Keeper<'a> {
        let book = RwLock::new(Book { side: Some(side), ..book });
        Keeper { book, side, line, path: path.to_owned(), written: None.into(), checker }
    }

    pub(crate) fn line(&self) -> &Line {
        &self.line
    }

    pub fn side(&self) -> Color {
        self.side
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The book as it is now.
    pub fn book(&self) -> RwLockReadGuard<'_, Book> {
        self.book.read().expect("no thread has panicked")
    }

    pub(crate) fn book_mut(&self) -> RwLockWriteGuard<'_, Book> {
        self.book.write().expect("no thread has panicked")
    }

    /// Enters a win as proved, if it passes the checker.
    pub(crate) fn enter(&self, proof: &Subproof) -> bool {
        let is_sound = proof.winner == self.side
            && (self.checker)(proof, &|position| self.book().proved(position).is_some());
        if is_sound {
            self.book_mut().enter(proof);
        }
        is_sound
    }

    /// Writes the file, with all that another search has put there meanwhile.
    pub(crate) fn save(&self) -> io::Result<()> {
        let mut written = self.written.lock().expect("no thread has panicked");
        loop {
            let seen = Seen::at(&self.path)?;
            if written.as_ref() != Some(&seen) && !seen.is_empty() {
                let other = self.read_file().map_err(io::Error::other)?;
                self.book_mut().merge(&other);
            }
            self.book_mut().add_way(&self.line);
            let (text, mut file) = (self.book().to_text(self.side), NewFile::output(&self.path)?);
            file.write_all(text.as_bytes())?;
            if file.finish_revision(&seen)? {
                *written = Some(Seen::of(text.as_bytes()));
                return Ok(());
            }
        }
    }

    fn read_file(&self) -> Result<Book, ProofError> {
        let other = Book::open(&self.path)?;
        other.check_rules(self.book().rules)?;
        if other.side != Some(self.side) {
            return Err(ProofError::damaged(&other.name, "it has become the other side's book"));
        }
        Ok(other)
    }
}
