//! Row numbers: one for each placement of the outer men, up to symmetry and like men.

use std::ops::Range;
use std::sync::Arc;

use super::{Key, Order, Placement, Symmetry};

const NO_ROW: u32 = u32::MAX;

/// The least placement of its class.
#[derive(Clone, Copy)]
struct RowInfo {
    squares: [u8; 4],
    /// How many placements of the outer men share the row.
    weight: u8,
    /// Bit `n` is set if symmetry `n` maps the placement to itself.
    stabilizer: u8,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Layout {
    order: Order,
    rows: Arc<Vec<RowInfo>>,
    /// By the outer men's squares as digits in base 64: the row, and the symmetry that leads to it.
    lookup: Arc<Vec<u32>>,
}

impl Layout {
    pub fn new(order: Order) -> Layout {
        let outer = &order.men()[..order.outer()];
        let exchanges = exchanges(&order);
        let mut lookup = vec![NO_ROW; 1 << (6 * outer.len())];
        let mut rows = Vec::with_capacity(Layout::most_rows(&order));
        for address in 0..lookup.len() {
            if lookup[address] != NO_ROW {
                continue;
            }
            let (mut squares, mut occupied, mut possible) = ([0; 4], 0u64, true);
            for (slot, man) in outer.iter().enumerate() {
                squares[slot] = (address >> (6 * (outer.len() - 1 - slot))) as u8 & 63;
                possible &= (man.domain() & !occupied) >> squares[slot] & 1 != 0;
                occupied |= 1 << squares[slot];
            }
            if !possible {
                continue;
            }
            let mut row = RowInfo { squares, weight: 0, stabilizer: 0 };
            for symmetry in Symmetry::group(order.has_pawns()) {
                let image = symmetry.bytes(u32::from_le_bytes(squares).into()).to_le_bytes();
                for exchange in &exchanges {
                    let other =
                        exchange.iter().fold(0, |sum, &slot| sum << 6 | usize::from(image[slot]));
                    row.stabilizer |= u8::from(other == address) << symmetry.number();
                    if lookup[other] == NO_ROW {
                        lookup[other] = (rows.len() as u32) << 3 | symmetry.inverse().number();
                        row.weight += 1;
                    }
                }
            }
            rows.push(row);
        }
        Layout { order, rows: rows.into(), lookup: lookup.into() }
    }

    /// This layout's tables serving another order, if they number its rows the same way.
    pub(crate) fn shared_with(&self, order: &Order) -> Option<Layout> {
        let shape = |order: &Order| {
            let outer = &order.men()[..order.outer()];
            let kinds = outer
                .iter()
                .map(|man| (man.is_pawn(), outer.iter().position(|other| other == man)));
            (order.has_pawns(), kinds.collect::<Vec<_>>())
        };
        (shape(&self.order) == shape(order))
            .then(|| Layout { order: order.clone(), ..self.clone() })
    }

    /// A close upper bound on the number of rows, known without building the layout.
    pub fn most_rows(order: &Order) -> usize {
        let outer = &order.men()[..order.outer()];
        let (mut placements, mut fixed) = (1, 1);
        for (slot, man) in outer.iter().enumerate() {
            let like = outer[..=slot].iter().filter(|&other| other == man).count();
            placements = placements * (man.domain().count_ones() as usize + 1 - like) / like;
            // A symmetry fixes a man on one of 8 squares, or pairs it with a like man.
            fixed *= if outer.iter().filter(|&other| other == man).count() > 1 || !order.has_pawns()
            {
                8
            } else {
                0
            };
        }
        let symmetries = Symmetry::group(order.has_pawns()).count();
        placements.div_ceil(symmetries) + fixed
    }

    /// The heap memory of a layout, at most.
    pub fn bytes(order: &Order) -> usize {
        (size_of::<u32>() << (6 * order.outer())) + Layout::most_rows(order) * size_of::<RowInfo>()
    }

    #[inline(always)]
    pub fn order(&self) -> &Order {
        &self.order
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The outer men's squares, followed by zeros.
    #[inline(always)]
    pub fn placement(&self, row: usize) -> Placement {
        u64::from(u32::from_le_bytes(self.rows[row].squares)).to_le_bytes()
    }

    /// The key of the row's first position. Add `256 * word + bit` for the others.
    #[inline(always)]
    pub fn key(&self, row: usize) -> Key {
        self.order.pack(self.placement(row))
    }

    #[inline(always)]
    pub fn occupied(&self, row: usize) -> u64 {
        self.rows[row].squares[..self.order.outer()]
            .iter()
            .fold(0, |set, square| set | 1 << (square & 63))
    }

    /// How many placements of the outer men the row stands for, like men told apart.
    #[inline(always)]
    pub fn weight(&self, row: usize) -> u64 {
        self.rows[row].weight.into()
    }

    /// The symmetries, besides the identity, that map a row to itself.
    #[inline(always)]
    pub fn stabilizer(&self, row: usize) -> impl Iterator<Item = Symmetry> {
        let others = u64::from(self.rows[row].stabilizer & !1);
        antitb_rules::squares(others).map(|number| Symmetry::numbered(number.index() as u32))
    }

    /// The outer men's squares as digits in base 64.
    #[inline(always)]
    pub fn address(&self, placement: &Placement) -> usize {
        placement[..self.order.outer()]
            .iter()
            .fold(0, |sum, &square| sum << 6 | usize::from(square))
    }

    /// What one square of an outer man adds to an address.
    #[inline(always)]
    pub fn stride(&self, slot: usize) -> usize {
        1 << (6 * (self.order.outer() - 1 - slot))
    }

    /// The row of a possible placement, and the symmetry that takes the inner men there.
    #[inline(always)]
    pub(crate) fn locate(&self, address: usize) -> (usize, Symmetry) {
        let entry = self.lookup[address];
        (entry as usize >> 3, Symmetry::numbered(entry))
    }

    #[inline(always)]
    pub(crate) fn is_possible(&self, address: usize) -> bool {
        self.lookup[address] != NO_ROW
    }

    /// Splits `rows` into runs in which the first `men` men stand still.
    pub fn runs(&self, rows: Range<usize>, men: usize) -> Vec<Range<usize>> {
        let mut start = rows.start;
        let runs = self.rows[rows].chunk_by(|a, b| a.squares[..men] == b.squares[..men]);
        runs.map(|run| {
            start += run.len();
            start - run.len()..start
        })
        .collect()
    }
}

/// Every rearrangement of the outer men that only exchanges like ones, the identity first.
fn exchanges(order: &Order) -> Vec<Vec<usize>> {
    let outer = &order.men()[..order.outer()];
    outer.iter().fold(vec![Vec::new()], |partial, man| {
        let mut longer = Vec::new();
        for taken in &partial {
            let free =
                (0..outer.len()).filter(|slot| outer[*slot] == *man && !taken.contains(slot));
            longer.extend(free.map(|slot| [taken.as_slice(), &[slot]].concat()));
        }
        longer
    })
}

#[cfg(test)]
mod tests {
    use antitb_rules::Material;
    use antitb_rules::testing::random_position;

    use super::*;

    #[test]
    fn a_position_is_located_at_one_of_its_images() {
        let mut rng = fastrand::Rng::with_seed(5);
        let five = ["KRPvBN", "KKKvRB", "PPPvPP", "KKRvBN", "KNPvPP", "KQRvBN", "NNPvKB"];
        for material in Material::all(4).into_iter().chain(five.map(|name| name.parse().unwrap())) {
            let layout = Layout::new(Order::of(material));
            let order = layout.order();
            assert!(layout.rows() <= Layout::most_rows(order), "{material}");
            for _ in 0..50 {
                let key = order.key(&random_position(material, &mut rng), false);
                let (row, symmetry) = layout.locate(layout.address(&order.unpack(key)));
                let image = layout.key(row) | symmetry.bytes(key) & 0xffff;
                assert_eq!(order.representative(image), order.representative(key));
            }
        }
    }
}
