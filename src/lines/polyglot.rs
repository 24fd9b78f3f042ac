//! The winning moves of proofs, as a Polyglot opening book.

use antitb_proof::format::Node;
use antitb_proof::{Proof, ProofError};
use antitb_rules::{Move, Position, Rules, interop};
use shakmaty::zobrist::{Zobrist64, ZobristValue};
use shakmaty::{CastlingSide, Color, EnPassantMode, File, Position as _, Square};

/// Sorts by position, and then by how soon the move resets the clock.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    key: u64,
    plies: u8,
    mv: u16,
}

impl Entry {
    fn all(position: &Position, m: Move, plies: u8, rules: Rules) -> impl Iterator<Item = Entry> {
        // Polyglot counts from 1 for a knight to 4 for a queen. Antichess readers take 5 as a king.
        let promotion = m.promotion().map_or(0, |role| interop::their_role(role) as usize - 1);
        let mv = m.to().index() | m.from().index() << 6 | promotion << 12;
        keys(position, rules).into_iter().map(move |key| Entry { key, plies, mv: mv as u16 })
    }

    /// The key, the move, a weight of 1 and four bytes that are not used.
    pub fn bytes(&self) -> [u8; 16] {
        (u128::from(self.key) << 64 | u128::from(self.mv) << 48 | 1 << 32).to_be_bytes()
    }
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

/// One move for each key. Taking the one that resets the clock soonest leaves no cycle.
///
/// `lead_in` adds the winner's moves on the way to the roots, which are not proved.
pub fn entries(proofs: &[Proof], lead_in: bool) -> Result<Vec<Entry>, ProofError> {
    let mut entries = Vec::new();
    for (proof, root) in proofs.iter().flat_map(|p| p.roots().iter().map(move |root| (p, root))) {
        proof.walk(root, |visit| {
            if let Some(Node::Moves(edges)) = proof.nodes().get(visit.node)
                && visit.position.turn() == root.winner
            {
                entries.extend(
                    edges.flat_map(|(m, _)| {
                        Entry::all(visit.position, m, visit.plies, proof.rules())
                    }),
                );
            }
        })?;
        for (position, &m) in root.line.positions().zip(&root.line.moves) {
            if lead_in && position.turn() == root.winner {
                entries.extend(Entry::all(&position, m, u8::MAX, proof.rules()));
            }
        }
    }
    entries.sort_unstable();
    entries.dedup_by_key(|entry| entry.key);
    Ok(entries)
}
