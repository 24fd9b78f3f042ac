//! Fits the stored proofs that a search builds on into its memory.

use antitb_proof::{Proof, Root};
use antitb_rules::Line;

/// Stored proofs, with as many of their roots as there is room to index.
pub struct Stored {
    pub proofs: Vec<Proof>,
    /// What their files and indexes take, at most.
    pub bytes: u64,
    pub bytes_for_all: u64,
    /// The roots that did not fit.
    pub left_out: usize,
}

impl Stored {
    /// Roots above or below the end of `line` go first, and then the small ones.
    pub fn within(proofs: &[Proof], line: &Line, budget: u64) -> Stored {
        let passes = |line: &Line, other: &Line| {
            let end = other.end();
            line.positions().any(|position| position.repeats(&end))
        };
        let mut roots = Vec::from_iter(proofs.iter().flat_map(Proof::roots));
        roots.sort_by_cached_key(|root| {
            (!passes(line, &root.line) && !passes(&root.line, line), root.positions)
        });
        let files: u64 = proofs.iter().map(|proof| proof.bytes().len() as u64).sum();
        let (mut kept, all) = (Vec::<&Root>::new(), roots.len());
        for root in roots {
            if files + Proof::index_bytes(kept.iter().copied().chain([root])) <= budget {
                kept.push(root);
            }
        }
        Stored {
            proofs: proofs
                .iter()
                .map(|proof| proof.with_roots(|root| kept.contains(&root)))
                .collect(),
            bytes: files + Proof::index_bytes(kept.iter().copied()),
            bytes_for_all: files + Proof::index_bytes(proofs.iter().flat_map(Proof::roots)),
            left_out: all - kept.len(),
        }
    }
}
