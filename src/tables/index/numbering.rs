//! Numbers the classes of the outer men's placements, and finds the class of any placement.
//!
//! For up to four men that is one look-up, by their address. A table for five would take 4 GiB, so
//! there it takes two steps. The first finds the class of the four leading men, and the symmetry that
//! takes them to its least placement. The second looks up that class and the last man's image.

use antitb_rules::{MAX_MEN, Square, squares};
use antitb_support::pause::pause;

use super::key::{Placement, SQUARE_BITS, address_of};
use super::order::Order;
use super::rows::TableRow;
use super::slot::Slot;
use super::symmetry::Symmetry;

pub(super) const MAX_OUTER_MEN: usize = MAX_MEN - 2;
/// The most men whose address is looked up in one step. Their table takes 64 MiB.
pub(super) const ONE_STEP_MEN: usize = 4;

/// So many addresses take about a tenth of a millisecond.
const ADDRESSES_PER_PIECE: usize = 4096;

/// A class of placements, which symmetries and exchanges of like men turn into each other.
#[derive(Clone, Copy)]
pub(super) struct Class {
    /// Its least placement.
    pub(super) squares: [u8; MAX_OUTER_MEN],
    /// Bit `n` is set if symmetry `n` maps the least placement to itself.
    pub(super) stabilizer: u8,
}

impl Class {
    /// Its squares, followed by zeros.
    #[inline(always)]
    pub(super) fn placement(self) -> Placement {
        let [a, b, c, d, e] = self.squares;
        (u64::from(u32::from_le_bytes([a, b, c, d])) | u64::from(e) << 32).to_le_bytes()
    }
}

/// What a look-up gives: the number of a class, and the symmetry that leads to its least placement.
///
/// That is 0 where men share a square or a pawn stands on a back rank, so that new memory need not
/// be filled. Classes therefore count from 1.
pub(super) type Entry = u32;

fn entry(class: usize, symmetry: Symmetry) -> Entry {
    (class as u32 + 1) << Symmetry::BITS | symmetry.number()
}

/// The class and symmetry of an entry. That of an impossible placement gives the first class.
#[inline(always)]
pub(super) fn read(entry: Entry) -> (TableRow, Symmetry) {
    (TableRow(((entry >> Symmetry::BITS) as usize).saturating_sub(1)), Symmetry::numbered(entry))
}

/// The classes of the first `men` men in rising order, and the entry of each address.
pub(super) async fn in_one_step(
    order: &Order,
    men: usize,
    most_classes: usize,
) -> (Vec<Class>, Vec<Entry>) {
    let exchanges = exchanges(order, men);
    let (mut classes, mut entries) = (Vec::with_capacity(most_classes), vec![0; addresses(men)]);
    // Addresses rise as keys do, so each class is first met at its least placement.
    for address in 0..entries.len() {
        if (address + 1) % ADDRESSES_PER_PIECE == 0 {
            pause().await;
        }
        if entries[address] != 0 {
            continue;
        }
        let Some(squares) = possible_squares(order, men, address) else { continue };
        let mut class = Class { squares, stabilizer: 0 };
        for symmetry in Symmetry::group(order.has_pawns()) {
            let image = symmetry.bytes(u64::from_le_bytes(class.placement())).to_le_bytes();
            for exchange in &exchanges {
                let other = address_of(exchange.iter().map(|&slot| image[slot]));
                class.stabilizer |= u8::from(other == address) << symmetry.number();
                if entries[other] == 0 {
                    entries[other] = entry(classes.len(), symmetry.inverse());
                }
            }
        }
        classes.push(class);
    }
    (classes, entries)
}

/// The look-up of an address in two steps.
pub(super) struct TwoSteps {
    /// By the address of the leading men, which are all outer men but the last.
    leading: Vec<Entry>,
    /// By their class and then the last man's square. The first 64 are for no class, and are 0.
    last: Vec<Entry>,
}

impl TwoSteps {
    /// The classes of all outer men in rising order, and their look-up.
    pub(super) async fn new(
        order: &Order,
        [most_leading, most_classes]: [usize; 2],
    ) -> (Vec<Class>, TwoSteps) {
        let last_man = order.row_man().previous();
        let (leading_classes, leading) = in_one_step(order, last_man.0, most_leading).await;
        let last = vec![0; (leading_classes.len() + 1) << SQUARE_BITS];
        let (mut steps, mut classes) =
            (TwoSteps { leading, last }, Vec::with_capacity(most_classes));
        let like_last = Vec::from_iter(order.slots_like(last_man).filter(|&slot| slot <= last_man));
        // A least placement begins with a least placement of the leading men. So here too each
        // class is first met at its least.
        for (mut class, number) in leading_classes.into_iter().zip(1..) {
            pause().await;
            let occupied = class.squares[..last_man.0].iter().fold(0, |set, at| set | 1u64 << at);
            for square in squares(order[last_man].domain() & !occupied).map(Square::index) {
                let own = number << SQUARE_BITS | square;
                if steps.last[own] != 0 {
                    continue;
                }
                (class.squares[last_man], class.stabilizer) = (square as u8, 0);
                for symmetry in Symmetry::group(order.has_pawns()) {
                    let image = symmetry.bytes(u64::from_le_bytes(class.placement())).to_le_bytes();
                    // The first step puts the leading men in order, so only the last is exchanged.
                    for slot in &like_last {
                        let mut image = image;
                        image.swap(slot.0, last_man.0);
                        let address = address_of(image[..=last_man.0].iter().copied());
                        let (other, first) = steps.first_step(address);
                        let is_fixed = other == own && first == Symmetry::IDENTITY;
                        class.stabilizer |= u8::from(is_fixed) << symmetry.number();
                        if steps.last[other] == 0 {
                            steps.last[other] =
                                entry(classes.len(), symmetry.then(first).inverse());
                        }
                    }
                }
                classes.push(class);
            }
        }
        (classes, steps)
    }

    /// The memory of one, with the classes of its leading men, which it holds while it is made.
    pub(super) fn bytes(leading_men: usize, leading_classes: usize) -> usize {
        let entries = addresses(leading_men) + ((leading_classes + 1) << SQUARE_BITS);
        entries * size_of::<Entry>() + leading_classes * size_of::<Class>()
    }

    /// Where the second step looks, and the symmetry that has led there.
    #[inline(always)]
    fn first_step(&self, address: usize) -> (usize, Symmetry) {
        let entry = self.leading[address >> SQUARE_BITS];
        let (class, symmetry) = ((entry >> Symmetry::BITS) as usize, Symmetry::numbered(entry));
        (class << SQUARE_BITS | symmetry.square(address % 64), symmetry)
    }

    /// What one step would give. For an impossible placement, only its class is sure to be 0.
    #[inline(always)]
    pub(super) fn entry(&self, address: usize) -> Entry {
        let (place, first) = self.first_step(address);
        let entry = self.last[place];
        entry >> Symmetry::BITS << Symmetry::BITS | first.then(Symmetry::numbered(entry)).number()
    }
}

/// How many addresses so many men have.
pub(super) fn addresses(men: usize) -> usize {
    1 << (SQUARE_BITS * men)
}

/// The squares of the first `men` men at an address, if they can all stand there.
fn possible_squares(order: &Order, men: usize, address: usize) -> Option<[u8; MAX_OUTER_MEN]> {
    let (mut squares, mut occupied, mut possible) = ([0; MAX_OUTER_MEN], 0u64, true);
    for (i, man) in order.men()[..men].iter().enumerate() {
        squares[i] = (address >> (SQUARE_BITS * (men - 1 - i))) as u8 & 63;
        possible &= (man.domain() & !occupied) >> squares[i] & 1 != 0;
        occupied |= 1 << squares[i];
    }
    possible.then_some(squares)
}

/// Every rearrangement of the first `men` men that only exchanges like ones, the identity first.
fn exchanges(order: &Order, men: usize) -> Vec<Vec<Slot>> {
    order.slots().take(men).fold(vec![Vec::new()], |partial, slot| {
        let mut longer = Vec::new();
        for taken in &partial {
            let free =
                order.slots_like(slot).filter(|other| other.0 < men && !taken.contains(other));
            longer.extend(free.map(|slot| [taken.as_slice(), &[slot]].concat()));
        }
        longer
    })
}

#[cfg(test)]
mod tests {
    use antitb_support::pause::finish;

    use super::*;

    #[test]
    fn two_steps_find_what_one_step_does() {
        for name in ["KRvBN", "KKvBN", "KKKvRB", "KKRvBN", "KRPvBN", "KKPvBN", "PPPvPP", "KPPvNP"] {
            let order = &Order::of(name.parse().unwrap());
            let men = order.outer_men().len();
            let (expected, entries) = finish(in_one_step(order, men, 0));
            let (classes, steps) = finish(TwoSteps::new(order, [0, 0]));
            let fields = |class: &Class| (class.squares, class.stabilizer);
            assert!(classes.iter().map(fields).eq(expected.iter().map(fields)), "{name}");
            for (address, &entry) in entries.iter().enumerate() {
                let [(row, one), (found, two)] = [entry, steps.entry(address)].map(read);
                assert_eq!(found, row, "{name}");
                // The two may differ by a symmetry that leaves the least placement as it is.
                let between = one.inverse().then(two).number();
                assert!(entry == 0 || classes[row.0].stabilizer >> between & 1 != 0, "{name}");
            }
        }
    }
}
