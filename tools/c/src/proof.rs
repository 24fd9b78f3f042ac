//! Proved opening moves.

use std::ffi::c_char;
use std::ptr::null_mut;

use antitb::Proof;

use crate::position::{self, antitb_move, position};
use crate::status::{
    antitb_status, close, guard, input, output, path, text, Failure, ANTITB_ERROR_NOT_PROVED,
    ANTITB_ERROR_PROOF, ANTITB_ERROR_WRONG_RULES,
};

/// Proved wins, from a file or from the repertoire.
pub struct antitb_proof(pub(crate) Proof);

/// Opens a proof file, which must have been made for `rules`. On failure `*proof` is null.
///
/// # Safety
/// Each pointer is null or valid.
#[no_mangle]
pub unsafe extern "C" fn antitb_proof_open(
    file: *const c_char,
    rules: u32,
    proof: *mut *mut antitb_proof,
) -> antitb_status {
    // SAFETY: the caller's promise.
    let read = || match Proof::open(path(unsafe { text(file, "file") }?)) {
        Ok(proof) => Ok(proof),
        Err(error) => Err(Failure::new(ANTITB_ERROR_PROOF, error)),
    };
    // SAFETY: the caller's promise.
    unsafe { open(read, rules, proof) }
}

/// Opens the 1.e3 repertoire that is built into the library, which is for ANTITB_RULES_LICHESS.
/// On failure `*proof` is null.
///
/// # Safety
/// The pointer is null or valid.
#[no_mangle]
pub unsafe extern "C" fn antitb_proof_repertoire(
    rules: u32,
    proof: *mut *mut antitb_proof,
) -> antitb_status {
    // SAFETY: the caller's promise.
    unsafe { open(|| Ok(Proof::unshared_repertoire()), rules, proof) }
}

/// # Safety
/// `handle` is null or valid.
unsafe fn open(
    read: impl FnOnce() -> Result<Proof, Failure>,
    rules: u32,
    handle: *mut *mut antitb_proof,
) -> antitb_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let handle = unsafe { output(handle, "proof") }?.write(null_mut());
        let (rules, proof) = (position::rules(rules)?, read()?);
        if proof.rules() != rules {
            let reason = format!("the proof is for {} rules, not {rules}", proof.rules());
            return Err(Failure::new(ANTITB_ERROR_WRONG_RULES, reason));
        }
        *handle = Box::into_raw(Box::new(antitb_proof(proof)));
        Ok(())
    })
}

/// Closes a proof. Null is ignored.
///
/// # Safety
/// No thread uses the handle during or after this call.
#[no_mangle]
pub unsafe extern "C" fn antitb_proof_close(proof: *mut antitb_proof) {
    // SAFETY: the caller's promise, and every handle is made from a box.
    unsafe { close(proof) }
}

/// Gives the move that the proof shows to win at this clock, or ANTITB_ERROR_NOT_PROVED. A proof
/// ends where the tables take over.
///
/// # Safety
/// Each pointer is null or valid.
#[no_mangle]
pub unsafe extern "C" fn antitb_proof_move(
    proof: *const antitb_proof,
    white: u64,
    black: u64,
    kings: u64,
    queens: u64,
    rooks: u64,
    bishops: u64,
    knights: u64,
    pawns: u64,
    rule50: u32,
    ep: u32,
    turn: bool,
    best: *mut antitb_move,
) -> antitb_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (proof, best) = unsafe { (&input(proof, "proof")?.0, output(best, "best")?) };
        let men = [white, black, kings, queens, rooks, bishops, knights, pawns];
        let found = proof.try_winning_move(&position(men, rule50, ep, turn)?);
        let found =
            found.map_err(|error| Failure::new(ANTITB_ERROR_PROOF, error))?.ok_or_else(|| {
                Failure::new(
                    ANTITB_ERROR_NOT_PROVED,
                    "the proof has no winning move in this position",
                )
            })?;
        best.write(found.into());
        Ok(())
    })
}
