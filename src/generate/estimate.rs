//! The time and disk that a table will cost, before it is built.

use antitb_rules::{Color, Material, Role};
use antitb_tables::index::{Layout, Order};
use antitb_tables::planes::Row;

/// The cost of a placement, fitted to all tables of four and five men. Men of long range force
/// captures, which settle a position early; slow men leave more to iterate over and to store.
struct Cost {
    /// For up to four men and for more, by 0, 1, 2 and more pawns.
    base: [[f64; 4]; 2],
    /// By role, the factor for a side of such men alone. A mixed side has their geometric mean.
    factors: [f64; Role::ALL.len()],
}

const NANOSECONDS: Cost = Cost {
    base: [[0.44, 0.6, 1.2, 2.5], [0.36, 0.5, 0.77, 1.9]],
    factors: [4.6, 1.0, 1.4, 2.3, 3.8, 4.7],
};
const BITS: Cost = Cost {
    base: [[0.00064, 0.0015, 0.0036, 0.0028], [0.0003, 0.00086, 0.0016, 0.0036]],
    factors: [22.2, 1.0, 2.3, 4.8, 17.1, 6.6],
};
/// What even the smallest pair of files is taken to need.
const HEADER_BYTES: u64 = 512;
/// Packed, the sets of a slice take about as much as so many planes.
const SPILLED_PLANES: usize = 2;

impl Cost {
    fn of(&self, material: Material) -> f64 {
        let factor = |(color, role): (Color, Role)| {
            self.factors[role as usize].powf(1.0 / material.side_men(color) as f64)
        };
        let base = self.base[usize::from(material.men() > 4)][material.pawns().min(3)];
        placements(material) * base * material.list().map(factor).product::<f64>()
    }
}

/// The placements that the solver visits, with both sides to move.
fn placements(material: Material) -> f64 {
    (Color::ALL.len() * Row::BITS) as f64 * Layout::most_rows(&Order::of(material)) as f64
}

/// Seconds on one core.
pub(crate) fn seconds(material: Material) -> f64 {
    NANOSECONDS.of(material) * 1e-9
}

/// Bytes of both files.
pub(crate) fn disk(material: Material) -> u64 {
    (BITS.of(material) / 8.0) as u64 + HEADER_BYTES
}

/// Bytes of temporary files at the floor: the finished shards, and the packed sets of a slice.
pub(crate) fn spill(material: Material) -> u64 {
    let order = Order::of(material);
    let rows = Layout::most_rows_beside(&order, order.outer_pawns());
    disk(material) + (SPILLED_PLANES * size_of::<Row>() * rows) as u64
}
