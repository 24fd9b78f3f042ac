//! Opening lines that are proved or still open.

use std::ffi::c_char;
use std::ptr::null_mut;

use antitb::Book;

use crate::position;
use crate::status::{
    antitb_status, close, guard, output, path, text, Failure, ANTITB_ERROR_PROOF,
    ANTITB_ERROR_WRONG_RULES,
};

/// Opening lines for antitb_analyse_with_book(), from a file or built in.
pub struct antitb_book(pub(crate) Book);

/// Opens a file that `antitb solve --book` wrote, or for a null `file` the built-in book of the hard
/// replies to 1.e3. It must have been made for `rules`. On failure `*book` is null.
///
/// # Safety
/// Each pointer is null or valid.
#[no_mangle]
pub unsafe extern "C" fn antitb_book_open(
    file: *const c_char,
    rules: u32,
    book: *mut *mut antitb_book,
) -> antitb_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let handle = unsafe { output(book, "book") }?.write(null_mut());
        let book = match file.is_null() {
            true => Book::unshared_repertoire(),
            // SAFETY: the caller's promise.
            false => Book::open(path(unsafe { text(file, "file") }?))
                .map_err(|error| Failure::new(ANTITB_ERROR_PROOF, error))?,
        };
        let rules = position::rules(rules)?;
        if book.rules() != rules {
            let reason = format!("the book is for {} rules, not {rules}", book.rules());
            return Err(Failure::new(ANTITB_ERROR_WRONG_RULES, reason));
        }
        *handle = Box::into_raw(Box::new(antitb_book(book)));
        Ok(())
    })
}

/// Closes a book. Null is ignored.
///
/// # Safety
/// No thread uses the handle during or after this call.
#[no_mangle]
pub unsafe extern "C" fn antitb_book_close(book: *mut antitb_book) {
    // SAFETY: the caller's promise, and every handle is made from a box.
    unsafe { close(book) }
}
