//! The time and disk that a table will cost, before it is built.

use antitb_rules::{Color, Material, Role};
use antitb_tables::index::{Layout, Order};
use antitb_tables::planes::Row;

use crate::metric::Metric;

/// The cost of a placement, as a product of factors. They are a least-squares fit of its logarithm
/// to all tables of four and five men, and ten of six. The factors for six and seven men are then
/// scaled to 27 and 7 further tables, in which most men are kings.
///
/// Men of long range force captures, which settle a position early; slow men leave more to iterate
/// over and to store.
struct Cost {
    /// For up to four men, five, six and seven: without pawns, and with.
    by_men: [[f64; 2]; 4],
    /// For 0, 1, 2 and more pawns.
    by_pawns: [f64; 4],
    /// For a table in which a side has only one.
    lone_man: f64,
    /// For a side of such men alone. A mixed side has their geometric mean.
    by_role: [f64; Role::ALL.len()],
    /// For each two roles that face each other, by the later role and then the earlier.
    by_opponents: [&'static [f64]; Role::ALL.len()],
}

/// What the generator takes beside [`NANOSECONDS`]. When its speed changes, scale this so that a dry
/// run of five men gives the CPU time that they take.
const PACE: f64 = 0.5;
const NANOSECONDS: Cost = Cost {
    by_men: [[1.18; 2], [0.857; 2], [1.39, 0.99], [2.07, 1.25]],
    by_pawns: [1.0, 1.37, 2.11, 6.92],
    lone_man: 1.27,
    by_role: [2.57, 1.0, 0.922, 1.25, 1.99, 1.89],
    by_opponents: [
        &[1.27],
        &[0.7, 0.877],
        &[1.03, 0.836, 0.898],
        &[1.03, 0.797, 0.888, 1.08],
        &[1.17, 0.732, 0.961, 1.15, 1.23],
        &[1.05, 0.942, 1.17, 1.23, 1.12, 1.23],
    ],
};
const BITS: Cost = Cost {
    by_men: [[0.0061; 2], [0.00355; 2], [0.00258, 0.00133], [0.00184, 0.00133]],
    by_pawns: [1.0, 1.84, 5.2, 22.4],
    lone_man: 1.44,
    by_role: [4.13, 1.0, 0.726, 1.16, 3.33, 0.562],
    by_opponents: [
        &[1.32],
        &[0.508, 0.54],
        &[1.15, 0.528, 0.699],
        &[1.11, 0.567, 0.799, 0.789],
        &[1.26, 0.483, 0.881, 1.25, 1.39],
        &[1.55, 1.21, 1.87, 1.94, 1.65, 1.09],
    ],
};
/// What even the smallest pair of files is taken to need.
const HEADER_BYTES: u64 = 512;
/// Packed, the sets of a slice take about as much as so many planes, by metric.
const SPILLED_PLANES: [usize; 2] = [2, 24];
/// What depths cost beside results and distances, between what they do over all tables of four men
/// (5 and 4 times) and over KRPvBN with its promotions (8 and 7).
const DTW_TIMES_LONGER: f64 = 6.5;
const DTW_TIMES_LARGER: f64 = 5.5;

impl Cost {
    fn of(&self, material: Material) -> f64 {
        let mut cost = self.by_men[material.men().clamp(4, 7) - 4][material.pawns().min(1)];
        cost *= self.by_pawns[material.pawns().min(3)];
        if Color::ALL.into_iter().any(|color| material.side_men(color) == 1) {
            cost *= self.lone_man;
        }
        for (color, role) in material.list() {
            cost *= self.by_role[role as usize].powf(1.0 / material.side_men(color) as f64);
        }
        let roles = |color| {
            let present =
                Role::ALL.into_iter().filter(move |&role| material.count(color, role) > 0);
            present.map(|role| role as usize)
        };
        for white in roles(Color::White) {
            for black in roles(Color::Black) {
                cost *= self.by_opponents[white.max(black)][white.min(black)];
            }
        }
        cost * placements(material)
    }
}

/// The placements that the solver visits, with both sides to move.
fn placements(material: Material) -> f64 {
    (Color::ALL.len() * Row::BITS) as f64 * Layout::most_rows(&Order::of(material)) as f64
}

/// Seconds on one core.
pub(crate) fn seconds(material: Material, metric: Metric) -> f64 {
    PACE * NANOSECONDS.of(material)
        * 1e-9
        * if metric == Metric::Dtw { DTW_TIMES_LONGER } else { 1.0 }
}

/// Bytes of the files.
pub(crate) fn disk(material: Material, metric: Metric) -> u64 {
    let bits = BITS.of(material) * if metric == Metric::Dtw { DTW_TIMES_LARGER } else { 1.0 };
    (bits / 8.0) as u64 + HEADER_BYTES
}

/// Bytes of temporary files at the floor: the finished shards, and the packed sets of a slice.
pub(crate) fn spill(material: Material, metric: Metric) -> u64 {
    let order = Order::of(material);
    let rows = Layout::most_rows_beside(&order, order.outer_pawns());
    disk(material, metric) + (SPILLED_PLANES[metric as usize] * size_of::<Row>() * rows) as u64
}
