//! Row numbers: one for each placement of the outer men, up to symmetry and like men.

use std::sync::Arc;

use antitb_support::pause::finish;

use super::key::{Key, Placement, SQUARE_BITS, address_of, gather_squares};
use super::numbering::{self, Class, Entry, MAX_OUTER_MEN, ONE_STEP_MEN, TwoSteps};
use super::order::Order;
use super::rows::{Rows, TableRow};
use super::slot::Slot;
use super::symmetry::Symmetry;

/// The rows of a table, in the order of their keys. Cheap to clone.
///
/// ```
/// use antitb_tables::index::{Layout, Order};
///
/// // One outer man has ten rows: the triangle a1-d1-d4. Together they stand for all 64 squares.
/// let layout = Layout::new(Order::of("KRvN".parse()?));
/// assert_eq!(layout.rows().count(), 10);
/// assert_eq!(layout.rows().iter().map(|row| layout.weight(row)).sum::<u64>(), 64);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Layout {
    order: Order,
    /// By row.
    classes: Arc<Vec<Class>>,
    /// By the outer men's address. Where they are too many for that, it is empty.
    lookup: Arc<Vec<Entry>>,
    /// What serves in its place then.
    two_steps: Option<Arc<TwoSteps>>,
    /// The weight of a row that is not its own image.
    full_weight: u16,
}

impl Layout {
    /// Numbers the rows.
    pub fn new(order: Order) -> Layout {
        finish(Layout::in_pieces(order))
    }

    pub(crate) async fn in_pieces(order: Order) -> Layout {
        let (men, most_rows) = (order.outer_men().len(), Layout::most_rows(&order));
        let (classes, lookup, two_steps) = if men <= ONE_STEP_MEN {
            let (classes, lookup) = numbering::in_one_step(&order, men, most_rows).await;
            (classes, lookup, None)
        } else {
            let most_leading = Layout::most_blocks(&order);
            let (classes, steps) = TwoSteps::new(&order, [most_leading, most_rows]).await;
            (classes, Vec::new(), Some(steps.into()))
        };
        let exchanges: usize = order.outer_slots().map(|slot| order.like_so_far(slot)).product();
        let full_weight = (exchanges * Symmetry::group(order.has_pawns()).count()) as u16;
        Layout { order, classes: classes.into(), lookup: lookup.into(), two_steps, full_weight }
    }

    /// This layout's tables serving another order, if they number its rows the same way.
    pub fn shared_with(&self, order: &Order) -> Option<Layout> {
        let shape = |order: &Order| {
            let kinds = order
                .outer_slots()
                .map(|slot| (order[slot].is_pawn(), order.slots_like(slot).next()));
            (order.has_pawns(), kinds.collect::<Vec<_>>())
        };
        (shape(&self.order) == shape(order))
            .then(|| Layout { order: order.clone(), ..self.clone() })
    }

    /// A close upper bound on the number of rows, known without building the layout.
    pub fn most_rows(order: &Order) -> usize {
        most_classes(order, order.outer_men().len())
    }

    /// The same for the number of [blocks](Layout::blocks).
    pub fn most_blocks(order: &Order) -> usize {
        most_classes(order, order.outer_men().len().saturating_sub(1))
    }

    /// The same for a run of rows in which the first `men` men stand still.
    pub fn most_rows_beside(order: &Order, men: usize) -> usize {
        let moving = order.outer_slots().skip(men).fold(1, |placements, slot| {
            let like = order.slots_like(slot).filter(|other| (men..=slot.0).contains(&other.0));
            placements * (64 - slot.0) / like.count()
        });
        Layout::most_rows(order).min(moving)
    }

    /// The heap memory of a layout, at most.
    pub fn bytes(order: &Order) -> usize {
        let lookup = match order.outer_men().len() {
            men @ ..=ONE_STEP_MEN => numbering::addresses(men) * size_of::<Entry>(),
            men => TwoSteps::bytes(men - 1, Layout::most_blocks(order)),
        };
        lookup + Layout::most_rows(order) * size_of::<Class>()
    }

    /// The men.
    #[inline(always)]
    pub fn order(&self) -> &Order {
        &self.order
    }

    /// All rows of the table.
    #[inline(always)]
    pub fn rows(&self) -> Rows {
        Rows { start: 0, end: self.classes.len() }
    }

    /// The outer men's squares, followed by zeros.
    #[inline(always)]
    pub fn placement(&self, row: TableRow) -> Placement {
        self.classes[row.0].placement()
    }

    /// The row's key with both inner men on a1. OR in the low two bytes for any other.
    #[inline(always)]
    pub fn key(&self, row: TableRow) -> Key {
        self.order.pack(self.placement(row))
    }

    /// The outer men's squares as a bitboard.
    #[inline(always)]
    pub(crate) fn occupied(&self, row: TableRow) -> u64 {
        self.order.occupied(&self.placement(row))
    }

    /// How many placements of the outer men the row stands for, like men told apart.
    #[inline(always)]
    pub fn weight(&self, row: TableRow) -> u64 {
        // The symmetries that fix a row are a group, and so number 1, 2, 4 or 8.
        u64::from(self.full_weight) >> self.classes[row.0].stabilizer.count_ones().trailing_zeros()
    }

    /// The symmetries, besides the identity, that map a row to itself.
    #[inline(always)]
    pub(crate) fn stabilizer(&self, row: TableRow) -> impl Iterator<Item = Symmetry> {
        Symmetry::among(self.classes[row.0].stabilizer & !1)
    }

    /// The address of a placement's outer men.
    #[inline(always)]
    pub(crate) fn address(&self, placement: &Placement) -> usize {
        address_of(placement[..self.order.row_man().0].iter().copied())
    }

    /// The address of a key's outer men. Men that the table lacks are zeros, and add nothing.
    #[inline(always)]
    pub(crate) fn address_of_key(key: Key) -> usize {
        gather_squares(key >> 16, MAX_OUTER_MEN) as usize
    }

    /// What one square of an outer man adds to an address.
    #[inline(always)]
    pub(crate) fn stride(&self, slot: Slot) -> usize {
        1 << (SQUARE_BITS * (self.order.row_man().0 - 1 - slot.0))
    }

    /// The row of a possible address, and the symmetry that takes the inner men there.
    #[inline(always)]
    pub(crate) fn locate(&self, address: usize) -> (TableRow, Symmetry) {
        numbering::read(self.entry(address))
    }

    /// The check of bounds, which one step needs anyway, also tells when to take two.
    #[inline(always)]
    fn entry(&self, address: usize) -> Entry {
        match self.lookup.get(address) {
            Some(&entry) => entry,
            None => self.two_steps.as_ref().expect("the address is of these men").entry(address),
        }
    }

    /// Turns the keys of positions into their numbers: 64 for each word, and 64 words for each row.
    ///
    /// It takes all keys through one step before the next, so that the arithmetic runs on vectors.
    #[inline(always)]
    pub fn number_positions(&self, keys: &mut [Key]) {
        const INNER_BITS: u32 = 16;
        let inner = |key: Key| key % (1 << INNER_BITS);
        for key in &mut *keys {
            *key = (Layout::address_of_key(*key) as Key) << INNER_BITS | inner(*key);
        }
        for key in &mut *keys {
            let entry = self.entry((*key >> INNER_BITS) as usize);
            *key = Key::from(entry) << INNER_BITS | inner(*key);
        }
        for key in keys {
            let entry = *key >> INNER_BITS;
            let image = Symmetry::bytes_by_number(entry, inner(*key));
            let row = numbering::read(entry as Entry).0;
            *key = (row.0 as Key) << (2 * SQUARE_BITS) | gather_squares(image, 2);
        }
    }

    #[inline(always)]
    pub(crate) fn is_possible(&self, address: usize) -> bool {
        self.entry(address) >> Symmetry::BITS != 0
    }

    /// The row of a placement and the symmetry that takes its inner men there, if the outer men can
    /// stand so.
    #[inline(always)]
    pub fn find(&self, placement: &Placement) -> Option<(TableRow, Symmetry)> {
        let address = self.address(placement);
        if self.is_possible(address) { Some(self.locate(address)) } else { None }
    }

    /// Splits `rows` into runs in which only the last outer man moves. In a table's own order,
    /// each is what one shard has of them.
    pub fn blocks(&self, rows: Rows) -> Vec<Rows> {
        self.runs(rows, self.order.row_man().0.saturating_sub(1))
    }

    /// Splits `rows` into runs in which the first `men` men stand still.
    pub fn runs(&self, rows: Rows, men: usize) -> Vec<Rows> {
        let (mut runs, mut start) = (Vec::new(), rows.start);
        while start < rows.end {
            let rest = &self.classes[start..rows.end];
            let is_in_run =
                |class: &Class| (0..men).all(|man| class.squares[man] == rest[0].squares[man]);
            let count = rest.partition_point(is_in_run);
            runs.push(Rows { start, end: start + count });
            start += count;
        }
        runs
    }
}

/// A close upper bound on the classes of the first `men` men.
///
/// By Burnside's lemma, their number is the mean count of placements that a symmetry fixes. The
/// identity fixes all. Any other must keep each man on its axis, which has at most 8 squares,
/// or pair it with a like man. The axis of the one mirroring that pawns allow has no square.
fn most_classes(order: &Order, men: usize) -> usize {
    let (mut placements, mut fixed) = (1, 1);
    for slot in order.slots().take(men) {
        let (man, like) = (order[slot], order.like_so_far(slot));
        placements = placements * (man.domain().count_ones() as usize + 1 - like) / like;
        let is_alone = order.slots_like(slot).filter(|other| other.0 < men).count() == 1;
        fixed *= if is_alone && order.has_pawns() { 0 } else { 8 };
    }
    placements.div_ceil(Symmetry::group(order.has_pawns()).count()) + fixed
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use antitb_rules::testing::{positions, seeded};
    use antitb_rules::{MAX_MEN, Material, Position};
    use proptest::prelude::*;

    use super::*;

    static LAYOUTS: LazyLock<Vec<Layout>> = LazyLock::new(|| {
        let more = [
            "KRPvBN", "KKKvRB", "PPPvPP", "KKRvBN", "KNPvPP", "KQRvBN", "NNPvKB", "KKKvKKK",
            "KKKKKvKK",
        ];
        let all = Material::all(4).into_iter().chain(more.map(|name| name.parse().unwrap()));
        all.map(|material| Layout::new(Order::of(material))).collect()
    });

    fn one_of_each_layout() -> impl Strategy<Value = Vec<Position>> {
        Vec::from_iter(LAYOUTS.iter().map(|layout| positions(vec![layout.order().material()])))
    }

    #[test]
    fn no_layout_has_more_rows_than_its_bound() {
        for layout in LAYOUTS.iter() {
            let order = layout.order();
            for men in 0..=order.outer_men().len() {
                let longest = layout.runs(layout.rows(), men).iter().map(|run| run.count()).max();
                assert!(
                    longest <= Some(Layout::most_rows_beside(order, men)),
                    "{}",
                    order.material()
                );
            }
        }
    }

    #[test]
    fn the_rows_of_five_like_men_rise_and_weigh_as_much_as_all_placements() {
        let layout = LAYOUTS.last().unwrap();
        assert!(layout.rows().iter().map(|row| layout.key(row)).is_sorted_by(|a, b| a < b));
        let weight: u64 = layout.rows().iter().map(|row| layout.weight(row)).sum();
        assert_eq!(weight, 64 * 63 * 62 * 61 * 60);
    }

    #[test]
    fn the_rows_of_every_table_can_be_numbered() {
        let rows =
            Material::all(MAX_MEN).into_iter().map(|table| Layout::most_rows(&Order::of(table)));
        assert!(rows.max().unwrap() < (Entry::MAX >> Symmetry::BITS) as usize);
    }

    proptest! {
        #![proptest_config(seeded(50))]

        #[test]
        fn a_position_is_located_at_one_of_its_images(all in one_of_each_layout()) {
            for (layout, position) in LAYOUTS.iter().zip(all) {
                let order = layout.order();
                let key = order.key(&position, false);
                let address = layout.address(&order.unpack(key));
                prop_assert_eq!(Layout::address_of_key(key), address);
                let (row, symmetry) = layout.locate(address);
                let image = layout.key(row) | symmetry.bytes(key) & 0xffff;
                prop_assert_eq!(order.representative(image), order.representative(key));
            }
        }
    }
}
