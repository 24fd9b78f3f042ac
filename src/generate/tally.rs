//! Counts, digest and examples, gathered while values are assigned.

use std::collections::BTreeMap;

use antitb_rules::{Color, Value, Wdl, squares};
use antitb_support::stored_as;
use antitb_tables::index::{Key, Layout};
use antitb_tables::planes::{Row, digest};

/// Positions that share a value and a side to move.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    pub(super) turn: Color,
    pub(super) value: Value,
    /// Placements on the full board, like men told apart.
    pub(super) count: u64,
    pub(super) digest: u128,
    /// The least key, which is the same whichever thread finds it.
    pub(super) example: Key,
}

stored_as!(
    Batch,
    |b| (b.turn as usize, b.value.wdl.index(), b.value.dtz, b.count, b.digest, b.example),
    |(turn, wdl, dtz, count, digest, example)| {
        let [turn, wdl]: [usize; 2] = [turn, wdl];
        let value = Value::new(Wdl::ALL[wdl], dtz);
        Batch { turn: Color::ALL[turn], value, count, digest, example }
    }
);

impl Batch {
    pub(super) fn new(turn: Color, value: Value) -> Batch {
        Batch { turn, value, count: 0, digest: 0, example: Key::MAX }
    }

    /// Adds the positions of `found`, whose summary is `words`.
    #[inline(always)]
    pub(super) fn add(&mut self, layout: &Layout, row: usize, found: &Row, words: u64) {
        if words == 0 {
            return;
        }
        let (mut count, mut weight) = (0, 0u128);
        for i in squares(words).map(|square| square.index()) {
            count += u64::from(found[i].count_ones());
            weight = weight.wrapping_add(digest::weigh(i, found[i]));
        }
        let (first, word) = (layout.key(row), words.trailing_zeros());
        self.count += count * layout.weight(row);
        self.digest = self.digest.wrapping_add(digest::term(first, self.turn, self.value, weight));
        self.example =
            self.example.min(first | Key::from(word << 8 | found[word as usize].trailing_zeros()));
    }
}

/// Every position that is not drawn, by side to move, distance and result.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<(Color, i32, Wdl), Batch>);

impl Tally {
    pub(super) fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.0.values()
    }

    pub(super) fn extend(&mut self, batches: impl IntoIterator<Item = Batch>) {
        for batch in
            batches.into_iter().filter(|batch| batch.count > 0 && batch.value.wdl != Wdl::Draw)
        {
            let key = (batch.turn, batch.value.dtz, batch.value.wdl);
            let sum = self.0.entry(key).or_insert(Batch::new(batch.turn, batch.value));
            sum.count += batch.count;
            sum.digest = sum.digest.wrapping_add(batch.digest);
            sum.example = sum.example.min(batch.example);
        }
    }
}
