//! `solve --book`: finds the book to go on from, and the file to keep it in.

use std::path::{Path, PathBuf};

use antitb_lines::book::Reading;
use antitb_rules::{Color, Line, Rules};
use antitb_solve::book::Book;
use antitb_support::files::{self, Valuable};

use crate::note::note;
use crate::proofs::is_repertoire;
use crate::{Failure, books, destination};

/// A file that is no plain book, such as a player's own lines, is only read. Its book is kept beside it.
pub(super) fn open(
    named: &Path,
    root: &Line,
    side: Color,
    rules: Rules,
) -> Result<(Book, PathBuf), Failure> {
    let is_used = |path: &Path| path.metadata().is_ok_and(|file| file.len() > 0);
    let is_book = |path: &Path| matches!(Valuable::at(path), Ok(Some(Valuable::Book)));
    let (mut path, mut sources) = (named.to_owned(), Vec::new());
    if files::is_stream(named) {
        return Err(Failure::usage(format_args!(
            "{} is no file, and so can keep no book",
            named.display()
        )));
    }
    if is_repertoire(named) {
        sources.push(books::open(named, rules)?);
    } else if is_used(named) && !is_book(named) {
        let reading = Reading::of(named, rules, root)?;
        reading.warnings().iter().for_each(|warning| note(format_args!("warning: {warning}")));
        if !(reading.has_sound_line || reading.has_hint) {
            return Err(Failure::usage(format_args!(
                "{} is no book, and has no usable line",
                named.display()
            )));
        }
        sources.push(reading.book);
    }
    if !sources.is_empty() {
        path.add_extension("book");
        note(format_args!(
            "note: {} stays as it is, and the book is kept in {}",
            named.display(),
            path.display()
        ));
    }
    destination::check_path(&path, &[])?;
    if is_used(&path) {
        // A player's lines come last, and so their moves come first.
        sources.insert(0, Book::open(&path)?);
    }
    let mut book = Book::new(path.display().to_string(), rules, Some(side));
    for source in sources {
        source.check_rules(rules)?;
        if source.side() == Some(!side) {
            let (name, other) = (source.name(), (!side).name());
            return Err(Failure::usage(format_args!(
                "{name} is a book for {}; pass --for {other}, or start another",
                !side
            )));
        }
        book.merge(&source);
    }
    Ok((book, path))
}
