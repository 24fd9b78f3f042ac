//! The time and disk that a table will cost, before it is built.

use antitb_rules::{Color, Material};
use antitb_tables::index::{Layout, Order};
use antitb_tables::planes::Row;

/// Averages over built tables, for up to four men and for more, by 0, 1, 2 and more pawns. Single
/// tables vary severalfold.
type Averages = [[f64; 4]; 2];

const NANOSECONDS_PER_PLACEMENT: Averages = [[6.0, 12.0, 20.0, 25.0], [3.0, 7.0, 12.0, 20.0]];
const BITS_PER_PLACEMENT: Averages = [[0.05, 0.1, 0.2, 0.1], [0.02, 0.04, 0.08, 0.1]];
/// What even the smallest pair of files is taken to need.
const HEADER_BYTES: u64 = 512;

/// The placements that the solver visits, with both sides to move.
fn placements(material: Material) -> f64 {
    (Color::ALL.len() * Row::BITS) as f64 * Layout::most_rows(&Order::of(material)) as f64
}

fn average(averages: Averages, material: Material) -> f64 {
    averages[usize::from(material.men() > 4)][material.pawns().min(3)]
}

/// Seconds on one core.
pub(crate) fn seconds(material: Material) -> f64 {
    placements(material) * average(NANOSECONDS_PER_PLACEMENT, material) * 1e-9
}

/// Bytes of both files.
pub(crate) fn disk(material: Material) -> u64 {
    (placements(material) * average(BITS_PER_PLACEMENT, material) / 8.0) as u64 + HEADER_BYTES
}
