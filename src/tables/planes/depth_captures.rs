//! The depth of the best capture, for a row at a time.

use std::sync::Arc;

use antitb_rules::{Color, MIRROR_RANKS};
use antitb_support::kernel;
use antitb_support::simd::Simd;

use super::capture::Capture;
use super::depths::{DepthRow, DepthSource, Depths};
use super::grid::Half;
use super::row::Row;
use super::view::{Slots, match_men};
use crate::error::Error;
use crate::format::Depth;
use crate::index::{Key, Man, Order, Placement, Slot};

/// Every way in which one side can capture, with the depths that follow.
pub struct DepthCaptures {
    order: Order,
    /// A promotion leads to five tables, and taking a side's last man to none.
    captures: Vec<(Capture, Vec<Successor>)>,
    simd: Simd,
}

/// The table after a capture.
struct Successor {
    depths: Arc<Depths>,
    /// For each of its men, the slot of the man who stood on that square before the capture.
    slots: Slots,
    /// Whether it has the colours exchanged.
    swapped: bool,
}

impl Successor {
    /// Its key with both inner men on a1, and what one square of the row man and of the word man
    /// adds to that. An inner man who has captured adds nothing.
    #[inline(always)]
    fn key_and_strides(&self, order: &Order, placement: &Placement) -> (Key, [Key; 2]) {
        let key = |square: &dyn Fn(Slot) -> u8| {
            self.slots.iter().fold(0, |key, &slot| key << 8 | Key::from(square(slot)))
        };
        let mirror = MIRROR_RANKS as u8 * u8::from(self.swapped);
        let inner = [order.row_man(), order.word_man()];
        (key(&|slot| placement[slot] ^ mirror), inner.map(|man| key(&|slot| (slot == man).into())))
    }
}

impl DepthCaptures {
    /// Reads the smaller tables.
    pub fn new(
        order: &Order,
        turn: Color,
        source: DepthSource<'_>,
        simd: Simd,
    ) -> Result<DepthCaptures, Error> {
        let with_successors = |capture: Capture| {
            let successors = capture.survivors(order).choices().into_iter().map(|left| {
                let (half, swapped) = Half::of(Man::material(left.iter()), !turn);
                let depths = source(half)?;
                let mut slots = match_men(depths.layout.order(), swapped, &left.men, &left.slots);
                let capturer = slots.iter_mut().find(|slot| **slot == capture.capturer);
                *capturer.expect("the capturer survives") = capture.victim;
                Ok(Successor { depths, slots, swapped })
            });
            Ok((capture, successors.collect::<Result<_, Error>>()?))
        };
        let captures = Capture::all(order, turn).into_iter().map(with_successors);
        Ok(DepthCaptures {
            order: order.clone(),
            captures: captures.collect::<Result<_, _>>()?,
            simd,
        })
    }

    /// Raises the positions `asked`, in the row whose outer men stand as in `placement`, to their
    /// best capture. Gives those that have none.
    #[inline(never)]
    pub fn raise(&self, placement: &Placement, asked: &Row, best: &mut DepthRow) -> Row {
        kernel!(self.simd, deepest_captures, || {
            let (order, mut quiet, mut available) = (&self.order, *asked, Row::EMPTY);
            for (capture, successors) in &self.captures {
                if !capture.find(order, placement, order.occupied(placement), &mut available) {
                    continue;
                }
                available &= asked;
                quiet.remove(&available);
                if successors.is_empty() {
                    available.for_each(|key| best.raise(key, Depth::lost(1)));
                }
                for successor in successors {
                    let (first, [by_word, by_bit]) = successor.key_and_strides(order, placement);
                    available.for_each(
                        #[inline(always)]
                        |key| {
                            let after = first ^ ((key >> 8) * by_word) ^ ((key & 63) * by_bit);
                            best.raise(key, successor.depths.get(after).before());
                        },
                    );
                }
            }
            quiet
        })
    }
}
