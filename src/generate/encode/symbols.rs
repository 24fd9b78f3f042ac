//! What a shard is to store.

use std::collections::BTreeMap;

use antitb_support::stored_as;

/// Spots, as numbers, by their hint and their symbol.
#[derive(Default, Clone)]
pub(crate) struct Symbols(pub(crate) BTreeMap<(bool, u16), Vec<u32>>);

stored_as!(Symbols, |symbols| symbols.0, |lists| Symbols(lists));

impl Symbols {
    #[inline(always)]
    pub(crate) fn add(&mut self, hint: bool, symbol: u16, spots: &[u32]) {
        if !spots.is_empty() {
            self.0.entry((hint, symbol)).or_default().extend_from_slice(spots);
        }
    }

    pub(crate) fn append(&mut self, later: &Symbols) {
        later.0.iter().for_each(|(&(hint, symbol), spots)| self.add(hint, symbol, spots));
    }

    /// Gives back spare room, and tells the memory that it then holds.
    pub(crate) fn shrink(&mut self) -> usize {
        let shrink = |spots: &mut Vec<u32>| {
            spots.shrink_to_fit();
            size_of_val(&spots[..]) + 2 * size_of_val(spots)
        };
        self.0.values_mut().map(shrink).sum()
    }
}
