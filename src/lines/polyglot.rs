//! The winning moves of proofs, as a Polyglot opening book.

use antitb_proof::format::Node;
use antitb_proof::{Proof, ProofError};
use antitb_rules::{Move, Position, interop};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{EnPassantMode, Position as _};

/// Sorts by position, and then by how soon the move resets the clock.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    key: u64,
    plies: u8,
    mv: u16,
}

impl Entry {
    fn new(position: &Position, m: Move, plies: u8) -> Entry {
        let key: Zobrist64 = interop::to_shakmaty(position).zobrist_hash(EnPassantMode::Legal);
        // Polyglot counts from 1 for a knight to 4 for a queen. Antichess readers take 5 as a king.
        let promotion = m.promotion().map_or(0, |role| interop::their_role(role) as usize - 1);
        let mv = m.to().index() | m.from().index() << 6 | promotion << 12;
        Entry { key: key.0, plies, mv: mv as u16 }
    }

    /// The key, the move, a weight of 1 and four bytes that are not used.
    pub fn bytes(&self) -> [u8; 16] {
        (u128::from(self.key) << 64 | u128::from(self.mv) << 48 | 1 << 32).to_be_bytes()
    }
}

/// One move for each position. Taking the one that resets the clock soonest leaves no cycle.
///
/// `lead_in` adds the winner's moves on the way to the roots, which are not proved.
pub fn entries(proofs: &[Proof], lead_in: bool) -> Result<Vec<Entry>, ProofError> {
    let mut entries = Vec::new();
    for (proof, root) in proofs.iter().flat_map(|p| p.roots().iter().map(move |root| (p, root))) {
        proof.walk(root, |visit| {
            if let Some(Node::Moves(edges)) = proof.nodes().get(visit.node)
                && visit.position.turn() == root.winner
            {
                entries.extend(edges.map(|(m, _)| Entry::new(visit.position, m, visit.plies)));
            }
        })?;
        for (position, &m) in root.line.positions().zip(&root.line.moves) {
            if lead_in && position.turn() == root.winner {
                entries.push(Entry::new(&position, m, u8::MAX));
            }
        }
    }
    entries.sort_unstable();
    entries.dedup_by_key(|entry| entry.key);
    Ok(entries)
}
