//! What a table holds, in brief. The generator counts it and the WDL file keeps it. A DTW file
//! has one too, in which the distances are depths to win.

use antitb_rules::{Value, Wdl};
use antitb_support::varint;

use crate::index::{Key, Order};

/// A table's statistics. Like men are interchangeable in every count.
pub struct Summary {
    /// By side to move.
    pub sides: [SideSummary; 2],
    /// The placements without a capture in which each side would rather pass.
    pub zugzwangs: u64,
    /// A few of them.
    pub zugzwang_examples: Vec<Key>,
}

/// The statistics of one side to move.
pub struct SideSummary {
    /// Placements on the full board for each value but the draw, by rising distance.
    pub counts: Vec<(Value, u64)>,
    /// A position with the greatest distance, if any is won.
    pub longest_win: Option<Key>,
}

impl Summary {
    /// `None` if the bytes are malformed, or name positions or counts that the table can't have.
    pub(crate) fn read(mut bytes: &[u8], order: &Order) -> Option<Summary> {
        let bytes = &mut bytes;
        let take_keys = |bytes: &mut &[u8]| -> Option<Vec<Key>> {
            (0..varint::take::<usize>(bytes)?)
                .map(|_| varint::take(bytes).filter(|&key| order.is_position(key)))
                .collect()
        };
        let mut side = || {
            let counts: Vec<_> = (0..varint::take::<usize>(bytes)?)
                .map(|_| take_count(bytes))
                .collect::<Option<_>>()?;
            counts.iter().try_fold(order.positions(), |left, count| left.checked_sub(count.1))?;
            Some(SideSummary { counts, longest_win: take_keys(bytes)?.pop() })
        };
        let sides = [side()?, side()?];
        Some(Summary {
            sides,
            zugzwangs: varint::take(bytes)?,
            zugzwang_examples: take_keys(bytes)?,
        })
    }

    /// The summary as a WDL file has it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let put_keys = |bytes: &mut Vec<u8>, keys: &[Key]| {
            varint::put(bytes, keys.len() as u64);
            keys.iter().for_each(|&key| varint::put(bytes, key));
        };
        for side in &self.sides {
            varint::put(&mut bytes, side.counts.len() as u64);
            for (value, count) in &side.counts {
                bytes.push(value.wdl.index() as u8);
                varint::put(&mut bytes, value.dtz.unsigned_abs().into());
                varint::put(&mut bytes, *count);
            }
            put_keys(&mut bytes, side.longest_win.as_slice());
        }
        varint::put(&mut bytes, self.zugzwangs);
        put_keys(&mut bytes, &self.zugzwang_examples);
        bytes
    }
}

fn take_count(bytes: &mut &[u8]) -> Option<(Value, u64)> {
    let wdl = *Wdl::ALL.get(usize::from(*bytes.split_off_first()?))?;
    let distance = i32::from(varint::take::<u16>(bytes)?);
    Some((Value::new(wdl, distance * (wdl as i32).signum()), varint::take(bytes)?))
}
