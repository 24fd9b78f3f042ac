//! How many positions have each value. They are counted, and added to the digest, as they are
//! decided, because the planes do not keep their distances.

use std::collections::BTreeMap;

use antitb_rules::{Color, Value, Wdl};
use antitb_support::stored_as;
use antitb_tables::format::SideSummary;
use antitb_tables::index::{Key, Layout, Order, TableRow};
use antitb_tables::planes::{Row, Word, WordSet, digest};

/// From so many words on, a row is quicker to weigh as a whole.
const DENSE: usize = 32;

/// Some positions that share a value and a side to move.
#[derive(Clone, Copy)]
pub(crate) struct Bin {
    turn: Color,
    value: Value,
    /// Placements on the full board, like men told apart.
    pub(crate) count: u64,
    /// The sum of their terms of the digest.
    digest: u128,
    /// The least key, which is the same whichever thread finds it.
    example: Key,
}

stored_as!(
    Bin,
    |b| (b.turn as usize, b.value.wdl.index(), b.value.dtz, b.count, b.digest, b.example),
    |(turn, wdl, dtz, count, digest, example)| {
        let [turn, wdl]: [usize; 2] = [turn, wdl];
        let value = Value::new(Wdl::ALL[wdl], dtz);
        Bin { turn: Color::ALL[turn], value, count, digest, example }
    }
);

impl Bin {
    pub(crate) fn new(turn: Color, value: Value) -> Bin {
        Bin { turn, value, count: 0, digest: 0, example: Key::MAX }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, layout: &Layout, row: TableRow, found: &Row) {
        let words = found.nonempty_words();
        if words.len() < DENSE {
            return self.add_words(layout, row, found, words);
        }
        let mut weight = 0u128;
        for i in Word::all() {
            weight = weight.wrapping_add(digest::weigh(i, found[i]));
        }
        self.note(
            layout,
            row,
            found.count().into(),
            weight,
            #[inline(always)]
            || found.first(words),
        );
    }

    /// Adds the positions in some `words` of `found`, none of which is empty.
    #[inline(always)]
    pub(crate) fn add_words(
        &mut self,
        layout: &Layout,
        row: TableRow,
        found: &Row,
        words: WordSet,
    ) {
        if words.is_empty() {
            return;
        }
        let (mut count, mut weight) = (0, 0u128);
        for i in words.iter() {
            count += u64::from(found[i].count_ones());
            weight = weight.wrapping_add(digest::weigh(i, found[i]));
        }
        self.note(layout, row, count, weight, || found.first(words));
    }

    /// Adds so many positions of this weight, of which `least` gives the first one's inner men.
    #[inline(always)]
    fn note(
        &mut self,
        layout: &Layout,
        row: TableRow,
        count: u64,
        weight: u128,
        least: impl FnOnce() -> Key,
    ) {
        let first = layout.key(row);
        self.count += count * layout.weight(row);
        self.digest = self.digest.wrapping_add(digest::term(first, self.turn, self.value, weight));
        if first <= self.example {
            self.example = self.example.min(first | least());
        }
    }
}

/// Every position that is not drawn, by side to move, distance and result.
#[derive(Default, Clone)]
pub(crate) struct Histogram(BTreeMap<(Color, i32, Wdl), Bin>);

stored_as!(Histogram, |histogram| Vec::from_iter(histogram.bins()), |bins| {
    let mut histogram = Histogram::default();
    histogram.extend(Vec::into_iter(bins));
    histogram
});

impl Histogram {
    pub(crate) fn bins(&self) -> impl Iterator<Item = Bin> {
        self.0.values().copied()
    }

    pub(crate) fn extend(&mut self, bins: impl IntoIterator<Item = Bin>) {
        for bin in bins.into_iter().filter(|bin| bin.count > 0 && bin.value.wdl != Wdl::Draw) {
            let key = (bin.turn, bin.value.dtz, bin.value.wdl);
            let sum = self.0.entry(key).or_insert(Bin::new(bin.turn, bin.value));
            sum.count += bin.count;
            sum.digest = sum.digest.wrapping_add(bin.digest);
            sum.example = sum.example.min(bin.example);
        }
    }

    pub(crate) fn digest(&self) -> u64 {
        digest::finish(self.bins().fold(0, |sum, bin| sum.wrapping_add(bin.digest)))
    }

    pub(crate) fn summary(&self, order: &Order, turn: Color) -> SideSummary {
        let bins = || self.bins().filter(|bin| bin.turn == turn);
        SideSummary {
            counts: bins().map(|bin| (bin.value, bin.count / order.exchanges())).collect(),
            longest_win: bins().filter(|bin| bin.value.dtz > 0).last().map(|bin| bin.example),
        }
    }
}
