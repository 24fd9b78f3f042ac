//! Errors, and the checks that every call makes at the boundary.

use std::cell::RefCell;
use std::ffi::{c_char, CStr, CString};
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::path::PathBuf;

use antitb::{Error, PositionError, ProofError, SolveError};

/// ANTITB_OK, or one of the ANTITB_ERROR codes. Later releases may add codes.
pub type antitb_status = i32;

pub const ANTITB_OK: antitb_status = 0;
/// A null pointer, an unknown constant or an array that is too short.
pub const ANTITB_ERROR_ARGUMENT: antitb_status = 1;
/// The bitboards or the FEN are no position.
pub const ANTITB_ERROR_POSITION: antitb_status = 2;
/// No table can have this many men.
pub const ANTITB_ERROR_TOO_MANY_MEN: antitb_status = 3;
/// A table that the answer needs is not in the folder.
pub const ANTITB_ERROR_MISSING: antitb_status = 4;
/// A table is cut short or corrupt.
pub const ANTITB_ERROR_DAMAGED: antitb_status = 5;
/// A table was written by a later release.
pub const ANTITB_ERROR_NEWER_VERSION: antitb_status = 6;
/// A file was made for the other rule set.
pub const ANTITB_ERROR_WRONG_RULES: antitb_status = 7;
/// The operating system refused to read.
pub const ANTITB_ERROR_IO: antitb_status = 8;
/// A proof file cannot be read.
pub const ANTITB_ERROR_PROOF: antitb_status = 9;
/// The proof has no winning move for this position at its clock.
pub const ANTITB_ERROR_NOT_PROVED: antitb_status = 10;
/// A bug in the library.
pub const ANTITB_ERROR_INTERNAL: antitb_status = 11;
/// The system refuses the memory for a search.
pub const ANTITB_ERROR_MEMORY: antitb_status = 12;

/// Engines probe missing tables in their inner loop, so that message is written only on request.
enum LastError {
    Table(Error),
    Text(CString),
}

thread_local! {
    static LAST_ERROR: RefCell<LastError> = RefCell::new(LastError::Text(CString::default()));
}

/// Why the calling thread's last failed call failed. The text is never null, and lasts until that
/// thread's next failed call.
#[no_mangle]
pub extern "C" fn antitb_last_error() -> *const c_char {
    let message = LAST_ERROR.try_with(|last| {
        let mut last = last.borrow_mut();
        match &*last {
            LastError::Text(text) => text.as_ptr(),
            LastError::Table(error) => {
                let text = c_string(error);
                let pointer = text.as_ptr();
                *last = LastError::Text(text);
                pointer
            }
        }
    });
    // The thread is ending, and its storage has gone.
    message.unwrap_or(<&CStr>::default().as_ptr())
}

fn c_string(text: impl Display) -> CString {
    CString::new(text.to_string().replace('\0', " ")).unwrap_or_default()
}

/// A failure whose message has been recorded.
pub(crate) struct Failure(antitb_status);

impl Failure {
    #[cold]
    pub(crate) fn new(status: antitb_status, message: impl Display) -> Failure {
        Failure::record(status, LastError::Text(c_string(message)))
    }

    fn record(status: antitb_status, error: LastError) -> Failure {
        let _ = LAST_ERROR.try_with(|last| last.replace(error));
        Failure(status)
    }

    #[cold]
    pub(crate) fn null(name: &str) -> Failure {
        Failure::new(ANTITB_ERROR_ARGUMENT, format_args!("{name} is null"))
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Failure {
        let status = match error {
            Error::TooManyMen { .. } | Error::TooLargeFor { .. } => ANTITB_ERROR_TOO_MANY_MEN,
            Error::Missing(_) => ANTITB_ERROR_MISSING,
            Error::Damaged { .. } => ANTITB_ERROR_DAMAGED,
            Error::NewerVersion { .. } => ANTITB_ERROR_NEWER_VERSION,
            Error::WrongRules { .. } => ANTITB_ERROR_WRONG_RULES,
            Error::Io { .. } => ANTITB_ERROR_IO,
            _ => ANTITB_ERROR_INTERNAL,
        };
        Failure::record(status, LastError::Table(error))
    }
}

impl From<SolveError> for Failure {
    fn from(error: SolveError) -> Failure {
        let status = match error {
            SolveError::Table(error) => return error.into(),
            SolveError::Proof(ProofError::WrongRules { .. }) => ANTITB_ERROR_WRONG_RULES,
            SolveError::Proof(_) => ANTITB_ERROR_PROOF,
            SolveError::Memory(_) => ANTITB_ERROR_MEMORY,
            _ => ANTITB_ERROR_INTERNAL,
        };
        Failure::new(status, error)
    }
}

impl From<PositionError> for Failure {
    #[cold]
    fn from(error: PositionError) -> Failure {
        Failure::new(ANTITB_ERROR_POSITION, error)
    }
}

/// Runs the body of a call, and keeps any panic on this side of the boundary.
#[inline(always)]
pub(crate) fn guard(body: impl FnOnce() -> Result<(), Failure>) -> antitb_status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => ANTITB_OK,
        Ok(Err(Failure(status))) => status,
        Err(_) => Failure::new(ANTITB_ERROR_INTERNAL, "antitb has a bug: a call panicked").0,
    }
}

/// # Safety
/// `pointer` is null or points to a live `T`.
#[inline(always)]
pub(crate) unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Result<&'a T, Failure> {
    // SAFETY: the caller's promise.
    unsafe { pointer.as_ref() }.ok_or_else(|| Failure::null(name))
}

/// # Safety
/// `pointer` is null or points to room for a `T` that nothing else uses.
#[inline(always)]
pub(crate) unsafe fn output<'a, T>(
    pointer: *mut T,
    name: &str,
) -> Result<&'a mut MaybeUninit<T>, Failure> {
    // SAFETY: the caller's promise; the room is not assumed to hold a value.
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }.ok_or_else(|| Failure::null(name))
}

/// # Safety
/// `pointer` is null or points to a C string.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a CStr, Failure> {
    if pointer.is_null() {
        return Err(Failure::null(name));
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { CStr::from_ptr(pointer) })
}

/// Any bytes on Unix, and UTF-8 elsewhere.
pub(crate) fn path(text: &CStr) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(text.to_bytes()).into();
    #[cfg(not(unix))]
    return text.to_string_lossy().into_owned().into();
}

/// Frees a handle.
///
/// # Safety
/// `handle` is null, or came from `Box::into_raw` and is not used again.
pub(crate) unsafe fn close<T>(handle: *mut T) {
    guard(|| {
        if !handle.is_null() {
            // SAFETY: the caller's promise.
            drop(unsafe { Box::from_raw(handle) });
        }
        Ok(())
    });
}
