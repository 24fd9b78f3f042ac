//! The winning moves of proofs and the moves of books, as a Polyglot opening book.

use std::io::{self, Write};
use std::path::Path;

use antitb_proof::{Proof, ProofError};
use antitb_rules::{Move, Position, Rules, interop};
use antitb_solve::book::Book;
use antitb_support::files;
use antitb_support::sort::Sorter;
use shakmaty::zobrist::{Zobrist64, ZobristValue};
use shakmaty::{CastlingSide, Color, EnPassantMode, File, Position as _, Square};

pub const ENTRY_BYTES: u64 = 16;
/// In the place of a proof's plies, these rank the moves that give way to it.
const PROVED_IN_BOOK: u8 = 253;
const LEAD_IN: u8 = 254;
const OPEN: u8 = 255;

/// Each is a key, the plies in which its move resets the clock, and that move. They sort in that order.
fn candidates(position: &Position, m: Move, plies: u8, rules: Rules) -> impl Iterator<Item = u128> {
    // Polyglot counts from 1 for a knight to 4 for a queen. Antichess readers take 5 as a king.
    let promotion = m.promotion().map_or(0, |role| interop::their_role(role) as usize - 1);
    let rest = usize::from(plies) << 16 | promotion << 12 | m.from().index() << 6 | m.to().index();
    keys(position, rules).into_iter().map(move |key| u128::from(key) << 64 | rest as u128)
}

/// The key, the move, a weight of 1 and four bytes that are not used.
fn entry(key: u64, mv: u16) -> [u8; ENTRY_BYTES as usize] {
    (u128::from(key) << 64 | u128::from(mv) << 48 | 1 << 32).to_be_bytes()
}

/// The keys under which readers may look for a position.
///
/// FICS has no castling, yet python-chess starts a `SuicideBoard` with every right, and hashes those
/// that are left. So under those rules a position also gets a key for each set of rights that its
/// kings and rooks allow. A `GiveawayBoard`'s rights are real, and no proof holds while they last.
fn keys(position: &Position, rules: Rules) -> Vec<u64> {
    let theirs = interop::to_shakmaty(position);
    let mut keys = vec![theirs.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0];
    for color in Color::ALL.into_iter().filter(|_| rules == Rules::Fics) {
        let is_home = |file, man| {
            theirs.board().piece_at(Square::from_coords(file, color.backrank())) == Some(man)
        };
        for (side, corner) in
            [(CastlingSide::KingSide, File::H), (CastlingSide::QueenSide, File::A)]
        {
            if is_home(File::E, color.king()) && is_home(corner, color.rook()) {
                let right = Zobrist64::zobrist_for_castling_right(color, side).0;
                keys = keys.into_iter().flat_map(|key| [key, key ^ right]).collect();
            }
        }
    }
    keys
}

/// Writes one move for each key, and gives their number and how many are open. Taking the one that resets
/// the clock soonest leaves no cycle.
///
/// `lead_in` adds the winner's moves on the way to the roots, which are not proved.
pub fn write(
    proofs: &[Proof],
    books: &[Book],
    lead_in: bool,
    out: &Path,
) -> Result<[u64; 2], ProofError> {
    let failed = |cause: io::Error| ProofError::io("write", out, cause);
    let mut sorter = files::scratch_folder(out).and_then(|at| Sorter::new(&at)).map_err(failed)?;
    for proof in proofs {
        let mut add = |position: &Position, m, plies| {
            let mut candidates = candidates(position, m, plies, proof.rules());
            candidates.try_for_each(|candidate| sorter.push(candidate)).map_err(failed)
        };
        proof.walk(|subproof, visit| match subproof.winning_move(visit.position, visit.node) {
            Some(m) => add(visit.position, m, visit.plies),
            None => Ok(()),
        })?;
        for root in proof.roots().iter().filter(|_| lead_in) {
            let steps = root.line.positions().zip(&root.line.moves);
            let mut own = steps.filter(|(position, _)| position.turn() == root.winner);
            own.try_for_each(|(position, &m)| add(&position, m, LEAD_IN))?;
        }
    }
    for book in books {
        for (position, m) in book.best_moves() {
            let rank = if book.proved(&position).is_some() { PROVED_IN_BOOK } else { OPEN };
            let mut candidates = candidates(&position, m, rank, book.rules());
            candidates.try_for_each(|candidate| sorter.push(candidate)).map_err(failed)?;
        }
    }
    let (mut last, mut count, mut open) = (None, 0, 0);
    let written = files::write_output(out, |file| {
        sorter.for_each(|candidate| {
            let key = (candidate >> 64) as u64;
            if last.replace(key) == Some(key) {
                return Ok(());
            }
            count += 1;
            open += u64::from((candidate >> 16) as u8 >= LEAD_IN);
            file.write_all(&entry(key, candidate as u16))
        })
    });
    written.map(|()| [count, open]).map_err(failed)
}
