//! What a table reads.

use antitb_rules::{Color, Material};
use antitb_tables::planes::Half;

/// The halves that one move from a table can lead to.
pub(crate) fn halves_read_by(material: Material) -> Vec<Half> {
    let mut halves = Vec::new();
    for mover in Color::ALL {
        for next in material.successors(mover) {
            let half = Half::of(next, !mover).0;
            if !halves.contains(&half) {
                halves.push(half);
            }
        }
    }
    halves
}
