//! The depth of the best capture, for a row at a time.

use std::sync::Arc;

use antitb_rules::{Color, MIRROR_RANKS, Square, squares};
use antitb_support::kernel;
use antitb_support::simd::Simd;

use super::rows::{DepthRow, DepthSource, Depths};
use crate::error::Error;
use crate::format::Depth;
use crate::index::{Key, Man, Order, Placement};
use crate::planes::results::grid::Half;
use crate::planes::results::reorder::{Slots, match_men};
use crate::planes::sets::row::Row;
use crate::planes::sets::word::Word;
use crate::planes::zeroing::capture::Capture;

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
    /// What one square of the row man, and of the word man, adds to its key. A capturer adds nothing.
    strides: [Key; 2],
}

impl Successor {
    /// Raises the positions in which the capture is `available`. What follows does not depend on
    /// where the capturer came from, so for an inner man one look-up serves many.
    #[inline(always)]
    fn raise(&self, placement: &Placement, available: &Row, best: &mut DepthRow) {
        let (first, [by_word, by_bit]) = (self.key(placement), self.strides);
        let after = |key: Key| {
            self.depths.get(first ^ ((key >> 8) * by_word) ^ ((key & 63) * by_bit)).before()
        };
        if by_bit == 0 {
            best.raise_words(
                available,
                #[inline(always)]
                |word| [after(word.key(Square::at(0))); 64],
            );
        } else if by_word == 0 {
            let (mut depths, anywhere) =
                ([Depth::WORST; 64], Word::all().fold(0, |all, i| all | available[i]));
            for square in squares(anywhere) {
                depths[square.index()] = after(square.index() as Key);
            }
            best.raise_words(
                available,
                #[inline(always)]
                |_| depths,
            );
        } else {
            available.for_each(
                #[inline(always)]
                |key| best.raise(key, after(key)),
            );
        }
    }

    /// Its key with both inner men on a1.
    #[inline(always)]
    fn key(&self, placement: &Placement) -> Key {
        let mirror = MIRROR_RANKS as u8 * u8::from(self.swapped);
        self.slots.iter().fold(0, |key, &slot| key << 8 | Key::from(placement[slot] ^ mirror))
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
                let stride =
                    |man| slots.iter().fold(0, |key, &slot| key << 8 | Key::from(slot == man));
                let strides = [order.row_man(), order.word_man()].map(stride);
                Ok(Successor { depths, slots, swapped, strides })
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
                let Some(openings) = capture.find(order, placement, order.occupied(placement))
                else {
                    continue;
                };
                openings.fill(&mut available);
                available &= asked;
                quiet.remove(&available);
                if successors.is_empty() {
                    best.raise_words(&available, |_| [Depth::lost(1); 64]);
                }
                for successor in successors {
                    successor.raise(placement, &available, best);
                }
            }
            quiet
        })
    }
}
