//! Looks up many stored positions at once, whatever the order in which their men are given.

use antitb_rules::{Color, MAX_MEN, MIRROR_RANKS};
use antitb_support::kernel;
use antitb_support::simd::Simd;

use crate::error::Error;
use crate::format::{Reader, Sorter, Spot};
use crate::index::{Key, LocalRow, Order, Placement, SQUARE_BITS, Slot, gather_squares};
use crate::planes::{Half, Row, Slots, Word, list_bits, match_men};

/// A position of a block has a *place*: its row, word and bit, as the three squares of a spot.
const PLACE_BITS: u32 = 3 * SQUARE_BITS as u32;
/// So many positions go through a tree together, numbered in the bits above their spots.
const BATCH: usize = 1 << (u32::BITS - Spot::BITS);
/// Look-ups are sorted unless they come in runs of one shard that are this long on average. Shorter
/// runs would spend more time on the nodes of a tree than on its spots.
const SHORT_RUN: usize = 48;

/// From the top: the part of its key that names a shard, its place, and its spot there.
#[derive(Clone, Copy)]
struct Lookup(u64);

impl Lookup {
    const SHARD_SHIFT: u32 = PLACE_BITS + Spot::BITS;
    /// The men that name a shard. Four squares fit only as an address, and not a byte to each.
    const SHARD_MEN: usize = MAX_MEN - Spot::KEY_BITS / 8;

    /// `listed` is a place and above it the hint.
    #[inline(always)]
    fn new(key: Key, listed: u32) -> Lookup {
        let (place, hint) = (listed % (1 << PLACE_BITS), listed >> PLACE_BITS != 0);
        const { assert!(Lookup::SHARD_SHIFT as usize + SQUARE_BITS * Lookup::SHARD_MEN <= 64) };
        let shard = gather_squares(key >> Spot::KEY_BITS, Lookup::SHARD_MEN) << Lookup::SHARD_SHIFT;
        Lookup(shard | u64::from(place) << Spot::BITS | u64::from(Spot::new(key, hint).bits()))
    }

    #[inline(always)]
    fn shard(self) -> u64 {
        self.0 >> Lookup::SHARD_SHIFT
    }

    /// A key of its shard.
    #[inline(always)]
    fn shard_key(self) -> Key {
        let square = |man: usize| (self.shard() >> (SQUARE_BITS * man) & 63) << (8 * man);
        (0..Lookup::SHARD_MEN).map(square).sum::<Key>() << Spot::KEY_BITS
    }

    /// The row within the block, and the key within that.
    #[inline(always)]
    fn place(self) -> (usize, Key) {
        let key = Spot::from_bits((self.0 >> Spot::BITS) as u32).parts().0;
        (key as usize >> 16, key)
    }
}

/// Some positions of a block that have one symbol.
pub(super) struct Places<'a> {
    batch: &'a [Lookup],
    items: &'a [u32],
}

impl Places<'_> {
    /// Visits each as its row within the block, its key within that, and its hint.
    #[inline(always)]
    pub(super) fn for_each(self, mut visit: impl FnMut(usize, Key, bool)) {
        for &item in self.items {
            let (row, key) = self.batch[(item >> Spot::BITS) as usize].place();
            visit(row, key, Spot::from_bits(item).parts().1);
        }
    }
}

/// A file, as it is read for one side to move of some order.
pub(super) struct Translation<'a> {
    reader: &'a Reader,
    /// The side to move there, and whether that has the colours exchanged.
    turn: Color,
    swapped: bool,
    /// For each of the file's men, its slot in the other order.
    slots: Slots,
    /// The file's slots of the other order's row man and word man.
    inner: [Slot; 2],
    /// Where those two are in a key.
    shifts: [usize; 2],
}

impl<'a> Translation<'a> {
    pub(super) fn new(reader: &'a Reader, order: &Order, turn: Color) -> Translation<'a> {
        let (Half { turn, .. }, swapped) = Half::of(order.material(), turn);
        let slots =
            match_men(reader.order(), swapped, order.men(), &Slots::from_iter(order.slots()));
        let in_file = |slot| reader.order().slots().find(|&own| slots[own] == slot).expect("a man");
        let inner = [order.row_man(), order.word_man()].map(in_file);
        let shifts = inner.map(|slot| 8 * (order.word_man().index() - slot.index()));
        Translation { reader, turn, swapped, slots, inner, shifts }
    }

    /// What a position of a row adds to the file's key of its placement, by an XOR.
    #[inline(always)]
    pub(super) fn inner_key(&self, row_man: Key, word_man: Key) -> Key {
        row_man << self.shifts[0] ^ word_man << self.shifts[1]
    }

    /// The file's key for a placement.
    #[inline(always)]
    pub(super) fn key(&self, placement: &Placement) -> Key {
        let mirror = MIRROR_RANKS as u8 * u8::from(self.swapped);
        self.slots.iter().fold(0, |key, &slot| key << 8 | Key::from(placement[slot] ^ mirror))
    }
}

/// The positions of one block that wait for their values.
pub struct Lookups {
    simd: Simd,
    waiting: Vec<Lookup>,
    words: Vec<(u32, u64)>,
    keys: [Vec<Key>; 2],
    items: Vec<u32>,
    sorter: Sorter,
}

impl Lookups {
    /// Buffers that serve one block after another.
    pub fn new(simd: Simd) -> Lookups {
        let (waiting, words, keys, items) = Default::default();
        Lookups { simd, waiting, words, keys, items, sorter: Sorter::new(simd) }
    }

    /// Adds some `positions` of a row of the block, whose outer men stand as in `placement`.
    #[inline(never)]
    pub(super) fn add(
        &mut self,
        file: &Translation<'_>,
        (row, placement): (LocalRow, &Placement),
        positions: &Row,
        hints: &Row,
    ) {
        kernel!(self.simd, list_lookups, || {
            if positions.nonempty_words().is_empty() {
                return;
            }
            self.words.clear();
            for (hint, part) in [(0, &positions.without(hints)), (1, &positions.and(hints))] {
                let high = hint << PLACE_BITS | (row.0 << (2 * SQUARE_BITS)) as u32;
                let listed = |i: Word| (high | (i.square().index() << SQUARE_BITS) as u32, part[i]);
                self.words.extend(part.nonempty_words().iter().map(listed));
            }
            let (listed, [keys, least]) = (&mut self.items, &mut self.keys);
            listed.clear();
            list_bits(&self.words, listed);

            let (order, first) = (file.reader.order(), file.key(placement));
            keys.clear();
            keys.extend(
                listed
                    .iter()
                    .map(|&place| Key::from(place))
                    .map(|place| first ^ file.inner_key(place >> SQUARE_BITS & 63, place & 63)),
            );
            least.resize(keys.len(), 0);
            order.least_images(
                keys,
                order.least_symmetries(first, file.inner[0].min(file.inner[1])),
                least,
            );
            self.waiting.extend(least.iter().zip(&*listed).map(|(&key, &at)| Lookup::new(key, at)));
        });
    }

    /// Hands `enter` the positions by their symbols in the file. It rejects a foreign one.
    #[inline(never)]
    pub(super) fn finish(
        &mut self,
        file: &Translation<'_>,
        mut enter: impl FnMut(u16, Places<'_>) -> Option<()>,
    ) -> Result<(), Error> {
        let result = kernel!(self.simd, look_up_block, || {
            let changes = self.waiting.windows(2).filter(|pair| pair[0].shard() != pair[1].shard());
            if changes.count() * SHORT_RUN > self.waiting.len() {
                self.waiting.sort_unstable_by_key(|lookup| lookup.shard());
            }
            let runs = self.waiting.chunk_by(|a, b| a.shard() == b.shard());
            for batch in runs.flat_map(|run| run.chunks(BATCH)) {
                let item = |(at, lookup): (usize, &Lookup)| {
                    (at as u32) << Spot::BITS | Spot::from_bits(lookup.0 as u32).bits()
                };
                self.items.clear();
                self.items.extend(batch.iter().enumerate().map(item));
                file.reader.classify(
                    batch[0].shard_key(),
                    file.turn,
                    &mut self.items,
                    &mut self.sorter,
                    #[inline(always)]
                    |symbol, items| enter(symbol, Places { batch, items }),
                )?;
            }
            Ok::<_, Box<Error>>(())
        });
        self.waiting.clear();
        result.map_err(|error| *error)
    }
}
