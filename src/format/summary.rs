//! What a table holds, in brief. The generator counts it and the WDL file keeps it.

use super::bytes::{take_byte, take_length, take_number};
use crate::index::{Key, Order};
use crate::rules::{Value, Wdl};

pub(crate) struct Summary {
    /// By side to move.
    pub(crate) sides: [SideSummary; 2],
    pub(crate) zugzwangs: u64,
    pub(crate) zugzwang_examples: Vec<Key>,
}

pub(crate) struct SideSummary {
    /// Placements on the full board for each value but the draw, by rising distance.
    pub(crate) counts: Vec<(Value, u64)>,
    pub(crate) longest_win: Option<Key>,
}

impl Summary {
    pub(super) fn read(mut bytes: &[u8], order: &Order) -> Option<Summary> {
        let bytes = &mut bytes;
        let take_keys = |bytes: &mut &[u8]| -> Option<Vec<Key>> {
            (0..take_length(bytes)?)
                .map(|_| take_number(bytes).filter(|&key| order.is_position(key)))
                .collect()
        };
        let mut side = || {
            let counts: Vec<_> =
                (0..take_length(bytes)?).map(|_| take_count(bytes)).collect::<Option<_>>()?;
            counts.iter().try_fold(order.positions(), |left, count| left.checked_sub(count.1))?;
            Some(SideSummary { counts, longest_win: take_keys(bytes)?.pop() })
        };
        let sides = [side()?, side()?];
        Some(Summary {
            sides,
            zugzwangs: take_number(bytes)?,
            zugzwang_examples: take_keys(bytes)?,
        })
    }

    #[cfg(feature = "generate")]
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        use super::bytes::put_number;
        let mut bytes = Vec::new();
        let put_keys = |bytes: &mut Vec<u8>, keys: &[Key]| {
            put_number(bytes, keys.len() as u64);
            keys.iter().for_each(|&key| put_number(bytes, key));
        };
        for side in &self.sides {
            put_number(&mut bytes, side.counts.len() as u64);
            for (value, count) in &side.counts {
                bytes.push(value.wdl.index() as u8);
                put_number(&mut bytes, value.dtz.unsigned_abs().into());
                put_number(&mut bytes, *count);
            }
            put_keys(&mut bytes, side.longest_win.as_slice());
        }
        put_number(&mut bytes, self.zugzwangs);
        put_keys(&mut bytes, &self.zugzwang_examples);
        bytes
    }
}

fn take_count(bytes: &mut &[u8]) -> Option<(Value, u64)> {
    let wdl = *Wdl::ALL.get(usize::from(take_byte(bytes)?))?;
    let distance = i32::from(u16::try_from(take_number(bytes)?).ok()?);
    Some((Value { wdl, dtz: distance * (wdl as i32).signum() }, take_number(bytes)?))
}
